#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

class Schemas : public SandboxTest {
 protected:
  Outcome validate(const Path& file, const std::string& schema) const {
    return execute(root, {"jsonschema", "-i", file,
                          sourceFolder() / "registry-schema/schemas" / (schema + ".schema.json")});
  }
};

TEST_F(Schemas, DescribeWhatTheProgramWrites) {
  if (!findProgram("jsonschema", environment)) {
    GTEST_SKIP() << "jsonschema is not installed";
  }
  RegistryBuilder registry(*this);
  const Files kit{
      {"skills/a/SKILL.md", "\n" + skillText("a")},
      {"commands/go.md", "Go.\n"},
      {"agents/helper.md", skillText("helper")},
      {".mcp.json", R"({"mcpServers": {"docs": {"type": "http", "url": "https://example.com/mcp"}}})"}};
  registry.publishAll({{"core"}, {"kit", "1.0.0", kit, {{"core", "^1"}}}}).addTo(*this);
  replaceFile(project / "skills.json", R"({"policy": {"publicDirectory": false}})");
  replaceFile(root / "policy.json",
              R"({"formatVersion": 1, "minimumReleaseAge": "7d", "allowedSources": ["starter"]})");
  ASSERT_THAT(run({"add", "kit@^1", "-s", "*", "--mcp", "docs", "-a", "claude-code"}), Succeeds());
  ASSERT_THAT(run({"add", folderWith("one", {{"SKILL.md", skillText("one")}, {"a.bat", "echo\r\n"}}), "--as",
                   "two", "-a", "codex"}),
              Succeeds());

  const Path whole = folderWith("whole", {{".claude-plugin/plugin.json", R"({"name": "whole"})"},
                                          {"commands/run.md", "Run ${CLAUDE_PLUGIN_ROOT}/bin/tool now.\n"},
                                          {"rules/style.md", "Be brief.\n"},
                                          {"bin/tool*", "true\n"}});
  ASSERT_THAT(run({"add", whole, "-y", "--layout", "plugin", "--hooks", "-a", "claude-code", "cline"}),
              Succeeds());
  ASSERT_THAT(run({"disable", "whole", "kit"}), Succeeds());

  writeFiles(project, {{".agents/skills/two/notes.md", "Run `npx tool`.\n"}});
  ASSERT_THAT(run({"patch", "two", "notes.md"}), Succeeds());
  ASSERT_THAT(run({"add", whole, "-g", "-y", "--link", "--layout", "loose", "-a", "codex"}), Succeeds());

  EXPECT_THAT(validate(environment.configFolder() / "skills.json", "manifest"), Succeeds());
  EXPECT_THAT(validate(environment.configFolder() / "skills.lock", "lock"), Succeeds());
  EXPECT_THAT(validate(project / "skills.json", "manifest"), Succeeds());
  EXPECT_THAT(validate(project / "skills.lock", "lock"), Succeeds());
  EXPECT_THAT(validate(root / "policy.json", "policy"), Succeeds());
  EXPECT_THAT(validate(environment.configFolder() / "config.json", "config"), Succeeds());
  EXPECT_THAT(validate(project / "skills.json", "lock"), Exits(1));

  int documents = 0;
  for (const auto& [path, content] : readFiles(registry.folder / "targets/plugins")) {
    EXPECT_THAT(validate(registry.folder / "targets/plugins" / path, "plugin-document"), Succeeds());
    ++documents;
  }
  EXPECT_EQ(documents, 2);
}

}  // namespace
}  // namespace skills::test
