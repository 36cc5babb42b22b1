#include "client/reconcile/review/crowding.hpp"

#include <fmt/format.h>

#include <list>

#include "client/agents/forecast.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/parts/published.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// What a plan brings to the agents that cut their lists, and what it takes from them.
class Arrivals {
 public:
  void add(const Workspace& workspace, const PlannedPlugin& planned, const PluginFiles& files) {
    const LockedPlugin& plugin = planned.after.value();
    const PersonalSwitches& switches = workspace.switchesOf(plugin.id);
    for (const Part& part : plugin.parts) {
      const std::vector<std::string> agents = listersOf(plugin, part);
      if (agents.empty() || !files.parts.contains(part.key())) {
        continue;
      }
      const FileTree& tree = files.parts.at(part.key()).files;
      const TreeFile* file = part.isSkill() ? findFile(tree, skillFileName) : &tree.begin()->second;
      SkillFacts& facts =
          facts_.emplace_back(factsOf(parseSkillDocument(file == nullptr ? "" : file->content.bytes())));
      facts.name = part.renamed ? part.name : facts.name;
      const std::vector<std::string> off = agentsWithItOff(plugin, part, switches);
      for (const std::string& agent : agents) {
        ArrivingPart& each = arriving[agent].emplace_back(namedFor(agent, plugin, part));
        each.facts = &facts;
        each.isListed = !contains(off, agent) && !part.manual && !switches.manual.contains(keyOf(part));
      }
    }
    if (!planned.before) {
      return;
    }
    for (const Part& part : planned.before->parts) {
      for (const std::string& agent : listersOf(*planned.before, part)) {
        const ArrivingPart old = namedFor(agent, *planned.before, part);
        leaving[agent].insert(
            entryOf(requireAgent(agent), old.kind, old.name, {.name = part.skillName()}, old.plugin).name);
      }
    }
  }

  std::map<std::string, std::vector<ArrivingPart>> arriving;
  std::map<std::string, std::set<std::string>> leaving;

 private:
  static std::vector<std::string> listersOf(const LockedPlugin& plugin, const Part& part) {
    return filtered(kindOf(part).agentsOf(plugin, part), [&](const std::string& key) {
      const Agent& agent = requireAgent(key);
      return agent.list.style != ListRule::Style::Whole &&
             (part.isSkill() || (part.kind == Part::Kind::Command && agent.loadsPlugins));
    });
  }

  static ArrivingPart namedFor(const std::string& agent, const LockedPlugin& plugin, const Part& part) {
    const bool isInside = loadsIntact(plugin, agent) && plugin.files() != nullptr;
    return {.kind = part.kind,
            .name = part.isSkill() && isInside ? std::string(part.path.fileName()) : callNameOf(part),
            .plugin = isInside ? plugin.files()->name : ""};
  }

  std::list<SkillFacts> facts_;
};

}  // namespace

std::vector<std::string> describeCrowding(const Workspace& workspace, const Plan& plan,
                                          const Target& target) {
  Arrivals arrivals;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (planned.after && planned.wasRead && planned.changes()) {
      arrivals.add(workspace, planned, *target.published.at(planned.id));
    }
  }
  Environment environment = workspace.session().environment;
  environment.workingFolder =
      workspace.scope().isProject() ? workspace.scope().root : environment.workingFolder;
  AgentSurvey survey(environment);
  std::vector<std::string> sentences;
  for (const auto& [agent, parts] : arrivals.arriving) {
    const ListForecast forecast =
        forecastList(survey.viewOf(agent), parts, arrivals.leaving[agent], workspace.scope(), environment);
    if (!forecast.fits()) {
      sentences.push_back(fmt::format("in {}, {}; `skills usage --trim{}` makes room",
                                      requireAgent(agent).name, forecast.text(), scopeFlag(workspace)));
    }
  }
  return sentences;
}

}  // namespace skills
