#include "client/workspace/workspace.hpp"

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
  state_ = readState(*this, conflicts);
}

PersonalLayout Workspace::layOutForUser(const LockedPlugin& plugin, std::span<const Part> parts) const {
  const auto switches = switches_.find(plugin.id);
  const bool isPersonal = plugin.owner == Owner::Personal;
  if (!isPersonal && switches == switches_.end()) {
    return {layOutParts(plugin, parts, scope(), session_.environment)};
  }
  const auto isTracked = [this](const Path& file) {
    const auto [known, isNew] = tracked_.try_emplace(file, false);
    if (isNew && isWithin(file, scope().root) && statusOf(file).exists()) {
      known->second = !trackedFiles(file, session_.environment).empty();
    }
    return known->second;
  };
  return layOutPersonally(
      plugin, parts,
      {isPersonal ? PersonalSwitches() : switches->second, isPersonal || ignoresFiles_, isTracked}, scope(),
      session_.environment);
}

bool Workspace::doesWithout(const LockedPlugin& plugin) {
  const auto own = switches_.find(plugin.id);
  const PersonalSwitches allOff{{{PersonalSwitches::all, {{PersonalSwitches::all, false}}}}};
  const auto isMissing = [](const PlaceReport& place) { return place.state == PlaceReport::State::Missing; };
  return own != switches_.end() && own->second == allOff && plugin.owner == Owner::Us &&
         std::ranges::all_of(plugin.parts, [&](const Part& part) {
           return std::ranges::all_of(inspect(plugin, part), isMissing);
         });
}

std::vector<Omission> Workspace::unmetWishesOf(const LockedPlugin& plugin) const {
  return layOutForUser(plugin, plugin.parts).unmet;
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
