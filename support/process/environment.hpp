#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// The process's surroundings, read once and passed to whatever needs them.
struct Environment {
  std::map<std::string, std::string, std::less<>> variables;
  std::filesystem::path workingFolder;

  static Environment ofThisProcess();

  /// The trimmed value. A blank variable counts as unset.
  std::optional<std::string> get(std::string_view name) const;
  /// As `get`, but a relative path counts as unset too.
  std::optional<std::filesystem::path> absolutePath(std::string_view name) const;
  /// `path` from the working folder, without "." or ".." parts or a trailing slash.
  std::filesystem::path resolve(const std::filesystem::path& path) const;
  /// For messages: relative below the working folder, "~/…" below the home folder, else unchanged.
  std::string display(const std::filesystem::path& path) const;

  std::filesystem::path home() const;
  /// The XDG folders named `skills`, or `config`, `cache` and `state` under `SKILLS_HOME`. Not created here.
  std::filesystem::path configFolder() const;
  std::filesystem::path cacheFolder() const;
  std::filesystem::path stateFolder() const;
};

}  // namespace skills
