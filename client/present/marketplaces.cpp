#include <fmt/format.h>

#include <algorithm>
#include <array>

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
                    {"trust", describe(listing.trust)},
                    {"matched", listing.matched}});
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

std::string_view markOf(Trust trust) {
  constexpr std::array marks{"✓", "#", "=", "~"};
  return marks.at(static_cast<std::size_t>(trust));
}

/// A skill that is named as its plugin says nothing new.
std::vector<std::string> matchesToShow(const Listing& listing) {
  return filtered(listing.matched, [&](const std::string& name) { return name != listing.name; });
}

Table listingsToTable(const std::vector<Listing>& listings) {
  const bool showsMatches =
      std::ranges::any_of(listings, [](const Listing& each) { return !matchesToShow(each).empty(); });
  Table table{.headings = {"PLUGIN", "VERSION", "SKILLS", "DESCRIPTION"}};
  if (showsMatches) {
    table.headings.insert(table.headings.end() - 1, "MATCH");
  }
  for (const Listing& listing : listings) {
    auto& row = table.rows.emplace_back(std::vector<StyledText>{
        styled(Style::Strong, shorten(listing.name, 64)) + styled(Style::Faint, "@" + listing.marketplace) +
            " " + styled(listing.trust == Trust::Signed ? Style::Good : Style::Faint, markOf(listing.trust)),
        listing.version.empty() ? "-" : shorten(listing.version, 20),
        listing.skills.empty() ? "-" : std::to_string(listing.skills.size()),
        shorten(printableLine(listing.description), 160)});
    if (const std::vector<std::string> matches = matchesToShow(listing); showsMatches) {
      row.insert(row.end() - 1,
                 matches.empty() ? "-"
                                 : shorten(matches.front(), 36) +
                                       (matches.size() > 1 ? fmt::format(" +{}", matches.size() - 1) : ""));
    }
  }
  return table;
}

std::string legendOf(const std::vector<Listing>& listings) {
  std::vector<std::string> marks;
  for (const Listing& listing : listings) {
    addOnce(marks, fmt::format("{} {}", markOf(listing.trust), describe(listing.trust)));
  }
  return join(marks, "   ");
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
  return origin == KnownMarketplace::Origin::Project  ? "project"
         : origin == KnownMarketplace::Origin::Policy ? "policy"
                                                      : "user";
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
  const auto& [spec, summary, listings] = added;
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
    terminal.say(styled(Style::Faint, legendOf(listings)));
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

void presentSuggestions(Terminal& terminal, const std::vector<SuggestedSource>& suggestions) {
  if (suggestions.empty()) {
    return;
  }
  terminal.note("These are well known. Add one with `skills marketplace add SOURCE`:");
  for (const SuggestedSource& suggestion : suggestions) {
    terminal.say(styled(Style::Strong, fmt::format("  {:36}", suggestion.source)) +
                 std::string(suggestion.holds));
  }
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
  for (const Listing& listing : added.listings) {
    const bool isOneSkill = listing.skills.empty() || listing.skills == std::vector{listing.name};
    terminal.say("  " + listing.name +
                 styled(Style::Faint, isOneSkill ? "" : ": " + foldedList(listing.skills, 6)));
  }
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
