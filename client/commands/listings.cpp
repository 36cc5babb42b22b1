#include "client/commands/listings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/session.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

PositionalSpec searchWords() {
  return {.name = "WORD",
          .count = PositionalSpec::Count::Any,
          .help = "What to look for in names, skills, keywords and descriptions"};
}

std::vector<OptionSpec> searchOptions() {
  return {valueOption("category", "NAME", "Show only this category"),
          valueOption("marketplace", "NAME", "Look only in this marketplace", Completion::Marketplace),
          valueOption("limit", "N", "Show at most N results (default 20, or 1000 with no words)"),
          offlineOption(), jsonOption()};
}

ListingQuery listingQueryOf(const Arguments& arguments) {
  constexpr std::uint64_t largestLimit = 100'000'000;
  const std::string words = join(arguments.values("WORD"), " ");
  return {.words = words,
          .category = arguments.value("category").value_or(""),
          .marketplace = arguments.value("marketplace").value_or(""),
          .limit = std::min(arguments.count("limit", words.empty() ? 1000 : 20), largestLimit)};
}

std::vector<Listing> searchMarketplaces(Session& session, ListingQuery query) {
  const std::size_t limit = query.limit++;
  std::vector<Listing> listings = session.sources().search(query);
  if (listings.size() > limit) {
    listings.resize(limit);
    session.terminal.note(fmt::format("These are the first {}; --limit shows more.", limit));
  }
  return listings;
}

Json listingsToJson(const std::vector<Listing>& listings) {
  Json rows = Json::array();
  for (const Listing& listing : listings) {
    rows.push_back({{"name", listing.name},
                    {"version", listing.version.empty() ? Json() : Json(listing.version)},
                    {"description", listing.description},
                    {"marketplace", listing.marketplace},
                    {"skills", listing.skills},
                    {"category", listing.category.empty() ? Json() : Json(listing.category)},
                    {"trust", describe(listing.trust)}});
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

}  // namespace skills
