#include "tests/end-to-end/audit/audit_fixture.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::string relatedTo(const std::string& name) {
  return demoText("Do it.", "metadata:\n  hermes:\n    related_skills:\n      - " + name + "\n");
}

TEST_F(AuditTest, ExitsWithZeroOneOrTwo) {
  writeDemo({{".DS_Store", ""}});
  EXPECT_THAT(run({"audit"}), Succeeds("Passed: 1 skill audited; 0 errors, 1 warning"));
  EXPECT_THAT(run({"audit", "demo/SKILL.md", "--strict"}), Exits(1, "warning B6  .DS_Store"));
  EXPECT_THAT(run({"audit", home}), Exits(1, "no SKILL.md"));
  EXPECT_THAT(run({"audit", "absent"}), Exits(2, "absent does not exist"));
  EXPECT_THAT(run({"audit", "--skills-root", "absent"}), Exits(2, "no folder"));
  EXPECT_THAT(run({"audit", "--json", "--format", "sarif"}), Exits(2, "contradicts"));
}

TEST_F(AuditTest, WritesNothingAndRunsNothingOfTheSkill) {
  const std::string touch = "touch " + (home / "ran").string() + "\n";
  writeDemo({{"scripts/a.sh*", "#!/bin/sh\n" + touch},
             {"scripts/a.py", "import os\nos.system('''" + touch + "''')\n"},
             {"scripts/warnings.py", "open('ran', 'w')\n"},
             {".DS_Store", ""}});
  git(project, {"add", "demo/SKILL.md"});
  git(project, {"config", "core.fsmonitor", (project / "demo/scripts/a.sh").string()});
  environment.variables["BASH_ENV"] = project / "demo/scripts/a.sh";
  environment.variables["PYTHONPATH"] = project / "demo/scripts";
  const Files before = readFiles(root);
  EXPECT_THAT(runIn(project / "demo/scripts", {"audit", ".."}), Succeeds());
  EXPECT_EQ(readFiles(root), before);
}

TEST_F(AuditTest, ChecksPythonSyntaxOrSaysThatItCouldNot) {
  writeDemo({{"SKILL.md", demoText("Use `scripts/*.py`.")},
             {"scripts/a.py", "x = 1\n"},
             {"scripts/b.py", "\ndef (:\n"}});
  if (execute(root, {"sh", "-c", "python3 -c ''"}).exitCode == 0) {
    EXPECT_THAT(findings(), ElementsAre("B7 error scripts/b.py:2"));
  }
  environment.variables["PATH"] = home;
  EXPECT_THAT(findings(), ElementsAre("B7 skip scripts/a.py:1", "B7 skip scripts/b.py:1"));
}

TEST_F(AuditTest, WantsAChangelogAndEvaluations) {
  writeFiles(project, {{"kit/skills/demo/SKILL.md", demoText("Do it.")}, {"kit/CHANGELOG.md", ""}});
  EXPECT_THAT(findings({"kit"}), ElementsAre("B5 info SKILL.md:1", "F4 info SKILL.md:1"));
  EXPECT_THAT(findings({"kit", "--require-changelog"}), Contains("B5 error SKILL.md:1"));
  writeFiles(project, {{"kit/.claude-plugin/plugin.json", "{}"}, {"kit/skills/demo/evals/evals.json", "[]"}});
  EXPECT_THAT(findings({"kit/skills/demo", "--require-changelog"}), IsEmpty());
}

TEST_F(AuditTest, ListsClaimsOnRequest) {
  writeDemo({{"SKILL.md", demoText("It takes 5 ms.\nIt costs $3.")}});
  EXPECT_THAT(findings(), ElementsAre("D1 info SKILL.md:5"));
  EXPECT_THAT(findings({"demo", "--claims"}), ElementsAre("D1 info SKILL.md:5", "D1 info SKILL.md:6"));
}

TEST_F(AuditTest, ReadsClaimsInPortugueseAndSpanish) {
  for (const char* claim :
       {"Sempre rode os testes.", "O projeto tem 40 arquivos.", "Leva 1,5 segundos.", "Custa R$ 30 por mês.",
        "Exige a VERSÃO 3.", "Aceita 100 requisições.", "¡Nunca falla!", "Siempre tarda.",
        "Caduca en 3 días.", "Ahorra un 20 por ciento.", "Son 12 líneas."}) {
    writeDemo({{"SKILL.md", demoText(claim)}});
    EXPECT_THAT(findings(), ElementsAre("D1 info SKILL.md:5")) << claim;
  }
  for (const char* plain :
       {"Leia o arquivo e siga o passo 2 com cuidado, para que o usuário veja o resultado.",
        "Lee el archivo y sigue el paso 2 por orden, cuando lo pida el usuario."}) {
    writeDemo({{"SKILL.md", demoText(plain)}});
    EXPECT_THAT(findings(), IsEmpty()) << plain;
  }
}

TEST_F(AuditTest, SaysWhenItDoesNotKnowTheLanguage) {
  for (const char* text :
       {"Lies immer die Datei und prüfe das Ergebnis mit dem Nutzer.",
        "Lisez toujours le fichier et montrez les résultats dans une liste.",
        "Всегда читайте файл перед началом работы.", "作業を始める前に必ずファイルを読んでください。"}) {
    writeDemo({{"SKILL.md", demoText(text)}});
    EXPECT_THAT(findings(), ElementsAre("D1 skip SKILL.md:1")) << text;
  }
  EXPECT_THAT(run({"audit"}), Succeeds("does not read as English, Portuguese or Spanish"));
}

TEST_F(AuditTest, TheValidatorComesFromUvxAtAPinnedVersion) {
  writeDemo({});
  const auto findingsWith = [&](const std::string& script) {
    environment.variables["PATH"] = folderWith("bin", {{"uvx*", "#!/bin/sh\n" + script}});
    return findings({"demo", "--external", "--ignore", "G1"});
  };
  EXPECT_THAT(findingsWith("test \"$1 $2 $3 $4\" = '--from skills-ref==0.1.1 agentskills validate'"),
              IsEmpty());
  EXPECT_THAT(findingsWith("test \"$4\" = --help"), ElementsAre("G2 error SKILL.md:1"));
  EXPECT_THAT(findingsWith("exit 1"), ElementsAre("G2 skip SKILL.md:1"));
}

TEST_F(AuditTest, EarlierVersionsOfTheStarterRestoreFromALock) {
  for (const std::string version : {"1.0.0", "1.1.0"}) {
    ASSERT_THAT(run({"add", "skill-quality-audit@" + version, "-a", "codex", "-y"}), Succeeds());
    removeTree(project / ".agents");
    ASSERT_THAT(run({"install", "--frozen"}), Succeeds());
    EXPECT_EQ(readFiles(project / ".agents/skills"),
              readFiles(sourceFolder() / "client/starter/plugins/skill-quality-audit" / version / "skills"));
  }
  EXPECT_THAT(run({"update", "--latest", "-y"}), Succeeds("1.2.0"));
}

TEST_F(AuditTest, FindsSiblingsInThreePlaces) {
  writeDemo({{"SKILL.md", relatedTo("other")}});
  environment.variables["HERMES_HOME"] = home / "hermes";
  const std::vector<std::string> arguments{"demo", "--family", "--skills-root", root / "tmp"};
  EXPECT_THAT(findings(arguments), ElementsAre("A7 info SKILL.md:6", "E0 skip SKILL.md:6"));
  for (const Path& folder : {project / "other", home / "hermes/skills/category/other", root / "tmp/other"}) {
    writeFiles(folder, {{"SKILL.md", relatedTo("demo")}});
    EXPECT_THAT(findings(arguments), IsEmpty());
    writeFiles(folder, {{"SKILL.md", relatedTo("another")}});
    EXPECT_THAT(findings(arguments), ElementsAre("E1 warning SKILL.md:6"));
    EXPECT_THAT(findings({"demo", "--skills-root", root / "tmp"}), IsEmpty());
    removeTree(folder);
  }
}

TEST_F(AuditTest, SeesAOneWayLinkFromANeighbour) {
  writeDemo(
      {{"SKILL.md", demoText("Do it.", "metadata:\n  a: b\n")}, {"../other/SKILL.md", relatedTo("demo")}});
  EXPECT_THAT(findings({"demo", "--family"}), ElementsAre("E1 warning SKILL.md:1"));
}

TEST_F(AuditTest, RunsOutsideGatesOnlyOnRequest) {
  writeDemo({});
  environment.variables["PATH"] = home / "bin";
  EXPECT_THAT(findings({"demo", "--external"}), ElementsAre("G1 skip SKILL.md:1", "G2 skip SKILL.md:1"));
  writeFiles(home, {{".hermes/scripts/audit-skill.sh*", "#!/bin/sh\ntest -f \"$1/NOTES.md\""},
                    {"bin/skills-ref*", "#!/bin/sh\ntest \"$1\" = validate && test -f \"$2/NOTES.md\""}});
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(findings({"demo", "--external"}), ElementsAre("G1 error SKILL.md:1", "G2 error SKILL.md:1"));
  writeDemo({{"NOTES.md", ""}});
  EXPECT_THAT(findings({"demo", "--external"}), IsEmpty());
}

TEST_F(AuditTest, AuditsEachSkillOnceThroughNestingAndLinks) {
  writeDemo({{"inner/SKILL.md", skillText("inner", "a\x1B")}, {"tests/broken/SKILL.md", ""}});
  writeFiles(home, {{"skills/demo", "-> " + (project / "demo").string()}});
  const Json report = run({"audit", home / "skills", "demo", ".", "--json"}).json();
  EXPECT_EQ(report.at("skills").size(), 2);
  for (const Json& finding : report.at("findings")) {
    EXPECT_EQ(finding.at("skill"), "inner");
  }
}

TEST_F(AuditTest, WritesSarif) {
  writeDemo({{"references/a b.md", "\n\x1B"}});
  const Json log = run({"audit", "--format", "sarif"}).json();
  EXPECT_EQ(log.at("version"), "2.1.0");
  const Json& result = log.at("runs").at(0).at("results").back();
  EXPECT_EQ(result.at("ruleId"), "S1");
  EXPECT_EQ(result.at("level"), "error");
  EXPECT_EQ(
      compactJson(result.at("locations")),
      R"([{"physicalLocation":{"artifactLocation":{"uri":"demo/references/a%20b.md"},"region":{"startLine":2}}}])");
}

TEST_F(AuditTest, TheStarterSkillsPassTogetherAndAlone) {
  const Path plugins = sourceFolder() / "client/starter/plugins";
  const Outcome together = run({"audit", plugins, "--strict", "--family", "--require-changelog", "--json"});
  ASSERT_THAT(together, Succeeds());
  const Json report = together.json();
  EXPECT_GE(report.at("skills").size(), 5);
  for (const Json& finding : report.at("findings")) {
    EXPECT_EQ(finding.at("id"), "D1") << finding;
  }
  for (const Json& skill : report.at("skills")) {
    removeTree(root / "alone");
    const Path copy = folderWith("alone/" + skill.value("name", ""), readFiles(skill.value("path", "")));
    EXPECT_THAT(run({"audit", copy, "--strict", "--family"}), Succeeds());
  }
}

TEST_F(AuditTest, AuditsPublishedSkills) {
  const auto corpus = sharedPath("data/corpus");
  if (!corpus) {
    GTEST_SKIP() << "the corpus is not beside the checkout";
  }
  for (const FolderEntry& entry : listFolder(*corpus)) {
    if (entry.name.ends_with(".tar.gz")) {
      ASSERT_THAT(execute(project, {"tar", "xzf", *corpus / entry.name}), Succeeds());
    }
  }
  const Outcome outcome = run({"audit", "--family", "--json"});
  ASSERT_EQ(outcome.exitCode, 1) << outcome.err;
  const Json report = outcome.json();
  EXPECT_EQ(report.at("skills").size(), 572);
  for (const Json& finding : report.at("findings")) {
    EXPECT_THAT(finding.value("id", ""), ::testing::Not(::testing::AnyOf("A1", "S1"))) << finding;
  }
}

TEST_F(AuditTest, TheReportPutsErrorsFirstAndCountsInfos) {
  writeDemo({{"SKILL.md", demoText("It never reads [it](gone.md).", "version: 1\n")}});
  const Outcome report = run({"audit", "demo"});
  EXPECT_LT(report.out.find("error   B1"), report.out.find("warning A4"));
  EXPECT_THAT(report, ::testing::AllOf(Exits(1, "--verbose also lists 1 info"),
                                       Exits(1, "validator did not run"), ::testing::Not(Exits(1, "D1"))));
  EXPECT_THAT(run({"audit", "demo", "--verbose"}), Exits(1, "info    D1"));
}

TEST_F(AuditTest, ChecksAreTurnedOffByAFlagOrByThePlugin) {
  writeDemo({{"SKILL.md", demoText("Read [it](gone.md).", "version: 1\n")}});
  EXPECT_THAT(run({"audit", "--strict", "--ignore", "b1,A4", "demo"}), Succeeds("Turned off: A4, B1"));
  EXPECT_THAT(run({"audit", "--ignore", "Z9"}), Exits(2, "no check `Z9`"));
  writeFiles(project,
             {{".claude-plugin/plugin.json", R"({"name": "p", "metadata": {"audit": {"ignore": ["B1"]}}})"}});
  EXPECT_THAT(run({"audit", "demo"}), Succeeds("Turned off: B1"));
  writeFiles(project,
             {{".claude-plugin/plugin.json", R"({"name": "p", "metadata": {"audit": {"ignore": ["S1"]}}})"}});
  EXPECT_THAT(run({"audit"}), Exits(1, "must be the id of a check from A1 to P1"));
}

TEST_F(AuditTest, SeveralRootsAreSearchedAndASiblingWithoutMetadataIsAnInfo) {
  writeDemo({{"SKILL.md", demoText("Do it.", "metadata:\n  hermes:\n    related_skills: a, b\n")}});
  writeFiles(root, {{"one/a/SKILL.md", skillText("a")}, {"two/b/SKILL.md", skillText("b")}});
  EXPECT_THAT(findings({"--family", "--skills-root", "../one", "--skills-root", "../two", "demo"}),
              ::testing::ElementsAre("E1 info SKILL.md:6", "E1 info SKILL.md:6"));
}

TEST_F(AuditTest, TheValidatorIsFoundUnderItsNewName) {
  writeDemo({});
  environment.variables["PATH"] =
      folderWith("bin", {{"agentskills*", "#!/bin/sh\ntest \"$1\" = validate\n"}});
  EXPECT_THAT(run({"audit", "--external", "demo"}), Succeeds("`agentskills validate` passed 1 skill"));
}

}  // namespace
}  // namespace skills::test
