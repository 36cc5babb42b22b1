#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/reconcile/resolve/resolve.hpp"
#include "client/reconcile/target.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/session.hpp"

namespace skills {

/// What releases depend on. Only a registry's index can be relied on for that; elsewhere it stands in the
/// plugin's files, so such a release is opened, once.
class Offers {
 public:
  Offers(Session& session, const Target& target) : session_(session), target_(target) {}

  /// Whether the installed plugin already is all that `selection` asks of `release`.
  bool isMet(const std::string& id, const Selection& selection, const Release& release) const;

  /// Each dependency has its marketplace. A source that is in no marketplace can only depend on what the
  /// known ones offer: anything else is left out with a warning.
  const ResolvedPlugin& of(const std::string& id, const Selection& selection, const Release& release);

 private:
  /// Follows renames, to the name by which the target knows that plugin.
  std::string knownNameOf(Dependency dependency);
  std::vector<Dependency> located(const Release& release, std::vector<Dependency> declared);

  Session& session_;
  const Target& target_;
  std::map<std::pair<std::string, const Release*>, ResolvedPlugin> offers_;
};

/// The newest release of each of `moving` that all ranges allow, with what it depends on. Other plugins move
/// only where a range forces them to, and those of `heldBack` never. If nothing fits and `mayHoldBack`, the
/// plugins that have to stay for the rest to fit are noted as failures.
std::vector<ResolvedPlugin> chooseVersions(Session& session, const std::map<std::string, Selection>& moving,
                                           const std::set<std::string>& heldBack, bool mayHoldBack,
                                           Offers& offers, Target& target);

}  // namespace skills
