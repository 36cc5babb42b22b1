#include "client/peer/foreign_skill.hpp"

#include <fmt/format.h>

#include "client/peer/lock_file.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

Source parseGitAddress(const std::string& url, const std::string& ref) {
  const std::string fragment = ref.empty() ? "" : "#" + percentEncode(ref);
  Source source = parseStoredSource(url + fragment, {});
  if (source.kind == Source::Kind::Web) {
    source = parseStoredSource("git+" + url + fragment, {});
  }
  if (source.kind != Source::Kind::Git) {
    throw Error(ExitCode::Failed, "its source is not a git address");
  }
  return source;
}

Source sourceOfEntry(const JsonReader& entry, const fs::path& root, const Environment& environment) {
  const std::string type = entry.at("sourceType").string();
  const std::string source = entry.at("source").string();
  const std::string ref = entry.stringOr("ref", entry.stringOr("pinnedRef"));
  if (type == "github") {
    return parseGitAddress(entry.stringOr("sourceUrl", "https://github.com/" + source), ref);
  }
  if (type == "git" || type == "gitlab") {
    return parseGitAddress(entry.stringOr("sourceUrl", source), ref);
  }
  if (type == "local" || type == "node_modules") {
    const fs::path folder =
        type == "local" ? root / source : root / type / RelativePath::require(source).text();
    return {.kind = Source::Kind::Folder, .location = environment.resolve(folder).string()};
  }
  if (type != "well-known") {
    entry.at("sourceType").fail(fmt::format("is the unknown `{}`", printableLine(type)));
  }
  const std::string url = entry.stringOr("sourceBaseUrl", entry.stringOr("sourceUrl"));
  Source index = parseStoredSource(url.substr(0, url.find("/.well-known/")), root);
  if (index.kind != Source::Kind::Web) {
    entry.fail("names no web address");
  }
  return index;
}

SkillName requireFolder(const std::string& name) {
  auto folder = SkillName::parse(name);
  if (!folder) {
    throw Error(ExitCode::Failed, fmt::format("`{}` cannot name a skill's folder", printableLine(name)));
  }
  return std::move(*folder);
}

}  // namespace

ForeignSkill readPeerEntry(const std::string& key, const JsonReader& entry, const fs::path& root,
                           const Environment& environment) {
  ForeignSkill foreign{.source = sourceOfEntry(entry, root, environment),
                       .skill = {.folder = requireFolder(peerFolderOf(key)),
                                 .name = printableLine(key),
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

std::optional<ForeignSkill> readGhMarks(const fs::path& folder, const Environment& environment) {
  const fs::path file = folder / skillFileName;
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
  const SkillName installed = requireFolder(folder.filename().string());
  FamilySkill skill{.folder = installed,
                    .name = document.name().empty() ? installed.text() : printableLine(document.name())};
  if (const std::string repository = marks->textAt("github-repo"); !repository.empty()) {
    skill.path = RelativePath::require(marks->textAt("github-path"));
    const std::string url = repository + (repository.ends_with(".git") ? "" : ".git");
    return ForeignSkill{parseGitAddress(url, marks->textAt("github-pinned")), skill};
  }
  if (const fs::path local = marks->textAt("local-path"); local.is_absolute()) {
    return ForeignSkill{{.kind = Source::Kind::Folder, .location = environment.resolve(local).string()},
                        skill};
  }
  return std::nullopt;
}

}  // namespace skills
