#include "index/tuf/updater.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "index/tuf/errors.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills::tuf {
namespace {

constexpr std::uint64_t maxTimestampBytes = 16ULL << 10;
constexpr limits::Limit metadataBytes{"size of signed metadata", 8ULL << 20, true};
constexpr limits::Limit rootRotations{"new roots in one refresh", 256};
constexpr limits::Limit rolesInLookup{"delegated roles in one lookup", 32};

struct RoleToVisit {
  std::string name;
  Signers signers;
};

/// Puts the roles to which `targets` delegates `path` on the stack, with the first of them on top.
void pushDelegates(const Targets& targets, const std::string& path, std::vector<RoleToVisit>& stack) {
  if (targets.bins) {
    stack = {{targets.bins->roleOf(path), targets.bins->signers}};
    return;
  }
  std::vector<RoleToVisit> delegates;
  for (const Delegation& delegation : targets.delegations) {
    if (delegation.covers(path)) {
      delegates.push_back({delegation.role, delegation.signers});
      if (delegation.terminating) {
        stack.clear();
        break;
      }
    }
  }
  stack.insert(stack.end(), delegates.rbegin(), delegates.rend());
}

}  // namespace

Updater::Updater(std::string rootBytes, Remote& remote, MetadataStore& store, UpdaterOptions options)
    : trust_(std::move(rootBytes), options.now),
      remote_(remote),
      store_(store),
      options_(std::move(options)) {}

void Updater::refresh() {
  if (options_.eager) {
    prefetch({nextRootRequest(), timestampRequest()});
  }
  updateRoot();
  recall();
  if (trust_.acceptTimestamp(fetch(timestampRequest()).take())) {
    store_.save(timestampRole, trust_.timestamp().bytes);
  }
  if (!trust_.acceptRecalledSnapshot()) {
    trust_.acceptSnapshot(fetch(listedRequest(snapshotRole, trust_.timestamp().snapshot)).take());
    store_.save(snapshotRole, trust_.snapshot().bytes);
  }
}

bool Updater::restore() {
  recall();
  return trust_.acceptRecalledTimestamp() && trust_.acceptRecalledSnapshot();
}

void Updater::updateRoot() {
  for (std::uint64_t rotations = 1;; ++rotations) {
    RemoteFile next = fetch(nextRootRequest());
    if (next.missing) {
      return;
    }
    limits::enforce(rootRotations, rotations, "the registry");
    trust_.acceptRoot(next.take());
    store_.save(rootRole, trust_.root().bytes);
    // A timestamp that was served before this root may bear only a key that the root has replaced.
    prefetched_.clear();
  }
}

void Updater::recall() {
  trust_.requireFreshRoot();
  if (auto bytes = store_.load(timestampRole)) {
    trust_.recallTimestamp(std::move(*bytes));
  }
  if (auto bytes = store_.load(snapshotRole)) {
    trust_.recallSnapshot(std::move(*bytes));
  }
}

const Targets& Updater::topTargets() {
  return role(targetsRole, trust_.root().roles.at(targetsRole));
}

const Targets& Updater::role(const std::string& name, const Signers& signers) {
  const auto kept = roles_.find(name);
  if (kept == roles_.end()) {
    return roles_.emplace(name, KeptRole{loadRole(name, signers), signers}).first->second.targets;
  }
  // Two delegators can name one role, each with keys of its own.
  if (kept->second.checkedAgainst != signers) {
    trust_.checkTargets(kept->second.targets, name, signers);
  }
  return kept->second.targets;
}

Targets Updater::readRole(const std::string& name, const Signers& signers) {
  if (roles_.contains(name)) {
    return role(name, signers);
  }
  return loadRole(name, signers);
}

Targets Updater::loadRole(const std::string& name, const Signers& signers) {
  const RemoteRequest request = listedRequest(name, trust_.listed(name));
  if (auto stored = prefetched_.contains(request.path) ? std::nullopt : storedRole(name)) {
    try {
      trust_.checkTargets(*stored, name, signers);
      return std::move(*stored);
    } catch (const Error&) {
      // A damaged copy is fetched again; any other fault shows in the fresh one too.
      stored.reset();
    }
  }
  Targets fetched = parseTargets(fetch(request).take(), name);
  trust_.checkTargets(fetched, name, signers);
  store_.save(name, fetched.bytes);
  return fetched;
}

std::optional<Targets> Updater::storedRole(const std::string& name) {
  if (auto ahead = stored_.extract(name)) {
    return std::move(ahead.mapped());
  }
  auto bytes = store_.load(name);
  if (!bytes) {
    return std::nullopt;
  }
  try {
    Targets targets = parseTargets(std::move(*bytes), name);
    return targets.version == trust_.listed(name).version ? std::optional(std::move(targets)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Updater::prefetchRoles(const std::vector<std::string>& names) {
  std::vector<RemoteRequest> requests;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    if (roles_.contains(name) || !trust_.snapshot().roles.contains(name)) {
      continue;
    }
    if (auto stored = storedRole(name)) {
      stored_.emplace(name, std::move(*stored));
    } else {
      requests.push_back(listedRequest(name, trust_.listed(name)));
    }
  }
  prefetch(requests);
}

std::optional<FileFacts> Updater::findTarget(const std::string& path) {
  std::vector<RoleToVisit> stack{{targetsRole, trust_.root().roles.at(targetsRole)}};
  std::set<std::string> visited;
  while (!stack.empty()) {
    const RoleToVisit next = std::move(stack.back());
    stack.pop_back();
    if (!visited.insert(next.name).second) {
      continue;
    }
    limits::enforce(rolesInLookup, visited.size() - 1, printableLine(path));
    const Targets& targets = role(next.name, next.signers);
    if (const auto found = targets.files.find(path); found != targets.files.end()) {
      return found->second;
    }
    pushDelegates(targets, path, stack);
  }
  return std::nullopt;
}

RemoteRequest Updater::targetRequest(const std::string& path, const FileFacts& facts) const {
  const std::string name = trust_.root().consistentSnapshot ? hashedName(path, facts) : path;
  std::vector<std::string> parts;
  for (const std::string_view part : split(name, '/')) {
    parts.push_back(percentEncode(part));
  }
  return {join(parts, "/"), facts.length.value_or(0)};
}

RemoteRequest Updater::nextRootRequest() const {
  return {options_.metadataFolder + versionedName(rootRole, trust_.root().version + 1), maxRootBytes};
}

RemoteRequest Updater::timestampRequest() const {
  return {options_.metadataFolder + "timestamp.json", maxTimestampBytes};
}

RemoteRequest Updater::listedRequest(const std::string& role, const MetadataFile& listing) const {
  const std::uint64_t maxBytes = listing.facts.length.value_or(metadataBytes.value);
  limits::enforce(metadataBytes, maxBytes, printableLine(role));
  const std::string name =
      trust_.root().consistentSnapshot ? versionedName(role, listing.version) : percentEncode(role) + ".json";
  return {options_.metadataFolder + name, maxBytes};
}

void Updater::prefetch(const std::vector<RemoteRequest>& requests) {
  if (requests.empty()) {
    return;
  }
  std::vector<RemoteFile> files = remote_.fetchAll(requests);
  for (std::size_t position = 0; position < files.size(); ++position) {
    prefetched_[requests[position].path] = std::move(files[position]);
  }
}

RemoteFile Updater::fetch(const RemoteRequest& request) {
  auto ready = prefetched_.extract(request.path);
  return ready ? std::move(ready.mapped()) : remote_.fetch(request);
}

void checkTarget(const std::string& path, const FileFacts& facts, std::string_view bytes) {
  if (!facts.matches(bytes)) {
    throw unverified(fmt::format("{} does not match its signed digest", printableLine(path)));
  }
}

}  // namespace skills::tuf
