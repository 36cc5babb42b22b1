#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

/// Chooses one version of each plugin so that every range holds. It does no I/O.
namespace skills {

struct Need {
  std::string id;
  std::string range;  ///< npm-style. Empty takes any version, also one that is not semantic.
};

struct Candidate {
  std::string version;
  std::vector<Need> needs;
  /// Why it cannot be chosen, such as "is yanked". It then only serves to explain a failure.
  std::string objection;
  /// Stands in for `needs` where they are costly to learn. Called only if the version is tried.
  std::function<std::vector<Need>()> findNeeds;
};

struct RootNeed {
  Need need;
  std::string asker;  ///< Starts an explanation's chain: "you ask for", "skills.json asks for".
};

/// Gives a plugin's candidates in order of preference. `attempt` counts up from 0, and the next is asked for
/// only when all earlier candidates failed, so that an installed version that fits costs no request.
/// An empty answer ends the plugin's candidates.
using CandidateSource = std::function<std::vector<Candidate>(const std::string& id, int attempt)>;

/// For each plugin that the roots lead to, the position of its choice among all the candidates given for it.
/// Cycles are allowed. Throws `Refused` with the chains of requirements that clash.
std::map<std::string, std::size_t> resolveVersions(const std::vector<RootNeed>& roots,
                                                   const CandidateSource& candidates);

bool rangeAllows(const std::string& range, const std::string& version);

}  // namespace skills
