#include "client/workspace/state_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/agents/agent_table.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/render.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "client/workspace/lock/lock.hpp"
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
  const auto listed =
      plugin.access.contains("executables") ? plugin.access.at("executables") : std::set<std::string>();
  const std::map<Digest, Digest>& lfDigests = plugin.outputs.lfDigests;
  if (listed.empty() && lfDigests.empty()) {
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
    for (const auto& [form, version] : plugin.outputOf(part).forms) {
      installer.hint(version, {lfDigests.contains(version) ? lfDigests.at(version) : version, executables});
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
    readPersonalPlugins();
    workspace_.followProfiles(state_.pointers());
    for (LockedPlugin& plugin : state_.plugins) {
      giveCheckoutHints(plugin, installer_);
      compareWithRecord(plugin);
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

  LockedPlugin recordedPlugin(const Installation& record) {
    LockedPlugin plugin = pluginFromRecord(record, workspace_.scope(), workspace_.session().environment);
    // The store is newer than earlier records, and does not follow a move to another filesystem.
    if (std::set<Digest> agreed = plugin.agreedContents();
        !agreed.empty() && (plugin.outputs.renderer < firstLauncherRenderer ||
                            !ConsentStore(workspace_.scope(), workspace_.session().environment).exists())) {
      state_.recordedConsent.merge(agreed);
    }
    if (plugin.outputs.renderer < rendererNumber) {
      state_.earlierRecords[plugin.id] = {record.provenance, pluginToProvenance(plugin, root_)};
    }
    return plugin;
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
  }

  void readPersonalPlugins() {
    std::vector<LockedPlugin> own;
    for (LockedPlugin& plugin : workspace_.personalFiles().readPlugins()) {
      requireKnownAgents(plugin);
      (state_.find(plugin.id) == nullptr ? own : state_.overruled).push_back(std::move(plugin));
    }
    addPlugins(std::move(own));
  }

  /// Most records say what the lock says, and nothing more.
  bool isRecordedAsItIs(const Installation& record, LockedPlugin& plugin) const {
    plugin.outputs.origin = Outputs::Origin::Rendered;
    if (plugin.needsConsent() || record.provenance != pluginToProvenance(plugin, root_)) {
      plugin.outputs.origin = Outputs::Origin::Noted;
    }
    return plugin.outputs.isRendered();
  }

  /// What this machine has rendered counts for more than a lock's notes. Returns whether it still fits.
  bool takeOutputs(const LockedPlugin& recorded, LockedPlugin& plugin) {
    const bool isOlder = recorded.outputs.renderer < plugin.outputs.renderer;
    const bool givesWay = recorded.outputs.origin == Outputs::Origin::Noted ||
                          (isOlder && recorded.outputs.renderer < rendererNumber);
    if (!rendersAlike(recorded, plugin) || (givesWay && !haveSameNotes(recorded, plugin))) {
      return false;
    }
    const LockedPlugin noted = plugin;
    plugin.outputs = recorded.outputs;
    plugin.access = plugin.parts.size() == recorded.parts.size() ? recorded.access : plugin.access;
    if (isOlder) {
      workspace_.keepNotedFiles(noted, plugin);
    }
    return true;
  }

  /// Takes as ours the entries that a commit brought. Returns those that are to go with the next change.
  std::vector<Setting> adoptEntries(LockedPlugin& plugin) {
    std::vector<Setting> strays;
    for (const Part& part : plugin.parts) {
      for (FoundEntry& found : workspace_.entriesOnDisk(plugin, part)) {
        if (found.isAsNoted && !found.isUnguarded && plugin.outputs.origin == Outputs::Origin::Noted) {
          addOnce(plugin.outputs.parts[part.key()].entries, found.entry);
        }
        strays.push_back(std::move(found.setting));
      }
    }
    return strays;
  }

  /// `git clean` takes the files that only this user agreed to, which is no edit.
  void noteLostPersonalFiles(const LockedPlugin& plugin) {
    const Part* folder = plugin.files();
    if (folder == nullptr || root_.empty() || plugin.outputOf(*folder).personalFiles.empty()) {
      return;
    }
    const PartOutput& output = plugin.outputOf(*folder);
    for (const Placement& placement : workspace_.layOut(plugin, *folder).placements) {
      const auto isThere = [&](const std::string& file) { return statusOf(placement.path / file).exists(); };
      if (placement.digest == output.agreedForm && !std::ranges::all_of(output.personalFiles, isThere)) {
        assumeMixedVersion(placement.path, output, output);
      }
    }
  }

  /// Git moves a plugin's folder to the plain form of `now`, and leaves the personal files of `before` in it.
  bool assumeMixedVersion(const Path& place, const PartOutput& before, const PartOutput& now) {
    const auto plain = now.form(PartOutput::plain);
    const auto former = plain && before.agreedForm ? installer_.keptFiles(*before.agreedForm) : std::nullopt;
    return former && installer_.assumeMixedVersion(place, *plain, *former, [&](const auto& file) {
      const auto old = former->find(file.first);
      return contains(before.personalFiles, file.first.text()) && old != former->end() &&
             old->second.content.digest() == file.second.content.digest();
    });
  }

  /// Without a record, as in a copy of the project, the folder's own `.gitignore` tells what a consent put
  /// there.
  void noteUnrecordedPersonalFiles(const LockedPlugin& plugin) {
    if (!plugin.isIntact() || plugin.files() == nullptr || !plugin.needsConsent()) {
      return;
    }
    for (const Placement& placement : workspace_.layOut(plugin, *plugin.files()).placements) {
      const std::vector<RelativePath> personal = personalPathsIn(placement.path);
      if (placement.digest && !personal.empty()) {
        installer_.assumeMixedVersion(placement.path, *placement.digest, {}, [&](const auto& file) {
          return std::ranges::any_of(personal,
                                     [&](const RelativePath& path) { return file.first.isWithin(path); });
        });
      }
    }
  }

  /// A hook's entry is known by its value, so an edited one would stay beside the one that replaces it.
  void noteEditedEntries(Installation record, const LockedPlugin& plugin) {
    if (!plugin.runsHooks()) {
      return;
    }
    const std::vector<AgentEntry>& written = plugin.outputOf(*plugin.hooks()).entries;
    const std::size_t known = state_.editedEntries.size();
    for (const FoundEntry& found : workspace_.entriesOnDisk(plugin, *plugin.hooks())) {
      const auto isIt = [&](const AgentEntry& each) {
        return digestOfEntries({each}, found.entry.agent) ==
               digestOfEntries({found.entry}, found.entry.agent);
      };
      if (std::ranges::none_of(written, isIt)) {
        state_.editedEntries.push_back(found.setting);
        addOnce(record.settings, found.setting);
      }
    }
    if (state_.editedEntries.size() > known) {
      assumed_.push_back(std::move(record));
    }
  }

  /// A commit can hold a part with the hooks that an earlier release left in it. That is no edit.
  void takeRawForms(LockedPlugin& plugin) {
    for (const Part& part : plugin.parts) {
      if (!plugin.outputOf(part).rawForm) {
        continue;
      }
      PartOutput& output = plugin.outputs.parts[part.key()];
      const auto forms = output.forms;
      output.forms[PartOutput::plain] = *output.rawForm;
      if (std::ranges::none_of(workspace_.inspect(plugin, part), [](const PlaceReport& place) {
            return place.state == PlaceReport::State::Intact;
          })) {
        output.forms = forms;
      }
    }
  }

  void compareWithRecord(LockedPlugin& plugin) {
    const Installation* record = installer_.find(plugin.id);
    if (record != nullptr && isRecordedAsItIs(*record, plugin)) {
      return;
    }
    std::optional<LockedPlugin> recorded;
    if (record != nullptr) {
      recorded = recordedPlugin(*record);
      if (takeOutputs(*recorded, plugin) && haveSameInputs(*recorded, plugin) &&
          haveSameNotes(*recorded, plugin)) {
        plugin = std::move(*recorded);
        noteLostPersonalFiles(plugin);
        noteEditedEntries(*record, plugin);
        return;
      }
    }
    takeRawForms(plugin);
    if (!recorded) {
      noteUnrecordedPersonalFiles(plugin);
    }
    const std::vector<Setting> strays = adoptEntries(plugin);
    Installation installation = workspace_.layOut(plugin);
    state_.unrecorded.insert(plugin.id);
    if (recorded) {
      keepRemnants(*record, installation);
      if (!recorded->agreedContents().empty()) {
        state_.agreedBefore.emplace(plugin.id, *recorded);
      }
      if (isBehind(*recorded, plugin)) {
        // So that the records go on saying which version is on the disk.
        installation.provenance = record->provenance;
        state_.behind.emplace(plugin.id, std::move(*recorded));
      }
    }
    for (const Setting& stray : strays) {
      const auto isIt = [&](const Setting& each) { return settingIdentity(each) == settingIdentity(stray); };
      if (Setting* known = findIf(installation.settings, isIt); known == nullptr) {
        installation.settings.push_back(stray);
      } else if (!workspace_.holds(*known)) {
        *known = stray;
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

  /// Git moves a tracked copy when a pull turns it off or on. An ignored one is still where it was recorded.
  void keepParking(const Installation& record, const Placement& recorded, Placement& locked) {
    if (recorded.parked == locked.parked && recorded.parkedAt == locked.parkedAt) {
      return;
    }
    const std::vector<PlaceReport> wanted = installer_.inspect(record, locked);
    const auto isLeftBehind = [&](const PlaceReport& place) {
      return place.state != PlaceReport::State::Missing &&
             !contains(mapped(wanted, &PlaceReport::path), place.path);
    };
    if (std::ranges::any_of(installer_.inspect(record, recorded), isLeftBehind)) {
      locked.parked = recorded.parked;
      locked.parkedAt = recorded.parkedAt;
    }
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
        keepParking(record, placement, locked.placements[same->second]);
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

  /// A personal switch can have put its files where the plugin's entry does not say.
  bool isParked(const Installation& record) {
    return std::ranges::any_of(record.placements, [&](const Placement& placement) {
      return std::ranges::any_of(installer_.inspect(record, placement), [](const PlaceReport& place) {
        return place.parked && place.state != PlaceReport::State::Missing;
      });
    });
  }

  bool isInLock(const LockedPlugin& plugin, const Part& part) {
    return std::ranges::any_of(workspace_.layOut(plugin, part).placements, [&](const Placement& placement) {
      return lockedKeys().contains(placement.key());
    });
  }

  /// Whether the disk has not caught up with files that the lock added or changed. `before` is null for a new
  /// part.
  bool lags(const Installation& locked, const Placement& placement, const PartOutput* before,
            const PartOutput& now) {
    using enum PlaceReport::State;
    bool result = false;
    for (const PlaceReport& place : installer_.inspect(locked, placement)) {
      const bool isOldEdit = place.state == Edited && place.base != placement.digest;
      // Git brings tracked files along with the lock, so an edit to them starts from the locked version.
      const bool cameWithLock =
          isOldEdit && !trackedFiles(place.path, workspace_.session().environment).empty();
      if (cameWithLock && before != nullptr && assumeMixedVersion(place.path, *before, now)) {
        result = true;
      } else if (place.state == Intact || cameWithLock) {
        installer_.assumeVersion(place.path, placement.digest.value_or(Digest()));
      } else {
        result =
            result || isOldEdit || place.state == Outdated || (before == nullptr && place.state == Missing);
      }
    }
    return result;
  }

  bool isBehind(const LockedPlugin& recorded, const LockedPlugin& locked) {
    bool behind = false;
    for (const Part& part : locked.parts) {
      const Part* old = recorded.find(part.kind, part.name);
      if (old != nullptr && recorded.outputOf(*old).forms == locked.outputOf(part).forms) {
        continue;
      }
      const Installation installation = workspace_.layOut(locked, part);
      for (const Placement& placement : installation.placements) {
        behind = lags(installation, placement, old == nullptr ? nullptr : &recorded.outputOf(*old),
                      locked.outputOf(part)) ||
                 behind;
      }
    }
    return behind || std::ranges::any_of(recorded.parts, [&](const Part& old) {
             const Part* part = locked.find(old.kind, old.name);
             return (part == nullptr || (old.isServer() && !haveSameSource(recorded, old, locked, *part))) &&
                    !isInLock(recorded, old) && isOnDisk(recorded, old);
           });
  }

  /// The recorded plugins that no lock lists. In a project, those that are gone from the disk belong to
  /// another branch.
  std::vector<LockedPlugin> readOtherRecords() {
    std::vector<LockedPlugin> plugins;
    const bool hasAnyLock = state_.hasLock || !state_.plugins.empty();
    for (const Installation& record : installer_.plugins()) {
      if (state_.find(record.id) != nullptr) {
        continue;
      }
      LockedPlugin plugin = recordedPlugin(record);
      if (plugin.owner == Owner::Global) {
        state_.switchedOff.push_back(std::move(plugin));
        continue;
      }
      const std::size_t partCount = plugin.parts.size();
      if (hasAnyLock) {
        const LockedPlugin whole = plugin;
        std::erase_if(plugin.parts, [&](const Part& part) { return isInLock(whole, part); });
      }
      if ((state_.hasLock || !root_.empty()) &&
          std::ranges::none_of(plugin.parts, [&](const Part& part) { return isOnDisk(plugin, part); }) &&
          !(plugin.parts.size() == partCount && isParked(record))) {
        forgotten_.push_back(record.id);
        continue;
      }
      if (hasAnyLock && plugin.parts.size() < partCount) {
        assumed_.push_back(workspace_.layOut(plugin));
      }
      // A project whose last plugin was removed has neither file.
      const bool isUnlisted =
          state_.hasLock || (!root_.empty() && !workspace_.session().manifest()->exists());
      ((isUnlisted && plugin.owner == Owner::Us) || plugin.owner == Owner::Personal ? state_.leftovers
                                                                                    : plugins)
          .push_back(std::move(plugin));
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

State readState(Workspace& workspace, Workspace::Conflicts conflicts) {
  return StateReader(workspace, conflicts).run();
}

}  // namespace skills
