#include "client/commands/registry/importer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cache/archive.hpp"
#include "client/commands/registry/release_changes.hpp"
#include "client/present/user_session.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A plugin in a folder of its repository is under the licence above it.
void keepLicence(SourceTree& tree, const Plugin& plugin, FileTree& files) {
  const auto isLicence = [](std::string_view name) {
    const std::string lower = lowerAscii(name);
    return lower.starts_with("licen") || lower.starts_with("copying");
  };
  for (RelativePath folder = plugin.root;
       !folder.empty() && std::ranges::none_of(files, [&](const auto& file) {
         return file.first.depth() == 1 && isLicence(file.first.text());
       });) {
    folder = folder.parent();
    for (const SourceEntry& entry : tree.list(folder)) {
      if (entry.kind == SourceEntry::Kind::File &&
          (isLicence(entry.name) || lowerAscii(entry.name).starts_with("notice"))) {
        files.emplace(RelativePath::require(entry.name), tree.read(folder / entry.name));
      }
    }
  }
}

}  // namespace

std::string registryNameOf(const std::string& name) {
  const auto slug = SkillName::slug(name);
  return isRegistryName(name) || !slug ? name : slug->text();
}

Importer::Importer(UserSession& session, const Arguments& arguments)
    : session_(session),
      arguments_(arguments),
      options_(publisherOptions(session, arguments)),
      publisher_(options_, session.terminal) {}

void Importer::importPlugin(const UpstreamPlugin& upstream, const std::map<std::string, std::string>& names,
                            const std::string& origin, const std::optional<ImportChoice>& choice) {
  offer(
      {.name = names.contains(upstream.name) ? names.at(upstream.name) : registryNameOf(upstream.name)},
      [&](ImportedRow& row) { return prepare(upstream.open(), names, origin, row); }, choice);
}

void Importer::copyPlugin(FolderRegistry& registry, const PluginDocument& document, const std::string& origin,
                          const std::optional<ImportChoice>& choice) {
  const std::string& name = document.listing.name;
  const PluginDocument ours = publisher_.plugin(name).value_or(PluginDocument());
  const auto isOurs = [&](const PublishedVersion& release) {
    const PublishedVersion* copy = ours.find(release.version);
    return copy != nullptr && copy->upstreamDigest == release.archive.digest.text();
  };
  for (const PublishedVersion& release : document.versions) {
    if (release.revoked && isOurs(release) && publisher_.revoke(name, release.version, *release.revoked)) {
      session_.terminal.warn(fmt::format("{} {} is revoked there, and so here too", name, release.version));
    }
    if (release.yanked && isOurs(release) && publisher_.setYanked(name, release.version, true)) {
      session_.terminal.warn(fmt::format("{} {} is yanked there, and so here too", name, release.version));
    }
    for (const PublishedReview& review : isOurs(release) ? release.reviews : std::vector<PublishedReview>()) {
      if (publisher_.addReview(name, release.version, review)) {
        session_.terminal.note(printableLine(
            fmt::format("{} {} gets its review by {}", name, release.version, review.reviewer)));
      }
    }
  }
  const PublishedVersion* latest = document.latest();
  if (latest == nullptr) {
    return;
  }
  const auto make = [&](ImportedRow& row) -> std::optional<Submission> {
    if (isOurs(*latest)) {
      return std::nullopt;
    }
    std::string bytes;
    registry.readArchive(latest->archive, name, [&](std::string_view chunk) { bytes += chunk; });
    const auto tree = unpackArchive(Blob(std::move(bytes)), session_.spool, name);
    Plugin plugin = readPlugin(*tree, {}).value_or(Plugin());
    plugin.manifest.name = name;
    plugin.manifest.version = row.version;
    Submission submission = prepareSubmission(*tree, plugin, session_.terminal);
    submission.listing = document.listing;
    submission.release.upstream = latest->upstream.empty() ? origin : latest->upstream;
    submission.release.upstreamDigest = latest->archive.digest.text();
    submission.release.publisher = latest->publisher;
    submission.release.reviews = latest->reviews;
    return submission;
  };
  offer({name, latest->version}, make, choice);
}

/// Empty if upstream has not changed.
std::optional<Submission> Importer::prepare(const Package& package,
                                            const std::map<std::string, std::string>& names,
                                            const std::string& origin, ImportedRow& row) {
  Plugin plugin = package.plugin.value();
  if (package.folder) {
    for (const auto& part : plugin.onlyListedSkills ? plugin.manifest.skills : std::vector{RelativePath()}) {
      requireNoRegistryIn(*package.folder / (plugin.root / part).text(), options_, session_.environment);
    }
  }
  plugin.manifest.name = row.name;
  for (Dependency& dependency : plugin.manifest.dependencies) {
    if (dependency.marketplace.empty() && names.contains(dependency.name)) {
      dependency.name = names.at(dependency.name);
    }
  }
  const std::string digest = upstreamDigestOf(*package.tree, plugin);
  const auto published = publisher_.plugin(row.name).value_or(PluginDocument()).versions;
  // What the owner has revoked does not come back under a new number.
  if (const auto* same = findIf(published, [&](const PublishedVersion& version) {
        return version.upstreamDigest == digest && (&version == &published.front() || version.revoked);
      })) {
    row.version = same->version;
    return std::nullopt;
  }
  row.version = plugin.manifest.version = nextImportedVersion(plugin.manifest.version, published);
  Submission submission = prepareSubmission(*package.tree, plugin, session_.terminal);
  keepLicence(*package.tree, plugin, submission.files);
  const std::string& commit = package.release.pin.commit;
  submission.release.upstream = commit.empty() ? origin : origin + "#" + commit;
  submission.release.upstreamDigest = digest;
  return submission;
}

void Importer::examine(Submission& submission, ImportedRow& row) {
  const std::optional<PluginDocument> published = publisher_.plugin(row.name);
  if (!arguments_.has("force")) {
    requireSameRoute(published, submission.release);
  }
  auditSubmission(submission, arguments_.has("strict") ? AuditBar::AnyError : AuditBar::Refusal, session_);
  ReleaseChanges& changes =
      row.changes.emplace(compareReleases(options_.folder, published ? published->latest() : nullptr,
                                          submission.release, submission.files, row.name, session_.spool));
  // All the text of a first import would bury the rest.
  if (!published && !session_.verbose) {
    changes.patch.clear();
  }
  presentReleaseChanges(session_.terminal, row.name, row.version, changes);
  row.isHeld =
      arguments_.has("no-new-access") && !changes.gained.empty() && (published || !arguments_.has("SOURCE"));
  if (row.isHeld) {
    throw Error(ExitCode::Refused, "it has new access", "read it, then import it without --no-new-access");
  }
}

void Importer::offer(ImportedRow row, const std::function<std::optional<Submission>(ImportedRow&)>& make,
                     const std::optional<ImportChoice>& choice) {
  std::optional<Submission> submission;
  try {
    if (contains(mapped(filtered(rows_, std::mem_fn(&ImportedRow::isNew)), &ImportedRow::name), row.name)) {
      throw Error(ExitCode::Refused, "another plugin of this import has that name",
                  "import it by itself, with --plugin and --name");
    }
    submission = make(row);
    if (submission) {
      examine(*submission, row);
    }
  } catch (const Error& error) {
    row.failure = error;
  }
  // Trouble with the registry itself ends the import.
  if (!row.failure) {
    row.isNew = submission && publisher_.add(*submission);
    std::optional<ImportChoice> known = publisher_.require(row.name).imported;
    const bool tookAll = known && choice && known->source == choice->source && known->takesAll;
    if (row.isNew || choice) {
      known = choice;
      if (known) {
        known->takesAll = known->takesAll || tookAll;
      }
      publisher_.setImported(row.name, known);
    }
  }
  rows_.push_back(std::move(row));
}

ExitCode Importer::finish() {
  const auto fresh = static_cast<std::size_t>(std::ranges::count_if(rows_, &ImportedRow::isNew));
  if (fresh > 0 && session_.mayAsk() && !session_.dryRun &&
      !session_.terminal.confirm(fmt::format("Sign {}?", countOf(fresh, "release")), true)) {
    throw Error(ExitCode::Failed, "you declined, so nothing was published", "choose some with --plugin");
  }
  publisher_.commit();
  presentImported(session_.terminal, rows_, session_.dryRun);
  const auto hasFailed = [](const ImportedRow& row) { return row.failure.has_value(); };
  const bool allMatter =
      arguments_.has("strict") || arguments_.has("plugin") || std::ranges::all_of(rows_, hasFailed);
  for (const ImportedRow& row : rows_) {
    // A mirror that can no longer follow its source must fail its job.
    if (row.failure &&
        (allMatter || row.isHeld || (!arguments_.has("SOURCE") && publisher_.plugin(row.name)))) {
      return row.failure->code();
    }
  }
  return ExitCode::Success;
}

}  // namespace skills
