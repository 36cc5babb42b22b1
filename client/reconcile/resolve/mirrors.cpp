#include "client/reconcile/resolve/mirrors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/parts/render.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A part's name depends on the layout and on its neighbours, and so does the digest of a command or a
/// subagent.
bool isCopyOf(const Part& copy, const Part& original) {
  return copy.kind == original.kind &&
         (original.isSkill()    ? copy.publishedName == original.publishedName
          : original.isPrompt() ? copy.path.fileName() == original.path.fileName()
                                : !original.isServer() || copy.name == original.name);
}

bool holdsAllOf(const LockedPlugin& copy, const LockedPlugin& original, bool isSameCommit) {
  return std::ranges::all_of(original.parts, [&](const Part& part) {
    // What runs needs consent again. A registry writes the manifest anew, which changes the plugin's folder.
    return part.needsConsent() || std::ranges::any_of(copy.parts, [&](const Part& each) {
             return isCopyOf(each, part) && (isSameCommit || (part.source && each.source == part.source));
           });
  });
}

}  // namespace

void MirrorMoves::makeWay(const Workspace& workspace, std::vector<ResolvedPlugin>& resolved, Target& target) {
  moves_.clear();
  for (const ResolvedPlugin& each : resolved) {
    if (each.release == nullptr || each.release->upstream.empty() || ruledOut_.contains(each.id) ||
        workspace.find(each.id) != nullptr) {
      continue;
    }
    const LockedPlugin* original = findIf(workspace.plugins(), [&](const LockedPlugin& plugin) {
      return plugin.owner == (each.selection.isPersonal ? Owner::Personal : Owner::Us) && !plugin.patch &&
             !target.changes.contains(plugin.id) &&
             lowerAscii(plugin.name.substr(plugin.name.rfind('/') + 1)) == each.release->name;
    });
    if (original != nullptr) {
      moves_[each.id] = {original, !original->pin.commit.empty() &&
                                       each.release->upstream.ends_with("#" + original->pin.commit)};
    }
  }
  const auto goes = [&](const LockedPlugin* plugin) {
    return std::ranges::any_of(moves_,
                               [&](const auto& move) { return move.second.original->id == plugin->id; });
  };
  const auto isStillNeeded = [&](const auto& move) {
    return !std::ranges::all_of(dependantsOf(workspace.state().pointers(), move.second.original->id), goes);
  };
  for (auto needed = moves_.begin();
       (needed = std::ranges::find_if(moves_, isStillNeeded)) != moves_.end();) {
    moves_.erase(needed);
  }
  for (ResolvedPlugin& each : resolved) {
    if (const auto move = moves_.find(each.id); move != moves_.end()) {
      const LockedPlugin& original = *move->second.original;
      if (each.selection.layout == PluginLayout::Unset && each.selection.hooks != true) {
        each.selection.layout = original.isIntact() ? PluginLayout::Intact : PluginLayout::Loose;
      }
      target.drop(original.id);
    }
  }
}

bool MirrorMoves::settle(Target& target) {
  for (const auto& [id, move] : moves_) {
    const LockedPlugin* copy = target.find(id);
    if (copy == nullptr || !holdsAllOf(*copy, *move.original, move.isSameCommit)) {
      ruledOut_.insert(id);
      return false;
    }
    LockedPlugin switched = *copy;
    switched.direct = switched.direct || move.original->direct;
    for (Part& part : switched.parts) {
      if (const Part* old =
              findIf(move.original->parts, [&](const Part& each) { return isCopyOf(part, each); })) {
        part.disabled = filtered(old->disabled,
                                 [&](const std::string& agent) { return contains(switched.agents, agent); });
        part.manual = old->manual;
        part.offEvents = old->offEvents;
      }
    }
    if (!rendersAlike(*copy, switched)) {
      target.stale.insert(id);
    }
    target.put(std::move(switched))
        .notes.push_back(fmt::format("takes the place of {}, whose content it has", move.original->id));
  }
  return true;
}

}  // namespace skills
