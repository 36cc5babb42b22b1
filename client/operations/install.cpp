#include "client/operations/install.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/agent_choice.hpp"
#include "client/operations/agreement.hpp"
#include "client/operations/dependants.hpp"
#include "client/operations/family_builder.hpp"
#include "client/operations/fulfil.hpp"
#include "client/operations/reading.hpp"
#include "client/parts/extras.hpp"
#include "client/resolver/resolver.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void requireAgreement(const Workspace& workspace) {
  std::vector<std::string> problems = findDisagreements(workspace);
  if (!workspace.hasLock() && problems.empty()) {
    problems.emplace_back("there is no skills.lock");
  }
  if (!problems.empty()) {
    throw Error(ExitCode::Refused,
                "--frozen needs a lock that matches the manifest:\n  " + join(problems, "\n  "),
                "run `skills install`, and commit skills.json and skills.lock");
  }
}

/// Of a conflicted lock's two entries the higher version wins. Two commits have no order, so that source is
/// resolved anew.
void settleRivals(Change& change, std::vector<Wish>& wishes) {
  for (const Family& theirs : change.workspace.rivals()) {
    const Family& ours = *change.workspace.find(theirs.id);
    const auto ourVersion = Version::parse(ours.pin.version);
    const auto theirVersion = Version::parse(theirs.pin.version);
    if (ours.trust != Trust::Signed && (ours.pin != theirs.pin || isLocal(ours.source))) {
      wishes.push_back({.source = ours.source, .plugin = ours.plugin, .direct = ours.direct});
    } else if (ourVersion && theirVersion && *theirVersion > *ourVersion) {
      change.put(theirs);
    }
  }
}

Wish wishOf(const ManifestEntry& entry, std::vector<std::string> agents) {
  return {.source = entry.source,
          .plugin = entry.plugin,
          .whole = !entry.skills,
          .skills = entry.skills.value_or(std::vector<std::string>()),
          .servers = entry.servers,
          .agents = std::move(agents),
          .renames = entry.renames,
          .fullDepth = entry.fullDepth};
}

/// Takes from the locked family what `entry` no longer asks for, and reads what it adds from the locked
/// release. Only a version that no longer fits is left to be resolved, as a wish.
void followEntry(Change& change, const ManifestEntry& entry, Family family, std::vector<Wish>& wishes) {
  Session& session = change.workspace.session();
  const auto agents = agentsOf(change.workspace, entry);
  const bool versionFits =
      entry.source.ref == family.source.ref && rangeAllows(entry.source.range, family.pin.version);
  if (!agents.empty()) {
    setAgents(family, agents);
  }
  std::erase_if(family.skills, [&](const FamilySkill& skill) { return !entry.wants(skill); });
  std::erase_if(family.servers,
                [&](const FamilyServer& server) { return !contains(entry.servers, server.name); });
  family.whole = !entry.skills;
  family.direct = true;
  family.fullDepth = entry.fullDepth;
  family.source.range = entry.source.range;

  Wish wish = wishOf(entry, family.agents);
  wish.source.marketplace = family.source.marketplace;
  std::erase_if(wish.skills, [&](const std::string& word) {
    return std::ranges::any_of(family.skills, [&](const auto& skill) { return namesSkill(word, skill); });
  });
  for (FamilySkill& skill : family.skills) {
    skill.renamed = false;
  }
  change.put(family);
  if (versionFits) {
    Package package = session.sources().restore(family.source, family.pin);
    putFamily(change, narrowToPlugin(std::move(package), family.plugin, session.terminal), wish);
  } else {
    wishes.push_back(std::move(wish));
  }
}

void followManifest(Change& change, std::vector<Wish>& wishes) {
  const Workspace& workspace = change.workspace;
  const Manifest& manifest = *workspace.session().manifest();
  std::set<std::string> asked;
  for (const ManifestEntry& entry : manifest.entries()) {
    if (const Family* locked = familyFor(workspace, entry)) {
      asked.insert(locked->id);
      if (const Family& family = *change.find(locked->id);
          !differenceBetween(workspace, entry, family).empty()) {
        followEntry(change, entry, family, wishes);
      }
    } else {
      const auto agents = agentsOf(workspace, entry);
      wishes.push_back(wishOf(entry, agents.empty() ? defaultAgentsFor(workspace) : agents));
    }
  }
  for (const Family* family : manifest.exists() ? change.families() : std::vector<const Family*>()) {
    if (family->keeper == Family::Keeper::Us && family->direct && !asked.contains(family->id)) {
      Family unasked = *family;
      unasked.direct = false;
      unasked.source.range.clear();
      std::erase_if(wishes, [&](const Wish& wish) {
        return wish.source.identity() == unasked.source.identity() && wish.plugin == unasked.plugin;
      });
      change.put(std::move(unasked));
    }
  }
}

/// `npx skills` pins nothing, so what its lock lists and the disk lacks comes from the newest release.
void restoreOtherTools(Workspace& workspace, std::vector<Wish>& wishes) {
  for (const Family& family : workspace.families()) {
    const auto isAbsent = [&](const FamilySkill& skill) {
      return std::ranges::all_of(workspace.inspect(family, skill), [](const PlaceReport& place) {
        return place.state == PlaceReport::State::Missing;
      });
    };
    if (family.keeper == Family::Keeper::OtherTool && std::ranges::any_of(family.skills, isAbsent)) {
      wishes.push_back({.source = family.source, .plugin = family.plugin});
    }
  }
}

bool alreadyConfigured(const Workspace& workspace, Family family, const FamilyServer& server) {
  family.skills.clear();
  family.prompts.clear();
  family.servers = {server};
  family.servers.front().approved = true;
  return !server.files && std::ranges::all_of(workspace.stateOf(family).settings, settingStands);
}

/// A project's files cannot agree, on their reader's behalf, to run a program. Nor does `--yes`.
void approveServers(Change& change, const std::vector<std::string>& named) {
  Session& session = change.workspace.session();
  std::vector<std::string> known;
  for (const Family* holder : change.families()) {
    if (holder->servers.empty()) {
      continue;
    }
    Family family = *holder;
    const Family* recorded = change.workspace.find(family.id);
    carryApprovals(recorded == nullptr ? Family() : *recorded, family);
    for (FamilyServer& server : family.servers) {
      known.push_back(server.name);
      const std::string subject =
          fmt::format("the MCP server {} of {} ({})", server.name, family.id, describeServer(server));
      server.approved = server.approved || contains(named, server.name);
      if (server.approved || alreadyConfigured(change.workspace, family, server)) {
        continue;
      }
      server.approved =
          session.mayAsk() && !session.dryRun && session.terminal.confirm("Set up " + subject + "?");
      if (!server.approved) {
        change.warnings[family.id].push_back(
            fmt::format("{} is left out until you agree to it: `skills install --mcp {}`", subject,
                        shellQuote(server.name)));
      }
    }
    change.put(std::move(family));
  }
  for (const std::string& name : named) {
    if (!contains(known, name)) {
      throw Error(ExitCode::Refused, "the project has no MCP server named " + name,
                  didYouMean(name, known) + "`skills add SOURCE --mcp NAME` adds one");
    }
  }
}

}  // namespace

void installProject(Change& change, const std::vector<std::string>& approvedServers) {
  Workspace& workspace = change.workspace;
  if (change.frozen) {
    requireAgreement(workspace);
  }
  for (const Family& family : workspace.leftovers()) {
    change.drop(family.id);
  }
  for (const Family& family : workspace.families()) {
    if (family.keeper == Family::Keeper::Us) {
      change.put(family);
    }
  }
  if (!change.frozen) {
    std::vector<Wish> wishes;
    settleRivals(change, wishes);
    followManifest(change, wishes);
    restoreOtherTools(workspace, wishes);
    fulfil(change, wishes);
  }
  approveServers(change, approvedServers);
}

}  // namespace skills
