#pragma once

#include <fmt/format.h>

#include <functional>

#include "support/json/json.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// A release with a part of every kind, each called `parts` and each naming the plugin and its version.
inline TestPlugin withEveryPart(const std::string& plugin, const std::string& version,
                                const std::string& parts) {
  const std::string body = fmt::format("top\n\nmiddle\n\nend {} {}\n", plugin, version);
  const Json server = {{"command", "cat"}, {"args", {plugin + " " + version}}};
  return {plugin,
          version,
          {{fmt::format("skills/{}/SKILL.md", parts), skillText(parts, body)},
           {fmt::format("commands/{}.md", parts), skillText(parts, body)},
           {fmt::format("agents/{}.md", parts), skillText(parts, body)},
           {".mcp.json", prettyJson({{"mcpServers", {{parts, server}}}})}}};
}

/// A project, a served registry that its first user has added, and a teammate's empty machine.
class TeamTest : public SandboxTest {
 protected:
  TeamTest() {
    registry.serve();
    registry.addTo(*this);
  }

  /// Gives the teammate the manifest and the lock, and nothing else.
  void share() const {
    for (const char* file : {"skills.json", "skills.lock"}) {
      replaceFile(teammate.project / file, readFile(project / file));
    }
  }

  static Json readJson(const Path& file) { return parseJson(readFile(file), {.name = file.string()}); }

  static void editJson(const Path& file, const std::function<void(Json&)>& edit) {
    Json document = readJson(file);
    edit(document);
    replaceFile(file, prettyJson(document));
  }

  /// "name version" for each locked plugin.
  std::vector<std::string> locked() const {
    std::vector<std::string> plugins;
    const Json lock =
        statusOf(project / "skills.lock").exists() ? readJson(project / "skills.lock") : Json::object();
    for (const Json& entry : lock.value("plugins", Json::object())) {
      plugins.push_back(entry.value("name", "") + " " + entry.value("version", ""));
    }
    return plugins;
  }

  void commitAll(const Path& repository) const {
    git(repository, {"add", "-A"});
    git(repository, {"commit", "-qm", "change"});
  }

  RegistryBuilder registry{*this};
  Sandbox teammate;
};

}  // namespace skills::test
