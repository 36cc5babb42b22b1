#include <fmt/format.h>

#include <span>
#include <utility>

#include "client/agents/agent_table.hpp"
#include "client/audit/audit.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/present/changes.hpp"
#include "client/present/shares.hpp"
#include "client/present/user_session.hpp"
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
  if (const auto& known = after ? after : before; known && known->owner == Owner::Global) {
    return StyledText("Switch the global ") + styled(Style::Strong, known->name) + " in this project";
  }
  if (!after) {
    return StyledText("Remove ") + (!before ? styled(Style::Strong, id) : withRevision(*before));
  }
  std::string about(describe(after->trustInFiles()));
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

/// A list of a plan is cut after this many lines or names.
constexpr std::size_t longestList = 10;

class PluginPrinter {
 public:
  PluginPrinter(UserSession& session, const PlannedPlugin& planned) : session_(session), planned_(planned) {}

  void print() {
    terminal_.print(heading(planned_));
    printAccess();
    printSkills();
    printDestinations();
    printOtherParts();
    if (planned_.after && planned_.wasRead) {
      for (const std::string& line : describeShares(planned_, *planned_.after)) {
        printWrapped(line);
      }
    }
    if (planned_.after) {
      printWhatRuns(*planned_.after);
    }
    for (const std::string& note : planned_.notes) {
      printWrapped(note);
    }
    printFindings();
  }

 private:
  /// Further lines show the hooks, servers and executables of a plugin that is new.
  void printAccess() {
    const bool isUpgrade = planned_.before && planned_.after &&
                           (planned_.wasRead || !haveSameNotes(*planned_.before, *planned_.after));
    PluginAccess access = planned_.review.newAccess;
    for (const char* kind : {"executables", "hooks", "servers"}) {
      if (!isUpgrade) {
        access.erase(kind);
      }
    }
    for (const std::string& line : describeAccess(access, limit_)) {
      terminal_.print(isUpgrade ? styled(Style::Warning, "  new access, " + line)
                                : StyledText("  access, " + line));
    }
    if (planned_.review.leavesHistory) {
      terminal_.print(styled(Style::Warning, "  " + std::string(otherHistoryWarning)));
    }
  }

  void printWrapped(const std::string& text) {
    if (text.find("`skills ") != std::string::npos) {
      terminal_.print("  " + text);  // A command must stay in one piece, to be copied.
      return;
    }
    std::string indent = "  ";
    for (const StyledText& line : StyledText(text).wrapped(terminal_.columns().value_or(200) - 4)) {
      terminal_.print(std::exchange(indent, "    ") + line);
    }
  }

  void printFolded(const std::vector<StyledText>& lines) {
    // Folding one line would save nothing.
    const std::size_t shown = lines.size() - 1 > limit_ ? limit_ : lines.size();
    for (std::size_t index = 0; index < std::min(shown, lines.size()); ++index) {
      terminal_.print(lines[index]);
    }
    if (shown < lines.size()) {
      terminal_.print(
          styled(Style::Faint, fmt::format("    and {} more; --verbose shows them", lines.size() - shown)));
    }
  }

  StyledText lineOf(const PlannedPart& part, const std::string& place = {}) const {
    StyledText line =
        markOf(part.change) + part.name + styled(Style::Faint, place.empty() ? "" : "  " + place);
    if (part.change == PartChange::Merged) {
      line += styled(Style::Faint, "  your edits are kept");
    }
    if (!part.newExecutables.empty()) {
      line += styled(Style::Warning,
                     "  new executables: " + foldedList(part.newExecutables, session_.verbose ? limit_ : 3));
    }
    return line;
  }

  /// A skill with something to say is never folded away.
  void printSkills() {
    std::vector<StyledText> plain;
    std::vector<StyledText> notable;
    for (const PlannedPart& part : planned_.parts) {
      if (part.isSkill() && part.change != PartChange::Unchanged) {
        const bool isNotable = part.change == PartChange::Merged || !part.newExecutables.empty();
        (isNotable && plain.size() >= limit_ ? notable : plain).push_back(lineOf(part));
      }
    }
    printFolded(plain);
    presentLines(terminal_, notable);
  }

  /// One line for each skills folder that is written to, with who reads it.
  void printDestinations() {
    std::vector<std::pair<std::string, std::vector<std::string>>> destinations;
    for (const PlannedPart& part : planned_.parts) {
      for (const PlannedPlace& place : part.places) {
        using Action = PlannedPlace::Action;
        if (place.action == Action::Keep || !part.isSkill()) {
          continue;
        }
        const char* verb = place.action == Action::Remove        ? "from"
                           : place.action == Action::LeaveSource ? "left whole, as the source, in"
                           : place.isLink                        ? "linked in"
                                                                 : "into";
        const std::string text =
            fmt::format("{} {}", verb, session_.environment.display(place.path.parent()));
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
      terminal_.print(StyledText("  " + text) +
                      styled(Style::Faint, readers.empty() ? "" : " (" + join(readers, ", ") + ")"));
    }
  }

  /// The copies that several agents get of one part share a line. Whole folders come first.
  void printOtherParts() {
    std::vector<std::pair<const PlannedPart*, std::size_t>> groups;
    for (const PlannedPart& part : planned_.parts) {
      if (part.isSkill() || part.change == PartChange::Unchanged) {
        continue;
      }
      auto* same = findIf(groups, [&](const auto& group) {
        return !session_.verbose && !part.places.empty() && group.first->name == part.name &&
               group.first->change == part.change;
      });
      ++(same != nullptr ? *same : groups.emplace_back(&part, 0)).second;
    }
    std::ranges::stable_partition(groups, [](const auto& group) {
      return group.first->name.starts_with("plugin folder") || group.first->change == PartChange::Merged ||
             !group.first->newExecutables.empty();
    });
    printFolded(mapped(groups, [&](const auto& group) {
      return lineOf(*group.first,
                    session_.environment.display(group.first->path) +
                        (group.second == 1 ? "" : ", and " + countOf(group.second - 1, "more place")));
    }));
  }

  /// What is being agreed to is never folded.
  void printWhatRuns(const LockedPlugin& plugin) {
    const bool othersArrive = std::ranges::any_of(planned_.parts, [](const PlannedPart& part) {
      return !part.isSkill() && part.change != PartChange::Unchanged && part.change != PartChange::Dropped;
    });
    const auto isNew = [&](const Part& part) {
      const Part* before = planned_.before ? planned_.before->find(part.kind, part.name) : nullptr;
      return before == nullptr ||
             planned_.before->outputOf(*before).runnable != plugin.outputOf(part).runnable;
    };
    for (const Part& part : plugin.parts) {
      if (!part.needsConsent() || !(isNew(part) || (part.isServer() && othersArrive))) {
        continue;
      }
      const std::vector<std::string> lines = showRuns(plugin, part);
      if (plugin.outputOf(part).isAgreed() && (part.isHooks() || part.disabled.empty())) {
        for (const std::string& line : lines) {
          terminal_.print(styled(Style::Warning, (part.isHooks() ? "  " : "  MCP server ") + line));
        }
      } else if (part.isHooks() && !plugin.wantsHooks && !lines.empty()) {
        terminal_.print(plugin.owner == Owner::Sync ? "  withheld, unless you sync with --hooks:"
                                                    : "  withheld, unless you add it with --hooks:");
        printFolded(mapped(lines, [&](const std::string& line) {
          return styled(Style::Faint, "    " + (session_.verbose ? line : shorten(line, 200)));
        }));
      }
    }
  }

  void printFindings() {
    for (const char* code : {"S1", "S2", "S3"}) {
      const auto found =
          filtered(planned_.review.findings, [&](const std::string& line) { return line.starts_with(code); });
      if (!found.empty()) {
        terminal_.print(styled(Style::Warning, fmt::format("  {} marks {}:", code, meaningOf(code))));
        printFolded(mapped(found, [](const std::string& line) { return StyledText("    " + line); }));
      }
    }
  }

  UserSession& session_;
  const PlannedPlugin& planned_;
  Terminal& terminal_ = session_.terminal;
  std::size_t limit_ = session_.verbose ? SIZE_MAX : longestList;
};

bool isWorthShowing(const PlannedPlugin& planned) {
  return planned.changes() || !planned.before || !planned.after || !planned.review.findings.empty() ||
         planned.before->agreedContents() != planned.after->agreedContents() ||
         planned.before->patch != planned.after->patch || planned.before->pin != planned.after->pin ||
         (planned.wasRead && planned.before->agents != planned.after->agents);
}

void printChange(UserSession& session, const Plan& plan) {
  Terminal& terminal = session.terminal;
  const Environment& environment = session.environment;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (isWorthShowing(planned)) {
      PluginPrinter(session, planned).print();
    }
  }
  for (const std::string& caveat : plan.caveats) {
    terminal.print(caveat);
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
            join(mapped(plan.documents, [&](const Path& path) { return environment.display(path); }), ", ")));
  }
}

void printUndo(Terminal& terminal, const Plan& plan, const Environment& environment) {
  terminal.print(styled(Style::Strong, plan.summary));
  for (const Path& path : plan.documents) {
    terminal.print("  " + environment.display(path));
  }
  for (const OccupiedPlace& place : plan.occupied) {
    terminal.warn(fmt::format("{} {}, and goes to a backup", environment.display(place.path), place.reason));
  }
}

}  // namespace

void UserSession::show(const Plan& plan) {
  if (plan.undoes) {
    printUndo(terminal, plan, environment);
  } else {
    printChange(*this, plan);
  }
  for (const std::string& warning : plan.warnings) {
    terminal.warn(warning);
  }
}

}  // namespace skills
