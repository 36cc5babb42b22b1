#include <fmt/format.h>

#include <algorithm>

#include "support/json/json.hpp"
#include "support/sqlite.hpp"
#include "tests/end-to-end/faults/fault_scenario.hpp"

namespace skills::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Durability : public SandboxTest {
 protected:
  Path sourceWith(const std::string& name, int skills) const {
    Files files;
    for (int index = 0; index < skills; ++index) {
      const std::string skill = fmt::format("{}-{}", name, index);
      files[fmt::format("skills/{}/SKILL.md", skill)] = skillText(skill);
    }
    return folderWith(name, files);
  }

  /// The syncs, and the renames into a skills folder, with repeats folded.
  Words landmarks() const {
    Words marks;
    for (const std::string& call : loggedCalls(*this)) {
      const bool swaps = call.starts_with("rename") && call.find(".claude/skills/") != std::string::npos;
      if (call.starts_with("sync")) {
        marks.push_back(call.substr(0, call.find(' ')));
      } else if (swaps && marks.back() != "swap") {
        marks.emplace_back("swap");
      }
    }
    return marks;
  }

  Path stateOfScope() const {
    const Path scopes = environment.stateFolder() / "scopes";
    return scopes / listFolder(scopes).at(0).name;
  }
};

TEST_F(Durability, SyncsAFixedNumberOfTimesAroundTheSwaps) {
  // The first has no lock to replace.
  std::vector<std::string> expected{"syncfs", "sync", "swap", "syncfs"};
  for (const int skills : {1, 2, 40}) {
    const Path source = sourceWith(fmt::format("set{}", skills), skills);
    ASSERT_THAT(runUnderShim(*this, {}, {"add", source, "-y", "-g", "-a", "claude-code", "cline"}),
                Succeeds());
    EXPECT_EQ(landmarks(), expected);
    expected.resize(5, "sync");
  }
  ASSERT_THAT(runUnderShim(*this, {}, {"remove", "--all", "-y", "-g"}), Succeeds());
  EXPECT_THAT(landmarks(), ElementsAre("syncfs", "sync", "syncfs", "sync"));
}

TEST_F(Durability, NothingIsStagedInsideASkillsFolder) {
  ASSERT_THAT(runUnderShim(*this, {}, {"add", sourceWith("set", 2), "-y", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(loggedCalls(*this), testing::Contains(testing::HasSubstr("/.claude/.skills-staging-")));
  EXPECT_THAT(loggedCalls(*this),
              testing::Not(testing::Contains(testing::ContainsRegex("^(create|mkdir) .*/.claude/skills/"))));
}

TEST_F(Durability, ARepeatedCommandWritesNothing) {
  const Path source = sourceWith("set", 3);
  const std::vector<Words> commands{{"add", source, "-y", "-a", "claude-code", "codex"},
                                    {"add", source, "-y", "-g", "-a", "claude-code", "codex"},
                                    {"update", "-y"},
                                    {"install"}};
  for (const Words& command : commands) {
    ASSERT_THAT(run(command), Succeeds());
    ASSERT_THAT(runUnderShim(*this, {}, command), Succeeds());
    Words calls = loggedCalls(*this);
    std::erase_if(calls, [](const std::string& call) { return call.ends_with("/lock"); });
    EXPECT_THAT(calls, IsEmpty()) << command.front();
  }
}

TEST_F(Durability, WhereNoLinkCanBeMadeThereIsACopyAndAWarning) {
  const Words add{"add", sourceWith("set", 1), "-y", "-g", "-a", "claude-code", "cline"};
  EXPECT_THAT(runUnderShim(*this, {.lacks = "links"}, add),
              Succeeds("warning: cannot make links in ~/.agents/skills"));
  EXPECT_EQ(readFiles(home / ".agents/skills"), (Files{{"set-0/SKILL.md", skillText("set-0")}}));
  EXPECT_THAT(runUnderShim(*this, {.lacks = "links"}, add), Succeeds("Nothing to change"));
  EXPECT_THAT(run({"verify", "-g"}), Succeeds());
  EXPECT_THAT(run({"remove", "set-0", "-g", "-y"}), Succeeds());
  EXPECT_FALSE(statusOf(home / ".agents").exists());
}

TEST_F(Durability, DamagedRecordsAreSetAsideAndTheirSpareTakesOver) {
  ASSERT_THAT(run({"add", sourceWith("set", 2), "-y", "-g", "-a", "claude-code"}), Succeeds());
  const std::string listed = run({"list", "-g", "--json"}).out;
  const std::string sound = readFile(stateOfScope() / "records.db");
  for (const std::string& damaged :
       {std::string(), std::string("not a database"), sound.substr(0, sound.size() / 2),
        sound.substr(0, 4096) + std::string(sound.size() - 4096, '\xff')}) {
    replaceFile(stateOfScope() / "records.db", damaged);
    const Outcome outcome = run({"list", "-g", "--json"});
    EXPECT_THAT(outcome, Succeeds("damaged, and were set aside"));
    EXPECT_EQ(outcome.out, listed);
    EXPECT_THAT(readFiles(stateOfScope()),
                testing::Contains(testing::Pair(testing::HasSubstr("damaged"), damaged)));
  }
}

TEST_F(Durability, RecordsWithoutASoundSpareAreAnErrorAndTouchNoSkill) {
  const Words add{"add", sourceWith("set", 2), "-y", "-g", "-a", "claude-code"};
  ASSERT_THAT(run(add), Succeeds());
  const Files installed = readFiles(home / ".claude");
  writeFiles(stateOfScope(), {{"records.db", "junk"}, {"records.spare.db", "junk"}});
  EXPECT_THAT(run({"remove", "--all", "-y", "-g"}), Exits(1, "were set aside"));
  EXPECT_EQ(readFiles(home / ".claude"), installed);
  EXPECT_THAT(run(add), Succeeds());
  EXPECT_THAT(run({"remove", "--all", "-y", "-g"}), Succeeds());
  EXPECT_THAT(listFolder(home / ".claude/skills"), IsEmpty());
}

TEST_F(Durability, RecordsOfANewerVersionAreRefusedAndLeftAlone) {
  ASSERT_THAT(run({"add", sourceWith("set", 1), "-y", "-g", "-a", "claude-code"}), Succeeds());
  Database(stateOfScope() / "records.db", Database::Access::ReadWrite).execute("PRAGMA user_version = 99");
  const Files state = readFiles(stateOfScope());
  EXPECT_THAT(run({"remove", "--all", "-y", "-g"}), Exits(1, "newer version"));
  EXPECT_EQ(readFiles(stateOfScope()), state);
}

}  // namespace
}  // namespace skills::test
