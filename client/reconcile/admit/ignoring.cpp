#include "client/reconcile/admit/ignoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/admit/sparing.hpp"
#include "client/workspace/repository.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/files.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* installedPurpose = "what is installed in this checkout";
constexpr const char* agreedPurpose = "files that only this user agreed to";

/// Each top folder, such as `.claude`, gets a `.gitignore` that also lists itself. Where that file is someone
/// else's, the lines go to git's own `info/exclude`, which worktrees share.
class IgnoreWriter {
 public:
  IgnoreWriter(const Ignoring& ignoring, GitFolders git, Landing& landing, Plan& plan)
      : ignoring_(ignoring), git_(std::move(git)), landing_(landing), plan_(plan) {}

  void run() {
    readListed();
    for (const Installation& record : plan_.records.plugins) {
      addPathsOf(record);
    }
    for (const Agent& agent : agentTable()) {
      if (!agent.ignoreFile.empty()) {
        letRead(agent);
      }
    }
    std::string exclude = withoutGoneWorktrees(excludeBefore_);
    exclude = IgnoreBlock{installedPurpose, owner_}.write(std::move(exclude), writeOwnFiles());
    exclude = IgnoreBlock{agreedPurpose, owner_}.write(std::move(exclude), agreedPatterns());
    if (exclude != excludeBefore_) {
      landing_.setOwnFile(git_.excludeFile(), exclude);
    }
    warnOfTracked();
  }

 private:
  void readListed() {
    const auto note = [&](const std::optional<std::vector<std::string>>& lines, const Path& folder) {
      for (const std::string& line : lines.value_or(std::vector<std::string>())) {
        listed_.insert(pathOfIgnorePattern(line, folder));
      }
    };
    note(IgnoreBlock{installedPurpose, owner_}.linesIn(excludeBefore_), git_.top);
    for (const FolderEntry& entry : listFolder(root_)) {
      const Path folder = root_ / entry.name;
      if (entry.kind != FileKind::Folder || kindIfReachable(folder / ".gitignore") != FileKind::File) {
        continue;
      }
      if (const auto lines = IgnoreBlock{installedPurpose}.linesIn(readFile(folder / ".gitignore"))) {
        note(lines, folder);
        ownFolders_.insert(folder);
      }
    }
  }

  bool isIgnored(const LockedPlugin& plugin) const {
    return plugin.owner == Owner::Personal || ignoring_.inProfiles.contains(plugin.id) ||
           (ignoring_.ignoresFiles && (plugin.owner == Owner::Us || plugin.owner == Owner::Sync));
  }

  void addPathsOf(const Installation& record) {
    const auto known = std::ranges::find(ignoring_.plugins, record.id, &LockedPlugin::id);
    const LockedPlugin* plugin = known == ignoring_.plugins.end() ? nullptr : *known;
    const bool keepsLines = plugin == nullptr && !listed_.empty();
    const bool getsLines = plugin != nullptr && isIgnored(*plugin);
    for (const Path& path : keepsLines || getsLines ? landing_.pathsOf(record) : std::vector<Path>()) {
      if (getsLines || listed_.contains(path)) {
        wanted_.insert(path);
      }
    }
    const auto hookFiles =
        getsLines ? ownHookFilesOf(*plugin, ignoring_.scope, ignoring_.environment) : std::vector<Path>();
    for (const Setting& setting : record.settings) {
      const bool isPrivate = std::ranges::any_of(agentTable(), [&](const Agent& agent) {
        return !agent.settings.privateProject.empty() &&
               setting.file == root_ / agent.settings.privateProject;
      });
      // One that was there before may be on its way into a commit, unless its name says otherwise.
      const bool isOnlyOurs = !statusOf(setting.file).exists() || listed_.contains(setting.file) ||
                              setting.file.stem().ends_with(".local");
      // Git does not switch to a branch that has a file which lies here untracked, unless it is ignored.
      const bool standsIn = getsLines &&
                            (!ignoring_.mayChangeTeamsFiles || ignoring_.inProfiles.contains(record.id)) &&
                            isOnlyOurs && isWithin(setting.file, root_);
      if (contains(hookFiles, setting.file) || (isPrivate && isOnlyOurs) || standsIn ||
          (keepsLines && listed_.contains(setting.file))) {
        if (wanted_.insert(resolveLinks(setting.file)).second && ignoring_.inProfiles.contains(record.id) &&
            !isPrivate && !contains(hookFiles, setting.file) && !statusOf(setting.file).exists()) {
          plan_.caveats.push_back(fmt::format("Git ignores {}, which holds only what your profiles bring.",
                                              ignoring_.environment.display(setting.file)));
        }
      } else if (getsLines && isWithin(setting.file, root_) && landing_.writes(resolveLinks(setting.file))) {
        addOnce(plan_.documents, setting.file);
      }
    }
  }

  /// Such an agent loads an ignored skill, but refuses to read its other files.
  void letRead(const Agent& agent) {
    const auto owners = mapped(filtered(ignoring_.plugins,
                                        [&](const LockedPlugin* plugin) {
                                          return isIgnored(*plugin) && contains(plugin->agents, agent.key);
                                        }),
                               &LockedPlugin::owner);
    const bool isForTeam = std::ranges::any_of(owners, [](Owner owner) { return owner != Owner::Personal; });
    const std::vector<std::string> lines{"!.agents/skills/**", "!.agents/packages/**", "!.claude/skills/**"};
    const Path file = root_ / agent.ignoreFile;
    const IgnoreBlock block{fmt::format("lets {} read the plugins that git ignores", agent.name)};
    const std::optional<std::string> before = landing_.textOf(file);
    const std::string after =
        block.write(before.value_or(""), owners.empty() ? std::vector<std::string>() : lines);
    const bool isPersonal = !before || listed_.contains(file);
    if (!isForTeam && isPersonal && !after.empty()) {
      wanted_.insert(file);
    }
    if (after == before.value_or("")) {
      return;
    }
    const bool isTeamsChange = isForTeam || (owners.empty() && !isPersonal);
    if (statusOf(file).kind != FileKind::Link &&
        (isTeamsChange ? ignoring_.mayChangeTeamsFiles : isPersonal)) {
      landing_.setOwnFile(file, after.empty() ? std::nullopt : std::optional(after));
      plan_.changesAnything = true;
      append(plan_.documents, isTeamsChange ? std::vector{file} : std::vector<Path>());
    } else if (!owners.empty() && !plan_.steps.empty()) {
      plan_.warnings.push_back(fmt::format("{} cannot read the files of an ignored skill until {} has `{}`",
                                           agent.name, agent.ignoreFile, lines.front()));
    }
  }

  /// Returns the patterns that no file of our own can take.
  std::vector<std::string> writeOwnFiles() {
    std::map<Path, std::vector<std::string>> byFolder;
    std::vector<std::string> rest;
    for (const Path& folder : ownFolders_) {
      byFolder[folder];
    }
    for (const Path& path : wanted_) {
      const Path inside = path.relativeTo(root_);
      const Path folder = root_ / inside.parts().front();
      if (isWithin(path, root_) && folder != path &&
          (byFolder.contains(folder) || !statusOf(folder / ".gitignore").exists())) {
        byFolder[folder].push_back(ignorePatternOf(path, folder));
      } else if (isWithin(path, git_.top)) {
        rest.push_back(ignorePatternOf(path, git_.top));
      }
    }
    for (auto& [folder, lines] : byFolder) {
      if (!lines.empty()) {
        lines.insert(lines.begin(), "/.gitignore");
      }
      const Path file = folder / ".gitignore";
      const std::string text =
          IgnoreBlock{installedPurpose}.write(readFileIfExists(file).value_or(""), lines);
      landing_.setOwnFile(file, text.empty() ? std::nullopt : std::optional(text));
    }
    return rest;
  }

  /// A plugin's own `.gitignore` lists these too, but git takes that away with the plugin. A line stays as
  /// long as its file does.
  std::vector<std::string> agreedPatterns() const {
    std::set<std::string> patterns;
    // A hooks file can be personal in one release, and only call the launcher in the next.
    std::set<std::string> shared;
    for (const LockedPlugin* plugin : ignoring_.plugins) {
      const Part* folder = plugin->files();
      if (folder == nullptr || plugin->agreedContents().empty()) {
        continue;
      }
      for (const Placement& placement :
           layOutParts(*plugin, {folder, 1}, ignoring_.scope, ignoring_.environment).placements) {
        const Path real = resolveLinks(placement.path);
        if (placement.loadedAs != LoadedAs::SkillOrPlugin || !isWithin(real, git_.top)) {
          continue;
        }
        for (const std::string& file : plugin->outputOf(*folder).personalFiles) {
          patterns.insert(ignorePatternOf(real / file, git_.top));
        }
        if (plugin->runsHooks()) {
          shared.insert(ignorePatternOf(real / "hooks/hooks.json", git_.top));
        }
      }
    }
    for (const std::string& line :
         IgnoreBlock{agreedPurpose, owner_}.linesIn(excludeBefore_).value_or(std::vector<std::string>())) {
      if (!shared.contains(line) && landing_.exists(pathOfIgnorePattern(line, git_.top))) {
        patterns.insert(line);
      }
    }
    return {patterns.begin(), patterns.end()};
  }

  std::string withoutGoneWorktrees(const std::string& before) const {
    std::string text = before;
    for (const std::string_view line : splitLines(before)) {
      const std::size_t start = line.find(" (worktrees/");
      if (start == std::string_view::npos || !line.starts_with("# skills: end")) {
        continue;
      }
      const Path owner = line.substr(start + 2, line.size() - start - 3);
      if (owner.parts().size() > 1 && !statusOf(git_.common / "worktrees" / owner.parts()[1]).exists()) {
        for (const char* purpose : {installedPurpose, agreedPurpose}) {
          text = IgnoreBlock{purpose, owner}.write(std::move(text), {});
        }
      }
    }
    return text;
  }

  /// No line hides what git tracks already.
  void warnOfTracked() const {
    std::set<std::string> tops;
    for (const Path& path : wanted_) {
      if (ignoring_.mayChangeTeamsFiles && !listed_.contains(path) && isWithin(path, root_) &&
          statusOf(path).exists()) {
        tops.emplace(path.relativeTo(root_).parts().front());
      }
    }
    std::set<std::string> tracked;
    for (const auto& place : trackedAt(wanted_, tops, root_, ignoring_.environment)) {
      tracked.insert(
          shellQuote(place.first.relativeTo(realPath(ignoring_.environment.workingFolder)).string()));
    }
    if (!tracked.empty()) {
      plan_.warnings.push_back(
          fmt::format("git goes on tracking what was committed, until you run `git rm -rq --cached {}`; "
                      "after that, a branch that still has these files overwrites your edits to them",
                      join({tracked.begin(), tracked.end()}, " ")));
    }
  }

  const Ignoring& ignoring_;
  GitFolders git_;
  Landing& landing_;
  Plan& plan_;
  const Path& root_ = ignoring_.scope.root;
  /// Worktrees and nested projects share `info/exclude`, so each has blocks of its own.
  std::string owner_ =
      printableLine((git_.own.relativeTo(git_.common) / root_.relativeTo(git_.top)).normal().string());
  std::string excludeBefore_ = readFileIfExists(git_.excludeFile()).value_or("");
  std::set<Path> ownFolders_;
  std::set<Path> listed_;
  std::set<Path> wanted_;
};

}  // namespace

void keepOutOfGit(const Ignoring& ignoring, Landing& landing, Plan& plan) {
  if (auto git = gitFoldersOf(ignoring.scope)) {
    IgnoreWriter(ignoring, std::move(*git), landing, plan).run();
  }
}

}  // namespace skills
