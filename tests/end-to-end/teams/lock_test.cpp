#include "tests/end-to-end/teams/team.hpp"

namespace skills::test {
namespace {

using Locking = TeamTest;

TEST_F(Locking, RestoresEveryKindOfSourceAfterUpstreamMoved) {
  registry.publish({"pdf", "1.0.0"});
  const Path repository = newRepository("upstream");
  writeFiles(repository, {{"skills/review/SKILL.md", "\xEF\xBB\xBF" + skillText("review")},
                          {"skills/review/run.sh*", "1"}});
  commitAll(repository);
  const Path packed = folderWith("packed", {{"packed/SKILL.md", skillText("packed")}});
  ASSERT_THAT(execute(packed, {"tar", "czf", "packed.tar.gz", "packed"}), Succeeds());
  auto downloads = std::make_unique<mock::Server>(packed);
  ASSERT_THAT(run({"add", "pdf", "file://" + repository.string(), downloads->url() + "/packed.tar.gz", "-y",
                   "-a", "claude-code", "codex"}),
              Succeeds());
  registry.publish({"pdf", "1.1.0"}).yank("pdf", "1.0.0");
  writeFiles(repository, {{"skills/review/run.sh*", "2"}});
  commitAll(repository);

  share();
  ASSERT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(readFiles(teammate.project), readFiles(project));
  EXPECT_THAT(teammate.run({"verify"}), Succeeds("3 skills"));

  // Only the cache is left to restore from.
  for (const Path& gone : {teammate.project / ".claude", teammate.project / ".agents", repository}) {
    removeTree(gone);
  }
  removeTree(teammate.environment.stateFolder());
  downloads.reset();
  registry.serve().addFault({.kind = mock::Fault::Kind::Fail, .status = 404});
  EXPECT_THAT(teammate.run({"verify"}), Exits(3, "missing"));
  ASSERT_THAT(teammate.run({"install"}), Succeeds("could not be asked"));
  EXPECT_EQ(readFiles(teammate.project), readFiles(project));
}

TEST_F(Locking, AFreshCloneListsUpdatesAndRemovesAtOnce) {
  registry.publishAll({{"pdf", "1.0.0"}, {"docx", "1.0.0"}});
  ASSERT_THAT(run({"add", "pdf", "docx", "-a", "codex"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills.lock"), Not(HasSubstr(root.string())));
  writeFiles(teammate.project, readFiles(project));
  registry.publish({"pdf", "1.1.0"});

  EXPECT_EQ(teammate.run({"list", "--json"}).json().at(1)["version"], "1.0.0");
  EXPECT_THAT(teammate.run({"remove", "docx"}), Succeeds());
  const Outcome update = teammate.run({"update"});
  EXPECT_THAT(update, Succeeds("1.0.0 -> 1.1.0"));
  EXPECT_THAT(update.out, Not(HasSubstr("backup")));
  EXPECT_EQ(listFolder(teammate.project / ".agents/skills").size(), 1U);
  // The project's marketplace counts there only.
  EXPECT_THAT(teammate.run({"add", "pdf", "-g"}), Exits(3));
}

TEST_F(Locking, InstallFollowsAPullWhereSkillsAreNotCommitted) {
  const Files two{{"skills/a/SKILL.md", skillText("a")}, {"skills/b/SKILL.md", skillText("b")}};
  registry.publishAll({{"kit", "1.0.0", two}, {"docx"}});
  ASSERT_THAT(run({"add", "kit", "docx", "-a", "codex", "claude-code"}), Succeeds());
  share();
  ASSERT_THAT(teammate.run({"install"}), Succeeds());

  registry.publish({"kit", "2.0.0", {{"skills/a/SKILL.md", skillText("a", "Two.\n")}}});
  ASSERT_THAT(run({"update"}), Succeeds());
  ASSERT_THAT(run({"remove", "docx"}), Succeeds());
  ASSERT_THAT(run({"remove", "kit", "-a", "claude-code"}), Succeeds());
  share();
  EXPECT_THAT(teammate.run({"verify"}), Exits(3, "no longer in skills.lock"));
  const Outcome install = teammate.run({"install"});
  EXPECT_THAT(install, Succeeds());
  EXPECT_THAT(install.out, Not(HasSubstr("backup")));
  EXPECT_EQ(readFiles(teammate.project), readFiles(project));
}

TEST_F(Locking, TwoBranchesMergeWithOneInstall) {
  registry.publishAll({{"base"}, {"left"}, {"right"}});
  ASSERT_THAT(run({"add", "base", "-a", "codex"}), Succeeds());
  commitAll(project);
  git(project, {"checkout", "-qb", "topic"});
  registry.publish({"base", "1.1.0"});
  ASSERT_THAT(run({"add", "right", "base", "-a", "codex"}), Succeeds());
  commitAll(project);
  git(project, {"checkout", "-q", "main"});
  ASSERT_THAT(run({"add", "left", "-a", "codex"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("base 1.0.0", "left 1.0.0"));
  commitAll(project);
  ASSERT_THAT(execute(project, {"git", "merge", "topic"}), Exits(1, "CONFLICT"));

  registry.publish({"left", "2.0.0"});
  EXPECT_THAT(run({"update"}), Exits(1, "skills install"));
  ASSERT_THAT(run({"install"}), Succeeds());
  EXPECT_THAT(locked(), ::testing::UnorderedElementsAre("base 1.1.0", "left 1.0.0", "right 1.0.0"));
  EXPECT_THAT(run({"verify"}), Succeeds("3 skills"));
}

TEST_F(Locking, ResolvesOnlyWhatTheManifestChanged) {
  const Files two{{"skills/a/SKILL.md", skillText("a")}, {"skills/b/SKILL.md", skillText("b")}};
  registry.publishAll({{"kit", "1.0.0", two}, {"pdf", "1.0.0"}, {"docx"}, {"xlsx"}});
  ASSERT_THAT(run({"add", "kit", "-s", "a", "-a", "codex"}), Succeeds());
  ASSERT_THAT(run({"add", "pdf", "docx", "-a", "codex"}), Succeeds());
  registry.publishAll({{"kit", "1.1.0", two}, {"pdf", "2.0.0"}});
  editJson(project / "skills.json", [](Json& manifest) {
    Json& plugins = manifest["plugins"];
    plugins["kit@acme"] = {{"skills", {"b"}}, {"as", {{"b", "bee"}}}, {"runtimes", {"claude-code"}}};
    plugins["pdf@acme"]["version"] = "^2";
    plugins.erase("docx@acme");
    plugins["xlsx"] = {{"runtimes", {"codex"}}};
  });

  const Files before = readFiles(project);
  EXPECT_THAT(run({"install", "--frozen"}),
              Exits(3, "pdf@acme of skills.json is locked for another version"));
  EXPECT_EQ(readFiles(project), before);
  ASSERT_THAT(run({"install"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("kit 1.0.0", "pdf 2.0.0", "xlsx 1.0.0"));
  EXPECT_EQ(readFile(project / "skills.json"), before.at("skills.json"));
  EXPECT_THAT(readFile(project / ".claude/skills/bee/SKILL.md"), HasSubstr("name: bee"));
  EXPECT_EQ(listFolder(project / ".agents/skills").size(), 2U);
  EXPECT_THAT(run({"install", "--frozen"}), Succeeds("Nothing to change"));
}

TEST_F(Locking, KeepsTheManifestAsPeopleWroteIt) {
  registry.publishAll({{"pdf"}, {"docx"}});
  const std::string head =
      "{\r\n\t\"team\": \"docs\",\r\n\t\"runtimes\": [\r\n\t\t\"codex\"\r\n\t],\r\n\t\"plugins\": {\r\n";
  replaceFile(project / "skills.json", "\xEF\xBB\xBF" + head + "\t\t\"pdf\": \"^1\"\r\n\t}\r\n}\r\n");
  ASSERT_THAT(run({"add", "docx"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills.json"),
              ::testing::StartsWith(head + "\t\t\"docx@acme\": {},\r\n\t\t\"pdf\": \"^1\"\r\n\t},"));
  ASSERT_THAT(run({"install"}), Succeeds());
  EXPECT_EQ(listFolder(project / ".agents/skills").size(), 2U);
}

TEST_F(Locking, ALockThatLiesWritesNothing) {
  registry.publishAll({{"pdf"}, {"docx"}});
  ASSERT_THAT(run({"add", "pdf", "docx", "-a", "codex"}), Succeeds());
  const std::string wrong = Digest::of("wrong").text();
  struct Lie {
    std::function<void(Json&)> edit;
    int code;
    std::string message;
  };
  const std::vector<Lie> lies{
      {[](Json& pdf) { pdf["skills"]["../../../outside"] = Json(pdf["skills"]["pdf"]); }, 1, "outside"},
      {[](Json& pdf) { pdf["skills"]["/tmp/outside"] = Json(pdf["skills"]["pdf"]); }, 1, "outside"},
      {[](Json& pdf) { pdf["skills"]["pdf"]["path"] = "../../etc"; }, 1, "leaves its folder"},
      {[&](Json& pdf) { pdf["commands"]["../../x.md"] = wrong; }, 1, "leaves its folder"},
      {[](Json& pdf) { pdf["runtimes"] = {"../x"}; }, 1, "unknown agent"},
      {[](Json& pdf) { pdf["runtimes"] = {"eve:../../x"}; }, 1, "unknown agent"},
      {[](Json& pdf) {
         pdf["source"] = {{"type", "folder"}, {"location", "/etc"}};
       },
       1, "absolute path"},
      {[](Json& pdf) { pdf["source"]["location"] = "docx"; }, 1, "another source"},
      {[](Json& pdf) { pdf["skills"]["pdf"].erase("digest"); }, 1, "digest"},
      {[&](Json& pdf) { pdf["skills"]["pdf"]["digest"] = wrong; }, 4, "does not match"},
      {[&](Json& pdf) { pdf["digest"] = wrong; }, 4, "digest"}};
  for (const Lie& lie : lies) {
    share();
    editJson(teammate.project / "skills.lock", [&](Json& lock) { lie.edit(lock["plugins"]["pdf@acme"]); });
    const Files before = readFiles(teammate.project);
    EXPECT_THAT(teammate.run({"install"}), Exits(lie.code, lie.message));
    EXPECT_EQ(readFiles(teammate.project), before);
  }
}

TEST_F(Locking, DamagedOrNewerFilesStayAsTheyAre) {
  registry.publishAll({{"pdf"}, {"docx"}});
  ASSERT_THAT(run({"add", "pdf", "-a", "codex"}), Succeeds());
  for (const std::string file : {"skills.lock", "skills.json"}) {
    const std::string sound = readFile(project / file);
    for (const std::string& damaged : {std::string(), sound.substr(0, sound.size() / 2), std::string("[]"),
                                       "<<<<<<< HEAD\n" + sound, std::string(R"({"formatVersion": 2})")}) {
      replaceFile(project / file, damaged);
      const Files before = readFiles(project);
      EXPECT_THAT(run({"install"}), Exits(1, file));
      EXPECT_THAT(run({"add", "docx"}), Exits(1, file));
      EXPECT_EQ(readFiles(project), before);
    }
    replaceFile(project / file, sound);
  }
}

TEST_F(Locking, AProjectCanNameNoCredential) {
  registry.publish({"pdf"});
  ASSERT_THAT(run({"add", "pdf", "-a", "codex"}), Succeeds());
  share();
  editJson(teammate.project / "skills.json",
           [](Json& manifest) { manifest["marketplaces"]["acme"]["tokenEnv"] = "HOME"; });
  registry.serve().takeRequests();
  EXPECT_THAT(teammate.run({"install"}), Exits(1, "credential"));
  EXPECT_THAT(registry.serve().requests(), IsEmpty());
}

TEST_F(Locking, InstallBacksUpWhatDoesNotMatch) {
  registry.publish({"pdf"});
  ASSERT_THAT(run({"add", "pdf", "-a", "codex"}), Succeeds());
  share();
  writeFiles(teammate.project, {{".agents/skills/pdf/SKILL.md", "my own work"}});
  ASSERT_THAT(teammate.run({"install"}), Succeeds("Backup of .agents/skills/pdf"));
  EXPECT_EQ(readFiles(teammate.project), readFiles(project));
  EXPECT_THAT(readFiles(teammate.environment.stateFolder()),
              ::testing::Contains(::testing::Pair(::testing::_, "my own work")));
}

}  // namespace
}  // namespace skills::test
