#include "support/process/process.hpp"
#include "support/process/shared_library.hpp"
#include "support/sqlite.hpp"
#include "tests/harness/errors.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using namespace std::literals;

using SystemTest = SandboxTest;

class ShellTest : public SandboxTest {
 protected:
  void SetUp() override { SKIP_ON_WINDOWS("these need a POSIX shell; tests/windows has their counterparts"); }
  ProcessRequest shell(const std::string& script) const { return {{"sh", "-c", script}, environment}; }
};

TEST(Environment, PlacesItsFoldersByXdg) {
  SKIP_ON_WINDOWS("Windows has folders of its own, which tests/windows checks");
  Environment environment{{{"HOME", "/h/me/"}, {"XDG_CACHE_HOME", "/cache"}, {"XDG_CONFIG_HOME", "relative"}},
                          "/code"};
  EXPECT_EQ(environment.cacheFolder(), "/cache/skills");
  EXPECT_EQ(environment.configFolder(), "/h/me/.config/skills");
  environment.variables["SKILLS_HOME"] = " ";
  EXPECT_EQ(environment.stateFolder(), "/h/me/.local/state/skills");
  environment.variables["SKILLS_HOME"] = "./own/";
  EXPECT_EQ(environment.stateFolder(), "/code/own/state");
}

TEST(Environment, ShowsPathsBriefly) {
  Environment environment{{{std::string(platform.homeVariable), "/h/me"}}, "/h/me/project"};
  EXPECT_EQ(environment.display("/h/me/project/a"), "a");
  EXPECT_EQ(environment.display("/h/me/project"), ".");
  EXPECT_EQ(environment.display("/h/me/.claude"), "~/.claude");
  EXPECT_EQ(environment.display("/h/men"), "/h/men");
  environment.workingFolder = "/h/me";
  EXPECT_EQ(environment.display("/h/me/.claude"), "~/.claude");
}

TEST_F(ShellTest, ProcessExchangesMoreThanAPipeHolds) {
  ProcessRequest request = shell("cat; pwd >&2; exit 7");
  request.input.assign(1 << 20, 'x');
  const ProcessResult result = runProcess(request);
  EXPECT_EQ(result.exitCode, 7);
  EXPECT_TRUE(result.output == request.input);
  EXPECT_EQ(result.errors, project.string() + "\n");
}

TEST_F(ShellTest, ProcessMayIgnoreItsInput) {
  ProcessRequest request = shell("kill -TERM $$");
  request.input.assign(1 << 20, 'x');
  EXPECT_EQ(runProcess(request).exitCode, 128 + SIGTERM);
}

TEST_F(ShellTest, ProcessEndsAtItsTimeout) {
  for (const char* script : {"exec sleep 600", "exec sleep 600 >&- 2>&-", "exec yes >&2"}) {
    ProcessRequest request = shell(script);
    request.timeout = 50ms;
    EXPECT_TRUE(runProcess(request).timedOut) << script;
  }
}

TEST_F(ShellTest, ProcessIsNotHeldUpByItsDaemon) {
  const ProcessResult result = runProcess(shell("sleep 600 & echo $!"));
  EXPECT_EQ(runProcess(shell("kill -KILL " + result.output)).exitCode, 0);
}

TEST_F(ShellTest, ProcessEndsWhenItsReaderThrows) {
  ProcessRequest request = shell("exec yes");
  request.onOutput = [](std::string_view) { throw Error(ExitCode::Unverified, "enough"); };
  EXPECT_THAT([&] { runProcess(request); }, FailsWith(ExitCode::Unverified, "enough"));
}

TEST_F(ShellTest, ProgramsAreNeverTakenFromTheWorkingFolder) {
  writeFiles(project, {{"tool*", "#!/bin/sh\n"}});
  environment.variables["PATH"] = ".::/nowhere";
  EXPECT_THAT([&] { runProcess({{"tool"}, environment}); }, FailsWith(ExitCode::Failed, "cannot find"));
  EXPECT_EQ(runProcess({{"./tool"}, environment}).exitCode, 0);
}

TEST(SharedLibrary, NamesWhatIsMissing) {
  EXPECT_THAT([] { SharedLibrary("libabsent"); }, FailsWith(ExitCode::Failed, "libabsent"));
  if (linksLibarchive) {
    GTEST_SKIP() << "this build has no libarchive to load";
  }
  const SharedLibrary archive("libarchive");
  const auto unlinked = [](auto) { return nullptr; };
  EXPECT_GE(archive.function<int()>("archive_version_number", unlinked)(), 3'006'000);
  EXPECT_THROW(archive.function<void()>("absent", unlinked), Error);
}

TEST_F(SystemTest, DatabaseMigratesForwardsOnly) {
  const Path file = home / "new/data.db";
  const std::vector<std::string_view> steps{"CREATE TABLE t(a)", "ALTER TABLE t ADD b"};
  Database(file, Database::Access::ReadWrite).migrate({steps[0]});
  Database database(file, Database::Access::ReadWrite);
  EXPECT_THROW(database.migrate({steps[0], steps[1], "nonsense"}), Error);
  database.migrate(steps);
  const std::string before = readFile(file);
  EXPECT_THAT([&] { database.migrate({steps[0]}); }, FailsWith(ExitCode::Failed, "newer version"));
  EXPECT_EQ(readFile(file), before);
}

TEST_F(SystemTest, DatabaseKeepsValuesExactAndRollsBack) {
  Database database(home / "data.db", Database::Access::ReadWrite);
  database.execute("CREATE TABLE t(a, b, c)");
  Statement insert = database.prepare("INSERT INTO t VALUES(?, ?, ?)");
  insert.bind(std::string_view(), SqlBytes{"a\0b"sv}, nullptr).run();
  {
    const SqlTransaction abandoned(database);
    insert.bind("x", 1, 2).run();
  }
  Statement rows = database.prepare("SELECT * FROM t");
  ASSERT_TRUE(rows.next());
  EXPECT_FALSE(rows.isNull(0));
  EXPECT_EQ(rows.text(1), "a\0b"s);
  EXPECT_TRUE(rows.isNull(2));
  EXPECT_FALSE(rows.next());
}

TEST_F(SystemTest, DamageToADatabaseHasItsOwnError) {
  writeFiles(home, {{"data.db", std::string(4096, 'x')}});
  EXPECT_THROW(Database(home / "data.db", Database::Access::ReadWrite).migrate({"CREATE TABLE t(a)"}),
               DamagedDatabase);
}

}  // namespace
}  // namespace skills::test
