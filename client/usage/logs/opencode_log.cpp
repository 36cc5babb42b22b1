#include <algorithm>
#include <array>

#include "client/agents/agent_settings.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/sqlite.hpp"

namespace skills {
namespace {

constexpr std::string_view skillFolderLead = "Base directory for this skill: ";

/// A server's tool is called SERVER_TOOL.
bool mayBeOfAServer(std::string_view tool) {
  constexpr std::array<std::string_view, 6> own{
      "apply_patch",      "plan_enter", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates",
      "read_mcp_resource"};
  return contains(tool, '_') && !contains(own, tool);
}

void readOpenCodeCall(const std::string& text, const std::string& folder, LogContents& contents) {
  constexpr std::string_view key = R"("tool":")";
  if (const std::size_t start = text.find(key); start != std::string::npos) {
    const std::string_view tool = restOfString(text, start + key.size());
    if (tool != "skill" && tool != "task" && !mayBeOfAServer(tool)) {
      return;
    }
  }
  const Json part = Json::parse(withStringsCut(text), nullptr, false);
  const std::string tool = stringAt(part, {"tool"});
  const Json& start = memberAt(part, {"state", "time", "start"});
  if (stringAt(part, {"state", "status"}) != "completed" ||
      (tool != "skill" && tool != "task" && !mayBeOfAServer(tool))) {
    return;
  }
  Sighting use = tool == "skill" ? Sighting{Sighting::Kind::Skill, stringAt(part, {"state", "input", "name"})}
                 : tool == "task"
                     ? Sighting{Sighting::Kind::Subagent, stringAt(part, {"state", "input", "subagent_type"})}
                     : Sighting{Sighting::Kind::ServerTool, tool};
  // Some providers number their calls from one in each conversation.
  if (!start.is_number_integer() ||
      !addSighting(contents, {use.kind, use.name, false, timeOfMilliseconds(start.get<std::int64_t>()),
                              folder, stringAt(part, {"callID"}) + compactJson(start)})) {
    contents.fault = unknownShape;
  }
}

/// A fork copies a message with its time.
void readOpenCodeText(const std::string& text, const Json& message, const std::string& folder,
                      LogContents& contents) {
  const Json& created = memberAt(message, {"time", "created"});
  const std::string_view rest = restOfString(text, text.rfind(skillFolderLead) + skillFolderLead.size());
  if (stringAt(message, {"role"}) == "user" && created.is_number_integer()) {
    addSighting(contents, {Sighting::Kind::Skill, skillNameAt(rest.substr(0, rest.find("\\nRelative"))), true,
                           timeOfMilliseconds(created.get<std::int64_t>()), folder, compactJson(created)});
  }
}

}  // namespace

/// Here a place is a time, in milliseconds, since a part is rewritten as its call gets further.
LogContents readOpenCodeLog(const Path& file, std::uint64_t resumeAt) {
  // Reading a database that nobody has open would leave two files beside it.
  Database database(file, statusOf(file.string() + "-wal").exists() ? Database::Access::ReadOnly
                                                                    : Database::Access::Frozen);
  LogContents contents{.resumeAt = resumeAt};
  Statement sessions =
      database.prepare("SELECT id, directory, time_created FROM session WHERE parent_id IS NULL");
  while (sessions.next()) {
    addSighting(contents, {Sighting::Kind::Conversation, "", false, timeOfMilliseconds(sessions.integer(2)),
                           sessions.text(1), sessions.text(0)});
  }
  Statement parts = database.prepare(
      "SELECT part.data, session.directory, part.time_updated, part.message_id FROM part "
      "JOIN session ON session.id = part.session_id WHERE part.time_updated >= ?");
  Statement messages = database.prepare("SELECT data FROM message WHERE id = ?");
  constexpr std::int64_t slack = 60'000;
  parts.bind(static_cast<std::int64_t>(resumeAt) - slack);
  while (parts.next()) {
    const std::string text = parts.text(0);
    contents.resumeAt = std::max(contents.resumeAt, static_cast<std::uint64_t>(parts.integer(2)));
    if (Marker("\"callID\"", 'D').isIn(text)) {
      readOpenCodeCall(text, parts.text(1), contents);
    } else if (Marker(skillFolderLead, 'B').isIn(text) && messages.bind(parts.text(3)).next()) {
      readOpenCodeText(text, Json::parse(messages.text(0), nullptr, false), parts.text(1), contents);
    }
  }
  return contents;
}

}  // namespace skills
