#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "registry-schema/discovery.hpp"

namespace skills {

/// What is wanted of one source, on top of what is installed from it: a manifest's entry, or a command's
/// request for one plugin. With nothing but a source, it asks for the same choices from the newest release.
struct Selection {
  enum class Release {
    Locked,     ///< Reads nothing. Any `skills` are restored, whatever their edits.
    ReadAgain,  ///< Takes what is newly asked for from the locked release.
    Newest,     ///< Within the source's range, or on its ref.
    PastRange,  ///< Widens the range to the newest release.
  };

  /// A manifest's key, or the id of the installed plugin that this is about. May be empty.
  std::string key;
  Source source;
  std::string nameInSource;
  Release release = Release::Newest;
  /// What stays of the installed plugin. It is then compared with the disk even if no release moves.
  std::optional<LockedPlugin> kept;

  /// False for a dependency: being asked for is then left as it is.
  bool direct = true;
  bool whole = false;
  std::vector<std::string> skills;  ///< Names, folders or paths.
  std::vector<std::string> only;    ///< Other parts, such as "commands/ship".
  std::vector<std::string> except;  ///< Skills and other parts that `whole` is to leave out.
  std::vector<std::string> servers;
  /// For what `whole`, `skills` and `servers` ask for.
  std::vector<std::string> agents;
  /// An agent that takes no server is refused if the user named it, and otherwise passed over.
  bool agentsNamed = false;
  /// From a word for a skill to the folder it gets. "*" stands for the one skill that is asked for.
  std::map<std::string, std::string> renames;
  bool fullDepth = false;
  bool copy = false;
  bool link = false;
  /// `Unset` keeps the installed layout. A plugin that is new or `isAdded` and has none gets the one that
  /// suits it.
  PluginLayout layout = PluginLayout::Unset;
  bool isAdded = false;
  bool isPersonal = false;
  bool startsOff = false;
  bool widensSubagents = false;
  /// An empty value takes one back.
  std::map<std::string, std::string> options;
  /// Whether its hooks are wanted. Absent leaves that as it is.
  std::optional<bool> hooks;
  /// The file of its patch, or the empty path for none. Absent leaves that as it is.
  std::optional<RelativePath> patch;
  /// What that file is to hold, if not what it holds now.
  std::optional<std::string> patchText;

  /// Set where it differs from the rest of the command.
  std::optional<Edits> edits;
  /// Lines for the plan, as in `PlannedPlugin`.
  std::string summary;
  std::vector<std::string> notes;

  /// For `sync`: the npm package that leads to the source, and the skills that it offers there.
  std::string package;
  std::string packageVersion;
  std::optional<std::vector<FoundSkill>> listedSkills;

  /// Wants exactly `plugin`.
  static Selection keeping(LockedPlugin plugin);

  /// Whether this is about `plugin`. A source that names no marketplace matches any.
  bool describes(const LockedPlugin& plugin) const;
};

/// The words by which a manifest can mean a skill: its folder, its published name in any case, or its path.
class SkillWords {
 public:
  explicit SkillWords(const std::vector<std::string>& words);

  bool name(const Part& skill) const;
  /// Those of the words that mean one of `skills`.
  std::set<std::string> naming(std::span<const Part> skills) const;

 private:
  std::vector<std::string> wordsFor(const Part& skill) const;

  std::set<std::string> exact_;
  std::multimap<std::string, std::string> byLowerCase_;
  std::multimap<RelativePath, std::string> byPath_;
};

}  // namespace skills
