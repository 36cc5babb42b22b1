#pragma once

#include <memory>
#include <optional>

#include "client/project/manifest.hpp"
#include "client/project/policy.hpp"
#include "client/sources/sources.hpp"
#include "client/ui/terminal.hpp"

namespace skills {

/// What one run of a command works with. The costly parts are made on first use.
class Session {
 public:
  Session(Environment surroundings, Terminal& userTerminal);
  ~Session();

  const Environment environment;
  Terminal& terminal;
  Spool spool;

  bool offline = false;
  bool yes = false;
  bool dryRun = false;
  bool json = false;

  /// Whether a choice that the command line leaves open may be put to the user.
  bool mayAsk() const { return terminal.interactive() && !yes; }

  /// Sets the project whose marketplaces and policy count; none for the global scope. Until this is called it
  /// is the project around the working folder, if any. Drops what was read for the previous one, so earlier
  /// references and packages end here.
  void useProject(std::optional<fs::path> root);
  /// Null outside a project.
  const Manifest* manifest();
  const Policy& policy();
  Sources& sources();

 private:
  bool projectChosen_ = false;
  std::optional<fs::path> projectRoot_;
  std::unique_ptr<Manifest> manifest_;
  std::optional<Policy> policy_;
  std::unique_ptr<Sources> sources_;
};

}  // namespace skills
