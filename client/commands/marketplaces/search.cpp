#include <fmt/format.h>

#include <algorithm>

#include "client/browse/browser.hpp"
#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "client/sources/web/public_directory.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

PositionalSpec searchWords() {
  return anyNumberOf("WORD", "What to look for in the names and descriptions of plugins and their parts");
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

/// Says so on stderr if the limit left some out.
std::vector<Listing> searchMarketplaces(UserSession& session, ListingQuery query) {
  const std::size_t limit = query.limit++;
  std::vector<Listing> listings = session.sources().search(query);
  if (listings.size() > limit) {
    listings.resize(limit);
    session.terminal.note(fmt::format("These are the first {}; --limit shows more.", limit));
  }
  return listings;
}

std::string explainNoResult(Sources& sources, const ListingQuery& query) {
  if (!query.category.empty()) {
    const std::vector<std::string> categories = sources.categories();
    if (!findIf(categories,
                [&](const std::string& name) { return equalsIgnoringCase(name, query.category); })) {
      return fmt::format("There is no category `{}`. The categories are: {}.", query.category,
                         categories.empty() ? "none" : join(categories, ", "));
    }
  }
  return fmt::format("Nothing matches in {}. `skills find` also asks the public directory.",
                     query.marketplace.empty()
                         ? foldedList(mapped(sources.marketplaces(),
                                             [](const KnownMarketplace& known) { return known.spec.name; }),
                                      5)
                         : query.marketplace);
}

ExitCode runSearch(UserSession& session, const Arguments& arguments) {
  const ListingQuery query = listingQueryOf(arguments);
  std::vector<Listing> listings = searchMarketplaces(session, query);
  const bool suggests = query.marketplace.empty() && query.category.empty();
  const bool offersMore =
      suggests && !listings.empty() && !session.terminal.wantsJson() && hasOnlyStarter(session);
  while (listings.empty()) {
    session.sources().requireAllSearched();
    if (session.terminal.wantsJson()) {
      break;
    }
    session.terminal.note(explainNoResult(session.sources(), query));
    if (!suggests || !suggestMarketplaces(session, query.words)) {
      break;
    }
    listings = searchMarketplaces(session, query);
  }
  presentListings(session.terminal, listings, {});
  if (offersMore) {
    session.terminal.note("You have only the starter marketplace.");
    if (suggestMarketplaces(session, query.words)) {
      presentListings(session.terminal, searchMarketplaces(session, query), {});
    }
  }
  return ExitCode::Success;
}

/// Empty if the public directory may be asked.
std::string whyNotAsked(UserSession& session, const ListingQuery& query) {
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

ExitCode runFind(UserSession& session, const Arguments& arguments) {
  const ListingQuery query = listingQueryOf(arguments);
  const std::vector<Listing> listings = searchMarketplaces(session, query);
  std::vector<DirectoryHit> hits;
  if (const std::string reason = whyNotAsked(session, query); !reason.empty()) {
    session.terminal.note(fmt::format("The public directory was not asked: {}.", reason));
  } else {
    session.terminal.note(fmt::format("Also asking the public directory at {}",
                                      displayUrl(publicDirectoryUrl(session.environment))));
    try {
      hits = searchPublicDirectory(query, arguments.value("owner").value_or(""), session.environment,
                                   session.terminal);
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
    if (!session.terminal.wantsJson()) {
      session.terminal.note("Nothing matches. Try fewer or other words.");
    }
  }
  presentListings(session.terminal, listings, hits);
  return ExitCode::Success;
}

ExitCode runBrowse(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const bool hasScope = arguments.has("dir") || findProjectScope(environment);
  const Scope scope = hasScope ? scopeOf(arguments, environment) : globalScope(environment);
  const auto agents = expandAgents(arguments.values("agent"), scope, environment);
  if (!session.terminal.interactive() || !session.terminal.columns()) {
    throw Error(ExitCode::Usage, "`skills browse` needs a terminal",
                "in a script, use `skills search`, `skills info` and `skills add`");
  }
  browse(session, {.scope = scope,
                   .query = {.words = join(arguments.values("WORD"), " "),
                             .category = arguments.value("category").value_or(""),
                             .marketplace = arguments.value("marketplace").value_or("")},
                   .agents = agents});
  return ExitCode::Success;
}

}  // namespace

Command searchCommand() {
  return {.name = "search",
          .aliases = {"s"},
          .summary = "Search your marketplaces",
          .description =
              "The best matches come first. Each marketplace's catalogue is brought up to date and searched "
              "on this machine, so the words never leave it. With no words, plugins are listed by name. "
              "Until you add a marketplace, and if nothing matches, it offers well-known ones.",
          .positionals = {searchWords()},
          .options = searchOptions(),
          .examples = {{"skills search audit", "Find plugins about audits"},
                       {"skills search --marketplace starter --json", "List one marketplace for a script"}},
          .run = runSearch};
}

Command findCommand() {
  std::vector<OptionSpec> options = searchOptions();
  options.insert(
      options.begin(),
      valueOption("owner", "OWNER", "In the public directory, show only this GitHub owner's skills"));
  return {.name = "find",
          .aliases = {"f"},
          .summary = "Search your marketplaces, then the public directory",
          .description =
              "As `search`, but the words are also sent to the public directory that `npx skills find` asks, "
              "or to the one that `SKILLS_API_URL` names. `--offline`, `skills config set publicDirectory "
              "false` or a policy turns that off.",
          .positionals = {searchWords()},
          .options = options,
          .examples = {{"skills find react testing", "Look everywhere"},
                       {"skills find deploy --owner vercel-labs", "Look among one owner's skills"}},
          .run = runFind};
}

Command browseCommand() {
  OptionSpec agents = agentOption();
  agents.help = "Install for these agents";
  return {.name = "browse",
          .summary = "Search, preview, install and upgrade plugins in a full-screen view",
          .description =
              "Type to search, tick plugins with Space, and press Enter to see the plan. Nothing changes "
              "until you confirm it. Outside a git repository, it works on the global scope.",
          .positionals = {anyNumberOf("WORD", "Start with this search")},
          .options = {globalOption(), folderOption(), agents,
                      valueOption("category", "NAME", "Start with only this category"),
                      valueOption("marketplace", "NAME", "Start with only this marketplace",
                                  Completion::Marketplace),
                      offlineOption(), dryRunOption()},
          .examples = {{"skills browse", "Look through every marketplace"},
                       {"skills browse pdf -g -a claude-code", "Find a plugin to install for all projects"}},
          .run = runBrowse};
}

}  // namespace skills
