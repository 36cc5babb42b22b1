#include "index/tuf/trust.hpp"

#include <fmt/format.h>

#include "index/tuf/errors.hpp"
#include "support/text/text.hpp"

namespace skills::tuf {
namespace {

void requireSignatures(const Metadata& metadata, std::string_view role, const Signers& signers) {
  const std::int64_t valid = metadata.countSignatures(signers);
  if (valid < signers.threshold) {
    throw unverified(fmt::format("the {} metadata has {} from trusted keys, and needs {}",
                                 printableLine(role), countOf(valid, "valid signature"), signers.threshold));
  }
}

void requireNoRollback(std::string_view role, std::int64_t trusted, std::int64_t offered) {
  if (offered < trusted) {
    throw Error(
        ExitCode::Unverified,
        fmt::format("the {} metadata was rolled back from version {} to {}", printableLine(role), trusted,
                    offered),
        "a server or cache is serving an old copy: try again later, and tell the registry's owner if this "
        "lasts");
  }
}

void requireListedBytes(std::string_view bytes, std::string_view role, const MetadataFile& listing) {
  if (!listing.facts.matches(bytes)) {
    throw unverified(fmt::format("the {} metadata does not match its signed digest", printableLine(role)));
  }
}

void requireVersion(const Metadata& metadata, std::string_view role, std::int64_t expected) {
  if (metadata.version != expected) {
    throw unverified(fmt::format("the {} metadata is version {}, where version {} was expected",
                                 printableLine(role), metadata.version, expected));
  }
}

/// Leaves `kept` alone if `bytes` is damaged or signed by other keys.
template <typename Document>
void recall(Document& kept, Document (*parse)(std::string), std::string bytes, const Signers& signers) {
  try {
    Document document = parse(std::move(bytes));
    if (document.isSignedBy(signers)) {
      kept = std::move(document);
    }
  } catch (const Error&) {
    return;
  }
}

}  // namespace

Trust::Trust(std::string rootBytes, Time now) : now_(now), root_(parseRoot(std::move(rootBytes))) {
  requireSignatures(root_, rootRole, root_.roles.at(rootRole));
}

void Trust::acceptRoot(std::string bytes) {
  Root next = parseRoot(std::move(bytes));
  requireSignatures(next, rootRole, root_.roles.at(rootRole));
  requireSignatures(next, rootRole, next.roles.at(rootRole));
  requireVersion(next, rootRole, root_.version + 1);
  root_ = std::move(next);
}

void Trust::requireFreshRoot() const {
  requireFresh(root_, rootRole);
}

void Trust::recallTimestamp(std::string bytes) {
  recall(timestamp_, parseTimestamp, std::move(bytes), root_.roles.at(timestampRole));
}

void Trust::recallSnapshot(std::string bytes) {
  recall(snapshot_, parseSnapshot, std::move(bytes), root_.roles.at(snapshotRole));
}

bool Trust::acceptTimestamp(std::string bytes) {
  if (bytes == timestamp_.bytes && acceptRecalledTimestamp()) {
    return false;
  }
  Timestamp next = parseTimestamp(std::move(bytes));
  requireSignatures(next, timestampRole, root_.roles.at(timestampRole));
  requireNoRollback(timestampRole, timestamp_.version, next.version);
  if (next.version == timestamp_.version) {
    requireFresh(timestamp_, timestampRole);
    return false;
  }
  requireNoRollback(snapshotRole, timestamp_.snapshot.version, next.snapshot.version);
  requireFresh(next, timestampRole);
  timestamp_ = std::move(next);
  return true;
}

bool Trust::acceptRecalledTimestamp() const {
  if (timestamp_.version == 0) {
    return false;
  }
  requireFresh(timestamp_, timestampRole);
  return true;
}

bool Trust::acceptRecalledSnapshot() const {
  if (snapshot_.version != timestamp_.snapshot.version ||
      !timestamp_.snapshot.facts.matches(snapshot_.bytes)) {
    return false;
  }
  requireFresh(snapshot_, snapshotRole);
  return true;
}

void Trust::acceptSnapshot(std::string bytes) {
  requireListedBytes(bytes, snapshotRole, timestamp_.snapshot);
  Snapshot next = parseSnapshot(std::move(bytes));
  requireSignatures(next, snapshotRole, root_.roles.at(snapshotRole));
  requireVersion(next, snapshotRole, timestamp_.snapshot.version);
  for (const auto& [role, file] : snapshot_.roles) {
    const auto found = next.roles.find(role);
    if (found == next.roles.end()) {
      throw unverified(fmt::format("the snapshot no longer lists the role {}", printableLine(role)));
    }
    requireNoRollback(role, file.version, found->second.version);
  }
  requireFresh(next, snapshotRole);
  snapshot_ = std::move(next);
}

void Trust::checkTargets(const Targets& targets, std::string_view role, const Signers& signers) const {
  const MetadataFile& listing = listed(role);
  requireListedBytes(targets.bytes, role, listing);
  requireSignatures(targets, role, signers);
  requireVersion(targets, role, listing.version);
  requireFresh(targets, role);
}

const MetadataFile& Trust::listed(std::string_view role) const {
  const auto found = snapshot_.roles.find(role);
  if (found == snapshot_.roles.end()) {
    throw unverified(fmt::format("the snapshot does not list the role {}", printableLine(role)));
  }
  return found->second;
}

void Trust::requireFresh(const Metadata& metadata, std::string_view role) const {
  if (now_ >= metadata.expires) {
    throw Error(
        ExitCode::Unverified,
        fmt::format("the {} metadata expired at {}", printableLine(role), formatTime(metadata.expires)),
        fmt::format("ask the registry's owner to run `skills registry refresh`, or set this machine's clock "
                    "if the time is not {}",
                    formatTime(now_)));
  }
}

}  // namespace skills::tuf
