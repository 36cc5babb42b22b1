#include "client/doctor/switching.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/operations/naming.hpp"
#include "client/operations/reading.hpp"
#include "client/parts/extras.hpp"
#include "client/parts/switches.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Each named skill once, with its family.
std::vector<Named> namedSkills(const Workspace& workspace, const SwitchRequest& request) {
  std::vector<Named> named;
  for (const std::string& name : request.names) {
    append(named, requireNamed(workspace, name));
  }
  for (const std::string& name : request.skills) {
    const auto found = lookUpSkill(workspace, name);
    if (found.empty()) {
      throw notInstalled(workspace, name);
    }
    append(named, found);
  }
  std::vector<Named> skills;
  std::set<const FamilySkill*> seen;
  for (const Named& each : named) {
    for (const FamilySkill& skill : each.family->skills) {
      if ((each.skill == nullptr || each.skill == &skill) && seen.insert(&skill).second) {
        skills.push_back({each.family, &skill});
      }
    }
  }
  if (skills.empty()) {
    throw Error(ExitCode::Refused, "only skills can be switched, and that plugin has installed none",
                "`skills remove` takes out its MCP servers");
  }
  return skills;
}

/// Those of the request's agents that find the skill.
std::vector<std::string> agentsToSwitch(const Workspace& workspace, const FamilySkill& skill,
                                        const SwitchRequest& request) {
  if (request.agents.empty() || contains(request.agents, "*")) {
    return request.enable ? skill.disabled : skill.agents;
  }
  const Environment& environment = workspace.session().environment;
  std::vector<std::string> agents = expandAgents(request.agents, workspace.scope(), environment);
  for (const std::string& agent : agents) {
    if (!contains(skill.disabled, agent) &&
        copiesReadBy(agent, skill, workspace.scope(), environment).empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is not installed where {} looks", skill.folder.text(), agent),
                  "it is installed for: " + join(skill.agents, ", "));
    }
  }
  return agents;
}

/// The skill as it was published, from a kept copy if there is one.
FileTree publishedFiles(Workspace& workspace, const Family& family, const FamilySkill& skill) {
  if (auto kept = skill.sourceDigest ? workspace.installer().keptFiles(*skill.sourceDigest) : std::nullopt) {
    return std::move(*kept);
  }
  const Package package = workspace.session().sources().restore(family.source, family.pin);
  FileTree files = collectFolder(*package.tree, skill.path).files;
  if (treeDigest(files) != skill.sourceDigest) {
    throw Error(
        ExitCode::Refused,
        fmt::format("the source of {} has changed since it was installed", skill.folder.text()),
        fmt::format("run `skills update {}{}`, then try again", shellQuote(family.id), scopeFlag(workspace)));
  }
  return files;
}

void setManual(Change& change, const Family& family, FamilySkill& skill, bool manual) {
  if (family.link || !skill.digest) {
    throw Error(ExitCode::Refused,
                fmt::format("--manual changes a skill's files, and {} {}", skill.folder.text(),
                            family.link ? "is a link to your working copy" : "was installed by another tool"),
                family.link ? "put `disable-model-invocation: true` in its SKILL.md yourself"
                            : fmt::format("take it over with `skills update {}{}`, then try again",
                                          shellQuote(family.id), scopeFlag(change.workspace)));
  }
  skill.manual = manual;
  std::optional<FileTree> files =
      manual ? change.workspace.installer().keptFiles(*skill.digest) : std::nullopt;
  if (files) {
    keepToExplicitCalls(*files);
    skill.digest = treeDigest(*files);
  } else {
    files = prepareSkill(skill, publishedFiles(change.workspace, family, skill));
  }
  change.files.emplace(treeDigest(*files), std::move(*files));
}

void switchSkill(Change& change, const Family& family, FamilySkill& skill, const SwitchRequest& request) {
  const Workspace& workspace = change.workspace;
  const Environment& environment = workspace.session().environment;
  const std::vector<std::string> agents = agentsToSwitch(workspace, skill, request);
  const std::vector<std::string> parkedBefore = parkedAgents(skill, workspace.scope(), environment);
  if (request.enable) {
    std::erase_if(skill.disabled, [&](const std::string& agent) { return contains(agents, agent); });
  } else if (!request.manual) {
    append(skill.disabled, agents);
    sortAgents(skill.disabled);
  }
  requireSwitchable(skill, workspace.scope(), environment);
  if (const auto parked = parkedAgents(skill, workspace.scope(), environment); parked != parkedBefore) {
    change.notes[family.id].push_back(skill.folder.text() + (parked.empty()
                                                                 ? " is no longer parked"
                                                                 : " is parked for " + join(parked, ", ")));
  }
  if ((request.enable || request.manual) && skill.manual != request.manual) {
    setManual(change, family, skill, request.manual);
    change.notes[family.id].push_back(skill.folder.text() + (skill.manual
                                                                 ? " is kept to explicit calls"
                                                                 : " is offered to the model again"));
    if (!request.agents.empty() && agents != skill.agents) {
      change.warnings[family.id].push_back(
          fmt::format("explicit calls are set in the files of {}, so this holds for all of its agents",
                      skill.folder.text()));
    }
  }
}

}  // namespace

void switchSkills(Change& change, const SwitchRequest& request) {
  std::map<std::string, Family> switched;
  for (const auto& [family, skill] : namedSkills(change.workspace, request)) {
    Family& copy = switched.try_emplace(family->id, *family).first->second;
    switchSkill(change, *family, copy.skills.at(static_cast<std::size_t>(skill - family->skills.data())),
                request);
  }
  for (auto& [id, family] : switched) {
    if (family.skills != change.workspace.find(id)->skills || family.keeper != Family::Keeper::OtherTool) {
      change.put(std::move(family));
    }
  }
}

std::vector<std::string> overruledSwitches(const Change& change, const SwitchRequest& request) {
  const Workspace& workspace = change.workspace;
  const Environment& environment = workspace.session().environment;
  std::map<std::string, std::set<std::string>> foldersByAgent;
  for (const Named& named : request.manual ? std::vector<Named>() : namedSkills(workspace, request)) {
    for (const std::string& agent :
         request.agents.empty() ? named.skill->agents : agentsToSwitch(workspace, *named.skill, request)) {
      foldersByAgent[agent].insert(named.skill->folder.text());
    }
  }
  AgentSurvey survey(environment);
  std::vector<std::string> sentences;
  for (const auto& [agent, folders] : foldersByAgent) {
    const AgentView view = survey.viewOf(agent);
    for (const SeenSkill& skill : view.skills) {
      if (!folders.contains(skill.path.filename().string())) {
        continue;
      }
      if (request.enable && skill.status == SeenSkill::Status::Disabled) {
        sentences.push_back(fmt::format("in {}, {} is still {}", agent, skill.name, skill.reason));
      } else if (!request.enable && skill.loads()) {
        sentences.push_back(std::string(trim(fmt::format(
            "{} still loads {}. {}", agent, environment.display(skill.path), join(view.notes, " ")))));
      }
    }
  }
  return sentences;
}

}  // namespace skills
