#include <algorithm>
#include <array>

#include "client/agents/agent_settings.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Only lines of the types "user" and "assistant" count. Others repeat them.
class ClaudeLog : public LineLog {
 public:
  using LineLog::LineLog;

 private:
  using Kind = Sighting::Kind;

  void read(std::string_view line) override {
    constexpr Marker tool("\"tool_use", '_');
    constexpr Marker list("\"skill_listing\"", '_');
    constexpr Marker command("<command-message>", '<');
    constexpr std::array calls{Marker("\"Skill\"", 'S'), Marker("\"subagent_type\"", '_'),
                               Marker("\"mcp__", '_'), Marker("SKILL.md\"", 'K')};
    if (!isKnown_) {
      readStart(line);
    }
    if (line.starts_with(R"({"type":"api-request-blob")")) {
      return;
    }
    const std::size_t block = tool.find(line);
    if (block != std::string_view::npos) {
      const bool isResult = line.substr(block).starts_with("\"tool_use_id\"");
      if (isResult ? mayAnswerACall(line)
                   : std::ranges::any_of(calls, [&](const Marker& each) { return each.isIn(line); })) {
        readMessage(parse(line));
      }
    } else if (list.isIn(line)) {
      readList(line);
    } else if (command.isIn(line) || mayBeTyped(line)) {
      readMessage(parse(line));
    }
  }

  /// Where the text of a user's message starts.
  static bool mayBeTyped(std::string_view line) {
    const std::string_view head = line.substr(0, 1000);
    return head.find(R"("content":"/)") != std::string_view::npos ||
           head.find(R"("content": "/)") != std::string_view::npos;
  }

  /// Returns whether it is a line of the conversation.
  bool enter(const Json& line) {
    folder_ = stringAt(line, {"cwd"});
    setTime(stringAt(line, {"timestamp"}));
    const Json& content = memberAt(line, {"message", "content"});
    const std::string type = stringAt(line, {"type"});
    return (type == "user" || type == "assistant") && (content.is_string() || content.is_array());
  }

  /// A file may hold nothing but a few notes, such as a title.
  void readStart(std::string_view text) {
    constexpr std::size_t mostNotes = 200;
    const Json line = parse(text);
    const std::string type = stringAt(line, {"type"});
    isKnown_ = enter(line);
    isStrange_ = (isStrange_ && linesRead_ > 0) || type.empty() || linesRead_ > mostNotes ||
                 (text.find("\"role\"") != std::string_view::npos && type != "api-request-blob");
    if (isKnown_ && memberAt(line, {"isSidechain"}) != true) {
      see(Kind::Conversation, "", file_.fileName());
    }
  }

  void readList(std::string_view text) {
    const Json line = parse(text);
    const std::size_t key = text.find("\"content\":", text.find("\"attachment\""));
    if (!enter(line) && stringAt(line, {"attachment", "type"}) == "skill_listing" &&
        memberAt(line, {"isSidechain"}) != true && key != std::string_view::npos) {
      seeList(restOfString(text, text.find('"', key + 10) + 1));
    }
  }

  void readMessage(const Json& line) {
    if (!enter(line)) {
      return;
    }
    const bool isUsers = line.at("type") == "user";
    const Json& content = line.at("message").at("content");
    for (const Json& block : content) {
      const std::string type = stringAt(block, {"type"});
      if (type == "tool_use") {
        readCall(block);
      } else if (type == "tool_result") {
        answer(stringAt(block, {"tool_use_id"}), memberAt(block, {"is_error"}) != true);
      } else if (isUsers) {
        readUsersText(block.is_string() ? block.get<std::string>() : stringAt(block, {"text"}), line);
      }
    }
  }

  void readCall(const Json& block) {
    const std::string tool = stringAt(block, {"name"});
    const std::string id = stringAt(block, {"id"});
    const std::string subagent = stringAt(block, {"input", "subagent_type"});
    const std::string file = stringAt(block, {"input", "file_path"});
    if (tool == "Skill") {
      const std::string name = stringAt(block, {"input", "skill"});
      await(Kind::Skill, name.substr(name.starts_with('/') ? 1 : 0), id);
    } else if ((tool == "Agent" || tool == "Task") && !subagent.empty()) {
      await(Kind::Subagent, subagent, id);
    } else if (tool.starts_with("mcp__")) {
      await(Kind::Server, tool.substr(5, tool.find("__", 5) - 5), id);
    } else if (tool == "Read" && file.ends_with("SKILL.md")) {
      if (std::string name = skillNameAt(file.substr(0, file.size() - 8)); !name.empty()) {
        await(Kind::Read, std::move(name), id);
      }
    }
  }

  /// Its own commands start with another tag. A name without a slash is that of a skill which a subagent is
  /// given.
  void readUsersText(std::string_view text, const Json& line) {
    constexpr std::string_view tag = "<command-name>";
    const std::string id = stringAt(line, {"uuid"});
    if (const std::size_t start = text.find(tag);
        text.starts_with("<command-message>") && start != std::string_view::npos) {
      const std::string_view name =
          text.substr(start + tag.size(), text.find('<', start + 1) - start - tag.size());
      see(Kind::Skill, std::string(name.substr(name.starts_with('/') ? 1 : 0)), id, name.starts_with('/'));
    } else if (std::string name = typedNameIn(text);
               !name.empty() && memberAt(line, {"isSidechain"}) != true) {
      see(Kind::Typed, std::move(name), id, true);
    }
  }
};

}  // namespace

LogContents readClaudeLog(const Path& file, std::uint64_t resumeAt) {
  return ClaudeLog(file).run(resumeAt);
}

}  // namespace skills
