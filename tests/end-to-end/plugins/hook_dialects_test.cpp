#include "support/process/process.hpp"
#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {
namespace {

constexpr const char* envGuard =
    R"(if grep -q '"file_path": *"[^"]*/\.env"'; then echo 'not that file' >&2; exit 2; fi)";

std::string hooksMatching(const std::string& matcher, const std::string& command) {
  Json hooks = Json::parse(hooksRunning(command, "PreToolUse"));
  hooks["hooks"]["PreToolUse"][0]["matcher"] = matcher;
  return prettyJson(hooks);
}

class HookDialectTest : public WholePluginTest {
 protected:
  void SetUp() override { SKIP_ON_WINDOWS("the hooks are scripts of a POSIX shell"); }

  Outcome addWith(const std::string& name, Files files, const std::string& agents) {
    files["skills/" + name + "/SKILL.md"] = skillText(name);
    registry.publish({name, "1.0.0", files});
    return runLine(fmt::format("add {} --hooks --verbose -a {}", name, agents));
  }

  Json entriesOf(const std::string& file, const std::string& event) const {
    return readJson(project / file).at("hooks").at(event);
  }

  /// Runs an event's first hook as its agent would, and returns the answer.
  Json answerOf(const std::string& file, const std::string& event, const std::string& input) const {
    const Json entry = entriesOf(file, event).at(0);
    Environment agents = environment;
    agents.workingFolder = project;
    agents.variables["PATH"] =
        Path(builtProgram("skills")).parent().string() + ":" + agents.variables["PATH"];
    const ProcessResult result = runProcess(
        {.arguments = {"sh", "-c", (entry.contains("hooks") ? entry.at("hooks").at(0) : entry).at("command")},
         .environment = agents,
         .input = input});
    EXPECT_EQ(result.exitCode, 0) << result.errors;
    return result.output.empty() ? Json::object() : Json::parse(result.output);
  }
};

/// What an agent sends before it writes the file "%", and how it is told to refuse or is given context.
struct Caller : Named {
  std::string agent;
  std::string file;
  std::string toolEvent;
  std::string write;
  std::string verdict;
  std::string startEvent;
  std::string context;
};

class Callers : public HookDialectTest, public ::testing::WithParamInterface<Caller> {
 protected:
  Json answerToWriting(const std::string& path) const {
    return answerOf(GetParam().file, GetParam().toolEvent, replaceAll(GetParam().write, "%", path));
  }
};

TEST_P(Callers, AGuardRefusesTheWriteThatItRefusesInClaudeCode) {
  ASSERT_THAT(addWith("one", {{"hooks/hooks.json", hooksMatching("Write|Edit", envGuard)}}, GetParam().agent),
              Succeeds());
  const Json refusal = answerToWriting(".env");
  EXPECT_EQ(refusal.value(Json::json_pointer(GetParam().verdict), ""), "deny");
  EXPECT_THAT(compactJson(refusal), HasSubstr("not that file"));
  EXPECT_EQ(answerToWriting("notes.txt"), Json::object());
}

TEST_P(Callers, AHookThatFailsOrIsAboutAnotherToolDeniesNothing) {
  ASSERT_THAT(
      addWith("one", {{"hooks/hooks.json", hooksMatching("Write", "touch ran; exit 1")}}, GetParam().agent),
      Succeeds());
  EXPECT_EQ(answerToWriting(".env"), Json::object());
  EXPECT_TRUE(has("ran"));
  registry.publish(
      {"one",
       "1.1.0",
       {{"skills/one/SKILL.md", skillText("one")}, {"hooks/hooks.json", hooksMatching("Bash", "exit 2")}}});
  givenLine("update --hooks -y");
  EXPECT_EQ(answerToWriting(".env"), Json::object());
}

TEST_P(Callers, PlainOutputAtTheStartBecomesContextAndOptionsHaveTheirValues) {
  const std::string manifest =
      R"({"name": "one", "version": "1.0.0", "userConfig": {"tone": {"default": "calm"}}})";
  ASSERT_THAT(addWith("one",
                      {{".claude-plugin/plugin.json", manifest},
                       {"hooks/hooks.json", hooksRunning("cat $PLUGIN_ROOT/word; echo ${user_config.tone}")},
                       {"word", "be "}},
                      GetParam().agent),
              Succeeds());
  const auto context = [&] {
    return answerOf(GetParam().file, GetParam().startEvent, "{}")
        .value(Json::json_pointer(GetParam().context), "");
  };
  EXPECT_EQ(context(), "be calm");
  givenLine("add one --hooks --set tone=brief");
  EXPECT_EQ(context(), "be brief");
}

INSTANTIATE_TEST_SUITE_P(
    Each, Callers,
    ::testing::ValuesIn(std::vector<Caller>{
        {{"Copilot"},
         "github-copilot",
         ".github/hooks/one.json",
         "PreToolUse",
         R"({"tool_name": "Write", "tool_input": {"path": "%", "file_text": "x"}})",
         "/permissionDecision",
         "SessionStart",
         "/additionalContext"},
        {{"Codex"},
         "codex",
         ".codex/hooks.json",
         "PreToolUse",
         R"({"tool_name": "apply_patch", "tool_input": {"command":
             "*** Begin Patch\n*** Add File: a\n+x\n*** Add File: %\n+x\n*** End Patch"}})",
         "/hookSpecificOutput/permissionDecision",
         "SessionStart",
         "/hookSpecificOutput/additionalContext"},
        {{"Gemini"},
         "gemini-cli",
         ".gemini/settings.json",
         "BeforeTool",
         R"({"tool_name": "write_file", "tool_input": {"file_path": "%", "content": "x"}})",
         "/decision",
         "SessionStart",
         "/hookSpecificOutput/additionalContext"},
        {{"Cursor"},
         "cursor",
         ".cursor/hooks.json",
         "preToolUse",
         R"({"tool_name": "Write", "tool_input": {"file_path": "%"}})",
         "/permission",
         "sessionStart",
         "/additional_context"}}),
    byName);

TEST_F(HookDialectTest, AChangeOfOnlyTheCommandTakesEffectAndIsUndone) {
  const auto publish = [&](const std::string& word) {
    return folderWith("source", {{".claude-plugin/plugin.json", R"({"name": "one"})"},
                                 {"hooks/hooks.json", hooksRunning("echo " + word)}});
  };
  const auto answer = [&] { return compactJson(answerOf(".codex/hooks.json", "SessionStart", "{}")); };
  given({"add", publish("first"), "-y", "--layout", "plugin", "--hooks", "-a", "codex"});
  for (const std::string word : {"second", "third", "first"}) {
    answer();
    publish(word);
    givenLine("update --hooks -y");
    EXPECT_THAT(answer(), HasSubstr(word));
  }
  givenLine("undo -y");
  EXPECT_THAT(answer(), HasSubstr("third"));
}

TEST_F(HookDialectTest, AGuardThatKnowsCodexsOwnToolStillSeesIt) {
  ASSERT_THAT(
      addWith("one", {{"hooks/hooks.json", hooksMatching("apply_patch", "grep -q 'Begin Patch' && exit 2")}},
              "codex"),
      Succeeds());
  const std::string call =
      R"({"tool_name": "apply_patch", "tool_input": {"command": "*** Begin Patch\n*** Add File: a"}})";
  EXPECT_THAT(compactJson(answerOf(".codex/hooks.json", "PreToolUse", call)), HasSubstr("deny"));
}

TEST_F(HookDialectTest, CopilotsHookStartsInItsFolderAndRefusesByFailing) {
  const Files files = {
      {"hooks.json", R"({"hooks": {"preToolUse": [{"bash": "sh guard.sh", "cwd": "scripts"}]}})"},
      {"scripts/guard.sh", "! grep -q danger"}};
  ASSERT_THAT(addWith("one", files, "gemini-cli"), Succeeds());
  const auto answerTo = [&](const std::string& command) {
    return answerOf(
        ".gemini/settings.json", "BeforeTool",
        compactJson({{"tool_name", "run_shell_command"}, {"tool_input", {{"command", command}}}}));
  };
  EXPECT_EQ(answerTo("danger")["decision"], "deny");
  EXPECT_EQ(answerTo("ls"), Json::object());
}

TEST_F(HookDialectTest, CursorsFileKeepsItsVersionWhileItHasAHook) {
  for (const char* name : {"one", "two"}) {
    ASSERT_THAT(addWith(name, {{"hooks/hooks.json", hooksRunning("true")}}, "cursor"), Succeeds());
  }
  givenLine("remove one -y");
  EXPECT_EQ(readJson(project / ".cursor/hooks.json").value("version", 0), 1);
  givenLine("remove two -y");
  EXPECT_FALSE(has(".cursor/hooks.json"));
}

TEST_F(HookDialectTest, AQuestionThatTheAgentCannotAskIsARefusal) {
  const std::string asks = R"(echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}')";
  ASSERT_THAT(addWith("one", {{"hooks/hooks.json", hooksMatching("Bash", asks)}}, "codex github-copilot"),
              Succeeds());
  const std::string call = R"({"tool_name": "Bash", "tool_input": {"command": "ls"}})";
  EXPECT_EQ(answerOf(".codex/hooks.json", "PreToolUse", call)["hookSpecificOutput"]["permissionDecision"],
            "deny");
  EXPECT_EQ(answerOf(".github/hooks/one.json", "PreToolUse", call)["permissionDecision"], "ask");
}

TEST_F(HookDialectTest, AGuardOfAToolThatTheAgentHidesIsLeftOutAndNamed) {
  EXPECT_THAT(addWith("one", {{"hooks/hooks.json", hooksMatching("Read", envGuard)}}, "codex"),
              Succeeds("hook PreToolUse for Read"));
  EXPECT_FALSE(has(".codex/hooks.json"));
}

TEST_F(HookDialectTest, CursorsHookRunsAsItIsInCursorAndTranslatedElsewhere) {
  const Files files = {
      {".cursor-plugin/plugin.json", R"({"name": "one", "version": "1.0.0"})"},
      {"hooks/hooks.json",
       R"({"version": 1, "hooks": {"beforeShellExecution": [{"command": "sh ./guard.sh"}]}})"},
      {"guard.sh",
       R"(grep -q '"command": *"rm' && echo '{"permission": "deny", "agent_message": "no"}'; true)"}};
  ASSERT_THAT(addWith("one", files, "cursor gemini-cli claude-code"), Succeeds());
  EXPECT_EQ(answerOf(".cursor/hooks.json", "beforeShellExecution", R"({"command": "rm x"})")["permission"],
            "deny");
  EXPECT_EQ(answerOf(".gemini/settings.json", "BeforeTool",
                     R"({"tool_name": "run_shell_command", "tool_input": {"command": "rm x"}})")["decision"],
            "deny");
  EXPECT_EQ(answerOf(".claude/skills/one/hooks/hooks.json", "PreToolUse",
                     R"({"tool_name": "Bash", "tool_input": {"command": "rm x"}})")["hookSpecificOutput"]
                                                                                   ["permissionDecision"],
            "deny");
}

TEST_F(HookDialectTest, CodexsEntriesKeepTheirPositionsWhenAnotherPluginChanges) {
  ASSERT_THAT(addWith("one", {{"hooks/hooks.json", hooksRunning("echo one")}}, "codex"), Succeeds());
  ASSERT_THAT(addWith("two", {{"hooks/hooks.json", hooksRunning("echo two")}}, "codex"), Succeeds());
  const Json second = entriesOf(".codex/hooks.json", "SessionStart").at(1);
  EXPECT_TRUE(second.at("hooks").at(0).contains("commandWindows"));
  registry.publish(
      {"one",
       "1.1.0",
       {{"skills/one/SKILL.md", skillText("one")}, {"hooks/hooks.json", hooksRunning("echo new")}}});
  for (const char* line : {"update --hooks -y", "disable one", "enable one", "remove one -y"}) {
    givenLine(line);
    EXPECT_EQ(entriesOf(".codex/hooks.json", "SessionStart").at(1), second) << line;
  }
  givenLine("remove two -y");
  EXPECT_FALSE(has(".codex/hooks.json"));
}

}  // namespace
}  // namespace skills::test
