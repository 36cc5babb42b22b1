#include "registry-schema/discovery.hpp"

#include <fmt/format.h>

#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"
#include "tests/unit/schema/source_fixture.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Discovering = SourceTest;
using Collecting = SourceTest;

/// Each word is a folder that holds a skill of its own name, or "folder=name".
Files skillsAt(std::string_view words, Files files = {}) {
  for (const std::string_view word : split(words, ' ')) {
    const auto parts = split(word, '=');
    files[fmt::format("{}/SKILL.md", parts[0])] = skillText(std::string(split(parts.back(), '/').back()));
  }
  return files;
}

std::string pathsOf(const Discovery& discovery) {
  std::vector<std::string> paths;
  for (const FoundSkill& skill : discovery.skills) {
    paths.push_back(skill.path.empty() ? "." : skill.path.text());
  }
  return join(paths, " ");
}

TEST_F(Discovering, FindsWhatThePeerFindsInItsOrder) {
  struct Case {
    const char* layout;
    const char* found;
    std::size_t deeper;
  };
  for (const Case& each : std::initializer_list<Case>{
           {".claude/skills/e skills/.curated/b skills/g/h/c .agents/skills/d top",
            "top skills/.curated/b skills/g/h/c .agents/skills/d .claude/skills/e", 0},
           {".=root skills/a b", ".", 2},
           {"skills/a skills/a/inner skills/1/2/3/b docs/x/c", "skills/a", 2},
           {"skills/a skills/dist/b node_modules/x/skills/c", "skills/a", 1},
           {"x/y/a x/y/a/inner x/dist/b 1/2/3/4/5/c", "x/y/a x/y/a/inner", 2},
           {"1/2/3/4/5/6/c", "1/2/3/4/5/6/c", 0}}) {
    const Discovery discovery = discoverSkills(treeOf(skillsAt(each.layout)), {});
    EXPECT_EQ(pathsOf(discovery), each.found);
    EXPECT_EQ(discovery.deeper.size(), each.deeper) << each.layout;
  }
  EXPECT_EQ(pathsOf(discoverSkills(treeOf(skillsAt(".=root skills/a x/y/b")), {}, {.fullDepth = true})),
            ". skills/a x/y/b");
  EXPECT_EQ(pathsOf(discoverSkills(treeOf(skillsAt("a sub/skills/b")), RelativePath::require("sub"))),
            "sub/skills/b");
}

TEST_F(Discovering, WhatOnlyWeCanReadHidesNothingThatThePeerFinds) {
  const std::string loose = "---\nname: a\ndescription: a: b\n---\n";
  EXPECT_EQ(pathsOf(discoverSkills(treeOf(skillsAt("skills/b", {{"SKILL.md", loose}})), {})), ". skills/b");
  EXPECT_EQ(pathsOf(discoverSkills(treeOf(skillsAt("x/y/b", {{"skills/a/SKILL.md", loose}})), {})),
            "skills/a x/y/b");
  EXPECT_EQ(pathsOf(discoverSkills(treeOf(skillsAt("skills/z=a", {{"skills/a/SKILL.md", loose}})), {})),
            "skills/z");
  EXPECT_EQ(
      pathsOf(discoverSkills(treeOf(skillsAt("skills/g/b", {{"skills/g/skill.md", skillText("g")}})), {})),
      "skills/g skills/g/b");
}

TEST_F(Discovering, OneBadSkillOrManifestNeverFailsTheRest) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  const Discovery discovery = discoverSkills(
      treeOf(skillsAt("skills/good", {{"skills/bare/SKILL.md", "# Bare"},
                                      {"skills/gone/SKILL.md", "-> nowhere"},
                                      {"docs/skill.md", "# About skills"},
                                      {"skills/plain/SKILL.md", "---\n---\n"},
                                      {".claude-plugin/marketplace.json", "{\n\"plugins\": [,]}"}})),
      {});
  EXPECT_EQ(pathsOf(discovery), "skills/good skills/plain");
  EXPECT_THAT(discovery.warnings,
              ElementsAre(HasSubstr("skills/bare/SKILL.md: there is no frontmatter"),
                          HasSubstr("skills/gone/SKILL.md: it is a link"), HasSubstr("marketplace.json")));
  EXPECT_THAT(discovery.skills.at(1).warnings,
              ElementsAre(HasSubstr("no `name`"), HasSubstr("no `description`")));
}

TEST_F(Discovering, TakesWhatManifestsList) {
  CountingTree& tree = treeOf(
      skillsAt("plugins/p/skills/a plugins/q/own/b lib/c lib/neighbour elsewhere/x/d",
               {{".claude-plugin/marketplace.json", R"({"plugins": [{"name": "p", "source": "./plugins/p"},
          {"name": "q", "source": "plugins/q"}, {"name": "r", "source": "./", "skills": ["./lib/c"]}]})"},
                {"plugins/q/.codex-plugin/plugin.json", R"({"name": "other", "skills": "./own"})"}}));
  const Discovery discovery = discoverSkills(tree, {});
  ASSERT_EQ(pathsOf(discovery), "plugins/p/skills/a plugins/q/own/b lib/c lib/neighbour");
  EXPECT_EQ(discovery.skills[1].plugin, "q");
  EXPECT_EQ(discovery.skills[3].plugin, "");
  EXPECT_EQ(tree.requests, 1);
}

TEST_F(Discovering, HidesInternalAndVendoredSkillsUnlessNamed) {
  CountingTree& tree = treeOf(skillsAt(
      "skills/a .agents/skills/their_tool",
      {{"skills/secret/SKILL.md", "---\nname: secret\ndescription: d\nmetadata:\n  internal: true\n---\n"},
       {"skills-lock.json", R"({"version": 1, "skills": {"Their Tool": {}}})"}}));
  EXPECT_EQ(pathsOf(discoverSkills(tree, {}, {.wanted = {"*"}})), "skills/a");
  EXPECT_EQ(pathsOf(discoverSkills(tree, {}, {.includeInternal = true})), "skills/a skills/secret");
  EXPECT_EQ(pathsOf(discoverSkills(tree, {}, {.wanted = {"secret", "their_tool"}})),
            "skills/secret .agents/skills/their_tool");
}

TEST_F(Discovering, SelectsByNameFolderOrPathInTheWholeTree) {
  CountingTree& tree =
      treeOf(skillsAt(".=root skills/one=Two_A skills/two_a=other far/a/b/c/d/e/deep x=y y=x"));
  for (const auto& [word, path] :
       std::initializer_list<std::pair<const char*, const char*>>{{"two_a", "skills/one"},
                                                                  {"one", "skills/one"},
                                                                  {"skills/two_a/SKILL.md", "skills/two_a"},
                                                                  {"DEEP", "far/a/b/c/d/e/deep"},
                                                                  {".", "."},
                                                                  {"./", "."},
                                                                  {"x", "y"},
                                                                  {"./x", "x"}}) {
    EXPECT_EQ(pathsOf(discoverSkills(tree, {}, {.wanted = {word}})), path) << word;
  }
  const Discovery missed = discoverSkills(tree, {}, {.wanted = {"deep", "othre"}});
  EXPECT_THAT(missed.unmatched, ElementsAre("othre"));
  try {
    requireAllMatched(missed, "acme/demo");
    FAIL();
  } catch (const Error& error) {
    EXPECT_THAT(error.hint(), HasSubstr("did you mean `other`"));
  }
}

TEST_F(Discovering, TheFirstOfARepeatedNameWinsWithAWarning) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  const Discovery discovery = discoverSkills(treeOf(skillsAt("skills/b=a .claude/skills/a")), {});
  EXPECT_EQ(pathsOf(discovery), "skills/b");
  EXPECT_THAT(discovery.warnings, ElementsAre(HasSubstr("not .claude/skills/a")));
  EXPECT_THAT(
      discoverSkills(
          treeOf(skillsAt("skills/a", {{".codex/skills/a/SKILL.md", "-> ../../../skills/a/SKILL.md"}})), {})
          .warnings,
      IsEmpty());
}

TEST_F(Discovering, OneNamedSkillOfManyFetchesOneFile) {
  Files files = skillsAt("skills/odd=renamed");
  for (int number = 0; number < 100; ++number) {
    files = skillsAt(fmt::format("skills/s{}", number), std::move(files));
  }
  CountingTree& tree = treeOf(files);
  EXPECT_EQ(pathsOf(discoverSkills(tree, {}, {.wanted = {"s42"}})), "skills/s42");
  EXPECT_THAT(tree.fetched, ElementsAre("skills/s42/SKILL.md"));
  EXPECT_EQ(pathsOf(discoverSkills(tree, {}, {.wanted = {"renamed"}})), "skills/odd");
  EXPECT_EQ(tree.requests, 2);
}

TEST_F(Discovering, APluginHasTheSkillsThatItsManifestsGiveIt) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  CountingTree& tree =
      treeOf(skillsAt("skills/a skills/b p/skills/c p/skills/g/deep p/more/d lone shared/e",
                      {{"p/skills/e", "-> ../../shared/e"},
                       {".claude-plugin/marketplace.json",
                        R"({"plugins": [{"name": "cut", "source": "./", "skills": ["./skills/b"]},
          {"name": "p", "source": "./p", "skills": ["./more", "./absent"]}, {"name": "lone", "source": "./lone"},
          {"name": "lost", "source": "./lost"}]})"}}));
  const std::vector<Plugin> plugins = findPlugins(tree, {}, *this);
  ASSERT_EQ(plugins.size(), 3U);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("`lost` is missing")));
  EXPECT_EQ(pathsOf(discoverPluginSkills(tree, plugins[0])), "skills/b");
  const Discovery second = discoverPluginSkills(tree, plugins[1]);
  EXPECT_EQ(pathsOf(second), "p/more/d p/skills/c shared/e");
  EXPECT_THAT(second.warnings, ElementsAre(HasSubstr("./absent")));
  EXPECT_EQ(second.deeper.size(), 1U);
  EXPECT_EQ(pathsOf(discoverPluginSkills(tree, plugins[2])), "lone");
  EXPECT_THAT(discoverPluginSkills(tree, plugins[1], {.wanted = {"a"}}).unmatched, ElementsAre("a"));
}

std::string namesOf(const FileTree& files) {
  std::vector<std::string> names;
  for (const auto& [path, file] : files) {
    names.push_back(path.text() + (file.executable ? "*" : ""));
  }
  return join(names, " ");
}

TEST_F(Collecting, TakesEveryFileButThreeFoldersInOneRequest) {
  CountingTree& tree =
      treeOf({{"a/.env", ""},
              {"a/metadata.json", "{}"},
              {"a/run.sh*", "x"},
              {"a/node_modules/m", ""},
              {"a/.git/config", ""},
              {"a/x/__pycache__/c", ""},
              {"a/__pypackages__/p", ""},
              {"b/big.png", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"}});
  const auto folders = collectFolders(
      tree, {RelativePath::require("a"), RelativePath::require("b"), RelativePath::require("c")});
  EXPECT_EQ(namesOf(folders[0].files),
            std::string(".env metadata.json node_modules/m run.sh") + (platform.hasExecutableBit ? "*" : ""));
  EXPECT_THAT(folders[1].warnings, ElementsAre(HasSubstr("b/big.png is a Git LFS pointer")));
  EXPECT_TRUE(folders[2].failure);
  EXPECT_EQ(tree.requests, 1);
}

TEST_F(Collecting, CopiesALinkOnlyIfItStaysInsideTheSource) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(scratch.path(), {{"secret", "s"}});
  CountingTree& tree = treeOf({{"shared/x", "x"},
                               {"shared/back", "-> ../s"},
                               {".git/config", "token"},
                               {"s/file", "-> ../shared/x"},
                               {"s/folder", "-> ../shared"},
                               {"s/chain", "-> folder/x"},
                               {"s/absolute", "-> " + (scratch.path() / "secret").string()},
                               {"s/climbs", "-> ../../secret"},
                               {"s/git", "-> ../.git/config"},
                               {"s/gone", "-> nothing"},
                               {"s/self", "-> self"},
                               {"s/up", "-> .."}});
  const CollectedFolder collected = collectFolder(tree, RelativePath::require("s"));
  EXPECT_EQ(namesOf(collected.files), "chain file folder/x");
  EXPECT_THAT(collected.warnings,
              ElementsAre("left out s/absolute: the link leads outside the source",
                          "left out s/climbs: the link leads outside the source",
                          "left out s/git: the link leads outside the source",
                          "left out s/gone: the link leads nowhere", "left out s/self: the link loops",
                          "left out s/up: the link loops", "left out shared/back: the link loops"));
}

TEST_F(Collecting, StopsLinksThatMultiplyAFolder) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  Files files{{"24/file", "x"}};
  for (int level = 0; level < 24; ++level) {
    files[fmt::format("{}/a", level)] = files[fmt::format("{}/b", level)] =
        fmt::format("-> ../{}", level + 1);
  }
  const auto failure = collectFolders(treeOf(files), {RelativePath::require("0")}).front().failure;
  EXPECT_THAT(failure ? failure->what() : "", AllOf(HasSubstr("files in a skill"), HasSubstr("limit")));
}

TEST(Corpus, EverySkillParsesToTheExpectedValuesAndNeedsNoMend) {
  const auto corpus = sharedPath("data/corpus");
  if (!corpus) {
    GTEST_SKIP() << "the corpus is absent";
  }
  const Sandbox sandbox;
  const std::string expected = readFile(*corpus / "expected.tsv");
  const auto rows = splitLines(expected);
  ASSERT_EQ(rows.size(), 573U);
  for (std::size_t index = 1; index < rows.size(); ++index) {
    const auto cells = split(rows[index], '\t');
    const Path folder = sandbox.root / cells[0];
    if (!statusOf(folder).exists()) {
      ASSERT_THAT(
          sandbox.execute(sandbox.root, {"tar", "-xzf", *corpus / fmt::format("{}.tar.gz", cells[0])}),
          Succeeds());
    }
    const SkillDocument document = parseSkillDocument(readFile(folder / cells[1]));
    EXPECT_EQ(document.name(), cells[2]);
    EXPECT_EQ(std::to_string(countCodePoints(document.description())), cells[3]) << cells[1];
    EXPECT_EQ(Digest::of(document.description()).hex(), cells[4]) << cells[1];
    EXPECT_TRUE(document.problems.empty()) << cells[1];
  }
}

}  // namespace
}  // namespace skills::test
