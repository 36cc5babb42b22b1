#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "client/audit/access/mentions.hpp"
#include "support/collections.hpp"
#include "support/http/credentials.hpp"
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
    {"npx.cmd ", "npm", true},
    {"pnpx ", "npm", true},
    {"bun x ", "npm", true},
    {"npm x ", "npm", true},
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
    {"docker run ", "docker", true},
    {"docker pull ", "docker", true},
    {"podman run ", "docker", true},
    {"podman pull ", "docker", true},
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
std::optional<std::string> packageIn(std::string_view written, bool mayBeSample) {
  const std::string masked = withoutCredentials(written);
  std::string_view word = masked;
  word.remove_prefix(std::min(word.size(), word.find_first_not_of("\"'")));
  word = word.substr(0, word.find_first_of("\"'[<>~!,\\"));
  while (endsWithAny(word, {".", ":", "="})) {
    word.remove_suffix(1);
  }
  const std::string_view signs = word.find("://") == word.npos ? "@/.-=^+:" : "@/.-=^+:*?%";
  const auto belongs = [&](char letter) {
    return isWordLetter(letter) || signs.find(letter) != std::string_view::npos;
  };
  std::string lower = lowerAscii(word);
  const bool isPlaceholder = containsAny(lower, {"your-", "package", "...", "user/repo"}) ||
                             startsWithAny(lower, {"my-", "myproject", "myapp"}) ||
                             isOneOf(lower, {"foo", "pkg", "x", "name", "command", "commands"});
  const bool isFile =
      endsWithAny(lower, {".txt", ".toml", ".whl", "/"}) && lower.find("://") == std::string::npos;
  if (word.empty() || !std::ranges::all_of(word, belongs) || (mayBeSample && isPlaceholder) || isFile ||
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

/// Words as a shell splits them: a space inside quotes or parentheses ends none.
std::vector<std::string_view> shellWordsIn(std::string_view text) {
  std::vector<std::string_view> words;
  char closer = '\0';
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char letter = at < text.size() ? text[at] : ';';
    if (closer != '\0' && at < text.size()) {
      closer = letter == closer ? '\0' : closer;
    } else if (contains(std::string_view("\"'("), letter)) {
      closer = letter == '(' ? ')' : letter;
    } else if (contains(std::string_view(" `;&|#"), letter)) {
      words.push_back(text.substr(start, at - start));
      start = at + 1;
      if (letter != ' ') {
        break;
      }
    }
  }
  std::erase(words, "");
  return words;
}

/// Of `docker run`. Most of its options take a value, so the others are the ones to know.
std::string_view imageAmong(const std::vector<std::string_view>& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    if (!word.starts_with('-')) {
      return word;
    }
    const bool holdsValue = word.find('=') != word.npos || (!word.starts_with("--") && word.size() > 2);
    const bool isSwitch =
        isOneOf(word, {"-i", "-t", "-d", "-q", "-P", "--rm", "--init", "--interactive", "--tty", "--detach",
                       "--quiet", "--privileged", "--read-only", "--publish-all", "--no-healthcheck"});
    at += holdsValue || isSwitch ? 0 : 1;
  }
  return {};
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
  const std::string_view arguments = line.substr(command->words.size());
  const auto add = [&](std::string_view word) {
    const auto package =
        isSentenceWord(word) || word.find('>') <= 1 ? std::nullopt : packageIn(word, !mention.isInDefinition);
    if (package) {
      packages.insert(std::string(command->registry) + ":" + *package);
    }
    return package.has_value();
  };
  if (command->registry == "docker") {
    add(imageAmong(shellWordsIn(arguments)));
    return;
  }
  bool skipsNext = false;
  bool namesPackage = false;
  bool hasOwnPackage = false;
  for (const std::string_view word : argumentsIn(arguments, mention.isProse ? "" : before)) {
    // These options name packages, and after all but `--with` the first argument is one of their programs.
    const std::string_view option = word.substr(0, word.find('='));
    if (command->runsOne && (isOneOf(option, {"--package", "--from", "--spec", "--with"}) ||
                             (option == "-p" && command->registry == "npm"))) {
      hasOwnPackage = hasOwnPackage || option != "--with";
      namesPackage = option == word;
      add(word.substr(std::min(option.size() + 1, word.size())));
      continue;
    }
    if (std::exchange(namesPackage, false)) {
      add(word);
      continue;
    }
    if (std::exchange(skipsNext, false) || word.starts_with('-')) {
      skipsNext = isOneOf(word, {"-r",         "-c",          "-e",
                                 "-i",         "-t",          "-f",
                                 "-v",         "--index-url", "--extra-index-url",
                                 "--target",   "--prefix",    "--python",
                                 "--registry", "--group",     "--version",
                                 "--features", "--filter",    "--path",
                                 "--tag",      "--optional",  "--git",
                                 "-p"});
      continue;
    }
    if (hasOwnPackage || !add(word) || command->runsOne || isInSentence || endsWithAny(word, {",", "."})) {
      return;
    }
  }
}

}  // namespace skills::audit
