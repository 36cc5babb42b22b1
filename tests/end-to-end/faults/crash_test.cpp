#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "support/collections.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/faults/fault_scenario.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using Operation = FaultScenario::Operation;

std::size_t sizeFrom(const char* variable, std::size_t fallback) {
  return parseUnsigned(Environment::ofThisProcess().get(variable).value_or("")).value_or(fallback);
}

/// A writable folder on another device than the sandboxes.
Path findOtherFilesystem() {
  for (const char* folder : {"/dev/shm", "/tmp", "/var/tmp"}) {
    const FileStatus status = statusOfTarget(folder);
    if (status.exists() &&
        status.device != statusOfTarget(Environment::ofThisProcess().temporaryFolder()).device) {
      return folder;
    }
  }
  return {};
}

struct Sweep {
  std::string name;
  Operation operation;
  std::string fault;
  FaultScenario::Layout layout;
  bool twoFilesystems = false;
};

std::ostream& operator<<(std::ostream& stream, const Sweep& sweep) {
  return stream << sweep.name;
}

std::vector<Sweep> allSweeps() {
  std::vector<Sweep> sweeps;
  const std::map<std::string, Operation> operations{
      {"add", Operation::Add}, {"update", Operation::Update}, {"remove", Operation::Remove}};
  for (const auto& [name, operation] : operations) {
    for (const std::string fault : {"kill", "interrupt", "enospc", "eio"}) {
      sweeps.push_back({fmt::format("{}_{}", name, fault), operation, fault});
    }
  }
  for (const auto& [name, operation] : operations) {
    sweeps.push_back({name + "_whole_plugin_kill", operation, "kill", {.ofPlugin = "plugin"}});
  }
  for (const std::string layout : {"plugin", "loose"}) {
    sweeps.push_back(
        {"from_" + layout + "_layout_kill", Operation::ChangeLayout, "kill", {.ofPlugin = layout}});
  }
  for (const std::string fault : {"kill", "eio"}) {
    sweeps.push_back({"without_exchange_" + fault, Operation::Update, fault, {.lacks = "exchange"}});
    sweeps.push_back({"on_an_overlay_" + fault, Operation::Update, fault, {.lacks = "folder-renames"}});
    sweeps.push_back({"park_" + fault, Operation::Park, fault});
    sweeps.push_back({"park_on_an_overlay_" + fault, Operation::Park, fault, {.lacks = "folder-renames"}});
    sweeps.push_back({"on_two_filesystems_" + fault, Operation::Update, fault, {.global = true}, true});
  }
  sweeps.push_back({"without_links_kill", Operation::Add, "kill", {.global = true, .lacks = "links"}});
  sweeps.push_back({"global_remove_kill", Operation::Remove, "kill", {.global = true}});
  sweeps.push_back({"undo_kill", Operation::Undo, "kill"});
  sweeps.push_back({"update_dead_disk", Operation::Update, "dead-disk"});
  return sweeps;
}

class FaultAtEachStep : public testing::TestWithParam<Sweep> {};

// SKILLS_TEST_FAULT_STRIDE=1 tries every call. The default is a sample, and a kill at each rename.
TEST_P(FaultAtEachStep, BreaksNothing) {
  Sweep sweep = GetParam();
  if (sweep.twoFilesystems) {
    sweep.layout.otherFilesystem = findOtherFilesystem();
    if (sweep.layout.otherFilesystem.empty()) {
      GTEST_SKIP() << "there is only one filesystem to write to";
    }
  }
  const FaultScenario scenario(sweep.operation, sweep.layout);
  const std::size_t stride = sizeFrom("SKILLS_TEST_FAULT_STRIDE", 17);
  std::size_t stopped = 0;
  for (std::size_t at = 1; at <= scenario.calls().size() && !HasFailure(); ++at) {
    const std::string& call = scenario.calls()[at - 1];
    if (at % stride != 0 && !(sweep.fault == "kill" && call.starts_with("rename"))) {
      continue;
    }
    SCOPED_TRACE(fmt::format("call {}: {}", at, call));
    scenario.rewind();
    const Outcome outcome = scenario.runWith({sweep.fault, at}, scenario.command());
    stopped += outcome.exitCode != 0 ? 1 : 0;
    const std::map<std::string, int> signalCodes{{"kill", 137}, {"interrupt", 130}};
    if (const auto code = signalCodes.find(sweep.fault); code != signalCodes.end()) {
      EXPECT_THAT(outcome, Exits(code->second));
    } else {
      EXPECT_THAT(outcome, testing::AnyOf(Succeeds(), Exits(1)));
    }
    if (sweep.fault == "interrupt") {
      EXPECT_THAT(listFolder(scenario.root / "skills-home/state/pending"), testing::IsEmpty());
    }
    scenario.expectNothingBroken(outcome);
  }
  EXPECT_GT(stopped, 0);
  RecordProperty("calls", static_cast<int>(scenario.calls().size()));
}

INSTANTIATE_TEST_SUITE_P(Transaction, FaultAtEachStep, testing::ValuesIn(allSweeps()),
                         [](const auto& sweep) { return sweep.param.name; });

std::size_t firstCall(const FaultScenario& scenario, const std::string& text) {
  const auto holdsText = [&](const std::string& call) { return call.find(text) != std::string::npos; };
  return std::ranges::find_if(scenario.calls(), holdsText) - scenario.calls().begin() + 1;
}

TEST(Recovery, SurvivesBeingKilledItself) {
  const FaultScenario scenario(Operation::Update, {});
  const std::size_t midway = firstCall(scenario, "decided.json") + 4;
  const std::size_t stride = sizeFrom("SKILLS_TEST_FAULT_STRIDE", 11);
  Outcome recovery{.exitCode = 137};
  for (std::size_t at = 1; recovery.exitCode != 0 && !HasFailure(); at += stride) {
    SCOPED_TRACE(at);
    scenario.rewind();
    ASSERT_THAT(scenario.runWith({"kill", midway}, scenario.command()), Exits(137));
    recovery = scenario.runWith({"kill", at}, {"list"});
    scenario.expectNothingBroken({.exitCode = 0});
  }
  EXPECT_THAT(recovery, Succeeds("finished the interrupted"));
}

TEST(Recovery, KeepsAnEditMadeAfterTheCrash) {
  const FaultScenario scenario(Operation::Update, {});
  scenario.rewind();
  ASSERT_THAT(scenario.runWith({"kill", firstCall(scenario, "decided.json") + 1}, scenario.command()),
              Exits(137));
  writeFiles(scenario.project, {{".agents/skills/beta/late.md", "written in between\n"}});
  // A command that has nothing to do with this project recovers it too.
  EXPECT_THAT(scenario.runIn(scenario.home, {"runtimes"}), Succeeds("skills/beta is kept in"));
  EXPECT_THAT(
      readFiles(scenario.root / "skills-home/state"),
      testing::Contains(testing::Pair(testing::ContainsRegex("backups/.*late.md"), "written in between\n")));
  EXPECT_FALSE(statusOf(scenario.project / ".agents/skills/beta").exists());
}

TEST(Recovery, EndsWhenTheStagingFoldersWereDeleted) {
  const FaultScenario scenario(Operation::Update, {});
  scenario.rewind();
  ASSERT_THAT(scenario.runWith({"kill", firstCall(scenario, "decided.json") + 1}, scenario.command()),
              Exits(137));
  scenario.git(scenario.project, {"clean", "-fdq", ":(glob)**/.skills-staging-*/**"});
  EXPECT_THAT(scenario.run(scenario.command()), Succeeds("were deleted"));
  EXPECT_THAT(readFiles(scenario.project / ".claude/skills"),
              testing::IsSupersetOf(Files{{"alpha/SKILL.md", skillText("alpha", "Version 2.\n")},
                                          {"gamma/SKILL.md", skillText("gamma")}}));
  EXPECT_TRUE(statusOf(scenario.project / ".claude/skills/alpha/notes.md").exists());
}

// SKILLS_TEST_RANDOM_KILLS sets how many kills must land.
TEST(RandomKills, BreakNothing) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable
  const std::size_t killsForEach = (sizeFrom("SKILLS_TEST_RANDOM_KILLS", 15) + 2) / 3;
  for (const Operation operation : {Operation::Add, Operation::Update, Operation::Remove}) {
    const FaultScenario scenario(operation, {});
    // The delay drifts towards the command's running time, whatever the machine's speed.
    double longestDelay = 0.02;
    for (std::size_t kills = 0; kills < killsForEach && !HasFailure();) {
      const double delay = longestDelay * std::uniform_real_distribution(0.2, 1.0)(random);
      Words command{"timeout", "--signal=KILL", "--foreground", fmt::format("{:.6f}", delay),
                    builtProgram("skills")};
      append(command, scenario.command());
      scenario.rewind();
      const Outcome outcome = scenario.execute(scenario.project, command);
      ASSERT_THAT(outcome.exitCode, testing::AnyOf(0, 124, 137)) << outcome;
      kills += outcome.exitCode != 0 ? 1 : 0;
      longestDelay *= outcome.exitCode != 0 ? 1.1 : 0.7;
      scenario.expectNothingBroken(outcome);
    }
  }
}

}  // namespace
}  // namespace skills::test
