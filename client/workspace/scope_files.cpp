#include "client/workspace/scope_files.hpp"

#include <algorithm>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/manifest.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string withFolderReplaced(const std::string& source, const std::string& folder,
                               const std::string& replacement) {
  for (const auto& [from, to] :
       {std::pair(folder, replacement), {fileUrlOf(folder), fileUrlOf(replacement)}}) {
    const std::size_t end = from.size();
    if (source.starts_with(from) && (end == source.size() || source.find_first_of("/:#", end) == end)) {
      return to + source.substr(end);
    }
  }
  return source;
}

/// Other tools also have files of that name.
bool isOurManifest(const Path& file) {
  if (statusOfTarget(file).kind != FileKind::File) {
    return false;
  }
  try {
    const auto hasOurKeys = [](const Json& json) {
      return std::ranges::any_of(std::array{"plugins", "policy", "marketplaces"}, [&](const char* key) {
        return json.contains(key) && json.at(key).is_object();
      });
    };
    return statusOf(file.parent() / lockFileName).exists() ||
           hasOurKeys(parseEditedJson(readFile(file), {file.string()}));
  } catch (const Error&) {
    return true;  // Opening it says what is wrong.
  }
}

}  // namespace

ScopeFiles::ScopeFiles(const Scope& scope, const Environment& environment,
                       std::vector<std::string> recordedIds)
    : folder_(scope.isGlobal() ? environment.configFolder() : scope.projectRoot()),
      projectRoot_(scope.projectRoot()),
      root_(scope.isGlobal() ? Path() : scope.root),
      recordedIds_(std::move(recordedIds)) {
  if (scope.isGlobal()) {
    homes_ = {environment.resolve(environment.home()).string(), scope.root.string()};
  }
}

std::string ScopeFiles::shown(std::string_view name) const {
  return areGlobal() ? withoutHome((folder_ / name).string()) : wayUp_ + std::string(name);
}

std::vector<ScopeFiles> ScopeFiles::enclosing() const {
  std::vector<ScopeFiles> scopes;
  if (root_.empty()) {
    return scopes;
  }
  std::string wayUp;
  for (const Path& folder : foldersUpToGitRoot(root_)) {
    if ((!wayUp.empty() || !exist()) && isOurManifest(folder / manifestFileName)) {
      scopes.emplace_back(folder).wayUp_ = wayUp;
    }
    wayUp += "../";
  }
  return scopes;
}

std::string ScopeFiles::withoutHome(const std::string& source) const {
  std::string text = source;
  for (const std::string& home : homes_) {
    text = withFolderReplaced(text, home, "~");
  }
  return text;
}

std::string ScopeFiles::withHome(const std::string& source) const {
  if (!areGlobal()) {
    return source;
  }
  const std::string real = withFolderReplaced(source, "~", homes_.back());
  const auto isFromThere = [&](const std::string& id) { return id == real || id.starts_with(real + "::"); };
  return std::ranges::any_of(recordedIds_, isFromThere) ? real
                                                        : withFolderReplaced(source, "~", homes_.front());
}

std::vector<Scope> projectsBelow(const Environment& environment) {
  const auto isHidden = [](std::string_view name) { return name.starts_with('.') || name == "node_modules"; };
  std::vector<std::string> arguments{
      "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules/"};
  const Path here = realPath(environment.workingFolder);
  // This spares git the agents' folders, but it would also match a folder on the way here.
  if (std::ranges::none_of(here.parts(), isHidden)) {
    arguments.emplace_back("--exclude=.*/");
  }
  append(arguments, std::vector<std::string>{"--", "*/" + std::string(manifestFileName)});
  std::set<Path> roots;
  for (const std::string& file : askGitForList(environment.workingFolder, environment, arguments)) {
    if (std::ranges::none_of(split(file, '/'), isHidden) && isOurManifest(environment.workingFolder / file)) {
      roots.insert(realPath((environment.workingFolder / file).parent()));
    }
  }
  std::vector<Scope> scopes;
  scopes.reserve(roots.size());
  for (const Path& root : roots) {
    scopes.push_back({Scope::Kind::Project, root});
  }
  return scopes;
}

}  // namespace skills
