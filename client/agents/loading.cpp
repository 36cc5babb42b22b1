#include "client/agents/loading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "client/agents/read_folders.hpp"
#include "client/agents/skill_walker.hpp"
#include "client/agents/tokens.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

using Status = SeenSkill::Status;

/// Judges skills for one agent, in the order in which they win.
class SkillJudge {
 public:
  SkillJudge(const AgentProfile& profile, const AgentSettings& settings, const Environment& environment)
      : profile_(profile), settings_(settings), environment_(environment) {}

  /// Empty for a file that this agent has already seen by another path.
  std::optional<SeenSkill> judge(const SkillOnDisk& found, bool global) {
    const SkillFacts& facts = *found.facts;
    const fs::path folder = found.file.parent_path();
    const std::string name = profile_.listedName(printableLine(folder.filename().string()), facts.name);
    SeenSkill skill{.name = found.plugin.empty() ? name : found.plugin + ":" + name,
                    .description = facts.description,
                    .path = folder,
                    .global = global,
                    .reason = refusalOf(found),
                    .bodyTokens = facts.bodyTokens};
    const bool skipped = found.isLink && profile_.skipsLinkedFiles;
    if (!seenFiles_.insert(skipped ? found.file.string() : found.realFile.string()).second) {
      return std::nullopt;
    }
    if (!skill.reason.empty()) {
      skill.status = Status::Unloadable;
    } else if (!settleClash(skill) && !applySwitches(skill, found)) {
      skill.listTokens = profile_.tokensPerEntry > 0 ? profile_.tokensPerEntry
                                                     : estimateTokens(skill.name + skill.description);
      skill.reason = limitOf(skill, facts);
    }
    return skill;
  }

 private:
  std::string refusalOf(const SkillOnDisk& found) const {
    if (found.file.filename() != skillFileName) {
      return fmt::format("its file is named {}, not {}", found.file.filename().string(), skillFileName);
    }
    if (found.isLink && profile_.skipsLinkedFiles) {
      return "its SKILL.md is a link; link the folder instead";
    }
    const LoadRefusal* refusal = findIf(
        found.facts->refusals, [&](const LoadRefusal& each) { return each.runtime == profile_.runtime; });
    return refusal == nullptr ? printableLine(found.facts->unreadable) : refusal->reason;
  }

  /// True if another skill of this name wins.
  bool settleClash(SeenSkill& skill) {
    const auto [winner, isFirst] = winners_.try_emplace(skill.name, skill.path);
    if (isFirst || profile_.clash == AgentProfile::Clash::All) {
      return false;
    }
    skill.status = Status::Shadowed;
    skill.shadowedBy = winner->second;
    skill.reason = fmt::format(fmt::runtime(profile_.clash == AgentProfile::Clash::Any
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
    } else if (profile_.disabledByFrontmatter && found.facts->saysDisabled) {
      skill.status = Status::Disabled;
      skill.reason = "switched off in its frontmatter";
    } else if ((profile_.manual == AgentProfile::Manual::Frontmatter && found.facts->forbidsModelCalls) ||
               (profile_.manual == AgentProfile::Manual::Policy && policyForbidsImplicitCalls(skill.path))) {
      skill.status = Status::Manual;
    }
    if (skill.status == Status::Manual) {
      skill.reason = fmt::format("only when you type {}{}", profile_.invoke, skill.name);
    }
    return skill.status != Status::Loaded;
  }

  std::string limitOf(const SeenSkill& skill, const SkillFacts& facts) const {
    if (const fs::path& first = winners_.at(skill.name); first != skill.path) {
      return "listed as well as " + printableLine(environment_.display(first));
    }
    if (profile_.honoursTriggers && !facts.triggers.empty()) {
      return "only on the words: " + join(facts.triggers, ", ");
    }
    if (profile_.wantsNameOfFolder && skill.name != skill.path.filename()) {
      return "the agent's documentation wants the name to equal the folder";
    }
    if (profile_.advisedTokens > 0 && skill.bodyTokens > profile_.advisedTokens) {
      return fmt::format("over the {} tokens that the agent advises", profile_.advisedTokens);
    }
    return {};
  }

  const AgentProfile& profile_;
  const AgentSettings& settings_;
  const Environment& environment_;
  std::set<std::string> seenFiles_;
  std::map<std::string, fs::path> winners_;
};

void findHiddenCommands(AgentView& view, const AgentProfile& profile, const Environment& environment) {
  for (const Scope& scope : scopesAround(environment)) {
    const auto prompts = profile.prompts.locate(scope, environment);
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

void addUpCosts(AgentView& view, const AgentProfile& profile) {
  std::size_t characters = 0;
  for (const SeenSkill& skill : view.skills) {
    view.listTokens += skill.listTokens;
    if (skill.status == Status::Loaded) {
      characters += countCodePoints(skill.name) + countCodePoints(skill.description) +
                    countCodePoints((skill.path / skillFileName).string());
    }
  }
  if (profile.listCharacters > 0 && characters > profile.listCharacters) {
    view.overBudget = fmt::format(
        "{}'s list of skills takes {} characters. It is cut at 2% of the context, or at {} characters when "
        "that is unknown.",
        view.runtime, characters, profile.listCharacters);
  }
}

}  // namespace

std::string_view describe(SeenSkill::Status status) {
  constexpr std::array<std::string_view, 5> names{"loaded", "manual", "disabled", "shadowed", "unloadable"};
  return names.at(static_cast<std::size_t>(status));
}

AgentSurvey::AgentSurvey(const Environment& environment)
    : environment_(environment), walker_(std::make_unique<SkillWalker>()) {}

AgentSurvey::~AgentSurvey() = default;

AgentView AgentSurvey::viewOf(std::string_view runtime) {
  const AgentProfile& profile = agentProfile(runtime);
  const Scope project = findProjectScope(environment_)
                            .value_or(Scope{Scope::Kind::Project, realPath(environment_.workingFolder)});
  const AgentSettings settings(profile, project, environment_);
  SkillJudge judge(profile, settings, environment_);
  AgentView view{.runtime = std::string(runtime), .notes = settings.notes()};
  for (const AgentFolder& folder : skillsFoldersOf(runtime, settings, environment_)) {
    if (statusOfTarget(folder.path).kind != FileKind::Folder || contains(view.folders, folder.path)) {
      continue;
    }
    view.folders.push_back(folder.path);
    std::vector<SkillOnDisk> found = walker_->skillsIn(folder.path, profile, folder.hidden);
    if (profile.loadsPlugins) {
      const auto more = walker_->pluginSkillsIn(folder.path);
      if (!more.empty() && (folder.global || trustsProject(runtime, project, environment_))) {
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
  findHiddenCommands(view, profile, environment_);
  addUpCosts(view, profile);
  if (!profile.note.empty() && !view.skills.empty()) {
    view.notes.push_back(profile.note);
  }
  return view;
}

}  // namespace skills
