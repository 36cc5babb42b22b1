#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "support/files/path.hpp"

namespace skills {

/// Windows takes `Path` and `PATH` for one variable.
struct VariableOrder {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
  bool operator()(std::string_view left, std::string_view right) const;
};

/// The process's surroundings, read once and passed to whatever needs them.
struct Environment {
  std::map<std::string, std::string, VariableOrder> variables;
  Path workingFolder;

  static Environment ofThisProcess();

  /// The trimmed value. A blank variable counts as unset.
  std::optional<std::string> get(std::string_view name) const;
  /// As `get`, but a relative path counts as unset too.
  std::optional<Path> absolutePath(std::string_view name) const;
  /// `path` from the working folder, without "." or ".." parts or a trailing slash.
  Path resolve(const Path& path) const;
  /// For messages: relative below the working folder, "~/…" below the home folder, else unchanged.
  std::string display(const Path& path) const;

  Path home() const;
  /// Only if a variable names it.
  std::optional<Path> namedHome() const;
  Path temporaryFolder() const;
  /// The platform's folders named `skills`, or `config`, `cache` and `state` under `SKILLS_HOME`.
  /// None is created here.
  Path configFolder() const;
  Path cacheFolder() const;
  Path stateFolder() const;
};

}  // namespace skills
