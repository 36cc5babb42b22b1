// What the manual promises of `undo` and of `update --force`.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

using Promises = ReconcileTest;

TEST_F(Promises, TheLastFiftyTransactionsCanBeUndone) {
  constexpr int promised = 50;
  const auto textOf = [](int number) { return skillText("kit", fmt::format("Change {}.\n", number)); };
  for (int number = 0; number <= promised + 2; ++number) {
    given({"add", folderWith("kit", {{"SKILL.md", textOf(number)}}), "-a", "codex"});
  }
  for (int undone = 0; undone < promised; ++undone) {
    ASSERT_THAT(run({"undo"}), Succeeds()) << "after " << undone;
  }
  EXPECT_EQ(readFile(project / ".agents/skills/kit/SKILL.md"), textOf(2));
}

class ForcedUpdate : public ReconcileTest, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string source() {
    TestPlugin kit = withEveryPart("kit", "1.0.0", "kit");
    kit.files[".claude-plugin/plugin.json"] = R"({"name": "kit", "version": "1.0.0"})";
    if (GetParam() == "Registry") {
      registry.publish(kit);
      return "kit";
    }
    if (GetParam() == "Git") {
      return pushed("kit", kit.files);
    }
    const Path folder = folderWith("kit", kit.files);
    if (GetParam() == "Folder") {
      return folder;
    }
    EXPECT_THAT(execute(root, {"tar", "-czf", registry.folder / "kit.tar.gz", "kit"}), Succeeds());
    return registry.location() + "/kit.tar.gz";
  }
};

TEST_P(ForcedUpdate, ResetsEditsAlthoughNothingIsNew) {
  given({"add", source(), "-a", "claude-code", "-y"});
  const Files installed = readFiles(project);
  replaceIn(project / ".claude/skills/kit/SKILL.md", "\ntop\n", "\nmy skill line\n");
  replaceIn(project / ".claude/commands/kit.md", "\ntop\n", "\nmy command line\n");
  EXPECT_THAT(run({"update"}), Succeeds("Nothing to change"));
  EXPECT_THAT(run({"update", "--force"}), Succeeds());
  EXPECT_EQ(readFiles(project), installed);
  EXPECT_THAT(backups(), AllOf(HasSubstr("my skill line"), HasSubstr("my command line")));
}

TEST_P(ForcedUpdate, ListsWhatAPlainUpdateListsWhenNothingIsEditedOrRecorded) {
  given({"add", source(), "-a", "claude-code", "-y"});
  const Json plain = run({"update", "--json"}).json();
  EXPECT_EQ(run({"update", "--force", "--json"}).json(), plain);
  removeTree(environment.stateFolder() / "scopes");
  EXPECT_EQ(run({"update", "--json"}).json(), plain);
}

INSTANTIATE_TEST_SUITE_P(Each, ForcedUpdate, ::testing::Values("Folder", "Git", "Registry", "Download"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace skills::test
