#include "support/digest.hpp"
#include "support/json/json.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Key;
using ::testing::Pair;

/// Serves "acme/demo" from a local repository.
class UpstreamTest : public SandboxTest {
 protected:
  UpstreamTest() {
    git(root, {"config", "--global", "url.file://" + upstream.string() + ".insteadOf",
               "https://github.com/acme/demo.git"});
    publish(
        {{"skills/alpha/SKILL.md", skillText("alpha")}, {"skills/beta/SKILL.md", skillText("Beta Skill")}});
  }
  void publish(const Files& files) const {
    writeFiles(upstream, files);
    git(upstream, {"add", "."});
    git(upstream, {"commit", "-m", "Publish"});
  }
  static Json jsonAt(const Path& file) { return parseJson(readFile(file), {file.string()}); }

  const Path upstream = newRepository("upstream");
};

class MovingOver : public UpstreamTest {
 protected:
  static Json entryFor(const std::string& folder, const std::string& text) {
    return {{"source", "acme/demo"},
            {"sourceType", "github"},
            {"skillPath", "skills/" + folder + "/SKILL.md"},
            {"computedHash", Digest::of("SKILL.md" + text).hex()}};
  }
  /// What `npx skills add acme/demo -a claude-code codex` leaves.
  void installAsPeer(const Path& place, const std::string& lockPath, int version) const {
    const Json skills = {{"Beta Skill", entryFor("beta", skillText("Beta Skill"))},
                         {"alpha", entryFor("alpha", skillText("alpha"))}};
    writeFiles(place, {{lockPath, prettyJson({{"version", version}, {"skills", skills}, {"theirs", true}})},
                       {".agents/skills/alpha/SKILL.md", skillText("alpha")},
                       {".agents/skills/beta-skill/SKILL.md", skillText("Beta Skill")},
                       {".claude/skills/alpha", "-> ../../.agents/skills/alpha"},
                       {".claude/skills/beta-skill", "-> ../../.agents/skills/beta-skill"}});
  }
  Json lockedSkills() const { return jsonAt(project / "skills-lock.json")["skills"]; }

  const std::string newAlpha = skillText("alpha", "Version two.\n");
};

TEST_F(MovingOver, ListShowsThePeersSkillsAndWritesNothing) {
  installAsPeer(project, "skills-lock.json", 1);
  const Files before = readFiles(project);
  const Json rows = run({"list", "--json"}).json();
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0]["source"], "acme/demo");
  EXPECT_EQ(rows[0]["sourceType"], "github");
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(MovingOver, UpdateTakesSkillsOverAndKeepsThePeersLockRight) {
  installAsPeer(project, "skills-lock.json", 1);
  publish({{"skills/alpha/SKILL.md", newAlpha}, {"skills/gamma/SKILL.md", skillText("gamma")}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds("gamma"));
  const Files expected{{"alpha/SKILL.md", newAlpha}, {"beta-skill/SKILL.md", skillText("Beta Skill")}};
  EXPECT_EQ(readFiles(project / ".agents/skills"), expected);
  EXPECT_EQ(readFiles(project / ".claude/skills"), expected);
  EXPECT_EQ(lockedSkills(), (Json{{"Beta Skill", entryFor("beta", skillText("Beta Skill"))},
                                  {"alpha", entryFor("alpha", newAlpha)}}));
  EXPECT_EQ(jsonAt(project / "skills-lock.json")["theirs"], true);
  EXPECT_THAT(run({"verify"}), Succeeds());
}

TEST_F(MovingOver, WhatWasEditedUnderThePeerIsNotLost) {
  for (const char* command : {"update", "remove"}) {
    removeTree(project / ".claude");
    for (const Path& ours : {project / "skills.json", project / "skills.lock", environment.stateFolder()}) {
      removeTree(ours);
    }
    installAsPeer(project, "skills-lock.json", 1);
    writeFiles(project, {{".agents/skills/alpha/notes.md", "My notes"}});
    ASSERT_THAT(run({command, "alpha", "-y"}), Succeeds());
    EXPECT_THAT(readFiles(root), Contains(Pair(::testing::EndsWith("notes.md"), "My notes"))) << command;
  }
}

TEST_F(MovingOver, RemoveTakesTheLinksAndTheEntryAndUndoBringsThemBack) {
  installAsPeer(project, "skills-lock.json", 1);
  const Files before = readFiles(project);
  ASSERT_THAT(run({"remove", "Beta Skill", "-y"}), Succeeds());
  EXPECT_FALSE(statusOf(project / ".claude/skills/beta-skill").exists());
  EXPECT_THAT(readFiles(project / ".agents/skills"), ElementsAre(Key("alpha/SKILL.md")));
  EXPECT_EQ(readFile(project / ".claude/skills/alpha/SKILL.md"), skillText("alpha"));
  EXPECT_EQ(lockedSkills(), (Json{{"alpha", entryFor("alpha", skillText("alpha"))}}));
  ASSERT_THAT(run({"undo", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(MovingOver, InstallRestoresAFreshCloneFromThePeersLock) {
  installAsPeer(project, "skills-lock.json", 1);
  removeTree(project / ".agents");
  removeTree(project / ".claude");
  ASSERT_THAT(run({"experimental_install"}), Succeeds());
  EXPECT_THAT(readFiles(project / ".agents/skills"),
              ElementsAre(Key("alpha/SKILL.md"), Key("beta-skill/SKILL.md")));
}

TEST_F(MovingOver, AddWritesToThePeersLockOnlyWhereThereIsOne) {
  ASSERT_THAT(run({"add", "acme/demo@beta", "-a", "codex", "-y"}), Succeeds());
  EXPECT_FALSE(statusOf(project / "skills-lock.json").exists());
  writeFiles(project, {{"skills-lock.json", R"({"version": 1, "skills": {}})"}});
  ASSERT_THAT(run({"add", "acme/demo@alpha", "-a", "codex", "-y"}), Succeeds());
  EXPECT_EQ(lockedSkills()["alpha"], entryFor("alpha", skillText("alpha")));
}

TEST_F(MovingOver, ADamagedOrNewerLockIsNeverOverwritten) {
  for (const char* damaged : {"", "{\"version\": 1, \"ski", "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> x\n",
                              R"({"version": 2, "skills": {}})"}) {
    writeFiles(project, {{"skills-lock.json", damaged}});
    EXPECT_THAT(run({"add", "acme/demo@alpha", "-a", "codex", "-y"}), Succeeds("skills-lock.json"));
    EXPECT_THAT(run({"remove", "alpha", "-y"}), Succeeds("skills-lock.json"));
    EXPECT_EQ(readFile(project / "skills-lock.json"), damaged);
  }
}

TEST_F(MovingOver, GlobalSkillsAreUpdatedAndRemovedWithTheirLinks) {
  installAsPeer(home, ".agents/.skill-lock.json", 3);
  publish({{"skills/alpha/SKILL.md", newAlpha}});
  ASSERT_THAT(run({"update", "-g", "-y"}), Succeeds());
  EXPECT_EQ(readFile(home / ".agents/skills/alpha/SKILL.md"), newAlpha);
  EXPECT_EQ(readFile(home / ".claude/skills/alpha/SKILL.md"), newAlpha);
  EXPECT_EQ(jsonAt(home / ".agents/.skill-lock.json")["skills"]["alpha"]["skillFolderHash"],
            Digest::of("SKILL.md" + newAlpha).hex());
  ASSERT_THAT(run({"remove", "acme/demo", "-g", "-y"}), Succeeds());
  EXPECT_TRUE(listFolder(home / ".claude/skills").empty() && listFolder(home / ".agents/skills").empty());
  EXPECT_EQ(jsonAt(home / ".agents/.skill-lock.json")["skills"], Json::object());
}

TEST_F(MovingOver, ASkillOfGhIsUpdatedFromItsMarks) {
  writeFiles(project, {{".claude/skills/alpha/SKILL.md",
                        "---\ndescription: d\nmetadata:\n    github-path: skills/alpha\n"
                        "    github-repo: https://github.com/acme/demo\nname: alpha\n---\n"}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".claude/skills"), (Files{{"alpha/SKILL.md", skillText("alpha")}}));
}

TEST_F(MovingOver, AnAuthorsOriginalSurvivesRemoval) {
  writeFiles(project, {{"skills-lock.json",
                        R"({"version": 1, "skills": {"mine": {"source": ".", "sourceType": "local"}}})"},
                       {"skills/mine/SKILL.md", skillText("mine")},
                       {".agents/skills/mine/SKILL.md", skillText("mine")}});
  createFolders(home / ".openclaw");
  ASSERT_THAT(run({"remove", "mine", "-y"}), Succeeds());
  EXPECT_FALSE(statusOf(project / ".agents/skills/mine").exists());
  EXPECT_EQ(readFile(project / "skills/mine/SKILL.md"), skillText("mine"));
}

class Sync : public UpstreamTest {
 protected:
  void ship(const std::string& package, const std::string& folder, const std::string& skill,
            const std::string& manifest = R"({"version": "1.2.3"})") const {
    writeFiles(project / "node_modules" / package,
               {{"package.json", manifest}, {folder + "/SKILL.md", skillText(skill)}});
  }
  Outcome sync(const std::string& manifest, std::vector<std::string> more = {}) const {
    writeFiles(project, {{"package.json", manifest}});
    more.insert(more.begin(), {"sync", "-y", "-a", "codex"});
    return run(more);
  }
  Files installed() const { return readFiles(project / ".agents/skills"); }
};

TEST_F(Sync, LinksWhatDependenciesShipAndPrunesWhatTheyDrop) {
  ship("one", ".", "a");
  ship("@scope/two", "dist/skills/b", "b");
  ship("unlisted", ".", "c");
  writeFiles(project, {{"skills-lock.json", R"({"version": 1, "skills": {}})"}});
  const std::string both =
      R"({"dependencies": {"one": "*", "absent": "*"}, "devDependencies": {"@scope/two": "*"}})";
  ASSERT_THAT(sync(both), Succeeds());
  EXPECT_EQ(installed(), (Files{{"a", "-> ../../node_modules/one"},
                                {"b", "-> ../../node_modules/@scope/two/dist/skills/b"}}));
  EXPECT_EQ(jsonAt(project / "skills-lock.json")["skills"]["b"]["sourceType"], "node_modules");
  EXPECT_FALSE(statusOf(project / "skills.lock").exists());

  const Files before = readFiles(project);
  ASSERT_THAT(sync(both), Succeeds());
  EXPECT_EQ(readFiles(project), before);
  ASSERT_THAT(sync(R"({"dependencies": {"one": "*"}})", {"--no-cleanup"}), Succeeds());
  EXPECT_EQ(installed().size(), 2U);
  removeTree(project / "node_modules/@scope");
  ASSERT_THAT(sync(both), Succeeds());
  EXPECT_THAT(installed(), ElementsAre(Key("a")));
  EXPECT_FALSE(jsonAt(project / "skills-lock.json")["skills"].contains("b"));
}

TEST_F(Sync, NeverTouchesWhatAddOrAPersonInstalled) {
  ship("one", "skills/alpha", "alpha");
  ship("one", "skills/mine", "mine");
  writeFiles(project, {{".agents/skills/mine/SKILL.md", "Mine"}});
  ASSERT_THAT(run({"add", "acme/demo@alpha", "-a", "codex", "-y"}), Succeeds());
  const Files before = installed();
  EXPECT_THAT(sync(R"({"dependencies": {"one": "*"}})"),
              AllOf(Succeeds("skipped alpha"), Succeeds("skipped mine")));
  EXPECT_EQ(installed(), before);
}

TEST_F(Sync, TheNearerPackageWinsANameAndATieSkipsBoth) {
  ship("one", ".", "same", R"({"skills": ["npm:inner"]})");
  ship("two", ".", "same");
  ship("one/node_modules/inner", "skills/x", "same");
  ship("one/node_modules/inner", "skills/y", "extra");
  const std::string manifest = R"({"dependencies": {"one": "*", "two": "*"}})";
  EXPECT_THAT(sync(manifest), Succeeds("--exclude 'two#same'"));
  EXPECT_THAT(installed(), ElementsAre(Key("extra")));
  EXPECT_THAT(sync(manifest, {"--exclude", "t*#same", "inner#extra"}), Succeeds("one is closer"));
  EXPECT_EQ(installed(), (Files{{"same", "-> ../../node_modules/one"}}));
}

TEST_F(Sync, ReadsWorkspacesAndCopiesOnRequest) {
  ship("one", "skills/a", "a");
  ship("two", "skills/b", "b");
  writeFiles(project, {{"apps/web/package.json", R"({"dependencies": {"one": "*"}})"},
                       {"apps/old/package.json", R"({"dependencies": {"two": "*"}})"},
                       {"pnpm-workspace.yaml", "packages:\n  - 'apps/**'\n  - '!apps/old'\n"}});
  ASSERT_THAT(sync("{}"), Succeeds());
  EXPECT_FALSE(statusOf(project / ".agents").exists());
  ASSERT_THAT(sync("{}", {"-r", "--copy"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{"a/SKILL.md", skillText("a")}}));
}

TEST_F(Sync, InstallsDeclaredGitSourcesAndKeepsThemWhenUnreachable) {
  const std::string manifest = R"({"skills": [{"source": "acme/demo", "skills": ["alpha"]}]})";
  ASSERT_THAT(sync(manifest), Succeeds());
  const Files expected{{"alpha/SKILL.md", skillText("alpha")}};
  EXPECT_EQ(installed(), expected);
  removeTree(upstream);
  EXPECT_THAT(sync(manifest), Succeeds());
  removeTree(environment.cacheFolder());
  EXPECT_THAT(sync(manifest, {"--no-remote"}), Succeeds());
  EXPECT_THAT(sync(manifest), Exits(1, "acme/demo"));
  EXPECT_EQ(installed(), expected);
}

TEST_F(Sync, NamesAFaultInPackageJson) {
  EXPECT_THAT(run({"sync"}), Exits(3, "no package.json"));
  EXPECT_THAT(sync("{\"a\": 1,}"), Exits(1, "package.json"));
  EXPECT_THAT(sync(R"({"skills": ["./folder"]})"), Exits(1, "skills[0] must be a git source"));
  EXPECT_THAT(sync(R"({"skills": ["npm:absent"]})"), Exits(1, "not installed"));
}

}  // namespace
}  // namespace skills::test
