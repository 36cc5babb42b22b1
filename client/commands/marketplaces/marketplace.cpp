#include <fmt/format.h>

#include <algorithm>

#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

Command marketplaceAddCommand();

namespace {

ExitCode runMarketplaceList(UserSession& session, const Arguments& /*arguments*/) {
  presentMarketplaces(session.terminal, session.sources().marketplaces());
  return ExitCode::Success;
}

/// One that fails does not hold up the others.
ExitCode runMarketplaceUpdate(UserSession& session, const Arguments& arguments) {
  ExitCode worst = ExitCode::Success;
  std::vector<MarketplaceUpdate> updates;
  const auto& known = session.sources().marketplaces();
  const auto named =
      mapped(arguments.values("NAME"), [&](const auto& name) { return requireMarketplace(known, name); });
  for (const KnownMarketplace& marketplace : named.empty() ? known : named) {
    const std::string& name = marketplace.spec.name;
    if (session.dryRun) {
      presentLine(session.terminal, "Would update " + name);
      continue;
    }
    MarketplaceUpdate& update = updates.emplace_back(MarketplaceUpdate{.name = name});
    try {
      update.plugins = session.sources().refresh(marketplace.spec, CatalogImport::Always).plugins.value_or(0);
    } catch (const Error& error) {
      update.failure = error;
      worst = std::max(worst, error.code());
    }
    presentMarketplaceUpdate(session.terminal, update);
  }
  if (session.terminal.wantsJson()) {
    presentMarketplaceUpdatesAsJson(session.terminal, updates);
  }
  return worst;
}

ExitCode runMarketplaceRemove(UserSession& session, const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.values("NAME");
  const auto& own = session.sources().config().marketplaces;
  for (const std::string& name : names) {
    if (findNamed(own, name)) {
      continue;
    }
    if (requireMarketplace(session.sources().marketplaces(), name).origin ==
        KnownMarketplace::Origin::Starter) {
      throw Error(ExitCode::Refused, "the starter marketplace is built in",
                  "it yields every name to the marketplaces that you add, and a policy can bar it");
    }
    if (findNamed(session.machinePolicy().marketplaces(), name)) {
      throw Error(ExitCode::Refused, name + " comes from this machine's policy",
                  "`skills config` shows its file");
    }
    throw Error(ExitCode::Refused, fmt::format("{} is this project's marketplace, not yours", name),
                "remove it from `marketplaces` in skills.json");
  }
  if (!session.dryRun) {
    updateConfig(session.environment, [&](Config& config) {
      std::erase_if(config.marketplaces,
                    [&](const MarketplaceSpec& spec) { return contains(names, spec.name); });
    });
  }
  presentLine(session.terminal,
              fmt::format("{} {}", session.dryRun ? "Would remove" : "Removed", join(names, ", ")));
  session.terminal.note("Installed plugins stay until you remove them with `skills remove`.");
  return ExitCode::Success;
}

}  // namespace

Command marketplaceCommand() {
  return {.name = "marketplace",
          .aliases = {"marketplaces"},
          .summary = "Add, list, update and remove marketplaces",
          .description =
              "A marketplace is a signed registry, or a git repository or folder of plugins or skills. "
              "With no verb, lists them.",
          .options = {jsonOption()},
          .examples = {{"skills marketplace add wshobson/agents", "Make its plugins available by name"}},
          .run = runMarketplaceList,
          .subcommands = {
              marketplaceAddCommand(),
              {.name = "list",
               .aliases = {"ls"},
               .summary = "List your marketplaces and this project's",
               .options = {jsonOption()},
               .examples = {{"skills marketplace list --json", "See their fingerprints and mirrors too"}},
               .run = runMarketplaceList},
              {.name = "update",
               .summary = "Fetch the newest catalogues",
               .description = "Where that fails, the old copy goes on serving. Installed plugins do not "
                              "change: `skills update` upgrades them.",
               .positionals = {anyNumberOf("NAME", "Only these", Completion::Marketplace)},
               .options = {dryRunOption(), jsonOption()},
               .examples = {{"skills marketplace update", "Get ready to search offline"}},
               .run = runMarketplaceUpdate},
              {.name = "remove",
               .aliases = {"rm"},
               .summary = "Forget marketplaces",
               .positionals = {{.name = "NAME",
                                .count = PositionalSpec::Count::AtLeastOne,
                                .help = "The ones to forget",
                                .completion = Completion::Marketplace}},
               .options = {yesOption(), dryRunOption()},
               .examples = {{"skills marketplace remove acme", "Stop offering its plugins"}},
               .run = runMarketplaceRemove},
          }};
}

}  // namespace skills
