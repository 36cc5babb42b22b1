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
  if (after->owner == Owner::Personal) {
    about += ", only for you";
  }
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
    session_.verbose ? printAllParts() : printSummary();
    if (planned_.after) {
      printWhatRuns(*planned_.after);
    }
    for (const std::string& note : planned_.notes) {
      printWrapped(note);
    }
    printFindings();
  }

 private:
  void printAllParts() {
    printSkills();
    printDestinations();
    printOtherParts();
    if (planned_.after && planned_.wasRead) {
      for (const std::string& line : describeShares(planned_, *planned_.after)) {
        printWrapped(line);
      }
    }
    for (const std::string& detail : planned_.details) {
      printWrapped(detail);
    }
    for (const std::string& each : planned_.unused) {
      printWrapped("not used: " + each);
    }
  }

  void printSummary() {
    if (const std::string summary = planned_.summary.empty() ? summarise(planned_) : planned_.summary;
        !summary.empty()) {
      printWrapped(summary);
    }
    for (const PlannedPart& part : planned_.parts) {
      if (part.change == PartChange::Merged || (!part.newExecutables.empty() && planned_.before)) {
        terminal_.print(lineOf(part));
      }
    }
    if (const std::string lacks = planned_.wasRead ? summariseLacks(planned_) : ""; !lacks.empty()) {
      printWrapped(lacks);
    }
  }
  /// Further lines show the hooks, servers and executables of a plugin that is new.
  void printAccess() {
    const bool isUpgrade = planned_.before && planned_.after &&
                           (planned_.wasRead || !haveSameNotes(*planned_.before, *planned_.after));
    PluginAccess access = planned_.review.newAccess;
    for (const std::string kind : {"executables", "hooks", "servers"}) {
      if (!isUpgrade && (session_.verbose || kind != "executables")) {
        access.erase(kind);
      }
    }
    std::vector<std::string> lines = describeAccess(access, isUpgrade || session_.verbose ? limit_ : 2);
    if (!isUpgrade && !session_.verbose && !lines.empty()) {
      lines = {join(lines, "; ")};
    }
    for (const std::string& line : lines) {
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

  /// Without `--verbose`, the first stands for all.
  void printList(const std::string& title, const std::vector<std::string>& lines) {
    const std::string more = lines.size() == 1 ? "" : fmt::format(" (and {} more)", lines.size() - 1);
    terminal_.print(styled(Style::Warning, "  " + title) +
                    (session_.verbose ? "" : " " + shorten(lines.front(), 160) + more));
    for (const std::string& line : session_.verbose ? lines : std::vector<std::string>()) {
      terminal_.print("    " + line);
    }
  }

  StyledText lineOf(const PlannedPart& part, const std::string& place = {}) const {
    StyledText line =
        markOf(part.change) + part.name + styled(Style::Faint, place.empty() ? "" : "  " + place);
    if (part.change == PartChange::Merged) {
      line += styled(Style::Faint, "  merged with your edits");
    }
    if (!part.newExecutables.empty()) {
      line += styled(Style::Warning,
                     "  new executables: " + foldedList(part.newExecutables, session_.verbose ? limit_ : 3));
    }
    return line;
  }

  void printSkills() {
    for (const PlannedPart& part : planned_.parts) {
      if (part.isSkill() && part.change != PartChange::Unchanged) {
        terminal_.print(lineOf(part));
      }
    }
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

  void printOtherParts() {
    for (const PlannedPart& part : planned_.parts) {
      if (!part.isSkill() && part.change != PartChange::Unchanged) {
        terminal_.print(lineOf(part, session_.environment.display(part.path)));
      }
    }
  }

  /// What is being agreed to is never folded.
  void printWhatRuns(const LockedPlugin& plugin) {
    const bool othersArrive = std::ranges::any_of(planned_.parts, [](const PlannedPart& part) {
      return !part.isSkill() && part.change != PartChange::Unchanged && part.change != PartChange::Dropped &&
             std::ranges::none_of(part.places, [](const PlannedPlace& place) {
               return place.parked && place.action != PlannedPlace::Action::Remove;
             });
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
        printList(fmt::format("withheld, unless you {} with --hooks:",
                              plugin.owner == Owner::Sync ? "sync" : "add it"),
                  lines);
      }
    }
  }

  void printFindings() {
    for (const char* code : {"S1", "S2", "S3"}) {
      const auto found =
          filtered(planned_.review.findings, [&](const std::string& line) { return line.starts_with(code); });
      if (!found.empty()) {
        printList(fmt::format("{} marks {}:", code, meaningOf(code)), found);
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
         (planned.wasRead && planned.before->agents != planned.after->agents) ||
         (!planned.wasRead && planned.edits == Edits::Keep && !planned.notes.empty());
}

/// It brings something that runs or that a scan has marked, or it reaches further than before.
bool needsDecision(const PlannedPlugin& planned) {
  return planned.after &&
         ((planned.after->needsConsent() &&
           (!planned.before || planned.before->agreedContents() != planned.after->agreedContents())) ||
          !planned.review.findings.empty() || planned.review.leavesHistory ||
          (planned.before && !planned.review.newAccess.empty()));
}

void printChange(UserSession& session, const Plan& plan) {
  Terminal& terminal = session.terminal;
  const Environment& environment = session.environment;
  for (const OccupiedPlace& place : plan.occupied) {
    terminal.print(
        styled(Style::Warning, fmt::format("{} {}: it is overwritten or removed, and a backup is kept",
                                           environment.display(place.path), place.reason)));
  }
  for (const bool isUrgent : {true, false}) {
    for (const PlannedPlugin& planned : plan.plugins) {
      if (isWorthShowing(planned) && needsDecision(planned) == isUrgent) {
        PluginPrinter(session, planned).print();
      }
    }
  }
  for (const std::string& caveat : plan.caveats) {
    terminal.print(caveat);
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
  for (const std::string& warning : plan.warnings) {
    terminal.warn(warning);
  }
  if (plan.undoes) {
    printUndo(terminal, plan, environment);
  } else {
    printChange(*this, plan);
  }
}

}  // namespace skills
