#include "client/workspace/other_tools/foreign_skill.hpp"

#include <fmt/format.h>

#include "client/sources/peer.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

SkillName requireFolder(const std::string& name) {
  auto folder = SkillName::parse(name);
  if (!folder) {
    throw Error(ExitCode::Failed, fmt::format("`{}` cannot name a skill's folder", printableLine(name)));
  }
  return std::move(*folder);
}

}  // namespace

std::optional<Path> peerLockPath(const Scope& scope, const Environment& environment) {
  if (scope.isProject()) {
    return scope.root / "skills-lock.json";
  }
  if (scope.kind == Scope::Kind::Directory) {
    return std::nullopt;
  }
  const auto state = environment.absolutePath("XDG_STATE_HOME");
  return (state ? *state / "skills" : scope.root / ".agents") / ".skill-lock.json";
}

Json readPeerLock(const Scope& scope, const Environment& environment) {
  const auto path = peerLockPath(scope, environment);
  const auto text = path ? readFileIfExists(*path, limits::manifestBytes.value) : std::nullopt;
  if (!path || !text) {
    return nullptr;
  }
  const JsonOrigin origin{environment.display(*path)};
  Json lock = parseEditedJson(*text, origin);
  const JsonReader root(lock, origin);
  const std::int64_t known = scope.isProject() ? 1 : 3;
  if (root.at("version").integer() != known) {
    root.at("version").fail(fmt::format("is not {}, the only one that this program knows", known));
  }
  if (!root.at("skills").value().is_object()) {
    root.at("skills").fail("must be an object");
  }
  return lock;
}

std::string peerFolderOf(std::string_view key) {
  const auto folder = SkillName::slug(key);
  return folder ? folder->text() : "unnamed-skill";
}

ForeignSkill readPeerEntry(const std::string& key, const JsonReader& entry, const Path& root,
                           const Environment& environment) {
  ForeignSkill foreign{.source = sourceOfPeerEntry(entry, root, environment),
                       .skill = {.name = requireFolder(peerFolderOf(key)).text(),
                                 .publishedName = printableLine(key),
                                 .path = RelativePath::require(entry.stringOr("skillPath")).parent(),
                                 .peerHash = entry.stringOr("computedHash")},
                       .package = printableLine(entry.stringOr("via"))};
  foreign.source.credentials.clear();
  if (entry.stringOr("sourceType") == "node_modules") {
    foreign.package = entry.stringOr("source");
    foreign.version = printableLine(entry.stringOr("version"));
  }
  for (const std::string& subagent : entry.stringsAt("subagents")) {
    if (!subagent.empty()) {
      foreign.subagents.push_back("eve:" + subagent);
    }
  }
  return foreign;
}

std::optional<ForeignSkill> readGhMarks(const Path& folder, const Environment& environment) {
  const Path file = folder / skillFileName;
  const FileStatus status = statusOf(file);
  if (status.kind != FileKind::File || status.size > limits::skillDocumentBytes.value) {
    return std::nullopt;
  }
  const std::string text = readFile(file);
  if (text.find("github-repo:") == std::string::npos && text.find("local-path:") == std::string::npos) {
    return std::nullopt;
  }
  const SkillDocument document = parseSkillDocument(text);
  const YamlNode* marks = document.frontmatter.find("metadata");
  if (marks == nullptr) {
    return std::nullopt;
  }
  const SkillName installed = requireFolder(folder.fileName());
  Part skill{.name = installed.text(),
             .publishedName = document.name().empty() ? installed.text() : printableLine(document.name())};
  if (const std::string repository = marks->textAt("github-repo"); !repository.empty()) {
    skill.path = RelativePath::require(marks->textAt("github-path"));
    const std::string url = repository + (repository.ends_with(".git") ? "" : ".git");
    return ForeignSkill{parseGitAddress(url, marks->textAt("github-pinned")), skill};
  }
  if (const Path local = marks->textAt("local-path"); local.isAbsolute()) {
    return ForeignSkill{folderSource(environment.resolve(local)), skill};
  }
  return std::nullopt;
}

}  // namespace skills
