#include "client/agents/loading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/model/plan.hpp"
#include "client/settings/syntax.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Status = SeenSkill::Status;

/// Returns whether they turn it off, or keep it to explicit calls. They have no say in a plugin's parts.
bool applySettings(SeenSkill& entry, const Path& file, const AgentSettings& settings,
                   const Environment& environment) {
  if (!entry.plugin.empty()) {
    return false;
  }
  entry.isNamedOnly = settings.valueAt({"skillOverrides", entry.name}) == "name-only";
  const auto switched = settings.switchOf(entry.name, file);
  if (switched) {
    entry.status = switched->manualOnly ? Status::Manual : Status::Disabled;
    entry.reason = fmt::format("{} in {}", switched->manualOnly ? "kept to explicit calls" : "switched off",
                               printableLine(environment.display(switched->file)));
  }
  return switched.has_value();
}

/// Judges skills for one agent, in the order in which they win.
class SkillJudge {
 public:
  SkillJudge(const Agent& agent, const AgentSettings& settings, const Environment& environment)
      : agent_(agent), settings_(settings), environment_(environment) {}

  /// Empty for a file that this agent has already seen by another path.
  std::optional<SeenSkill> judge(const SkillOnDisk& found, const Path& root, bool global) {
    const SkillFacts& facts = *found.facts;
    const Path folder = found.file.parent();
    SeenSkill skill =
        entryOf(agent_, Part::Kind::Skill, printableLine(folder.fileName()), facts, found.qualifier);
    skill.path = folder;
    skill.root = root;
    skill.plugin = found.plugin == nullptr ? "" : found.plugin->id;
    skill.global = global;
    skill.status = Status::Loaded;
    skill.reason = refusalOf(found);
    const bool skipped = found.isLink && agent_.skipsLinkedFiles;
    if (!seenFiles_.insert(skipped ? found.file.string() : found.realFile.string()).second) {
      return std::nullopt;
    }
    if (!skill.reason.empty()) {
      skill.status = Status::Unloadable;
    } else if (found.plugin != nullptr && !found.plugin->loads()) {
      const std::string& winner = found.plugin->blockedBy;
      skill.status = winner.empty() ? Status::Disabled : Status::Shadowed;
      skill.reason = winner.empty() ? "off with its plugin, " + found.plugin->id
                                    : winner + " has the name of its plugin and wins";
    } else if (!settleClash(skill) && !applySwitches(skill, found)) {
      skill.reason = limitOf(skill, facts);
    }
    return skill;
  }

 private:
  std::string refusalOf(const SkillOnDisk& found) const {
    if (found.file.fileName() != skillFileName) {
      return fmt::format("its file is named {}, not {}", found.file.fileName(), skillFileName);
    }
    if (found.isLink && agent_.skipsLinkedFiles) {
      return "its SKILL.md is a link; link the folder instead";
    }
    const LoadRefusal* refusal =
        findIf(found.facts->refusals, [&](const LoadRefusal& each) { return each.agent == agent_.key; });
    return refusal == nullptr ? printableLine(found.facts->unreadable) : refusal->reason;
  }

  /// True if another skill of this name wins.
  bool settleClash(SeenSkill& skill) {
    const auto [winner, isFirst] = winners_.try_emplace(skill.name, skill.path);
    if (isFirst || agent_.clash == Agent::Clash::All) {
      return false;
    }
    skill.status = Status::Shadowed;
    skill.shadowedBy = winner->second;
    skill.reason = fmt::format(fmt::runtime(agent_.clash == Agent::Clash::Any
                                                ? "{} has the same name, and which one wins varies by run"
                                                : "{} has the same name and wins"),
                               printableLine(environment_.display(winner->second)));
    return true;
  }

  /// True if something keeps the skill out of the model's list.
  bool applySwitches(SeenSkill& skill, const SkillOnDisk& found) const {
    if (applySettings(skill, found.file, settings_, environment_)) {
      return true;
    }
    if (agent_.disabledByFrontmatter && found.facts->saysDisabled) {
      skill.status = Status::Disabled;
      skill.reason = "switched off in its frontmatter";
    } else if ((agent_.manual == Agent::Manual::Frontmatter && found.facts->forbidsModelCalls) ||
               (agent_.manual == Agent::Manual::Policy && policyForbidsImplicitCalls(skill.path))) {
      skill.status = Status::Manual;
    }
    if (skill.status == Status::Manual) {
      skill.reason = fmt::format("only when you type {}{}", agent_.invoke, skill.name);
    }
    return skill.status != Status::Loaded;
  }

  std::string limitOf(const SeenSkill& skill, const SkillFacts& facts) const {
    if (const Path& first = winners_.at(skill.name); first != skill.path) {
      return "listed as well as " + printableLine(environment_.display(first));
    }
    if (agent_.honoursTriggers && !facts.triggers.empty()) {
      return "only on the words: " + join(facts.triggers, ", ");
    }
    if (agent_.wantsNameOfFolder && skill.name != skill.path.fileName()) {
      return "the agent's documentation wants the name to equal the folder";
    }
    if (agent_.advisedTokens > 0 && skill.bodyTokens > agent_.advisedTokens) {
      return fmt::format("over the {} tokens that the agent advises", agent_.advisedTokens);
    }
    return {};
  }

  const Agent& agent_;
  const AgentSettings& settings_;
  const Environment& environment_;
  std::set<std::string> seenFiles_;
  std::map<std::string, Path> winners_;
};

void findHiddenCommands(AgentView& view, const Agent& agent, const Environment& environment) {
  for (const Scope& scope : scopesAround(environment)) {
    const auto commands = agent.commands.folder.locate(scope, environment);
    if (!commands || !agent.loadsPlugins || statusOfTarget(commands->file).kind != FileKind::Folder) {
      continue;
    }
    for (const SeenSkill& skill : view.skills) {
      const Path command = commands->file / (skill.name + ".md");
      if (skill.loads() && isReachable(command)) {
        view.hiddenCommands.push_back({.kind = Part::Kind::Command,
                                       .name = skill.name,
                                       .path = command,
                                       .global = scope.kind == Scope::Kind::Global,
                                       .status = Status::Shadowed,
                                       .reason = fmt::format("the skill {} has the same name and wins",
                                                             printableLine(environment.display(skill.path))),
                                       .shadowedBy = skill.path});
      }
    }
  }
}

SeenSkill promptAt(const Agent& agent, Part::Kind kind, const Path& file, const std::string& name,
                   const std::string& plugin) {
  SeenSkill prompt{.kind = kind, .name = name};
  try {
    const std::string text = readFile(file, limits::skillDocumentBytes.value);
    SkillFacts facts;
    if (file.extension() == ".toml") {
      const Json keys = parseTomlSettings(decodeText(text).utf8, {.file = file});
      facts.name = printableLine(stringAt(keys, {"name"}));
      facts.description = printableLine(stringAt(keys, {"description"}));
    } else {
      facts = factsOf(parseSkillDocument(text));
    }
    prompt = entryOf(agent, kind, name, facts, plugin);
    prompt.bodyTokens = estimateTokens(text);
  } catch (const Error& error) {
    prompt.status = Status::Unloadable;
    prompt.reason = printableLine(error.what());
  }
  prompt.path = file;
  return prompt;
}

void findLoosePrompts(AgentView& view, const Agent& agent, Part::Kind kind, const AgentSettings& settings,
                      const Environment& environment) {
  const PromptFolder& folder = kind == Part::Kind::Command ? agent.commands : agent.subagents;
  const std::string extension = Path(folder.file).extension();
  for (const Scope& scope : scopesAround(environment)) {
    // A command that an agent takes as a skill is counted as one.
    const auto place = extension.empty() ? std::nullopt : folder.folder.locate(scope, environment);
    if (!place) {
      continue;
    }
    const std::vector<Path> hidden = mapped(view.hiddenCommands, &SeenSkill::path);
    const auto isPrompt = [&](const Path& file) {
      return file.extension() == extension && !contains(hidden, file);
    };
    const auto read = [&](const Path& file) {
      const std::string call = file.relativeTo(place->file).withExtension("");
      return promptAt(agent, kind, file, printableLine(replaceAll(call, "/", ":")), "");
    };
    for (SeenSkill& found : mappedInParallel(filtered(filesBelow(place->file), isPrompt), 8, read)) {
      SeenSkill& prompt = view.prompts.emplace_back(std::move(found));
      prompt.root = place->file;
      prompt.global = scope.isGlobal();
      if (kind == Part::Kind::Command && agent.loadsPlugins) {
        applySettings(prompt, prompt.path, settings, environment);
      }
    }
  }
}

void addPluginPrompts(AgentView& view, const Agent& agent, const HostPlugin& plugin) {
  for (const PartText& part : plugin.parts) {
    for (const Part::Kind kind : {Part::Kind::Command, Part::Kind::Subagent}) {
      const std::string lead = SeenSkill{.kind = kind}.label();
      if (!plugin.loads() || !part.name.starts_with(lead)) {
        continue;
      }
      const std::string name = part.name.substr(lead.size());
      const std::string& qualifier = plugin.contents.manifest.name;
      SeenSkill& prompt = view.prompts.emplace_back(
          part.path.empty() ? entryOf(agent, kind, name, {.description = part.description}, qualifier)
                            : promptAt(agent, kind, plugin.folder / part.path.text(), name, qualifier));
      prompt.path = plugin.folder / part.path.text();
      prompt.root = plugin.folder;
      prompt.plugin = plugin.id;
      prompt.global = plugin.global;
    }
  }
}

}  // namespace

std::vector<Scope> scopesAround(const Environment& environment) {
  std::vector<Scope> scopes{globalScope(environment)};
  if (const auto project = findProjectScope(environment)) {
    scopes.insert(scopes.begin(), *project);
  }
  return scopes;
}

std::vector<AgentFolder> destinationsAround(std::string_view agentKey, const Environment& environment) {
  std::vector<AgentFolder> folders;
  for (const Scope& scope : scopesAround(environment)) {
    if (const auto folder = destinationOf(agentKey, scope, environment)) {
      folders.push_back({*folder, scope.kind == Scope::Kind::Global});
    }
  }
  return folders;
}

std::vector<AgentFolder> skillsFoldersOf(std::string_view agentKey, const AgentSettings& settings,
                                         const Environment& environment) {
  const Agent& agent = requireAgent(agentKey);
  if (agent.reads.empty()) {
    return destinationsAround(agentKey, environment);
  }
  const std::vector<Path> chain = foldersUpToGitRoot(environment.workingFolder);
  std::vector<AgentFolder> folders;
  for (const ReadFolder& read : agent.reads) {
    if (environment.get(read.unlessVariable) || settings.value(read.unlessSetting) == true) {
      continue;
    }
    if (read.base == ReadFolder::Base::Machine) {
      folders.push_back({expandAgentPath(read.path, environment), true, read.hidden});
    }
    for (const Path& base : chain) {
      if (read.base == ReadFolder::Base::Parents ||
          (read.base == ReadFolder::Base::Root && base == chain.back()) ||
          (read.base == ReadFolder::Base::WorkingFolder && base == chain.front())) {
        folders.push_back({base / read.path, base == realPath(environment.home()), read.hidden});
      }
    }
  }
  if (const Json& more = settings.value(agent.foldersSetting); more.is_string()) {
    for (const std::string_view path : split(more.get_ref<const std::string&>(), ':')) {
      if (!path.empty()) {
        const bool fromHome = path.starts_with('~');
        folders.push_back({fromHome ? expandAgentPath(path, environment) : environment.resolve(path), true});
      }
    }
  }
  return folders;
}

std::string_view describe(SeenSkill::Status status) {
  constexpr std::array<std::string_view, 5> names{"loaded", "manual", "disabled", "shadowed", "unloadable"};
  return names.at(static_cast<std::size_t>(status));
}

SeenSkill entryOf(const Agent& agent, Part::Kind kind, const std::string& name, const SkillFacts& facts,
                  const std::string& plugin) {
  const std::string qualifier = plugin.empty() ? "" : printableLine(plugin) + ":";
  const bool isSkill = kind == Part::Kind::Skill;
  SeenSkill entry{.kind = kind,
                  .name = qualifier + (isSkill ? agent.listedName(name, facts.name) : name),
                  .description = facts.description,
                  .bodyTokens = facts.bodyTokens};
  if (!facts.name.empty() && qualifier + facts.name != entry.name) {
    entry.alias = qualifier + facts.name;
  }
  if (kind != Part::Kind::Subagent && agent.manual == Agent::Manual::Frontmatter && facts.forbidsModelCalls) {
    entry.status = Status::Manual;
  }
  if (agent.loadsPlugins && kind != Part::Kind::Subagent) {
    // Claude Code falls back on the first line, but not for a plugin's part that says nothing of itself.
    if (entry.description.empty() && (plugin.empty() || !facts.whenToUse.empty())) {
      entry.description = facts.firstLine;
    }
    entry.description += facts.whenToUse.empty() ? "" : " - " + facts.whenToUse;
  }
  return entry;
}

std::vector<const SeenSkill*> AgentView::entries() const {
  std::vector<const SeenSkill*> all = mapped(skills, [](const SeenSkill& each) { return &each; });
  append(all, mapped(prompts, [](const SeenSkill& each) { return &each; }));
  return all;
}

void AgentView::fit() {
  std::map<Path, std::size_t> order;
  for (const Path& folder : folders) {
    order.emplace(folder, order.size());
  }
  for (const HostPlugin& plugin : plugins) {
    order.emplace(plugin.folder, order.size());
  }
  std::multimap<std::size_t, SeenSkill*> found;
  for (auto* list : {&skills, &prompts}) {
    for (SeenSkill& each : *list) {
      found.emplace(order.emplace(each.root, order.size()).first->second, &each);
    }
  }
  fitList(requireAgent(agent), budget, mapped(found, [](const auto& each) { return each.second; }));
}

std::optional<std::string> AgentView::describeCut() const {
  const std::vector<const SeenSkill*> all = entries();
  std::vector<std::string> losses;
  for (const auto& [listing, words] : {std::pair{SeenSkill::Listing::Shortened, "a shortened description"},
                                       {SeenSkill::Listing::Named, "only the name"},
                                       {SeenSkill::Listing::Dropped, "nothing"}}) {
    const auto count = std::ranges::count(all, std::pair(listing, true), [](const SeenSkill* each) {
      return std::pair(each->listing, each->isCut);
    });
    if (count > 0) {
      losses.push_back(fmt::format("{} of {}", words, count));
    }
  }
  if (losses.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "{}'s list of {} needs {}, and has {}, so its model sees {}", requireAgent(agent).name,
      countOf(filtered(all, [](const SeenSkill* each) { return each->listUnits > 0; }).size(), "skill"),
      budget.amount(budget.wanted), budget.text(), join(losses, ", and "));
}

AgentView AgentSurvey::look(std::string_view agentKey, const std::string& model, bool wantsPrompts) {
  const Agent& agent = requireAgent(agentKey);
  const Scope project = findProjectScope(environment_)
                            .value_or(Scope{Scope::Kind::Project, realPath(environment_.workingFolder)});
  const AgentSettings settings(agent, project, environment_);
  SkillJudge judge(agent, settings, environment_);
  AgentView view{.agent = std::string(agentKey),
                 .budget = listBudgetOf(agent, settings, model, environment_),
                 .notes = settings.notes()};
  const auto add = [&](const std::vector<SkillOnDisk>& found, const Path& root, bool global) {
    for (const SkillOnDisk& skill : found) {
      if (auto seen = judge.judge(skill, root, global)) {
        view.skills.push_back(std::move(*seen));
      }
    }
  };
  std::vector<std::pair<Path, bool>> readable;
  for (const AgentFolder& folder : skillsFoldersOf(agentKey, settings, environment_)) {
    if (statusOfTarget(folder.path).kind != FileKind::Folder || contains(view.folders, folder.path)) {
      continue;
    }
    view.folders.push_back(folder.path);
    try {
      listFolder(folder.path);
      readable.emplace_back(folder.path, folder.global);
    } catch (const Error& error) {
      view.unreadable.push_back(error);
    }
    add(walker_.skillsIn(folder.path, agent, folder.hidden), folder.path, folder.global);
  }
  if (agent.loadsPlugins) {
    view.plugins = findHostPlugins(readable, project, settings, environment_, view.notes);
  }
  for (const HostPlugin& plugin : view.plugins) {
    add(walker_.skillsOf(plugin), plugin.folder, plugin.global);
    addPluginPrompts(view, agent, plugin);
  }
  std::ranges::stable_sort(view.skills, {}, &SeenSkill::name);
  if (wantsPrompts) {
    findHiddenCommands(view, agent, environment_);
    findLoosePrompts(view, agent, Part::Kind::Command, settings, environment_);
    findLoosePrompts(view, agent, Part::Kind::Subagent, settings, environment_);
    std::ranges::stable_sort(view.prompts, {}, &SeenSkill::label);
    view.fit();
  }
  if (!agent.note.empty() && !view.skills.empty()) {
    view.notes.push_back(agent.note);
  }
  return view;
}

}  // namespace skills
