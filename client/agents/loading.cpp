#include "client/agents/loading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/model/plan.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Status = SeenSkill::Status;

/// Judges skills for one agent, in the order in which they win.
class SkillJudge {
 public:
  SkillJudge(const Agent& agent, const AgentSettings& settings, const Environment& environment)
      : agent_(agent), settings_(settings), environment_(environment) {}

  /// Empty for a file that this agent has already seen by another path.
  std::optional<SeenSkill> judge(const SkillOnDisk& found, bool global) {
    const SkillFacts& facts = *found.facts;
    const Path folder = found.file.parent();
    const std::string name = agent_.listedName(printableLine(folder.fileName()), facts.name);
    SeenSkill skill{.name = found.plugin == nullptr
                                ? name
                                : printableLine(found.plugin->contents.manifest.name) + ":" + name,
                    .description = facts.description,
                    .path = folder,
                    .global = global,
                    .reason = refusalOf(found),
                    .bodyTokens = facts.bodyTokens};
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
      skill.listTokens =
          agent_.tokensPerEntry > 0 ? agent_.tokensPerEntry : estimateTokens(skill.name + skill.description);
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
    if (const auto switched =
            found.plugin == nullptr ? settings_.switchOf(skill.name, found.file) : std::nullopt) {
      skill.status = switched->manualOnly ? Status::Manual : Status::Disabled;
      skill.reason = "switched off in " + printableLine(environment_.display(switched->file));
    } else if (agent_.disabledByFrontmatter && found.facts->saysDisabled) {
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
        view.hiddenCommands.push_back({.name = skill.name,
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

SeenSkill promptAt(const Path& file, std::string name, bool global) {
  SeenSkill prompt{.name = std::move(name), .path = file, .global = global};
  try {
    const std::string text = readFile(file, limits::skillDocumentBytes.value);
    const Json described =
        file.extension() == ".toml"
            ? memberAt(readSettingsFile({.file = file, .syntax = Setting::Syntax::Toml}), {"description"})
            : Json(parseSkillDocument(text).description());
    prompt.description = printableLine(described.is_string() ? described.get<std::string>() : "");
    prompt.bodyTokens = estimateTokens(text);
  } catch (const Error& error) {
    prompt.status = Status::Unloadable;
    prompt.reason = printableLine(error.what());
  }
  return prompt;
}

void findLoosePrompts(AgentView& view, const PromptFolder& kind, const std::string& lead,
                      const Environment& environment) {
  const std::string extension = Path(kind.file).extension();
  for (const Scope& scope : scopesAround(environment)) {
    // A command that an agent takes as a skill is counted as one.
    const auto place = extension.empty() ? std::nullopt : kind.folder.locate(scope, environment);
    for (const Path& file : place ? filesBelow(place->file) : std::vector<Path>()) {
      const std::string call = file.relativeTo(place.value_or(Setting()).file).withExtension("");
      if (file.extension() == extension && !contains(mapped(view.hiddenCommands, &SeenSkill::path), file)) {
        view.prompts.push_back(
            promptAt(file, printableLine(lead + replaceAll(call, "/", ":")), scope.isGlobal()));
      }
    }
  }
}

void addPluginPrompts(AgentView& view, const HostPlugin& plugin) {
  for (const PartText& part : plugin.parts) {
    for (const std::string lead : {"command /", "subagent "}) {
      if (plugin.loads() && part.name.starts_with(lead)) {
        view.prompts.push_back(
            {.name = fmt::format("{}{}:{}", lead, printableLine(plugin.contents.manifest.name),
                                 part.name.substr(lead.size())),
             .description = part.description,
             .path = plugin.folder / part.path.text(),
             .global = plugin.global,
             .bodyTokens = estimateTokens(part.body)});
      }
    }
  }
}

void addUpCosts(AgentView& view, const Agent& agent) {
  for (SeenSkill& prompt : view.prompts) {
    prompt.listTokens = prompt.loads() ? estimateTokens(prompt.name + prompt.description) : 0;
    view.listTokens += prompt.listTokens;
  }
  std::size_t characters = 0;
  for (const SeenSkill& skill : view.skills) {
    view.listTokens += skill.listTokens;
    if (skill.status == Status::Loaded) {
      characters += countCodePoints(skill.name) + countCodePoints(skill.description) +
                    countCodePoints((skill.path / skillFileName).string());
    }
  }
  if (agent.listCharacters > 0 && characters > agent.listCharacters) {
    view.overBudget = fmt::format(
        "{}'s list of skills takes {} characters. It is cut at 2% of the context, or at {} characters when "
        "that is unknown.",
        view.agent, characters, agent.listCharacters);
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

AgentView AgentSurvey::viewOf(std::string_view agentKey) {
  const Agent& agent = requireAgent(agentKey);
  const Scope project = findProjectScope(environment_)
                            .value_or(Scope{Scope::Kind::Project, realPath(environment_.workingFolder)});
  const AgentSettings settings(agent, project, environment_);
  SkillJudge judge(agent, settings, environment_);
  AgentView view{.agent = std::string(agentKey), .notes = settings.notes()};
  const auto add = [&](const std::vector<SkillOnDisk>& found, bool global) {
    for (const SkillOnDisk& skill : found) {
      if (auto seen = judge.judge(skill, global)) {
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
    add(walker_.skillsIn(folder.path, agent, folder.hidden), folder.global);
  }
  if (agent.loadsPlugins) {
    view.plugins = findHostPlugins(readable, project, settings, environment_, view.notes);
  }
  for (const HostPlugin& plugin : view.plugins) {
    add(walker_.skillsOf(plugin), plugin.global);
    addPluginPrompts(view, plugin);
  }
  std::ranges::stable_sort(view.skills, {}, &SeenSkill::name);
  findHiddenCommands(view, agent, environment_);
  findLoosePrompts(view, agent.commands, "command /", environment_);
  findLoosePrompts(view, agent.subagents, "subagent ", environment_);
  std::ranges::stable_sort(view.prompts, {}, &SeenSkill::name);
  addUpCosts(view, agent);
  if (!agent.note.empty() && !view.skills.empty()) {
    view.notes.push_back(agent.note);
  }
  return view;
}

}  // namespace skills
