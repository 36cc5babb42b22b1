#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"

namespace skills::audit {
namespace {

constexpr std::string_view pluginRoot = "${CLAUDE_PLUGIN_ROOT}/";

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
  if (path.find_first_not_of("./") != path.npos && subject.reaches((fs::path(from.text()) / path).string())) {
    return line.kind != TextLine::Kind::Code || hasExtension(path);
  }
  return line.kind != TextLine::Kind::Code && hasExtension(path) && !isIllustration(line, mention);
}

/// A script's `../` is taken from its own folder, as `$(dirname "$0")/..` and imports do.
bool scriptLeaves(const RelativePath& file, const PathMention& mention) {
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
          script ? scriptLeaves(file, mention) : instructionLeaves(subject, file, line, mention);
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
         isOneOf(name, {"",       "me",     "you",    "name",      "someone", "foo",     "x",
                        "xxx",    "shared", "public", "default",   "app",     "appuser", "node",
                        "runner", "ubuntu", "vscode", "linuxbrew", "jovyan",  "ec2-user"});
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
    if (const auto home = findHomePath(line.text)) {
      subject.report("B4", FindingLevel::Warning, file, line.number,
                     fmt::format("{} is a home folder on one machine", quote(*home)));
    }
  });
}

}  // namespace skills::audit
