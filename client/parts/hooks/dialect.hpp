#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// The rows of dialects.json: how each agent spells hooks, in terms of Claude Code's events, tools and keys.
namespace skills {

constexpr const char* claudesDialect = "claude-code";

struct HookDialect {
  /// From the dialect's word to Claude Code's.
  using Words = std::map<std::string, std::string>;
  struct Tool {
    std::string name;
    Words keys;
  };

  /// The row whose key is an agent's is the one in which we write that agent's entries.
  std::string key;
  std::string agent;
  std::string variables;  ///< Comes before "_PLUGIN_ROOT" and its kin.
  std::string patchTool;  ///< Does the work of both Write and Edit.
  Words events;
  /// Events about certain tools only: Claude Code's event, then those tools. Their input has no "tool_input".
  std::map<std::string, std::vector<std::string>> toolEvents;
  Words fields;
  /// By Claude Code's name.
  std::map<std::string, Tool> tools;
  /// Those of a handler that go into an entry.
  std::vector<std::string> handlerKeys;
  /// JSON in which "%" stands for the value. The key is a kind of answer and the events that take it, if not
  /// all.
  std::map<std::string, std::string> answers;
  std::string defaults;      ///< A JSON object with the fields that its hooks expect of any agent.
  std::int64_t version = 0;  ///< What its file must say, if anything.
  std::int64_t timeoutsPerSecond = 1;
  bool isFlat = false;  ///< An event lists handlers, and not groups of them.
  bool startsInPlugin = false;
  bool failsClosed = false;  ///< A hook that fails before a tool refuses it.
  bool inputAsText = false;
  bool namesServers = false;  ///< A call says which MCP server a tool belongs to.

  /// These two are empty if the other side has no such event.
  std::string claudesEvent(const std::string& own) const;
  std::string ownEvent(const std::string& claudes) const;
  /// Empty if the event takes no answer of that kind.
  std::string answerTo(const std::string& claudesEvent, std::string_view kind) const;
};

const std::vector<HookDialect>& hookDialects();
/// Null for an agent that takes no hooks.
const HookDialect* findDialect(std::string_view key);

/// As Claude Code reads a matcher: all, names between bars, or a regular expression.
bool matchesHook(const std::string& matcher, const std::string& subject);

}  // namespace skills
