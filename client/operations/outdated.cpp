#include "client/operations/outdated.hpp"

#include <algorithm>

#include "client/operations/fulfil.hpp"
#include "client/operations/update.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Another tool's records hold no digest of ours, and their own hash may be of another kind, such as git's.
bool isUnchanged(Workspace& workspace, const Family& family, const FamilySkill& skill,
                 const FamilySkill& newest) {
  if (skill.sourceDigest) {
    return skill.sourceDigest == newest.sourceDigest;
  }
  return skill.peerHash == newest.peerHash ||
         std::ranges::any_of(workspace.inspect(family, skill), [&](const PlaceReport& place) {
           return place.state == PlaceReport::State::Intact &&
                  treeDigest(workspace.installer().filesAt(place.path)) == newest.sourceDigest;
         });
}

bool sameContent(Workspace& workspace, const Family& before, const Family& after) {
  const auto staysTheSame = [&](const FamilySkill& skill) {
    const FamilySkill* newest = after.findSkill(skill.folder.text());
    return newest != nullptr && isUnchanged(workspace, before, skill, *newest);
  };
  const bool grew = before.whole && after.skills.size() > before.skills.size();
  return !grew && before.prompts == after.prompts && before.servers == after.servers &&
         std::ranges::all_of(before.skills, staysTheSame);
}

void compareVersions(Session& session, Freshness& result) {
  const Family& family = *result.family;
  const Release* latest = newestAllowed(session, family, "");
  const Release* wanted = newestAllowed(session, family, wantedSource(session, family).range);
  result.latest = latest == nullptr ? "" : latest->pin.version;
  result.wanted = wanted == nullptr ? "" : wanted->pin.version;
  if (latest != nullptr && !isInstalledFrom(family, *latest)) {
    result.status = Freshness::Status::Outdated;
  }
}

/// A new commit that touches none of the family's files is no update.
void compareContent(Workspace& workspace, Freshness& result) {
  const Family& family = *result.family;
  Change trial(workspace, "", Request::Edits::Merge);
  trial.force = true;
  putNewest(trial, {.source = wantedSource(workspace.session(), family), .plugin = family.plugin});
  const Family& newest = *trial.find(familyId(family.source, family.plugin, workspace.projectRoot()));
  result.latest = result.wanted = newest.revision();
  if (!family.link && !sameContent(workspace, family, newest)) {
    result.status = Freshness::Status::Outdated;
  }
}

/// A revocation seen earlier counts even where the registry cannot be asked now.
std::optional<std::string> revocationOf(Session& session, const Family& family) {
  try {
    return session.sources().revocation(family.source, family.pin).reason;
  } catch (const Error&) {
    // The same failure has made the family's status unknown.
    return std::nullopt;
  }
}

}  // namespace

std::string_view describe(Freshness::Status status) {
  switch (status) {
    case Freshness::Status::Current:
      return "current";
    case Freshness::Status::Outdated:
      return "outdated";
    case Freshness::Status::Revoked:
      return "revoked";
    case Freshness::Status::Unknown:
      break;
  }
  return "unknown";
}

std::vector<Freshness> checkFreshness(Workspace& workspace, const std::vector<const Family*>& families) {
  Session& session = workspace.session();
  std::vector<Source> sources;
  sources.reserve(families.size());
  for (const Family* family : families) {
    sources.push_back(wantedSource(session, *family));
  }
  session.sources().expect({.extent = Demand::Extent::Versions});
  session.sources().prefetch(sources);

  std::vector<Freshness> results;
  for (const Family* family : families) {
    Freshness result{.family = family};
    try {
      if (family->trust == Trust::Signed) {
        compareVersions(session, result);
      } else {
        compareContent(workspace, result);
      }
    } catch (const Error& error) {
      result = {.family = family, .status = Freshness::Status::Unknown, .reason = error.what()};
    }
    if (const auto reason = revocationOf(session, *family)) {
      result.status = Freshness::Status::Revoked;
      result.reason = *reason;
    }
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace skills
