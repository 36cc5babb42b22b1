#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/audit/text/text.hpp"
#include "client/doctor/checks.hpp"
#include "client/installer/installer.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

std::vector<Path> skillsFoldersIn(const ScopeExam& exam) {
  const Scope& scope = exam.workspace.scope();
  const bool global = scope.isGlobal();
  std::vector<Path> folders;
  for (const Agent& agent : agentTable()) {
    // A project's plain `skills` folder more often holds sources than what one agent has installed.
    const bool telling =
        global || agent.projectFolder.starts_with('.') || contains(exam.agentsInUse, agent.key);
    if (const auto folder = destinationOf(agent.key, scope, exam.environment()); folder && telling) {
      addOnce(folders, *folder);
    }
  }
  for (const Agent& agent : agentTable()) {
    for (const ReadFolder& read : agent.reads) {
      if (global == (read.base == ReadFolder::Base::Machine)) {
        addOnce(folders, global ? expandAgentPath(read.path, exam.environment()) : scope.root / read.path);
      }
    }
  }
  return folders;
}

bool differ(const TreeFile& left, const TreeFile& right) {
  if (left.content.digest() == right.content.digest()) {
    return false;
  }
  const auto normalised = [](const TreeFile& file) { return replaceAll(file.content.bytes(), "\r\n", "\n"); };
  return std::max(left.content.size(), right.content.size()) > limits::skillDocumentBytes.value ||
         normalised(left) != normalised(right);
}

/// A file that one copy lacks, or that differs in more than its line endings.
std::optional<RelativePath> firstDifference(const FileTree& left, const FileTree& right) {
  for (const auto& [path, file] : left) {
    if (!right.contains(path) || differ(file, right.at(path))) {
      return path;
    }
  }
  const auto* extra = findIf(right, [&](const auto& entry) { return !left.contains(entry.first); });
  return extra == nullptr ? std::nullopt : std::optional(extra->first);
}

class FolderCheck {
 public:
  explicit FolderCheck(ScopeExam& exam) : exam_(exam) {}

  void run() {
    for (const Path& folder : skillsFoldersIn(exam_)) {
      guarded(folder, [&] { checkSkillsFolder(folder); });
    }
    for (const auto& entry : copies_) {
      const std::vector<Path>& copies = entry.second;
      guarded(copies.front(), [&] {
        checkReferences(copies.front());
        compareCopies(copies);
      });
    }
  }

 private:
  /// One unreadable folder must not hide the state of the others.
  template <typename Check>
  void guarded(const Path& path, Check check) {
    try {
      check();
    } catch (const Error& error) {
      exam_.diagnosis.addFinding({issue::unreadable, path, error.what(), error.hint()});
    }
  }

  /// False if `path` is a link that no longer works.
  bool checkLink(const Path& path) {
    if (statusOf(path).kind == FileKind::Link && !statusOfTarget(path).exists()) {
      exam_.diagnosis.addFinding({issue::danglingLink, path,
                                  fmt::format("it links to {}, which is not there", readLink(path)),
                                  "delete the link, or bring back what it led to"});
      return false;
    }
    if (const auto target = pathHeldBy(path)) {
      exam_.diagnosis.addFinding(
          {issue::linkTurnedText, path,
           fmt::format("a file that holds only the path {} stands for a link", *target),
           "check it out again with `core.symlinks=true`, or install a copy with `skills add`"});
      return false;
    }
    return true;
  }

  void checkSkillsFolder(const Path& folder) {
    if (!checkLink(folder.parent()) || !checkLink(folder) ||
        statusOfTarget(folder).kind != FileKind::Folder || !seen_.insert(realPath(folder)).second) {
      return;
    }
    for (const FolderEntry& entry : listFolder(folder)) {
      const Path skill = folder / entry.name;
      if (entry.name.starts_with('.')) {
        continue;
      }
      guarded(skill, [&] {
        if (checkLink(skill) && checkLink(skill / skillFileName) &&
            statusOfTarget(skill / skillFileName).kind == FileKind::File &&
            seen_.insert(realPath(skill)).second) {
          copies_[entry.name].push_back(skill);
        }
      });
    }
  }

  void compareCopies(const std::vector<Path>& copies) {
    const auto isIntact = [&](const Path& copy) { return exam_.intact.contains(realPath(copy)); };
    if (copies.size() < 2 || std::ranges::all_of(copies, isIntact)) {
      return;
    }
    const Path* intact = findIf(copies, isIntact);
    const Path& model = intact == nullptr ? copies.front() : *intact;
    Installer& installer = exam_.workspace.installer();
    const FileTree modelFiles = installer.filesAt(model);
    for (const Path& copy : copies) {
      if (const auto file =
              copy == model ? std::nullopt : firstDifference(modelFiles, installer.filesAt(copy))) {
        exam_.diagnosis.addFinding(
            {issue::copiesDiffer, copy,
             fmt::format("it differs from {} in {}", exam_.environment().display(model), file->text()),
             intact == nullptr ? "copy the one that you want over the other"
                               : "copy your edit to the other, share it with `skills patch`, or set it aside "
                                 "with `skills doctor --fix --force`"});
      }
    }
  }

  void checkReferences(const Path& skill) {
    const Path file = skill / skillFileName;
    const std::string text = decodeText(readFile(file, limits::skillDocumentBytes.value)).utf8;
    if (text.find(std::string(pluginRootMention) + "/") != std::string::npos &&
        text.find("> As installed") == std::string::npos && !statusOf(skill / ".claude-plugin").exists()) {
      exam_.diagnosis.addNotice(
          {issue::deadReference, file,
           fmt::format("it uses {}, which no agent sets for a loose skill", pluginRootMention),
           "add it again, which brings the files that it needs"});
    }
    audit::LineReader lines(text, true);
    while (const audit::TextLine* line = lines.next()) {
      if (line->kind != audit::TextLine::Kind::Prose || line->text.find("](") == std::string_view::npos) {
        continue;
      }
      for (const audit::PathMention& mention : audit::pathMentions(*line)) {
        const bool isExplained = text.find("`" + mention.path + "` is at `") != std::string::npos;
        if (mention.isLink && !isExplained && leadsNowhere(skill, mention.path)) {
          exam_.diagnosis.addNotice(
              {issue::deadReference, file,
               fmt::format("line {} links to {}, which is not there", line->number, mention.path)});
        }
      }
    }
  }

  static bool leadsNowhere(const Path& skill, const std::string& target) {
    // Without a dot or a slash it is a placeholder, as in "[title](url)".
    const bool isRelativePath = target.find_first_of("./") != std::string::npos && !target.starts_with('/') &&
                                target.find_first_of("${<*~:") == std::string::npos;
    return isRelativePath && !isReachable(skill / target) && !isReachable(skill / percentDecode(target));
  }

  ScopeExam& exam_;
  std::set<Path> seen_;
  /// By folder name, each real folder once.
  std::map<std::string, std::vector<Path>> copies_;
};

}  // namespace

std::optional<std::string> pathHeldBy(const Path& file) {
  std::string text;
  try {
    const FileStatus status = statusOf(file);
    if (status.kind == FileKind::File && status.size <= limits::pathBytes.value) {
      text = trim(readFile(file));
    }
  } catch (const Error&) {
    return std::nullopt;  // The check of its folder reports it.
  }
  if (text.empty() || printableLine(text) != text) {
    return std::nullopt;
  }
  const bool isPath = text.starts_with("../") || text.starts_with("./") || text.starts_with("..\\") ||
                      (Path(text).isAbsolute() && text.find(' ') == std::string::npos) ||
                      isReachable(file.parent() / text);
  return isPath ? std::optional(text) : std::nullopt;
}

void checkFolders(ScopeExam& exam) {
  FolderCheck(exam).run();
}

}  // namespace skills
