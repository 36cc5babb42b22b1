#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/files/source_tree.hpp"

namespace skills {

class JsonReader;

/// A source is often a project too. What its locks say was installed into it is not its own to publish.
class InstalledSkills {
 public:
  /// The locks at `root`, for `SourceTree::prefetch`.
  static std::vector<RelativePath> lockFiles(SourceTree& tree, const RelativePath& root);

  /// Reads skills.lock and skills-lock.json at `root`. One that cannot be read is passed over with a warning.
  InstalledSkills(SourceTree& tree, const RelativePath& root);

  /// Whether the skill in `folder` is an installed copy. `npx skills` also knows one by its frontmatter
  /// `name`.
  bool includes(const RelativePath& folder, std::string_view name = {}) const;
  /// Whether `path` is there only because this program installed into `root`: the manifest, a lock or a
  /// skill.
  bool wasWrittenByUs(const RelativePath& path) const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void readOurLock(const JsonReader& lock);
  void readPeersLock(const JsonReader& lock);
  bool isOurCopy(const RelativePath& folder) const;

  RelativePath root_;
  bool hasOurLock_ = false;
  /// By folder name, with the original's place if the project installed the skill from itself.
  std::map<std::string, RelativePath, std::less<>> ours_;
  std::set<std::string> peers_;
  std::vector<std::string> warnings_;
};

}  // namespace skills
