#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/files/files.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// The files that `init` writes, held back until all of them are known.
class Scaffold {
 public:
  struct File {
    std::string content;
    /// It exists, and gains a key.
    bool isAmended = false;
  };

  void addSkill(const Path& folder, const std::string& name);
  /// The manifests, and a first skill unless `root` has some.
  void addPlugin(const Path& root, const std::string& name);
  /// `kind` is one of `partChoices`. Each part works as it is, also in Gemini CLI's extension.
  void addPart(const Path& root, const std::string& kind, const std::string& name);

  static const std::vector<std::string>& partChoices();
  const std::map<Path, File>& files() const { return files_; }

 private:
  void addCommand(const Path& root, const std::string& name);
  void addServer(const Path& root, const std::string& name);
  bool has(const Path& path) const;
  /// Sets `group`.`key` of a JSON file. Throws `Refused` if that is set already.
  void addMember(const Path& path, const char* group, const std::string& key, const Json& value);

  std::map<Path, File> files_;
};

/// Whether the folder has a manifest at one of `places`. A bare plugin.json or marketplace.json could be any
/// program's, and does not count.
bool holdsAnyOf(const Path& folder, const std::vector<std::string_view>& places);

}  // namespace skills
