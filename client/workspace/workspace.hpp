#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/installer/installer.hpp"
#include "client/installer/reports.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/personal.hpp"
#include "client/settings/editor.hpp"
#include "client/workspace/personal_layer.hpp"
#include "client/workspace/profiles.hpp"
#include "client/workspace/session.hpp"
#include "support/collections.hpp"
#include "support/files/file_lock.hpp"

namespace skills {

/// What one scope has, from its lock, its records and other tools' records taken together.
struct State {
  /// In order of id. Where there is a lock, its word counts.
  std::vector<LockedPlugin> plugins;
  /// By id: what the disk still holds where that is not what the lock names, as after a pull.
  std::map<std::string, LockedPlugin> behind;
  /// The ids for which the lock says something else than this machine has recorded.
  std::set<std::string> unrecorded;
  /// By id: the records of those of them in which this user had agreed to something.
  std::map<std::string, LockedPlugin> agreedBefore;
  /// What the records say that this user agreed to, where the consent store cannot know it.
  std::set<Digest> recordedConsent;
  /// By id: a record in an earlier format, and what today's would say. It stays until the plugin changes.
  std::map<std::string, std::pair<std::string, std::string>> earlierRecords;
  /// Entries of hooks that are ours, but not as we wrote them.
  std::vector<Setting> editedEntries;
  /// Plugins that are installed, and that the lock no longer lists.
  std::vector<LockedPlugin> leftovers;
  /// For ids that a lock with merge markers has twice: the other side's entries.
  std::vector<LockedPlugin> otherSide;
  /// Global plugins that are switched off in this project.
  std::vector<LockedPlugin> switchedOff;
  /// This user's own plugins that the team's lock lists too, and so decides about.
  std::vector<LockedPlugin> overruled;
  bool hasLock = false;

  /// Null if there is none.
  const LockedPlugin* find(std::string_view id) const {
    const auto found = std::ranges::lower_bound(plugins, id, {}, &LockedPlugin::id);
    return found != plugins.end() && found->id == id ? &*found : nullptr;
  }

  std::vector<const LockedPlugin*> pointers() const {
    return mapped(plugins, [](const LockedPlugin& plugin) { return &plugin; });
  }
  /// The version of `plugin` that is on the disk.
  const LockedPlugin& installed(const LockedPlugin& plugin) const {
    const auto older = behind.find(plugin.id);
    return older == behind.end() ? plugin : older->second;
  }
};

/// One open scope: its state, and the means to look at its files. To change it, see "reconcile.hpp".
class Workspace {
 public:
  /// Who can go on when the manifest or the lock holds merge markers.
  enum class Conflicts { Refuse, Accept };

  /// Points the session at this scope's files. A dry run never takes write access.
  Workspace(Session& session, const Scope& scope, Installer::Access access,
            Conflicts conflicts = Conflicts::Refuse);

  Session& session() const { return session_; }
  Installer& installer() { return installer_; }
  const Scope& scope() const { return installer_.scope(); }
  /// Empty outside project scope.
  const Path& projectRoot() const { return files_.projectRoot(); }
  const ScopeFiles& files() const { return files_; }

  /// As it was read. After a change, open the scope anew.
  const State& state() const { return state_; }
  const std::vector<LockedPlugin>& plugins() const { return state_.plugins; }
  const LockedPlugin* find(std::string_view id) const { return state_.find(id); }
  /// The plugin with what this user had agreed to before the lock changed it.
  const LockedPlugin& recorded(const LockedPlugin& plugin) const {
    const auto older = state_.agreedBefore.find(plugin.id);
    return older == state_.agreedBefore.end() ? plugin : older->second;
  }
  /// What this user has agreed to in this repository or scope. A policy that cannot be read bars hooks.
  const Consent& consent();

  /// Whether git is to ignore what is installed. A command that turns this on also has it written to the
  /// manifest.
  bool ignoresFiles() const { return ignoresFiles_; }
  void startIgnoring() { ignoresFiles_ = true; }
  /// What this user has switched with `--local`.
  const SwitchesByPlugin& switches() const { return switches_; }
  /// They are stored with the next plan that is about their plugin.
  void setSwitches(const std::string& id, PersonalSwitches switches);
  /// The same with what the choice of profiles leaves off.
  const PersonalSwitches& switchesOf(const std::string& id) const;
  /// The plugin as its files are to show it to this user, if that is not as the team has it.
  std::optional<LockedPlugin> asChosen(const LockedPlugin& plugin) const;
  bool isRenderedAsChosen(const LockedPlugin& plugin) const;

  /// A change of either is stored with the next plan, and counts once `followProfiles` was called.
  ProfileLists& profiles() { return profiles_; }
  const ProfileLists& profiles() const { return profiles_; }
  ProfileChoice& profileChoice() { return profileChoice_; }
  const ProfileChoice& profileChoice() const { return profileChoice_; }
  /// Works out which parts are off where the scope has these plugins.
  void followProfiles(const std::vector<const LockedPlugin*>& plugins);
  /// Works out the settings files that are to be committed, and so can hold nothing of a profile.
  const std::set<Path>& noteTeamsFiles(const std::vector<const LockedPlugin*>& plugins);
  const UnchosenParts& unchosen() const { return unchosen_; }
  /// Whether all of the plugin, or that part of it, is only in profiles that are not chosen.
  bool isUnchosen(const std::string& id, const Part* part = nullptr) const;
  const PersonalLayerFiles& personalFiles() const { return personalFiles_; }
  /// Whether this user has turned all of it off, and has none of its files. Then its source is not needed.
  bool doesWithout(const LockedPlugin& plugin);
  /// Whether the records have its parts elsewhere than they now belong.
  bool isLaidOutOtherwise(const LockedPlugin& plugin) const;
  /// What agents lack a personal route for, with this user's switches or with those of `trial`.
  std::vector<Omission> unmetWishesOf(const LockedPlugin& plugin,
                                      const PersonalSwitches* trial = nullptr) const;

  /// The plugin as files and settings, with its provenance.
  Installation layOut(const LockedPlugin& plugin) const;
  Installation layOut(const LockedPlugin& plugin, const Part& part) const;

  /// Where each copy of the part's files is, and whether it was edited.
  std::vector<PlaceReport> inspect(const LockedPlugin& plugin, const Part& part,
                                   const FileStore& fetched = {});

  /// Looks in `fetched`, which must outlive the result, and then among the packed copies of installed
  /// versions.
  FileLookup lookUpFiles(const FileStore& fetched);

  /// The part's entries as its agents' files have them now.
  std::vector<FoundEntry> entriesOnDisk(const LockedPlugin& plugin, const Part& part) const;
  /// Where the disk holds what `noted` says in place of what `rendered` has, that stays: another renderer
  /// made it.
  void keepNotedFiles(const LockedPlugin& noted, LockedPlugin& rendered);
  /// Throws if its file cannot be read. Each file is read once.
  SettingPresence presenceOf(const Setting& setting) const { return settings_.find(setting); }
  /// Whether the setting is in its file, with our value.
  bool holds(const Setting& setting) const;

 private:
  bool ownsFilesOf(const LockedPlugin& plugin) const;
  void combineSwitches(const std::string& id);
  PersonalLayout layOutForUser(const LockedPlugin& plugin, std::span<const Part> parts,
                               const PersonalSwitches* trial = nullptr) const;

  Session& session_;
  Installer installer_;
  std::optional<FileLock> sharedLock_;
  PersonalLayerFiles personalFiles_;
  SwitchesByPlugin switches_;
  ProfileLists profiles_;
  ProfileChoice profileChoice_;
  UnchosenParts unchosen_;
  SwitchesByPlugin withProfiles_;
  std::set<Path> teamsFiles_;
  bool ignoresFiles_ = false;
  mutable std::map<Path, bool> tracked_;
  mutable std::map<Path, bool> free_;
  ScopeFiles files_;
  State state_;
  std::optional<Consent> consent_;
  mutable SettingsReader settings_;
};

}  // namespace skills
