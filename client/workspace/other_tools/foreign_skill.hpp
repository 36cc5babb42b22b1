#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "client/model/part.hpp"
#include "client/model/scope.hpp"
#include "client/model/source.hpp"
#include "support/files/files.hpp"
#include "support/json/json_fwd.hpp"
#include "support/process/environment.hpp"

namespace skills {

class JsonReader;

/// Where `npx skills` keeps the lock of `scope`. It keeps none for a `--dir` folder.
std::optional<Path> peerLockPath(const Scope& scope, const Environment& environment);
/// The lock, with an object under "skills"; null if there is no file. Throws for one that is damaged or of
/// another version.
Json readPeerLock(const Scope& scope, const Environment& environment);
/// The folder that the peer installs the entry `key` as.
std::string peerFolderOf(std::string_view key);

/// What another tool's records say of one skill.
struct ForeignSkill {
  Source source;
  Part skill;
  /// For what the peer's `sync` installed: the package that holds or declares it, and that package's version.
  std::string package;
  std::string version;
  /// Agent keys of Eve's subagents.
  std::vector<std::string> subagents;
};

/// An entry of a lock of `npx skills`. `root` is the project's or the home folder. Throws for a bad entry.
ForeignSkill readPeerEntry(const std::string& key, const JsonReader& entry, const Path& root,
                           const Environment& environment);
/// The marks that `gh skill` leaves in the frontmatter of the skill in `folder`. Empty if there are none;
/// throws for bad ones.
std::optional<ForeignSkill> readGhMarks(const Path& folder, const Environment& environment);

/// What stands in the agents' skills folders of one scope. No other tool records whom it installed a skill
/// for, so the disk has to tell.
class ScopeSurvey {
 public:
  /// Both must outlive the survey.
  ScopeSurvey(const Scope& scope, const Environment& environment);

  /// For each name but those, one real folder that an installer may have written.
  std::map<std::string, Path> realFolders(const std::set<std::string>& except);

  struct Copies {
    std::vector<std::string> agents;
    std::size_t copies = 0;  ///< The other places are links.
  };
  /// Counts only what the other tool put there, and nothing of a person's.
  Copies copiesOf(const ForeignSkill& foreign);

 private:
  struct Destination {
    Path path;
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
