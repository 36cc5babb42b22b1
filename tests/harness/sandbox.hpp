#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "support/files/files.hpp"
#include "support/json/json_fwd.hpp"
#include "support/process/environment.hpp"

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

/// A valid SKILL.md.
std::string skillText(const std::string& name, const std::string& body = "Do the task.\n");
void writeFiles(const fs::path& folder, const Files& files);
/// Everything below `folder` but `.git`, in the notation of `Files`; an empty folder is "path/".
Files readFiles(const fs::path& folder);

/// A scratch machine: an empty home, an empty git repository, and an environment that knows nothing else.
class Sandbox {
 public:
  Sandbox();

  /// Runs the real program in the project, with no terminal.
  Outcome run(const std::vector<std::string>& arguments) const;
  Outcome runIn(const fs::path& folder, const std::vector<std::string>& arguments) const;
  /// Runs any program with the sandbox's environment.
  Outcome execute(const fs::path& folder, const std::vector<std::string>& command) const;
  /// Runs git, throws if it fails, and returns its trimmed output.
  std::string git(const fs::path& folder, const std::vector<std::string>& arguments) const;
  /// A new, empty git repository under `root`, on the branch main.
  fs::path newRepository(const std::string& name) const;
  /// Writes `files` to a folder under `root`, replacing what was there but for `.git`.
  fs::path folderWith(const std::string& name, const Files& files) const;

 private:
  TemporaryFolder folder_;

 public:
  const fs::path root;
  const fs::path home;
  const fs::path project;
  Environment environment;
};

/// The fixture of most tests.
class SandboxTest : public ::testing::Test, public Sandbox {};

}  // namespace skills::test
