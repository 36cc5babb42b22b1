#include "client/workspace/workspace.hpp"

#include <fmt/format.h>

#include <iterator>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "client/workspace/lock.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/process/checkout.hpp"

namespace skills {
namespace {

Error unresolvedMerge(const ScopeFiles& files, std::string_view name) {
  return {ExitCode::Failed, fmt::format("{} has merge markers", files.shown(name)),
          fmt::format("run `skills install{}`, which resolves it from both sides",
                      files.areGlobal() ? " -g" : "")};
}

void giveCheckoutHints(const LockedPlugin& plugin, Installer& installer) {
  const auto listed = plugin.access && plugin.access->contains("executables")
                          ? plugin.access->at("executables")
                          : std::set<std::string>();
  if (listed.empty() && plugin.lfDigests.empty()) {
    return;
  }
  for (const Part& part : plugin.parts) {
    std::set<RelativePath> executables;
    for (const std::string& text : listed) {
      if (const auto path = RelativePath::parse(text);
          path && !part.isPrompt() && path->isWithin(part.path)) {
        executables.insert(path->relativeTo(part.path));
      }
    }
    for (const Digest& version : part.versions()) {
      installer.hint(version, {plugin.lfDigests.contains(version) ? plugin.lfDigests.at(version) : version,
                               executables});
    }
  }
}

void requireKnownAgents(const LockedPlugin& plugin) {
  const auto check = [&](const std::vector<std::string>& agents) {
    for (const std::string& key : agents) {
      if (findAgent(key) == nullptr) {
        throw Error(ExitCode::Failed,
                    fmt::format("skills.lock: {} names the unknown agent \"{}\"", plugin.id, key),
                    "correct it (`skills runtimes` lists the keys), or upgrade skills");
      }
    }
  };
  check(plugin.agents);
  for (const Part& part : plugin.parts) {
    check(part.agents);
    check(part.disabled);
  }
}

/// Also has the workspace's installer assume what the lock says, in place of older records.
class StateReader {
 public:
  StateReader(Workspace& workspace, Workspace::Conflicts conflicts)
      : workspace_(workspace), refusesConflicts_(conflicts == Workspace::Conflicts::Refuse) {}

  State run() {
    Session& session = workspace_.session();
    if (files_.exist() && session.manifest()->conflicted() && refusesConflicts_) {
      throw unresolvedMerge(files_, manifestFileName);
    }
    if (const auto lock = session.readScopeFile(lockFileName)) {
      readLock(*lock);
    }
    std::vector<LockedPlugin> unlocked = readOtherRecords();
    installer_.assume(assumed_, forgotten_);
    addPlugins(std::move(unlocked));

    std::vector<LockedPlugin> others =
        otherToolsPlugins(workspace_.scope(), session.environment, state_.plugins, session.user);
    for (LockedPlugin& plugin : others) {
      plugin.id = state_.find(plugin.id) == nullptr ? plugin.id : otherToolsIdOf(plugin.id);
    }
    addPlugins(std::move(others));
    return std::move(state_);
  }

 private:
  void addPlugins(std::vector<LockedPlugin> plugins) {
    std::ranges::move(plugins, std::back_inserter(state_.plugins));
    std::ranges::sort(state_.plugins, {}, &LockedPlugin::id);
  }

  LockedPlugin recordedPlugin(const Installation& record) const {
    return pluginFromProvenance(record.id, record.provenance, root_);
  }

  void readLock(const std::string& text) {
    Lock lock = parseLock(text, files_);
    if (lock.conflicted && refusesConflicts_) {
      throw unresolvedMerge(files_, lockFileName);
    }
    state_.hasLock = true;
    std::set<std::string> ids;
    std::vector<LockedPlugin> ours;
    for (LockedPlugin& plugin : lock.plugins) {
      requireKnownAgents(plugin);
      (ids.insert(plugin.id).second ? ours : state_.otherSide).push_back(std::move(plugin));
    }
    addPlugins(std::move(ours));
    for (LockedPlugin& plugin : state_.plugins) {
      giveCheckoutHints(plugin, installer_);
      compareWithRecord(plugin);
    }
  }

  void compareWithRecord(LockedPlugin& plugin) {
    const Installation* record = installer_.find(plugin.id);
    if (record != nullptr && std::ranges::any_of(plugin.parts, &Part::needsConsent)) {
      LockedPlugin recorded = recordedPlugin(*record);
      carryApprovals(recorded, plugin);
      if (consentOf(recorded) != consentOf(plugin)) {
        state_.lapsed.emplace(plugin.id, std::move(recorded));
      }
    }
    if (record != nullptr && record->provenance == pluginToProvenance(plugin, root_)) {
      return;
    }
    Installation installation = workspace_.layOut(plugin);
    state_.unrecorded.insert(plugin.id);
    if (record != nullptr) {
      keepRemnants(*record, installation);
      if (LockedPlugin recorded = recordedPlugin(*record); isBehind(recorded, plugin)) {
        // So that the records go on saying which version is on the disk.
        installation.provenance = record->provenance;
        state_.behind.emplace(plugin.id, std::move(recorded));
      }
    }
    assumed_.push_back(std::move(installation));
  }

  /// The keys of the placements, and the identities of the settings, that any plugin of the lock has.
  const std::set<std::string>& lockedKeys() {
    if (!lockedKeys_) {
      lockedKeys_.emplace();
      for (const LockedPlugin& plugin : state_.plugins) {
        const Installation installation =
            layOutParts(plugin, plugin.parts, workspace_.scope(), workspace_.session().environment);
        std::ranges::transform(installation.placements, std::inserter(*lockedKeys_, lockedKeys_->end()),
                               &Placement::key);
        std::ranges::transform(installation.settings, std::inserter(*lockedKeys_, lockedKeys_->end()),
                               settingIdentity);
      }
    }
    return *lockedKeys_;
  }

  /// Keeps in `locked` what only the older record lists, so that the next change of the plugin removes it.
  void keepRemnants(const Installation& record, Installation& locked) {
    std::map<std::string, std::size_t> positions;
    for (std::size_t index = 0; index < locked.placements.size(); ++index) {
      positions.emplace(locked.placements[index].key(), index);
    }
    for (std::size_t index = 0; index < locked.settings.size(); ++index) {
      positions.emplace(settingIdentity(locked.settings[index]), index);
    }
    for (const Placement& placement : record.placements) {
      if (const auto same = positions.find(placement.key()); same != positions.end()) {
        // A skill with builds has several placements.
        const auto isPlaced = [&](const std::string& agent) {
          return placement.isSkill() &&
                 std::any_of(locked.placements.begin() + static_cast<std::ptrdiff_t>(same->second),
                             locked.placements.end(), [&](const Placement& each) {
                               return each.name == placement.name && contains(each.agents, agent);
                             });
        };
        append(locked.placements[same->second].agents,
               filtered(placement.agents, [&](const std::string& agent) { return !isPlaced(agent); }));
        sortAgents(locked.placements[same->second].agents);
      } else if (!lockedKeys().contains(placement.key())) {
        locked.placements.push_back(placement);
      }
    }
    std::ranges::stable_partition(locked.placements, &Placement::isSkill);
    for (const Setting& setting : record.settings) {
      if (const auto same = positions.find(settingIdentity(setting)); same != positions.end()) {
        locked.settings[same->second] = setting;
      } else if (!lockedKeys().contains(settingIdentity(setting))) {
        locked.settings.push_back(setting);
      }
    }
  }

  bool isOnDisk(const LockedPlugin& plugin, const Part& part) {
    const auto isThere = [](const PlaceReport& place) { return place.state != PlaceReport::State::Missing; };
    return std::ranges::any_of(workspace_.inspect(plugin, part), isThere) ||
           std::ranges::any_of(workspace_.layOut(plugin, part).settings,
                               [&](const Setting& setting) { return workspace_.holds(setting); });
  }

  bool isInLock(const LockedPlugin& plugin, const Part& part) {
    return std::ranges::any_of(workspace_.layOut(plugin, part).placements, [&](const Placement& placement) {
      return lockedKeys().contains(placement.key());
    });
  }

  /// Whether the disk has not caught up with files that the lock added or changed. `hadConsent` says that
  /// they held what this user agreed to run, which must not pass for an edit of the version that git brought.
  bool lags(const Installation& locked, const Placement& placement, bool isNew, bool hadConsent) {
    using enum PlaceReport::State;
    bool result = false;
    for (const PlaceReport& place : installer_.inspect(locked, placement)) {
      const bool isOldEdit = place.state == Edited && place.base != placement.digest;
      // Git brings tracked files along with the lock, so an edit to them starts from the locked version.
      if (place.state == Intact ||
          (isOldEdit && !hadConsent && !trackedFiles(place.path, workspace_.session().environment).empty())) {
        installer_.assumeVersion(place.path, placement.digest.value_or(Digest()));
      } else {
        result = result || isOldEdit || place.state == Outdated || (isNew && place.state == Missing);
      }
    }
    return result;
  }

  bool isBehind(const LockedPlugin& recorded, const LockedPlugin& locked) {
    bool behind = false;
    for (const Part& part : locked.parts) {
      const Part* old = recorded.find(part.kind, part.name);
      if (!part.digest || (old != nullptr && old->digest == part.digest)) {
        continue;
      }
      const Installation installation = workspace_.layOut(locked, part);
      for (const Placement& placement : installation.placements) {
        behind = lags(installation, placement, old == nullptr, old != nullptr && old->agreedDigest) || behind;
      }
    }
    return behind || std::ranges::any_of(recorded.parts, [&](const Part& old) {
             const Part* part = locked.find(old.kind, old.name);
             return (part == nullptr || part->definition != old.definition) && !isInLock(recorded, old) &&
                    isOnDisk(recorded, old);
           });
  }

  /// The recorded plugins that no lock lists. In a project, those that are gone from the disk belong to
  /// another branch.
  std::vector<LockedPlugin> readOtherRecords() {
    std::vector<LockedPlugin> plugins;
    for (const Installation& record : installer_.plugins()) {
      if (state_.find(record.id) != nullptr) {
        continue;
      }
      LockedPlugin plugin = recordedPlugin(record);
      if (plugin.owner == Owner::Global) {
        state_.switchedOff.push_back(std::move(plugin));
        continue;
      }
      if (state_.hasLock) {
        const LockedPlugin whole = plugin;
        std::erase_if(plugin.parts, [&](const Part& part) { return isInLock(whole, part); });
      }
      if ((state_.hasLock || !root_.empty()) &&
          std::ranges::none_of(plugin.parts, [&](const Part& part) { return isOnDisk(plugin, part); })) {
        forgotten_.push_back(record.id);
        continue;
      }
      if (state_.hasLock) {
        assumed_.push_back(workspace_.layOut(plugin));
      }
      (state_.hasLock && plugin.owner == Owner::Us ? state_.leftovers : plugins).push_back(std::move(plugin));
    }
    return plugins;
  }

  Workspace& workspace_;
  bool refusesConflicts_;
  Installer& installer_ = workspace_.installer();
  const ScopeFiles& files_ = workspace_.files();
  const Path& root_ = workspace_.projectRoot();
  State state_;
  std::optional<std::set<std::string>> lockedKeys_;
  std::vector<Installation> assumed_;
  std::vector<std::string> forgotten_;
};

}  // namespace

Workspace::Workspace(Session& session, const Scope& scope, Installer::Access access, Conflicts conflicts)
    : session_(session),
      installer_(session.environment, scope, session.spool, session.user,
                 session.dryRun ? Installer::Access::Read : access),
      files_(scope, session.environment, mapped(installer_.plugins(), &Installation::id)) {
  // Only now, under the scope's lock, are its files safe to read.
  session.useScope(files_);
  state_ = StateReader(*this, conflicts).run();
}

Installation Workspace::layOut(const LockedPlugin& plugin) const {
  Installation installation = layOutParts(plugin, plugin.parts, scope(), session_.environment);
  installation.provenance = pluginToProvenance(plugin, projectRoot());
  return installation;
}

Installation Workspace::layOut(const LockedPlugin& plugin, const Part& part) const {
  return layOutParts(plugin, {&part, 1}, scope(), session_.environment);
}

std::vector<PlaceReport> Workspace::inspect(const LockedPlugin& plugin, const Part& part,
                                            const FileStore& fetched) {
  const Installation installation = layOut(plugin, part);
  std::vector<PlaceReport> reports;
  for (const Placement& placement : installation.placements) {
    append(reports, installer_.inspect(installation, placement, fetched));
  }
  return reports;
}

FileLookup Workspace::lookUpFiles(const FileStore& fetched) {
  return [this, &fetched](const Digest& digest) {
    std::shared_ptr<const FileTree> found = fetched.find(digest);
    std::optional<FileTree> kept = found ? std::nullopt : installer_.keptFiles(digest);
    return kept ? std::make_shared<const FileTree>(std::move(*kept)) : found;
  };
}

bool Workspace::holds(const Setting& setting) const {
  try {
    return presenceOf(setting) == SettingPresence::Same;
  } catch (const Error&) {
    // A file that cannot be read holds nothing that its agent could use.
    return false;
  }
}

}  // namespace skills
