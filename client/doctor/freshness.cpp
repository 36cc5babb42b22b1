#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "client/doctor/doctor.hpp"
#include "client/reconcile/recall.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/releases.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/origin.hpp"
#include "client/workspace/past_answers.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Another tool's records hold no digest of ours, and their own hash may be of another kind, such as git's.
bool isUnchanged(Workspace& workspace, const LockedPlugin& plugin, const Part& skill, const Part& newest) {
  return skill.peerHash == newest.peerHash ||
         std::ranges::any_of(workspace.inspect(plugin, skill), [&](const PlaceReport& place) {
           return place.state == PlaceReport::State::Intact &&
                  treeDigest(workspace.installer().filesAt(place.path)) == newest.source;
         });
}

bool sameContent(Workspace& workspace, const LockedPlugin& before, const LockedPlugin& after) {
  const auto staysTheSame = [&](const Part& part) {
    const Part* newest = after.find(part.kind, part.name);
    return newest != nullptr &&
           (part.isSkill() && !part.source ? isUnchanged(workspace, before, part, *newest)
                                           : haveSameSource(before, part, after, *newest));
  };
  const bool grew = before.whole && after.parts.size() > before.parts.size();
  return !grew && std::ranges::all_of(before.parts, staysTheSame);
}

/// A link shows its folder as it is, but what was converted or copied from there stays as it was made.
bool isLinkFresh(Workspace& workspace, const LockedPlugin& before, const LockedPlugin& after) {
  const auto madeOf = [&](const LockedPlugin& plugin) {
    const Installation installation = workspace.layOut(plugin);
    std::map<std::string, std::optional<Digest>> files;
    for (const Placement& placement : installation.placements) {
      files[placement.key()] = placement.liveFolder ? std::nullopt : placement.digest;
    }
    return std::pair(files, installation.settings);
  };
  return madeOf(before) == madeOf(after);
}

/// These two return whether the source has something newer than `plugin`.
bool compareVersions(Session& session, const LockedPlugin& plugin, Freshness& result) {
  Source source = wantedSource(session, plugin);
  const Release* wanted = newestAllowed(session, source, &plugin);
  source.range.clear();
  const Release* latest = newestAllowed(session, source, &plugin);
  result.latest = latest == nullptr ? "" : latest->pin.version;
  result.wanted = wanted == nullptr ? "" : wanted->pin.version;
  return latest != nullptr && !isInstalledFrom(&plugin, *latest);
}

/// A new commit that touches none of the plugin's files is no update.
bool compareContent(Workspace& workspace, const LockedPlugin& plugin, Freshness& result) {
  FileStore files;
  const Selection selection{.key = plugin.id,
                            .source = wantedSource(workspace.session(), plugin),
                            .nameInSource = plugin.nameInSource};
  const Target target = rehearse(workspace, {.selections = {selection}, .frozen = true}, files);
  const LockedPlugin& newest = *target.find(target.selected.front());
  result.latest = result.wanted = newest.revision();
  if (plugin.link && plugin.isLocked() && !isLinkFresh(workspace, plugin, newest)) {
    result.reason = fmt::format("what was made from its folder is stale: run `skills update {}{}`",
                                shellQuote(plugin.id), scopeFlag(workspace));
    return true;
  }
  return !plugin.link && !sameContent(workspace, plugin, newest);
}

/// A revocation seen earlier counts even where the registry cannot be asked now.
}  // namespace

std::string_view describe(Freshness::Status status) {
  constexpr std::array words{"current", "outdated", "revoked", "unknown"};
  return words.at(static_cast<std::size_t>(status));
}

std::vector<Freshness> checkFreshness(Workspace& workspace, const std::vector<const LockedPlugin*>& plugins) {
  Session& session = workspace.session();
  expectVersions(workspace, plugins);
  session.sources().prefetch(
      mapped(plugins, [&](const LockedPlugin* plugin) { return wantedSource(session, *plugin); }));
  return mapped(plugins, [&](const LockedPlugin* locked) {
    const LockedPlugin& installed = workspace.state().installed(*locked);
    Freshness result{locked->id, locked->name, workspace.scope().kindName(), installed.revision()};
    if (&installed != locked) {
      result.locked = locked->revision();
    }
    try {
      const bool hasNewer = locked->trust == Trust::Signed ? compareVersions(session, *locked, result)
                                                           : compareContent(workspace, *locked, result);
      result.status = hasNewer || result.locked ? Freshness::Status::Outdated : Freshness::Status::Current;
    } catch (const Error& error) {
      result.status = Freshness::Status::Unknown;
      result.reason = error.what();
    }
    if (const std::string reason = result.reason.empty() ? deprecationOf(session, *locked) : "";
        !reason.empty()) {
      result.reason = "deprecated: " + reason;
    }
    if (const auto reason = revocationStatusOf(session, installed, true).reason) {
      result.status = Freshness::Status::Revoked;
      result.reason = *reason;
    }
    return result;
  });
}

}  // namespace skills
