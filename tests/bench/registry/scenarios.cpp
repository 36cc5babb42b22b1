#include "tests/bench/registry/scenarios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <functional>

#include "index/catalog/search_index.hpp"
#include "mock-registry/server.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills::bench {
namespace {

using Values = std::vector<double>;
using Registries = std::vector<SyntheticRegistry>;

constexpr int rounds = 11;

double highest(const Values& values) {
  return std::ranges::max(values);
}

Values figureOf(const std::vector<Cost>& costs, double Cost::*figure) {
  Values values(costs.size());
  std::ranges::transform(costs, values.begin(), figure);
  return values;
}

/// Medians for each registry. They take turns, so that a busy moment of the machine falls on all alike.
std::vector<Cost> measure(const Registries& registries, int times,
                          const std::function<Cost(std::size_t, int)>& once) {
  std::vector<std::vector<Cost>> runs(registries.size());
  for (int round = 0; round < times; ++round) {
    for (std::size_t index = 0; index < registries.size(); ++index) {
      runs[index].push_back(once(index, round));
    }
  }
  std::vector<Cost> medians(runs.size());
  std::ranges::transform(runs, medians.begin(), [](const auto& costs) { return medianOf(costs); });
  return medians;
}

void reportTimes(Report& report, const std::string& label, const std::vector<Cost>& costs,
                 const std::string& target, const std::function<bool(const Values&)>& holds) {
  const Values wall = figureOf(costs, &Cost::wallMs);
  report.row(label + ", ms", wall, target, holds(wall));
  report.row("… CPU, ms", figureOf(costs, &Cost::cpuMs));
}

Cost addSamples(const User& user, int count) {
  std::vector<std::string> arguments{"add"};
  for (int number = 0; number < count; ++number) {
    arguments.push_back(sampleName(number));
  }
  arguments.insert(arguments.end(), {"-g", "-y", "-a", "claude-code", "codex"});
  return user.run(arguments);
}

Cost publishOneRelease(const Stage& stage, const SyntheticRegistry& registry) {
  const User author(stage);
  const Path plugin = author.home() / "plugin";
  const std::string name = "release-" + randomHex(4);
  replaceFile(plugin / ".claude-plugin/plugin.json",
              fmt::format(R"({{"name": "{}", "version": "1.0.0"}})", name));
  replaceFile(plugin / "skills/new/SKILL.md",
              "---\nname: new\ndescription: Use when a release is needed.\n---\nRelease.\n");
  return author.run({"registry", "publish", registry.folder, plugin, "--keys", registry.keys});
}

Cost search(const User& user, const std::string& words) {
  const Cost cost = user.run({"search", words, "--json"});
  if (words == rareWord && user.output().find(rareWord) == std::string::npos) {
    throw Error(ExitCode::Failed, fmt::format("`{}` found nothing", words));
  }
  return cost;
}

/// One word, two words, a word's start and a word with a typo, in turn.
std::vector<std::string> mixedQueries(Language& language, std::size_t count) {
  std::vector<std::string> queries;
  while (queries.size() < count) {
    queries.push_back(language.word());
    queries.push_back(language.sentence(2));
    queries.push_back(language.word().substr(0, 3));
    queries.push_back(std::string(language.word()).insert(2, "q"));
  }
  return queries;
}

Path catalogueFileOf(const User& user) {
  for (const Path& entry : filesBelow(user.home() / ".cache")) {
    if (entry.fileName() == "catalog.sqlite") {
      return entry;
    }
  }
  throw Error(ExitCode::Failed, "the cache holds no catalogue");
}

/// What `browse` does for each key: one search of an index that stays open.
Values keystrokeTimes(const User& user, Language& language) {
  SearchIndex index(catalogueFileOf(user));
  Values times;
  for (int query = 0; query < 8; ++query) {
    const std::string text = language.sentence(3);
    for (std::size_t length = 0; length < text.size(); ++length) {
      const auto start = std::chrono::steady_clock::now();
      SearchIndex::search({&index}, {.text = text.substr(0, length), .limit = 200});
      times.push_back(
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
  }
  return times;
}

void reportSearches(const Registries& registries, const std::deque<User>& users, Report& report) {
  Language language;
  const auto queries = mixedQueries(language, 40);
  const auto timeOf = [&](const std::vector<std::string>& texts, int times) {
    return measure(registries, times, [&](std::size_t index, int round) {
      return search(users[index], texts[round % texts.size()]);
    });
  };
  reportTimes(report, "Search, a rare word", timeOf({rareWord}, rounds), "each step at most 2×",
              [](const Values& times) {
                return std::ranges::adjacent_find(times, [](double smaller, double larger) {
                         return larger > 2 * smaller;
                       }) == times.end();
              });
  reportTimes(report, "Search, median of 40 mixed queries", timeOf(queries, 40), "under 50",
              [](const Values& times) { return highest(times) < 50; });
  reportTimes(report, "Search, the commonest word", timeOf({language.commonestWord()}, rounds), "under 200",
              [](const Values& times) { return highest(times) < 200; });
  Values medians;
  Values slowest;
  for (const User& user : users) {
    Language typist;
    const Values times = keystrokeTimes(user, typist);
    medians.push_back(medianOf(times));
    slowest.push_back(highest(times));
  }
  report.row("A keystroke in `browse`, median, ms", medians, "under 50", highest(medians) < 50);
  report.row("… slowest, ms", slowest);
}

}  // namespace

Report::Report(const Registries& registries) {
  std::string rule = "|---|---|";
  fmt::print("| Plugins |");
  for (const SyntheticRegistry& registry : registries) {
    fmt::print(" {} |", registry.plugins);
    rule += "---|";
  }
  fmt::print(" Target |\n{}\n", rule);
}

void Report::row(const std::string& label, const Values& values, const std::string& target, bool holds) {
  fmt::print("| {} |", label);
  for (const double value : values) {
    fmt::print(" {:.{}f} |", value, value < 1 ? 2 : (value < 100 ? 1 : 0));
  }
  fmt::print(" {}{} |\n", target, holds ? "" : ": MISSED");
  std::fflush(stdout);
  allHold_ = allHold_ && holds;
}

void Benchmark::firstAdd() {
  Values kilobytes(registries.size());
  Values requests(registries.size());
  const auto costs = measure(registries, rounds, [&](std::size_t index, int) {
    const User user(stage);
    stage.takeTraffic();
    const Cost pinning = user.addMarketplace(stage.urlOf(registries[index]), registries[index]);
    const Cost adding = addSamples(user, 1);
    const Traffic traffic = stage.takeTraffic();
    kilobytes[index] = static_cast<double>(traffic.bytes - traffic.archiveBytes) / 1e3;
    requests[index] = static_cast<double>(traffic.requests);
    return Cost{pinning.wallMs + adding.wallMs, pinning.cpuMs + adding.cpuMs};
  });
  reportTimes(report, "`marketplace add` and a first `add`", costs, "at most 2× the smallest",
              [](const Values& times) { return times.back() <= 2 * times.front(); });
  report.row("… metadata, kB", kilobytes, "under 1000", highest(kilobytes) < 1000);
  report.row("… requests", requests);
}

void Benchmark::publishing() {
  reportTimes(report, "Publishing one release",
              measure(registries, rounds,
                      [&](std::size_t index, int) { return publishOneRelease(stage, registries[index]); }),
              "at most 3× the smallest",
              [](const Values& times) { return times.back() <= 3 * times.front(); });
}

void Benchmark::manyPlugins() {
  const auto timeToAdd = [&](int count) {
    return figureOf(measure(registries, 3,
                            [&](std::size_t index, int) {
                              mock::Server server(registries[index].folder);
                              const User user(stage);
                              user.addMarketplace(server.url(), registries[index]);
                              server.setLatency(std::chrono::milliseconds(50));
                              return addSamples(user, count);
                            }),
                    &Cost::wallMs);
  };
  const Values one = timeToAdd(1);
  const Values many = timeToAdd(sampleCount);
  report.row("Adding 1 plugin at 50 ms a reply, ms", one);
  report.row(
      "Adding 20, ms", many, "at most 3× one",
      std::ranges::equal(many, one, [](double twenty, double single) { return twenty <= 3 * single; }));
}

void Benchmark::catalogue() {
  std::deque<User> users;
  std::vector<Cost> imports;
  Values megabytes;
  Values microsecondsEach;
  for (const SyntheticRegistry& registry : registries) {
    const User& user = users.emplace_back(stage);
    stage.takeTraffic();
    user.addMarketplace(stage.urlOf(registry), registry);
    imports.push_back(search(user, rareWord));
    megabytes.push_back(static_cast<double>(stage.takeTraffic().shardBytes) / 1e6);
    microsecondsEach.push_back(imports.back().cpuMs * 1e3 / static_cast<double>(registry.plugins));
  }
  const Values memory = figureOf(imports, &Cost::peakMegabytes);
  report.row("Catalogue, MB", megabytes);
  report.row("First import, ms", figureOf(imports, &Cost::wallMs));
  report.row("… CPU for each plugin, µs", microsecondsEach, "linear: at most 1.5× the smallest",
             microsecondsEach.back() <= 1.5 * microsecondsEach.front());
  report.row("… peak memory, MB", memory, "under 200", highest(memory) < 200);

  Values percentages;
  Values refreshTimes;
  for (std::size_t index = 0; index < registries.size(); ++index) {
    publishOneRelease(stage, registries[index]);
    refreshTimes.push_back(search(users[index], rareWord).wallMs);
    percentages.push_back(static_cast<double>(stage.takeTraffic().bytes) / 1e4 / megabytes[index]);
  }
  report.row("Refresh after one release, % of the catalogue", percentages, "under 1",
             highest(percentages) < 1);
  report.row("… ms", refreshTimes);
  reportSearches(registries, users, report);
}

}  // namespace skills::bench
