#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/ui/terminal.hpp"
#include "index/local_registry.hpp"
#include "index/maintenance.hpp"
#include "index/site/site.hpp"

/// The results of the `registry` commands. Paths as the user typed them go into the commands that are
/// suggested next.
namespace skills {

struct CreatedRegistry {
  std::string name;
  std::string fingerprint;
  std::string typedFolder;
  std::string typedKeys;
};

struct PublishedRow {
  std::string name;
  PublishedVersion release;
  bool isNew = false;
  /// Set in place of `release`, for a change to what was published.
  std::vector<std::string> lines;
};

/// How a release differs from an earlier one, or from nothing.
struct ReleaseChanges {
  std::string earlier;  ///< Its version.
  PluginAccess gained;
  std::vector<std::string> findings;
  std::string patch;
};

struct ImportedRow {
  std::string name;
  std::string version;
  bool isNew = false;
  std::optional<Error> failure;
  std::optional<ReleaseChanges> changes;
  bool isHeld = false;
};

void presentNewRegistry(Terminal& terminal, const Environment& environment, const PublisherOptions& options,
                        const CreatedRegistry& registry);
void presentPublished(Terminal& terminal, const std::vector<PublishedRow>& rows, bool dryRun);
void presentImported(Terminal& terminal, const std::vector<ImportedRow>& rows, bool dryRun);
void presentReleaseChanges(Terminal& terminal, const std::string& name, const std::string& version,
                           const ReleaseChanges& changes);
void presentKeyChanges(Terminal& terminal, const std::vector<std::string>& changes);
void presentRotation(Terminal& terminal, const RotationStatus& status, const std::string& typedFolder,
                     bool dryRun);
void presentRenewal(Terminal& terminal, const Renewal& renewal, const std::string& typedFolder, bool dryRun);
void presentVerifiedRegistry(Terminal& terminal, const RegistryReport& report,
                             const std::vector<std::string>& expiringRoles, Time now);
void presentSite(Terminal& terminal, const Environment& environment, const SiteOptions& options,
                 const SiteSummary& summary);

}  // namespace skills
