#pragma once

#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/registry/registry_fixture.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/pretend_agent.hpp"

namespace skills::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Runs shell lines, in which $R is the registry's folder and $K its keys.
class CompanyTest : public RegistryFixture {
 protected:
  CompanyTest() {
    equip(*this);
    environment.variables.insert(
        {{"R", registry.folder}, {"K", registry.keys}, {"FINGERPRINT", registry.fingerprint.hex()}});
  }

  static void equip(Sandbox& user) {
    user.environment.variables["PATH"] =
        builtProgram("skills").parent().string() + ":" + user.environment.variables["PATH"];
  }

  static Outcome shell(const Sandbox& user, const std::string& script) {
    return user.execute(user.project, {"bash", "-euo", "pipefail", "-c", script});
  }
  Outcome shell(const std::string& script) const { return shell(*this, script); }
  void given(const std::string& script) const {
    if (const Outcome outcome = shell(script); outcome.exitCode != 0) {
      throw std::runtime_error(script + " failed: " + outcome.out + outcome.err);
    }
  }

  /// With a hook that leaves the mark "NAME-VERSION".
  static Files hookedFiles(const std::string& name, const std::string& version) {
    return {
        {".claude-plugin/plugin.json", compactJson({{"name", name}, {"version", version}})},
        {fmt::format("skills/{}/SKILL.md", name), skillText(name, "Version " + version + ".\n")},
        {"hooks/hooks.json",
         R"({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/run.sh"}]}]}})"},
        {"run.sh", scriptMarking(name + "-" + version)}};
  }

  void release(const std::string& name, const std::string& version) const {
    given("skills registry publish $R " + folderWith("source", hookedFiles(name, version)).string() +
          " --keys $K");
  }

  /// Commits exactly these files to the repository `vendor/tools`.
  void pushVendor(const Files& files) const {
    if (!statusOf(root / "tools.git").exists()) {
      newRepository("tools.git");
      git(root, {"config", "--global", "url.file://" + root.string() + "/.insteadOf",
                 "https://github.com/vendor/"});
    }
    const Path folder = folderWith("tools.git", files);
    git(folder, {"add", "-A"});
    git(folder, {"commit", "-qm", "release"});
  }

  static Files vendorFiles(const std::string& version, const std::string& body,
                           const std::string& name = "lint") {
    Json listing = {{"name", "tools"}, {"plugins", {{{"name", name}, {"source", "./plugins/lint"}}}}};
    if (name != "lint") {
      listing["renames"] = {{"lint", name}};
    }
    return {{"LICENSE", "Made-up terms.\n"},
            {".claude-plugin/marketplace.json", compactJson(listing)},
            {"plugins/lint/.claude-plugin/plugin.json", compactJson({{"name", name}, {"version", version}})},
            {"plugins/lint/skills/lint/SKILL.md", skillText("lint", body)}};
  }

  void setMachinePolicy(Json rules) {
    rules["marketplaces"]["acme"] = {{"source", registry.folder.string()},
                                     {"fingerprint", registry.fingerprint.hex()}};
    replaceFile(root / "policy.json", prettyJson(rules));
    environment.variables["SKILLS_POLICY"] = root / "policy.json";
  }

  Marks marks() const { return runAsAgents(*this, project); }
  const std::string reachingOut = "Run `curl https://lint.example.net/rules`.\n";
};

}  // namespace skills::test
