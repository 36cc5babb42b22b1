#include "client/agents/agent_settings.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

class CopilotLog : public LineLog {
 public:
  using LineLog::LineLog;

 private:
  using Kind = Sighting::Kind;

  void read(std::string_view text) override {
    constexpr Marker skill("\"skill.invoked\"", 'k');
    constexpr Marker subagent("\"subagent.started\"", 'b');
    constexpr Marker server("\"mcpServerName\"", 'N');
    const std::string_view head = text.substr(0, 200);
    if (linesRead_ > 0 && !skill.isIn(head) && !subagent.isIn(head) && !server.isIn(text) &&
        !mayAnswerACall(text)) {
      return;
    }
    const Json line = parse(text);
    const Json& data = memberAt(line, {"data"});
    const std::string type = stringAt(line, {"type"});
    const std::string id = stringAt(line, {"id"});
    setTime(stringAt(line, {"timestamp"}));
    if (type == "session.start" && memberAt(data, {"version"}) == 1) {
      isKnown_ = true;
      folder_ = stringAt(data, {"context", "cwd"});
      see(Kind::Conversation, "", id);
    } else if (type == "skill.invoked") {
      const std::string plugin = stringAt(data, {"pluginName"});
      see(Kind::Skill, (plugin.empty() ? "" : plugin + ":") + stringAt(data, {"name"}), id,
          stringAt(data, {"trigger"}) == "user-invoked");
    } else if (type == "subagent.started") {
      see(Kind::Subagent, stringAt(data, {"agentName"}), id);
    } else if (std::string name = stringAt(data, {"mcpServerName"});
               type == "tool.execution_start" && !name.empty()) {
      await(Kind::Server, std::move(name), stringAt(data, {"toolCallId"}));
    } else if (type == "tool.execution_complete") {
      answer(stringAt(data, {"toolCallId"}), memberAt(data, {"success"}) == true);
    }
  }
};

}  // namespace

LogContents readCopilotLog(const Path& file, std::uint64_t resumeAt) {
  return CopilotLog(file).run(resumeAt);
}

}  // namespace skills
