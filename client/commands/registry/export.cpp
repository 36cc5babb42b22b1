#include "index/export/export.hpp"

#include "client/commands/command.hpp"
#include "client/commands/registry/output_options.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/export.hpp"

namespace skills {
namespace {

ExitCode runExport(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const ExportOptions options{.registry = localPathOf(arguments, "DIR", environment),
                              .output = localPathOf(arguments, "out", environment),
                              .url = publicUrlOf(arguments),
                              .scratchFolder = environment.cacheFolder(),
                              .now = currentTime(),
                              .dryRun = session.dryRun};
  presentExport(session.terminal, environment, options, exportRegistry(options, session.terminal));
  return ExitCode::Success;
}

}  // namespace

Command registryExportCommand() {
  return {.name = "export",
          .summary = "Write a registry in the forms that other tools install from",
          .description =
              "It verifies the newest good release of each plugin, and writes a marketplace for Claude Code, "
              "Codex and Copilot, and a well-known index for `npx skills`. Those tools check no signature. "
              "Run it again after each release or revocation.",
          .positionals = {registryFolder()},
          .options = {outputFolderOption("FOLDER", "The folder to write to, such as a git checkout"),
                      valueOption("url", "URL", "The web address that will serve FOLDER, for `npx skills`"),
                      dryRunOption(), jsonOption()},
          .examples = {{"skills registry export ./registry --out ./plugins --url https://plugins.example.com",
                        "Serve people who do not use skills"}},
          .run = runExport};
}

}  // namespace skills
