#include "client/commands/registry/release_changes.hpp"

#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/release_review.hpp"
#include "client/installer/merge/merge.hpp"
#include "client/present/user_session.hpp"
#include "index/local_registry.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/files/tree_views.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runRegistryReview(UserSession& session, const Arguments& arguments) {
  const Path folder = localPathOf(arguments, "DIR", session.environment);
  const std::string& word = arguments.required("RELEASE");
  const std::size_t at = word.find('@');
  const std::string name = word.substr(0, at);
  const bool approves = arguments.has("approve");
  if (approves && (at == std::string::npos || !arguments.has("keys") ||
                   trim(arguments.value("reviewer").value_or("")).empty())) {
    throw Error(ExitCode::Usage, "--approve needs NAME@VERSION, --reviewer and --keys",
                "add what is missing");
  }
  const PluginDocument document = FolderRegistry(folder, Time()).plugin(name).value_or(PluginDocument());
  const PublishedVersion* release =
      at == std::string::npos ? document.latest() : document.find(word.substr(at + 1));
  if (release == nullptr || release->revoked) {
    throw Error(ExitCode::Refused,
                fmt::format("the registry has no release {} that can be installed", printableLine(word)),
                "check the name and the version");
  }
  const PublishedVersion* earlier = findIf(document.versions, [&](const PublishedVersion& each) {
    return &each > release && !each.reviews.empty() && !each.revoked;
  });
  const FileTree files =
      collectFolder(*openPublishedArchive(folder, release->archive, session.spool), {}).files;
  presentReleaseChanges(session.terminal, name, release->version,
                        compareReleases(folder, earlier, *release, files, name, session.spool));
  if (approves) {
    Publisher publisher(publisherOptions(session, arguments), session.terminal);
    publisher.addReview(name, release->version,
                        {printableLine(arguments.required("reviewer")),
                         printableLine(arguments.value("note").value_or("")), currentTime()});
    publisher.commit();
    presentLine(session.terminal,
                fmt::format("The registry now vouches for this review of {} {}.", name, release->version));
    noteDryRun(session);
  }
  return ExitCode::Success;
}

}  // namespace

ReleaseChanges compareReleases(const Path& folder, const PublishedVersion* earlier,
                               const PublishedVersion& release, const FileTree& files,
                               const std::string& name, Spool& spool) {
  const auto tree = earlier == nullptr ? nullptr : openPublishedArchive(folder, earlier->archive, spool);
  const PluginReview before = earlier == nullptr ? PluginReview() : reviewRelease(*earlier, *tree);
  const PluginReview after = reviewRelease(release, *openMemoryTree(files));
  ReleaseChanges changes{earlier == nullptr ? "" : earlier->version,
                         accessBeyond(after.access, before.access)};
  // Lines move.
  const auto keyOfRisk = [](const PublishedFinding& risk) {
    return fmt::format("{} {}{}: {}", risk.id, risk.skill.empty() ? "" : risk.skill + "/", risk.file,
                       risk.message);
  };
  const std::vector<std::string> known = mapped(before.risks, keyOfRisk);
  changes.findings = filtered(mapped(after.risks, keyOfRisk),
                              [&](const std::string& risk) { return !contains(known, risk); });
  changes.patch = unifiedDiff(tree ? collectFolder(*tree, {}).files : FileTree(), files, name);
  return changes;
}

Command registryReviewCommand() {
  OptionSpec keys = keysOption();
  keys.required = false;
  return {
      .name = "review",
      .summary = "Read a release, and publish your review of it",
      .description =
          "Shows what changed since the last reviewed version. A policy can demand these reviews with "
          "`requireReview`.",
      .positionals = {registryFolder(), {.name = "RELEASE", .help = "NAME@VERSION, or NAME for the latest"}},
      .options = {flagOption("approve", "Sign the review into the registry"),
                  valueOption("reviewer", "NAME", "Who read it"),
                  valueOption("note", "TEXT", "What was checked"), keys, dryRunOption()},
      .examples = {{"skills registry review site pdf@1.2.0 --approve --reviewer security --keys ~/acme-keys",
                    "Vouch for a release"}},
      .run = runRegistryReview};
}

}  // namespace skills
