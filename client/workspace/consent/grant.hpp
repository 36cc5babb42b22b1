#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/scope.hpp"
#include "client/workspace/origin.hpp"
#include "client/workspace/session.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files/path.hpp"

namespace skills {

/// What `skills run` may start at one site, and the files that must be there for that. It follows from an
/// agreement, and is void without it.
struct Grant {
  struct Command {
    Digest content;
    bool isHook = true;
    std::string launch;  ///< As `Launch::command`.
  };
  struct GrantedFile {
    /// Empty for an agent's own settings, which no command reads.
    std::optional<Digest> digest;
    bool isOptional = false;
  };

  PluginOrigin origin;
  bool isSynced = false;
  std::string dataName;  ///< Of the plugin's data folder.
  /// From the scope's root. The first must be there, and each other may be missing as a whole.
  std::vector<std::string> places;
  std::map<std::string, Command> commands;
  /// By their paths from the scope's root.
  std::map<std::string, GrantedFile, std::less<>> files;
};

/// A line of JSON, and then a line for each file.
std::string formatGrant(const Grant& grant);
Grant parseGrant(std::string_view text, const Path& file);

/// The arguments with which a user agrees to the edited files of that launch.
std::string commandAgreeingTo(const Grant& grant, const std::string& name);

/// The user has turned the plugin off with `--local`, so there is nothing to report.
class TurnedOff : public Error {
 public:
  using Error::Error;
};

/// The grant for that launch which fits the scope's files, without its list of them. Throws `Refused` with
/// the reason why there is none, or why its plugin may not run: it is revoked, or the session's policy bars
/// it.
Grant requireGrant(Session& session, const Scope& scope, const std::string& site, const std::string& name);

}  // namespace skills
