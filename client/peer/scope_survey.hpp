#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/agents/destinations.hpp"
#include "client/peer/foreign_skill.hpp"

namespace skills {

/// What stands in the agents' skills folders of one scope. No other tool records whom it installed a skill
/// for, so the disk has to tell.
class ScopeSurvey {
 public:
  /// Both must outlive the survey.
  ScopeSurvey(const Scope& scope, const Environment& environment);

  /// For each name, one real folder that an installer may have written.
  std::map<std::string, fs::path> realFolders();

  struct Placement {
    std::vector<std::string> agents;
    std::size_t copies = 0;  ///< The other places are links.
  };
  /// Counts only what the other tool put there, and nothing of a person's.
  Placement placementOf(const ForeignSkill& foreign);

 private:
  struct Destination {
    fs::path path;
    std::vector<const Agent*> agents;
    /// A project's plain `skills/` is some agents' destination, but more often where an author keeps
    /// originals.
    bool mayHoldOriginals = false;
  };
  struct Holder {
    const Destination* destination;
    bool isLink;
  };

  const std::vector<std::string>& detectedReaders(const Destination& destination);
  bool takesInstalls(const Destination& destination);
  bool wasInstalled(const Holder& holder, const ForeignSkill& foreign);
  std::vector<std::string> readersOf(const Destination& destination);

  const Scope& scope_;
  const Environment& environment_;
  std::map<std::string, Destination> destinations_;
  std::map<std::string, std::vector<Holder>> holders_;
  std::map<const Destination*, std::vector<std::string>> detected_;
};

}  // namespace skills
