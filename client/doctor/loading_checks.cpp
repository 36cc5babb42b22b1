#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/doctor/checks.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Gathers the agents that say the same of one folder, so that it is reported once.
class LoadingCheck {
 public:
  void add(const AgentView& view) {
    for (const SeenSkill& command : view.hiddenCommands) {
      shadows_[{command.path, command.reason}].push_back(view.agent);
    }
    for (const SeenSkill& skill : view.skills) {
      if (skill.status == SeenSkill::Status::Unloadable && !pathHeldBy(skill.path / skillFileName)) {
        refusals_[{skill.path, skill.reason}].push_back(view.agent);
      } else if (skill.status == SeenSkill::Status::Shadowed && !skill.shadowedBy.empty() &&
                 !isOwnCopy(skill, view)) {
        shadows_[{skill.path, skill.reason}].push_back(view.agent);
      }
    }
  }

  void report(Diagnosis& diagnosis) const {
    for (const auto& [key, agents] : refusals_) {
      diagnosis.addFinding({issue::unloadable, key.first,
                            fmt::format("{} will not load it: {}", join(agents, ", "), key.second),
                            "correct the file, or ask its author to"});
    }
    for (const auto& [key, agents] : shadows_) {
      diagnosis.addNotice(
          {issue::shadowed, key.first, fmt::format("in {}, {}", join(agents, ", "), key.second)});
    }
  }

 private:
  /// One skill, installed for several agents in one scope. If the copies differ, that is a finding of its
  /// own.
  static bool isOwnCopy(const SeenSkill& skill, const AgentView& view) {
    const auto sameName = std::ranges::equal_range(view.skills, skill.name, {}, &SeenSkill::name);
    return std::ranges::any_of(sameName, [&](const SeenSkill& other) {
      return &other < &skill && other.global == skill.global &&
             other.path.fileName() == skill.path.fileName();
    });
  }

  /// By folder and reason.
  std::map<std::pair<Path, std::string>, std::vector<std::string>> refusals_;
  std::map<std::pair<Path, std::string>, std::vector<std::string>> shadows_;
};

/// The names of the plugin's loaded parts that the agent also has without the plugin's name.
std::vector<std::string> looseTwinsOf(const HostPlugin& plugin, const AgentView& view) {
  std::vector<SeenSkill> loaded = view.skills;
  append(loaded, view.prompts);
  std::erase_if(loaded, [](const SeenSkill& each) { return !each.loads(); });
  const std::string qualifier = plugin.contents.manifest.name + ":";
  std::vector<std::string> twins;
  for (const SeenSkill& each : loaded) {
    const std::string bare = replaceAll(each.name, qualifier, "");
    const auto isTwin = [&](const SeenSkill& other) { return other.kind == each.kind && other.name == bare; };
    const SeenSkill* twin =
        bare != each.name && isWithin(each.path, plugin.folder) ? findIf(loaded, isTwin) : nullptr;
    // A plugin is often kept whole just because another has a different part of the same name.
    if (twin != nullptr && (!plugin.isInSkillsFolder() || twin->description == each.description)) {
      twins.push_back(twin->label());
    }
  }
  return twins;
}

void checkHostPlugins(const AgentView& view, Diagnosis& diagnosis) {
  for (const HostPlugin& plugin : view.plugins) {
    if (findIf(diagnosis.findings(), [&](const HealthIssue& each) {
          return each.kind == issue::blocked && each.path == plugin.folder;
        }) != nullptr) {
      continue;
    }
    if (contains(mapped(view.plugins, &HostPlugin::id), plugin.blockedBy)) {
      diagnosis.addFinding(
          {issue::blocked, plugin.folder,
           fmt::format("Claude Code does not load it while /plugin has {} installed, even disabled",
                       plugin.blockedBy),
           fmt::format("run `claude plugin uninstall {}`", shellQuote(plugin.blockedBy))});
    } else if (!plugin.blockedBy.empty()) {
      diagnosis.addNotice(
          {issue::shadowed, plugin.folder,
           fmt::format("in {}, {} has the same name and wins", view.agent, plugin.blockedBy)});
    } else if (const auto twins = looseTwinsOf(plugin, view); !twins.empty()) {
      diagnosis.addNotice(
          {issue::duplicate, plugin.folder,
           fmt::format("Claude Code loads these both loose and from {}: {}", plugin.id, foldedList(twins, 5)),
           plugin.isInSkillsFolder()
               ? "remove one of the two if they are the same"
               : fmt::format("remove the loose ones, or run `claude plugin uninstall {}`",
                             shellQuote(plugin.id))});
    }
  }
}

/// Adds the files that the agent takes as a skill, a command, a subagent or a rule.
void listPromptFiles(const AgentView& view, const Environment& environment, std::set<Path>& files) {
  for (const SeenSkill& skill : view.skills) {
    files.insert(skill.path / skillFileName);
  }
  for (const SeenSkill& prompt : view.prompts) {
    files.insert(prompt.path);
  }
  for (const Scope& scope : scopesAround(environment)) {
    const PromptFolder& folder = requireAgent(view.agent).rules;
    if (const auto rules = folder.holdsBlocks() ? std::nullopt : folder.folder.locate(scope, environment)) {
      for (const Path& file : filesBelow(rules->file)) {
        if (file.string().ends_with(".md") || file.string().ends_with(".mdc")) {
          files.insert(file);
        }
      }
    }
  }
}

void checkEncodings(const std::vector<Path>& files, Diagnosis& diagnosis) {
  const std::vector<std::string> faults = mappedInParallel(files, 32, [](const Path& file) {
    try {
      return encodingFault(readFile(file, limits::skillDocumentBytes.value));
    } catch (const Error&) {
      return std::string();  // Other checks report a file that cannot be read.
    }
  });
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (!faults[index].empty()) {
      diagnosis.addNotice({"not-utf8", files[index], faults[index] + ", so agents garble or skip it",
                           "save it as UTF-8, or ask its author to"});
    }
  }
}

}  // namespace

void checkLoading(const Environment& environment, const std::vector<std::string>& agentsInUse,
                  Diagnosis& diagnosis) {
  std::vector<std::string> agents = agentsInUse;
  sortAgents(agents);
  AgentSurvey survey(environment);
  LoadingCheck check;
  std::set<Path> promptFiles;
  for (const std::string& agentKey : agents) {
    const AgentView view = survey.viewOf(agentKey);
    check.add(view);
    listPromptFiles(view, environment, promptFiles);
    checkHostPlugins(view, diagnosis);
    if (const auto cut = view.describeCut()) {
      diagnosis.addNotice({issue::overBudget,
                           view.folders.empty() ? environment.home() : view.folders.front(), *cut,
                           fmt::format("`skills usage -a {} --trim` makes it fit", agentKey)});
    }
  }
  check.report(diagnosis);
  checkEncodings({promptFiles.begin(), promptFiles.end()}, diagnosis);
}

}  // namespace skills
