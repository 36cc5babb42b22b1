#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/reconcile/resolve/resolve.hpp"

namespace skills {

/// A plugin that is added from a registry takes the place of the original, if it has the same content. That
/// is known only once it is read, and it must be read as if the original were gone, or its parts would get
/// other names.
class MirrorMoves {
 public:
  /// Drops each installed plugin that one of `resolved` may be a copy of.
  void makeWay(const Workspace& workspace, std::vector<ResolvedPlugin>& resolved, Target& target);
  /// Hands the originals' switches on. False if a copy is none, so that the target must be made again.
  bool settle(Target& target);

 private:
  struct Move {
    const LockedPlugin* original = nullptr;
    bool isSameCommit = false;
  };

  /// By the copy's id.
  std::map<std::string, Move> moves_;
  std::set<std::string> ruledOut_;
};

}  // namespace skills
