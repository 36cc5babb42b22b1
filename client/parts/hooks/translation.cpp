#include "client/parts/hooks/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/parts/hooks/patch_calls.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

enum class Towards { Claude, Dialect };

Json renamed(const Json& object, const HookDialect::Words& words, Towards direction) {
  Json result = object;
  for (const auto& [own, claudes] : words) {
    const std::string& from = direction == Towards::Claude ? own : claudes;
    if (object.is_object() && object.contains(from)) {
      result.erase(from);
      result[direction == Towards::Claude ? claudes : own] = object.at(from);
    }
  }
  return result;
}

/// The first of these JSON pointers that leads to a value.
Json firstOf(const Json& document, std::initializer_list<const char*> pointers) {
  for (const char* text : pointers) {
    if (const Json::json_pointer pointer(text);
        document.is_object() && document.contains(pointer) && !document.at(pointer).is_null()) {
      return document.at(pointer);
    }
  }
  return {};
}

std::string firstText(const Json& document, std::initializer_list<const char*> pointers) {
  const Json value = firstOf(document, pointers);
  return value.is_string() ? value.get<std::string>() : "";
}

/// What hooks have said. The strictest verdict stands.
struct HookAnswer {
  enum class Verdict { None, Allow, Ask, Deny };

  Verdict verdict = Verdict::None;
  std::vector<std::string> reasons;
  std::vector<std::string> context;
  std::vector<std::string> messages;
  Json input;  ///< In Claude Code's words.
  bool halts = false;

  void decide(Verdict given, const std::string& reason) {
    verdict = std::max(verdict, given);
    if (given > Verdict::Allow && !trim(reason).empty()) {
      addOnce(reasons, std::string(trim(reason)));
    }
  }
};

class Translator {
 public:
  explicit Translator(const HookTranslation& translation)
      : translation_(translation), caller_(translation.caller), written_(translation.written) {}

  ProcessResult run(const std::string& input, const std::function<ProcessResult(const std::string&)>& start) {
    ProcessResult result;
    const Json sent = Json::parse(input, nullptr, false);
    std::vector<std::string> shown;
    const auto show = [&](const Json& call, const Json& own) {
      if (isAbout(call, own)) {
        const ProcessResult given = start(compactJson(own) + "\n");
        result.errors += given.errors;
        shown.push_back(firstText(call, {"/tool_name"}));
        take(given, shown.back());
      }
    };
    for (const Json& call : callsIn(sent.is_object() ? sent : Json::object())) {
      show(call, inWrittenWords(call));
    }
    // A file that several agents share can know the caller's own tool too.
    if (const std::string tool = firstText(sent, {"/tool_name"});
        !tool.empty() && written_.key == claudesDialect && (shown.empty() || tool == caller_.patchTool)) {
      show(sent, sent);
    }
    if (translation_.isAdvisory) {
      answer_ = {.context = answer_.context, .messages = answer_.messages};
    }
    const Json answer = answerForCaller();
    result.output = answer.empty() ? "" : compactJson(answer) + "\n";
    return result;
  }

 private:
  using Verdict = HookAnswer::Verdict;

  static Json withTool(Json call, const std::string& name, Json input) {
    if (const std::string path = firstText(input, {"/file_path"}); !path.empty()) {
      input["file_path"] = (Path(firstText(call, {"/cwd"})) / path).normal().string();
    }
    call["tool_name"] = name;
    call["tool_input"] = std::move(input);
    return call;
  }

  /// What Claude Code would have sent.
  std::vector<Json> callsIn(const Json& sent) {
    Json call = renamed(sent, caller_.fields, Towards::Claude);
    call["hook_event_name"] = event_;
    if (firstText(call, {"/cwd"}).empty()) {
      call["cwd"] = translation_.workingFolder.string();
    }
    if (event_ == "SessionStart" && contains(std::array{"", "new"}, firstText(call, {"/source"}))) {
      call["source"] = "startup";
    }
    if (call.contains("loop_count")) {
      call["stop_hook_active"] = call["loop_count"] != 0;
    }
    if (!call.contains("tool_name")) {
      return {call};
    }
    const std::string name = firstText(call, {"/tool_name"});
    const Json input = call.value("tool_input", Json::object());
    std::vector<Json> calls;
    // A shell's command can be a patch too.
    const std::string text =
        input.is_string() ? input.get<std::string>() : firstText(input, {"/command", "/input", "/patch"});
    for (const PatchedFile& file : filesOfPatch(text)) {
      calls.push_back(
          file.isNew
              ? withTool(call, "Write", {{"file_path", file.path}, {"content", file.after}})
              : withTool(
                    call, "Edit",
                    {{"file_path", file.path}, {"old_string", file.before}, {"new_string", file.after}}));
    }
    isPatch_ = !calls.empty();
    // Where one tool does the work of two, it counts as whichever the matcher names.
    std::vector<std::string> names;
    for (const auto& [claudes, tool] : caller_.tools) {
      append(names, tool.name == name ? std::vector{claudes} : std::vector<std::string>());
    }
    if (const std::string server = firstText(call, {"/mcp_context/server_name"}); !server.empty()) {
      names = {fmt::format("mcp__{}__{}", server, firstText(call, {"/mcp_context/tool_name"}))};
    }
    for (const std::string& each : names.empty() ? std::vector{name} : names) {
      callersKeys_ = caller_.tools.contains(each) ? caller_.tools.at(each).keys : HookDialect::Words();
      if (!isPatch_ || each == "Bash") {
        calls.push_back(withTool(call, each, renamed(input, callersKeys_, Towards::Claude)));
      }
    }
    if (names.size() > 1 && !calls.empty() && isAbout(calls.back(), inWrittenWords(calls.back()))) {
      calls.erase(calls.begin(), calls.end() - 1);
    }
    return calls;
  }

  Json inWrittenWords(Json call) const {
    call["hook_event_name"] = translation_.event;
    if (const auto tool = written_.tools.find(firstText(call, {"/tool_name"}));
        tool != written_.tools.end()) {
      call["tool_name"] = tool->second.name;
      call["tool_input"] = renamed(call["tool_input"], tool->second.keys, Towards::Dialect);
    }
    if (written_.toolEvents.contains(translation_.event) && call.value("tool_input", Json()).is_object()) {
      call.update(Json(call["tool_input"]));
    }
    if (written_.inputAsText && call.contains("tool_input")) {
      call["tool_input"] = compactJson(call["tool_input"]);
    }
    Json own = Json::parse(written_.defaults);
    if (own.contains("loop_count")) {
      own["loop_count"] = call.value("stop_hook_active", Json()) == true ? 1 : 0;
      own["workspace_roots"] = Json::array({call["cwd"]});
    }
    own.update(renamed(call, written_.fields, Towards::Dialect));
    return own;
  }

  bool isAbout(const Json& call, const Json& own) const {
    if (const auto tools = written_.toolEvents.find(translation_.event); tools != written_.toolEvents.end()) {
      // Its matcher searches the command.
      const std::string command = firstText(own, {"/command"});
      return contains(tools->second, firstText(call, {"/tool_name"})) &&
             (command.empty() || matchesHook("(" + translation_.matcher + ")", command));
    }
    const std::string subject = firstText(own, {"/tool_name", "/toolName", "/source", "/notification_type",
                                                "/trigger", "/agent_type", "/reason"});
    return event_ == "Stop" || event_ == "UserPromptSubmit" || subject.empty() ||
           matchesHook(translation_.matcher, subject);
  }

  /// Hooks often answer in the words of whichever agent they take the caller for, so all of those are read.
  void take(const ProcessResult& given, const std::string& tool) {
    const Json said = Json::parse(given.output, nullptr, false);
    if (given.exitCode == 2) {
      answer_.decide(Verdict::Deny, given.errors);
    }
    if (given.exitCode != 0 && !said.is_object()) {
      return;
    }
    const auto keep = [](std::vector<std::string>& texts, std::string_view text) {
      if (!trim(text).empty()) {
        addOnce(texts, std::string(trim(text)));
      }
    };
    if (!said.is_object()) {
      const bool isRead =
          written_.key == claudesDialect && (event_ == "SessionStart" || event_ == "UserPromptSubmit");
      keep(answer_.context, isRead ? given.output : "");
      return;
    }
    const std::string word =
        firstText(said, {"/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/decision/behavior",
                         "/permissionDecision", "/permission", "/decision"});
    const std::string reason =
        firstText(said, {"/hookSpecificOutput/permissionDecisionReason",
                         "/hookSpecificOutput/decision/message", "/permissionDecisionReason", "/reason",
                         "/agent_message", "/user_message", "/stopReason", "/systemMessage"});
    // Elsewhere "allow" only means that the hook has no objection, and must not spare the user's own
    // question.
    const bool approves =
        given.exitCode == 0 && written_.key == claudesDialect && (word == "allow" || word == "approve");
    answer_.decide(word == "deny" || word == "block" ? Verdict::Deny
                   : word == "ask"                   ? Verdict::Ask
                   : approves                        ? Verdict::Allow
                                                     : Verdict::None,
                   reason);
    if (const std::string next = firstText(said, {"/followup_message"}); !next.empty()) {
      answer_.decide(Verdict::Deny, next);
    }
    if (said.value("continue", Json()) == false) {
      answer_.halts = true;
      answer_.decide(event_ == "PreToolUse" || event_ == "UserPromptSubmit" ? Verdict::Deny : Verdict::None,
                     reason);
    }
    keep(answer_.context, firstText(said, {"/hookSpecificOutput/additionalContext", "/additionalContext",
                                           "/additional_context"}));
    keep(answer_.messages, firstText(said, {"/systemMessage"}));
    if (const Json input =
            firstOf(said, {"/hookSpecificOutput/updatedInput", "/hookSpecificOutput/tool_input",
                           "/updated_input", "/modifiedArgs"});
        input.is_object()) {
      answer_.input = written_.tools.contains(tool)
                          ? renamed(input, written_.tools.at(tool).keys, Towards::Claude)
                          : input;
    }
  }

  /// Returns whether the caller takes such an answer.
  bool say(Json& answer, std::string_view kind, const Json& value) const {
    const std::string shape = caller_.answerTo(event_, kind);
    if (!shape.empty()) {
      answer.merge_patch(Json::parse(
          replaceAll(replaceAll(shape, "%event", caller_.ownEvent(event_)), R"("%")", compactJson(value))));
    }
    return !shape.empty();
  }

  Json answerForCaller() {
    Json answer = Json::object();
    if (!answer_.input.is_null() && answer_.verdict != Verdict::Deny &&
        (isPatch_ || !say(answer, "input", renamed(answer_.input, callersKeys_, Towards::Dialect)))) {
      answer_.decide(Verdict::Deny, "A hook wants this call changed to: " + compactJson(answer_.input));
    }
    // What should be put to the user must not go ahead unasked.
    if (answer_.verdict == Verdict::Ask && !say(answer, "ask", join(answer_.reasons, "\n"))) {
      answer_.decide(Verdict::Deny, "A hook wants the user to approve this first.");
    }
    if (answer_.verdict == Verdict::Deny) {
      answer = Json::object();
      const std::string reason =
          answer_.reasons.empty() ? "A hook has refused this." : join(answer_.reasons, "\n");
      if (!say(answer, "deny", reason)) {
        (event_.starts_with("PostToolUse") ? answer_.context : answer_.messages).push_back(reason);
      }
    } else if (answer_.verdict == Verdict::Allow) {
      say(answer, "allow", {});
    }
    for (const auto& [kind, texts] :
         {std::pair{"context", &answer_.context}, {"message", &answer_.messages}}) {
      if (!texts->empty()) {
        say(answer, kind, join(*texts, "\n"));
      }
    }
    if (answer_.halts) {
      say(answer, "halt", join(answer_.reasons, "\n"));
    }
    return answer;
  }

  const HookTranslation& translation_;
  const HookDialect& caller_;
  const HookDialect& written_;
  std::string event_ = written_.claudesEvent(translation_.event);
  HookDialect::Words callersKeys_;
  bool isPatch_ = false;
  HookAnswer answer_;
};

}  // namespace

ProcessResult translateHook(const HookTranslation& translation, const std::string& input,
                            const std::function<ProcessResult(const std::string&)>& run) {
  return Translator(translation).run(input, run);
}

}  // namespace skills
