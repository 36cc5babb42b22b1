#include <fmt/format.h>

#include "index/publisher.hpp"
#include "index/publishing/bins.hpp"
#include "index/tuf/metadata_writer.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void requireSensible(const NewRegistry& registry) {
  if (!isRegistryName(registry.name)) {
    throw Error(ExitCode::Usage,
                fmt::format("`{}` cannot be a registry's name", printableLine(registry.name)),
                registryNameRule);
  }
  if (registry.rootThreshold < 1 || registry.rootThreshold > registry.rootKeys) {
    throw Error(ExitCode::Usage,
                fmt::format("a root with {} cannot need {} of them", countOf(registry.rootKeys, "key"),
                            registry.rootThreshold),
                "raise --root-keys, or lower --threshold");
  }
}

void requireNoRegistry(const Path& folder) {
  if (statusOf(folder / layout::firstRoot).exists()) {
    throw Error(ExitCode::Refused, fmt::format("{} holds a registry already", folder.string()),
                "add to it with `skills registry publish`, or choose another folder");
  }
}

void writeEmptyRoles(Publication& publication, const SigningKeys& targetsKeys,
                     const SigningKeys& pluginsKeys) {
  const tuf::Signers signers = tuf::signersOf(pluginsKeys);
  tuf::Targets top;
  for (const std::string role : {layout::pluginsRole, layout::catalogRole}) {
    top.delegations.push_back(
        {.role = role, .signers = signers, .terminating = true, .patterns = {role + "/*"}});
    const tuf::HashedBins bins = layout::binsFor(role, 0);
    publication.writeRole(role, delegatingTo(bins, signers), pluginsKeys);
    for (std::uint64_t index = 0; index < bins.count(); ++index) {
      publication.writeRole(bins.roleAt(index), {}, pluginsKeys);
    }
  }
  publication.writeRole(tuf::targetsRole, std::move(top), targetsKeys);
}

}  // namespace

Digest createRegistry(const PublisherOptions& options, const NewRegistry& registry) {
  requireSensible(registry);
  Reporter silent;
  KeyFolder keyFolder(options, silent);
  requireNoRegistry(options.folder);
  const auto lock = lockRegistry(options, silent);
  requireNoRegistry(options.folder);

  tuf::ByName<SigningKeys> keys;
  tuf::Root root;
  for (const std::string& role : keyRoles()) {
    const bool isRoot = role == tuf::rootRole;
    keys[role] = keyFolder.scriptedFor(role);
    while (std::ssize(keys[role]) < (isRoot ? registry.rootKeys : 1)) {
      keys[role].push_back(keyFolder.create(role));
    }
    if (role != layout::pluginsRole) {
      root.roles[role] = tuf::signersOf(keys[role], isRoot ? registry.rootThreshold : 1);
    }
  }

  Publication publication(options);
  writeEmptyRoles(publication, keys[tuf::targetsRole], keys[layout::pluginsRole]);
  publication.setPluginCount(0);
  publication.writeSnapshot(keys[tuf::snapshotRole]);
  publication.publish(keys[tuf::timestampRole]);

  // The first root makes the folder a registry, so it comes last: an interrupted run can simply be repeated.
  root.version = 1;
  root.expires = options.now + publication.rootLifetime();
  root.custom = layout::rootCustom(registry.name);
  const std::string bytes = tuf::signBody(tuf::bodyOf(root), keys[tuf::rootRole]);
  keyFolder.recordRegistry(Digest::of(bytes));
  publication.write(layout::firstRoot, bytes, Durability::Synced);
  return Digest::of(bytes);
}

}  // namespace skills
