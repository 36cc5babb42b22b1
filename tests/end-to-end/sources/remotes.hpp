#pragma once

#include <string>
#include <vector>

#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// A sandbox in which every GitHub, GitLab and Azure address leads to a repository under `root`.
class RemotesTest : public SandboxTest {
 protected:
  RemotesTest();

  /// Makes "owner/repo" hold exactly `files`, in a new commit on the current branch, and returns its id.
  std::string push(const std::string& repository, const Files& files) const;
  /// Commits whatever is in the repository's folder.
  std::string commitAll(const std::string& repository) const;
  Path remoteFolder(const std::string& repository) const;
  /// A zip or a tar.gz, told by the name's ending.
  std::string archiveOf(const std::string& name, const Files& files) const;

  /// `add` for Claude Code, with no question.
  Outcome add(std::vector<std::string> arguments) const;
  Files installed() const;
  /// What `install --frozen` makes of the project's manifest and lock alone, with the same cache or a new
  /// home.
  Files restored(bool warm, int exitCode = 0);
  /// The bytes of git objects in the cache, which is what was transferred.
  std::uint64_t fetchedBytes() const;

 private:
  int clones_ = 0;
};

/// The same files, below `folder`.
Files below(const std::string& folder, const Files& files);
/// A SKILL.md for each name, as `installed` shows them.
Files skillsNamed(const std::vector<std::string>& names, const std::string& body = "Do the task.\n");
Files operator+(Files left, const Files& right);

}  // namespace skills::test
