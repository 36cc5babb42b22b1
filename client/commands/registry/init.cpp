#include <fmt/format.h>

#include "client/commands/registry/publishing.hpp"
#include "client/operations/session.hpp"
#include "client/present/registry.hpp"

namespace skills {
namespace {

constexpr std::uint64_t mostRootKeys = 100;

int keyCount(const Arguments& arguments, std::string_view option) {
  const std::uint64_t count = arguments.count(option, 1);
  if (count > mostRootKeys) {
    throw Error(ExitCode::Usage, fmt::format("--{} is too large", option),
                fmt::format("give at most {}", mostRootKeys));
  }
  return static_cast<int>(count);
}

ExitCode runRegistryInit(Session& session, const Arguments& arguments) {
  const NewRegistry registry{arguments.required("name"), keyCount(arguments, "root-keys"),
                             keyCount(arguments, "threshold")};
  const PublisherOptions options = publisherOptions(session, arguments);
  const std::string fingerprint = createRegistry(options, registry).hex();
  presentNewRegistry(session.terminal, session.environment, options,
                     {registry.name, fingerprint, arguments.required("DIR"), arguments.required("keys")});
  return ExitCode::Success;
}

}  // namespace

Command registryInitCommand() {
  OptionSpec name = valueOption("name", "NAME", "What users will call it, as in plugin@NAME");
  name.required = true;
  return {
      .spec = {.name = "init",
               .summary = "Make an empty registry and its keys",
               .description =
                   "Prints the fingerprint that users pin. Publishing needs the plugins, snapshot and "
                   "timestamp keys; the root and targets keys can stay offline.",
               .positionals = {registryFolder()},
               .options = {name, keysOption(), encryptOption(), expiresOption(),
                           valueOption("root-keys", "N", "Make N root keys, for several holders"),
                           valueOption("threshold", "N", "How many root keys a change of keys needs"),
                           dryRunOption(), jsonOption()},
               .examples =
                   {{"skills registry init site --name acme --keys ~/acme-keys", "Make a registry"},
                    {"skills registry init site --name acme --keys ~/acme-keys --root-keys 3 --threshold 2",
                     "Make one whose keys only two of three people can change"}}},
      .run = runRegistryInit};
}

}  // namespace skills
