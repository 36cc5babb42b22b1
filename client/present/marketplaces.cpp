#include <fmt/format.h>

#include "client/present/setup.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json listingsToJson(const std::vector<Listing>& listings, const std::vector<DirectoryHit>& hits) {
  Json rows = Json::array();
  for (const Listing& listing : listings) {
    rows.push_back({{"name", listing.name},
                    {"version", textOrNull(listing.version)},
                    {"description", listing.description},
                    {"marketplace", listing.marketplace},
                    {"skills", listing.skills},
                    {"category", textOrNull(listing.category)},
                    {"trust", describe(listing.trust)}});
  }
  for (const DirectoryHit& hit : hits) {
    rows.push_back({{"name", hit.name},
                    {"version", nullptr},
                    {"description", ""},
                    {"marketplace", nullptr},
                    {"skills", Json::array({hit.name})},
                    {"source", hit.source},
                    {"installs", hit.installs},
                    {"url", hit.page}});
  }
  return rows;
}

Table listingsToTable(const std::vector<Listing>& listings) {
  Table table{.headings = {"PLUGIN", "VERSION", "SKILLS", "TRUST", "DESCRIPTION"}};
  for (const Listing& listing : listings) {
    table.rows.push_back(
        {styled(Style::Strong, shorten(listing.name, 64)) + styled(Style::Faint, "@" + listing.marketplace),
         listing.version.empty() ? "-" : shorten(listing.version, 20),
         listing.skills.empty() ? "-" : std::to_string(listing.skills.size()),
         styled(listing.trust == Trust::Signed ? Style::Good : Style::Plain, describe(listing.trust)),
         shorten(printableLine(listing.description), 160)});
  }
  return table;
}

std::string describeInstalls(std::uint64_t installs) {
  if (installs < 1000) {
    return countOf(installs, "install");
  }
  const bool millions = installs >= 999'950;
  const std::string number = fmt::format("{:.1f}", static_cast<double>(installs) / (millions ? 1e6 : 1e3));
  return fmt::format("{}{} installs", replaceAll(number, ".0", ""), millions ? 'M' : 'K');
}

std::string_view nameOfOrigin(KnownMarketplace::Origin origin) {
  if (origin == KnownMarketplace::Origin::Starter) {
    return "built in";
  }
  return origin == KnownMarketplace::Origin::Project ? "project" : "user";
}

Json marketplaceToJson(const MarketplaceSpec& spec, Trust trust) {
  Json row{{"name", spec.name}};
  writeMarketplaceSpec(spec, row);
  row["trust"] = describe(trust);
  return row;
}

Json addedToJson(const AddedMarketplace& added) {
  Json row = marketplaceToJson(added.spec, trustOf(added.spec));
  row["plugins"] = added.summary.plugins ? Json(*added.summary.plugins) : Json();
  return row;
}

void printAdded(Terminal& terminal, const AddedMarketplace& added, bool dryRun) {
  const auto& [spec, summary] = added;
  terminal.print(StyledText(dryRun ? "Would add " : "Added ") + styled(Style::Strong, spec.name) +
                 fmt::format(" from {} ({}{})", spec.source, describe(trustOf(spec)),
                             summary.plugins ? ", " + countOf(*summary.plugins, "plugin") : ""));
}

}  // namespace

void presentListings(Terminal& terminal, const std::vector<Listing>& listings,
                     const std::vector<DirectoryHit>& hits) {
  if (terminal.wantsJson()) {
    terminal.json(listingsToJson(listings, hits));
    return;
  }
  if (!listings.empty()) {
    terminal.print(listingsToTable(listings));
  }
  if (hits.empty()) {
    return;
  }
  Table table{.headings = {"PUBLIC DIRECTORY (NOT SIGNED)", "POPULARITY", "PAGE"}};
  for (const DirectoryHit& hit : hits) {
    table.rows.push_back(
        {styled(Style::Strong, shellQuote(hit.source)), describeInstalls(hit.installs), hit.page});
  }
  if (!listings.empty()) {
    terminal.print();
  }
  terminal.print(table);
  terminal.note("Look at one with `skills info SOURCE`, and install it with `skills add SOURCE`.");
}

void presentMarketplaces(Terminal& terminal, const std::vector<KnownMarketplace>& marketplaces) {
  Json rows = Json::array();
  Table table{.headings = {"MARKETPLACE", "TRUST", "FROM", "SOURCE"}};
  for (const auto& [spec, origin, trust] : marketplaces) {
    rows.push_back(marketplaceToJson(spec, trust));
    rows.back()["origin"] = nameOfOrigin(origin);
    const std::string mirrors = spec.mirrors.empty() ? "" : " and " + countOf(spec.mirrors.size(), "mirror");
    table.rows.push_back({styled(Style::Strong, spec.name), describe(trust), nameOfOrigin(origin),
                          origin == KnownMarketplace::Origin::Starter ? "-" : spec.source + mirrors});
  }
  if (terminal.wantsJson()) {
    terminal.json(rows);
  } else {
    terminal.print(table);
  }
}

void presentAddedMarketplace(Terminal& terminal, const AddedMarketplace& added, bool dryRun) {
  if (terminal.wantsJson()) {
    terminal.json(addedToJson(added));
    return;
  }
  printAdded(terminal, added, dryRun);
  if (!dryRun) {
    terminal.note(fmt::format("See its plugins with `skills search --marketplace {}`.", added.spec.name));
  }
}

void presentImportedMarketplaces(Terminal& terminal, const std::vector<AddedMarketplace>& added,
                                 const std::vector<std::string>& commands, bool dryRun) {
  if (terminal.wantsJson()) {
    terminal.json({{"marketplaces", mapped(added, addedToJson)}, {"commands", commands}});
    return;
  }
  for (const AddedMarketplace& each : added) {
    printAdded(terminal, each, dryRun);
  }
  if (!commands.empty()) {
    terminal.print("To install the plugins that Claude Code has from them:");
    for (const std::string& command : commands) {
      terminal.print("  " + command);
    }
    terminal.print("Then remove each with `claude plugin uninstall`, as its copy wins over ours.");
  }
}

void presentMarketplaceUpdate(Terminal& terminal, const MarketplaceUpdate& update) {
  if (update.failure) {
    terminal.error(*update.failure);
  } else {
    terminal.print(styled(Style::Strong, update.name) +
                   " is up to date: " + countOf(update.plugins, "plugin"));
  }
}

void presentMarketplaceUpdatesAsJson(Terminal& terminal, const std::vector<MarketplaceUpdate>& updates) {
  Json rows = Json::array();
  for (const auto& [name, plugins, failure] : updates) {
    rows.push_back(failure ? Json{{"name", name}, {"status", "failed"}, {"error", failure->what()}}
                           : Json{{"name", name}, {"status", "current"}, {"plugins", plugins}});
  }
  terminal.json(rows);
}

}  // namespace skills
