#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/files.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Why another agent would not run the handler as Claude Code does, or "".
std::string objectionTo(const Json& handler) {
  if (!handler.is_object() || handler.value("type", Json()) != "command" ||
      !handler.value("command", Json()).is_string()) {
    return "it runs only commands as hooks";
  }
  for (const auto& [key, value] : handler.items()) {
    if (!contains(std::array{"type", "command", "timeout", "statusMessage", "async"}, key) &&
        !(key == "shell" && value == "bash")) {
      return fmt::format("it does not know `{}`", printableLine(key));
    }
  }
  return handler.at("command").get<std::string>().find("${user_config") == std::string::npos
             ? ""
             : "it does not know a plugin's options";
}

struct HookGroup {
  std::string event;
  Json group;
};

/// What the agent can take as it is. Adds the rest to `omissions`.
std::vector<HookGroup> groupsFor(const Agent& agent, const Part& hooks, std::vector<Omission>& omissions) {
  std::vector<HookGroup> groups;
  const Json definition = Json::parse(hooks.definition);
  const Json events = definition.value(Json::json_pointer("/hooks/hooks"), Json::object());
  for (const auto& [event, list] : events.items()) {
    for (const Json& published : list) {
      Json group = Json::object();
      // Copilot drops all of an event's hooks over an empty matcher.
      if (published.contains("matcher") && published.at("matcher") != Json("")) {
        group["matcher"] = published.at("matcher");
      }
      for (const Json& handler : published.contains("hooks") ? published.at("hooks") : Json::array()) {
        const std::string objection = agent.hooks.events.empty() ? "it does not take Claude Code's hooks"
                                      : contains(agent.hooks.events, event) ? objectionTo(handler)
                                                                            : "it has no such event";
        if (objection.empty()) {
          group["hooks"].push_back(handler);
        } else {
          omissions.push_back({agent.key, "hook " + printableLine(event), objection});
        }
      }
      if (group.contains("hooks")) {
        groups.push_back({event, std::move(group)});
      }
    }
  }
  return groups;
}

/// Sets the variables that Claude Code gives a plugin's hook, without a path of this machine.
std::string variablesFor(const std::string& name, const Scope& scope) {
  const std::string shared = shellQuote(sharedFolderOf(name));
  if (!scope.isProject()) {
    return fmt::format(R"(export CLAUDE_PROJECT_DIR="$PWD" CLAUDE_PLUGIN_ROOT="$HOME"/{}; )", shared);
  }
  const Path top = foldersUpToGitRoot(scope.root).back();
  return fmt::format(
      R"sh(export CLAUDE_PROJECT_DIR="$(git rev-parse --show-toplevel)"{}; export CLAUDE_PLUGIN_ROOT="$CLAUDE_PROJECT_DIR"/{}; )sh",
      top == scope.root ? "" : "/" + shellQuote(scope.root.relativeTo(top).string()), shared);
}

bool isThereAlready(const Setting& setting) {
  try {
    return findSetting(readFileIfExists(setting.file), setting) == SettingPresence::Same;
  } catch (const Error&) {
    return false;
  }
}

/// All that a plugin has an agent run by itself, but for MCP servers: hooks, LSP servers, monitors and
/// `bin/`.
class Hooks : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Hooks; }
  std::string label(const Part& /*part*/) const override { return "hooks"; }
  const char* lockKey() const override { return "hooks"; }

  std::vector<std::string> agentsOf(const LockedPlugin& plugin, const Part& hooks) const override {
    std::vector<Omission> ignored;
    return filtered(plugin.agents, [&](const std::string& key) {
      const Agent& agent = requireAgent(key);
      return agent.loadsPlugins || !plugin.isIntact() || !groupsFor(agent, hooks, ignored).empty();
    });
  }

  Json toLock(const LockedPlugin& plugin, const Part& hooks) const override {
    Json json = {{"runs", Json::parse(hooks.definition)}};
    writeSharedMembers(json, plugin, hooks);
    return json;
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    const JsonReader runs = json.at("runs");
    if (name != "all" || !runs.value().is_object()) {
      json.fail(R"(must be named "all", and hold an object)");
    }
    if (const auto hooks = runs.find("hooks")) {
      hooks->membersAt("hooks");
    }
    return withSharedMembers({.kind = kind(), .name = name, .definition = compactJson(runs.value())}, json);
  }

  std::vector<Part> read(PartReading& reading) const override {
    Part hooks{.kind = kind(), .name = "all"};
    if (reading.plugin.isIntact()) {
      hooks.definition = hooksDefinitionOf(reading.split);
    } else if (!reading.frontmatterHooks.empty()) {
      Json definition;
      for (const auto& [file, taken] : reading.frontmatterHooks) {
        definition["frontmatter"][file] = Json::parse(taken);
      }
      hooks.definition = compactJson(definition);
    }
    if (hooks.definition.empty()) {
      return {};
    }
    if (const Part* before = reading.installed.hooks()) {
      hooks.disabled = before->disabled;
    }
    for (const std::string& agent : looseAgents(reading.plugin, reading.plugin.agents)) {
      groupsFor(requireAgent(agent), hooks, reading.omissions);
    }
    return {hooks};
  }

  void restore(const LockedPlugin& /*plugin*/, const Package& /*package*/,
               FileStore& /*files*/) const override {}

  /// The other hooks lie in the files of other parts. An entry that came with a commit stays without consent.
  void layOut(const LockedPlugin& plugin, const Part& hooks, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    if (!plugin.isIntact() || !plugin.wantsHooks || plugin.files() == nullptr) {
      return;
    }
    const std::string& name = plugin.files()->name;
    std::vector<Omission> ignored;
    for (const std::string& key : plugin.agents) {
      AgentFiles files = requireAgent(key).hooks.files;
      files.global = replaceAll(files.global, "%", name);
      files.project = replaceAll(files.project, "%", name);
      auto setting = contains(hooks.disabled, key) ? std::nullopt : files.locate(scope, environment);
      if (!setting) {
        continue;
      }
      for (HookGroup& each : groupsFor(requireAgent(key), hooks, ignored)) {
        for (Json& handler : each.group["hooks"]) {
          handler["command"] = variablesFor(name, scope) + handler["command"].get<std::string>();
        }
        setting->label = "hook " + each.event;
        setting->shape = Setting::Shape::Element;
        setting->keys = {"hooks", each.event};
        setting->value = compactJson(each.group);
        if (hooks.approved || (!hooks.lapsed && isThereAlready(*setting))) {
          installation.settings.push_back(*setting);
        }
      }
    }
  }
};

}  // namespace

std::string hooksDefinitionOf(const SplitPlugin& split) {
  if (split.hooks.empty()) {
    return {};
  }
  // Prose and a new version number run nothing, so they leave consent as it is.
  FileTree runnable = split.running;
  runnable.insert(split.quiet.begin(), split.quiet.end());
  std::erase_if(runnable, [&](const auto& file) {
    const std::string& path = file.first.text();
    const bool isInert =
        path.ends_with(".md") ||
        (path.starts_with('.') && (path.ends_with("plugin.json") || path.ends_with("marketplace.json")));
    return isInert && !file.second.executable && split.hooks.find(file.first.fileName()) == std::string::npos;
  });
  Json definition = Json::parse(split.hooks);
  definition["files"] = treeDigest(runnable).text();
  return compactJson(definition);
}

const PartKind& hookParts() {
  static const Hooks kind;
  return kind;
}

}  // namespace skills
