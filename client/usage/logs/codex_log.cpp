#include "client/agents/agent_settings.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Codex has no tool for skills. Its model reads them with a shell.
class CodexLog : public LineLog {
 public:
  using LineLog::LineLog;

 private:
  using Kind = Sighting::Kind;

  void read(std::string_view text) override {
    constexpr Marker output("_call_output\"", '_');
    constexpr Marker skillFile("SKILL.md", 'K');
    constexpr Marker server("\"McpToolCall\"", 'M');
    constexpr Marker earlierServer("\"mcp_tool_call_end\"", '_');
    const std::string_view head = text.substr(0, 400);
    if (linesRead_ == 0) {
      readStart(parse(text));
      return;
    }
    if (!isKnown_ || output.isIn(head) ||
        !(server.isIn(head) || earlierServer.isIn(head) || skillFile.isIn(text))) {
      return;
    }
    const Json line = parse(text);
    const Json& payload = memberAt(line, {"payload"});
    const std::string type = stringAt(payload, {"type"});
    setTime(stringAt(line, {"timestamp"}));
    // A subagent's log starts with a copy of its parent's.
    if (const Json& ordinal = memberAt(line, {"ordinal"});
        ordinal.is_number() && ordinal.get<double>() < firstOwnLine_) {
      return;
    }
    if (type == "message") {
      readMessage(payload, text);
    } else if (type == "item_completed") {
      readItem(memberAt(payload, {"item"}));
    } else if (type == "function_call" && !hasItems_) {
      const Json call = Json::parse(stringAt(payload, {"arguments"}), nullptr, false);
      readCommand(memberAt(call, {call.contains("cmd") ? "cmd" : "command"}), stringAt(call, {"workdir"}),
                  stringAt(payload, {"call_id"}));
    } else if (type == "mcp_tool_call_end" && memberAt(payload, {"result", "Err"}).is_null() &&
               memberAt(payload, {"result", "Ok", "isError"}) != true) {
      see(Kind::Server, stringAt(payload, {"invocation", "server"}), stringAt(payload, {"call_id"}));
    }
  }

  void readStart(const Json& line) {
    const Json& about = memberAt(line, {"payload"});
    const std::string mode = stringAt(about, {"history_mode"});
    isKnown_ = stringAt(line, {"type"}) == "session_meta" &&
               (mode.empty() || mode == "legacy" || mode == "paginated");
    if (!isKnown_) {
      return;
    }
    folder_ = stringAt(about, {"cwd"});
    setTime(stringAt(line, {"timestamp"}));
    hasItems_ = mode == "paginated";
    isSubagent_ = !memberAt(about, {"source", "subagent"}).is_null();
    const Json& first = memberAt(about, {"subagent_history_start_ordinal"});
    firstOwnLine_ = first.is_number() ? first.get<double>() : 0;
    if (std::string role = stringAt(about, {"agent_role"}); !role.empty()) {
      see(Kind::Subagent, std::move(role), stringAt(about, {"id"}));
    } else if (!isSubagent_) {
      see(Kind::Conversation, "", stringAt(about, {"id"}));
    }
  }

  void readMessage(const Json& message, std::string_view line) {
    constexpr std::string_view lead = "<skill>\n<name>";
    const std::size_t list = line.find("### Available skills");
    if (stringAt(message, {"role"}) == "developer" && list != std::string_view::npos && !isSubagent_) {
      const std::string_view rest = restOfString(line, list);
      seeList(rest.substr(0, rest.find("\\n###")));
    }
    for (const Json& block : memberAt(message, {"content"})) {
      if (const std::string text = stringAt(block, {"text"});
          text.starts_with(lead) && memberAt(message, {"role"}) == "user") {
        see(Kind::Skill, text.substr(lead.size(), text.find("</name>") - lead.size()),
            stringAt(message, {"id"}), true);
      }
    }
  }

  void readItem(const Json& item) {
    const std::string type = stringAt(item, {"type"});
    if (type == "CommandExecution" && memberAt(item, {"exit_code"}) == 0) {
      readCommand(memberAt(item, {"command"}), percentDecode(stringAt(item, {"cwd"})),
                  stringAt(item, {"id"}));
    } else if (type == "McpToolCall" && stringAt(item, {"status"}) == "completed") {
      see(Kind::Server, stringAt(item, {"server"}), stringAt(item, {"id"}));
    }
  }

  void readCommand(const Json& command, const std::string& start, const std::string& id) {
    constexpr std::string_view fileName = "SKILL.md";
    constexpr std::string_view separators = " \t\n'\"`;|&()<>=";
    for (const Json& argument : command) {
      const std::string text = argument.is_string() ? argument.get<std::string>() : "";
      for (std::size_t found = text.find(fileName); found != std::string::npos;
           found = text.find(fileName, found + 1)) {
        const std::size_t word = text.find_last_of(separators, found) + 1;
        const std::size_t end = found + fileName.size();
        const std::string_view before = trim(std::string_view(text).substr(0, word));
        std::string name =
            skillNameAt((Path(start.empty() ? folder_ : start) / text.substr(word, found - word)).string());
        if (!name.empty() && !before.ends_with('>') &&
            (end == text.size() || contains(separators, text[end]))) {
          see(Kind::Read, std::move(name), id);
        }
      }
    }
  }

  bool hasItems_ = false;
  bool isSubagent_ = false;
  double firstOwnLine_ = 0;
};

}  // namespace

LogContents readCodexLog(const Path& file, std::uint64_t resumeAt) {
  return CodexLog(file).run(resumeAt);
}

}  // namespace skills
