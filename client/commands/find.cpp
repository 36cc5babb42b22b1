#include <fmt/format.h>

#include "client/commands/listings.hpp"
#include "client/operations/session.hpp"
#include "client/sources/web/public_directory.hpp"
#include "support/http/http.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Empty if it may be asked.
std::string whyNotAsked(Session& session, const ListingQuery& query) {
  if (session.offline) {
    return "the command is offline";
  }
  if (!session.sources().config().publicDirectory) {
    return "`publicDirectory` is off in your config";
  }
  if (!session.policy().allowsPublicDirectory()) {
    return "policy forbids it";
  }
  if (!query.marketplace.empty() || !query.category.empty()) {
    return "it has no categories or marketplaces";
  }
  return query.words.empty() ? "it needs words to look for" : "";
}

std::string describeInstalls(std::uint64_t installs) {
  if (installs < 1000) {
    return countOf(installs, "install");
  }
  const bool millions = installs >= 999'950;
  const std::string number = fmt::format("{:.1f}", static_cast<double>(installs) / (millions ? 1e6 : 1e3));
  return fmt::format("{}{} installs", replaceAll(number, ".0", ""), millions ? 'M' : 'K');
}

void printFoundJson(Terminal& terminal, const std::vector<Listing>& listings,
                    const std::vector<DirectoryHit>& hits) {
  Json rows = listingsToJson(listings);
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
  terminal.json(rows);
}

void printFoundTables(Terminal& terminal, const std::vector<Listing>& listings,
                      const std::vector<DirectoryHit>& hits) {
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

ExitCode runFind(Session& session, const Arguments& arguments) {
  const ListingQuery query = listingQueryOf(arguments);
  const std::vector<Listing> listings = searchMarketplaces(session, query);
  std::vector<DirectoryHit> hits;
  if (const std::string reason = whyNotAsked(session, query); !reason.empty()) {
    session.terminal.note(fmt::format("The public directory was not asked: {}.", reason));
  } else {
    session.terminal.note(fmt::format("Also asking the public directory at {}",
                                      displayUrl(publicDirectoryUrl(session.environment))));
    try {
      hits = searchPublicDirectory({query.words, arguments.value("owner").value_or(""), query.limit},
                                   session.environment, session.terminal);
    } catch (const Error& error) {
      // With nothing else to show, silence would read as "there is no such skill".
      if (listings.empty()) {
        throw Error(ExitCode::Failed, fmt::format("the public directory: {}", error.what()), error.hint());
      }
      session.terminal.warn(error.within("the public directory").what());
    }
  }
  if (listings.empty() && hits.empty()) {
    session.sources().requireAllSearched();
  }
  if (session.json) {
    printFoundJson(session.terminal, listings, hits);
  } else if (listings.empty() && hits.empty()) {
    session.terminal.note("Nothing matches. Try fewer or other words.");
  } else {
    printFoundTables(session.terminal, listings, hits);
  }
  return ExitCode::Success;
}

}  // namespace

Command findCommand() {
  std::vector<OptionSpec> options = searchOptions();
  options.insert(
      options.begin(),
      valueOption("owner", "OWNER", "In the public directory, show only this GitHub owner's skills"));
  return {
      .spec = {.name = "find",
               .aliases = {"f"},
               .summary = "Search your marketplaces, then the public directory",
               .description =
                   "As `search`, but the words are also sent to the public directory that "
                   "`npx skills find` asks, or to the one that `SKILLS_API_URL` names. `--offline`, "
                   "`skills config set publicDirectory false` or a policy turns that off.",
               .positionals = {searchWords()},
               .options = options,
               .examples = {{"skills find react testing", "Look everywhere"},
                            {"skills find deploy --owner vercel-labs", "Look among one owner's skills"}}},
      .run = runFind,
  };
}

}  // namespace skills
