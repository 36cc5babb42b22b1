#include "client/parts/hooks/launcher_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "client/parts/lock_values.hpp"
#include "client/parts/options.hpp"
#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

/// The result needs no quotes in any shell.
std::string wordOf(std::string_view text) {
  return replaceAll(percentEncode(text), "%2F", "/");
}

std::string siteWords(const std::string& site, bool isGlobal) {
  return (isGlobal ? "-g " : "") + wordOf(site) + " ";
}

std::string windowsLine(std::string_view key, const std::string& words) {
  return lineCallingUs("run " + words, key);
}

/// Claude Code fills in a plugin's options only in the entry, so they reach the launcher as variables.
std::string withOptionsAsVariables(std::string_view text, McpServer::Pairs& variables) {
  constexpr std::string_view prefix = "user_config.";
  return replaceVariables(text, [&](const VariableUse& use) {
    if (!use.name.starts_with(prefix)) {
      return std::string(use.text);
    }
    const std::string name = optionVariable(use.name.substr(prefix.size()));
    addOnce(variables, {name, std::string(use.text)});
    return "${" + name + "}";
  });
}

bool isCommandHandler(const Json& handler) {
  return handler.is_object() && handler.value("type", Json("command")) == "command" &&
         handler.value("command", Json()).is_string();
}

bool isGuardedHandler(const Json& handler) {
  const std::string lineStart = lineCallingUs("run ");
  if (!isCommandHandler(handler) || !handler.at("command").get<std::string>().starts_with(lineStart)) {
    return false;
  }
  const std::string words = handler.at("command").get<std::string>().substr(lineStart.size());
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains(std::string_view(" /%-._~"), letter);
  };
  for (const char* key : {"commandWindows", "powershell", "bash", "args", "env"}) {
    if (handler.contains(key) && handler.at(key) != Json(windowsLine(key, words))) {
      return false;
    }
  }
  return std::ranges::all_of(words, isPlain);
}

}  // namespace

std::string lineCallingUs(std::string_view words, std::string_view windowsKey) {
  if (windowsKey.empty()) {
    return fmt::format("{} || exit 0; exec skills {}", shellTestOfUs, words);
  }
  if (windowsKey == "powershell") {
    return fmt::format(
        "if (\"$(try {{ skills run --ready 2>$null }} catch {{}})\" -ne 'ready') {{ exit 0 }}; "
        "skills {}; exit $LASTEXITCODE",
        words);
  }
  // Codex may hand its line to either cmd.exe or PowerShell.
  return fmt::format(R"(cmd /d /c "skills run --ready >nul 2>nul || exit 0 & skills {}")", words);
}

std::string LauncherEntries::lineFor(const std::string& name, const Json& handler, std::string_view facts) {
  McpServer::Pairs options;  // A hook gets these from its agent already.
  const std::string command = withOptionsAsVariables(handler.at("command").get<std::string>(), options);
  Json launch = {{"line", command},
                 {"shell", handler.value("shell", Json()) == "powershell" ? "pwsh" : "bash"}};
  if (const Json arguments = handler.value("args", Json()); arguments.is_array()) {
    launch = {{"arguments", Json::array({command})}};
    for (const Json& each : arguments) {
      launch["arguments"].push_back(
          withOptionsAsVariables(each.is_string() ? each.get<std::string>() : compactJson(each), options));
    }
  }
  setUnlessEmpty(launch, "root", root);
  if (const Json windows = handler.value("commandWindows", Json()); windows.is_string()) {
    launch["windows"] = withOptionsAsVariables(windows.get<std::string>(), options);
  }
  for (const auto& [variable, value] : variables) {
    launch["env"][variable] = value;
  }
  launch.merge_patch(Json::parse(facts));
  addOnce(launches, {site, wordOf(name), compactJson(launch)});
  return lineCallingUs("run " + siteWords(site, isGlobal) + wordOf(name));
}

void LauncherEntries::guardHandler(const std::string& name, Json& handler, std::string_view windowsKey,
                                   std::string_view facts) {
  handler["command"] = lineFor(name, handler, facts);
  for (const char* key : {"args", "shell", "commandWindows", "powershell", "bash", "env"}) {
    handler.erase(key);
  }
  if (!windowsKey.empty()) {
    handler[std::string(windowsKey)] = windowsLine(windowsKey, siteWords(site, isGlobal) + wordOf(name));
  }
}

bool LauncherEntries::guardEvents(Json& events, const std::string& prefix, bool keepsOthers) {
  bool hasOthers = !events.is_object();
  Json guarded = Json::object();
  for (const auto& [event, groups] : events.items()) {
    std::size_t position = 0;
    for (Json group : groups) {
      if (!group.is_object() || !group.value("hooks", Json()).is_array()) {
        hasOthers = true;
        continue;
      }
      for (Json handler : std::exchange(group["hooks"], Json::array())) {
        const std::string name = fmt::format("{}{}/{}", prefix, event, position++);
        const bool isCommand = isCommandHandler(handler);
        hasOthers = hasOthers || !isCommand;
        if (isCommand) {
          guardHandler(name, handler);
        }
        if (isCommand || keepsOthers) {
          group["hooks"].push_back(std::move(handler));
        }
      }
      if (!group["hooks"].empty()) {
        guarded[event].push_back(std::move(group));
      }
    }
  }
  events = std::move(guarded);
  return hasOthers;
}

std::string LauncherEntries::programShim(std::string_view realFolder) {
  addOnce(launches, {site, "bin", compactJson({{"line", "true"}, {"shell", "bash"}})});
  return fmt::format(R"sh(#!/bin/sh
(cd "${{0%/*}}" && CLAUDE_PROJECT_DIR= skills run --server {} bin </dev/null) || exit 126
exec "${{0%/*}}/../{}/${{0##*/}}" "$@"
)sh",
                     wordOf(site), realFolder);
}

McpServer LauncherEntries::guardServer(const std::string& name, McpServer server) {
  McpServer::Pairs handed;
  for (const VariableReference& reference : referencesIn(server)) {
    const auto isKnown = [&](const auto& each) { return each.first == reference.name; };
    if (!reference.name.empty() && !reference.isFolder() && std::ranges::none_of(handed, isKnown)) {
      handed.emplace_back(reference.name, "${" + reference.name + (reference.fallback ? ":-}" : "}"));
    }
  }
  for (std::string* value : valuesOf(server)) {
    *value = withOptionsAsVariables(*value, handed);
  }
  Json launch = {{"arguments", Json::array({server.command})}, {"cwd", server.workingFolder}};
  for (const std::string& argument : server.arguments) {
    launch["arguments"].push_back(argument);
  }
  for (const auto& [variable, value] : server.environment) {
    launch["env"][variable] = value;
  }
  addOnce(launches, {site, wordOf(name), compactJson(launch)});
  return {.name = server.name,
          .command = "skills",
          .arguments = {"run", "--server", wordOf(site), wordOf(name)},
          .environment = std::move(handed),
          .otherKeys = std::move(server.otherKeys)};
}

bool isGuardedGroup(const Json& group) {
  if (group.is_object() && !group.contains("hooks")) {
    return isGuardedHandler(group);
  }
  return group.is_object() && !group.contains("command") && group.value("hooks", Json()).is_array() &&
         std::ranges::all_of(group.at("hooks"), isGuardedHandler);
}

bool areGuardedEvents(const Json& events) {
  return events.is_object() && std::ranges::all_of(events, [](const Json& groups) {
           return groups.is_array() && std::ranges::all_of(groups, isGuardedGroup);
         });
}

bool isGuardedHooksFile(std::string_view text) {
  Json document = Json::parse(text, nullptr, false);
  if (!document.is_object()) {
    return false;
  }
  document.erase("description");
  document.erase("$schema");
  return document.size() == 1 && areGuardedEvents(document.value("hooks", Json()));
}

bool mentionsSite(std::string_view entry, const std::string& site, bool isGlobal) {
  return entry.find("skills run " + siteWords(site, isGlobal)) != std::string_view::npos;
}

}  // namespace skills
