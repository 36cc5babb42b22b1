#include "client/workspace/other_tools/other_tools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/sources/peer.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Peer : public SandboxTest, public Reporter {
 protected:
  void warn(std::string_view message) override { warnings.emplace_back(message); }
  std::vector<LockedPlugin> found(const Scope& scope) {
    return otherToolsPlugins(scope, environment, {}, *this);
  }
  void writeLock(std::string_view entries) const {
    writeFiles(project,
               {{"skills-lock.json", fmt::format(R"({{"version": 1, "skills": {{{}}}}})", entries)}});
  }

  const Scope inProject{Scope::Kind::Project, project};
  const Scope global{Scope::Kind::Global, home};
  std::vector<std::string> warnings;
};

TEST_F(Peer, HashesAFolderInIcuOrder) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  Files files{
      {"SKILL.md", "---\nname: vec\ndescription: d\n---\n"}, {"node_modules/x", "x"}, {"link", "-> z"}};
  for (const std::string_view path : split("_x .x 10 2 a_b a-b a.b a/b ab Ab B metadata.json z", ' ')) {
    files[std::string(path)] = std::string(path) + "\n";
  }
  Spool spool(root);
  EXPECT_EQ(peerHashOf(*openFolderTree(folderWith("vec", files), spool), {}),
            "9d147fa7f5ceea62662ab34f0f91c1d059de1a7f65828846cff1b194a4c04a0d");
}

TEST(PeerCollation, RanksAccentsBeforeCaseAndOtherScriptsLast) {
  const auto ordered = split("a—b a1 cote Cote coté côte côté cotes ø p sr ß st z яя ア い 中 日本", ' ');
  EXPECT_TRUE(std::ranges::is_sorted(ordered, {}, peerCollationKey));
}

TEST(PathGlob, MatchesPartByPart) {
  for (const auto& [pattern, path, matches] :
       std::initializer_list<std::tuple<const char*, const char*, bool>>{{"*", "a", true},
                                                                         {"*", "@s/a", false},
                                                                         {"@s/*", "@s/a", true},
                                                                         {"**", "@s/a", true},
                                                                         {"a/**/z", "a/z", true},
                                                                         {"a/**/z", "a/b/c/z", true},
                                                                         {"a/**/z", "a/b", false},
                                                                         {"a*b?d", "abbcd", true},
                                                                         {"a*b", "abc", false}}) {
    EXPECT_EQ(matchesPathGlob(pattern, path), matches) << pattern << " " << path;
  }
}

TEST_F(Peer, KnowsTheAgentThatRunsIt) {
  for (const char* setByPeople : {"COPILOT_MODEL", "COPILOT_ALLOW_ALL", "COPILOT_GITHUB_TOKEN", "REPL_ID"}) {
    environment.variables[setByPeople] = "1";
  }
  EXPECT_THAT(agentsForHost(inProject, environment), IsEmpty());
  environment.variables["COPILOT_CLI"] = "1";
  EXPECT_EQ(hostAgent(environment), "github-copilot");
  environment.variables["CLAUDECODE"] = "1";
  EXPECT_THAT(agentsForHost(inProject, environment), ElementsAre("claude-code", "universal"));
  environment.variables["CODEX_CI"] = "1";
  EXPECT_EQ(hostAgent(environment), "codex");
  environment.variables["AI_AGENT"] = "gemini";
  EXPECT_EQ(hostAgent(environment), "gemini-cli");
  environment.variables["AI_AGENT"] = "unheard-of";
  EXPECT_THAT(agentsForHost(inProject, environment), ElementsAre("universal"));
}

TEST_F(Peer, WritesEachKindOfRealProjectLockBackAsItWas) {
  const auto samples = sharedPath("data/npx-skills");
  if (!samples) {
    GTEST_SKIP() << "the peer's samples are absent";
  }
  writeFiles(project, {{".agents/skills/alpha/SKILL.md", skillText("alpha")},
                       {".agents/skills/vec/SKILL.md", skillText("vec")}});
  for (const char* kind : {"azure", "file-url", "github", "github-ref", "gitlab", "local", "ssh", "sync"}) {
    const std::string lock = readFile(*samples / fmt::format("project-lock.{}.json", kind));
    writeFiles(project, {{"skills-lock.json", lock}});
    const std::vector<LockedPlugin> plugins = found(inProject);
    const auto after = mapped(plugins, [](const LockedPlugin& plugin) { return &plugin; });
    EXPECT_THAT(peerLockChanges(inProject, environment, plugins, after, *this), IsEmpty());
    writeLock("");
    EXPECT_EQ(peerLockChanges(inProject, environment, {}, after, *this).at(0).content, lock) << kind;
  }
  writeFiles(home, {{".agents/skills/alpha/SKILL.md", skillText("alpha")}});
  for (const auto& [kind, source] : std::initializer_list<std::pair<const char*, const char*>>{
           {"github-ref", "acme/demo#v1"},
           {"local", "/example/source"},
           {"ssh", "git@github.com:acme/demo.git"},
           {"well-known-v1", "http://127.0.0.1:8080/v1"},
           {"well-known-v2", "http://127.0.0.1:8080/v2"}}) {
    writeFiles(home,
               {{".agents/.skill-lock.json", readFile(*samples / fmt::format("global-lock.{}.json", kind))}});
    const LockedPlugin plugin = found(global).at(0);
    EXPECT_EQ(plugin.source.text(), source);
    EXPECT_EQ(plugin.skills().size(), 1U) << "only alpha is on disk";
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Peer, CountsLinksToTheSharedFolderButNotAPersonsOwn) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeLock(R"("a": {"source": "o/r", "sourceType": "github", "skillPath": "skills/a/SKILL.md"})");
  writeFiles(project, {{".agents/skills/a/SKILL.md", skillText("a")},
                       {".claude/skills/a", "-> ../../.agents/skills/a"},
                       {"skills/a/SKILL.md", skillText("a")},
                       {".roo/skills/a", "-> ../../skills/a"}});
  EXPECT_THAT(found(inProject).at(0).parts.at(0).agents, ElementsAre("claude-code", "universal"));
}

TEST_F(Peer, ASkillOnAnotherRefIsAPluginOfItsOwn) {
  writeLock(R"("a": {"source": "o/r", "sourceType": "github", "skillPath": "a/SKILL.md", "ref": "v1"},
               "b": {"source": "o/r", "sourceType": "github", "skillPath": "b/SKILL.md", "ref": "fix/two"})");
  const std::vector<LockedPlugin> plugins = found(inProject);
  ASSERT_EQ(plugins.size(), 2U);
  EXPECT_EQ(plugins[0].source.text(), "o/r#v1");
  EXPECT_EQ(plugins[1].source.text(), "o/r/b#fix/two");
}

TEST_F(Peer, ABadEntryIsSkippedAndACredentialDropped) {
  writeLock(R"("a": {"source": "o/r", "sourceType": "github", "skillPath": "../../SKILL.md"},
               "b": {"source": "../x", "sourceType": "node_modules"}, "c": 7, "d": {"source": "./x", "sourceType": "git"},
               "../../e": {"source": "https://me:hunter2@h.example/r.git", "sourceType": "git"})");
  const std::vector<LockedPlugin> plugins = found(inProject);
  ASSERT_EQ(plugins.size(), 1U);
  EXPECT_EQ(plugins[0].id + plugins[0].source.credentials, "https://h.example/r.git");
  EXPECT_EQ(plugins[0].parts.at(0).name, "e");
  EXPECT_EQ(warnings.size(), 4U);
}

TEST_F(Peer, ReadsTheMarksOfGhSkill) {
  writeFiles(project, {{".claude/skills/a/SKILL.md",
                        "---\nmetadata:\n    github-path: skills/a\n    github-pinned: v1\n"
                        "    github-repo: https://github.com/o/r\nname: a\n---\n"},
                       {".claude/skills/b/SKILL.md", skillText("b", "github-repo: only in the body\n")}});
  const std::vector<LockedPlugin> plugins = found(inProject);
  ASSERT_EQ(plugins.size(), 1U);
  EXPECT_EQ(plugins[0].source.text(), "o/r#v1");
  EXPECT_EQ(plugins[0].parts.at(0).path.text(), "skills/a");
  EXPECT_THAT(otherToolsPlugins(inProject, environment, plugins, *this), IsEmpty());
}

}  // namespace
}  // namespace skills::test
