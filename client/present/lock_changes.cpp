/// `diff --from`, for a terminal, a pull request or a script.
#include <fmt/format.h>

#include "client/installer/merge/merge.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

const char* verbOf(const LockChange& change) {
  return !change.before ? "added" : !change.after ? "dropped" : "changed";
}

std::string revisionsOf(const LockChange& change) {
  const bool moves = change.before && change.after && change.before->revision() != change.after->revision();
  return (moves ? change.before->revision() + " -> " : "") + change.plugin().revision();
}

/// Under a heading, one line for each entry.
using Section = std::pair<std::string, std::vector<std::string>>;

std::vector<Section> sectionsOf(const LockChange& change) {
  const auto entriesOf = [](const PluginAccess& access) {
    std::vector<std::string> lines;
    for (const auto& [kind, entries] : access) {
      for (const std::string& entry : entries) {
        lines.push_back(fmt::format("{}: {}", kind, entry));
      }
    }
    return lines;
  };
  std::vector<std::string> choices;
  const auto compare = [&](const char* name, const auto& valueOf) {
    const std::string old = change.before ? valueOf(*change.before) : "";
    if (const std::string now = change.after ? valueOf(*change.after) : old; now != old) {
      choices.push_back(
          fmt::format("{}: {}{}", name, old.empty() ? "" : old + " -> ", now.empty() ? "none" : now));
    }
  };
  compare("source", [](const LockedPlugin& each) {
    return each.source.kind->local     ? each.id
           : each.pin.resolved.empty() ? each.source.text()
                                       : each.pin.resolved;
  });
  compare("agents", [](const LockedPlugin& each) { return join(each.agents, ", "); });
  compare("patch", [](const LockedPlugin& each) {
    return each.patch ? fmt::format("{} {:.7}", each.patch->path.text(), each.patch->digest.hex()) : "";
  });
  compare("hooks", [](const LockedPlugin& each) { return std::string(each.wantsHooks ? "asked for" : ""); });
  return filtered(std::vector<Section>{{"New access", entriesOf(change.gained)},
                                       {"New findings", change.findings},
                                       {"No longer has access", entriesOf(change.lost)},
                                       {"In the lock", choices}},
                  [](const Section& section) { return !section.second.empty(); });
}

/// More backquotes than `text` has in a row, so that nothing in it can end its span or block.
std::string fenceFor(const std::string& text, std::size_t shortest) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  std::string fence(std::max(shortest, longest + 1), '`');
  return fence;
}

std::string asCode(const std::string& outside) {
  const std::string text = printableLine(outside);
  return text.empty()
             ? text
             : fmt::format("{0}{1}{2}{1}{0}", fenceFor(text, 1), contains(text, '`') ? " " : "", text);
}

std::string asMarkdown(const LockChange& change) {
  std::string text = std::string(trim(fmt::format("### {} {} {}", asCode(change.plugin().id), verbOf(change),
                                                  asCode(revisionsOf(change))))) +
                     "\n\n";
  text += change.leavesHistory ? fmt::format("**Warning:** {}.\n\n", otherHistoryWarning) : "";
  for (const auto& [heading, lines] : sectionsOf(change)) {
    text += fmt::format("**{}**\n\n- {}\n\n", heading, join(mapped(lines, asCode), "\n- "));
  }
  for (const PartDifference& each : change.differences) {
    const std::string patch = printable(unifiedDiff(each.before, each.after, each.label));
    text += fmt::format("{0}\n\n<details><summary>{1}</summary>\n\n{2}diff\n{3}{2}\n\n</details>\n\n",
                        asCode(each.label), countOf(compareTrees(each.before, each.after).size(), "file"),
                        fenceFor(patch, 3), patch);
  }
  return text;
}

void printAsText(Terminal& terminal, const LockChange& change) {
  terminal.print(styled(Style::Strong, change.plugin().id) + " " +
                 std::string(trim(fmt::format("{} {}", verbOf(change), revisionsOf(change)))));
  if (change.leavesHistory) {
    terminal.print(styled(Style::Warning, "  " + std::string(otherHistoryWarning)));
  }
  for (const auto& [heading, lines] : sectionsOf(change)) {
    terminal.print(styled(heading.starts_with("New") ? Style::Warning : Style::Plain, "  " + heading + ":"));
    for (const std::string& line : lines) {
      terminal.print("    " + printableLine(line));
    }
  }
  if (!change.differences.empty()) {
    presentDifferences(terminal, change.differences, "");
  }
}

Json lockChangeToJson(const LockChange& change) {
  return {{"plugin", change.plugin().name},
          {"source", change.plugin().id},
          {"from", textOrNull(change.before ? change.before->revision() : "")},
          {"to", textOrNull(change.after ? change.after->revision() : "")},
          {"change", verbOf(change)},
          {"newAccess", change.gained},
          {"lostAccess", change.lost},
          {"leavesHistory", change.leavesHistory},
          {"findings", change.findings},
          {"parts", differencesToJson(change.differences)}};
}

}  // namespace

ExitCode presentLockChanges(Terminal& terminal, const std::string& revision, const LockComparison& comparison,
                            ReviewFormat format) {
  const auto& [changes, failures] = comparison;
  if (terminal.wantsJson()) {
    terminal.json({{"from", revision}, {"plugins", mapped(changes, lockChangeToJson)}});
  } else if (format == ReviewFormat::Markdown) {
    const auto gaps = mapped(
        failures, [](const Error& error) { return "**Incomplete:** " + asCode(error.what()) + "\n\n"; });
    terminal.raw(fmt::format("## {} changed since {}\n\n{}{}{}",
                             changes.empty() ? "No plugin" : countOf(changes.size(), "plugin"),
                             asCode(revision), join(gaps, ""), join(mapped(changes, asMarkdown), ""),
                             changes.empty() ? "" : "Access is a reading of the text, and no sandbox.\n"));
  } else if (changes.empty()) {
    terminal.note(fmt::format("No plugin changed since {}.", revision));
  } else {
    for (const LockChange& change : changes) {
      printAsText(terminal, change);
    }
  }
  return presentFailures(terminal, failures);
}

}  // namespace skills
