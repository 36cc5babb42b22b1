#pragma once

#include <string>
#include <vector>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {

using Words = std::vector<std::string>;

/// A sandbox with the plugin `kit` in a folder, and the state folder out of the home folder's way.
class InstallerTest : public SandboxTest {
 protected:
  InstallerTest() {
    environment.variables["SKILLS_HOME"] = root / "skills-home";
    release({{"alpha/SKILL.md", alpha}});
  }

  /// Gives the plugin these files below `skills/`.
  void release(const Files& skills) const {
    Files files{{".claude-plugin/plugin.json", R"({"name": "kit"})"}};
    for (const auto& [path, content] : skills) {
      files["skills/" + path] = content;
    }
    folderWith("kit", files);
  }

  Outcome add(const Words& more) const {
    Words arguments{"add", kit, "-y"};
    append(arguments, more);
    return run(arguments);
  }

  /// The contents of all backed-up files.
  Words backedUp() const {
    Words contents;
    for (const auto& [path, content] : readFiles(root / "skills-home")) {
      if (path.find("/backups/") != std::string::npos) {
        contents.push_back(content);
      }
    }
    return contents;
  }

  /// The project without its manifest and lock.
  Files installed() const {
    Files files = readFiles(project);
    files.erase("skills.json");
    files.erase("skills.lock");
    return files;
  }

  const Path kit = root / "kit";
  const std::string alpha = skillText("alpha", "Top.\n\nMiddle.\n\nEnd.\n");
};

}  // namespace skills::test
