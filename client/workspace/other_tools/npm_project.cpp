#include "client/workspace/other_tools/npm_project.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "client/model/step.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/yaml.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct NpmPackage {
  std::string name;
  Path folder;
  std::size_t distance = 0;
};

struct UnreadPackage : Error {
  using Error::Error;
};

class PackageFile {
 public:
  PackageFile(const Path& folder, const Environment& environment) {
    origin_.name = environment.display(folder / "package.json");
    try {
      document_ = parseEditedJson(readFile(folder / "package.json", limits::manifestBytes.value), origin_);
    } catch (const Error& error) {
      throw UnreadPackage(error.code(), error.what(), error.hint());
    }
  }

  JsonReader reader() const { return {document_, origin_}; }

 private:
  JsonOrigin origin_;
  Json document_;
};

bool isPackage(const Path& folder) {
  return statusOfTarget(folder / "package.json").kind == FileKind::File;
}

/// As Node looks for it: in the `node_modules` of `from` and of each parent.
std::optional<Path> findInstalled(Path from, const std::string& name) {
  const auto path = RelativePath::parse(name);
  for (; path && !path->empty(); from = from.parent()) {
    if (Path folder = from / "node_modules" / path->text(); isPackage(folder)) {
      return folder;
    }
    if (from == from.parent()) {
      break;
    }
  }
  return std::nullopt;
}

std::vector<std::string> workspacePatterns(const Path& root, const JsonReader& project) {
  const auto declared = project.find("workspaces");
  std::vector<std::string> patterns = declared && declared->value().is_object()
                                          ? declared->stringsAt("packages")
                                          : project.stringsAt("workspaces");
  if (const auto text = readFileIfExists(root / "pnpm-workspace.yaml", limits::manifestBytes.value)) {
    const YamlResult parsed = parseYaml(decodeText(*text).utf8);
    const YamlNode* packages = parsed.root.find("packages");
    if (parsed.fault && (packages == nullptr || !parsed.fault->refused)) {
      throw Error(ExitCode::Failed,
                  fmt::format("pnpm-workspace.yaml:{}: {}", parsed.fault->line, parsed.fault->message),
                  "correct the file, then try again");
    }
    for (std::size_t index = 0; packages != nullptr && index < packages->children.size(); ++index) {
      patterns.push_back(packages->children[index].text);
    }
  }
  return patterns;
}

void addMatchingFolders(const Path& root, const RelativePath& folder, const RelativePath& pattern,
                        std::set<RelativePath>& found) {
  if (!folder.empty() && matchesPathGlob(pattern.text(), folder.text()) && isPackage(root / folder.text())) {
    found.insert(folder);
  }
  const std::vector<std::string_view> parts = split(pattern.text(), '/');
  const auto wildcard = static_cast<std::size_t>(std::ranges::find(parts, "**") - parts.begin());
  const bool pastWildcard = wildcard < parts.size() && wildcard <= folder.depth();
  if (folder.depth() >= (pastWildcard ? limits::pathDepth.value : parts.size())) {
    return;
  }
  for (const FolderEntry& entry : listFolder(root / folder.text())) {
    const auto name = RelativePath::parse(entry.name);
    const bool leadsOn =
        pastWildcard ? !entry.name.starts_with('.') : matchesPathGlob(parts[folder.depth()], entry.name);
    if (name && leadsOn && entry.kind == FileKind::Folder && entry.name != "node_modules") {
      addMatchingFolders(root, folder / *name, pattern, found);
    }
  }
}

std::set<RelativePath> workspaceFolders(const Path& root, const JsonReader& project) {
  const std::vector<std::string> patterns = workspacePatterns(root, project);
  std::set<RelativePath> folders;
  for (const bool negated : {false, true}) {
    for (const std::string& text : patterns) {
      const auto pattern = RelativePath::parse(text.substr(text.starts_with('!') ? 1 : 0));
      if (!pattern || text.starts_with('!') != negated) {
        continue;
      }
      if (negated) {
        std::erase_if(folders, [&](const RelativePath& folder) {
          return matchesPathGlob(pattern->text(), folder.text());
        });
      } else {
        addMatchingFolders(root, {}, *pattern, folders);
      }
    }
  }
  return folders;
}

class NpmWalk {
 public:
  NpmWalk(const Environment& environment, Reporter& reporter)
      : environment_(environment), reporter_(reporter) {}

  NpmProject run(const Path& root, bool workspaces) {
    const PackageFile project(root, environment_);
    addProject({".", root, 0}, project.reader());
    for (const RelativePath& path :
         workspaces ? workspaceFolders(root, project.reader()) : std::set<RelativePath>()) {
      const PackageFile workspace(root / path.text(), environment_);
      addProject({workspace.reader().stringOr("name", path.text()), root / path.text(), 1},
                 workspace.reader());
    }
    std::set<Path> visited;
    for (; !declarers_.empty(); declarers_.pop_front()) {
      const NpmPackage& declarer = declarers_.front();
      if (visited.insert(realPath(declarer.folder)).second) {
        onBehalfOf(declarer, [&] { readSkillsList(declarer); });
      }
    }
    return {std::move(sources_), std::move(unread_)};
  }

 private:
  template <typename Step>
  void onBehalfOf(const NpmPackage& package, Step step) {
    try {
      step();
    } catch (const UnreadPackage& error) {
      unread_.push_back(error);
    } catch (const Error& error) {
      if (package.name == ".") {
        throw;
      }
      reporter_.warn(error.what());
    }
  }

  void addProject(const NpmPackage& project, const JsonReader& file) {
    declarers_.push_back(project);
    for (const char* list : {"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"}) {
      for (const auto& member : file.membersAt(list)) {
        if (const auto folder = findInstalled(project.folder, member.first)) {
          addPackage({member.first, *folder, project.distance}, {});
        }
      }
    }
  }

  void addPackage(const NpmPackage& package, std::vector<std::string> skills) {
    onBehalfOf(package, [&] {
      sources_.push_back(
          {.source = folderSource(package.folder),
           .package = package.name,
           .version = printableLine(PackageFile(package.folder, environment_).reader().stringOr("version")),
           .skills = std::move(skills),
           .distance = package.distance});
      declarers_.push_back({package.name, package.folder, package.distance + 1});
    });
  }

  void readSkillsList(const NpmPackage& declarer) {
    const PackageFile file(declarer.folder, environment_);
    const auto list = file.reader().find("skills");
    // Other tools use the key too, so only the project's must be a list.
    if (!list || (!list->value().is_array() && declarer.name != ".")) {
      return;
    }
    for (const JsonReader& entry : list->elements()) {
      onBehalfOf(declarer, [&] { addDeclared(declarer, entry); });
    }
  }

  void addDeclared(const NpmPackage& declarer, const JsonReader& entry) {
    const bool isText = entry.value().is_string();
    const std::string text = isText ? entry.string() : entry.at("source").string();
    const std::string ref = isText ? std::string() : entry.stringOr("ref");
    std::vector<std::string> skills = isText ? std::vector<std::string>() : entry.stringsAt("skills");
    if (text.starts_with("npm:")) {
      const std::string name = text.substr(4);
      const auto folder = findInstalled(realPath(declarer.folder), name);
      if (!folder || !ref.empty()) {
        entry.fail(folder ? "cannot give a package a `ref`" : "names a package that is not installed");
      }
      addPackage({name, *folder, declarer.distance}, std::move(skills));
      return;
    }
    Source source = parseSource(text, environment_);
    if (!source.kind->hasRefs) {
      entry.fail("must be a git source or npm:PACKAGE");
    }
    if (!ref.empty() && !source.ref.empty()) {
      entry.fail("gives a ref twice");
    }
    source.ref = ref.empty() ? source.ref
                             : parseSource(source.identity() + "#" + percentEncode(ref), environment_).ref;
    append(skills, std::exchange(source.skills, {}));
    sources_.push_back(
        {.source = source, .package = declarer.name, .skills = skills, .distance = declarer.distance});
  }

  const Environment& environment_;
  Reporter& reporter_;
  std::deque<NpmPackage> declarers_;
  std::vector<NpmSkillSource> sources_;
  std::vector<Error> unread_;
};

}  // namespace

NpmProject readNpmProject(const Path& root, bool workspaces, const Environment& environment,
                          Reporter& reporter) {
  return NpmWalk(environment, reporter).run(root, workspaces);
}

}  // namespace skills
