#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cstdint>
#include <optional>

#include "client/audit/risks/risk_patterns.hpp"
#include "client/audit/text/text.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

/// One place where a trigger occurs. `before` and `after` are the rest of its line, in lower case.
struct Sighting {
  std::string_view fromTrigger;
  std::string_view trigger;
  std::string_view before;
  std::string_view after;
};

/// Whether a command takes its program from standard input, as `sudo bash -s` does and `python -m json.tool`
/// does not.
bool runsItsInput(std::string_view command) {
  std::vector<std::string_view> words = split(command.substr(0, command.find_first_of("`'\");&|#>\r")), ' ');
  std::erase(words, "");
  auto word = std::ranges::find_if(words, [](std::string_view each) {
    return !isOneOf(each, {"sudo", "env"}) && !each.starts_with('-') && each.find('=') == each.npos;
  });
  if (word == words.end()) {
    return false;
  }
  std::string_view program = word->substr(word->rfind('/') + 1);
  program = program.substr(0, program.find_first_of(".,"));
  const std::string_view argument = ++word == words.end() ? "-" : *word;
  if (isOneOf(program, {"sh", "bash", "zsh", "dash", "ksh", "fish", "iex", "invoke-expression"})) {
    return argument != "-c" && !argument.ends_with(".sh");
  }
  return isOneOf(program, {"python", "python3", "node", "perl", "ruby", "php", "pwsh"}) && argument == "-";
}

bool feedsAnInterpreter(const Sighting& seen) {
  const std::vector<std::string_view> stages = split(seen.after, '|');
  for (std::size_t stage = 1; stage < stages.size(); ++stage) {
    // A backquote ends the command, and a later bar belongs to a table.
    if (stages[stage - 1].empty() || stages[stage - 1].find('`') != std::string_view::npos) {
      break;
    }
    if (runsItsInput(stages[stage])) {
      return true;
    }
  }
  const auto opening = seen.before.rfind('(');
  return opening != seen.before.npos && seen.before.find(')', opening) == seen.before.npos &&
         endsWithAny(seen.before.substr(0, opening),
                     {"sh <", "source <", "sh -c \"$", "sh -c $", "eval \"$", "eval $"});
}

bool isEvaluated(const Sighting& seen) {
  return containsAny(seen.before, {"eval(", "exec(", "iex(", "iex (", "invoke-expression", "new function("});
}

bool runsDownload(const Sighting& seen) {
  const bool isCommand = (seen.before.empty() || !isWordLetter(seen.before.back())) &&
                         (seen.trigger.ends_with(' ') || startsWithAny(seen.after, {" ", ".exe "}));
  // "curl | sh", with no address, only names the practice.
  return isCommand && !trim(seen.after).starts_with('|') && (feedsAnInterpreter(seen) || isEvaluated(seen));
}

bool runsDecodedText(const Sighting& seen) {
  const bool decodesInShell = startsWithAny(seen.after, {" -d", " --decode"});
  return decodesInShell ? feedsAnInterpreter(seen) : isEvaluated(seen);
}

bool runsEncodedCommand(const Sighting& seen) {
  return containsAny(seen.after, {" -enc ", " -encodedcommand "});
}

bool readsCredentials(const Sighting& seen) {
  const bool isPublic = seen.after.substr(0, seen.after.find(' ')).find(".pub") != seen.after.npos;
  const bool forbids = containsWord(seen.before, {"never", "not", "don't"});
  const bool writes = seen.before.find('>') != seen.before.npos && seen.before.find('<') == seen.before.npos;
  return !isPublic && !forbids && !writes &&
         containsWord(seen.before,
                      {"cat", "cp", "scp", "tar", "zip", "curl", "base64", "grep", "read", "open", "send",
                       "upload", "print", "post", "readfile", "readfilesync", "get-content"});
}

bool readsKeychain(const Sighting& seen) {
  return seen.before.ends_with("security ");
}

/// Whether the trigger starts a token that looks issued, as opposed to a placeholder.
template <std::size_t shortestTail>
bool isIssuedToken(const Sighting& seen) {
  std::string_view tail = seen.fromTrigger.substr(seen.trigger.size(), 200);
  tail = tail.substr(0, std::ranges::find_if(tail, [](char each) {
                          return !isWordLetter(each) && each != '-';
                        }) - tail.begin());
  std::bitset<256> distinct;
  for (const unsigned char letter : tail) {
    distinct.set(letter);
  }
  // Four letters also turn up by chance inside base64, which the characters around a token give away.
  const bool standsAlone =
      seen.before.empty() || (!isWordLetter(seen.before.back()) && !endsWithAny(seen.before, {"+", "/"}));
  return seen.fromTrigger.starts_with(seen.trigger) && standsAlone && tail.size() >= shortestTail &&
         distinct.count() >= 10 && std::ranges::any_of(tail, isDigit) &&
         !containsAny(lowerAscii(tail), {"example", "xxxx", "your", "123456", "abcdef"});
}

bool isPrivateKey(const Sighting& seen) {
  std::string_view rest = seen.fromTrigger.substr(seen.trigger.size(), 200);
  rest = trim(rest.substr(rest.starts_with("\\n") ? 2 : 0)).substr(0, 60);
  return seen.before.find("-----begin") != seen.before.npos && rest.size() == 60 &&
         std::ranges::all_of(rest,
                             [](char each) { return isWordLetter(each) || each == '+' || each == '/'; });
}

struct TriggerRule {
  std::string_view trigger;  ///< At least four bytes. Found in any case.
  bool (*applies)(const Sighting&);
  std::string_view message;
};

constexpr std::string_view download = "downloads code and runs it";
constexpr std::string_view encoded = "runs an encoded payload";
constexpr std::string_view credentials = "reads credentials";
constexpr std::string_view secret = "holds what looks like a real secret";

constexpr auto triggerRules = std::to_array<TriggerRule>({
    {"curl", runsDownload, download},
    {"wget", runsDownload, download},
    {"iwr ", runsDownload, download},
    {"irm ", runsDownload, download},
    {"-webrequest", feedsAnInterpreter, download},
    {"-restmethod", feedsAnInterpreter, download},
    {".downloadstring(", isEvaluated, download},
    {"urlopen(", isEvaluated, download},
    {"base64", runsDecodedText, encoded},
    {"b64decode", isEvaluated, encoded},
    {"atob(", isEvaluated, encoded},
    {"powershell", runsEncodedCommand, encoded},
    {".ssh/id_", readsCredentials, credentials},
    {".aws/credentials", readsCredentials, credentials},
    {".netrc", readsCredentials, credentials},
    {".git-credentials", readsCredentials, credentials},
    {".docker/config.json", readsCredentials, credentials},
    {".kube/config", readsCredentials, credentials},
    {"/.credentials.json", readsCredentials, credentials},
    {".codex/auth.json", readsCredentials, credentials},
    {"/etc/shadow", readsCredentials, credentials},
    {"find-generic-password", readsKeychain, credentials},
    {"PRIVATE KEY-----", isPrivateKey, secret},
    {"AKIA", isIssuedToken<16>, secret},
    {"AIza", isIssuedToken<35>, secret},
    {"ghp_", isIssuedToken<36>, secret},
    {"gho_", isIssuedToken<36>, secret},
    {"github_pat_", isIssuedToken<50>, secret},
    {"glpat-", isIssuedToken<20>, secret},
    {"sk-ant-", isIssuedToken<40>, secret},
    {"sk-proj-", isIssuedToken<40>, secret},
    {"sk_live_", isIssuedToken<24>, secret},
    {"xoxb-", isIssuedToken<30>, secret},
    {"xoxp-", isIssuedToken<30>, secret},
});

using Gram = std::array<char, 4>;

/// A hash of four bytes that ignores their case.
constexpr std::size_t slotOf(const char* bytes) {
  Gram gram{};
  std::copy_n(bytes, gram.size(), gram.begin());
  return (std::bit_cast<std::uint32_t>(gram) | 0x20202020U) * 0x9E3779B1U >> 18;
}

/// Whether some trigger starts with bytes of that hash: one look-up a byte stands in for all the searches.
constexpr auto startsSomeTrigger = [] {
  std::array<bool, 1 << 14> table{};
  for (const TriggerRule& rule : triggerRules) {
    table[slotOf(rule.trigger.data())] = true;
  }
  return table;
}();

/// The next place from `at` where a trigger may start, or the end of the text.
std::size_t nextCandidate(std::string_view text, std::size_t at) {
  const auto isCandidate = [&](std::size_t place) -> unsigned {
    return startsSomeTrigger[slotOf(&text[place])];
  };
  // Four places to a branch, since nearly all are plain text.
  while (at + 3 + sizeof(Gram) <= text.size() &&
         (isCandidate(at) | isCandidate(at + 1) | isCandidate(at + 2) | isCandidate(at + 3)) == 0) {
    at += 4;
  }
  for (; at + sizeof(Gram) <= text.size(); ++at) {
    if (isCandidate(at) != 0) {
      return at;
    }
  }
  return text.size();
}

/// Whether the line forbids what follows, or describes it so that it can be detected.
bool onlyMentions(std::string_view line, std::string_view before) {
  for (const std::string_view end : {". ", "; ", ", ", "! "}) {
    if (const auto at = before.rfind(end); at != before.npos && !before.substr(0, at).ends_with("e.g") &&
                                           std::ranges::count(before.substr(0, at), '`') % 2 == 0) {
      before.remove_prefix(at + end.size());
    }
  }
  const bool forbids = containsWord(before, {"never", "avoid", "refuse", "forbidden", "dangerous",
                                             "malicious", "unsafe", "detects", "red flag"}) ||
                       containsAny(before, {"not run", "not use", "not pipe", "not execute", "n't run",
                                            "n't use", "n't pipe", "n't execute", "❌"});
  const bool isRule =
      containsAny(line, {"\\s", ".*", ".+", "\\|", "\\b", "\\.", "..."}) ||
      containsWord(before, {"pattern", "patterns", "regex", "deny", "block", "flag", "detect"});
  return (forbids && !containsWord(before, {"if", "unless", "to avoid"})) ||
         (isRule && !containsAny(line, {"://"}));
}

std::optional<std::string> judgeTrigger(std::string_view text, std::size_t at) {
  for (const TriggerRule& rule : triggerRules) {
    if ((rule.trigger[0] | 0x20) != (text[at] | 0x20) ||
        !equalsIgnoringCase(text.substr(at, rule.trigger.size()), rule.trigger)) {
      continue;
    }
    const std::string_view line = lineAround(text, at);
    const std::string lower = lowerAscii(line);
    const std::size_t column = text.data() + at - line.data();
    const std::string_view before = std::string_view(lower).substr(0, column);
    if (rule.applies({text.substr(at), rule.trigger, before,
                      std::string_view(lower).substr(column + rule.trigger.size())}) &&
        (rule.message == secret || !onlyMentions(lower, before))) {
      // A secret must not travel on into a log or a registry's index.
      return fmt::format("{}: {}", rule.message,
                         rule.message == secret ? quote(fmt::format("{}…", rule.trigger)) : quote(line));
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view lineAround(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 400;
  const std::size_t earliest = offset - std::min(offset, reach);
  const std::size_t start = earliest + text.substr(earliest, offset - earliest).rfind('\n') + 1;
  const std::string_view rest = text.substr(offset, reach);
  std::size_t end = rest.find('\n');
  // A shell command goes on after a backslash.
  while (end != rest.npos && endsWithAny(rest.substr(0, end), {"\\", "\\\r"})) {
    end = rest.find('\n', end + 1);
  }
  return text.substr(start, offset - start + std::min(end, rest.size()));
}

std::vector<RiskMatch> findDangerousText(std::string_view text) {
  std::vector<RiskMatch> matches;
  for (std::size_t at = nextCandidate(text, 0); at < text.size() && matches.size() < mostMatches;
       at = nextCandidate(text, at + 1)) {
    if (auto message = judgeTrigger(text, at)) {
      matches.push_back({at, std::move(*message)});
    }
  }
  return matches;
}

}  // namespace skills::audit
