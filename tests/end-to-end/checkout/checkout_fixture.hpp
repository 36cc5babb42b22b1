#pragma once

#include "tests/end-to-end/consent/consent_fixture.hpp"

namespace skills::test {

/// A project whose installed files git ignores, and a repository with the skills `one` and `two`.
class CheckoutTest : public ConsentTest {
 protected:
  static Files pairFiles(const std::string& body = "top\n\nmiddle\n\nend\n") {
    return {{"skills/one/SKILL.md", skillText("one", body)}, {"skills/two/SKILL.md", skillText("two")}};
  }

  void addSkill(const std::string& name, const std::string& options = "--gitignore") const {
    givenLine(fmt::format("add {} -s {} -a claude-code codex {}", pair, name, options));
  }

  /// The skills that Codex finds in a checkout.
  static std::string skillsIn(const Path& checkout) {
    return join(mapped(listFolder(checkout / ".agents/skills"), &FolderEntry::name), " ");
  }

  std::string gitStatus() const { return git(project, {"status", "--short", "--untracked-files=all"}); }

  /// With what its hooks say.
  Outcome runGit(Words words) const {
    words.insert(words.begin(), "git");
    return execute(project, words);
  }

  /// The teammate runs a command, and commits.
  void teammateRuns(const Words& command) const {
    if (!isReachable(teammate.project / "skills.json")) {
      removeTree(teammate.project);
      teammate.git(teammate.root, {"clone", "-q", project, teammate.project});
    }
    ASSERT_THAT(teammate.run(command), Succeeds());
    commitAll(teammate.project);
  }

  Outcome pull() const { return runGit({"pull", "-q", "--rebase", teammate.project, "main"}); }

  const std::string pair = pushed("pair", pairFiles());
};

}  // namespace skills::test
