#include "client/parts/hooks/agent_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/agents/agent_table.hpp"
#include "client/parts/hooks/dialect.hpp"
#include "client/parts/options.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Why the launcher cannot run the handler with the meaning that it has, or "".
std::string objectionTo(const Json& handler) {
  if (!handler.is_object() || handler.value("type", Json("command")) != "command" ||
      !handler.value("command", Json()).is_string()) {
    return "it runs only commands as hooks";
  }
  for (const char* key : {"if", "once", "asyncRewake"}) {
    if (handler.contains(key)) {
      return fmt::format("it does not know `{}`", key);
    }
  }
  return {};
}

class EntryRenderer {
 public:
  EntryRenderer(Renderer& renderer, const Agent& agent, LauncherEntries launcher)
      : renderer_(renderer), agent_(agent), launcher_(std::move(launcher)) {}

  std::vector<AgentEntry> run(const Json& definition) {
    const Json events = choose(definition);
    for (const auto& [event, groups] : events.items()) {
      const std::vector<std::string>& off = renderer_.plugin.hooks()->offEvents;
      if (contains(off, event) || contains(off, written_->claudesEvent(event))) {
        continue;
      }
      std::size_t position = 0;
      for (const Json& group : groups) {
        const Json given = group.value("matcher", Json());
        const std::string matcher = given.is_string() ? given.get<std::string>() : "";
        for (const Json& handler : group.value("hooks", Json::array())) {
          add(fmt::format("{}/{}/{}", agent_.key, event, position++), event, matcher, handler);
        }
      }
    }
    return std::move(entries_);
  }

 private:
  /// The agent's own hooks, else Claude Code's, else any.
  Json choose(const Json& definition) {
    Json all = definition.value("native", Json::object());
    if (const Json claudes = definition.value(Json::json_pointer("/hooks/hooks"), Json()); !claudes.empty()) {
      all[claudesDialect] = claudes;
    }
    const auto isOwn = [&](const HookDialect& each) {
      return each.agent == agent_.key && all.contains(each.key);
    };
    written_ = findIf(hookDialects(), isOwn);
    if (written_ == nullptr) {
      written_ = findIf(hookDialects(),
                        [&](const HookDialect& each) { return !all.value(each.key, Json()).empty(); });
    }
    return written_ == nullptr ? Json::object() : all.at(written_->key);
  }

  bool isOwn() const { return written_->agent == agent_.key; }

  void omit(const std::string& what, const std::string& reason) const {
    renderer_.result.omissions.push_back({agent_.key, printableLine("hook " + what), reason});
  }

  /// Names the tools that the agent would use unseen. Returns whether it shows the hook any.
  bool keepsTools(const std::string& event, const std::string& matcher) const {
    if (!contains(std::array{"PreToolUse", "PostToolUse", "PermissionRequest"},
                  written_->claudesEvent(event)) ||
        matcher.empty() || matcher == "*" || written_->toolEvents.contains(event)) {
      return true;
    }
    std::vector<std::string> lost;
    bool keepsAny = false;
    const auto judge = [&](const std::string& name, bool isShown) {
      keepsAny = keepsAny || isShown;
      append(lost, isShown ? std::vector<std::string>() : std::vector{name});
    };
    for (const auto& [claudes, tool] : written_->tools) {
      if (matchesHook(matcher, tool.name)) {
        judge(claudes, caller_->tools.contains(claudes));
      }
    }
    keepsAny = keepsAny || (!caller_->patchTool.empty() && matchesHook(matcher, caller_->patchTool));
    if (matcher.find("mcp_") != std::string::npos) {
      judge("MCP tools", caller_->namesServers && matcher.find("mcp__plugin_") == std::string::npos);
    }
    if (!keepsAny || !lost.empty()) {
      omit(fmt::format("{} for {}", event, keepsAny ? join(lost, ", ") : matcher),
           "it shows a hook no such tool");
    }
    return keepsAny;
  }

  /// What the agent itself needs to know of the handler.
  Json keysOf(const Json& handler) const {
    Json kept = isOwn() ? handler : Json::object();
    for (const std::string& key : caller_->handlerKeys) {
      if (!isOwn() && handler.contains(key)) {
        kept[key] = handler.at(key);
      }
    }
    if (const Json timeout = firstTimeoutOf(handler); !isOwn() && timeout.is_number()) {
      kept["timeout"] = std::max<std::int64_t>(
          1, timeout.get<std::int64_t>() * caller_->timeoutsPerSecond / written_->timeoutsPerSecond);
    }
    // The launcher sees to these. Without consent it says nothing, which the agent would take for a failure.
    kept.erase("failClosed");
    kept.erase("cwd");
    if (!caller_->isFlat) {
      kept["type"] = "command";
    }
    return kept;
  }

  static Json firstTimeoutOf(const Json& handler) {
    return handler.value("timeout", handler.value("timeoutSec", Json()));
  }

  void add(const std::string& name, const std::string& event, const std::string& matcher,
           const Json& handler) {
    const std::string ownEvent = caller_ == nullptr ? ""
                                 : isOwn()          ? event
                                                    : caller_->ownEvent(written_->claudesEvent(event));
    const std::string objection = caller_ == nullptr ? "it takes no hooks"
                                  : ownEvent.empty() ? "it has no such event"
                                                     : objectionTo(handler);
    if (!objection.empty()) {
      omit(event, objection);
      return;
    }
    if (!isOwn() && !keepsTools(event, matcher)) {
      return;
    }
    Json facts = {{"dialect", written_->key},
                  {"env", handler.value("env", Json()).is_object() ? handler.at("env") : Json::object()}};
    for (const auto& [variable, value] : optionVariablesOf(renderer_, true)) {
      facts["env"][variable] = value;
    }
    if (written_->startsInPlugin) {
      const std::string folder = handler.value("cwd", Json()).is_string() ? handler.value("cwd", "") : ".";
      facts["cwd"] =
          (folder.starts_with('$') || folder.starts_with('/') ? "" : "${CLAUDE_PLUGIN_ROOT}/") + folder;
    }
    if (handler.value("failClosed", Json()) == true ||
        (written_->failsClosed && !isOwn() && written_->claudesEvent(event) == "PreToolUse")) {
      facts["failsClosed"] = true;
    }
    if (!isOwn()) {
      facts["translate"] = {{"caller", agent_.key},
                            {"event", event},
                            {"matcher", matcher},
                            {"async", handler.value("async", Json()) == true}};
    }
    Json guarded = handler;
    launcher_.guardHandler(name, guarded, agent_.hooks.windowsKey, compactJson(facts));
    Json entry = keysOf(guarded);
    for (const std::string& key : {std::string("command"), agent_.hooks.windowsKey}) {
      if (!key.empty()) {
        entry[key] = guarded.at(key);
      }
    }
    if (!(isOwn() ? written_ : caller_)->isFlat) {
      entry = {{"hooks", Json::array({entry})}};
    }
    // A translated matcher is the launcher's to judge, so the entry stays the same when an upgrade changes
    // it.
    if (isOwn() && !matcher.empty()) {
      entry["matcher"] = matcher;
    }
    entries_.push_back({agent_.key, ownEvent, compactJson(entry)});
  }

  Renderer& renderer_;
  const Agent& agent_;
  LauncherEntries launcher_;
  const HookDialect* caller_ = findDialect(agent_.key);
  const HookDialect* written_ = nullptr;
  std::vector<AgentEntry> entries_;
};

}  // namespace

std::vector<AgentEntry> renderHookEntries(Renderer& renderer, const Agent& agent,
                                          const std::string& definition, LauncherEntries entries) {
  return EntryRenderer(renderer, agent, std::move(entries)).run(Json::parse(definition));
}

}  // namespace skills
