// Sources as people really publish them: renamed, tagged, nested, and built for each agent.
#include <fmt/format.h>

#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/sources/remotes.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class PublishersTest : public RemotesTest {
 protected:
  static Files shopOf(const std::vector<std::string>& names, const Json& more = Json::object()) {
    Json shop{{"name", "shop"}, {"plugins", Json::array()}};
    for (const std::string& name : names) {
      shop["plugins"].push_back({{"name", name}, {"source", "./plugins/" + name}});
    }
    shop.update(more);
    return {{".claude-plugin/marketplace.json", prettyJson(shop)}};
  }

  static Files pluginAt(const std::string& name, const std::string& version, const Files& files,
                        const Json& dependencies = Json::array()) {
    return below(
        "plugins/" + name,
        files + Files{{".claude-plugin/plugin.json",
                       prettyJson({{"name", name}, {"version", version}, {"dependencies", dependencies}})}});
  }

  static Files toolSaying(const std::string& top, const std::string& end) {
    return skillsNamed({"tool"}, top + "\n\n1\n2\n3\n\n" + end + "\n");
  }

  void editTop(const Path& file) const {
    replaceFile(project / file, replaceAll(readFile(project / file), "top", "mine"));
  }

  void tag(const std::string& repository, const std::string& name) const {
    git(remoteFolder(repository), {"tag", "-am", name, name});
  }

  /// Commits a submodule at `path`, beside `files`.
  void pushWithSubmodule(const std::string& repository, const std::string& path, const std::string& url,
                         const std::string& commit, const Files& files) const {
    push(repository,
         files + Files{{".gitmodules", fmt::format("[submodule \"x\"]\npath = {}\nurl = {}\n", path, url)}});
    git(remoteFolder(repository),
        {"update-index", "--add", "--cacheinfo", fmt::format("160000,{},{}", commit, path)});
    git(remoteFolder(repository), {"commit", "-qm", "Submodule"});
  }

  Json lockedPlugins() const { return Json::parse(readFile(project / "skills.lock")).at("plugins"); }
};

TEST_F(PublishersTest, UpdateFollowsARenamedPluginWithItsEditsAndAgents) {
  for (const auto& [source, newId] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"old@shop"}, "new@shop"}, {{"o/shop", "--plugin", "old"}, "o/shop::new"}}) {
    SCOPED_TRACE(newId);
    push("o/shop", shopOf({"old"}) + pluginAt("old", "1.0.0", below("skills", toolSaying("top", "end"))));
    ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
    std::vector<std::string> words = source;
    words.insert(words.end(), {"-a", "codex"});
    ASSERT_THAT(add(words), Succeeds());
    editTop(".claude/skills/tool/SKILL.md");
    writeFiles(project, {{".agents/skills/tool/.env", "KEY=1"}});
    push("o/shop", shopOf({"new"}, {{"renames", {{"old", "between"}, {"between", "new"}}}}) +
                       pluginAt("new", "2.0.0", below("skills", toolSaying("top", "later"))));

    EXPECT_THAT(run({"outdated"}), Succeeds("2.0.0"));
    ASSERT_THAT(run({"update", "-y"}), Succeeds("is now " + newId));
    EXPECT_EQ(installed(), toolSaying("mine", "later"));
    EXPECT_EQ(readFiles(project / ".agents/skills"),
              (toolSaying("mine", "later") + Files{{"tool/.env", "KEY=1"}}));
    EXPECT_THAT(readFile(project / "skills.json"), AllOf(HasSubstr(newId), Not(HasSubstr("old"))));
    EXPECT_EQ(restored(false), toolSaying("top", "later"));
    ASSERT_THAT(run({"undo", "-y"}), Succeeds());
    EXPECT_EQ(installed(), toolSaying("mine", "end"));
    ASSERT_THAT(run({"update", "-y"}), Succeeds());
    ASSERT_THAT(run({"remove", newId, "-y"}), Succeeds());
    EXPECT_EQ(installed(), Files());
  }
}

TEST_F(PublishersTest, AWholePluginAndADependencyFollowTheirRenames) {
  const Files kit = below("skills", skillsNamed({"kit"}));
  push("o/shop", shopOf({"kit", "old"}) + pluginAt("kit", "1.0.0", kit, {"old"}) +
                     pluginAt("old", "1.0.0", below("skills", toolSaying("top", "end"))));
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  ASSERT_THAT(add({"kit", "--layout", "plugin"}), Succeeds());
  editTop(".claude/skills/tool/SKILL.md");
  writeFiles(project, below(".claude/skills/kit/skills", skillsNamed({"kit"}, "Mine.\n")));
  push("o/shop", shopOf({"box", "new"}, {{"renames", {{"old", "new"}, {"kit", "box"}}}}) +
                     pluginAt("box", "2.0.0", kit, {"new"}) +
                     pluginAt("new", "2.0.0", below("skills", toolSaying("top", "later"))));
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_THAT(installed().at("box/skills/kit/SKILL.md"), HasSubstr("Mine."));
  EXPECT_EQ(installed().at("tool/SKILL.md"), toolSaying("mine", "later").at("tool/SKILL.md"));
  EXPECT_FALSE(isReachable(project / ".claude/skills/kit"));
  EXPECT_EQ(lockedPlugins().at("box@shop").at("dependencies").at(0).at("name"), "new");
  EXPECT_EQ(restored(false).size(), installed().size());
}

TEST_F(PublishersTest, UpdateFollowsAMovedSkillHoweverItWasAdded) {
  for (const std::string source :
       {"o/r/skills/tool", "o/r/skills", "o/r@tool", "https://github.com/o/r/tree/main/skills/tool"}) {
    SCOPED_TRACE(source);
    push("o/r", below("skills", toolSaying("top", "end")));
    ASSERT_THAT(add({source}), Succeeds());
    editTop(".claude/skills/tool/SKILL.md");
    push("o/r", below("catalog/dev", toolSaying("top", "later")));
    ASSERT_THAT(run({"update", "-y"}), Succeeds());
    EXPECT_EQ(installed(), toolSaying("mine", "later"));
    EXPECT_EQ(restored(false), toolSaying("top", "later"));
    ASSERT_THAT(run({"remove", "tool", "-y"}), Succeeds());
  }
}

TEST_F(PublishersTest, APluginsRangeIsMetByItsTags) {
  const auto release = [&](const std::string& version) {
    push("o/shop", shopOf({"kit", "vault"}) +
                       pluginAt("kit", "1.0.0", below("skills", skillsNamed({"kit"})),
                                Json::array({{{"name", "vault"}, {"version", "~2.1.0"}}})) +
                       pluginAt("vault", version, below("skills", skillsNamed({"vault"}, version))));
    tag("o/shop", "vault--v" + version);
  };
  for (const char* version : {"2.0.0", "2.1.0", "3.0.0"}) {
    release(version);
  }
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  ASSERT_THAT(add({"kit"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"kit"}) + skillsNamed({"vault"}, "2.1.0"));
  EXPECT_EQ(restored(false), installed());
  release("2.1.4");
  release("3.1.0");
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"kit"}) + skillsNamed({"vault"}, "2.1.4"));
  git(remoteFolder("o/shop"), {"tag", "-d", "vault--v2.1.4"});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"kit"}) + skillsNamed({"vault"}, "2.1.4")) << "it never goes back";
  ASSERT_THAT(run({"remove", "kit", "-y"}), Succeeds());
  EXPECT_THAT(add({"vault@^4"}), Exits(3, "available: 3.1.0, 3.0.0, 2.1.0"));
  ASSERT_THAT(add({"vault@~2.0"}), Succeeds());
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"vault"}, "2.0.0"));
}

TEST_F(PublishersTest, ARepositorysRangeIsMetByItsTags) {
  const auto release = [&](const std::string& version) {
    push("o/r", skillsNamed({"tool"}, version));
    tag("o/r", "v" + version);
  };
  for (const char* version : {"1.2.0", "1.3.0", "2.0.0"}) {
    release(version);
  }
  EXPECT_THAT(add({"o/r#^3"}), Exits(3, "no tag in the range ^3"));
  ASSERT_THAT(add({"o/r#^1.2"}), Succeeds());
  EXPECT_EQ(restored(false), skillsNamed({"tool"}, "1.3.0"));
  release("1.10.0");
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"tool"}, "1.10.0"));
  ASSERT_THAT(run({"update", "-y", "--latest"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"tool"}, "2.0.0"));
  EXPECT_THAT(readFile(project / "skills.json"), HasSubstr("^2.0.0"));
}

TEST_F(PublishersTest, ASubmoduleInstallsAtItsPinnedCommitIfPolicyAllows) {
  const std::string pinned = push("other/inner", {{"SKILL.md", skillText("inner")}});
  push("other/inner", {{"SKILL.md", skillText("inner", "Later.\n")}});
  pushWithSubmodule("o/r", "skills/inner", "../../other/inner.git", pinned,
                    below("skills", skillsNamed({"outer"})));
  ASSERT_THAT(add({"o/r"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"inner", "outer"}));
  EXPECT_EQ(restored(false), installed());
  EXPECT_EQ(restored(true), installed());
  ASSERT_THAT(run({"remove", "o/r", "-y"}), Succeeds());

  replaceFile(root / "policy.json", R"({"allowedSources": ["https://github.com/o"]})");
  environment.variables["SKILLS_POLICY"] = root / "policy.json";
  EXPECT_THAT(add({"o/r"}), Exits(3, "the submodule skills/inner"));
  EXPECT_THAT(add({"o/r", "-s", "outer"}), Succeeds());
}

TEST_F(PublishersTest, ASubmoduleIsFetchedOnlyWhereItIsWanted) {
  const std::string pinned = push("o/data", {{"table.csv", "1"}});
  pushWithSubmodule("o/a", "skills/tool/data", "https://github.com/o/data.git", pinned,
                    below("skills", skillsNamed({"tool"})));
  ASSERT_THAT(add({"o/a"}), Succeeds());
  EXPECT_EQ(installed().at("tool/data/table.csv"), "1");
  pushWithSubmodule("o/b", "vendor/large", "https://github.com/o/absent.git", pinned,
                    below("skills", skillsNamed({"b"})));
  EXPECT_THAT(add({"o/b"}), Succeeds("not searched, as they are git submodules: vendor/large"));
  pushWithSubmodule("o/c", "skills/c", remoteFolder("o/data"), pinned, {});
  EXPECT_THAT(add({"o/c"}), Exits(3, "not an address that it may have"));
}

TEST_F(PublishersTest, NamesWithOneSlugGetTwoFoldersAndKeepThem) {
  const Files writing{{"skills/w/SKILL.md", skillText("ai-写作")}};
  const Files drawing{{"skills/d/SKILL.md", skillText("ai-绘图")}};
  push("o/r", writing);
  ASSERT_THAT(add({"o/r"}), Succeeds());
  push("o/r", writing + drawing);
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  const Files grown{{"ai/SKILL.md", skillText("ai-写作")}, {"ai-绘图/SKILL.md", skillText("ai-绘图")}};
  EXPECT_EQ(installed(), grown);
  ASSERT_THAT(run({"remove", "o/r", "-y"}), Succeeds());

  ASSERT_THAT(add({"o/r", "-s", "ai-写作"}), Succeeds());
  ASSERT_THAT(add({"o/r", "-s", "ai-绘图"}), Succeeds());
  push("o/r", writing + drawing + Files{{"README.md", "x"}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), grown);
  ASSERT_THAT(run({"remove", "o/r", "-y"}), Succeeds());

  push("o/r", writing + drawing +
                  Files{{"skills/cpp/SKILL.md", skillText("C++ tips")},
                        {"skills/csharp/SKILL.md", skillText("C# tips")}});
  ASSERT_THAT(add({"o/r"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{"ai-写作/SKILL.md", skillText("ai-写作")},
                                {"ai-绘图/SKILL.md", skillText("ai-绘图")},
                                {"cpp/SKILL.md", skillText("C++ tips")},
                                {"csharp/SKILL.md", skillText("C# tips")}}));
  EXPECT_EQ(restored(false), installed());
}

TEST_F(PublishersTest, EachAgentGetsItsOwnBuild) {
  const auto builds = [](const std::string& version) {
    return below(".claude/skills", toolSaying("top", "claude " + version)) +
           below(".agents/skills", toolSaying("top", "agents " + version));
  };
  push("o/r", builds("1"));
  ASSERT_THAT(add({"o/r"}), Succeeds());
  EXPECT_EQ(installed(), toolSaying("top", "claude 1"));
  writeFiles(project, {{".claude/skills/tool/.env", "KEY=1"}});
  ASSERT_THAT(run({"add", "o/r", "-a", "codex"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".agents/skills"), toolSaying("top", "agents 1"));
  EXPECT_EQ(restored(false), toolSaying("top", "claude 1"));
  EXPECT_THAT(run({"doctor"}), Succeeds());

  editTop(".agents/skills/tool/SKILL.md");
  push("o/r", builds("2"));
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), (toolSaying("top", "claude 2") + Files{{"tool/.env", "KEY=1"}}));
  EXPECT_EQ(readFiles(project / ".agents/skills"), toolSaying("mine", "agents 2"));
  ASSERT_THAT(run({"patch", "tool", "-y"}), Succeeds());
  EXPECT_THAT(installed().at("tool/SKILL.md"), Not(HasSubstr("mine")));
  ASSERT_THAT(run({"remove", "tool", "-a", "claude", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".agents/skills"), toolSaying("mine", "agents 2"));
  EXPECT_THAT(run({"verify"}), Succeeds());

  ASSERT_THAT(run({"add", "o/r", "-g", "-y", "-a", "claude", "cline"}), Succeeds());
  EXPECT_EQ(readFiles(home / ".claude/skills"), toolSaying("top", "claude 2"));
  EXPECT_EQ(readFiles(home / ".agents/skills"), toolSaying("top", "agents 2"));
}

TEST_F(PublishersTest, APathChoosesOneBuildForAll) {
  push("o/r", below(".claude/skills", toolSaying("top", "claude")) +
                  below(".agents/skills", toolSaying("top", "agents")));
  ASSERT_THAT(add({"o/r", "-s", ".agents/skills/tool"}), Succeeds());
  EXPECT_EQ(installed(), toolSaying("top", "agents"));
}

TEST_F(PublishersTest, AMarketplaceIsNamedAsClaudeCodeNamesIt) {
  push("o/shop", shopOf({"a"}) + pluginAt("a", "1.0.0", below("skills", skillsNamed({"a"}))));
  tag("o/shop", "stable");
  push("o/shop", shopOf({"a"}) + pluginAt("a", "2.0.0", below("skills", skillsNamed({"a"}))));
  for (const auto& [source, version] : std::vector<std::pair<std::string, std::string>>{
           {"o/shop@stable", "1.0.0"},
           {"https://github.com/o/shop/blob/stable/.claude-plugin/marketplace.json", "1.0.0"},
           {remoteFolder("o/shop") / ".claude-plugin/marketplace.json", "2.0.0"}}) {
    ASSERT_THAT(run({"marketplace", "add", source}), Succeeds()) << source;
    EXPECT_EQ(run({"search", "--marketplace", "shop", "--json"}).json().at(0).at("version"), version)
        << source;
    ASSERT_THAT(run({"marketplace", "remove", "shop"}), Succeeds());
  }
  EXPECT_THAT(run({"marketplace", "add", "o/shop@nope"}), Exits(3, "no branch or tag `nope`"));
}

TEST_F(PublishersTest, ARefusalNamesTheRealCause) {
  push(
      "o/shop",
      Files{
          {".claude-plugin/marketplace.json",
           R"({"name": "shop", "plugins": [{"name": "a", "source": "./plugins/a", "skills": ["./skills/x"]}]})"},
          {"plugins/a/README.md", ""}} +
          below("skills", skillsNamed({"x"})));
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  EXPECT_THAT(add({"a"}),
              AllOf(Exits(3, "lists ./skills/x, which holds no SKILL.md"), Not(Exits(3, "skills init"))));

  createFolders(remoteFolder("o/new"));
  git(remoteFolder("o/new"), {"init", "-q", "-b", "main", "--object-format=sha256"});
  push("o/new", skillsNamed({"a"}));
  EXPECT_THAT(add({"o/new"}), Exits(3, "SHA-256 repository"));
  EXPECT_THAT(add({"o/new#main"}), Exits(3, "SHA-256 repository"));
}

TEST_F(PublishersTest, ADependencyOnAMarketplaceThatIsNotAllowedIsNamed) {
  const Files kit = pluginAt("kit", "1.0.0", below("skills", skillsNamed({"kit"})), {"find-skills@starter"});
  push("o/shop", shopOf({"kit"}) + kit);
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  EXPECT_THAT(add({"kit", "--dry-run"}), Succeeds("needs find-skills@starter from another marketplace"));
  push("o/shop", shopOf({"kit"}, {{"allowCrossMarketplaceDependenciesOn", {"starter"}}}) + kit);
  EXPECT_THAT(add({"kit"}), AllOf(Succeeds(), Not(Succeeds("another marketplace"))));
}

TEST_F(PublishersTest, ALockOfTheFirstReleaseRestoresWhatThatReleaseInstalled) {
  // Locks `source` with the files that the first release made of it.
  const auto expectRestored = [&](const std::string& source, const Files& asInstalled) {
    writeFiles(folderWith("then", {}), asInstalled);
    ASSERT_THAT(add({"../then"}), Succeeds());
    const Json digest = lockedPlugins().front().at("skills").at("a").at("digest");
    ASSERT_THAT(run({"remove", "a", "-y"}), Succeeds());
    ASSERT_THAT(add({source}), Succeeds());
    Json lock = Json::parse(readFile(project / "skills.lock"));
    Json& plugin = lock["plugins"].front();
    ASSERT_NE(plugin["skills"]["a"]["digest"], digest);
    plugin.erase("access");
    plugin.erase("notes");
    plugin["skills"]["a"]["digest"] = digest;
    lock["formatVersion"] = 1;
    const std::string before = readFile(project / "skills.lock");
    replaceFile(project / "skills.lock", prettyJson(lock));
    EXPECT_EQ(restored(false), asInstalled) << source;
    replaceFile(project / "skills.lock", before);
    ASSERT_THAT(run({"remove", "a", "-y"}), Succeeds());
  };
  pushWithSubmodule("o/r", "a/data", "../data.git", push("o/data", {{"x", "1"}}), skillsNamed({"a"}));
  expectRestored("o/r", skillsNamed({"a"}));
  const Files withFinderData = skillsNamed({"a"}) + Files{{"a/._SKILL.md", "x"}};
  archiveOf("a.zip", withFinderData);
  expectRestored("../a.zip", withFinderData);
}

TEST_F(PublishersTest, SurrogateEscapesAreNeverMended) {
  const Files files{{"a/SKILL.md",
                     "---\nname: a\ndescription: \"Fast \\ud83d\\ude80\"\nmetadata: {\"emoji\": "
                     "\"\\ud83d\\ude80\"}\n---\nGo.\n"}};
  push("o/r", files);
  EXPECT_THAT(add({"o/r", "--list"}), Succeeds("Fast 🚀"));
  ASSERT_THAT(add({"o/r"}), Succeeds());
  EXPECT_EQ(installed(), files);
}

}  // namespace
}  // namespace skills::test
