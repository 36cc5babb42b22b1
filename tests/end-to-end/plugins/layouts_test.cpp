#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {
namespace {

struct Loss : Named {
  Files files;
  std::string reason;
};

class WhatLooseWouldLose : public WholePluginTest, public ::testing::WithParamInterface<Loss> {};

TEST_P(WhatLooseWouldLose, KeepsThePluginWhole) {
  Files files = GetParam().files;
  files.emplace("skills/a/SKILL.md", skillText("a"));
  registry.publish({"other", "1.0.0", files});
  EXPECT_THAT(runLine("add other --verbose -a claude-code"),
              AllOf(Succeeds("kept whole"), Succeeds(GetParam().reason)));
  EXPECT_EQ(readFile(project / ".claude/skills/other/skills/a/SKILL.md"), files.at("skills/a/SKILL.md"));
  EXPECT_TRUE(has(".claude/skills/other/.claude-plugin/plugin.json"));
  EXPECT_EQ(readJson(project / "skills.lock")["plugins"]["other@acme"]["layout"], "plugin");
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

INSTANTIATE_TEST_SUITE_P(
    Each, WhatLooseWouldLose,
    ::testing::Values(Loss{{"Hooks"}, {{"hooks/hooks.json", hooksRunning("true")}}, "hooks"},
                      Loss{{"Workflow"}, {{"workflows/scan.js", "export {}\n"}}, "workflows"},
                      Loss{{"Path"},
                           {{"commands/x.md", "Read ${CLAUDE_PLUGIN_ROOT}/x.txt now.\n"}, {"x.txt", "x\n"}},
                           "paths"},
                      Loss{{"QualifiedName"}, {{"commands/x.md", "Use the skill other:a.\n"}}, "other:a"}),
    byName);

using Layouts = WholePluginTest;

TEST_F(Layouts, APluginThatLosesNothingStaysLoose) {
  registry.publish(withEveryPart("plain", "1.0.0", "go"));
  givenLine("add plain -a claude-code");
  EXPECT_THAT(readFiles(project / ".claude"),
              ElementsAre(Key("agents/go.md"), Key("commands/go.md"), Key("skills/go/SKILL.md")));
}

TEST_F(Layouts, TwoPluginsCanHaveASubagentOfOneName) {
  for (const char* name : {"first", "second"}) {
    registry.publish({name,
                      "1.0.0",
                      {{"agents/reviewer.md", "---\nname: reviewer\ndescription: The " + std::string(name) +
                                                  ".\n---\nReview.\n"}}});
    givenLine(fmt::format("add {} -a claude-code opencode", name));
  }
  EXPECT_THAT(readFile(project / ".claude/agents/reviewer.md"), HasSubstr("first"));
  EXPECT_THAT(readFile(project / ".claude/skills/second/agents/reviewer.md"), HasSubstr("second"));
  EXPECT_THAT(readFile(project / ".opencode/agents/second-reviewer.md"), HasSubstr("second:reviewer"));
  replaceFile(home / ".claude.json",
              prettyJson({{"projects", {{project.string(), {{"hasTrustDialogAccepted", true}}}}}}));
  EXPECT_THAT(runLine("doctor"), AllOf(Succeeds(), Not(Succeeds("duplicate"))));
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

TEST_F(Layouts, ARepositoryOrChosenSkillsStayLooseAndThePlanSaysHowToGetTheRest) {
  Files files = kitFiles("1");
  files[".claude-plugin/plugin.json"] = R"({"name": "kit"})";
  const std::string url = pushed("upstream", files);
  for (const std::string& source : {url + " -y", std::string("kit -s go")}) {
    EXPECT_THAT(runLine("add " + source + " -a claude-code"),
                AllOf(Succeeds("loses hooks"), Succeeds("--layout plugin")));
    EXPECT_TRUE(has(".claude/skills/go/SKILL.md"));
    givenLine("undo");
  }
  givenLine("add " + url + " --plugin kit -y -a claude-code");
  EXPECT_TRUE(has(".claude/skills/kit/commands/go.md"));
}

TEST_F(Layouts, AnEntryWithoutAManifestGetsOneAndOnlyItsOwnSkills) {
  const std::string url =
      pushed("market", {{".claude-plugin/marketplace.json", R"({"name": "market", "plugins": [
      {"name": "one", "source": "./", "strict": false, "skills": ["./skills/a"],
       "lspServers": {"c": {"command": "clangd", "extensionToLanguage": {".c": "c"}}}}]})"},
                        {"skills/a/SKILL.md", skillText("a")},
                        {"skills/b/SKILL.md", skillText("b")}});
  givenLine("marketplace add " + url);
  EXPECT_THAT(runLine("add one --hooks -a claude-code"), Succeeds("clangd"));
  const Path one = project / ".claude/skills/one";
  EXPECT_EQ(readJson(one / ".claude-plugin/plugin.json")["name"], "one");
  EXPECT_EQ(readJson(one / ".lsp.json")["c"]["command"], "clangd");
  EXPECT_THAT(readFiles(one / "skills"), ElementsAre(Key("a/SKILL.md")));
}

TEST_F(Layouts, AManifestGetsItsPathsAsClaudeCodeDemandsThem) {
  const Path folder = folderWith(
      "kit", {{".cursor-plugin/plugin.json", R"({"name": "kit", "skills": "own", "agents": ["./team"]})"},
              {"own/a/SKILL.md", skillText("a")},
              {"team/b.md", skillText("b")}});
  given({"add", folder, "-y", "--layout", "plugin", "-a", "claude-code"});
  const Json manifest = readJson(intact / ".claude-plugin/plugin.json");
  EXPECT_EQ(manifest["skills"], Json::array({"./own"}));
  EXPECT_EQ(manifest["agents"], Json::array({"./team/b.md"}));
}

TEST_F(Layouts, AnUpdateKeepsTheLayoutAndDoctorSaysWhatAddingAgainWouldGain) {
  registry.publish({"grows"});
  givenLine("add grows -a claude-code");
  EXPECT_THAT(runLine("doctor"), Not(Succeeds("not-whole")));
  registry.publish(
      {"grows",
       "1.1.0",
       {{"skills/grows/SKILL.md", skillText("grows")}, {"hooks/hooks.json", hooksRunning("true")}}});
  EXPECT_THAT(runLine("update"), Succeeds("left out: hooks"));
  EXPECT_TRUE(has(".claude/skills/grows/SKILL.md"));
  EXPECT_THAT(runLine("doctor"), Succeeds("`skills add grows@acme` installs it whole"));
  givenLine("add grows@acme");
  EXPECT_TRUE(has(".claude/skills/grows/skills/grows/SKILL.md"));
  EXPECT_THAT(runLine("doctor"), Not(Succeeds("not-whole")));
}

TEST_F(Layouts, TheManifestCanChangeTheLayout) {
  givenLine("add kit -a claude-code");
  editJson(project / "skills.json", [](Json& manifest) {
    manifest["plugins"]["kit@acme"] = {{"layout", "loose"}, {"runtimes", {"claude-code"}}};
  });
  EXPECT_THAT(runLine("install --frozen"), Exits(3, "layout"));
  givenLine("install");
  EXPECT_TRUE(has(".claude/commands/go.md"));
  EXPECT_FALSE(has(".claude/skills/kit"));
}

TEST_F(Layouts, ALooseSkillGetsTheFilesThatItNamesOutsideItsFolder) {
  const std::string body =
      "Read `${CLAUDE_PLUGIN_ROOT}/data/a.txt`, [b](../../data/b.txt) and `data/c.txt`.\n";
  const std::string url = pushed("upstream", {{".claude-plugin/plugin.json", R"({"name": "notes"})"},
                                              {"skills/a/SKILL.md", skillText("a", body)},
                                              {"data/a.txt", "a"},
                                              {"data/b.txt", "b"},
                                              {"data/c.txt", "c"}});
  EXPECT_THAT(runLine("add " + url + " --verbose -s a -a codex"),
              Succeeds(".agents/packages/notes/data/b.txt"));
  EXPECT_THAT(readFiles(project / ".agents/packages/notes/data"),
              ElementsAre(Key("a.txt"), Key("b.txt"), Key("c.txt")));
  EXPECT_THAT(readFile(project / ".agents/skills/a/SKILL.md"),
              AllOf(HasSubstr(body), HasSubstr("is at `.agents/packages/notes/data/c.txt`"),
                    Not(HasSubstr(root.string()))));
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
  EXPECT_THAT(runLine("add " + url + " -s a --dir ../plain"),
              Succeeds("`../../data/b.txt`, which is not installed"));
  givenLine("remove --all");
  EXPECT_THAT(readFiles(project), IsEmpty());
}

struct Life : Named {
  std::string layout;
  std::string otherLayout;
  std::string scopeFlag;
};

class LifeOfAPlugin : public WholePluginTest, public ::testing::WithParamInterface<Life> {
 protected:
  Outcome inScope(const std::string& line) const { return runLine(line + GetParam().scopeFlag); }
  Path top() const { return GetParam().scopeFlag.empty() ? project : home; }

  std::vector<Path> claudesFilesIn(const std::string& layout) const {
    const Path folder = top() / (layout == "plugin" ? ".claude/skills/kit" : ".claude");
    return {folder / "skills/go/SKILL.md", folder / "commands/go.md", folder / "agents/go.md"};
  }

  void expectEditsAndVersion(const std::string& layout, const std::string& version) const {
    for (const Path& file : claudesFilesIn(layout)) {
      EXPECT_THAT(readFile(file), AllOf(HasSubstr("my top"), HasSubstr("end kit " + version))) << file;
    }
  }

  /// Everything but our own cache, state and settings.
  Files visible() const {
    Files files = readFiles(top());
    std::erase_if(files, [](const auto& file) {
      return file.first.starts_with(".cache/") || file.first.starts_with(".local/") ||
             file.first.starts_with(".config/skills/") || file.first.starts_with("AppData/");
    });
    return files;
  }
};

TEST_P(LifeOfAPlugin, EditsLastThroughUpdatesAndLayoutsAndRemoveLeavesNoTrace) {
  const Life& life = GetParam();
  const Files empty = visible();
  ASSERT_THAT(
      inScope("add kit --hooks -a claude-code codex gemini-cli github-copilot --layout " + life.layout),
      Succeeds());
  for (const Path& file : claudesFilesIn(life.layout)) {
    replaceIn(file, "\ntop\n", "\nmy top\n");
  }
  publishKit("1.1.0");
  ASSERT_THAT(inScope("update"), Succeeds());
  expectEditsAndVersion(life.layout, "1.1.0");
  const Files updated = visible();

  ASSERT_THAT(inScope("add kit --layout " + life.otherLayout), Succeeds());
  expectEditsAndVersion(life.otherLayout, "1.1.0");
  EXPECT_FALSE(statusOf(claudesFilesIn(life.layout).back()).exists());
  ASSERT_THAT(inScope("undo"), Succeeds());
  EXPECT_EQ(visible(), updated);

  ASSERT_THAT(inScope("add kit --layout " + life.otherLayout), Succeeds());
  publishKit("1.2.0");
  ASSERT_THAT(inScope("update"), Succeeds());
  expectEditsAndVersion(life.otherLayout, "1.2.0");
  ASSERT_THAT(inScope("remove kit"), Succeeds());
  EXPECT_EQ(visible(), empty);
  EXPECT_THAT(backups(), HasSubstr("my top"));
}

INSTANTIATE_TEST_SUITE_P(Each, LifeOfAPlugin,
                         ::testing::Values(Life{{"Whole"}, "plugin", "loose", ""},
                                           Life{{"Loose"}, "loose", "plugin", ""},
                                           Life{{"GlobalWhole"}, "plugin", "loose", " -g"},
                                           Life{{"GlobalLoose"}, "loose", "plugin", " -g"}),
                         byName);

}  // namespace
}  // namespace skills::test
