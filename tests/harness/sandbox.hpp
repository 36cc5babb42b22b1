#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "support/files/files.hpp"
#include "support/json/json_fwd.hpp"
#include "support/platform.hpp"
#include "support/process/environment.hpp"

namespace skills {
std::ostream& operator<<(std::ostream& stream, const Path& path);
}

namespace skills::test {

/// Path and content of each file. A path that ends in '*' is an executable, and content that starts with
/// "-> " is a link.
using Files = std::map<std::string, std::string>;

struct Outcome {
  int exitCode = 0;
  std::string out;
  std::string err;

  Json json() const;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// `EXPECT_THAT(run(...), Exits(3, "already"))`: the exit code, and text on either stream.
::testing::Matcher<const Outcome&> Exits(int code, const std::string& text = "");
::testing::Matcher<const Outcome&> Succeeds(const std::string& text = "");

#define SKIP_ON_WINDOWS(reason)     \
  if (platform.name == "windows") { \
    GTEST_SKIP() << (reason);       \
  }
#define SKIP_UNDER_WINE(reason) \
  if (isUnderWine()) {          \
    GTEST_SKIP() << (reason);   \
  }
#define SKIP_WITHOUT_SYMBOLIC_LINKS() \
  SKIP_ON_WINDOWS("Wine has no links, and Windows has symbolic ones only with a privilege")

bool isUnderWine();
/// What `readFiles` gives for `files`, which on Windows has no executables.
Files asOnDisk(const Files& files);
/// A valid SKILL.md.
std::string skillText(const std::string& name, const std::string& body = "Do the task.\n");
void writeFiles(const Path& folder, const Files& files);
/// As `chmod` does. On Windows it does nothing.
void setMode(const Path& path, std::uint32_t mode);
/// Everything below `folder` but `.git`, in the notation of `Files`; an empty folder is "path/".
Files readFiles(const Path& folder);

/// A scratch machine: an empty home, an empty git repository, and an environment that knows nothing else.
class Sandbox {
 public:
  Sandbox();

  /// Runs the real program in the project, with no terminal.
  Outcome run(const std::vector<std::string>& arguments) const;
  Outcome runIn(const Path& folder, const std::vector<std::string>& arguments) const;
  /// Runs any program with the sandbox's environment.
  Outcome execute(const Path& folder, const std::vector<std::string>& command) const;
  /// Runs git, throws if it fails, and returns its trimmed output.
  std::string git(const Path& folder, const std::vector<std::string>& arguments) const;
  /// A new, empty git repository under `root`, on the branch main.
  Path newRepository(const std::string& name) const;
  /// Writes `files` to a folder under `root`, replacing what was there but for `.git`.
  Path folderWith(const std::string& name, const Files& files) const;

 private:
  TemporaryFolder folder_;

 public:
  const Path root;
  const Path home;
  const Path project;
  Environment environment;
};

/// The fixture of most tests.
class SandboxTest : public ::testing::Test, public Sandbox {};

}  // namespace skills::test
