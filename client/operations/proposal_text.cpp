#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/operations/commit.hpp"
#include "client/operations/dependants.hpp"
#include "client/parts/extras.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText markOf(ItemChange change) {
  if (change == ItemChange::Added) {
    return styled(Style::Good, "  + ");
  }
  return change == ItemChange::Dropped ? styled(Style::Bad, "  - ") : styled(Style::Warning, "  ~ ");
}

StyledText heading(const Change& change, const std::string& id, const Family* before, const Family* after) {
  const auto withRevision = [&](const Family& family) {
    return styled(Style::Strong, id) + (family.revision().empty() ? "" : " " + family.revision());
  };
  if (after == nullptr) {
    return StyledText("Remove ") + (before == nullptr ? styled(Style::Strong, id) : withRevision(*before));
  }
  std::string about(describe(after->trust));
  if (const auto dependants = dependantsOf(change.families(), id); !after->direct && !dependants.empty()) {
    about += ", needed by " + dependants.front()->name;
  }
  if (before != nullptr && before->keeper == Family::Keeper::OtherTool &&
      after->keeper == Family::Keeper::Us) {
    about += ", taken over from another tool";
  }
  const StyledText suffix = styled(Style::Faint, " (" + about + ")");
  if (before == nullptr) {
    return StyledText("Add ") + withRevision(*after) + suffix;
  }
  if (before->revision() != after->revision() && !before->revision().empty()) {
    return StyledText("Update ") + withRevision(*before) + " -> " + after->revision() + suffix;
  }
  return StyledText(change.edits == Request::Edits::Restore ? "Install " : "Change ") + withRevision(*after) +
         suffix;
}

StyledText skillLine(const PlannedSkill& skill) {
  StyledText line = markOf(skill.change) + skill.folder;
  if (skill.change == ItemChange::Merged) {
    line += styled(Style::Faint, "  your edits are kept");
  }
  if (!skill.newExecutables.empty()) {
    line += styled(Style::Warning, "  new executables: " + join(skill.newExecutables, ", "));
  }
  return line;
}

/// One line for each skills folder that is written to, with who reads it.
std::vector<StyledText> destinationLines(const PlannedFamily& family, const Environment& environment) {
  std::vector<std::pair<std::string, std::vector<std::string>>> destinations;
  for (const PlannedSkill& skill : family.skills) {
    for (const PlannedPlace& place : skill.places) {
      using Action = PlannedPlace::Action;
      if (place.action == Action::Keep) {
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
  std::vector<StyledText> lines;
  lines.reserve(destinations.size());
  for (const auto& [text, readers] : destinations) {
    lines.push_back(StyledText("  " + text) +
                    styled(Style::Faint, readers.empty() ? "" : " (" + join(readers, ", ") + ")"));
  }
  return lines;
}

void describeFamily(const Change& change, const PlannedFamily& planned, std::vector<StyledText>& lines) {
  const Environment& environment = change.workspace.session().environment;
  const Family* before = change.workspace.find(planned.id);
  const Family* after = change.find(planned.id);
  if (!planned.changes() && before != nullptr && after != nullptr && before->pin == after->pin) {
    return;
  }
  lines.push_back(heading(change, planned.id, before, after));
  for (const PlannedSkill& skill : planned.skills) {
    if (skill.change != ItemChange::Unchanged) {
      lines.push_back(skillLine(skill));
    }
  }
  append(lines, destinationLines(planned, environment));
  bool extrasArrive = false;
  for (const PlannedExtra& extra : planned.extras) {
    if (extra.change != ItemChange::Unchanged) {
      extrasArrive = extrasArrive || extra.change != ItemChange::Dropped;
      lines.push_back(markOf(extra.change) + extra.label +
                      styled(Style::Faint, "  " + environment.display(extra.path)));
    }
  }
  for (const FamilyServer& server :
       extrasArrive&& after != nullptr ? after->servers : std::vector<FamilyServer>()) {
    lines.push_back(
        styled(Style::Warning, fmt::format("  MCP server {}: {}", server.name, describeServer(server))));
  }
  if (const auto notes = change.notes.find(planned.id); notes != change.notes.end()) {
    for (const std::string& note : notes->second) {
      lines.emplace_back("  " + note);
    }
  }
}

}  // namespace

std::vector<StyledText> describeProposal(const Change& change, const Proposal& proposal) {
  const Environment& environment = change.workspace.session().environment;
  std::vector<StyledText> lines;
  for (const PlannedFamily& family : proposal.plan.families) {
    describeFamily(change, family, lines);
  }
  for (const OccupiedPlace& place : proposal.plan.occupied) {
    lines.push_back(
        styled(Style::Warning, fmt::format("{} {}: it is overwritten or removed, and a backup is kept",
                                           environment.display(place.path), place.reason)));
  }
  std::vector<std::string> documents;
  for (const fs::path& path : proposal.plan.documents) {
    documents.push_back(environment.display(path));
  }
  if (!documents.empty()) {
    lines.push_back(styled(Style::Faint, "Recorded in " + join(documents, ", ")));
  }
  return lines;
}

}  // namespace skills
