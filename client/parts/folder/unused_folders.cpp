#include "client/parts/folder/unused_folders.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "support/collections.hpp"

namespace skills {
namespace {

/// With its slash. Empty for a file at the top, and in any folder that plugins usually need.
std::string spareFolderOf(const RelativePath& path) {
  std::string top = path.text().substr(0, path.text().find('/') + 1);
  const bool isHidden = top.starts_with('.') && top != ".claude-plugin/";
  return isHidden || contains(std::array{"test/", "tests/", "__tests__/"}, top) ? top : "";
}

/// By a way up, or from a variable such as the plugin's root.
bool pointsAt(const FileTree::value_type& file, const std::string& folder) {
  const std::string text = file.second.content.bytes();
  const std::string name = folder.substr(0, folder.size() - 1);
  const auto has = [&](const std::string& lead) { return text.find(lead + name) != std::string::npos; };
  return has("../") || has("ROOT}/") || has("ROOT/") || has("ROOT\"/") ||
         (file.first.text() == claudeManifestPath && has("./"));
}

}  // namespace

std::vector<std::string> leaveOutUnusedFolders(const Renderer& renderer, FileTree& files) {
  const LockedPlugin& plugin = renderer.plugin;
  if (!plugin.servers().empty() || !renderer.files.split.hooks.empty()) {
    return {};
  }
  std::set<std::string> spare;
  for (const auto& file : files) {
    spare.insert(spareFolderOf(file.first));
  }
  std::vector<RelativePath> needed;
  std::vector<RelativePath> read{RelativePath::require(claudeManifestPath)};
  for (const auto& [key, part] : renderer.files.parts) {
    for (const OutsidePath& path : part.outside) {
      append(needed, path.target ? std::vector{path.needed} : std::vector<RelativePath>());
    }
    append(read, part.path.empty() ? std::vector<RelativePath>() : std::vector{part.path});
  }
  for (const Part& skill : plugin.skills()) {
    read.push_back(skill.path.isWithin(plugin.files()->path) ? skill.path.relativeTo(plugin.files()->path)
                                                             : RelativePath());
  }
  const auto isAmong = [](const std::vector<RelativePath>& folders, const RelativePath& path) {
    return std::ranges::any_of(folders, [&](const RelativePath& folder) { return path.isWithin(folder); });
  };
  spare.erase("");
  for (const auto& file : files) {
    if (!spare.empty() && isAmong(read, file.first)) {
      spare.erase(spareFolderOf(file.first));
      std::erase_if(spare, [&](const std::string& folder) { return pointsAt(file, folder); });
    }
  }
  std::vector<std::string> lessened;
  std::erase_if(files, [&](const auto& file) {
    const bool goes = spare.contains(spareFolderOf(file.first)) && !isAmong(needed, file.first);
    if (goes) {
      addOnce(lessened, spareFolderOf(file.first));
    }
    return goes;
  });
  return lessened;
}

}  // namespace skills
