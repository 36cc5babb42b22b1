#include "client/agents/loading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// From the working folder up to the git root. Outside git, the working folder alone.
std::vector<fs::path> foldersUpToGitRoot(const Environment& environment) {
  std::vector<fs::path> chain{realPath(environment.workingFolder)};
  while (!statusOf(chain.back() / ".git").exists()) {
    if (!chain.back().has_relative_path()) {
      return {chain.front()};
    }
    chain.push_back(chain.back().parent_path());
  }
  return chain;
}

using Status = SeenSkill::Status;

/// Judges skills for one agent, in the order in which they win.
class SkillJudge {
 public:
  SkillJudge(const Agent& agent, const AgentSettings& settings, const Environment& environment)
      : agent_(agent), settings_(settings), environment_(environment) {}

  /// Empty for a file that this agent has already seen by another path.
  std::optional<SeenSkill> judge(const SkillOnDisk& found, bool global) {
    const SkillFacts& facts = *found.facts;
    const fs::path folder = found.file.parent_path();
    const std::string name = agent_.listedName(printableLine(folder.filename().string()), facts.name);
    SeenSkill skill{.name = found.plugin.empty() ? name : found.plugin + ":" + name,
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
    } else if (!settleClash(skill) && !applySwitches(skill, found)) {
      skill.listTokens =
          agent_.tokensPerEntry > 0 ? agent_.tokensPerEntry : estimateTokens(skill.name + skill.description);
      skill.reason = limitOf(skill, facts);
    }
    return skill;
  }

 private:
  std::string refusalOf(const SkillOnDisk& found) const {
    if (found.file.filename() != skillFileName) {
      return fmt::format("its file is named {}, not {}", found.file.filename().string(), skillFileName);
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
    if (const auto switched = settings_.switchOf(skill.name, found.file)) {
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
    if (const fs::path& first = winners_.at(skill.name); first != skill.path) {
      return "listed as well as " + printableLine(environment_.display(first));
    }
    if (agent_.honoursTriggers && !facts.triggers.empty()) {
      return "only on the words: " + join(facts.triggers, ", ");
    }
    if (agent_.wantsNameOfFolder && skill.name != skill.path.filename()) {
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
  std::map<std::string, fs::path> winners_;
};

void findHiddenCommands(AgentView& view, const Agent& agent, const Environment& environment) {
  for (const Scope& scope : scopesAround(environment)) {
    const auto prompts = agent.prompts.locate(scope, environment);
    if (!prompts || statusOfTarget(prompts->file / "commands").kind != FileKind::Folder) {
      continue;
    }
    for (const SeenSkill& skill : view.skills) {
      const fs::path command = prompts->file / "commands" / (skill.name + ".md");
      std::error_code ignored;
      if (skill.loads() && fs::exists(command, ignored)) {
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

void addUpCosts(AgentView& view, const Agent& agent) {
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
  const std::vector<fs::path> chain = foldersUpToGitRoot(environment);
  std::vector<AgentFolder> folders;
  for (const ReadFolder& read : agent.reads) {
    if (environment.get(read.unlessVariable) || settings.value(read.unlessSetting) == true) {
      continue;
    }
    if (read.base == ReadFolder::Base::Machine) {
      folders.push_back({expandAgentPath(read.path, environment), true, read.hidden});
    }
    for (const fs::path& base : chain) {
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
  for (const AgentFolder& folder : skillsFoldersOf(agentKey, settings, environment_)) {
    if (statusOfTarget(folder.path).kind != FileKind::Folder || contains(view.folders, folder.path)) {
      continue;
    }
    view.folders.push_back(folder.path);
    try {
      listFolder(folder.path);
    } catch (const Error& error) {
      view.unreadable.push_back(error);
    }
    std::vector<SkillOnDisk> found = walker_.skillsIn(folder.path, agent, folder.hidden);
    if (agent.loadsPlugins) {
      const auto more = walker_.pluginSkillsIn(folder.path);
      if (!more.empty() && (folder.global || trustsProject(agentKey, project, environment_))) {
        append(found, more);
      }
    }
    for (const SkillOnDisk& skill : found) {
      if (auto seen = judge.judge(skill, folder.global)) {
        view.skills.push_back(std::move(*seen));
      }
    }
  }
  std::ranges::stable_sort(view.skills, {}, &SeenSkill::name);
  findHiddenCommands(view, agent, environment_);
  addUpCosts(view, agent);
  if (!agent.note.empty() && !view.skills.empty()) {
    view.notes.push_back(agent.note);
  }
  return view;
}

}  // namespace skills
