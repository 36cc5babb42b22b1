#include "client/agents/agent_settings.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

Json readClineFile(const Path& file) {
  return statusOfTarget(file).exists()
             ? Json::parse(readWithStringsCut(File::openToRead(file)), nullptr, false)
             : Json();
}

/// Without a name for a call that is no use of a part.
Sighting useInClineCall(const Json& call) {
  const std::string tool = stringAt(call, {"name"});
  if (tool == "skills") {
    return {Sighting::Kind::Skill, stringAt(call, {"input", "skill"})};
  }
  if (tool.starts_with("subagent_")) {
    return {Sighting::Kind::Subagent, tool.substr(9)};
  }
  return {Sighting::Kind::Server,
          tool.find("__") == std::string::npos ? "" : tool.substr(0, tool.find("__"))};
}

}  // namespace

/// Cline writes the whole file anew each time.
LogContents readClineLog(const Path& file, std::uint64_t /*resumeAt*/) {
  const Json log = readClineFile(file);
  const Json session = readClineFile(file.parent() / (file.parent().fileName() + ".json"));
  const std::string folder = stringAt(session, {"cwd"});
  const std::optional<Time> start = parseTime(stringAt(session, {"started_at"}));
  if (memberAt(log, {"version"}) != 1 || !memberAt(log, {"messages"}).is_array() || folder.empty() ||
      !start) {
    return {.fault = unknownShape};
  }
  LogContents contents;
  addSighting(contents, {Sighting::Kind::Conversation, "", false, *start, folder, file.parent().fileName()});
  std::map<std::string, Sighting> calls;
  for (const Json& message : log.at("messages")) {
    const Json& stamp = memberAt(message, {"ts"});
    const Time time = stamp.is_number_integer() ? timeOfMilliseconds(stamp.get<std::int64_t>()) : *start;
    for (const Json& block : memberAt(message, {"content"})) {
      const std::string text = stringAt(block, {"text"});
      if (stringAt(block, {"type"}) == "tool_use") {
        calls[stringAt(block, {"id"})] = useInClineCall(block);
      } else if (const auto call = calls.find(stringAt(block, {"tool_use_id"})); call != calls.end()) {
        const Sighting& use = call->second;
        const bool wasFound =
            use.kind != Sighting::Kind::Skill ||
            compactJson(memberAt(block, {"content"})).find("<command-name>") != std::string::npos;
        if (wasFound && memberAt(block, {"is_error"}) != true) {
          addSighting(contents, {use.kind, use.name, false, time, folder, call->first});
        }
      } else if (text.starts_with("<user_input")) {
        addSighting(contents, {Sighting::Kind::Typed, typedNameIn(text.substr(text.find('>') + 1)), true,
                               time, folder, stringAt(message, {"id"})});
      }
    }
  }
  return contents;
}

}  // namespace skills
