#include "client/commands/command.hpp"

namespace skills {

// Each is defined beside this file.
Command registryInitCommand();
Command registryPublishCommand();
Command registrySubmitCommand();
Command registryReviewCommand();
Command registryDeprecateCommand();
Command registryImportCommand();
Command registryYankCommand();
Command registryRevokeCommand();
Command registryRefreshCommand();
Command registryRotateCommand();
Command registrySignCommand();
Command registryVerifyCommand();
Command registrySiteCommand();
Command registryExportCommand();

Command registryCommand() {
  return {.name = "registry",
          .summary = "Run a signed registry",
          .description =
              "A registry is a folder of static files that any web server, object store or shared disk can "
              "serve. Its index is signed, so none of them needs to be trusted.",
          .examples = {{"skills registry init site --name acme --keys ~/acme-keys", "Make a registry"},
                       {"skills registry publish site ./my-plugin --keys ~/acme-keys", "Release a plugin"}},
          .subcommands = {registryInitCommand(), registryPublishCommand(), registrySubmitCommand(),
                          registryImportCommand(), registryReviewCommand(), registryDeprecateCommand(),
                          registryYankCommand(), registryRevokeCommand(), registryRefreshCommand(),
                          registryRotateCommand(), registrySignCommand(), registryVerifyCommand(),
                          registrySiteCommand(), registryExportCommand()}};
}

}  // namespace skills
