#include "client/reconcile/review/access.hpp"

#include <utility>

#include "client/audit/audit.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/review/access_entries.hpp"
#include "client/workspace/naming.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class AccessReader {
 public:
  AccessReader(const LockedPlugin& plugin, const FileLookup& lookUp) : plugin_(plugin), lookUp_(lookUp) {}

  AccessReading run() {
    for (const Part& part : plugin_.parts) {
      if (part.needsConsent()) {
        readCommands(part);
        continue;
      }
      // An intact plugin as installed lacks its programs.
      const auto files = fullestFilesOf(plugin_, part, lookUp_);
      reading_.isComplete = reading_.isComplete && files &&
                            (!part.isPluginFolder() || treeDigest(*files) == part.source || plugin_.link);
      readFiles(part, files);
      if (part.builds) {
        for (const auto& build : plugin_.outputOf(part).forms) {
          readFiles(part, lookUp_(build.second));
        }
      }
    }
    const auto read = [](const Unread& each) { return readFileAccess(each.path, each.file, each.isPrompt); };
    for (const FileAccess& access : mappedInParallel(unread_, 6, read)) {
      addFileAccess(reading_.access, access);
    }
    return reading_;
  }

 private:
  struct Unread {
    RelativePath path;
    TreeFile file;
    bool isPrompt = false;
  };

  void readCommands(const Part& part) {
    const PartOutput& output = plugin_.outputOf(part);
    reading_.isComplete = reading_.isComplete && (output.runnable || plugin_.outputs.isRendered());
    for (const std::string& whole : kindOf(part).describeRuns(plugin_, part)) {
      addRunAccess(reading_.access, part.isHooks() ? "hooks" : "servers", whole);
    }
    // An intact plugin's servers have no files but the plugin's.
    if (const auto version = plugin_.isIntact() ? std::nullopt : output.installedForm()) {
      readFiles(part, lookUp_(*version));
    }
  }

  void readFiles(const Part& part, const std::shared_ptr<const FileTree>& files) {
    if (!files) {
      return;
    }
    for (const auto& [path, file] : *files) {
      if (!seen_.emplace(part.path / path, file.content.digest()).second) {
        continue;
      }
      if (file.executable && (part.isSkill() || part.isPluginFolder())) {
        reading_.access["executables"].insert((part.path / path).text());
      }
      const bool isPrompt =
          part.isPrompt() || equalsIgnoringCase(path.fileName(), skillFileName) ||
          (!part.isSkill() && path.text().starts_with("commands/") && path.text().ends_with(".md"));
      // What lies at a plugin's top, such as its README, is written for people.
      const bool isForPeople =
          !part.isSkill() && !isPrompt && path.depth() == 1 && path.text().ends_with(".md");
      if (!isForPeople) {
        unread_.push_back({path, file, isPrompt});
      }
    }
  }

  const LockedPlugin& plugin_;
  const FileLookup& lookUp_;
  AccessReading reading_;
  std::vector<Unread> unread_;
  /// An intact plugin's folder holds its skills once more.
  std::set<std::pair<RelativePath, Digest>> seen_;
};

}  // namespace

std::shared_ptr<const FileTree> fullestFilesOf(const LockedPlugin& plugin, const Part& part,
                                               const FileLookup& lookUp) {
  const PartOutput& output = plugin.outputOf(part);
  // Until its release was read, a lock's digest of a source could name other files than those that land.
  const auto source = plugin.outputs.isRendered() ? part.source : std::nullopt;
  for (const auto& version : {source, output.agreedForm, output.form(PartOutput::plain)}) {
    if (auto files = version ? lookUp(*version) : nullptr) {
      return files;
    }
  }
  return nullptr;
}

AccessReading readAccess(const LockedPlugin& plugin, const FileLookup& lookUp) {
  return AccessReader(plugin, lookUp).run();
}

AccessReading accessOf(Workspace& workspace, const LockedPlugin& plugin, FileStore& files) {
  if (plugin.outputs.isCurrent()) {
    return {plugin.access};
  }
  const FileLookup lookUp = workspace.lookUpFiles(files);
  AccessReading reading = readAccess(plugin, lookUp);
  if (!reading.isComplete && plugin.owner != Owner::OtherTool) {
    try {
      reading = readAccess(restorePlugin(workspace.session(), workspace.scope(), plugin, files), lookUp);
    } catch (const Error&) {
      // The reading stays incomplete.
    }
  }
  if (!reading.isComplete && plugin.outputs.isRendered()) {
    for (const auto& [kind, entries] : plugin.access) {
      reading.access[kind].insert(entries.begin(), entries.end());
    }
  }
  return reading;
}

}  // namespace skills
