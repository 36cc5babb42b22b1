// Seeded sequences of profiles and single switches. After each step, an agent has exactly what a simple model
// says. SKILLS_SEQUENCE_STEPS sets the length.

#include <cstdlib>
#include <random>

#include "tests/end-to-end/context/context_fixture.hpp"

namespace skills::test {
namespace {

class ContextSequences : public ContextTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  /// All that commands decide, and so all that `undo` takes back.
  struct Choices {
    std::set<std::string> profiles;
    std::set<std::string> off;
  };

  ContextSequences() {
    trustProject();
    releaseNext();
    givenLine("add " + pair + " -y -a claude-code codex" + flag);
    givenLine("add " + upstream + " -y -a claude-code codex github-copilot --hooks --mcp gate" + flag);
    editJson(
        isGlobal ? environment.configFolder() / "skills.json" : project / "skills.json", [&](Json& manifest) {
          manifest["profiles"] = {
              {"a", {pair + ":one", "guard:hooks"}}, {"b", {"guard"}}, {"c", {pair + ":two", "guard:watch"}}};
        });
    givenLine("install" + flag);
    replaceFile(project / "README.md", "A project.\n");
    commitAll(project);
  }

  void releaseNext() {
    release(guardFiles("1", {{"commands/ship.md", skillText("ship", std::to_string(++serial))}}));
  }

  bool isOn(const std::string& part) const {
    return !now.off.contains(part) &&
           std::ranges::any_of(homes.at(part), [&](char name) { return now.profiles.contains({name}); });
  }

  std::string takeStep() {
    const Choices before = now;
    const std::string part = std::next(homes.begin(), static_cast<int>(random() % homes.size()))->first;
    const unsigned kind = random() % 8;
    std::string line;
    if (kind < 3) {
      now.profiles = {std::string(1, "abc"[random() % 3]), std::string(1, "abc"[random() % 3])};
      line = "profile " + join({now.profiles.begin(), now.profiles.end()}, " ");
    } else if (kind < 6) {
      const bool turnsOn = !now.off.insert(part).second && now.off.erase(part) > 0;
      line = (turnsOn ? "enable " : "disable ") + (part.size() == 3 ? pair : "guard") + ":" + part +
             (isPersonal ? " --local" : "");
    } else if (kind == 6 && !past.empty()) {
      now = past.back();
      past.pop_back();
      givenLine("undo -y" + flag);
      return "undo";
    } else {
      releaseNext();
      line = "update -y --hooks --mcp gate";
    }
    const Outcome outcome = runLine(line + flag);
    EXPECT_THAT(outcome, Succeeds());
    if (outcome.out.find("Done.") != std::string::npos) {
      past.push_back(before);
    }
    if (kind < 3 || (kind < 6 && isPersonal)) {
      EXPECT_EQ(git(project, {"status", "--short"}), changed);
    }
    return line;
  }

  void expectAsChosen() const {
    Marks running;
    Words listed;
    for (const auto& entry : homes) {
      const std::string& part = entry.first;
      if (isOn(part) && (part == "hooks" || part == "gate")) {
        running.insert(part == "hooks" ? "hook-1" : "server-1");
      } else if (isOn(part)) {
        listed.push_back(part);
      }
    }
    Words seen;
    for (const Json& row : runLine("usage --json -a claude-code").json()) {
      append(seen, row.at("enabled") == true && row.at("kind") != "server" ? Words{row.at("name")} : Words{});
    }
    EXPECT_THAT(seen, ::testing::UnorderedElementsAreArray(listed));
    EXPECT_EQ(marks(), running);
    EXPECT_THAT(runLine("verify" + flag), Succeeds());
  }

  /// By part, the profiles that have it.
  const std::map<std::string, std::string> homes{{"one", "a"},  {"two", "c"},    {"hooks", "ab"},
                                                 {"gate", "b"}, {"watch", "bc"}, {"ship", "b"}};
  const bool isGlobal = GetParam() % 3 == 0;
  const bool isPersonal = GetParam() % 3 == 1;
  const std::string flag = isGlobal ? " -g" : "";
  std::mt19937 random{GetParam()};
  Choices now;
  std::vector<Choices> past;
  std::string changed;  ///< As git said before the step.
};

TEST_P(ContextSequences, GiveAgentsExactlyWhatIsChosen) {
  const char* length = std::getenv("SKILLS_SEQUENCE_STEPS");
  std::string trail;
  for (int left = length == nullptr ? 25 : std::stoi(length); left > 0 && !HasFailure(); --left) {
    changed = git(project, {"status", "--short"});
    trail += takeStep() + "\n";
    SCOPED_TRACE(trail);
    expectAsChosen();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeded, ContextSequences, ::testing::Range(1U, 7U));

}  // namespace
}  // namespace skills::test
