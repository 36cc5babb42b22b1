#include "support/process/process.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using Manual = SandboxTest;

TEST_F(Manual, TheReferenceIsCurrent) {
  const Outcome generated = run({"__manual", "markdown"});
  ASSERT_THAT(generated, Succeeds("### skills add"));
  const Path reference = sourceFolder() / "docs/reference/commands.md";
  if (Environment::ofThisProcess().get("SKILLS_UPDATE_REFERENCE")) {
    replaceFile(reference, generated.out);
  }
  EXPECT_TRUE(readFileIfExists(reference) == generated.out)
      << "docs/reference/commands.md is out of date. Run: SKILLS_UPDATE_REFERENCE=1 ctest --test-dir "
         "build-dev "
         "-R Manual";
}

TEST_F(Manual, TheManPageRendersWithoutWarnings) {
  if (!findProgram("man", environment) || !findProgram("groff", environment)) {
    GTEST_SKIP() << "man is not installed";
  }
  replaceFile(root / "skills.1", run({"__manual", "man"}).out);
  environment.variables["LC_ALL"] = "C.UTF-8";
  const Outcome page = execute(root, {"man", "--warnings", "-l", "skills.1"});
  EXPECT_THAT(page, Succeeds("-a, --agent, --runtime AGENT..."));
  EXPECT_THAT(page, Succeeds("EXIT STATUS"));
  EXPECT_EQ(page.err, "");
}

}  // namespace
}  // namespace skills::test
