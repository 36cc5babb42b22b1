#include <fmt/format.h>

#include "client/parts/part_kind.hpp"
#include "client/parts/server.hpp"
#include "client/reconcile/stages.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class AccessReader {
 public:
  explicit AccessReader(const FileLookup& lookUp) : lookUp_(lookUp) {}

  AccessReading readFiles(const LockedPlugin& plugin) {
    for (const Part& part : plugin.parts) {
      if (part.kind == Part::Kind::Files && part.sourceDigest) {
        readVersion(part, part.sourceDigest);
      }
      // An intact plugin's servers have no files but the plugin's.
      if (!part.needsConsent() || (part.digest && !plugin.isIntact())) {
        readVersion(part, part.digest);
      }
      for (const auto& build : part.otherBuilds()) {
        readVersion(part, build.second);
      }
    }
    return reading_;
  }

  AccessReading readAll(const LockedPlugin& plugin) {
    for (const Part& server : plugin.servers()) {
      addCommand("servers", server.name + ": " + describeServer(server));
    }
    for (const std::string& line :
         describeHooks(plugin.hooks() == nullptr ? "" : plugin.hooks()->definition)) {
      addCommand("hooks", line);
    }
    return readFiles(plugin);
  }

 private:
  void add(FileAccess found) {
    for (const auto& [kind, entries] : {std::pair{"tools", &found.tools},
                                        {"hosts", &found.hosts},
                                        {"packages", &found.packages},
                                        {"instructions", &found.instructions},
                                        {"commands", &found.commands}}) {
      if (!entries->empty()) {
        reading_.access[kind].merge(*entries);
      }
    }
  }

  /// A long one is cut, and a digest stands for the rest.
  void addCommand(const char* kind, const std::string& whole) {
    const std::string line = withoutCredentials(whole);
    const std::string shown = shorten(line, 160);
    reading_.access[kind].insert(shown == line ? line
                                               : fmt::format("{} {:.8}", shown, Digest::of(line).hex()));
    add(readFileAccess(RelativePath::require("command.sh"), {Blob(whole)}, false));
  }

  void readVersion(const Part& part, const std::optional<Digest>& version) {
    const std::shared_ptr<const FileTree> files = version ? lookUp_(*version) : nullptr;
    if (!files) {
      reading_.isComplete = false;
      return;
    }
    for (const auto& [path, file] : *files) {
      if (!seen_.emplace(part.path / path, file.content.digest()).second) {
        continue;
      }
      if (file.executable && (part.isSkill() || part.kind == Part::Kind::Files)) {
        reading_.access["executables"].insert((part.path / path).text());
      }
      const bool isPrompt =
          part.isPrompt() || equalsIgnoringCase(path.fileName(), skillFileName) ||
          (!part.isSkill() && path.text().starts_with("commands/") && path.text().ends_with(".md"));
      // What lies at a plugin's top, such as its README, is written for people.
      const bool isForPeople =
          !part.isSkill() && !isPrompt && path.depth() == 1 && path.text().ends_with(".md");
      if (!isForPeople) {
        add(readFileAccess(path, file, isPrompt));
      }
    }
  }

  const FileLookup& lookUp_;
  AccessReading reading_;
  /// An intact plugin's folder holds its skills once more.
  std::set<std::pair<RelativePath, Digest>> seen_;
};

}  // namespace

AccessReading readAccess(const LockedPlugin& plugin, const FileLookup& lookUp) {
  return AccessReader(lookUp).readAll(plugin);
}

void requireAccessAsLocked(const LockedPlugin& plugin, const FileLookup& lookUp) {
  if (!plugin.access || plugin.link) {
    return;
  }
  // Hooks and servers stand in the lock as they are, and are compared with their files before they run.
  const PluginAccess omitted = accessBeyond(AccessReader(lookUp).readFiles(plugin).access, *plugin.access);
  if (!omitted.empty()) {
    throw Error(ExitCode::Unverified,
                fmt::format("{} has access that the lock does not list: {}", plugin.id,
                            join(describeAccess(omitted, 10), "; ")),
                fmt::format("the lock was altered; if that access is meant, `skills {}` records it",
                            addCommandOf(plugin)));
  }
}

}  // namespace skills
