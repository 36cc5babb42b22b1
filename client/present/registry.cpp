#include "client/present/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/parts/lock_values.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText publishedVerb(bool dryRun) {
  return styled(Style::Good, dryRun ? "Would publish" : "Published");
}

}  // namespace

void presentNewRegistry(Terminal& terminal, const Environment& environment, const PublisherOptions& options,
                        const CreatedRegistry& registry) {
  terminal.print(fmt::format("{} the registry {} in {}, with its keys in {}",
                             options.dryRun ? "Would make" : "Made", registry.name,
                             environment.display(options.folder), environment.display(options.keys)));
  if (!options.dryRun) {
    terminal.print("Fingerprint: " + styled(Style::Strong, registry.fingerprint));
    terminal.print();
    terminal.print(fmt::format("Publish:  skills registry publish {} PLUGIN_DIR --keys {}",
                               shellQuote(registry.typedFolder), shellQuote(registry.typedKeys)));
    terminal.print("Users run, with the folder's path or the URL that serves it:");
    terminal.print(fmt::format("          skills marketplace add {} --fingerprint {}",
                               shellQuote(options.folder.string()), registry.fingerprint));
    terminal.print(
        "Keep root-*.pem offline, and run `skills registry refresh` on a schedule: the index expires.");
  }
  terminal.jsonIfWanted(
      {{"name", registry.name}, {"fingerprint", options.dryRun ? Json() : Json(registry.fingerprint)}});
}

void presentPublished(Terminal& terminal, const std::vector<PublishedRow>& rows, bool dryRun) {
  Json list = Json::array();
  for (const auto& [name, release, isNew, lines] : rows) {
    for (const std::string& line : lines) {
      terminal.print(dryRun ? "Dry run: " + line : line);
      list.push_back({{"name", name}, {"status", isNew ? "amended" : "unchanged"}, {"change", line}});
    }
    if (!lines.empty()) {
      continue;
    }
    const std::size_t errors = std::ranges::count(release.findings, "error", &PublishedFinding::level);
    const std::size_t warnings = std::ranges::count(release.findings, "warning", &PublishedFinding::level);
    std::string detail = countOf(release.skills.size(), "skill");
    if (!release.parts.empty()) {
      detail += ", " + countOf(release.parts.size(), "other part");
    }
    detail += release.publisher.empty() ? "" : "; from " + release.publisher;
    if (errors + warnings > 0) {
      detail +=
          fmt::format("; the audit found {} and {}", countOf(errors, "error"), countOf(warnings, "warning"));
    }
    terminal.print(isNew ? publishedVerb(dryRun) + fmt::format(" {} {} ({})", name, release.version, detail)
                         : StyledText(fmt::format("{} {} is already published", name, release.version)));
    list.push_back({{"name", name},
                    {"version", release.version},
                    {"status", isNew ? "published" : "unchanged"},
                    {"skills", release.skills.size()},
                    {"errors", errors},
                    {"warnings", warnings}});
    setUnlessEmpty(list.back(), "publisher", release.publisher);
  }
  terminal.jsonIfWanted(list);
}

void presentImported(Terminal& terminal, const std::vector<ImportedRow>& rows, bool dryRun) {
  Json list = Json::array();
  std::size_t published = 0;
  std::size_t skipped = 0;
  for (const auto& [name, version, isNew, failure, changes, isHeld] : rows) {
    if (failure) {
      ++skipped;
      list.push_back({{"name", name}, {"status", isHeld ? "held" : "skipped"}, {"reason", failure->what()}});
      terminal.warn(fmt::format("{} was {}: {}; {}", name, isHeld ? "held back" : "skipped", failure->what(),
                                failure->hint()));
    } else {
      list.push_back({{"name", name}, {"status", isNew ? "published" : "unchanged"}, {"version", version}});
    }
    if (changes) {
      list.back().update(
          {{"newAccess", changes->gained}, {"findings", changes->findings}, {"patch", changes->patch}});
    }
    if (isNew) {
      ++published;
      terminal.print(publishedVerb(dryRun) + fmt::format(" {} {}", name, version));
    }
  }
  terminal.print(
      fmt::format("{} new, {} unchanged, {} skipped", published, rows.size() - published - skipped, skipped));
  terminal.jsonIfWanted(list);
}

void presentReleaseChanges(Terminal& terminal, const std::string& name, const std::string& version,
                           const ReleaseChanges& changes) {
  terminal.print(styled(Style::Strong, name) +
                 (changes.earlier.empty() ? " " : " " + changes.earlier + " -> ") + version);
  for (const std::string& line : describeAccess(changes.gained, SIZE_MAX)) {
    terminal.print(styled(Style::Warning, "  new access, " + line));
  }
  for (const std::string& finding : changes.findings) {
    terminal.print(styled(Style::Warning, "  " + finding));
  }
  for (const std::string_view line : splitLines(changes.patch)) {
    terminal.print(styled(line.starts_with('+')   ? Style::Good
                          : line.starts_with('-') ? Style::Bad
                                                  : Style::Plain,
                          line));
  }
}

void presentKeyChanges(Terminal& terminal, const std::vector<std::string>& changes) {
  for (const std::string& change : changes) {
    terminal.print("  " + change);
  }
}

void presentRotation(Terminal& terminal, const RotationStatus& status, const std::string& typedFolder,
                     bool dryRun) {
  if (status.waitingFor.empty()) {
    terminal.print(dryRun ? "The keys that are here suffice for this change."
                          : "The change is live. Clients follow it by themselves.");
    return;
  }
  terminal.print(styled(Style::Warning, "The change is not live yet") +
                 fmt::format(": it needs {}.", status.waitingFor));
  terminal.print(fmt::format("Next, whoever has them runs: skills registry sign {} --keys KEYDIR",
                             shellQuote(typedFolder)));
}

void presentRenewal(Terminal& terminal, const Renewal& renewal, const std::string& typedFolder, bool dryRun) {
  terminal.print(fmt::format("Renewed the timestamp, the snapshot and {}. Refresh again before {}.",
                             countOf(renewal.otherRoles, "other role"),
                             formatTime(renewal.timestampExpires)));
  if (renewal.root) {
    presentKeyChanges(terminal, renewal.root->changes);
    presentRotation(terminal, *renewal.root, typedFolder, dryRun);
  }
}

void presentVerifiedRegistry(Terminal& terminal, const RegistryReport& report,
                             const std::vector<std::string>& expiringRoles, Time now) {
  terminal.print(styled(Style::Good, "Verified") +
                 fmt::format(" the registry {}: {}, {}", report.identity.name,
                             countOf(report.plugins, "plugin"), countOf(report.versions, "version")));
  terminal.print("Fingerprint: " + report.identity.fingerprint.hex());
  Table table{.headings = {"ROLE", "EXPIRES", "KEYS"}};
  Json roles = Json::array();
  for (const RoleSummary& role : report.roles) {
    const bool expiring = contains(expiringRoles, role.name);
    if (expiring) {
      terminal.warn(fmt::format("the {} metadata expires in {}: run `skills registry refresh`", role.name,
                                formatDuration(role.expires - now)));
    }
    table.rows.push_back({role.name, formatTime(role.expires),
                          fmt::format("{} of {:.8}", role.threshold, fmt::join(role.keyIds, ", "))});
    roles.push_back({{"role", role.name},
                     {"expires", formatTime(role.expires)},
                     {"expiring", expiring},
                     {"threshold", role.threshold},
                     {"keys", role.keyIds}});
  }
  terminal.print(table);
  terminal.jsonIfWanted({{"name", report.identity.name},
                         {"fingerprint", report.identity.fingerprint.hex()},
                         {"plugins", report.plugins},
                         {"versions", report.versions},
                         {"roles", std::move(roles)}});
}

void presentSite(Terminal& terminal, const Environment& environment, const SiteOptions& options,
                 const SiteSummary& summary) {
  if (terminal.wantsJson()) {
    terminal.json({{"folder", options.output.string()},
                   {"plugins", summary.plugins},
                   {"written", summary.filesWritten},
                   {"removed", summary.filesRemoved},
                   {"dryRun", options.dryRun}});
    return;
  }
  const std::string removed =
      summary.filesRemoved == 0 ? "" : fmt::format(", {} removed", summary.filesRemoved);
  terminal.print(fmt::format("{} a site of {} to {} ({} changed{}).",
                             options.dryRun ? "Would write" : "Wrote", countOf(summary.plugins, "plugin"),
                             environment.display(options.output / "index.html"),
                             countOf(summary.filesWritten, "file"), removed));
}

}  // namespace skills
