// tests/portable-project was made on Linux. These tests run on every platform.
#include "support/files/file_moves.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

class PortableProject : public SandboxTest {
 protected:
  PortableProject() {
    copyEntry(original / "notes", project / "notes");
    git(project, {"add", "."});
    git(project, {"add", "--chmod=+x", "notes/skills/notes/scripts/count.sh"});
  }

  void expectTheSameFiles() const {
    for (const char* name : {"skills.json", "skills.lock"}) {
      EXPECT_EQ(readFile(project / name), readFile(original / name));
    }
    EXPECT_THAT(run({"verify"}), Succeeds());
  }

  const Path original = sourceFolder() / "tests/portable-project";
};

TEST_F(PortableProject, IsLockedWithTheSameBytesEverywhere) {
  ASSERT_THAT(run({"add", "./notes", "--plugin", "notes", "-a", "claude-code", "codex", "gemini-cli", "-y"}),
              Succeeds());
  expectTheSameFiles();
}

TEST_F(PortableProject, IsRestoredAndUpdatedWithoutAChangeToTheLock) {
  for (const char* name : {"skills.json", "skills.lock"}) {
    copyEntry(original / name, project / name);
  }
  ASSERT_THAT(run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".agents/skills/notes"), readFiles(original / "notes/skills/notes"));
  EXPECT_THAT(run({"update"}), Succeeds("Nothing to change"));
  expectTheSameFiles();
}

}  // namespace
}  // namespace skills::test
