#pragma once

#include "support/files/file_moves.hpp"
#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {

/// An upstream repository with the skills `alpha` and `beta`, and ways to clone the project.
class SharingTest : public ReconcileTest {
 protected:
  static std::string alphaWith(const std::string& top, const std::string& middle, const std::string& end) {
    return skillText("alpha", fmt::format("{}\n\n1\n2\n3\n\n{}\n\n4\n5\n6\n\n{}\n", top, middle, end));
  }

  /// Commits these files upstream, beside the usual ones.
  void release(Files files) {
    files.merge(Files{{"skills/alpha/SKILL.md", alphaWith("top", "middle", "end")},
                      {"skills/beta/SKILL.md", skillText("beta")}});
    upstream = pushed("upstream", files);
  }
  void releaseAlpha(const std::string& top, const std::string& middle, const std::string& end) {
    release({{"skills/alpha/SKILL.md", alphaWith(top, middle, end)}});
  }
  void addUpstream(const Words& more = {}) const {
    Words command{"add", upstream, "-y", "-a", "claude-code", "codex"};
    append(command, more);
    given(command);
  }

  /// Commits the project, and makes the teammate's project a fresh clone of it.
  void cloneForTeammate(const Words& options = {}) const {
    git(project, {"add", "-A"});
    git(project, {"commit", "-q", "--allow-empty", "-m", "share"});
    removeTree(teammate.project);
    Words command{"clone", "-q", project, teammate.project};
    append(command, options);
    teammate.git(teammate.root, command);
  }
  void ignoreInstalledFiles() const { replaceFile(project / ".gitignore", ".claude/\n.agents/\n.codex/\n"); }

  /// As someone who can commit to the project would.
  void nameByHand(const std::string& text, const std::string& path = "fix.patch") const {
    replaceFile(project / "fix.patch", text);
    editJson(project / "skills.json", [&](Json& manifest) { manifest["plugins"].front()["patch"] = path; });
  }

  Json lockEntry() const { return readJson(project / "skills.lock").at("plugins").front(); }
  /// On Windows, which has no modes, only whether it is there.
  static bool keepsMode(const Path& path, std::uint32_t mode) {
    return platform.hasExecutableBit ? (statusOf(path).mode & 0777U) == mode : statusOf(path).exists();
  }

  std::string upstream;
  const Path claudeAlpha = project / ".claude/skills/alpha";
  const Path codexAlpha = project / ".agents/skills/alpha";
};

}  // namespace skills::test
