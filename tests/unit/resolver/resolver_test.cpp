#include "client/resolver/resolver.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "tests/harness/errors.hpp"

namespace skills {
namespace {

using Graph = std::map<std::string, std::vector<Candidate>>;
using Choices = std::map<std::string, std::size_t>;

Choices resolveGraph(const Graph& graph, const std::vector<RootNeed>& roots) {
  return resolveVersions(roots, [&](const std::string& id, int attempt) {
    return attempt == 0 ? graph.at(id) : std::vector<Candidate>();
  });
}

/// The plugins that the roots lead to under `choices`, or nothing if a need is not met.
std::optional<std::set<std::string>> reachedUnder(const Graph& graph, const std::vector<RootNeed>& roots,
                                                  const Choices& choices) {
  std::vector<Need> pending;
  pending.reserve(roots.size());
  for (const RootNeed& root : roots) {
    pending.push_back(root.need);
  }
  std::set<std::string> reached;
  while (!pending.empty()) {
    const Need need = pending.back();
    pending.pop_back();
    if (!choices.contains(need.id)) {
      return std::nullopt;
    }
    const Candidate& candidate = graph.at(need.id).at(choices.at(need.id));
    if (!candidate.objection.empty() || !rangeAllows(need.range, candidate.version)) {
      return std::nullopt;
    }
    if (reached.insert(need.id).second) {
      pending.insert(pending.end(), candidate.needs.begin(), candidate.needs.end());
    }
  }
  return reached;
}

/// The most preferred candidate of the first root in any solution, by trying every combination.
std::optional<std::size_t> bestByBruteForce(const Graph& graph, const std::vector<RootNeed>& roots) {
  std::size_t combinations = 1;
  for (const auto& [id, candidates] : graph) {
    combinations *= candidates.size();
  }
  std::optional<std::size_t> best;
  for (std::size_t number = 0; number < combinations; ++number) {
    Choices choices;
    std::size_t rest = number;
    for (const auto& [id, candidates] : graph) {
      choices[id] = rest % candidates.size();
      rest /= candidates.size();
    }
    if (reachedUnder(graph, roots, choices)) {
      best = std::min(best.value_or(combinations), choices.at(roots.front().need.id));
    }
  }
  return best;
}

TEST(Resolver, AgreesWithBruteForceOnSmallGraphs) {
  const std::vector<std::string> ranges{"", "", "^1", "^2", ">=2", "<3", "1.0.0 || 3.0.0", ">=4.0.0-beta"};
  const std::vector<std::string> versions{"4.0.0-beta.1", "3.0.0", "2.0.0", "1.0.0"};
  int solved = 0;
  constexpr int graphs = 600;
  for (unsigned seed = 0; seed < graphs; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::size_t size = 2 + random() % 4;
    const auto anyNeed = [&] {
      return Need{fmt::format("p{}", random() % size), ranges[random() % ranges.size()]};
    };
    Graph graph;
    for (std::size_t plugin = 0; plugin < size; ++plugin) {
      for (std::size_t version = random() % 2; version < versions.size(); ++version) {
        Candidate candidate{versions[version], {}, random() % 10 == 0 ? "is yanked" : ""};
        for (auto needs = random() % 3; needs > 0; --needs) {
          candidate.needs.push_back(anyNeed());
        }
        graph[fmt::format("p{}", plugin)].push_back(candidate);
      }
    }
    const std::vector<RootNeed> roots{{anyNeed(), "you ask for"}, {anyNeed(), "you ask for"}};
    const auto best = bestByBruteForce(graph, roots);
    if (!best) {
      EXPECT_THROW(resolveGraph(graph, roots), Error);
      continue;
    }
    ++solved;
    const Choices choices = resolveGraph(graph, roots);
    const auto reached = reachedUnder(graph, roots, choices);
    ASSERT_TRUE(reached);
    EXPECT_EQ(reached->size(), choices.size()) << "it chose a plugin that nothing needs";
    EXPECT_EQ(choices.at(roots.front().need.id), *best);
  }
  EXPECT_GT(solved, graphs / 5);
  EXPECT_LT(solved, graphs * 4 / 5);
}

TEST(Resolver, SkipsTheChoicesThatPlayNoPartInAConflict) {
  // Plain backtracking would try 3^40 combinations of the bystanders, and pass the limit on steps.
  Graph graph{{"first", {{"2.0.0", {{"shared", "^2"}}}, {"1.0.0", {{"shared", "^1"}}}}},
              {"last", {{"1.0.0", {{"shared", "^1"}}}}},
              {"shared", {{"2.0.0"}, {"1.0.0"}}}};
  std::vector<RootNeed> roots{{{"first", ""}}};
  for (int index = 0; index < 40; ++index) {
    graph[fmt::format("bystander{}", index)] = {{"3.0.0"}, {"2.0.0"}, {"1.0.0"}};
    roots.push_back({{fmt::format("bystander{}", index), ""}});
  }
  roots.push_back({{"last", ""}});
  const Choices choices = resolveGraph(graph, roots);
  EXPECT_EQ(choices.at("first"), 1U);
  EXPECT_EQ(choices.at("bystander39"), 0U);
}

TEST(Resolver, RefusesAChainOfTooManyPlugins) {
  Graph graph{{"20000", {{"1.0.0"}}}};
  for (int index = 0; index < 20'000; ++index) {
    graph[std::to_string(index)] = {{"1.0.0", {{std::to_string(index + 1), ""}}}};
  }
  EXPECT_THAT(
      [&] {
        resolveGraph(graph, {{{"0", ""}}});
      },
      test::FailsWith(ExitCode::Refused, "plugins in one scope"));
}

TEST(Resolver, GivesUpOnAnEndlessSearch) {
  // Twelve plugins each want one of eleven seats for themselves, which takes millions of steps to rule out.
  constexpr int seats = 11;
  Graph graph;
  std::vector<RootNeed> roots;
  for (int guest = 0; guest <= seats; ++guest) {
    const std::string mark = fmt::format("{}.0.0", guest);
    for (int seat = 0; seat < seats; ++seat) {
      graph[fmt::format("guest{}", guest)].push_back({"1.0.0", {{fmt::format("seat{}", seat), mark}}});
      graph[fmt::format("seat{}", seat)].push_back({mark});
    }
    roots.push_back({{fmt::format("guest{}", guest), ""}});
  }
  EXPECT_THAT([&] { resolveGraph(graph, roots); }, test::FailsWith(ExitCode::Refused, "steps in resolving"));
}

TEST(Resolver, AsksForFurtherCandidatesOnlyWhenTheFirstFail) {
  int lastAttempt = -1;
  const auto source = [&](const std::string&, int attempt) {
    lastAttempt = attempt;
    return std::vector<Candidate>{{attempt == 0 ? "1.0.0" : "2.0.0"}};
  };
  EXPECT_EQ(resolveVersions({{{"a", "^1"}}}, source).at("a"), 0U);
  EXPECT_EQ(lastAttempt, 0);
  EXPECT_EQ(resolveVersions({{{"a", "^2"}}}, source).at("a"), 1U);
  EXPECT_EQ(lastAttempt, 1);
}

}  // namespace
}  // namespace skills
