#include "support/process/process.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using DebianPackage = SandboxTest;

TEST_F(DebianPackage, NamesWhatItLoadsAndDoesTheMainJob) {
  if (!findProgram("cpack", environment) || !findProgram("dpkg-shlibdeps", environment) ||
      !findProgram("file", environment)) {
    GTEST_SKIP() << "needs cpack, dpkg-dev and file";
  }
  const Path build = builtProgram("skills").parent().parent();
  ASSERT_THAT(
      execute(root, {"cpack", "--config", build / "CPackConfig.cmake", "-G", "DEB", "-B", root, "-D",
                     "CPACK_DEBIAN_FILE_NAME=skills.deb", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none"}),
      Succeeds());
  const Outcome fields = execute(root, {"dpkg-deb", "--field", "skills.deb", "Depends", "Recommends"});
  for (const char* need : {"libcurl4", "libarchive13", "libsqlite3-0", "Recommends: git"}) {
    EXPECT_THAT(fields, Succeeds(need));
  }

  ASSERT_THAT(execute(root, {"dpkg-deb", "--extract", "skills.deb", "unpacked"}), Succeeds());
  EXPECT_EQ(readFile(root / "unpacked/usr/share/zsh/vendor-completions/_skills"),
            run({"completions", "zsh"}).out);
  EXPECT_THAT(execute(project, {root / "unpacked/usr/bin/skills", "add", "find-skills", "-a", "codex"}),
              Succeeds());
  EXPECT_TRUE(isReachable(project / ".agents/skills/find-skills/SKILL.md"));
}

}  // namespace
}  // namespace skills::test
