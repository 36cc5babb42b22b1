#include "client/audit/subject.hpp"

#include <algorithm>

#include "client/audit/paths.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/limits.hpp"

namespace skills::audit {
namespace {

constexpr std::size_t mostFindingsPerFile = 200;

bool leadsSomewhere(SourceTree& tree, const RelativePath& path) {
  const ResolvedPath target = resolveLinks(tree, path);
  return target.isFile() || target.isFolder();
}

}  // namespace

Subject::Subject(const SkillPlace& where, const AuditOptions& chosen, const Environment& surroundings)
    : place(where), options(chosen), environment(surroundings) {
  const SourceEntry* entry = findSkillFile(place.tree, place.folder);
  if (entry == nullptr) {
    throw Error(ExitCode::Failed, "there is no SKILL.md in or below this folder");
  }
  skillFile = RelativePath::require(entry->name);
  files = collectFolder(place.tree, place.folder).files;
  std::erase_if(files, [&](const auto& file) { return isInInnerSkill(file.first); });
  const TreeFile* file = findFile(files, skillFile.text());
  if (file == nullptr) {
    throw Error(ExitCode::Failed, "SKILL.md is a link that leads nowhere, or out of the audited folder");
  }
  limits::enforce(limits::skillDocumentBytes, file->content.size(), skillFile.text());
  document = parseSkillDocument(file->content.bytes());
}

bool Subject::isInInnerSkill(const RelativePath& path) const {
  return std::ranges::any_of(place.innerSkills,
                             [&](const RelativePath& inner) { return path.isWithin(inner); });
}

bool Subject::has(const RelativePath& path) const {
  return files.contains(path) || leadsSomewhere(place.tree, place.folder / path);
}

bool Subject::reaches(const std::string& path) const {
  if (place.onDisk) {
    return isReachable((*place.onDisk / path).normal());
  }
  const auto target = place.folder.resolve(path);
  return target && leadsSomewhere(place.tree, *target);
}

void Subject::forEachText(const FileFilter& wanted, const TextVisitor& visit) const {
  for (const auto& [path, file] : files) {
    if (!wanted(path) || file.content.size() > limits::skillDocumentBytes.value) {
      continue;
    }
    const std::string bytes = file.content.bytes();
    if (isMarkdown(path) || bytes.find('\0') == std::string::npos) {
      visit(path, decodeText(bytes).utf8);
    }
  }
}

void Subject::forEachLine(const FileFilter& wanted, const LineVisitor& visit) const {
  forEachText(wanted, [&](const RelativePath& path, std::string_view text) {
    LineReader lines(text, isMarkdown(path));
    while (const TextLine* line = lines.next()) {
      visit(path, *line);
    }
  });
}

std::optional<ProcessResult> runTool(const Environment& environment, std::vector<std::string> arguments,
                                     std::string input) {
  ProcessRequest request{.arguments = std::move(arguments),
                         .environment = {environment.variables, "/"},
                         .input = std::move(input),
                         .timeout = std::chrono::minutes(2),
                         .detachFromTerminal = true};
  // These would have bash read a file, or change its options, before the check.
  for (const char* name : {"BASH_ENV", "ENV", "SHELLOPTS", "BASHOPTS"}) {
    request.environment.variables.erase(name);
  }
  try {
    ProcessResult result = runProcess(request);
    return result.timedOut ? std::nullopt : std::optional(std::move(result));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Subject::report(const char* id, FindingLevel level, const RelativePath& file, std::size_t line,
                     std::string_view message) {
  const std::size_t count = ++counts_[{id, file}];
  if (count <= mostFindingsPerFile) {
    const char* ending = count == mostFindingsPerFile ? " (later ones in this file are not listed)" : "";
    findings_.push_back({id, level, place.name, file.text(), line, printableLine(message) + ending});
  }
}

Path hermesHome(const Environment& environment) {
  const auto chosen = environment.get("HERMES_HOME");
  return chosen ? environment.resolve(*chosen) : environment.home() / ".hermes";
}

}  // namespace skills::audit
