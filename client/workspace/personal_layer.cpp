#include "client/workspace/personal_layer.hpp"

#include <fmt/format.h>

#include "client/workspace/lock/lock.hpp"
#include "client/workspace/repository.hpp"
#include "client/workspace/scope_files.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr std::int64_t switchesFormat = 1;
constexpr const char* personalFileHint = "correct it, or delete it and repeat your commands with --local";

}  // namespace

PersonalLayerFiles::PersonalLayerFiles(const Scope& scope) : root_(scope.root) {
  if (const auto git = gitFoldersOf(scope)) {
    const Path folder = git->ours() / "local" / (root_ == git->top ? Path() : root_.relativeTo(git->top));
    lockFile_ = folder / lockFileName;
    switchesFile_ = folder / "switches.json";
  }
}

std::vector<Path> PersonalLayerFiles::paths() const {
  return lockFile_.empty() ? std::vector<Path>() : std::vector{lockFile_, switchesFile_};
}

std::vector<LockedPlugin> PersonalLayerFiles::readPlugins() const {
  const auto text = lockFile_.empty() ? std::nullopt : readFileIfExists(lockFile_);
  std::vector<LockedPlugin> plugins;
  try {
    plugins = text ? parseLock(*text, ScopeFiles()).plugins : plugins;
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("in {}, {}", lockFile_.parent().string(), error.what()),
                personalFileHint);
  }
  for (LockedPlugin& plugin : plugins) {
    plugin.owner = Owner::Personal;
    plugin.id = pluginId(plugin.source, plugin.nameInSource, root_);
  }
  return plugins;
}

SwitchesByPlugin PersonalLayerFiles::readSwitches() const {
  SwitchesByPlugin switches;
  const auto text = switchesFile_.empty() ? std::nullopt : readFileIfExists(switchesFile_);
  if (!text) {
    return switches;
  }
  const JsonOrigin origin{.name = switchesFile_.string(), .hint = personalFileHint};
  const Json document = parseEditedJson(*text, origin);
  const JsonReader file(document, origin);
  file.requireFormatVersion(switchesFormat);
  for (const auto& [id, parts] : file.membersAt("plugins")) {
    for (const auto& [part, agents] : parts.members()) {
      for (const auto& [agent, isOn] : agents.members()) {
        switches[id].choices[part][agent] = isOn.boolean();
      }
    }
  }
  for (const auto& [id, parts] : file.membersAt("manual")) {
    for (const JsonReader& part : parts.elements()) {
      switches[id].manual.insert(part.string());
    }
  }
  return switches;
}

std::vector<DocumentChange> PersonalLayerFiles::documentsFor(std::vector<LockedPlugin> plugins,
                                                             const SwitchesByPlugin& switches) const {
  if (lockFile_.empty()) {
    return {};
  }
  // Worktrees lie at different depths, so here a folder goes by its whole path.
  for (LockedPlugin& plugin : plugins) {
    plugin.id = pluginId(plugin.source, plugin.nameInSource, {});
  }
  Json file = {{"formatVersion", switchesFormat}};
  for (const auto& [id, each] : switches) {
    if (!each.choices.empty()) {
      file["plugins"][id] = each.choices;
    }
    if (!each.manual.empty()) {
      file["manual"][id] = each.manual;
    }
  }
  std::vector<DocumentChange> documents{{lockFile_}, {switchesFile_}};
  if (!plugins.empty()) {
    documents.front().content =
        formatLock(mapped(plugins, [](const LockedPlugin& each) { return &each; }), ScopeFiles());
  }
  if (file.size() > 1) {
    documents.back().content = prettyJson(file);
  }
  return documents;
}

}  // namespace skills
