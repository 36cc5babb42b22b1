#include "index/maintenance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "index/publishing/bins.hpp"
#include "index/publishing/pending_root.hpp"
#include "index/tuf/metadata_writer.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void warnOfAbsentKey(const std::string& role, Time expires, Reporter& reporter) {
  reporter.warn(
      fmt::format("the {} metadata expires at {}: before then, run `skills registry refresh` with the {} key",
                  role, formatTime(expires), role));
}

std::uint64_t renewRoles(OwnedRegistry& registry, Publication& publication, Reporter& reporter) {
  const Time cutoff = registry.options().now + publication.roleLifetime() / 2;
  std::uint64_t renewed = 0;
  if (const tuf::Targets& top = registry.present().updater().topTargets(); top.expires < cutoff) {
    const tuf::Signers& signers = registry.signersOf(tuf::targetsRole);
    if (const SigningKeys keys = registry.keys().find(tuf::targetsRole, signers);
        std::ssize(keys) >= signers.threshold) {
      publication.writeRole(tuf::targetsRole, top, keys);
      ++renewed;
    } else {
      warnOfAbsentKey(tuf::targetsRole, top.expires, reporter);
    }
  }
  Time earliest = Time::max();
  for (const char* role : {layout::pluginsRole, layout::catalogRole}) {
    earliest = std::min(earliest, registry.present().visitTargets(role, [](const auto&...) {}));
  }
  if (earliest >= cutoff) {
    return renewed;
  }
  const tuf::Signers& signers = registry.signersOf(layout::pluginsRole);
  // Once it has expired, a new timestamp would revive nothing.
  const SigningKeys keys = earliest <= registry.options().now
                               ? registry.requireKeys(layout::pluginsRole)
                               : registry.keys().find(layout::pluginsRole, signers);
  if (std::ssize(keys) < signers.threshold) {
    warnOfAbsentKey(layout::pluginsRole, earliest, reporter);
    return renewed;
  }
  for (const char* role : {layout::pluginsRole, layout::catalogRole}) {
    renewed += renewBins(registry, publication, role, keys, signers, cutoff);
  }
  return renewed;
}

std::optional<RotationStatus> renewRoot(OwnedRegistry& registry, Time cutoff, Reporter& reporter) {
  const tuf::Root& root = registry.present().trust().root();
  if (root.expires >= cutoff) {
    return std::nullopt;
  }
  if (readPendingRoot(registry)) {
    reporter.warn(fmt::format("the root expires at {}, and the next one waits for `skills registry sign`",
                              formatTime(root.expires)));
    return std::nullopt;
  }
  if (registry.keys().find(tuf::rootRole, root.roles.at(tuf::rootRole)).empty()) {
    warnOfAbsentKey(tuf::rootRole, root.expires, reporter);
    return std::nullopt;
  }
  return advanceRoot(registry, draftNextRoot(registry));
}

void removeKey(tuf::Signers& signers, const std::string& role, const std::string& idStart) {
  std::vector<std::string> ids;
  for (const auto& [id, key] : signers.keys) {
    ids.push_back(id);
  }
  const auto matches = [&](const auto& entry) { return entry.first.starts_with(idStart); };
  if (idStart.empty() || std::erase_if(signers.keys, matches) != 1) {
    throw Error(ExitCode::Refused,
                fmt::format("`{}` does not name exactly one {} key", printableLine(idStart), role),
                "give the start of one of " + join(ids, ", "));
  }
}

tuf::Signers replaceKeys(OwnedRegistry& registry, const std::string& role) {
  tuf::Signers signers = registry.signersOf(role);
  if (role != tuf::rootRole) {
    return tuf::signersOf({registry.keys().create(role)});
  }
  // The other holders' keys stay.
  for (const tuf::SigningKey& old : registry.keys().require(role, {signers.keys, 1})) {
    const tuf::SigningKey key = registry.keys().create(role);
    signers.keys.erase(old.id());
    signers.keys[key.id()] = key.publicKey();
  }
  return signers;
}

tuf::Signers changedSigners(OwnedRegistry& registry, const SignerChange& change) {
  if (change.add.empty() && change.remove.empty() && !change.threshold) {
    return replaceKeys(registry, change.role);
  }
  tuf::Signers signers = registry.signersOf(change.role);
  for (const std::string& id : change.remove) {
    removeKey(signers, change.role, id);
  }
  for (const tuf::PublicKey& key : change.add) {
    signers.keys[key.id()] = key;
  }
  signers.threshold = change.threshold.value_or(signers.threshold);
  if (signers.threshold < 1 || signers.threshold > std::ssize(signers.keys)) {
    throw Error(ExitCode::Refused,
                fmt::format("{} would have {}, and need {}", change.role, countOf(signers.keys.size(), "key"),
                            signers.threshold),
                "add a key with --add-key, or lower --threshold");
  }
  return signers;
}

/// `targets` names this key, so the root has no part in it, and the change is as whole as any publication.
RotationStatus rotatePluginsKey(OwnedRegistry& registry, const SignerChange& change) {
  const SigningKeys targetsKeys = registry.requireKeys(tuf::targetsRole);
  const tuf::Signers before = registry.signersOf(layout::pluginsRole);
  const tuf::Signers after = changedSigners(registry, change);
  const SigningKeys keys = registry.keys().require(layout::pluginsRole, after);

  Publication publication = registry.begin();
  tuf::Targets top = registry.present().updater().topTargets();
  for (tuf::Delegation& delegation : top.delegations) {
    delegation.signers = after;
    renewBins(registry, publication, delegation.role, keys, after, Time::max());
  }
  publication.writeRole(tuf::targetsRole, std::move(top), targetsKeys);
  registry.finish(publication);
  registry.keys().retire(layout::pluginsRole, before, after);

  RotationStatus status;
  describeSignerChanges(layout::pluginsRole, before, after, status.changes);
  return status;
}

}  // namespace

Renewal refreshRegistry(const PublisherOptions& options, Reporter& reporter) {
  OwnedRegistry registry(options, reporter);
  Publication publication = registry.begin();
  Renewal renewal{options.now + publication.timestampLifetime(), renewRoles(registry, publication, reporter)};
  registry.finish(publication);
  renewal.root = renewRoot(registry, options.now + publication.roleLifetime() / 2, reporter);
  return renewal;
}

RotationStatus rotateKeys(const PublisherOptions& options, const SignerChange& change, Reporter& reporter) {
  OwnedRegistry registry(options, reporter);
  if (change.role == layout::pluginsRole) {
    return rotatePluginsKey(registry, change);
  }
  if (readPendingRoot(registry)) {
    throw Error(
        ExitCode::Refused, "an earlier change of the root is still waiting",
        "finish it with `skills registry sign DIR`, or drop it with `skills registry sign DIR --discard`");
  }
  tuf::Root next = draftNextRoot(registry);
  next.roles.at(change.role) = changedSigners(registry, change);
  return advanceRoot(registry, next);
}

RotationStatus signPendingRoot(const PublisherOptions& options,
                               const std::function<void(const std::vector<std::string>&)>& review,
                               Reporter& reporter) {
  OwnedRegistry registry(options, reporter);
  const std::optional<tuf::Root> pending = readPendingRoot(registry);
  if (!pending) {
    throw Error(ExitCode::Refused, "no new root is waiting for signatures",
                "start a change with `skills registry rotate DIR ROLE`");
  }
  review(describeRootChanges(registry.present().trust().root(), *pending));
  return advanceRoot(registry, *pending);
}

bool discardPendingRoot(const PublisherOptions& options, Reporter& reporter) {
  const OwnedRegistry registry(options, reporter);
  return removePendingRoot(options);
}

}  // namespace skills
