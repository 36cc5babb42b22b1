#include <fmt/format.h>

#include "support/text/text.hpp"
#include "tests/end-to-end/installer/installer_fixture.hpp"

namespace skills::test {
namespace {

using testing::Contains;
using testing::IsEmpty;

using Merging = InstallerTest;
using Undo = InstallerTest;

TEST_F(Merging, BothChangesAreThereAndUndoBringsBackEveryByte) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  const std::string edited = replaceAll(alpha, "Top.", "My top.");
  writeFiles(
      project / ".claude/skills/alpha",
      {{"SKILL.md", edited}, {"notes/mine.md", "mine"}, {"shortcut", "-> notes"}, {"odd\\name", "odd"}});
  const Files before = readFiles(project);
  release({{"alpha/SKILL.md", replaceAll(alpha, "End.", "New end.")}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds("merged with your edits"));
  const Files merged{{"SKILL.md", replaceAll(edited, "End.", "New end.")},
                     {"notes/mine.md", "mine"},
                     {"shortcut", "-> notes"},
                     {"odd\\name", "odd"}};
  const Files shared{{"SKILL.md", merged.at("SKILL.md")}};
  EXPECT_EQ(readFiles(project / ".claude/skills/alpha"), merged);
  EXPECT_EQ(readFiles(project / ".agents/skills/alpha"), shared);
  EXPECT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".agents/skills/alpha"), shared);
  ASSERT_THAT(run({"undo", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(Merging, EditsInSeveralCopiesOutliveSeveralUpdates) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", replaceAll(alpha, "Top.", "Mine.")},
                       {".agents/skills/alpha/SKILL.md", replaceAll(alpha, "Middle.", "Also mine.")}});
  for (const std::string end : {"Second.", "Third."}) {
    release({{"alpha/SKILL.md", replaceAll(alpha, "End.", end)}});
    ASSERT_THAT(run({"update", "-y"}), Succeeds());
    const std::string merged = skillText("alpha", "Mine.\n\nAlso mine.\n\n" + end + "\n");
    EXPECT_EQ(installed(),
              (Files{{".agents/skills/alpha/SKILL.md", merged}, {".claude/skills/alpha/SKILL.md", merged}}));
  }
}

TEST_F(Merging, AConflictHoldsBackItsPluginAndNoOther) {
  const Path other = folderWith("other", {{"SKILL.md", skillText("other")}});
  release({{"alpha/SKILL.md", alpha}, {"beta/SKILL.md", skillText("beta")}});
  ASSERT_THAT(run({"add", kit, other, "-y", "-a", "claude-code"}), Succeeds());
  const std::string mine = replaceAll(alpha, "Middle.", "Mine.");
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", mine}});
  Files expected = installed();
  const Files next{{"alpha/SKILL.md", replaceAll(alpha, "Middle.", "Theirs.")},
                   {"beta/SKILL.md", skillText("beta", "New.\n")}};
  release(next);
  writeFiles(other, {{"new.md", "new"}});
  const Outcome outcome = run({"update", "-y"});
  EXPECT_THAT(outcome, Exits(3, ".claude/skills/alpha/SKILL.md:7: changed both here and upstream"));
  EXPECT_THAT(outcome, Exits(3, "--force"));
  expected[".claude/skills/other/new.md"] = "new";
  EXPECT_EQ(installed(), expected);
  ASSERT_THAT(run({"update", "-y", "--force"}), Succeeds());
  EXPECT_EQ(readFile(project / ".claude/skills/alpha/SKILL.md"), next.at("alpha/SKILL.md"));
  EXPECT_THAT(backedUp(), Contains(mine));
}

TEST_F(Merging, AnEditThroughAGlobalLinkIsMergedOnce) {
  ASSERT_THAT(add({"-g", "-a", "claude-code", "codex"}), Succeeds());
  writeFiles(home, {{".codex/skills/alpha/SKILL.md", alpha + "Mine.\n"}});
  release({{"alpha/SKILL.md", replaceAll(alpha, "Top.", "New.")}});
  ASSERT_THAT(run({"update", "-y", "-g"}), Succeeds());
  EXPECT_EQ(readFiles(home),
            (Files{{".claude/skills/alpha/SKILL.md", replaceAll(alpha, "Top.", "New.") + "Mine.\n"},
                   {".codex/skills/alpha", "-> ../../.claude/skills/alpha"}}));
}

TEST_F(Undo, WalksBackThroughEveryKindOfTransactionWithoutTheSource) {
  for (const bool global : {false, true}) {
    const Path top = global ? home : project;
    const auto scoped = [&](Words words) {
      append(words, global ? Words{"-y", "-g"} : Words{"-y"});
      return run(words);
    };
    writeFiles(top,
               {{".codex/skills/alpha/SKILL.md", "a stranger"}, {".agents/skills/alpha", "-> /nowhere"}});
    std::vector<Files> states;
    int version = 0;
    for (const Words& command : std::vector<Words>{{"add", kit, "--force", "-a", "claude-code", "codex"},
                                                   {"update"},
                                                   {"remove", "alpha", "-a", "claude-code"},
                                                   {"remove", "kit"}}) {
      release({{"alpha/SKILL.md", alpha}, {"alpha/run*", std::to_string(++version)}});
      states.push_back(readFiles(top));
      ASSERT_THAT(scoped(command), Succeeds());
    }
    removeTree(kit);
    for (; !states.empty(); states.pop_back()) {
      ASSERT_THAT(scoped({"undo"}), Succeeds());
      EXPECT_EQ(readFiles(top), states.back());
      EXPECT_THAT(run(global ? Words{"verify", "-g"} : Words{"list"}), Succeeds());
    }
    EXPECT_THAT(scoped({"undo"}), Exits(3, "nothing to undo"));
  }
}

TEST_F(Undo, BacksUpWhatWasEditedSince) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  const std::string manifest = readFile(project / "skills.json") + "\n";
  writeFiles(project, {{".claude/skills/alpha/notes.md", "mine"}, {"skills.json", manifest}});
  const Files edited = readFiles(project);
  EXPECT_THAT(run({"undo", "--dry-run"}), Succeeds(".claude/skills/alpha has files of its own"));
  EXPECT_EQ(readFiles(project), edited);
  EXPECT_EQ(run({"undo", "--json"}).json().at("backups").size(), 2);
  EXPECT_THAT(readFiles(project), IsEmpty());
  EXPECT_THAT(backedUp(), testing::IsSupersetOf({std::string("mine"), manifest}));
}

TEST_F(Undo, NeverFollowsALinkThatAppearedSince) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  writeFiles(root, {{"outside/alpha/SKILL.md", "theirs"}});
  writeFiles(project, {{".claude/skills", "-> ../../outside"}});
  EXPECT_THAT(run({"undo", "-y"}), Exits(3, "a link now leads"));
  EXPECT_EQ(readFiles(root / "outside"), (Files{{"alpha/SKILL.md", "theirs"}}));
}

TEST_F(Undo, TheHistoryNamesWhatHappenedInItsScope) {
  EXPECT_THAT(run({"history"}), Succeeds("No transactions"));
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  ASSERT_THAT(run({"remove", "alpha", "-y"}), Succeeds());
  ASSERT_THAT(run({"undo", "-y"}), Succeeds());
  const Json history = run({"history", "--json"}).json();
  ASSERT_EQ(history.size(), 3);
  EXPECT_EQ(history[0].at("undoes"), 2);
  EXPECT_EQ(history[1].at("undone"), true);
  EXPECT_THAT(history[2].at("paths"), Contains((project / ".claude/skills/alpha").string()));
  EXPECT_THAT(run({"history"}), Succeeds("(undone)"));
  EXPECT_THAT(run({"history", "-g", "--json"}).json(), IsEmpty());
}

TEST_F(Undo, TheHistoryIsBoundedButBackupsGoOnlyOnRequest) {
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", "mine"}});
  for (int version = 1; version <= 60; ++version) {
    release({{"alpha/SKILL.md", fmt::format("{}Version {}.\n", alpha, version)}});
    ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  }
  EXPECT_EQ(run({"history", "--json"}).json().size(), 50);
  const Path scopes = environment.stateFolder() / "scopes";
  EXPECT_EQ(listFolder(scopes / listFolder(scopes).at(0).name / "versions").size(), 51);
  EXPECT_EQ(run({"history", "--backups", "--json"}).json().size(), 1);
  EXPECT_THAT(run({"history", "--prune", "--older-than", "soon"}), Exits(2, "30d"));
  EXPECT_THAT(run({"history", "--prune", "--older-than", "1d"}), Succeeds());
  EXPECT_THAT(run({"history", "--prune", "--dry-run"}), Succeeds());
  EXPECT_THAT(backedUp(), Contains("mine"));
  EXPECT_THAT(run({"history", "--prune"}), Succeeds("Deleted 1 backup"));
  EXPECT_THAT(backedUp(), testing::Not(Contains("mine")));
  EXPECT_THAT(run({"undo"}), Succeeds());
}

TEST_F(Undo, APrunedBackupTakesItsTransactionOutOfTheHistory) {
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", "mine"}});
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  ASSERT_THAT(run({"history", "--prune"}), Succeeds());
  EXPECT_THAT(run({"undo"}), Exits(3, "nothing to undo"));
  EXPECT_THAT(run({"verify"}), Succeeds());
}

}  // namespace
}  // namespace skills::test
