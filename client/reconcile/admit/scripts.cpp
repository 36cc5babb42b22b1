#include "client/reconcile/admit/scripts.hpp"

#include <fmt/format.h>

#include "client/installer/merge/merge.hpp"
#include "client/parts/published.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// By their paths in the plugin.
FileTree allFilesOf(const PluginFiles& published, const LockedPlugin& plugin) {
  FileTree files = published.whole;
  for (const Part& part : plugin.parts) {
    if (!plugin.isIntact() && published.parts.contains(part.key())) {
      for (const auto& [path, file] : published.parts.at(part.key()).files) {
        files.emplace(part.isSkill() ? part.path / path : path, file);
      }
    }
  }
  return files;
}

/// A script can call another, so this follows names from file to file.
FileTree filesNamedBy(const std::string& definition, FileTree files) {
  FileTree named;
  for (std::vector<std::string> texts{definition}; !texts.empty();) {
    const std::string text = std::move(texts.back());
    texts.pop_back();
    std::erase_if(files, [&](const auto& file) {
      const bool isNamed =
          text.find(file.first.fileName()) != std::string::npos &&
          (!file.first.text().ends_with(".md") || text.find(file.first.text()) != std::string::npos);
      if (isNamed && named.insert(file).second && !file.first.text().ends_with(".md")) {
        texts.push_back(file.second.content.bytes());
      }
      return isNamed;
    });
  }
  return named;
}

}  // namespace

std::string showScripts(Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                        const Target& target) {
  const auto filesOf = [&](const LockedPlugin& version, bool isTargets) {
    return allFilesOf(isTargets && target.published.contains(version.id)
                          ? *target.published.at(version.id)
                          : loadPinned(workspace.session(), workspace.scope(), version),
                      version);
  };
  try {
    const FileTree files = filesOf(plugin, true);
    const LockedPlugin* known = workspace.find(plugin.id);
    const LockedPlugin* agreed = known == nullptr ? nullptr : &workspace.recorded(*known);
    const Part* before = agreed == nullptr ? nullptr : agreed->find(part.kind, part.name);
    // A folder keeps no earlier version.
    if (before != nullptr && agreed->outputOf(*before).isAgreed() && !agreed->source.kind->local) {
      return fmt::format("Since {}, which you agreed to:\n{}", agreed->revision(),
                         printable(unifiedDiff(filesOf(*agreed, false), files, plugin.name)));
    }
    const FileTree named =
        filesNamedBy(plugin.outputOf(part).runnable.value_or(Runnable()).definition, files);
    return named.empty() ? "These commands name no file of the plugin."
                         : printable(unifiedDiff({}, named, plugin.name));
  } catch (const Error& error) {
    return fmt::format("Its files cannot be shown: {}", error.what());
  }
}

}  // namespace skills
