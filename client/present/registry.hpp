#pragma once

#include <optional>
#include <string>
#include <vector>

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
};

struct ImportedRow {
  std::string name;
  std::string version;
  bool isNew = false;
  std::optional<Error> failure;
};

void presentNewRegistry(Terminal& terminal, const Environment& environment, const PublisherOptions& options,
                        const CreatedRegistry& registry);
void presentPublished(Terminal& terminal, const std::vector<PublishedRow>& rows, bool dryRun);
void presentImported(Terminal& terminal, const std::vector<ImportedRow>& rows, bool dryRun);
void presentKeyChanges(Terminal& terminal, const std::vector<std::string>& changes);
void presentRotation(Terminal& terminal, const RotationStatus& status, const std::string& typedFolder,
                     bool dryRun);
void presentRenewal(Terminal& terminal, const Renewal& renewal, const std::string& typedFolder, bool dryRun);
void presentVerifiedRegistry(Terminal& terminal, const RegistryReport& report,
                             const std::vector<std::string>& expiringRoles, Time now);
void presentSite(Terminal& terminal, const Environment& environment, const SiteOptions& options,
                 const SiteSummary& summary);

}  // namespace skills
