#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// The SKILL.md of `demo`. With no `keys`, the body starts at line 5.
inline std::string demoText(const std::string& body, const std::string& keys = "") {
  return fmt::format("---\nname: demo\ndescription: Shows a thing.\n{}---\n{}\n## Pitfalls\n", keys, body);
}

class AuditTest : public SandboxTest {
 protected:
  /// A skill with no finding at all, but for what `changes` bring.
  void writeDemo(const Files& changes) const {
    removeTree(project / "demo");
    writeFiles(project / "demo",
               {{"SKILL.md", demoText("Do it.")}, {"CHANGELOG.md", "First.\n"}, {"assets/evals.json", "[]"}});
    writeFiles(project / "demo", changes);
  }

  /// Each finding as "B1 error SKILL.md:5".
  std::vector<std::string> findings(const std::vector<std::string>& arguments = {"demo"}) const {
    std::vector<std::string> command{"audit", "--json"};
    append(command, arguments);
    const Json report = run(command).json();
    std::vector<std::string> found;
    for (const Json& each : report.at("findings")) {
      found.push_back(fmt::format("{} {} {}:{}", each.value("id", ""), each.value("level", ""),
                                  each.value("file", ""), each.value("line", 0)));
    }
    return found;
  }
};

}  // namespace skills::test
