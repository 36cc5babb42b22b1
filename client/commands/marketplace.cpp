#include <fmt/format.h>

#include <algorithm>

#include "client/commands/command.hpp"
#include "client/operations/session.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

Command marketplaceAddCommand();

namespace {

using Origin = KnownMarketplace::Origin;

std::string_view nameOfOrigin(Origin origin) {
  if (origin == Origin::Starter) {
    return "built in";
  }
  return origin == Origin::Project ? "project" : "user";
}

ExitCode runMarketplaceList(Session& session, const Arguments& /*arguments*/) {
  Json rows = Json::array();
  Table table{.headings = {"MARKETPLACE", "TRUST", "FROM", "SOURCE"}};
  for (const auto& [spec, origin, trust] : session.sources().marketplaces()) {
    Json row{{"name", spec.name}};
    writeMarketplaceSpec(spec, row);
    row["trust"] = describe(trust);
    row["origin"] = nameOfOrigin(origin);
    rows.push_back(row);
    const std::string mirrors = spec.mirrors.empty() ? "" : " and " + countOf(spec.mirrors.size(), "mirror");
    table.rows.push_back({styled(Style::Strong, spec.name), describe(trust), nameOfOrigin(origin),
                          origin == Origin::Starter ? "-" : spec.source + mirrors});
  }
  if (session.json) {
    session.terminal.json(rows);
  } else {
    session.terminal.print(table);
  }
  return ExitCode::Success;
}

std::vector<KnownMarketplace> chosenMarketplaces(Sources& sources, const std::vector<std::string>& names) {
  std::vector<KnownMarketplace> chosen;
  chosen.reserve(names.size());
  for (const std::string& name : names) {
    chosen.push_back(requireMarketplace(sources.marketplaces(), name));
  }
  return names.empty() ? sources.marketplaces() : chosen;
}

/// One that fails does not hold up the others.
ExitCode runMarketplaceUpdate(Session& session, const Arguments& arguments) {
  ExitCode worst = ExitCode::Success;
  Json rows = Json::array();
  for (const KnownMarketplace& marketplace :
       chosenMarketplaces(session.sources(), arguments.values("NAME"))) {
    const std::string& name = marketplace.spec.name;
    if (session.dryRun) {
      session.terminal.print("Would update " + name);
      continue;
    }
    try {
      const auto plugins =
          session.sources().refresh(marketplace.spec, CatalogImport::Always).plugins.value_or(0);
      session.terminal.print(styled(Style::Strong, name) + " is up to date: " + countOf(plugins, "plugin"));
      rows.push_back({{"name", name}, {"status", "current"}, {"plugins", plugins}});
    } catch (const Error& error) {
      session.terminal.error(error);
      rows.push_back({{"name", name}, {"status", "failed"}, {"error", error.what()}});
      worst = std::max(worst, error.code());
    }
  }
  if (session.json) {
    session.terminal.json(rows);
  }
  return worst;
}

ExitCode runMarketplaceRemove(Session& session, const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.values("NAME");
  const auto& own = session.sources().config().marketplaces;
  for (const std::string& name : names) {
    if (findIf(own, [&](const MarketplaceSpec& spec) { return spec.name == name; })) {
      continue;
    }
    if (requireMarketplace(session.sources().marketplaces(), name).origin == Origin::Starter) {
      throw Error(ExitCode::Refused, "the starter marketplace is built in",
                  "it yields every name to the marketplaces that you add, and a policy can bar it");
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
  session.terminal.print(
      fmt::format("{} {}", session.dryRun ? "Would remove" : "Removed", join(names, ", ")));
  session.terminal.note("Installed plugins stay until you remove them with `skills remove`.");
  return ExitCode::Success;
}

PositionalSpec marketplaceNames(PositionalSpec::Count count, std::string help) {
  return {.name = "NAME", .count = count, .help = std::move(help), .completion = Completion::Marketplace};
}

}  // namespace

Command marketplaceCommand() {
  return {
      .spec = {.name = "marketplace",
               .aliases = {"marketplaces"},
               .summary = "Add, list, update and remove marketplaces",
               .description = "A marketplace is a signed registry, or a git repository or folder with a "
                              "`marketplace.json`. With no verb, lists them.",
               .options = {jsonOption()},
               .examples = {{"skills marketplace add wshobson/agents",
                             "Make its plugins available by name"}}},
      .run = runMarketplaceList,
      .subcommands = {
          marketplaceAddCommand(),
          {.spec = {.name = "list",
                    .aliases = {"ls"},
                    .summary = "List your marketplaces and this project's",
                    .options = {jsonOption()},
                    .examples = {{"skills marketplace list --json",
                                  "See their fingerprints and mirrors too"}}},
           .run = runMarketplaceList},
          {.spec = {.name = "update",
                    .summary = "Fetch the newest catalogues",
                    .description = "Where that fails, the old copy goes on serving. Installed plugins do not "
                                   "change: `skills update` upgrades them.",
                    .positionals = {marketplaceNames(PositionalSpec::Count::Any, "Only these")},
                    .options = {dryRunOption(), jsonOption()},
                    .examples = {{"skills marketplace update", "Get ready to search offline"}}},
           .run = runMarketplaceUpdate},
          {.spec = {.name = "remove",
                    .aliases = {"rm"},
                    .summary = "Forget marketplaces",
                    .positionals = {marketplaceNames(PositionalSpec::Count::AtLeastOne,
                                                     "The ones to forget")},
                    .options = {yesOption(), dryRunOption()},
                    .examples = {{"skills marketplace remove acme", "Stop offering its plugins"}}},
           .run = runMarketplaceRemove},
      }};
}

}  // namespace skills
