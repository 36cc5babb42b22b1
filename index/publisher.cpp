#include "index/publisher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cache/archive.hpp"
#include "index/local_registry.hpp"
#include "index/publishing/bins.hpp"
#include "index/publishing/catalog_update.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Refuses what clients would refuse, before anything is signed.
void requireReadable(const PluginDocument& document) {
  const std::string bytes = writePluginDocument(document);
  limits::enforce(layout::documentBytes, bytes.size(), document.listing.name, ExitCode::Refused);
  try {
    parsePluginDocument(bytes, printableLine(document.listing.name));
  } catch (const Error& failure) {
    throw Error(ExitCode::Refused, failure.what(), "correct the plugin's manifest, then publish again");
  }
}

/// The newest version describes the plugin, unless it is only a pre-release of one that has had a release.
void insertRelease(PluginDocument& document, PublishedVersion release, const PluginListing& listing) {
  const std::optional<Version> version = Version::parse(release.version);
  const auto place = std::ranges::find_if(document.versions, [&](const PublishedVersion& other) {
    return Version::parse(other.version) < version;
  });
  release.listing = listing;
  const auto inserted = document.versions.insert(place, std::move(release));
  if (document.versions.size() == 1 || document.latest() == &*inserted) {
    document.listing = listing;
  }
}

ArchiveReference measureArchive(const FileTree& files, const ChunkSink& alsoTo) {
  ArchiveReference archive;
  Hasher hasher;
  packTree(files, [&](std::string_view chunk) {
    hasher.update(chunk);
    archive.size += chunk.size();
    alsoTo(chunk);
  });
  archive.digest = hasher.finish();
  return archive;
}

PluginListing listingOf(const PublishedVersion& release, const std::string& name, const Path& folder) {
  if (release.listing) {
    return *release.listing;
  }
  PluginListing listing{name};
  try {
    Spool spool(folder / publisherFolder);
    const PluginManifest manifest =
        readPlugin(*openPublishedArchive(folder, release.archive, spool), {}).value_or(Plugin()).manifest;
    listing = {name,
               manifest.description,
               manifest.keywords,
               manifest.category,
               manifest.license,
               manifest.author,
               manifest.homepage};
  } catch (const Error&) {
    return listing;  // A lost archive must not stop a revocation.
  }
  if (listing.description.empty() && release.skills.size() == 1) {
    listing.description = release.skills.front().description;
  }
  return listing;
}

/// A release renews the timestamp, which could hide from its owner that nobody runs `refresh`.
void warnOfNearExpiry(OwnedRegistry& registry, Reporter& reporter) {
  const Time soon = registry.options().now + std::chrono::days(90);
  const Time expires =
      std::min(registry.present().trust().root().expires, registry.present().updater().topTargets().expires);
  if (expires < soon) {
    reporter.warn(
        fmt::format("clients refuse this registry from {} on, unless you run `skills registry refresh`",
                    formatTime(expires)));
  }
}

}  // namespace

struct Publisher::State {
  State(PublisherOptions options, Reporter& reporter) : registry(std::move(options), reporter) {}

  /// Changes one version with `change`, which says whether it did.
  bool amend(const std::string& name, const std::string& version,
             const std::function<bool(PublishedVersion&)>& change);

  std::optional<PluginDocument> plugin(const std::string& name) {
    const auto found = changed.find(name);
    return found != changed.end() ? found->second : registry.present().plugin(name);
  }

  PluginDocument require(const std::string& name) {
    std::optional<PluginDocument> document = plugin(name);
    if (!document) {
      throw Error(ExitCode::Refused, fmt::format("the registry has no plugin `{}`", printableLine(name)),
                  "check the name, and the registry's folder");
    }
    return std::move(*document);
  }

  template <typename Value>
  bool set(const std::string& name, Value PluginDocument::*member, const Value& value) {
    PluginDocument document = require(name);
    if (std::exchange(document.*member, value) == value) {
      return false;
    }
    changed[name] = std::move(document);
    return true;
  }

  OwnedRegistry registry;
  std::map<std::string, PluginDocument> changed;
  std::set<std::string> newPlugins;
  /// Those that were not there before. They go again if nothing comes to name them.
  std::vector<Path> newArchives;
};

bool Publisher::State::amend(const std::string& name, const std::string& version,
                             const std::function<bool(PublishedVersion&)>& change) {
  PluginDocument document = require(name);
  const PublishedVersion* release = document.find(version);
  if (release == nullptr) {
    std::vector<std::string> versions;
    for (const PublishedVersion& each : document.versions) {
      versions.push_back(each.version);
    }
    throw Error(ExitCode::Refused, fmt::format("{} has no version {}", name, printableLine(version)),
                "name one of " + shorten(join(versions, ", "), 200));
  }
  const PublishedVersion* latest = document.latest();
  if (!change(document.versions[release - document.versions.data()])) {
    return false;
  }
  // What was withdrawn no longer describes the plugin, and what was revoked never does.
  if (const PublishedVersion* now = document.latest(); now != latest || release->revoked) {
    now = now != nullptr
              ? now
              : findIf(document.versions, [](const PublishedVersion& each) { return !each.revoked; });
    document.listing =
        now != nullptr ? listingOf(*now, name, registry.options().folder) : PluginListing{name};
  }
  requireReadable(document);
  changed[name] = std::move(document);
  return true;
}

Publisher::Publisher(PublisherOptions options, Reporter& reporter)
    : state_(std::make_unique<State>(std::move(options), reporter)) {
  // Find out about a missing key before any work is done.
  for (const char* role : {layout::pluginsRole, tuf::snapshotRole, tuf::timestampRole}) {
    state_->registry.requireKeys(role);
  }
  warnOfNearExpiry(state_->registry, reporter);
}

Publisher::~Publisher() {
  for (const Path& archive : state_->newArchives) {
    tryRemoveFile(archive);
  }
}

std::optional<PluginDocument> Publisher::plugin(const std::string& name) {
  return state_->plugin(name);
}

bool Publisher::add(const Submission& submission) {
  const std::string& name = submission.listing.name;
  PluginDocument document = plugin(name).value_or(PluginDocument());
  const bool isNew = document.listing.name.empty();
  PublishedVersion release = submission.release;
  if (const PublishedVersion* published = document.find(release.version)) {
    if (measureArchive(submission.files, [](std::string_view) {}).digest == published->archive.digest) {
      return false;
    }
    throw Error(ExitCode::Refused,
                fmt::format("{} {} is published already, with other files", name, published->version),
                "a published version never changes: raise the version in plugin.json");
  }
  requireUnpackable(submission.files, name);
  release.archive = addArchive(submission.files);
  if (release.date == Time()) {
    release.date = state_->registry.options().now;
  }
  insertRelease(document, std::move(release), submission.listing);
  requireReadable(document);
  state_->changed[name] = std::move(document);
  if (isNew) {
    state_->newPlugins.insert(name);
  }
  return true;
}

ArchiveReference Publisher::addArchive(const FileTree& files) {
  const PublisherOptions& options = state_->registry.options();
  if (options.dryRun) {
    return measureArchive(files, [](std::string_view) {});
  }
  const Path incoming = options.folder / publisherFolder / "incoming";
  removeTree(incoming);
  File file = File::createNew(incoming);
  const ArchiveReference archive = measureArchive(files, [&](std::string_view chunk) { file.write(chunk); });
  file.close();
  limits::enforce(limits::archiveBytes, archive.size, "the plugin", ExitCode::Refused);

  const Path path = options.folder / layout::archivePath(archive.digest);
  if (!statusOf(path).exists()) {
    createFolders(path.parent());
    state_->newArchives.push_back(path);
  }
  renamePath(incoming, path);
  return archive;
}

void Publisher::addDocument(const PluginDocument& document) {
  requireReadable(document);
  if (!state_->changed.emplace(document.listing.name, document).second) {
    throw Error(ExitCode::Refused, fmt::format("{} was added twice", document.listing.name),
                "add each plugin once");
  }
  state_->newPlugins.insert(document.listing.name);
}

bool Publisher::setYanked(const std::string& name, const std::string& version, bool yanked) {
  return state_->amend(name, version, [&](PublishedVersion& release) {
    return std::exchange(release.yanked, yanked) != yanked;
  });
}

bool Publisher::revoke(const std::string& name, const std::string& version, const std::string& reason) {
  return state_->amend(name, version, [&](PublishedVersion& release) {
    return std::exchange(release.revoked, reason) != reason;
  });
}

bool Publisher::addReview(const std::string& name, const std::string& version,
                          const PublishedReview& review) {
  return state_->amend(name, version, [&](PublishedVersion& release) {
    const bool isNew = std::ranges::none_of(release.reviews, [&](const PublishedReview& each) {
      return each.reviewer == review.reviewer && each.note == review.note;
    });
    release.reviews.push_back(review);
    return isNew;
  });
}

bool Publisher::setDeprecated(const std::string& name, const std::optional<Deprecation>& deprecation) {
  if (deprecation && !deprecation->successor.empty()) {
    require(deprecation->successor);
  }
  return state_->set(name, &PluginDocument::deprecated, deprecation);
}

bool Publisher::setImported(const std::string& name, const std::optional<ImportChoice>& choice) {
  return state_->set(name, &PluginDocument::imported, choice);
}

PluginDocument Publisher::require(const std::string& name) {
  return state_->require(name);
}

void Publisher::commit() {
  if (state_->changed.empty()) {
    return;
  }
  OwnedRegistry& registry = state_->registry;
  const std::uint64_t count =
      layout::pluginCount(registry.present().trust().snapshot()) + state_->newPlugins.size();
  Publication publication = registry.begin();
  TargetChanges changes;
  for (const auto& [name, document] : state_->changed) {
    const std::string target = layout::pluginTarget(name);
    changes[target] = {publication.writeTarget(target, writePluginDocument(document)),
                       state_->newPlugins.contains(name)};
  }
  updateBins(registry, publication, layout::pluginsRole, count, changes);
  updateCatalog(registry, publication, count, state_->changed);
  publication.setPluginCount(count);

  // From here on, a failure may still leave the timestamp in place.
  state_->newArchives.clear();
  registry.finish(publication);
  state_->changed.clear();
  state_->newPlugins.clear();
}

}  // namespace skills
