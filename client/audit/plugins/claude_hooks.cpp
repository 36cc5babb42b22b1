// The hooks that Claude Code would pass over, or could not start.

#include <fmt/format.h>

#include "client/audit/paths.hpp"
#include "client/audit/plugins/plugin_subject.hpp"
#include "client/audit/text/text.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

const std::vector<std::string>& claudeEvents() {
  static const std::vector<std::string> events{"ConfigChange",
                                               "CwdChanged",
                                               "DirectoryAdded",
                                               "Elicitation",
                                               "ElicitationResult",
                                               "FileChanged",
                                               "InstructionsLoaded",
                                               "MessageDisplay",
                                               "Notification",
                                               "PermissionDenied",
                                               "PermissionRequest",
                                               "PostCompact",
                                               "PostModelSwitch",
                                               "PostToolBatch",
                                               "PostToolUse",
                                               "PostToolUseFailure",
                                               "PreCompact",
                                               "PreModelSwitch",
                                               "PreToolUse",
                                               "SessionEnd",
                                               "SessionStart",
                                               "Setup",
                                               "Stop",
                                               "StopFailure",
                                               "SubagentStart",
                                               "SubagentStop",
                                               "TaskCompleted",
                                               "TaskCreated",
                                               "TeammateIdle",
                                               "UserPromptExpansion",
                                               "UserPromptSubmit",
                                               "WorktreeCreate",
                                               "WorktreeRemove"};
  return events;
}

void requireScripts(const PluginSubject& subject, const JsonReader& command) {
  const std::string text = command.string();
  const std::string root = std::string(pluginRootMention) + "/";
  for (std::size_t at = text.find(root); at != std::string::npos; at = text.find(root, at + 1)) {
    const std::string rest = text.substr(at + root.size());
    const std::string word = rest.substr(0, rest.find_first_of(" \t\n\"';|&)"));
    const auto path = RelativePath::parse(word);
    // Other files may be ones that the hook writes.
    if (path && hasScriptExtension(*path) && !isPattern(word) && !subject.hasFile(path->text())) {
      command.fail(fmt::format("runs {}, which is not in the plugin", quote(word)));
    }
  }
}

void checkHandler(const PluginSubject& subject, const JsonReader& handler) {
  const std::string type = handler.at("type").string();
  const char* needed = type == "command"                    ? "command"
                       : isOneOf(type, {"prompt", "agent"}) ? "prompt"
                       : type == "http"                     ? "url"
                       : type == "mcp_tool"                 ? "tool"
                                                            : nullptr;
  if (needed == nullptr) {
    handler.at("type").fail("must be command, prompt, agent, http or mcp_tool");
  }
  if (const auto timeout = handler.find("timeout"); timeout && !timeout->value().is_number()) {
    timeout->fail("must be a number of seconds");
  }
  if (const JsonReader target = handler.at(needed); trim(target.string()).empty()) {
    target.fail("is empty");
  } else if (type == "command") {
    requireScripts(subject, target);
  }
}

/// Its validator only warns of these.
void attemptHook(const PluginSubject& subject, const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    rethrowIfUnread(error);
    subject.report("H3", FindingLevel::Warning,
                   fmt::format("{}, so this hook does not run in Claude Code", error.what()));
  }
}

void checkGroup(const PluginSubject& subject, const JsonReader& group) {
  if (const auto matcher = group.find("matcher"); matcher && !matcher->value().is_string()) {
    matcher->fail("must be a string");
  }
  for (const JsonReader& handler : group.at("hooks").elements()) {
    attemptHook(subject, [&] { checkHandler(subject, handler); });
  }
}

void checkEvent(const PluginSubject& subject, const std::string& event, const JsonReader& groups) {
  if (!contains(claudeEvents(), event)) {
    const std::string guess(trim(didYouMean(event, claudeEvents())));
    groups.fail("is no known event" + (guess.empty() ? "" : " (" + guess + ")"));
  }
  for (const JsonReader& group : groups.elements()) {
    attemptHook(subject, [&] { checkGroup(subject, group); });
  }
}

}  // namespace

void checkClaudeHooks(const PluginSubject& subject, const JsonReader& events) {
  for (const auto& event : events.members()) {
    attemptHook(subject, [&] { checkEvent(subject, event.first, event.second); });
  }
}

}  // namespace skills::audit
