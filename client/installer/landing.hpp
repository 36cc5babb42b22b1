#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/plan.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

struct ScopeContext;
class Layout;
class Survey;

/// One copy of a placement, or one link to its source.
struct LandedPlace {
  Path real;
  bool isWritten = false;
  /// It holds exactly the placement's version, and no local file.
  bool isPristine = false;
  bool isLink = false;
};

/// The disk as a plan will leave it. It holds on to the plan, and through it changes the plan.
class Landing {
 public:
  using Filter = std::function<bool(const RelativePath&)>;

  Landing(ScopeContext& context, Survey& survey, Plan& plan);

  /// Leaves out what will be missing or parked, a link to another of them, and a skill's own source.
  std::vector<LandedPlace> placesOf(const Installation& plugin, const Placement& placement);
  /// The real path of each copy or link that will be there, parked ones too, but for a skill's own source.
  std::vector<Path> pathsOf(const Installation& plugin);
  /// A lone file is listed by its name. Folders of installed packages are not entered.
  FileTree filesAt(const Path& real, const Filter& wanted) const;
  bool exists(const Path& real) const;
  bool writes(const Path& file) const;
  std::optional<std::string> textOf(const Path& file) const;

  /// Puts `replacement`, or nothing, in the place of a file. What stood there goes to a backup.
  void replace(const Path& real, const RelativePath& file, const std::optional<TreeFile>& replacement);
  /// Writes or removes a file that is no part of the scope. Returns whether that changes it.
  bool setOwnFile(const Path& file, const std::optional<std::string>& content);
  /// Adds a setting that will be the user's, unless its key has a value already.
  void addUsersSetting(const Setting& setting);

 private:
  Step* stepAt(const Path& real) const;
  void addStep(Step step);
  void readInto(FileTree& files, const Path& path, const RelativePath& name, const Filter& wanted) const;

  ScopeContext& context_;
  Survey& survey_;
  Plan& plan_;
  std::shared_ptr<Layout> layout_;
  /// By path: positions in `plan_.steps`.
  std::map<std::string, std::size_t> steps_;
};

}  // namespace skills
