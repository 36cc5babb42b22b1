#include <fmt/format.h>

#include "client/commands/listings.hpp"
#include "client/operations/session.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string explainNoResult(Sources& sources, const ListingQuery& query) {
  if (!query.category.empty()) {
    const std::vector<std::string> categories = sources.categories();
    if (!findIf(categories,
                [&](const std::string& name) { return equalsIgnoringCase(name, query.category); })) {
      return fmt::format("There is no category `{}`. The categories are: {}.", query.category,
                         categories.empty() ? "none" : join(categories, ", "));
    }
  }
  return sources.marketplaces().size() > 1 ? "Nothing matches. `skills find` also asks the public directory."
                                           : "Nothing matches in the starter marketplace. Add another with "
                                             "`skills marketplace add SOURCE`, "
                                             "or ask the public directory with `skills find`.";
}

ExitCode runSearch(Session& session, const Arguments& arguments) {
  const ListingQuery query = listingQueryOf(arguments);
  const std::vector<Listing> listings = searchMarketplaces(session, query);
  if (listings.empty()) {
    session.sources().requireAllSearched();
  }
  if (session.json) {
    session.terminal.json(listingsToJson(listings));
  } else if (listings.empty()) {
    session.terminal.note(explainNoResult(session.sources(), query));
  } else {
    session.terminal.print(listingsToTable(listings));
  }
  return ExitCode::Success;
}

}  // namespace

Command searchCommand() {
  return {
      .spec = {.name = "search",
               .aliases = {"s"},
               .summary = "Search your marketplaces",
               .description =
                   "The best matches come first. Each marketplace's catalogue is brought up to date "
                   "and searched on this machine, so the words never leave it. With no words, "
                   "plugins are listed by name.",
               .positionals = {searchWords()},
               .options = searchOptions(),
               .examples = {{"skills search audit", "Find plugins about audits"},
                            {"skills search --marketplace starter --json",
                             "List one marketplace for a script"}}},
      .run = runSearch,
  };
}

}  // namespace skills
