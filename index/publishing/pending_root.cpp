#include "index/publishing/pending_root.hpp"

#include <fmt/format.h>

#include "index/tuf/metadata_writer.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Path pendingFile(const PublisherOptions& options) {
  return options.folder / publisherFolder / "pending.root.json";
}

/// The roles to sign anew for `after`, in order: a new version of each needs one of the next.
std::vector<std::string> rolesToResign(const tuf::Root& before, const tuf::Root& after) {
  std::vector<std::string> roles;
  for (const char* role : {tuf::targetsRole, tuf::snapshotRole, tuf::timestampRole}) {
    if (!roles.empty() || before.roles.at(role) != after.roles.at(role)) {
      roles.emplace_back(role);
    }
  }
  return roles;
}

std::string findWhatIsLacking(KeyFolder& keys, const tuf::Root& before, const tuf::Root& after) {
  for (const auto& [root, which] : {std::pair{&before, "present"}, {&after, "new"}}) {
    const tuf::Signers& signers = root->roles.at(tuf::rootRole);
    if (const std::int64_t lacking = signers.threshold - after.countSignatures(signers); lacking > 0) {
      return fmt::format("{} from the {} root keys", countOf(lacking, "more signature"), which);
    }
  }
  for (const std::string& role : rolesToResign(before, after)) {
    const tuf::Signers& signers = after.roles.at(role);
    if (std::ssize(keys.find(role, signers)) < signers.threshold) {
      return fmt::format("the {} key", role);
    }
  }
  return {};
}

/// Metadata that bears both the old and the new keys goes first, and passes under either root. So no moment,
/// and no crash, leaves a registry that clients refuse. Only a lost key rules that out.
void makeLive(OwnedRegistry& registry, const tuf::Root& before, const tuf::Root& after) {
  tuf::ByName<SigningKeys> keys;
  bool passesUnderBoth = true;
  for (const std::string& role : rolesToResign(before, after)) {
    keys[role] = registry.keys().find(role, before.roles.at(role));
    passesUnderBoth = passesUnderBoth && std::ssize(keys[role]) >= before.roles.at(role).threshold;
    append(keys[role], registry.keys().find(role, after.roles.at(role)));
  }

  Publication publication = registry.begin();
  if (keys.contains(tuf::targetsRole)) {
    publication.writeRole(tuf::targetsRole, registry.present().updater().topTargets(),
                          keys[tuf::targetsRole]);
  }
  if (keys.contains(tuf::snapshotRole)) {
    publication.writeSnapshot(keys[tuf::snapshotRole]);
  }
  if (!passesUnderBoth) {
    registry.replaceRootAndTimestamp(publication, after, publication.signTimestamp(keys[tuf::timestampRole]));
    return;
  }
  if (keys.contains(tuf::timestampRole)) {
    publication.publish(keys[tuf::timestampRole]);
  }
  publication.write(layout::metadataPath(tuf::rootRole, after.version), after.bytes, Durability::Synced);
}

}  // namespace

std::optional<tuf::Root> readPendingRoot(OwnedRegistry& registry) {
  const Path file = pendingFile(registry.options());
  auto bytes = readFileIfExists(file, tuf::maxRootBytes);
  if (!bytes) {
    return std::nullopt;
  }
  const tuf::Root& present = registry.present().trust().root();
  tuf::Root pending = tuf::parseRoot(std::move(*bytes));
  if (pending.version <= present.version) {
    return std::nullopt;
  }
  if (pending.version != present.version + 1 || pending.custom != present.custom ||
      !pending.consistentSnapshot) {
    throw Error(ExitCode::Unverified, fmt::format("{} is not a next root of this registry", file.string()),
                "find out who wrote it, then drop it with `skills registry sign DIR --discard`");
  }
  return pending;
}

bool removePendingRoot(const PublisherOptions& options) {
  const bool existed = statusOf(pendingFile(options)).exists();
  if (!options.dryRun) {
    removeTree(pendingFile(options));
  }
  return existed;
}

tuf::Root draftNextRoot(OwnedRegistry& registry) {
  tuf::Root next = registry.present().trust().root();
  ++next.version;
  next.expires = registry.options().now + registry.begin().rootLifetime();
  next.signatures.clear();
  return next;
}

void describeSignerChanges(const std::string& role, const tuf::Signers& before, const tuf::Signers& after,
                           std::vector<std::string>& lines) {
  const auto listMissing = [&](const tuf::Signers& from, const tuf::Signers& other, std::string_view verb) {
    for (const auto& [id, key] : from.keys) {
      // The ID is worked out here, since the one that a file states need not be its key's.
      if (const auto found = other.keys.find(id); found == other.keys.end() || found->second != key) {
        lines.push_back(fmt::format("{}: {} the key {}", role, verb, key.id()));
      }
    }
  };
  listMissing(before, after, "removes");
  listMissing(after, before, "adds");
  if (before.threshold != after.threshold) {
    lines.push_back(fmt::format("{}: needs {} of {}, in place of {}", role, after.threshold,
                                countOf(after.keys.size(), "key"), before.threshold));
  }
}

std::vector<std::string> describeRootChanges(const tuf::Root& before, const tuf::Root& after) {
  std::vector<std::string> lines;
  for (const auto& [role, signers] : after.roles) {
    describeSignerChanges(role, before.roles.at(role), signers, lines);
  }
  lines.push_back(fmt::format("root: version {} lasts until {}", after.version, formatTime(after.expires)));
  return lines;
}

RotationStatus advanceRoot(OwnedRegistry& registry, const tuf::Root& next) {
  const tuf::Root& before = registry.present().trust().root();
  SigningKeys rootKeys = registry.keys().find(tuf::rootRole, before.roles.at(tuf::rootRole));
  append(rootKeys, registry.keys().find(tuf::rootRole, next.roles.at(tuf::rootRole)));
  // The body is written from what was read, so nothing is signed that the review did not show.
  const tuf::Root after = tuf::parseRoot(tuf::signBody(tuf::bodyOf(next), rootKeys, next.signatures));
  if (!registry.options().dryRun) {
    replaceFile(pendingFile(registry.options()), after.bytes, Durability::Synced);
  }

  RotationStatus status{describeRootChanges(before, after),
                        findWhatIsLacking(registry.keys(), before, after)};
  if (status.waitingFor.empty()) {
    makeLive(registry, before, after);
    removePendingRoot(registry.options());
    for (const auto& [role, signers] : after.roles) {
      if (signers != before.roles.at(role)) {
        registry.keys().retire(role, before.roles.at(role), signers);
      }
    }
  }
  return status;
}

}  // namespace skills
