#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "client/audit/access/mentions.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

struct PackageCommand {
  std::string_view words;
  std::string_view registry;
  /// It runs its first argument, and the others are that program's.
  bool runsOne = false;
};

constexpr auto packageCommands = std::to_array<PackageCommand>({
    {"npx ", "npm", true},
    {"bunx ", "npm", true},
    {"pnpm dlx ", "npm", true},
    {"yarn dlx ", "npm", true},
    {"npm exec ", "npm", true},
    {"npm install ", "npm"},
    {"npm i ", "npm"},
    {"pnpm add ", "npm"},
    {"pnpm install ", "npm"},
    {"yarn add ", "npm"},
    {"bun add ", "npm"},
    {"bun install ", "npm"},
    {"uvx ", "pypi", true},
    {"uv tool run ", "pypi", true},
    {"pipx run ", "pypi", true},
    {"uv run --with ", "pypi", true},
    {"uv tool install ", "pypi"},
    {"uv add ", "pypi"},
    {"pipx install ", "pypi"},
    {"pip install ", "pypi"},
    {"pip3 install ", "pypi"},
    {"cargo install ", "cargo"},
    {"go install ", "go"},
    {"gem install ", "gem"},
    {"brew install ", "brew"},
    {"apt install ", "apt"},
    {"apt-get install ", "apt"},
});

/// The package that a word names, with its version if that is exact. Empty for a path or a placeholder.
std::optional<std::string> packageIn(std::string_view word) {
  word.remove_prefix(std::min(word.size(), word.find_first_not_of("\"'")));
  word = word.substr(0, word.find_first_of("\"'[<>~!,\\"));
  while (endsWithAny(word, {".", ":", "="})) {
    word.remove_suffix(1);
  }
  const auto belongs = [](char letter) {
    return isWordLetter(letter) || std::string_view("@/.-=^+:").find(letter) != std::string_view::npos;
  };
  const std::string lower = lowerAscii(word);
  const bool isPlaceholder = containsAny(lower, {"your-", "package", "...", "user/repo"}) ||
                             startsWithAny(lower, {"my-", "myproject", "myapp"}) ||
                             isOneOf(lower, {"foo", "pkg", "x", "name", "command", "commands"});
  const bool isFile =
      endsWithAny(lower, {".txt", ".toml", ".whl", "/"}) && lower.find("://") == std::string::npos;
  if (word.empty() || !std::ranges::all_of(word, belongs) || isPlaceholder || isFile ||
      !(isWordLetter(word.front()) || word.front() == '@') ||
      std::ranges::all_of(word, [](char each) { return isDigit(each) || each == '.'; })) {
    return std::nullopt;
  }
  return lower;
}

bool isSentenceWord(std::string_view word) {
  return isOneOf(word, {"a",     "an",    "and", "are",  "as",   "at", "by",   "can",  "failed",
                        "fails", "first", "for", "from", "if",   "in", "is",   "it",   "not",
                        "of",    "on",    "or",  "the",  "then", "to", "when", "will", "with"});
}

/// The arguments, up to what ends the command: a shell's sign, or the quote that it stands in.
std::vector<std::string_view> argumentsIn(std::string_view text, std::string_view before) {
  std::string ends = "`;&|#)(\n";
  for (const char mark : {'"', '\''}) {
    ends += std::ranges::count(before, mark) % 2 == 1 ? std::string(1, mark) : "";
  }
  std::vector<std::string_view> words = split(text.substr(0, text.find_first_of(ends)), ' ');
  std::erase(words, "");
  return words;
}

}  // namespace

const std::set<std::string_view>& packageManagers() {
  static const std::set<std::string_view> programs = [] {
    const auto names = mapped(packageCommands, [](const PackageCommand& each) {
      return each.words.substr(0, each.words.find(' '));
    });
    return std::set<std::string_view>(names.begin(), names.end());
  }();
  return programs;
}

void readPackages(const Mention& mention, std::set<std::string>& packages) {
  const std::string_view line = mention.after();
  const PackageCommand* command =
      findIf(packageCommands, [&](const auto& each) { return line.starts_with(each.words); });
  const std::string_view before = mention.before();
  // In a sentence, only a word such as "run" tells a command from talk about one.
  const bool isInSentence = mention.isProse && std::ranges::count(before, '`') % 2 == 0;
  if (command == nullptr ||
      (isInSentence && std::ranges::any_of(before, isWordLetter) &&
       !endsWithAny(lowerAscii(before), {"run ", "use ", "with ", "execute ", ": ", "&& "}))) {
    return;
  }
  bool skipsNext = false;
  for (const std::string_view word :
       argumentsIn(line.substr(command->words.size()), mention.isProse ? "" : before)) {
    if (std::exchange(skipsNext, false) || word.starts_with('-')) {
      skipsNext = isOneOf(word, {"-r",         "-c",          "-e",
                                 "-i",         "-t",          "-f",
                                 "-v",         "--index-url", "--extra-index-url",
                                 "--target",   "--prefix",    "--python",
                                 "--registry", "--group",     "--version",
                                 "--features", "--filter",    "--path",
                                 "--tag",      "--optional",  "--git"});
      continue;
    }
    const auto package = isSentenceWord(word) || word.find('>') <= 1 ? std::nullopt : packageIn(word);
    if (package) {
      packages.insert(std::string(command->registry) + ":" + *package);
    }
    if (!package || command->runsOne || isInSentence || endsWithAny(word, {",", "."})) {
      return;
    }
  }
}

}  // namespace skills::audit
