#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/workspace/scope_files.hpp"

namespace skills {

/// What a name on a command line, or in a profile, refers to.
struct Named {
  const LockedPlugin* plugin = nullptr;
  /// Null if the whole plugin was named.
  const Part* part = nullptr;

  bool operator==(const Named&) const = default;
};

/// Each way in which a listing or an agent spells the part, without a sign or its plugin's name in front.
std::vector<std::string> spellingsOf(const LockedPlugin& plugin, const Part& part);
/// "pdf" for a skill, else such as "commands/ship": what follows "PLUGIN:" to name only this part.
std::string partWordOf(const Part& part);
bool isGlob(std::string_view text);

/// Reads "PLUGIN", "PLUGIN:PART" and "PART", each of which may be a glob. The plugins must outlive it.
class PartFinder {
 public:
  PartFinder(std::vector<const LockedPlugin*> plugins, const ScopeFiles& files);

  /// The plugins of that name or, if there is none, `parts`.
  std::vector<Named> find(const std::string& text);
  /// Every part of that name, whatever its kind.
  std::vector<Named> parts(const std::string& text);

 private:
  std::vector<const LockedPlugin*> pluginsCalled(const std::string& name) const;
  void addParts(const LockedPlugin& plugin, const std::string& word, std::vector<Named>& found);

  std::vector<const LockedPlugin*> plugins_;
  std::multimap<std::string, const LockedPlugin*> byName_;
  std::map<const LockedPlugin*, std::multimap<std::string, const Part*>> spellings_;
};

}  // namespace skills
