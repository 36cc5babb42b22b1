#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/installer/plan/planning.hpp"
#include "client/installer/records/storage.hpp"
#include "client/installer/transaction/transaction.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills {
namespace {

Journal lastUndoable(const ScopeStorage& storage) {
  std::set<std::int64_t> undone;
  for (const std::int64_t number : historyNumbers(storage)) {
    Journal journal = readJournal(storage.historyEntry(number));
    if (journal.listed && !journal.undoes && !undone.contains(number)) {
      return journal;
    }
    undone.insert(journal.undoes.value_or(0));
  }
  throw Error(ExitCode::Refused, "there is nothing to undo in this scope",
              "`skills history` lists its transactions; `-g` and `--dir` choose another scope");
}

/// Whether the path holds what the step put there, and nothing of the user's.
bool isAsLeft(const JournalStep& step, const PlaceScan& now) {
  if (now.kind == FileKind::Missing || (now.kind == FileKind::Link && step.kind == StepKind::Link)) {
    return true;
  }
  if (step.kind == StepKind::Document || step.kind == StepKind::Settings) {
    return now.kind == FileKind::File && !now.files.empty() && now.files.begin()->second.digest == step.after;
  }
  return now.isExactly(step.after);
}

class UndoPlanner {
 public:
  explicit UndoPlanner(ScopeContext& context)
      : context_(context), survey_(context), journal_(lastUndoable(context.storage)) {}

  Plan run() {
    plan_.summary = "undo " + journal_.summary;
    plan_.changesAnything = true;
    plan_.undoes = journal_.number;
    plan_.moves = mapped(journal_.moves, [](const FolderMove& move) {
      return move.to.empty() ? move : FolderMove{move.to, move.from};
    });
    for (const JournalStep& step : journal_.steps) {
      if (step.kind == StepKind::Records) {
        restoreRecords(step);
      } else if (step.isVisible()) {
        reverse(step);
      }
    }
    spareOtherScopes(context_, plan_);
    for (const auto& [path, edits] : privateEdits_) {
      // An undo asks nothing, and what is private was changed last.
      keepPrivateEdits(
          survey_, plan_, {path, path}, survey_.scan(path), edits,
          [](const EditConflict&, const std::string&, const std::string&) { return OnConflict::Mine; });
    }
    keepLocalFiles(survey_, plan_);
    return std::move(plan_);
  }

 private:
  void restoreRecords(const JournalStep& step) {
    Records& records = plan_.records;
    if (const std::optional<Path> saved = copyOfDisplaced(step)) {
      records = readRecordsFile(*saved).records;
    }
    // These marks describe the disk, whatever is installed on it.
    for (const auto& mark : context_.records.marks) {
      if (mark.first == PathMark::MadeFolder || mark.first == PathMark::NoLinks) {
        records.marks.insert(mark);
      }
    }
  }

  std::optional<Path> copyOfDisplaced(const JournalStep& step) const {
    for (const Path& copy :
         {journal_.backupOf(step, context_.storage), journal_.savedCopyOf(step, context_.storage)}) {
      if (statusOf(copy).exists()) {
        return copy;
      }
    }
    return std::nullopt;
  }

  /// What comes back counts as shipped too, so that a local file in its way goes to a backup.
  const PlaceScan& scanWithLocals(const JournalStep& step) {
    const auto base = context_.records.versions.find(step.path.string());
    const auto present = base == context_.records.versions.end() || step.kind != StepKind::Folder
                             ? nullptr
                             : survey_.keptVersion(base->second);
    if (!present) {
      return survey_.scan(step.path);
    }
    std::set<RelativePath> shipped;
    const auto addPaths = [&](const auto& files) {
      std::ranges::transform(files, std::inserter(shipped, shipped.end()),
                             [](const auto& file) { return file.first; });
    };
    addPaths(*present);
    if (const Step former = restore(step); former.files) {
      addPaths(*former.files);
    } else if (former.kind == StepKind::Copy) {
      addPaths(survey_.scan(former.origin).files);
    }
    return survey_.scanCopy(step.path, shipped);
  }

  void reverse(const JournalStep& step) {
    if (resolveLinks(step.path.parent()) != step.path.parent()) {
      throw Error(
          ExitCode::Refused,
          fmt::format("cannot undo `{}`: a link now leads {} elsewhere", journal_.summary, display(step)),
          "remove that link, or use `skills add` and `skills remove`");
    }
    const PlaceScan& now = scanWithLocals(step);
    if (now.failure) {
      throw Error(*now.failure);
    }
    const bool asLeft = isAsLeft(step, now);
    const bool keysOnly = step.kind == StepKind::Settings &&
                          !(asLeft && (now.kind == FileKind::File || step.after == Blob().digest()));
    Step reversal = keysOnly ? reverseKeys(step) : restore(step);
    if (reversal.kind == StepKind::Removal && now.kind == FileKind::Missing) {
      return;
    }
    reversal.path = step.path;
    if (!keysOnly) {
      reversal.before = occupantOf(now);
      reversal.before.isUserWork = !asLeft;
      if (asLeft && (step.kind == StepKind::Folder || step.kind == StepKind::File)) {
        reversal.before.version = step.after;
      }
      if (const auto base = context_.records.versions.find(step.path.string());
          !asLeft && base != context_.records.versions.end()) {
        privateEdits_[step.path] = survey_.privateEdits(now, base->second);
      }
    }
    if (reversal.before.isUserWork) {
      plan_.occupied.push_back({step.path, "was edited since"});
    }
    plan_.documents.push_back(step.path);
    plan_.steps.push_back(std::move(reversal));
  }

  /// For a settings file that has changed since: its other keys stay as they are now.
  static Step reverseKeys(const JournalStep& step) {
    Step reversal{.kind = StepKind::Settings};
    SettingsReader reader;
    for (KeyChange key : step.keys) {
      key.setting.value = key.after.value_or(key.before.value_or("null"));
      if (reader.find(key.setting) == SettingPresence::Different) {
        reversal.before.isUserWork = true;
      }
      std::swap(key.before, key.after);
      reversal.keys.push_back(std::move(key));
    }
    std::ranges::reverse(reversal.keys);
    return reversal;
  }

  Step restore(const JournalStep& step) {
    if (const std::optional<Path> copy = copyOfDisplaced(step)) {
      return {.kind = StepKind::Copy, .origin = *copy};
    }
    if (step.before.kind == FileKind::Missing || step.before.kind == FileKind::Other) {
      return {.kind = StepKind::Removal};
    }
    if (step.before.kind == FileKind::Link) {
      return {.kind = StepKind::Link, .linkTarget = step.before.linkTarget};
    }
    if (const auto files = step.before.version ? survey_.keptVersion(*step.before.version) : nullptr) {
      return {.kind = step.before.kind == FileKind::Folder ? StepKind::Folder : StepKind::File,
              .files = files,
              .modes = step.before.modes};
    }
    throw Error(ExitCode::Failed,
                fmt::format("cannot undo `{}`: the state folder no longer holds what was at {}",
                            journal_.summary, display(step)),
                "use `skills add` or `skills remove` to reach the state that you want");
  }

  std::string display(const JournalStep& step) const { return context_.environment.display(step.path); }

  ScopeContext& context_;
  Survey survey_;
  Journal journal_;
  Plan plan_;
  /// Of the copies that were edited since, by their path.
  std::map<Path, PrivateEdits> privateEdits_;
};

}  // namespace

Plan planLastUndo(ScopeContext& context) {
  return UndoPlanner(context).run();
}

void attributeSteps(const ScopeContext& context, const std::vector<Installation>& plugins, Plan& plan) {
  std::set<std::string> written;
  for (const Step& step : plan.steps) {
    if (step.kind != StepKind::Removal) {
      written.insert(step.path);
    }
  }
  std::set<std::string> present;
  for (const Installation& record : context.records.plugins) {
    for (const Setting& setting : record.settings) {
      present.insert(settingIdentity(setting) + setting.value);
    }
  }
  Layout layout(context, plan.records);
  for (const Installation& plugin : plugins) {
    PlannedPlugin& planned = plan.plugins.emplace_back(PlannedPlugin{.id = plugin.id});
    for (const Located& item : layout.locate(plugin)) {
      for (const Place& place : item.places) {
        if (written.contains(place.real)) {
          planned.parts.push_back(
              {item.name,
               item.path,
               PartChange::Replaced,
               {{.path = place.path, .action = PlannedPlace::Action::Copy, .parked = place.parked}}});
        }
      }
    }
    for (const Setting& setting : plugin.settings) {
      if (written.contains(resolveLinks(setting.file)) &&
          !present.contains(settingIdentity(setting) + setting.value)) {
        planned.parts.push_back({setting.label, setting.file, PartChange::Replaced});
      }
    }
  }
}

}  // namespace skills
