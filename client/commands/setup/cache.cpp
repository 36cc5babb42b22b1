#include <fmt/format.h>

#include "cache/store.hpp"
#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "client/sources/config.hpp"

namespace skills {
namespace {

using CacheItems = std::vector<CacheItem>;

constexpr auto defaultAge = "30d";

/// Removes `doomed` and reports it, or under `--dry-run` only reports it.
void removeItems(UserSession& session, CacheStore& store, const CacheItems& doomed) {
  CacheItems removed;
  for (const CacheItem& item : doomed) {
    if (session.dryRun || store.remove(item)) {
      removed.push_back(item);
    } else {
      session.terminal.warn(fmt::format("kept {}: another command is using it", item.name()));
    }
  }
  if (!session.dryRun) {
    store.forgetRemoved();
  }
  presentRemovedFromCache(session.terminal, removed, session.dryRun);
}

ExitCode runCacheList(UserSession& session, const Arguments& /*arguments*/) {
  // The JSON does not hold the limit, so a damaged config must not stop it.
  const std::uint64_t maxBytes =
      session.terminal.wantsJson() ? 0 : loadConfig(session.environment).cacheBytes;
  presentCache(session.terminal, session.environment, CacheStore(session.environment.cacheFolder()).items(),
               maxBytes);
  return ExitCode::Success;
}

ExitCode runCacheVerify(UserSession& session, const Arguments& /*arguments*/) {
  CacheStore store(session.environment.cacheFolder());
  const CacheItems damaged = store.damagedItems();
  if (damaged.empty() && !session.terminal.wantsJson()) {
    presentLine(session.terminal, "Every download in the cache matches its digest.");
    return ExitCode::Success;
  }
  for (const CacheItem& item : damaged) {
    session.terminal.warn(
        fmt::format("{} is damaged; it will be fetched again when it is needed", item.name()));
  }
  removeItems(session, store, damaged);
  return session.dryRun && !damaged.empty() ? ExitCode::Unverified : ExitCode::Success;
}

ExitCode runCachePrune(UserSession& session, const Arguments& arguments) {
  const std::string ageText = arguments.value("older-than").value_or(defaultAge);
  const auto age = parseDuration(ageText);
  if (!age) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not an age", ageText),
                "give --older-than a value such as 12h or 30d");
  }
  const auto sizeText = arguments.value("max-size");
  const auto maxBytes = sizeText ? parseByteSize(*sizeText) : loadConfig(session.environment).cacheBytes;
  if (!maxBytes) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not a size", sizeText.value_or("")),
                "give --max-size a value such as 500MB");
  }
  CacheStore store(session.environment.cacheFolder());
  CacheItems doomed = store.items();
  const Time oldestKept = currentTime() - *age;
  auto firstDoomed = doomed.begin();
  for (std::uint64_t keptBytes = 0; firstDoomed != doomed.end(); ++firstDoomed) {
    keptBytes += firstDoomed->size;
    if (firstDoomed->lastUsed < oldestKept || keptBytes > *maxBytes) {
      break;
    }
  }
  doomed.erase(doomed.begin(), firstDoomed);
  removeItems(session, store, doomed);
  return ExitCode::Success;
}

ExitCode runCacheClean(UserSession& session, const Arguments& /*arguments*/) {
  CacheStore store(session.environment.cacheFolder());
  removeItems(session, store, store.items());
  return ExitCode::Success;
}

Command pruneCommand() {
  return {
      .name = "prune",
      .summary = "Remove what has not been used for a while",
      .options = {valueOption("older-than", "AGE",
                              fmt::format("Remove what was last used longer ago (default {})", defaultAge)),
                  valueOption("max-size", "SIZE", "Then remove the least recently used until the rest fits"),
                  dryRunOption(), yesOption(), jsonOption()},
      .examples = {{"skills cache prune --older-than 7d --max-size 200MB",
                    "Keep at most 200 MB, all of it used this week"}},
      .run = runCachePrune};
}

}  // namespace

Command cacheCommand() {
  const Command list{.name = "list",
                     .aliases = {"ls"},
                     .summary = "Show what the cache holds, most recently used first",
                     .options = {jsonOption()},
                     .examples = {{"skills cache list", "See what takes up the space"}},
                     .run = runCacheList};
  const Command verify{.name = "verify",
                       .summary = "Check each download against its digest, and drop damaged ones",
                       .description = "With `--dry-run` nothing is dropped, and damage gives exit code 4.",
                       .options = {dryRunOption(), jsonOption()},
                       .examples = {{"skills cache verify", "Check the cache before going offline"}},
                       .run = runCacheVerify};
  const Command clean{.name = "clean",
                      .summary = "Empty the cache",
                      .options = {dryRunOption(), yesOption(), jsonOption()},
                      .examples = {{"skills cache clean", "Free all of its space"}},
                      .run = runCacheClean};
  return {.name = "cache",
          .summary = "Inspect, check or empty the cache",
          .description =
              "The cache holds downloads, git mirrors and the marketplaces' catalogues. All of it can be "
              "fetched again: installed skills, records and backups are kept elsewhere.",
          .examples = {{"skills cache list", "See what it holds"}},
          .subcommands = {list, verify, pruneCommand(), clean}};
}

}  // namespace skills
