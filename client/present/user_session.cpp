#include "client/present/user_session.hpp"

#include <fmt/format.h>

#include <span>

#include "client/agents/agent_table.hpp"
#include "client/parts/server.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText markOf(PartChange change) {
  if (change == PartChange::Added) {
    return styled(Style::Good, "  + ");
  }
  return change == PartChange::Dropped ? styled(Style::Bad, "  - ") : styled(Style::Warning, "  ~ ");
}

StyledText heading(const PlannedPlugin& planned) {
  const std::string& id = planned.id;
  const auto& before = planned.before;
  const auto& after = planned.after;
  const auto withRevision = [&](const LockedPlugin& plugin) {
    return styled(Style::Strong, id) + (plugin.revision().empty() ? "" : " " + plugin.revision());
  };
  if (!after) {
    return StyledText("Remove ") + (!before ? styled(Style::Strong, id) : withRevision(*before));
  }
  std::string about(describe(after->trust));
  if (!planned.neededBy.empty()) {
    about += ", needed by " + planned.neededBy;
  }
  if (before && before->owner == Owner::OtherTool && after->owner == Owner::Us) {
    about += ", taken over from another tool";
  }
  const StyledText suffix = styled(Style::Faint, " (" + about + ")");
  if (!before) {
    return StyledText("Add ") + withRevision(*after) + suffix;
  }
  if (before->revision() != after->revision() && !before->revision().empty()) {
    return StyledText("Update ") + withRevision(*before) + " -> " + after->revision() + suffix;
  }
  return StyledText(planned.edits == Edits::Restore ? "Install " : "Change ") + withRevision(*after) + suffix;
}

StyledText skillLine(const PlannedPart& skill) {
  StyledText line = markOf(skill.change) + skill.name;
  if (skill.change == PartChange::Merged) {
    line += styled(Style::Faint, "  your edits are kept");
  }
  if (!skill.newExecutables.empty()) {
    line += styled(Style::Warning, "  new executables: " + join(skill.newExecutables, ", "));
  }
  return line;
}

/// One line for each skills folder that is written to, with who reads it.
void printDestinations(Terminal& terminal, const PlannedPlugin& plugin, const Environment& environment) {
  std::vector<std::pair<std::string, std::vector<std::string>>> destinations;
  for (const PlannedPart& part : plugin.parts) {
    for (const PlannedPlace& place : part.places) {
      using Action = PlannedPlace::Action;
      if (place.action == Action::Keep || !part.isSkill()) {
        continue;
      }
      const char* verb = place.action == Action::Remove        ? "from"
                         : place.action == Action::LeaveSource ? "left whole, as the source, in"
                         : place.isLink                        ? "linked in"
                                                               : "into";
      const std::string text = fmt::format("{} {}", verb, environment.display(place.path.parent_path()));
      auto* destination = findIf(destinations, [&](const auto& each) { return each.first == text; });
      if (destination == nullptr) {
        destination = &destinations.emplace_back(text, std::vector<std::string>());
      }
      for (const std::string& key : place.agents) {
        addOnce(destination->second, std::string(requireAgent(key).name));
      }
    }
  }
  for (const auto& [text, readers] : destinations) {
    terminal.print(StyledText("  " + text) +
                   styled(Style::Faint, readers.empty() ? "" : " (" + join(readers, ", ") + ")"));
  }
}

void printPlugin(Terminal& terminal, const PlannedPlugin& planned, const Environment& environment) {
  if (!planned.changes() && planned.before && planned.after && planned.before->pin == planned.after->pin) {
    return;
  }
  terminal.print(heading(planned));
  for (const PlannedPart& part : planned.parts) {
    if (part.isSkill() && part.change != PartChange::Unchanged) {
      terminal.print(skillLine(part));
    }
  }
  printDestinations(terminal, planned, environment);
  bool othersArrive = false;
  for (const PlannedPart& part : planned.parts) {
    if (!part.isSkill() && part.change != PartChange::Unchanged) {
      othersArrive = othersArrive || part.change != PartChange::Dropped;
      terminal.print(markOf(part.change) + part.name +
                     styled(Style::Faint, "  " + environment.display(part.path)));
    }
  }
  for (const Part& server :
       othersArrive&& planned.after ? planned.after->servers() : std::span<const Part>()) {
    terminal.print(
        styled(Style::Warning, fmt::format("  MCP server {}: {}", server.name, describeServer(server))));
  }
  for (const std::string& note : planned.notes) {
    terminal.print("  " + note);
  }
}

void printChange(Terminal& terminal, const Plan& plan, const Environment& environment) {
  for (const PlannedPlugin& plugin : plan.plugins) {
    printPlugin(terminal, plugin, environment);
  }
  for (const OccupiedPlace& place : plan.occupied) {
    terminal.print(
        styled(Style::Warning, fmt::format("{} {}: it is overwritten or removed, and a backup is kept",
                                           environment.display(place.path), place.reason)));
  }
  if (!plan.documents.empty()) {
    terminal.print(styled(
        Style::Faint,
        "Recorded in " +
            join(mapped(plan.documents, [&](const fs::path& path) { return environment.display(path); }),
                 ", ")));
  }
}

void printUndo(Terminal& terminal, const Plan& plan, const Environment& environment) {
  terminal.print(styled(Style::Strong, plan.summary));
  for (const fs::path& path : plan.documents) {
    terminal.print("  " + environment.display(path));
  }
  for (const OccupiedPlace& place : plan.occupied) {
    terminal.warn(fmt::format("{} {}, and goes to a backup", environment.display(place.path), place.reason));
  }
}

}  // namespace

void UserSession::show(const Plan& plan) {
  (plan.undoes ? printUndo : printChange)(terminal, plan, environment);
  for (const std::string& warning : plan.warnings) {
    terminal.warn(warning);
  }
}

}  // namespace skills
