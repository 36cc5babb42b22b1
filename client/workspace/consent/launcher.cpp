#include "client/workspace/consent/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "client/agents/destinations.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "client/parts/servers/server.hpp"
#include "client/workspace/consent/grant.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

/// The nearest folder that has the site, from where the agent started or now works.
Scope scopeWith(const std::string& site, const Environment& environment) {
  std::vector<Path> starts{environment.workingFolder};
  if (const auto project = environment.absolutePath("CLAUDE_PROJECT_DIR")) {
    // Claude Code's working folder follows its shell. Another agent may just have inherited the variable.
    starts.insert(site.starts_with(".claude/") ? starts.begin() : starts.end(), *project);
  }
  // In a worktree of its own making, it loads the main checkout's plugin before the worktree has one.
  if (const auto loaded = environment.absolutePath("CLAUDE_PLUGIN_ROOT");
      loaded && loaded->string().ends_with("/" + site)) {
    starts.push_back(*loaded);
  }
  for (const Path& start : starts) {
    for (const Path& folder : foldersUpToGitRoot(start)) {
      if (statusOf(folder / site).exists()) {
        return {Scope::Kind::Project, folder};
      }
    }
  }
  return requireProjectScope(environment);  // A server that needs no files has no folder.
}

void setPluginVariables(Environment& environment, const Scope& scope, const std::string& folder,
                        const Grant& grant) {
  const Path root = scope.root / folder;
  // Claude Code keeps a data folder of its own for a plugin that it loads.
  const auto inherited = environment.absolutePath("CLAUDE_PLUGIN_ROOT");
  const auto ownData = inherited && realPath(*inherited) == realPath(root)
                           ? environment.absolutePath("CLAUDE_PLUGIN_DATA")
                           : std::nullopt;
  const Path data = ownData.value_or(dataFolderOf(grant.dataName, environment));
  environment.variables["CLAUDE_PLUGIN_ROOT"] = root;
  environment.variables["CLAUDE_PLUGIN_DATA"] = data;
  environment.variables["CLAUDE_PROJECT_DIR"] = scope.isProject() ? scope.root : environment.workingFolder;
  // Python would write its caches into the plugin's folder, where a commit makes them a change.
  environment.variables.try_emplace("PYTHONPYCACHEPREFIX", (data / "pycache").string());
  try {
    createFolders(data);
  } catch (const Error&) {
    return;  // Most hooks never use it.
  }
}

std::string withVariables(std::string_view text, const Environment& environment) {
  return replaceReferences(text, [&](const VariableReference& reference) {
    const auto value =
        environment.variables.find(reference.isFolder() ? "CLAUDE_" + reference.name : reference.name);
    if (value != environment.variables.end() && !value->second.empty()) {
      return value->second;
    }
    return reference.name.empty() ? reference.text : reference.fallback.value_or("");
  });
}

/// Claude Code fills these in even between single quotes. A path that the shell could misread is left to it.
std::string withFoldersFilledIn(std::string_view line, bool isPosix, const Environment& environment) {
  return replaceVariables(line, [&](const VariableUse& use) {
    const auto value = use.name.starts_with("CLAUDE_PLUGIN_") && !use.name.starts_with("CLAUDE_PLUGIN_OPTION")
                           ? environment.get(use.name)
                           : std::nullopt;
    if (value && shellQuote(*value) != *value && isPosix &&
        line.find_first_of("\"'`\\") == std::string_view::npos) {
      return fmt::format("\"{}\"",
                         use.text);  // A project's path has a space more often than its author's had.
    }
    return value && shellQuote(*value) == *value ? *value : std::string(use.text);
  });
}

std::vector<std::string> commandOf(const Json& launch, const Environment& environment) {
  if (platform.name == "windows" && launch.contains("windows")) {
    return {"powershell", "-NoProfile", "-Command", withVariables(launch.value("windows", ""), environment)};
  }
  if (!launch.contains("line")) {
    return mapped(launch.at("arguments"),
                  [&](const Json& each) { return withVariables(each.get<std::string>(), environment); });
  }
  const std::string shell = launch.at("shell");
  return {shell != "bash" || findProgram(shell, environment) ? shell : "sh", "-c",
          withFoldersFilledIn(launch.value("line", ""), shell == "bash", environment)};
}

}  // namespace

PreparedLaunch prepareLaunch(Session& session, const std::string& site, const std::string& name,
                             bool isGlobal) {
  const Scope scope = isGlobal ? globalScope(session.environment)
                               : scopeWith(RelativePath::require(site).text(), session.environment);
  session.useScope({scope, session.environment, {}});
  const Grant grant = requireGrant(session, scope, site, name);
  const Json launch = Json::parse(grant.commands.at(name).launch);

  PreparedLaunch prepared{{.environment = session.environment}};
  Environment& environment = prepared.process.environment;
  setPluginVariables(environment, scope, launch.value("root", site), grant);
  // Hooks tell their agent by these names, so a hook gets only those of the agent that it was written for.
  const HookDialect* written =
      launch.contains("dialect") ? findDialect(launch.value("dialect", "")) : nullptr;
  for (const std::string ending : {"PLUGIN_ROOT", "PLUGIN_DATA", "PROJECT_DIR"}) {
    const std::string value = environment.variables.at("CLAUDE_" + ending);
    environment.variables[(written == nullptr ? "CLAUDE" : written->variables) + "_" + ending] = value;
    if (ending.starts_with("PLUGIN")) {
      environment.variables[ending] = value;
    }
  }
  const Environment given = environment;
  const Json variables = launch.value("env", Json::object());
  for (const auto& [variable, value] : variables.items()) {
    environment.variables[variable] =
        withVariables(value.is_string() ? value.get<std::string>() : compactJson(value), given);
  }
  // A server's own variables are for it, and not for its command line.
  prepared.process.arguments = commandOf(launch, grant.commands.at(name).isHook ? environment : given);
  if (const std::string folder = launch.value("cwd", ""); !folder.empty()) {
    environment.workingFolder = given.resolve(withVariables(folder, given));
  }
  if (const Json hook = launch.value("translate", Json()); written != nullptr && hook.is_object()) {
    if (const HookDialect* caller = findDialect(hook.value("caller", ""))) {
      prepared.translation.emplace(HookTranslation{*caller, *written, hook.value("event", ""),
                                                   hook.value("matcher", ""), given.workingFolder,
                                                   hook.value("async", false)});
    }
  }
  prepared.failsClosed = launch.value("failsClosed", false);
  return prepared;
}

bool usesLauncher(const LockedPlugin& plugin) {
  return plugin.needsConsent() && std::ranges::any_of(plugin.parts, [&](const Part& part) {
           return plugin.outputOf(part).isAgreed() && !plugin.outputOf(part).launches.empty();
         });
}

std::optional<Error> findLauncherFault(const Environment& environment) {
  // npx and npm's scripts put these on the PATH for one command, and an agent will not have them.
  std::vector<std::string> lasting;
  const std::string searchPath = environment.get("PATH").value_or("");
  for (const std::string_view folder : split(searchPath, platform.searchPathSeparator)) {
    if (!contains(Path(folder).parts(), "node_modules")) {
      lasting.emplace_back(folder);
    }
  }
  Environment agents = environment;
  agents.variables["PATH"] = join(lasting, std::string(1, platform.searchPathSeparator));
  const std::string consequence =
      "so agents will not start the hooks and servers that go through `skills run`";
  const auto program = findProgram("skills", agents);
  if (!program) {
    return Error(ExitCode::Refused, "`skills` is not on the PATH, " + consequence,
                 "install this program in a folder of the PATH, and not only through npx");
  }
  agents.variables["DO_NOT_TRACK"] = "1";
  const ProcessResult answer = runProcess({.arguments = {program->string(), "run", "--ready"},
                                           .environment = agents,
                                           .timeout = std::chrono::seconds(10),
                                           .detachFromTerminal = true});
  if (trim(answer.output) == launcherReady) {
    return std::nullopt;
  }
  return Error(ExitCode::Refused,
               fmt::format("{} is another program, or an older version, {}", environment.display(*program),
                           consequence),
               "remove it, or put the folder of this program before it on the PATH");
}

}  // namespace skills
