#include "client/operations/sync.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/operations/agent_choice.hpp"
#include "client/operations/family_builder.hpp"
#include "client/operations/sync_offers.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

bool holdsFolder(const SyncOffer& offer, const SkillName& folder) {
  return std::ranges::any_of(offer.skills, [&](const FoundSkill& skill) { return skill.folder == folder; });
}

/// What a package ships comes before what it only points to.
std::pair<bool, std::size_t> remotenessOf(const SyncOffer& offer) {
  return {!isLocal(offer.origin.source), offer.origin.distance};
}

class Synchroniser {
 public:
  Synchroniser(Change& change, const SyncOptions& options)
      : change_(change), workspace_(change.workspace), session_(workspace_.session()), options_(options) {}

  bool run() {
    const std::vector<std::string> named =
        expandAgents(options_.agents, workspace_.scope(), session_.environment);
    const SyncOffers gathered = gatherSyncOffers(workspace_, options_);
    bool succeeded = !gathered.failed;
    std::vector<SyncOffer> offers = gathered.offers;
    for (SyncOffer& offer : offers) {
      std::erase_if(offer.skills, [&](const FoundSkill& skill) {
        return skip(offer, skill, whyBeaten(offer, skill, gathered.offers));
      });
    }
    dropWhatIsStale(offers, gathered.unread);
    for (SyncOffer& offer : offers) {
      try {
        putOffer(offer, named);
      } catch (const Error& error) {
        session_.terminal.error(error);
        succeeded = false;
      }
    }
    return succeeded;
  }

 private:
  bool skip(const SyncOffer& offer, const FoundSkill& skill, const std::string& reason) {
    if (!reason.empty()) {
      session_.terminal.warn(
          fmt::format("skipped {} of {}: {}", skill.folder.text(), offer.origin.package, reason));
    }
    return !reason.empty();
  }

  static std::string whyBeaten(const SyncOffer& offer, const FoundSkill& skill,
                               const std::vector<SyncOffer>& offers) {
    for (const SyncOffer& rival : offers) {
      if (rival.id != offer.id && remotenessOf(rival) <= remotenessOf(offer) &&
          holdsFolder(rival, skill.folder)) {
        return remotenessOf(rival) < remotenessOf(offer)
                   ? fmt::format("{} is closer to the project", rival.origin.package)
                   : fmt::format("{} has one of that name too; drop this one with --exclude '{}#{}'",
                                 rival.origin.package, offer.origin.package, skill.folder.text());
      }
    }
    return {};
  }

  /// Why sync may not write this skill: it never displaces what `add` or a person put there.
  std::string whyBlocked(const SyncOffer& offer, const FoundSkill& skill,
                         const std::vector<std::string>& agents) {
    std::set<fs::path> ours;
    const auto placeFor = [&](const std::string& agent) {
      return requireDestination(agent, workspace_.scope(), session_.environment) / skill.folder.text();
    };
    for (const Family& family : workspace_.families()) {
      const FamilySkill* held =
          findIf(family.skills, [&](const FamilySkill& each) { return each.folder == skill.folder; });
      if (family.keeper != Family::Keeper::Sync && (held != nullptr || family.id == offer.id)) {
        return fmt::format("`skills add` installed {}", held != nullptr ? "it from " + family.id : family.id);
      }
      if (held != nullptr) {
        std::ranges::transform(held->agents, std::inserter(ours, ours.end()), placeFor);
      }
    }
    for (const std::string& agent : agents) {
      const fs::path place = placeFor(agent);
      const FileKind kind = statusOf(place).kind;
      const bool leadsToPackage =
          kind == FileKind::Link && contains(fs::path(readLink(place)), fs::path("node_modules"));
      if (kind != FileKind::Missing && !leadsToPackage && !ours.contains(place)) {
        return fmt::format("{} is already there, and sync did not install it",
                           session_.environment.display(place));
      }
    }
    return {};
  }

  /// Without cleaning up, a skill only goes to make way for its namesake from another package.
  void dropWhatIsStale(const std::vector<SyncOffer>& offers, const std::set<std::string>& unread) {
    for (Family family : workspace_.families()) {
      if (family.keeper != Family::Keeper::Sync) {
        continue;
      }
      const auto isStale = [&](const FamilySkill& skill) {
        const SyncOffer* heir =
            findIf(offers, [&](const SyncOffer& offer) { return holdsFolder(offer, skill.folder); });
        return heir != nullptr ? heir->id != family.id : options_.cleanUp && !unread.contains(family.id);
      };
      if (std::erase_if(family.skills, isStale) == 0) {
        continue;
      }
      if (family.skills.empty()) {
        change_.drop(family.id);
      } else {
        change_.put(std::move(family));
      }
    }
  }

  std::vector<std::string> agentsFor(const SyncOffer& offer) {
    if (const Family* installed = workspace_.find(offer.id)) {
      return installed->agents;
    }
    if (defaultAgents_.empty()) {
      defaultAgents_ = defaultAgentsFor(workspace_);
      defaultAgents_ = session_.mayAsk() ? pickAgents(workspace_, defaultAgents_) : defaultAgents_;
    }
    return defaultAgents_;
  }

  void putOffer(SyncOffer& offer, const std::vector<std::string>& namedAgents) {
    const Family* installed = workspace_.find(offer.id);
    const bool copies = options_.copy || (installed != nullptr && !installed->link);
    Wish wish{.source = offer.origin.source,
              .agents = namedAgents.empty() ? agentsFor(offer) : namedAgents,
              .link = isLocal(offer.origin.source) && !copies};
    std::erase_if(offer.skills, [&](const FoundSkill& skill) {
      return skip(offer, skill, whyBlocked(offer, skill, wish.agents));
    });
    if (offer.skills.empty()) {
      return;
    }
    for (const FoundSkill& skill : offer.skills) {
      wish.skills.push_back(skill.name);
    }
    offer.package.listedSkills = offer.skills;
    const std::vector<FamilySkill> before = skillsOf(offer.id);
    Family family = *change_.find(putFamily(change_, offer.package, wish));
    // What is left of the earlier skills, though no longer offered, was spared from the cleaning.
    std::ranges::copy_if(before, std::back_inserter(family.skills),
                         [&](const FamilySkill& skill) { return !holdsFolder(offer, skill.folder); });
    family.keeper = Family::Keeper::Sync;
    family.package = offer.origin.package;
    if (isLocal(family.source)) {
      family.name = offer.origin.package;
      family.pin.version = offer.origin.version;
    }
    change_.put(std::move(family));
  }

  std::vector<FamilySkill> skillsOf(const std::string& id) const {
    const Family* family = change_.find(id);
    return family != nullptr ? family->skills : std::vector<FamilySkill>();
  }

  Change& change_;
  Workspace& workspace_;
  Session& session_;
  const SyncOptions& options_;
  std::vector<std::string> defaultAgents_;
};

}  // namespace

bool syncPackages(Change& change, const SyncOptions& options) {
  const fs::path& root = change.workspace.projectRoot();
  if (!statusOfTarget(root / "package.json").exists()) {
    throw Error(ExitCode::Refused, fmt::format("there is no package.json in {}", root.string()),
                "sync installs the skills that npm packages ship; for any other source, use `skills add`");
  }
  return Synchroniser(change, options).run();
}

}  // namespace skills
