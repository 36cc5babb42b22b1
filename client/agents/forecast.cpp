#include "client/agents/forecast.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

std::string ListForecast::text() const {
  if (fits()) {
    return fmt::format("the list has room: it would take {} of {}", fmt::group_digits(budget.used),
                       budget.text());
  }
  std::vector<std::string> losers;
  if (!cut.empty()) {
    losers.push_back(fmt::format("{} of the new ones", cut.size()));
  }
  if (!pushedOut.empty()) {
    losers.push_back(fmt::format("{} that had room so far ({})", pushedOut.size(), foldedList(pushedOut, 3)));
  }
  return fmt::format("the list of skills is full at {}, so the model {} {}", budget.text(),
                     !namesAll                                 ? "is not shown all of"
                     : budget.style == ListRule::Style::Evenly ? "gets a shortened description of"
                                                               : "sees only the name of",
                     join(losers, ", and of "));
}

ListForecast forecastList(AgentView view, const std::vector<ArrivingPart>& arriving,
                          const std::set<std::string>& leaving, const Scope& scope,
                          const Environment& environment) {
  const Agent& agent = requireAgent(view.agent);
  const Path folder = requireDestination(agent.key, scope, environment);
  if (!contains(view.folders, folder)) {
    view.folders.insert(scope.isGlobal() ? view.folders.begin() : view.folders.end(), folder);
  }
  std::set<std::string> names;
  std::vector<SeenSkill> added;
  for (const ArrivingPart& part : arriving) {
    SeenSkill& entry = added.emplace_back(entryOf(agent, part.kind, part.name, *part.facts, part.plugin));
    entry.root = part.plugin.empty() ? folder : folder / part.plugin;
    entry.path = entry.root / part.name;
    entry.plugin = part.plugin;
    entry.global = scope.isGlobal();
    entry.status = part.isListed ? entry.status : SeenSkill::Status::Disabled;
    names.insert(entry.name);
  }
  std::set<std::string> cutBefore;
  for (auto* list : {&view.skills, &view.prompts}) {
    std::erase_if(*list, [&](const SeenSkill& each) {
      if (each.isCut) {
        cutBefore.insert(each.name);
      }
      return each.kind != Part::Kind::Subagent && each.global == scope.isGlobal() &&
             (names.contains(each.name) || leaving.contains(each.name));
    });
  }
  append(view.skills, added);
  view.fit();
  ListForecast forecast{view.agent, view.budget};
  for (const SeenSkill* entry : view.entries()) {
    if (entry->isCut && !cutBefore.contains(entry->name)) {
      (names.contains(entry->name) ? forecast.cut : forecast.pushedOut).push_back(entry->name);
      forecast.namesAll = forecast.namesAll && entry->listing != SeenSkill::Listing::Dropped;
    }
  }
  return forecast;
}

}  // namespace skills
