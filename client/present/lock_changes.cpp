/// `diff --from`, for a terminal, a pull request or a script.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/installer/merge/merge.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "client/settings/syntax.hpp"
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

/// Under a heading, one line for each entry. Entries of one kind form a group.
struct Section {
  std::string heading;
  std::vector<std::vector<std::string>> groups;
};

/// What runs by itself comes first.
std::vector<std::vector<std::string>> groupsOf(const PluginAccess& access) {
  constexpr std::array<std::string_view, 3> running{"hooks", "servers", "commands"};
  std::vector<std::vector<std::string>> groups;
  for (const bool runs : {true, false}) {
    for (const auto& kind : access) {
      if (contains(running, kind.first) == runs) {
        groups.push_back(
            mapped(kind.second, [&](const std::string& entry) { return kind.first + ": " + entry; }));
      }
    }
  }
  return groups;
}

std::vector<Section> sectionsOf(const LockChange& change) {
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
  constexpr std::size_t mostCommits = 50;
  std::vector<std::string> commits = change.commits;
  if (commits.size() > mostCommits) {
    commits.resize(mostCommits);
    commits.push_back(fmt::format("(and {} older)", change.commits.size() - mostCommits));
  }
  return filtered(std::vector<Section>{{"New access", groupsOf(change.gained)},
                                       {"New findings", {change.findings}},
                                       {"No longer has access", groupsOf(change.lost)},
                                       {"In the lock", {choices}},
                                       {"Upstream commits", {commits}}},
                  [](const Section& section) {
                    return std::ranges::any_of(section.groups,
                                               [](const auto& group) { return !group.empty(); });
                  });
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

std::string asShortCode(const std::string& outside) {
  return asCode(shorten(printableLine(outside), 300));
}

/// At most `limit` of the lines, and a count of the rest.
std::string asList(const std::vector<std::string>& lines, std::size_t limit) {
  std::string text;
  for (std::size_t index = 0; index < std::min(limit, lines.size()); ++index) {
    text += "- " + asShortCode(lines[index]) + "\n";
  }
  return lines.size() > limit ? text + fmt::format("- {} more, left out for length\n", lines.size() - limit)
                              : text;
}

/// The review as the body of a pull request. Every plugin's summary comes first, and the text of files gets
/// the room that remains.
class MarkdownReview {
 public:
  MarkdownReview(const std::string& revision, const LockComparison& comparison)
      : revision_(revision),
        failures_(mapped(comparison.failures, [](const Error& each) { return std::string(each.what()); })) {
    for (const LockChange& change : comparison.changes) {
      plugins_.push_back({&change, sectionsOf(change)});
    }
    std::ranges::stable_partition(plugins_, [](const Entry& each) {
      return !each.change->gained.empty() || !each.change->findings.empty() || each.change->leavesHistory;
    });
  }

  std::string write() {
    std::string text = fitSummaries();
    text += fitDifferences(room - text.size());
    if (!leftOut_.empty()) {
      text += fmt::format(
          "**Left out for length:** {}. `skills diff --from` with this revision shows all of it.\n\n",
          join(leftOut_, "; "));
    }
    return plugins_.empty() ? text : text + "Access is a reading of the text, and no sandbox.\n";
  }

 private:
  /// GitHub takes 65,536 characters. The rest is for the closing lines, and bytes are never fewer than
  /// characters.
  static constexpr std::size_t room = 65'536 - 3'000;

  struct Entry {
    const LockChange* change;
    std::vector<Section> sections;
  };

  /// With at most `limit` lines for each group.
  static std::string summaryOf(const Entry& entry, std::size_t limit) {
    const LockChange& change = *entry.change;
    std::string text = std::string(trim(fmt::format("### {} {} {}", asShortCode(change.plugin().id),
                                                    verbOf(change), asShortCode(revisionsOf(change))))) +
                       "\n\n";
    text += change.leavesHistory ? fmt::format("**Warning:** {}.\n\n", otherHistoryWarning) : "";
    for (const auto& [heading, groups] : entry.sections) {
      const auto lists = mapped(groups, [&](const auto& lines) { return asList(lines, limit); });
      text += fmt::format("**{}**\n\n{}\n", heading, join(lists, ""));
    }
    return text;
  }

  std::string openingWith(std::size_t limit) const {
    return fmt::format("## {} changed since {}\n\n{}",
                       plugins_.empty() ? "No plugin" : countOf(plugins_.size(), "plugin"),
                       asShortCode(revision_),
                       failures_.empty() ? "" : "**Incomplete:**\n\n" + asList(failures_, limit) + "\n");
  }

  /// Long lists are cut before any plugin is left out.
  std::string fitSummaries() {
    for (std::size_t limit = room;; limit = limit * 3 / 4) {
      std::string text = openingWith(limit);
      std::size_t count = 0;
      for (; count < plugins_.size(); ++count) {
        const std::string summary = summaryOf(plugins_[count], limit);
        if (text.size() + summary.size() > room) {
          break;
        }
        text += summary;
      }
      if (count < plugins_.size() && limit == 0) {
        leftOut_.push_back("the summaries of " + countOf(plugins_.size() - count, "plugin"));
        return text;
      }
      if (count == plugins_.size() && text.size() <= room) {
        if (limit < room) {
          leftOut_.emplace_back("the ends of the longest lists");
        }
        return text;
      }
    }
  }

  static std::string blockOf(const PartDifference& part, std::size_t files, const std::string& patch) {
    return fmt::format("{0} {1}\n\n<details><summary>{2}</summary>\n\n{3}diff\n{4}{3}\n\n</details>\n\n",
                       asShortCode(part.plugin), asShortCode(part.label), countOf(files, "file"),
                       fenceFor(patch, 3), patch);
  }

  struct FilePatch {
    const PartDifference* part;
    std::string path;
    std::string text;
    bool isShown = false;
  };

  std::vector<FilePatch> patches() const {
    std::vector<FilePatch> all;
    for (const Entry& entry : plugins_) {
      for (const PartDifference& part : entry.change->differences) {
        for (const FileDifference& file : compareTrees(part.before, part.after)) {
          const RelativePath path = RelativePath::require(file.path);
          const auto only = [&](const FileTree& side) {
            return side.contains(path) ? FileTree{{path, side.at(path)}} : FileTree();
          };
          all.push_back(
              {&part, file.path, printable(unifiedDiff(only(part.before), only(part.after), part.label))});
        }
      }
    }
    return all;
  }

  /// Shows whole files, the smallest changes first, so that one large file does not crowd out the rest.
  std::string fitDifferences(std::size_t space) {
    constexpr std::string_view heading = "## The text\n\n";
    std::vector<FilePatch> all = patches();
    std::vector<FilePatch*> bySize;
    bySize.reserve(all.size());
    for (FilePatch& patch : all) {
      bySize.push_back(&patch);
    }
    std::ranges::stable_sort(bySize, {}, [](const FilePatch* each) { return each->text.size(); });
    std::vector<std::string> omitted;
    std::size_t used = heading.size();
    for (FilePatch* patch : bySize) {
      // Files that share a block take less room than each would in its own.
      const std::size_t size = blockOf(*patch->part, all.size(), patch->text).size();
      patch->isShown = used + size <= space;
      if (patch->isShown) {
        used += size;
      } else {
        omitted.push_back(asCode(shorten(printableLine(patch->part->label + "/" + patch->path), 60)));
      }
    }
    if (!omitted.empty()) {
      leftOut_.push_back(
          fmt::format("the text of {} ({})", countOf(omitted.size(), "file"), foldedList(omitted, 10)));
    }
    std::erase_if(all, [](const FilePatch& each) { return !each.isShown; });
    std::string text(all.empty() ? "" : heading);
    for (auto first = all.begin(); first != all.end();) {
      std::string patch;
      auto next = first;
      for (; next != all.end() && next->part == first->part; ++next) {
        patch += next->text;
      }
      text += blockOf(*first->part, static_cast<std::size_t>(next - first), patch);
      first = next;
    }
    return text;
  }

  std::string revision_;
  std::vector<std::string> failures_;
  std::vector<Entry> plugins_;
  std::vector<std::string> leftOut_;
};

void printAsText(Terminal& terminal, const LockChange& change) {
  terminal.print(styled(Style::Strong, change.plugin().id) + " " +
                 std::string(trim(fmt::format("{} {}", verbOf(change), revisionsOf(change)))));
  if (change.leavesHistory) {
    terminal.print(styled(Style::Warning, "  " + std::string(otherHistoryWarning)));
  }
  for (const auto& [heading, groups] : sectionsOf(change)) {
    terminal.print(styled(heading.starts_with("New") ? Style::Warning : Style::Plain, "  " + heading + ":"));
    for (const auto& lines : groups) {
      for (const std::string& line : lines) {
        terminal.print("    " + printableLine(line));
      }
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
          {"commits", change.commits},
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
    terminal.raw(MarkdownReview(revision, comparison).write());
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
