#include "client/commands/command.hpp"

namespace skills {

// Each is defined in a file whose name starts with "registry_".
Command registryInitCommand();
Command registryPublishCommand();
Command registryImportCommand();
Command registryYankCommand();
Command registryRevokeCommand();
Command registryRefreshCommand();
Command registryRotateCommand();
Command registrySignCommand();
Command registryVerifyCommand();
Command registrySiteCommand();

Command registryCommand() {
  Command registry{
      .spec = {
          .name = "registry",
          .summary = "Run a signed registry",
          .description = "A registry is a folder of static files that any web server, object store or shared "
                         "disk can serve. Its index is signed, so none of them needs to be trusted.",
          .examples = {{"skills registry init site --name acme --keys ~/acme-keys", "Make a registry"},
                       {"skills registry publish site ./my-plugin --keys ~/acme-keys", "Release a plugin"}}}};
  registry.subcommands.push_back(registryInitCommand());
  registry.subcommands.push_back(registryPublishCommand());
  registry.subcommands.push_back(registryImportCommand());
  registry.subcommands.push_back(registryYankCommand());
  registry.subcommands.push_back(registryRevokeCommand());
  registry.subcommands.push_back(registryRefreshCommand());
  registry.subcommands.push_back(registryRotateCommand());
  registry.subcommands.push_back(registrySignCommand());
  registry.subcommands.push_back(registryVerifyCommand());
  registry.subcommands.push_back(registrySiteCommand());
  return registry;
}

}  // namespace skills
