#include "client/parts/hooks/hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/agents/agent_settings.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/hooks/agent_entries.hpp"
#include "client/parts/hooks/dialect.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "client/parts/hooks/triggers.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/options.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "registry-schema/skill_edits.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A frontmatter is read as text, but the agent wants these two keys as a number and a truth value.
void restoreTypes(Json& value) {
  for (const auto& [key, member] : value.items()) {
    if (member.is_structured()) {
      restoreTypes(member);
    } else if (key == "timeout" || key == "once" || key == "async" || key == "asyncRewake") {
      const Json typed = Json::parse(member.get<std::string>(), nullptr, false);
      member = typed.is_number() || typed.is_boolean() ? typed : member;
    }
  }
}

/// Each object below `value` that has a "command", such as a monitor or a status line.
void guardCommands(LauncherEntries& entries, Json& value, const std::string& name) {
  if (value.is_object() && value.value("command", Json()).is_string()) {
    entries.guardHandler(name, value);
  } else if (value.is_structured()) {
    for (const auto& [key, member] : value.items()) {
      guardCommands(entries, member, name + "/" + key);
    }
  }
}

void guardLanguageServers(LauncherEntries& entries, Json& servers) {
  for (const auto& [name, entry] : servers.items()) {
    if (compactJson(entry).find(pluginRootVariable) == std::string::npos) {
      continue;  // It needs none of the plugin's files.
    }
    const Json start = {{"command", entry.value("command", Json())},
                        {"args", entry.value("args", Json::array())},
                        {"env", entry.value("env", Json::object())}};
    const McpServer call = entries.guardServer("lsp/" + name, readMcpServers({{"lsp", start}}).front());
    entry["command"] = call.command;
    entry["args"] = call.arguments;
    entry.erase("env");
    for (const auto& [variable, value] : call.environment) {
      entry["env"][variable] = value;
    }
  }
}

/// A program can load other files of its plugin, which git can change. So a shim takes its place, unless the
/// plugin names its programs by path, and may hand them to an interpreter.
void guardPrograms(LauncherEntries& entries, FileTree& running, const FileTree& whole) {
  FileTree programs;
  std::ranges::copy_if(running, std::inserter(programs, programs.end()),
                       [](const auto& file) { return file.first.text().starts_with("bin/"); });
  const auto isCommand = [](const auto& file) {
    return file.second.executable && file.first.depth() == 2 && !contains(file.first.fileName(), '.');
  };
  const auto isInTheWay = [&](const auto& file) {
    if (file.first.depth() == 1 && file.first.text().ends_with(".md")) {
      return false;  // It is written for people.
    }
    const std::string text = file.second.content.bytes();
    return file.first.isWithin(RelativePath::require(realProgramsFolder)) ||
           std::ranges::any_of(programs, [&](const auto& program) {
             return program.first != file.first && text.find("/" + program.first.text()) != std::string::npos;
           });
  };
  if (std::ranges::none_of(programs, isCommand) || std::ranges::any_of(whole, isInTheWay)) {
    return;
  }
  for (const auto& program : programs) {
    running[RelativePath::require(realProgramsFolder + program.first.text().substr(3))] = program.second;
    if (isCommand(program)) {
      running[program.first] = {Blob(entries.programShim(realProgramsFolder)), true};
    }
  }
}

/// All that a plugin has an agent run by itself, but for MCP servers: hooks, LSP servers, monitors and
/// `bin/`. Most of it lies in the files of other parts.
class Hooks : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Hooks; }
  std::string label(const Part& /*part*/) const override { return "hooks"; }
  const char* lockKey() const override { return "hooks"; }

  std::vector<std::string> agentsOf(const LockedPlugin& plugin, const Part& hooks) const override {
    return filtered(plugin.agents, [&](const std::string& key) {
      return requireAgent(key).loadsPlugins || !plugin.isIntact() || plugin.outputOf(hooks).form(key);
    });
  }

  std::vector<std::string> describeRuns(const LockedPlugin& plugin, const Part& hooks) const override {
    return describeHooks(plugin.outputOf(hooks).runnable.value_or(Runnable()).definition);
  }

  Json toLock(const LockedPlugin& /*plugin*/, const Part& hooks) const override {
    Json json = Json::object();
    setUnlessEmpty(json, "disabled", hooks.disabled);
    setUnlessEmpty(json, "except", hooks.offEvents);
    return json;
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    if (name != "all") {
      json.fail(R"(must be named "all")");
    }
    return {.kind = kind(),
            .name = name,
            .disabled = json.stringsAt("disabled"),
            .offEvents = json.stringsAt("except")};
  }

  /// Only rendering shows whether there are any.
  std::vector<Part> read(PartReading& reading) const override {
    load(reading);
    const Part* before = reading.installed.hooks();
    return {before == nullptr ? Part{.kind = kind(), .name = "all"} : *before};
  }

  void load(PartLoading& loading) const override { loading.files.parts[{kind(), "all"}] = {}; }

  void render(Renderer& renderer, const Part& hooks) const override {
    std::string definition = renderer.files.split.hooks;
    if (!renderer.plugin.isIntact() && !renderer.frontmatterHooks.empty()) {
      Json all;
      for (const auto& [file, taken] : renderer.frontmatterHooks) {
        all["frontmatter"][file] = Json::parse(taken);
      }
      definition = compactJson(all);
    }
    if (definition.empty()) {
      return;
    }
    PartOutput& output = renderer.outputOf(hooks);
    if (!renderer.plugin.options.empty()) {
      Json all = Json::parse(definition);
      all["options"] = renderer.plugin.options;
      definition = compactJson(all);
    }
    output.runnable = {renderer.hooksContent, definition, renderer.runsHooks};
    for (const std::string& agent : looseAgents(renderer.plugin, renderer.plugin.agents)) {
      const auto entries =
          renderHookEntries(renderer, requireAgent(agent), definition,
                            {renderer.sharedFolder(), renderer.scope.isGlobal(), output.launches});
      append(output.entries, entries);
      if (!entries.empty()) {
        output.forms[agent] = digestOfEntries(entries, agent);
      }
    }
    if (!renderer.plugin.wantsHooks) {
      output.entries.clear();
      output.launches.clear();
    }
  }

  bool isUsed(const LockedPlugin& plugin, const Part& hooks) const override {
    if (plugin.isIntact()) {
      return plugin.outputOf(hooks).runnable || plugin.outputs.origin == Outputs::Origin::Noted;
    }
    return std::ranges::any_of(plugin.parts,
                               [&](const Part& part) { return plugin.outputOf(part).hasHooks; });
  }

  void layOut(const LockedPlugin& plugin, const Part& hooks, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    if (plugin.wantsHooks) {
      layOutEntries(plugin, hooks, scope, environment, installation);
    }
  }
};

bool hasHooksOff(const LockedPlugin& plugin) {
  return plugin.hooks() != nullptr && isOffAlone(plugin, *plugin.hooks());
}

/// Takes out of `events` those that Claude Code is to do without. Returns whether there were any.
bool dropOffEvents(Json& events, const LockedPlugin& plugin) {
  const std::size_t before = events.size();
  if (hasHooksOff(plugin)) {
    events = Json::object();
  } else if (plugin.hooks() != nullptr && events.is_object()) {
    for (const std::string& event : plugin.hooks()->offEvents) {
      events.erase(event);
    }
  }
  return events.size() < before;
}

TreeFile withHooksKey(const TreeFile& stripped, const Json& events) {
  return events.empty()
             ? stripped
             : TreeFile{Blob(withFrontmatterKey(stripped.content.bytes(), "hooks", compactJson(events))),
                        stripped.executable};
}

/// A hooks file or a Markdown file as published, less the hooks that are off.
TreeFile withoutOffEvents(const RelativePath& path, const TreeFile& file, const LockedPlugin& plugin) {
  if (plugin.hooks() == nullptr || (plugin.hooks()->offEvents.empty() && !hasHooksOff(plugin))) {
    return file;
  }
  if (path.text() == "hooks/hooks.json") {
    Json document = parseEditedJson(file.content.bytes(), {path.text()});
    return document.contains("hooks") && dropOffEvents(document["hooks"], plugin)
               ? TreeFile{Blob(prettyJson(document))}
               : file;
  }
  const auto stripped =
      path.text().ends_with(".md") ? stripFrontmatter(file, {"hooks"}, path.text()) : std::nullopt;
  Json events = stripped ? Json::parse(stripped->taken).value("hooks", Json()) : Json();
  if (!stripped || !dropOffEvents(events, plugin)) {
    return file;
  }
  restoreTypes(events);
  return withHooksKey(stripped->file, events);
}

std::vector<Launch>& launchesOfHooks(Renderer& renderer) {
  return renderer.outputOf(*renderer.plugin.hooks()).launches;
}

/// Gives Claude Code the hooks of a plugin that has only another agent's. That takes the launcher, and so a
/// project.
void addTranslatedHooks(Renderer& renderer, const std::string& site, FileTree& files) {
  const std::string& definition = renderer.files.split.hooks;
  const LockedPlugin& plugin = renderer.plugin;
  const Json found = definition.empty() ? Json::object() : Json::parse(definition);
  if (!found.contains("native") || found.contains("hooks") ||
      looseAgents(plugin, plugin.agents) == plugin.agents) {
    return;
  }
  const Agent& claude = requireAgent(claudesDialect);
  if (!renderer.scope.isProject()) {
    renderer.result.omissions.push_back(
        {claude.key, "hooks", "it takes another agent's hooks only in a project"});
    return;
  }
  std::vector<Launch> unused;
  Json events;
  for (const AgentEntry& entry :
       renderHookEntries(renderer, claude, definition,
                         {site, false, renderer.guardsHooks() ? launchesOfHooks(renderer) : unused})) {
    events[entry.name].push_back(Json::parse(entry.value));
  }
  if (!events.empty() && renderer.guardsHooks()) {
    files[RelativePath::require("hooks/hooks.json")] = {Blob(prettyJson({{"hooks", events}}))};
  }
}

}  // namespace

bool isProgram(const RelativePath& path) {
  return lowerAscii(path.text()).starts_with("bin/");
}

std::vector<std::string> eventsOf(const LockedPlugin& plugin) {
  const auto& runnable = plugin.outputOf(*plugin.hooks()).runnable;
  const Json definition = runnable ? Json::parse(runnable->definition) : Json::object();
  std::vector<std::string> events = plugin.hooks()->offEvents;
  const auto add = [&](const Json& byEvent) {
    for (const auto& each : byEvent.items()) {
      addOnce(events, each.key());
    }
  };
  add(memberAt(definition, {"hooks", "hooks"}));
  for (const Json& taken : memberAt(definition, {"frontmatter"})) {
    add(memberAt(taken, {"hooks"}));
  }
  std::ranges::for_each(memberAt(definition, {"native"}), add);
  return events;
}

Digest hooksContentOf(const LockedPlugin& plugin, const Scope& scope) {
  // A link shows the user's own working copy, whatever that holds by now.
  if (plugin.link && !scope.isProject()) {
    return Digest::of("hooks behind a link to " + plugin.id);
  }
  std::string text = "hooks\n";
  for (const Part& part : plugin.parts) {
    if (plugin.isIntact() ? part.isPluginFolder() : !part.needsConsent()) {
      text += part.source.value_or(Digest()).hex() + "\n";
    }
  }
  return Digest::of(plugin.options.empty() ? text : text + compactJson(plugin.options));
}

bool coversHooks(const LockedPlugin& agreed, const LockedPlugin& wanted) {
  if (!agreed.runsHooks() || agreed.isIntact() || wanted.isIntact() || agreed.patch != wanted.patch) {
    return false;
  }
  const bool isSameRelease =
      agreed.pin == wanted.pin && !(agreed.pin.commit.empty() && agreed.pin.digest.empty());
  const auto isKnown = [&](const Part& part) {
    const Part* old = agreed.find(part.kind, part.name);
    return part.needsConsent() || (old != nullptr && part.source && old->source == part.source);
  };
  const std::vector<std::string> known = hookParts().describeRuns(agreed, *agreed.hooks());
  return (isSameRelease || std::ranges::all_of(wanted.parts, isKnown)) &&
         std::ranges::all_of(hookParts().describeRuns(wanted, *wanted.hooks()),
                             [&](const std::string& line) { return contains(known, line); });
}

TreeFile withGuardedHooks(Renderer& renderer, const TreeFile& stripped, const Json& hooks,
                          const std::string& site, const std::string& prefix, const std::string& root) {
  Json events = hooks;
  dropOffEvents(events, renderer.plugin);
  if (events.is_structured()) {
    restoreTypes(events);
  }
  if (LauncherEntries{site, false, launchesOfHooks(renderer), root}.guardEvents(events, prefix, false)) {
    addOnce(renderer.result.warnings,
            printableLine(
                fmt::format("a hook in the frontmatter of {}/{} is left out: it is no command, so nothing "
                            "could keep git from carrying it to others; -g installs it",
                            site, prefix)));
  }
  return withHooksKey(stripped, events);
}

void renderFrontmatterHooks(Renderer& renderer, const Part& part, FileTree files, const RelativePath& file,
                            const std::string& site) {
  PartOutput& output = renderer.outputOf(part);
  const std::string name = part.isSkill() ? part.name + "/" + file.text() : "commands/" + part.name;
  const auto startsAtRoot = [](const OutsidePath& path) {
    return path.target && path.mention.find(pluginRootVariable) != std::string::npos;
  };
  const auto found = files.find(file);
  if (const auto stripped =
          found == files.end() ? std::nullopt : stripFrontmatter(found->second, {"hooks"}, name)) {
    output.hasHooks = true;
    renderer.frontmatterHooks[name] = stripped->taken;
    if (renderer.runsHooks && !renderer.scope.isProject()) {
      found->second = withoutOffEvents(file, found->second, renderer.plugin);
      output.agreedForm = renderer.store(files);
    }
    found->second =
        renderer.guardsHooks()
            ? withGuardedHooks(renderer, stripped->file, Json::parse(stripped->taken).value("hooks", Json()),
                               site, "",
                               std::ranges::any_of(renderer.publishedOf(part).outside, startsAtRoot)
                                   ? renderer.sharedFolder()
                                   : "")
            : stripped->file;
  }
  output.forms[PartOutput::plain] = renderer.store(std::move(files));
}

FileTree withoutNestedTriggers(Renderer& renderer, const FileTree& files) {
  const std::vector<RunningFile> running = findRunningFiles(files, LoadedAs::Folder);
  if (running.empty()) {
    return files;
  }
  addOnce(renderer.result.warnings,
          printableLine(fmt::format(
              "what these would have Claude Code run when it works in their folder is left out: {}",
              foldedList(mapped(running, [](const RunningFile& file) { return file.path.text(); }), 5))));
  return withoutTriggers(files, LoadedAs::Folder);
}

RunningHalf runningHalfOf(Renderer& renderer, const std::string& site) {
  if (hasHooksOff(renderer.plugin)) {
    return {};
  }
  RunningHalf half{.personal = renderer.files.split.running};
  for (auto& [path, file] : half.personal) {
    file = withoutOffEvents(path, file, renderer.plugin);
  }
  addTranslatedHooks(renderer, site, half.guarded);
  if (!renderer.scope.isProject() || half.personal.empty()) {
    return half;
  }
  // The plain form has these, with calls of the launcher.
  std::erase_if(half.personal,
                [&](const auto& file) { return renderer.files.split.quiet.contains(file.first); });
  if (!renderer.guardsHooks()) {
    return half;
  }
  LauncherEntries entries{site, false, launchesOfHooks(renderer), {}, optionVariablesOf(renderer, false)};
  for (auto& [path, file] : half.personal) {
    if (isProgram(path)) {
      continue;
    }
    Json document = Json::parse(file.content.bytes());
    if (path.text() == ".lsp.json") {
      guardLanguageServers(entries, document);
    } else if (path.text() != "hooks/hooks.json") {
      guardCommands(entries, document, path.text());
    } else if (document.contains("hooks")) {
      entries.guardEvents(document["hooks"], "", true);
    }
    file = {Blob(prettyJson(document))};
  }
  if (const auto hooks = half.personal.find(RelativePath::require("hooks/hooks.json"));
      hooks != half.personal.end() && isGuardedHooksFile(hooks->second.content.bytes())) {
    half.guarded.insert(half.personal.extract(hooks));
  }
  guardPrograms(entries, half.personal, renderer.files.whole);
  return half;
}

const PartKind& hookParts() {
  static const Hooks kind;
  return kind;
}

}  // namespace skills
