#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "support/windows/win32.hpp"
#include "tests/harness/errors.hpp"
#include "tests/harness/fault_injection.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Windows : public SandboxTest {
 protected:
  Outcome runWithFaults(const std::vector<std::string>& arguments) const {
    return runUnderShim(*this, {}, arguments);
  }

  /// Installs one skill for two agents, and then changes its source.
  void installWithAnUpdateWaiting() const {
    ASSERT_THAT(run({"add", folderWith("pdf", oldFiles), "-a", "claude-code", "codex"}), Succeeds());
    folderWith("pdf", newFiles);
  }

  /// Adds a skill in which two agents share one copy, and removes it again.
  void expectAJunctionThatIsNeverFollowed(
      const std::function<Outcome(const std::vector<std::string>&)>& skills) const {
    ASSERT_THAT(skills({"add", folderWith("pdf", oldFiles), "-g", "-a", "claude-code", "windsurf"}),
                AllOf(Succeeds(), Not(Succeeds("copies"))));
    EXPECT_THAT(skills({"verify", "-g"}), Succeeds());
    EXPECT_THAT(skills({"update", "-g"}), Succeeds("Nothing to change"));
    EXPECT_THAT(skills({"remove", "pdf", "-g"}), Succeeds());
    EXPECT_FALSE(statusOf(home / ".claude").exists());

    ASSERT_THAT(skills({"add", root / "pdf", "--link", "-g", "-a", "codex"}), Succeeds());
    EXPECT_THAT(skills({"remove", "pdf", "-g"}), Succeeds());
    EXPECT_EQ(readFiles(root / "pdf"), oldFiles);
    EXPECT_FALSE(statusOf(home / ".codex").exists());
  }

  /// `role` is one of those in child.cpp.
  ProcessRequest childThat(const std::string& role) const {
    return {.arguments = {builtProgram("child"), role},
            .environment = {environment.variables, root},
            .detachFromTerminal = true};
  }

  os::Handle processThat(const std::string& role) const {
    for (int pauses = 0; pauses < 3000 && !isReachable(root / role); ++pauses) {
      ::Sleep(10);
    }
    return os::Handle(
        ::OpenProcess(SYNCHRONIZE | PROCESS_TERMINATE, FALSE, std::stoul(readFile(root / role))));
  }

  const Files oldFiles{{"SKILL.md", skillText("pdf", "Old.\n")}, {"notes/a.md", "old"}};
  const Files newFiles{{"SKILL.md", skillText("pdf", "New.\n")}, {"notes/b.md", "new"}};
};

class RealWindows : public Windows {
 protected:
  void SetUp() override {
    SKIP_UNDER_WINE(
        "Wine has no junctions, renames a folder with an open file, and trusts every certificate");
  }
};

TEST(WindowsPath, HasOneSpelling) {
  EXPECT_EQ(Path(R"(c:\a\\b)").string(), "C:/a/b");
  EXPECT_EQ(Path(R"(\\?\C:\a)").string(), "C:/a");
  EXPECT_EQ(Path(R"(\\?\UNC\server\share\a)").parent().string(), "//server/share/");
  EXPECT_FALSE(Path("C:/a").parent().isBelowRoot());
  EXPECT_EQ(Path("C:/a") / "D:/b", "D:/b");
  EXPECT_EQ(Path("C:/a").relativeTo("D:/a"), "");
  EXPECT_EQ(Path("C:/a").withoutRoot(), "C/a");
  EXPECT_EQ(os::systemName("C:/a/../b"), LR"(\\?\C:\b)");
  EXPECT_EQ(os::systemName("//server/share/a"), LR"(\\?\UNC\server\share\a)");
}

TEST_F(Windows, UsesItsOwnFoldersAndThoseOfEachAgent) {
  environment.variables["AppData"] = root / "roaming";
  EXPECT_EQ(environment.configFolder(), root / "roaming/skills");
  ASSERT_THAT(run({"add", folderWith("pdf", oldFiles), "-g", "-a", "devin"}), Succeeds());
  EXPECT_EQ(readFiles(root / "roaming/devin/skills/pdf"), oldFiles);
  EXPECT_THAT(listFolder(home / "AppData/Local/skills/state"), Not(IsEmpty()));
}

TEST_F(Windows, TakesLongAndNonAsciiPathsTypedWithBackslashes) {
  const std::string name(90, 'n');
  Files files = oldFiles;
  files[name + "/" + name + "/" + name + "/写作 é.md"] = "far";
  const Path folder = newRepository("проект");
  writeFiles(folder / "pdf", files);
  environment.variables["SKILLS_HOME"] = root / name / name / name / "дом";
  ASSERT_THAT(runIn(folder, {"add", R"(.\pdf)", "-a", "codex", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(folder / ".agents/skills/pdf"), files);
  EXPECT_THAT(readFile(folder / "skills.lock"), AllOf(HasSubstr("./pdf"), Not(HasSubstr("\\"))));
  EXPECT_THAT(runIn(folder, {"verify"}), Succeeds());
  EXPECT_THAT(runIn(folder, {"remove", "pdf"}), Succeeds());
}

TEST_F(Windows, RefusesNamesThatItCannotHoldBeforeItWritesAny) {
  const Path repository = newRepository("source");
  writeFiles(repository, {{"SKILL.md", skillText("pdf")}});
  git(repository, {"add", "."});
  const std::string blob = git(repository, {"rev-parse", ":SKILL.md"});
  for (const auto& [name, reason] : {std::pair{"nul.txt", "name of a device"},
                                     {"a:b/c", "holds `:`"},
                                     {"dot.", "ends in a dot"},
                                     {"skill.MD/a", "for one name"}}) {
    git(repository,
        {"-c", "core.protectNTFS=false", "update-index", "--add", "--cacheinfo", "100644", blob, name});
    git(repository, {"commit", "-m", name});
    EXPECT_THAT(run({"add", fileUrlOf(repository), "-a", "codex", "-y", "--dry-run"}), Exits(3, reason));
    EXPECT_THAT(run({"add", fileUrlOf(repository), "-a", "codex", "-y"}), Exits(3, reason));
    EXPECT_THAT(readFiles(project), IsEmpty());
    git(repository, {"-c", "core.protectNTFS=false", "update-index", "--force-remove", name});
  }
}

TEST_F(Windows, AMissingExecutableBitIsNoEditAndTheLockKeepsIt) {
  const Path repository = newRepository("source");
  const auto release = [&](const std::string& body) {
    writeFiles(repository, {{"SKILL.md", skillText("pdf", body)}, {"run.sh", "#!/bin/sh\n"}});
    git(repository, {"add", "--chmod=-x", "SKILL.md"});
    git(repository, {"add", "--chmod=+x", "run.sh"});
    git(repository, {"commit", "-m", "Release"});
  };
  release("One.\n");
  ASSERT_THAT(run({"add", "file://" + repository.string(), "-a", "codex", "-y"}), Succeeds());
  EXPECT_THAT(run({"verify"}), Succeeds());
  removeTree(environment.stateFolder());
  EXPECT_THAT(run({"verify"}), Succeeds());

  writeFiles(project, {{".agents/skills/pdf/run.sh", "#!/bin/sh\nmine\n"}});
  release("Two.\n");
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_THAT(run({"diff", "pdf"}), AllOf(Succeeds("+mine"), Not(Succeeds("executable"))));
  EXPECT_THAT(readFile(project / "skills.lock"), HasSubstr("run.sh"));
  EXPECT_THAT(run({"undo", "-y"}), Succeeds());
}

TEST_F(Windows, MakesAJunctionAndNeverDeletesThroughOne) {
  environment.variables["FAULT_JUNCTIONS"] = "work";
  expectAJunctionThatIsNeverFollowed([&](const auto& arguments) { return runWithFaults(arguments); });
}

TEST_F(RealWindows, MakesAJunctionAndNeverDeletesThroughOne) {
  expectAJunctionThatIsNeverFollowed([&](const auto& arguments) { return run(arguments); });
}

TEST_F(Windows, CopiesWhereALinkIsClaimedAndNotMade) {
  environment.variables["FAULT_JUNCTIONS"] = "lie";
  EXPECT_THAT(runWithFaults({"add", folderWith("pdf", oldFiles), "-g", "-a", "claude-code", "windsurf"}),
              Succeeds("so it gets copies"));
  EXPECT_EQ(readFiles(home / ".claude/skills/pdf"), oldFiles);
  EXPECT_EQ(readFiles(home / ".codeium/windsurf/skills/pdf"), oldFiles);
  EXPECT_THAT(run({"verify", "-g"}), Succeeds());
}

TEST_F(Windows, WaitsForAHeldFileAndThenTakesTheChangeBack) {
  installWithAnUpdateWaiting();
  const Files before = readFiles(project);
  const Path held = project / ".claude/skills/pdf/notes/a.md";
  environment.variables["FAULT_HELD"] = held;
  EXPECT_THAT(runWithFaults({"update"}), Exits(1, "a program has " + held.string() + " open"));
  EXPECT_EQ(readFiles(project), before);

  environment.variables["FAULT_HELD_FOR"] = "3";
  EXPECT_THAT(runWithFaults({"update"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".claude/skills/pdf"), newFiles);
}

TEST_F(RealWindows, TakesTheChangeBackWhileAFileIsHeld) {
  installWithAnUpdateWaiting();
  const Files before = readFiles(project);
  const Path held = project / ".claude/skills/pdf/notes/a.md";
  const File holder = File::openToRead(held);
  EXPECT_THAT(run({"update"}), Exits(1, "a program has " + held.string() + " open"));
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(RealWindows, RefusesACertificateThatTheSystemDoesNotTrust) {
  RegistryBuilder registry(*this);
  registry.serve({.tls = true});
  EXPECT_THAT(run({"marketplace", "add", registry.location(), "--fingerprint", registry.fingerprint.hex()}),
              Exits(1, "certificate"));
}

TEST_F(Windows, RecoversFromAKillAtEachStep) {
  installWithAnUpdateWaiting();
  const Files before = readFiles(project);
  std::size_t step = 1;
  for (; runUnderShim(*this, {.kind = "kill", .at = step}, {"update"}).exitCode == exitCodeOfKill; ++step) {
    SCOPED_TRACE(step);
    for (const char* folder : {".claude/skills/pdf", ".agents/skills/pdf"}) {
      EXPECT_THAT(readFiles(project / folder), AnyOf(oldFiles, newFiles, IsEmpty()));
    }
    ASSERT_THAT(run({"verify"}), Succeeds());
    if (readFiles(project) != before) {
      EXPECT_EQ(readFiles(project / ".claude/skills/pdf"), newFiles);
      EXPECT_EQ(readFiles(project / ".agents/skills/pdf"), newFiles);
      ASSERT_THAT(run({"undo", "-y"}), Succeeds());
      ASSERT_EQ(readFiles(project), before);
    }
  }
  EXPECT_GT(step, 20);
  EXPECT_EQ(readFiles(project / ".claude/skills/pdf"), newFiles);
}

TEST_F(Windows, KeepsKeysToTheirOwner) {
  ASSERT_THAT(run({"registry", "init", root / "site", "--name", "acme", "--keys", root / "keys"}),
              Succeeds());
  ASSERT_THAT(filesBelow(root / "keys"), Not(IsEmpty()));
  for (const Path& file : filesBelow(root / "keys")) {
    EXPECT_TRUE(file.extension() != ".pem" || !commandToMakePrivate(file)) << file;
  }
  if (isUnderWine()) {  // There, every user can read an ordinary file.
    EXPECT_THAT(commandToMakePrivate(root / "keys/fingerprints").value_or(""), HasSubstr("icacls"));
  }
}

TEST_F(Windows, RewritesTheLockOnAShareThatLetsNobodyChangeAnAccessList) {
  installWithAnUpdateWaiting();
  const std::string before = readFile(project / "skills.lock");
  const auto readers = commandToMakePrivate(project / "skills.lock");
  replaceFile(project / "skills.json", readFile(project / "skills.json"), Durability::Unsynced, 0600);
  ASSERT_EQ(commandToMakePrivate(project / "skills.json"), std::nullopt);
  environment.variables["FAULT_SHARE"] = "1";
  ASSERT_THAT(runWithFaults({"add", folderWith("more", {{"SKILL.md", skillText("more")}}), "-a", "codex"}),
              Succeeds("refused a new list"));
  EXPECT_NE(readFile(project / "skills.lock"), before);
  EXPECT_EQ(commandToMakePrivate(project / "skills.lock"), readers);
  EXPECT_EQ(commandToMakePrivate(project / "skills.json"), std::nullopt);
}

TEST_F(Windows, TheFolderOfUseKeepsTheListThatItInherits) {
  environment.variables["FAULT_SHARE"] = "1";
  const Outcome outcome = runWithFaults({"use", folderWith("pdf", oldFiles)});
  EXPECT_THAT(outcome, Succeeds("skills-use-"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("skills-use-")));
}

TEST_F(Windows, FlushesFilesTogetherAndMissesNoFailure) {
  const std::vector<std::string> add{"add", folderWith("pdf", oldFiles), "-a", "codex"};
  environment.variables["FAULT_FLUSH"] = "fail";
  EXPECT_THAT(runWithFaults(add), Exits(1, "space"));
  EXPECT_THAT(readFiles(project), IsEmpty());
  environment.variables["FAULT_FLUSH"] = "together";
  EXPECT_THAT(runWithFaults(add), Succeeds());
}

TEST_F(Windows, GivesGitNoConsoleOnWhichSshCouldAsk) {
  ProcessRequest request = childThat("console");
  EXPECT_EQ(runProcess(request).output, "hidden");
  copyEntry(*findProgram(request.arguments[0], environment), root / "git.exe");
  request.arguments[0] = root / "git.exe";
  EXPECT_EQ(runProcess(request).output, "none");
}

TEST_F(Windows, AChildEndsWithAParentThatIsKilled) {
  ProcessRequest request = childThat("wait");
  request.isLeftRunning = true;
  runProcess(request);
  const os::Handle child = processThat("stay");
  ASSERT_TRUE(::TerminateProcess(processThat("wait").get(), 1));
  EXPECT_EQ(::WaitForSingleObject(child.get(), 20'000), WAIT_OBJECT_0);
}

TEST_F(Windows, WhatAChildLeavesRunningStays) {
  ASSERT_EQ(runProcess(childThat("leave")).exitCode, 0);
  const os::Handle daemon = processThat("stay");
  EXPECT_EQ(::WaitForSingleObject(daemon.get(), 500), WAIT_TIMEOUT);
  ::TerminateProcess(daemon.get(), 1);
  ::WaitForSingleObject(daemon.get(), INFINITE);
}

TEST_F(Windows, LeavesCtrlCToAChildThatHasItsConsole) {
  EXPECT_EQ(runProcess(childThat("become")).exitCode, 7);
}

TEST_F(Windows, PassesArgumentsAndStreamsToAChildUnchanged) {
  EXPECT_EQ(git(project, {"rev-parse", "--sq-quote", "a b", R"(c"d\)", "", R"(\\"e)", "é"}),
            R"('a b' 'c"d\' '' '\\"e' 'é')");
  const ProcessRequest request{{"git", "stripspace"}, environment, std::string(3 << 20, 'x') + "\n"};
  EXPECT_TRUE(runProcess(request).output == request.input);
}

TEST_F(Windows, EndsAChildAtItsTimeout) {
  writeFiles(project, {{"spin.cmd", "@echo off\r\n:again\r\ngoto again\r\n"}});
  EXPECT_TRUE(
      runProcess(
          {.arguments = {"./spin"}, .environment = environment, .timeout = std::chrono::milliseconds(300)})
          .timedOut);
}

TEST_F(Windows, GivesABatchFileNoTextThatItWouldRun) {
  writeFiles(project, {{"tool.cmd", "@echo %1\r\n"}});
  EXPECT_THAT(execute(project, {"./tool", "plain"}), Succeeds("plain"));
  EXPECT_THAT(
      [&] {
        execute(project, {"./tool", "a & echo b"});
      },
      FailsWith(ExitCode::Refused, "batch file"));
  EXPECT_EQ(findProgram("tool", environment), std::nullopt);
}

}  // namespace
}  // namespace skills::test
