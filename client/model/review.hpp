#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "support/digest.hpp"
#include "support/files/file_tree.hpp"
#include "support/files/path.hpp"

namespace skills {

/// A file or a settings entry that has an agent run something by itself.
struct Trigger {
  enum class Standing {
    Guarded,  ///< It only calls `skills run`, which asks for consent each time.
    Agreed,
    Unagreed,
  };

  Path place;         ///< The real path of an installed folder or file, or of a settings file.
  RelativePath file;  ///< Within a folder. Else empty.
  std::vector<std::string> shown;
  Standing standing = Standing::Unagreed;
  bool isHook = true;  ///< It is no MCP server.
  /// Whether the plan puts it there.
  bool isWritten = false;
  /// What agreeing to it as it stands would be about.
  Digest content;
  /// False for what lies behind a link or in a settings file.
  bool canBeTakenOut = false;
  /// The file with nothing left to run. Absent if the file has to go.
  std::optional<TreeFile> harmless;
};

/// What is worth a look in one plugin, as a plan leaves it.
struct Review {
  std::vector<Trigger> triggers;
  /// What it reaches, and the version before it did not.
  PluginAccess newAccess;
  /// Its commit does not descend from the locked one.
  bool leavesHistory = false;
  /// What the risk scan found that is new, each as a line that starts with its code.
  std::vector<std::string> findings;
  /// Those of them that are text which agents read and people cannot see.
  std::vector<std::string> hiddenText;
};

}  // namespace skills
