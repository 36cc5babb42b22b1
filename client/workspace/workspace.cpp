#include "client/workspace/workspace.hpp"

#include "client/parts/entries.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/part_kind.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/repository.hpp"
#include "client/workspace/state_reader.hpp"
#include "support/collections.hpp"
#include "support/process/checkout.hpp"

namespace skills {

Workspace::Workspace(Session& session, const Scope& scope, Installer::Access access, Conflicts conflicts)
    : session_(session),
      installer_(session.environment, scope, session.spool, session.user,
                 session.dryRun ? Installer::Access::Read : access),
      personalFiles_(scope),
      files_(scope, session.environment, mapped(installer_.plugins(), &Installation::id)) {
  if (access == Installer::Access::Write && !session.dryRun) {
    sharedLock_ = lockSharedFiles(scope, session.environment, session.user);
  }
  // Only now, under the scope's lock, are its files safe to read.
  session.useScope(files_);
  switches_ = personalFiles_.readSwitches();
  ignoresFiles_ = scope.isProject() && session.manifest()->ignoresFiles().value_or(false);
  if (const Manifest* manifest = session.manifest()) {
    profiles_ = manifest->profiles();
    profileChoice_ = ProfileChoice(scope, session.environment);
  }
  state_ = readState(*this, conflicts);
}

void Workspace::setSwitches(const std::string& id, PersonalSwitches switches) {
  switches_[id] = std::move(switches);
  combineSwitches(id);
}

void Workspace::combineSwitches(const std::string& id) {
  if (const auto off = unchosen_.find(id); off != unchosen_.end()) {
    PersonalSwitches& combined = withProfiles_[id] =
        switches_.contains(id) ? switches_.at(id) : PersonalSwitches();
    if (off->second.contains(PersonalSwitches::all)) {
      combined.choices.clear();
    }
    for (const std::string& part : off->second) {
      combined.choices[part] = {{PersonalSwitches::all, false}};
    }
  }
}

const PersonalSwitches& Workspace::switchesOf(const std::string& id) const {
  static const PersonalSwitches none;
  return withProfiles_.contains(id) ? withProfiles_.at(id) : switches_.contains(id) ? switches_.at(id) : none;
}

void Workspace::followProfiles(const std::vector<const LockedPlugin*>& plugins) {
  unchosen_ = profiles_.unchosen(plugins, profileChoice_.inForce(profiles_), files_);
  if (scope().isGlobal()) {
    std::erase_if(unchosen_,
                  [&](const auto& each) { return !session_.machinePolicy().demands(each.first).empty(); });
  }
  withProfiles_.clear();
  for (const auto& plugin : unchosen_) {
    combineSwitches(plugin.first);
  }
  noteTeamsFiles(plugins);
}

const std::set<Path>& Workspace::noteTeamsFiles(const std::vector<const LockedPlugin*>& plugins) {
  teamsFiles_.clear();
  for (const LockedPlugin* plugin : plugins) {
    if (unchosen_.empty() || plugin->owner != Owner::Us || unchosen_.contains(plugin->id) ||
        !gitFoldersOf(scope())) {
      continue;
    }
    for (const Part& part : plugin->parts) {
      for (const AgentEntry& entry : plugin->outputOf(part).entries) {
        if (const auto setting = settingOf(*plugin, part, entry, scope(), session_.environment)) {
          teamsFiles_.insert(setting->file);
        }
      }
    }
  }
  return teamsFiles_;
}

bool Workspace::isUnchosen(const std::string& id, const Part* part) const {
  const auto off = unchosen_.find(id);
  return off != unchosen_.end() && (off->second.contains(PersonalSwitches::all) ||
                                    (part != nullptr && off->second.contains(keyOf(*part))));
}

bool Workspace::ownsFilesOf(const LockedPlugin& plugin) const {
  return plugin.owner == Owner::Personal || ignoresFiles_ || unchosen_.contains(plugin.id);
}

std::optional<LockedPlugin> Workspace::asChosen(const LockedPlugin& plugin) const {
  return plugin.owner == Owner::Us && ownsFilesOf(plugin) ? withOwnChoices(plugin, switchesOf(plugin.id))
                                                          : std::nullopt;
}

PersonalLayout Workspace::layOutForUser(const LockedPlugin& plugin, std::span<const Part> parts,
                                        const PersonalSwitches* trial) const {
  static const PersonalSwitches none;
  const bool isPersonal = plugin.owner == Owner::Personal;
  const bool isInProfile = unchosen_.contains(plugin.id);
  const PersonalSwitches& switches = trial != nullptr ? *trial : isPersonal ? none : switchesOf(plugin.id);
  if (!isPersonal && !isInProfile && switches.empty()) {
    return {layOutParts(plugin, parts, scope(), session_.environment)};
  }
  const auto isInCheckout = [this](const Path& file) {
    return isWithin(file, scope().root) && scope().isProject() && statusOf(file).exists();
  };
  const auto isTracked = [&](const Path& file) {
    const auto [known, isNew] = tracked_.try_emplace(file, false);
    if (isNew && isInCheckout(file)) {
      known->second = !trackedFiles(file, session_.environment).empty();
    }
    return known->second;
  };
  const auto isFree = [&](const Setting& setting) {
    const Path& file = setting.file;
    const auto [known, isNew] = free_.try_emplace(file, true);
    // People write a file of instructions by hand, so we never have git ignore a new one.
    if (isNew && (isInCheckout(file) || (setting.syntax == Setting::Syntax::Markdown &&
                                         isWithin(file, scope().root) && gitFoldersOf(scope())))) {
      known->second =
          !ignoredAmong(scope().root, {file.relativeTo(scope().root)}, session_.environment).empty();
    }
    return known->second && !teamsFiles_.contains(file);
  };
  return layOutPersonally(plugin, parts, {switches, ownsFilesOf(plugin), isInProfile, isTracked, isFree},
                          scope(), session_.environment);
}

bool Workspace::doesWithout(const LockedPlugin& plugin) {
  const auto isMissing = [](const PlaceReport& place) { return place.state == PlaceReport::State::Missing; };
  const auto isLacking = [&](const Installation& installation) {
    return std::ranges::all_of(installation.placements, [&](const Placement& placement) {
      return std::ranges::all_of(installer_.inspect(installation, placement), isMissing);
    });
  };
  if (!switchesOf(plugin.id).isAllOff() || plugin.owner != Owner::Us) {
    return false;
  }
  // Until a switch is applied, its files are where the record has them.
  const Installation* record = installer_.find(plugin.id);
  const auto isHeld = [&](const Setting& setting) { return holds(setting); };
  return (record == nullptr || !unchosen_.contains(plugin.id) ||
          (isLacking(*record) && std::ranges::none_of(record->settings, isHeld))) &&
         isLacking(layOutForUser(plugin, plugin.parts).installation);
}

bool Workspace::isLaidOutOtherwise(const LockedPlugin& plugin) const {
  Records wanted;
  wanted.put(layOutForUser(plugin, plugin.parts).installation);
  const Installation* record = installer_.find(plugin.id);
  return record == nullptr || record->placements != wanted.plugins.front().placements ||
         record->settings != wanted.plugins.front().settings || !isRenderedAsChosen(plugin);
}

bool Workspace::isRenderedAsChosen(const LockedPlugin& plugin) const {
  const std::optional<LockedPlugin> own = asChosen(plugin);
  return plugin.outputs.ownChoices == (own ? std::optional(digestOfChoices(*own)) : std::nullopt);
}

std::vector<Omission> Workspace::unmetWishesOf(const LockedPlugin& plugin,
                                               const PersonalSwitches* trial) const {
  return layOutForUser(plugin, plugin.parts, trial).unmet;
}

Installation Workspace::layOut(const LockedPlugin& plugin) const {
  Installation installation = layOutForUser(plugin, plugin.parts).installation;
  installation.provenance = pluginToProvenance(plugin, projectRoot());
  if (const auto earlier = state_.earlierRecords.find(plugin.id);
      earlier != state_.earlierRecords.end() && earlier->second.second == installation.provenance) {
    installation.provenance = earlier->second.first;
  }
  return installation;
}

Installation Workspace::layOut(const LockedPlugin& plugin, const Part& part) const {
  return layOutForUser(plugin, {&part, 1}).installation;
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

const Consent& Workspace::consent() {
  if (!consent_) {
    Consent consent{ConsentStore(scope(), session_.environment).contents(), true};
    consent.contents.insert(state_.recordedConsent.begin(), state_.recordedConsent.end());
    try {
      consent.barsHooks = !session_.policy().barsHooks().empty();
      consent.barsServers = !session_.policy().barsServers().empty();
    } catch (const Error&) {
      // Whatever checks the policy reports that.
    }
    consent_ = std::move(consent);
  }
  return *consent_;
}

std::vector<FoundEntry> Workspace::entriesOnDisk(const LockedPlugin& plugin, const Part& part) const {
  return findEntries(plugin, part, scope(), session_.environment, [&](const Setting&) { return &settings_; });
}

void Workspace::keepNotedFiles(const LockedPlugin& noted, LockedPlugin& rendered) {
  // Consent is about the release's own files.
  if (!rendered.agreedContents().empty()) {
    return;
  }
  const auto isIntact = [](const PlaceReport& place) { return place.state == PlaceReport::State::Intact; };
  for (const Part& part : noted.parts) {
    PartOutput& output = rendered.outputs.parts[part.key()];
    const PartOutput& notes = noted.outputOf(part);
    if (output.forms == notes.forms || part.needsConsent()) {
      continue;
    }
    const PartOutput made = output;
    const Installation installation = layOut(noted, part);
    for (const Placement& placement : installation.placements) {
      const std::vector<PlaceReport> places = installer_.inspect(installation, placement);
      if (places.empty() || !std::ranges::all_of(places, isIntact)) {
        continue;
      }
      for (const auto& [form, digest] : notes.forms) {
        if (digest == placement.digest) {
          output.forms[form] = digest;
        }
      }
      if (placement.name == sharedFolderLabel && placement.digest && output.form(PartOutput::shared)) {
        output.forms[PartOutput::shared] = *placement.digest;
      }
    }
    if (output.forms != made.forms) {
      output.usesSharedFolder = output.usesSharedFolder || notes.usesSharedFolder;
      rendered.outputs.origin = Outputs::Origin::PartlyNoted;
      rendered.outputs.renderer = noted.outputs.renderer;
      if (const Part* folder = noted.files(); folder != nullptr && !noted.outputOf(*folder).servesAll) {
        rendered.outputs.parts[folder->key()].servesAll = false;  // Those files point at the shared folder.
      }
      rendered.outputs.lfDigests.insert(noted.outputs.lfDigests.begin(), noted.outputs.lfDigests.end());
    }
  }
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
