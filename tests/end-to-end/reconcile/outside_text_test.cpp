// Text from outside stays text: it forges no line of ours, and becomes no option.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

constexpr const char* forgery = "x\nhint: forged";

void expectNoForgedLine(const Outcome& outcome) {
  const std::string text = "\n" + outcome.out + "\n" + outcome.err;
  EXPECT_THAT(text, AnyOf(HasSubstr("forged"), HasSubstr("control character")))
      << "the case must reach a message";
  for (const std::string_view line : splitLines(text)) {
    EXPECT_FALSE(trim(line).starts_with("hint: forged")) << outcome;
  }
}

struct ForgedValue : Named {
  std::string file;
  /// A JSON merge patch, with FORGERY for the text.
  std::string patch;
  Words command{"install"};
};

class LineFeed : public ReconcileTest {
 protected:
  LineFeed() {
    registry.publish({"kit"});
    given({"add", "kit", "-a", "codex"});
  }
};

class LineFeedIn : public LineFeed, public ::testing::WithParamInterface<ForgedValue> {};

TEST_P(LineFeedIn, ForgesNoLine) {
  const Json patch = Json::parse(replaceAll(GetParam().patch, "FORGERY", compactJson(forgery)));
  editJson(root / GetParam().file, [&](Json& document) { document.merge_patch(patch); });
  expectNoForgedLine(run(GetParam().command));
}

std::vector<ForgedValue> forgedValues() {
  const std::string manifest = "project/skills.json";
  const std::string lock = "project/skills.lock";
  return {{{"APluginsKey"}, manifest, R"({"plugins": {FORGERY: {}}})"},
          {{"AFoldersKey"}, manifest, R"({"plugins": {"./x\nhint: forged": {}}})"},
          {{"ARulesKey"}, manifest, R"({"policy": {FORGERY: true}})"},
          {{"AnAllowedSource"}, manifest, R"({"policy": {"allowedSources": [FORGERY]}})"},
          {{"AMarketplacesKey"}, manifest, R"({"marketplaces": {FORGERY: {"source": 1}}})"},
          {{"AnAgent"}, manifest, R"({"plugins": {"kit@acme": {"runtimes": [FORGERY]}}})"},
          {{"AChosenSkill"}, manifest, R"({"plugins": {"kit@acme": {"skills": [FORGERY]}}})"},
          {{"AChosenServer"}, manifest, R"({"plugins": {"kit@acme": {"mcp": [FORGERY]}}})"},
          {{"ALockedPluginsKey"}, lock, R"({"plugins": {FORGERY: {}}})"},
          {{"ALockedSkillsKey"}, lock, R"({"plugins": {"kit@acme": {"skills": {FORGERY: {}}}}})"},
          {{"TheConfig"},
           "home/.config/skills/config.json",
           R"({"marketplaces": {FORGERY: {"source": 1}}})",
           {"search"}}};
}

INSTANTIATE_TEST_SUITE_P(Each, LineFeedIn, ::testing::ValuesIn(forgedValues()), byName);

TEST_F(LineFeed, InTheReasonOfARevocationForgesNoLine) {
  registry.revoke("kit", "1.0.0", forgery);
  removeTree(project / ".agents");
  for (const char* command : {"install", "update", "outdated", "doctor"}) {
    expectNoForgedLine(run({command}));
  }
}

TEST_F(LineFeed, InTheNameOfAFileForgesNoLine) {
  writeFiles(project / ".agents/skills/kit", {{forgery, "Text"}});
  expectNoForgedLine(run({"verify"}));
  writeFiles(project / ".agents/skills" / forgery, {{"SKILL.md", "No frontmatter."}});
  expectNoForgedLine(run({"doctor"}));
}

class NameLikeAnOption : public ReconcileTest {
 protected:
  std::string completionsOf(const std::string& command) const {
    return run({"__complete", "--", command, ""}).out;
  }
};

TEST_F(NameLikeAnOption, OfAnInstalledPluginIsNotOfferedByTab) {
  writeFiles(project, {{"local/.claude-plugin/plugin.json", R"({"name": "local"})"},
                       {"local/skills/plain/SKILL.md", skillText("plain")}});
  given({"add", "./local", "-a", "codex"});
  // A cloned project's lock can say anything.
  editJson(project / "skills.lock", [](Json& lock) { lock["plugins"]["./local"]["name"] = "--all"; });
  for (const char* command : {"remove", "update", "disable"}) {
    EXPECT_THAT(completionsOf(command), AllOf(HasSubstr("\nplain"), Not(HasSubstr("\n-")))) << command;
  }
}

TEST_F(NameLikeAnOption, InAMarketplaceIsNotOfferedByTab) {
  const Json entries =
      Json::array({{{"name", "--all"}, {"source", "./plain"}}, {{"name", "plain"}, {"source", "./plain"}}});
  given({"marketplace", "add",
         folderWith("shop", {{".claude-plugin/marketplace.json",
                              prettyJson({{"name", "shop"}, {"plugins", entries}})},
                             {"plain/SKILL.md", skillText("plain")}})});
  EXPECT_THAT(completionsOf("add"), AllOf(HasSubstr("\nplain"), Not(HasSubstr("\n-"))));
}

}  // namespace
}  // namespace skills::test
