// One setup for several machines, agents and projects.

#include "tests/end-to-end/sharing/sharing_fixture.hpp"

namespace skills::test {
namespace {

class GlobalFiles : public SharingTest {
 protected:
  GlobalFiles() {
    release({});
    registry.publish(withEveryPart("kit", "1.0.0", "go"));
    for (const Sandbox* machine : {static_cast<Sandbox*>(this), &teammate}) {
      writeFiles(machine->home, {{"dotfiles/own/SKILL.md", skillText("own")},
                                 {"dotfiles/live/SKILL.md", skillText("live")}});
    }
  }

  void carryFiles() const {
    for (const char* name : {"skills.json", "skills.lock"}) {
      replaceFile(teammate.environment.configFolder() / name, readFile(config / name));
    }
  }

  const Path config = environment.configFolder();
};

TEST_F(GlobalFiles, RestoreTheScopeInAnotherHomeAndNameNoHome) {
  SKIP_UNDER_WINE("Wine has no junctions");
  given({"add", "-g", "kit", "-s", "*", "--mcp", "go", "-a", "claude-code", "codex"});
  given({"add", "-g", upstream, "-s", "alpha", "--copy", "-a", "claude-code", "codex"});
  given({"add", "-g", home / "dotfiles/own", "-a", "claude-code"});
  given({"add", "-g", "~/dotfiles/live", "--link", "-a", "claude-code"});
  for (const char* name : {"skills.json", "skills.lock"}) {
    EXPECT_THAT(readFile(config / name),
                AllOf(HasSubstr("\"~/dotfiles/own\""), Not(HasSubstr(home.string()))));
  }
  carryFiles();
  EXPECT_THAT(teammate.runIn(teammate.home, {"install"}), Exits(2, "-g"));
  EXPECT_THAT(teammate.runIn(teammate.home, {"install", "-g", "--frozen"}),
              Succeeds("`skills install --mcp go -g`"));
  EXPECT_FALSE(isReachable(teammate.home / ".claude.json"));
  EXPECT_THAT(teammate.runIn(teammate.home, {"install", "-g", "--mcp", "go"}), Succeeds());
  EXPECT_EQ(readFiles(teammate.home / ".codex"), readFiles(home / ".codex"));
  EXPECT_EQ(realPath(teammate.home / ".claude/skills/live"), realPath(teammate.home / "dotfiles/live"));
  EXPECT_EQ(readFile(teammate.environment.configFolder() / "skills.lock"), readFile(config / "skills.lock"));
  EXPECT_THAT(teammate.run({"verify", "-g"}), Succeeds("Checked 4 skills"));

  given({"remove", "-g", "own"});
  carryFiles();
  EXPECT_THAT(teammate.run({"install", "-g", "--frozen"}), Succeeds("Remove"));
  EXPECT_FALSE(isReachable(teammate.home / ".claude/skills/own"));
}

TEST_F(GlobalFiles, StayLinksIntoDotfilesAndCanBeReviewedThere) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  given({"add", "-g", upstream, "-y", "-a", "codex"});
  const Path dotfiles = newRepository("dotfiles");
  for (const char* name : {"skills.json", "skills.lock"}) {
    renamePath(config / name, dotfiles / name);
    createLink(config / name, (dotfiles / name).string());
  }
  commitAll(dotfiles);
  given({"add", "-g", "kit", "-a", "codex"});
  EXPECT_THAT(run({"diff", "-g", "--from", "HEAD"}), Succeeds("kit@acme added"));
  given({"remove", "-g", "--all"});
  EXPECT_EQ(readJson(config / "skills.lock")["plugins"], Json::object());
  given({"undo", "-g"});
  EXPECT_THAT(readFile(dotfiles / "skills.json"), HasSubstr("kit@acme"));
  EXPECT_EQ(statusOf(config / "skills.json").kind, FileKind::Link);
}

TEST_F(GlobalFiles, ComeToAScopeOfRecordsAloneAtItsNextChange) {
  given({"add", "-g", upstream, "-y", "-a", "codex"});
  removeTree(config / "skills.json");
  removeTree(config / "skills.lock");
  for (const char* command : {"list", "verify", "update"}) {
    given({command, "-g"});
  }
  EXPECT_FALSE(isReachable(config / "skills.lock"));
  given({"add", "-g", "kit", "-a", "codex"});
  EXPECT_EQ(readJson(config / "skills.json")["plugins"].size(), 2);
  EXPECT_THAT(run({"install", "-g", "--frozen"}), Succeeds("Nothing to change"));
}

TEST_F(GlobalFiles, KnowAHomeThatIsReachedThroughALink) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  createLink(root / "way-home", home.string());
  environment.variables["HOME"] = root / "way-home";
  given({"add", "-g", home / "dotfiles/own", "-a", "codex"});
  given({"add", "-g", "~/dotfiles/live", "-a", "codex"});
  EXPECT_THAT(readFile(config / "skills.lock"), Not(HasSubstr(root.string())));
  EXPECT_THAT(run({"install", "-g", "--frozen"}), Succeeds("Nothing to change"));
  given({"remove", "-g", home / "dotfiles/own", "~/dotfiles/live"});
}

TEST_F(GlobalFiles, CarryAPatchAndNeverLinkHooksUnasked) {
  SKIP_UNDER_WINE("Wine has no junctions");
  given({"add", "-g", upstream, "-y", "-a", "codex"});
  replaceIn(home / ".codex/skills/alpha/SKILL.md", "top", "my top");
  given({"patch", "-g", "alpha"});
  const Files plugin{{".claude-plugin/plugin.json", R"({"name": "hooked"})"},
                     {"hooks/hooks.json", hooksRunning("true")}};
  writeFiles(home / "hooked", plugin);
  writeFiles(teammate.home / "hooked", plugin);
  given({"add", "-g", "~/hooked", "--link", "--layout", "plugin", "--hooks", "-a", "claude-code"});
  carryFiles();
  writeFiles(teammate.environment.configFolder() / "skills-patches", readFiles(config / "skills-patches"));
  const Path hooks = teammate.home / ".claude/skills/hooked/hooks/hooks.json";
  EXPECT_THAT(teammate.run({"install", "-g"}), Succeeds("withheld"));
  EXPECT_FALSE(isReachable(hooks));
  EXPECT_THAT(teammate.run({"install", "-g", "--hooks"}), Succeeds());
  EXPECT_EQ(realPath(hooks), realPath(teammate.home / "hooked/hooks/hooks.json"));
  EXPECT_THAT(readFile(teammate.home / ".codex/skills/alpha/SKILL.md"), HasSubstr("my top"));
}

using ProjectAgents = SharingTest;

TEST_F(ProjectAgents, AreSetByTheFirstAddAndReachEveryLaterOne) {
  registry.publishAll({{"one"}, {"two"}, {"three"}});
  given({"add", "one", "-a", "claude-code"});
  EXPECT_EQ(readJson(project / "skills.json")["runtimes"], Json({"claude-code"}));
  cloneForTeammate();
  createFolders(teammate.home / ".cursor");
  EXPECT_THAT(teammate.run({"add", "two"}), Succeeds("+ two (Claude Code)"));
  EXPECT_THAT(teammate.run({"add", "three", "-a", "cursor"}),
              Succeeds("also has Claude Code, which will not get three"));
}

TEST_F(ProjectAgents, OfAnOlderManifestAreThoseOfItsPlugins) {
  registry.publishAll({{"one"}, {"two"}, {"three"}});
  replaceFile(
      project / "skills.json",
      R"({"plugins": {"one@acme": {"runtimes": ["claude-code"]}, "two@acme": {"runtimes": ["windsurf"]}}})");
  given({"install"});
  createFolders(home / ".cursor");
  given({"add", "three"});
  EXPECT_EQ(readJson(project / "skills.lock")["plugins"]["three@acme"]["runtimes"],
            Json({"claude-code", "windsurf"}));
}

class SeveralProjects : public SharingTest {
 protected:
  SeveralProjects() {
    registry.publishAll({{"one"}, {"two"}});
    given({"add", "one", "-a", "codex"});
    writeFiles(project, {{"apps/web/skills.json", R"({"runtimes": ["codex"], "plugins": {"two@acme": {}}})"},
                         {"data/skills.json", R"(["not ours"])"},
                         {"node_modules/x/skills.json", R"({"plugins": {"missing": {}}})"},
                         {"build/skills.json", R"({"plugins": {"missing": {}}})"},
                         {".gitignore", "build/\n"}});
  }
};

TEST_F(SeveralProjects, AreMentionedWithoutTheFlagAndDoneWithIt) {
  for (const char* command : {"install", "verify", "outdated", "update"}) {
    EXPECT_THAT(run({command}), Succeeds("as -r was not given: the skills.json in apps/web.")) << command;
  }
  EXPECT_THAT(run({"verify", "-r"}),
              Exits(3, "apps/web/skills.json: two@acme of skills.json is not in skills.lock"));
  EXPECT_EQ(run({"install", "-r", "--json"}).json()["plugins"].size(), 2);
  EXPECT_THAT(run({"verify", "-r"}), Succeeds("Checked 2 skills"));
  registry.publishAll({{"one", "1.1.0"}, {"two", "1.1.0"}});
  EXPECT_EQ(run({"outdated", "-r", "--json"}).json()[1]["project"], "apps/web");
  EXPECT_THAT(run({"update", "-r", "two"}), Succeeds("two@acme 1.0.0 -> 1.1.0"));
  EXPECT_THAT(run({"update", "-r"}), Succeeds("one@acme 1.0.0 -> 1.1.0"));
  EXPECT_THAT(run({"install", "-r", "-g"}), Exits(2));
}

TEST_F(SeveralProjects, AreFoundBelowAHiddenWorkingFolder) {
  writeFiles(project, {{".config/web/skills.json", R"({"plugins": {}})"}});
  EXPECT_THAT(runIn(project / ".config", {"verify"}), Succeeds("the skills.json in web."));
}

TEST_F(SeveralProjects, GoOnPastOneThatFails) {
  writeFiles(project, {{"apps/api/skills.json", R"({"plugins": )"}});
  EXPECT_THAT(run({"install", "-r"}), Exits(1, "apps/api/skills.json"));
  EXPECT_TRUE(isReachable(project / "apps/web/.agents/skills/two"));
}

using FreshClone = SharingTest;

TEST_F(FreshClone, IsToldToInstallOnce) {
  release({});
  addUpstream();
  registry.publish(withEveryPart("kit", "1.0.0", "go"));
  given({"add", "kit"});
  given({"disable", "beta"});
  ignoreInstalledFiles();
  cloneForTeammate();
  const Json findings = teammate.run({"doctor", "--json"}).json()["findings"];
  ASSERT_EQ(findings.size(), 1) << findings;
  EXPECT_EQ(findings[0]["hint"], "run `skills install`");
}

TEST_F(FreshClone, IsToldWhichPluginToUpdateWhenItsCommitIsGone) {
  release({});
  addUpstream();
  ignoreInstalledFiles();
  cloneForTeammate();
  removeTree(root / "upstream");
  releaseAlpha("other top", "middle", "end");
  EXPECT_THAT(teammate.run({"install"}), Exits(3, "`skills update " + upstream + "`"));
  EXPECT_THAT(teammate.run({"update", upstream}), Succeeds());
  EXPECT_THAT(teammate.run({"verify"}), Succeeds());
}

}  // namespace
}  // namespace skills::test
