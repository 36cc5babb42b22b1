#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"

namespace skills::audit {
namespace {

constexpr std::string_view pluginRoot = "${CLAUDE_PLUGIN_ROOT}/";

/// Whether it is a command's argument or lies in quoted code, where it starts from some other folder.
bool isPartOfCode(const TextLine& line, const PathMention& mention) {
  const std::string_view before = line.text.substr(0, mention.column);
  return endsWithAny(before, {"=", "'", "\"", "("}) ||
         (std::ranges::count(before, '`') % 2 == 1 && !before.ends_with('`'));
}

/// Whether a mention in instructions sends the agent out of the skill.
bool instructionLeaves(const Subject& subject, const RelativePath& file, const TextLine& line,
                       const PathMention& mention) {
  const auto rooted =
      mention.path.starts_with("..") ? std::nullopt : afterRootPrefix(mention.path, subject.place.name);
  if (!rooted && mention.path.starts_with(pluginRoot)) {
    return mention.path.size() > pluginRoot.size() && hasExtension(mention.path) &&
           subject.reaches("../../" + mention.path.substr(pluginRoot.size()));
  }
  const std::string path(rooted.value_or(mention.path));
  const RelativePath from = rooted ? RelativePath() : file.parent();
  if (!startsWithAny(path, {"../", "./../"}) || from.resolve(path) ||
      !RelativePath::parse(replaceAll(path, "..", "x"))) {
    return false;
  }
  if (rooted || mention.isLink || containsAny(path, {skillFileName, "/references/"})) {
    return true;
  }
  // Elsewhere `../x` is as often about the user's project, unless it leads to something from here.
  if (path.find_first_not_of("./") != path.npos && subject.reaches((Path(from.text()) / path).string())) {
    return line.kind != TextLine::Kind::Code || hasExtension(path);
  }
  return line.kind != TextLine::Kind::Code && hasExtension(path) && !isIllustration(line, mention) &&
         !isPartOfCode(line, mention);
}

/// A script's `../` is taken from its own folder, as `$(dirname "$0")/..` and imports do.
bool scriptLeaves(const RelativePath& file, const TextLine& line, const PathMention& mention) {
  const std::string_view before = line.text.substr(0, mention.column);
  const bool isOptionValue =
      before.ends_with('=') && before.substr(before.find_last_of(" \"'") + 1).starts_with('-');
  // A bundler labels each module with the path that it once had.
  const bool isLabel =
      containsAny(mention.path, {"/node_modules/"}) && !containsWord(before, {"import", "from", "require"});
  if (isOptionValue || isLabel || startsWithAny(trim(line.text), {"#", "//", "*"})) {
    return false;
  }
  const auto climb = mention.path.find("../");
  return climb != std::string::npos && !containsAny(mention.path, {"...", "\\"}) &&
         !file.parent().resolve(mention.path.substr(climb));
}

void checkLeavingPaths(Subject& subject) {
  std::set<std::pair<RelativePath, std::string>> reported;
  const auto wanted = [](const RelativePath& path) { return isInstructions(path) || isScript(path); };
  subject.forEachLine(wanted, [&](const RelativePath& file, const TextLine& line) {
    if (!containsAny(line.text, {"../", pluginRoot})) {
      return;
    }
    const bool script = isScript(file);
    for (const PathMention& mention : pathMentions(line)) {
      const bool leaves =
          script ? scriptLeaves(file, line, mention) : instructionLeaves(subject, file, line, mention);
      if (leaves && reported.emplace(file, mention.path).second) {
        subject.report("B3", script ? FindingLevel::Warning : FindingLevel::Error, file, line.number,
                       fmt::format("{} leaves the skill, and breaks when the skill is installed alone",
                                   quote(mention.path)));
      }
    }
  });
}

/// Names that stand for anybody, and the accounts of well-known images.
bool isStandIn(std::string_view user) {
  const std::string name = lowerAscii(user);
  return startsWithAny(name, {"user", "your", "my", "example", "."}) ||
         isOneOf(name, {"",       "me",        "you",     "name",      "someone", "foo",  "x",      "xxx",
                        "shared", "public",    "default", "app",       "appuser", "node", "runner", "ubuntu",
                        "vscode", "linuxbrew", "jovyan",  "ec2-user",  "alice",   "bob",  "john",   "jane",
                        "jdoe",   "johndoe",   "dev",     "developer", "test",    "demo", "admin"});
}

/// Data that stands for what a user or a program might give. No agent goes to the paths in it.
bool isSampleData(const RelativePath& file, const TextLine& line, std::string_view path) {
  const std::string name = lowerAscii(file.text());
  const auto column = static_cast<std::size_t>(path.data() - line.text.data());
  const bool isShownRecord = isMarkdown(file) && line.kind == TextLine::Kind::Code &&
                             startsWithAny(trim(line.text), {"\"", "{", "[", "at ", "File "});
  return containsAny(name, {"sample", "example", "mock"}) ||
         endsWithAny(name, {".csv", ".tsv", ".jsonl", ".log"}) || isShownRecord ||
         (line.kind == TextLine::Kind::Prose && isIllustration(line, {.column = column}));
}

std::optional<std::string_view> findHomePath(std::string_view text) {
  for (const std::string_view homes : {"/home/", "/Users/", ":\\Users\\", ":\\\\Users\\\\"}) {
    for (auto at = text.find(homes); at != text.npos; at = text.find(homes, at + 1)) {
      // After a word it is part of a URL or of a relative path.
      const bool continuesPath =
          at > 0 && homes[0] == '/' &&
          (isWordLetter(text[at - 1]) || endsWithAny(text.substr(0, at), {".", "}", ")", "@", "~"}));
      const std::string_view rest = text.substr(at + homes.size(), 64);
      const auto end = std::ranges::find_if(
          rest, [](char each) { return !isWordLetter(each) && each != '-' && each != '.'; });
      if (!continuesPath && end != rest.end() && *end == homes.back() && !isStandIn({rest.begin(), end})) {
        const std::size_t start = homes[0] == ':' && at > 0 ? at - 1 : at;
        return text.substr(start, at - start + homes.size() + (end - rest.begin()));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void checkOutsidePaths(Subject& subject) {
  checkLeavingPaths(subject);
  subject.forEachLine(std::not_fn(isTestMaterial), [&](const RelativePath& file, const TextLine& line) {
    if (const auto home = findHomePath(line.text); home && !isSampleData(file, line, *home)) {
      subject.report("B4", FindingLevel::Warning, file, line.number,
                     fmt::format("{} is a home folder on one machine", quote(*home)));
    }
  });
}

}  // namespace skills::audit
