#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/outputs.hpp"
#include "client/model/part.hpp"
#include "client/model/source.hpp"
#include "registry-schema/dependency.hpp"
#include "support/files/files.hpp"
#include "support/files/relative_path.hpp"

namespace skills {

/// Who put a plugin there, and so who decides when it goes.
enum class Owner {
  Us,
  OtherTool,  ///< Known from another installer's records. Ours, and locked, once it is read from its source.
  Sync,       ///< Follows package.json, and so stays out of the manifest and the lock.
  Global,     ///< Installed in the global scope. A project records only the switches that turn it off there.
  Personal,   ///< This user's own in a repository. No file that git tracks knows of it.
};

/// How a plugin's parts lie on the disk.
enum class PluginLayout {
  Unset,   ///< Loose, until the plugin is added again.
  Loose,   ///< Each part in the agent's folder for its kind.
  Intact,  ///< Whole for the agents that load plugins, and with the plugin's name in the others' file names.
};

/// "loose" or "plugin", as flags and files spell it.
std::string_view describe(PluginLayout layout);
std::optional<PluginLayout> parseLayout(std::string_view word);

/// What a plugin's text says that it reaches, by kind: "tools", "hosts", "packages", "instructions",
/// "commands", "executables", "hooks" and "servers". No kind is empty. It is a reading of that text, and no
/// sandbox.
using PluginAccess = std::map<std::string, std::set<std::string>>;

/// What `access` has and `known` lacks.
PluginAccess accessBeyond(const PluginAccess& access, const PluginAccess& known);
/// One printable line for each kind, with at most `limit` entries: "hosts: a.example, b.example".
std::vector<std::string> describeAccess(const PluginAccess& access, std::size_t limit);

/// A unified diff that is applied to the release before anything is read from it.
struct PatchFile {
  RelativePath path;  ///< From the manifest's folder.
  Digest digest;      ///< Of its text as UTF-8 with LF endings.

  bool operator==(const PatchFile&) const = default;
};

/// One exact release and what is chosen from it, which moves as one: a lock's entry. Only these inputs can
/// fail verification. `access` and `outputs` follow from them, and a lock's word on those is not believed.
struct LockedPlugin {
  std::string id;            ///< From `pluginId`.
  std::string name;          ///< The plugin's name, else a short name for the source.
  Source source;             ///< `range` and `ref` say what an update follows.
  std::string nameInSource;  ///< The one plugin taken from a source that holds several.
  Pin pin;
  Trust trust = Trust::Local;
  Owner owner = Owner::Us;
  std::string package;  ///< For `Sync`: the package that holds or declares the skills.

  bool whole = false;               ///< Follows the parts that the source adds.
  std::vector<std::string> except;  ///< The skills, and parts such as "commands/ship", that it leaves out.
  std::vector<std::string> only;    ///< Without `whole`: the parts besides skills that were chosen.
  bool direct = true;               ///< Asked for, and not only a dependency.
  bool fullDepth = false;
  bool copy = false;
  bool link = false;  ///< Each skill is a live link to `source.location / path`.
  PluginLayout layout = PluginLayout::Unset;
  bool wantsHooks = false;  ///< Its hooks were asked for. Each machine must still agree to them.

  /// Whether a subagent also goes to agents that cannot keep it to its tools.
  bool widensSubagents = false;
  /// The values that were set for its `userConfig`.
  std::map<std::string, std::string> options;

  std::vector<std::string> agents;       ///< What a part that arrives later is installed for.
  std::vector<Dependency> dependencies;  ///< Each with its marketplace filled in.
  std::vector<Part> parts;               ///< As `sortParts` leaves them.

  std::optional<PatchFile> patch;
  PluginAccess access;
  Outputs outputs;

  /// By kind, and the skills by name.
  void sortParts();
  std::span<const Part> partsOf(Part::Kind kind) const;
  std::span<const Part> skills() const { return partsOf(Part::Kind::Skill); }
  std::span<const Part> servers() const { return partsOf(Part::Kind::Server); }
  /// Null if there is none.
  const Part* find(Part::Kind kind, std::string_view partName) const;
  const Part* findSkill(std::string_view folder) const { return find(Part::Kind::Skill, folder); }
  /// A plugin has at most one part of each of these two kinds.
  const Part* hooks() const {
    return partsOf(Part::Kind::Hooks).empty() ? nullptr : partsOf(Part::Kind::Hooks).data();
  }
  const Part* files() const {
    return partsOf(Part::Kind::Files).empty() ? nullptr : partsOf(Part::Kind::Files).data();
  }
  /// Empty for a part that has none.
  const PartOutput& outputOf(const Part& part) const;
  bool runsHooks() const { return hooks() != nullptr && outputOf(*hooks()).isAgreed(); }
  bool needsConsent() const { return hooks() != nullptr || !servers().empty(); }
  /// The contents that its outputs were rendered as agreed to.
  std::set<Digest> agreedContents() const;
  /// Whether only a lock says what some of its files should be, as those are not just their source.
  bool restsOnNotes() const;
  /// "Signed" is said only of files that were rendered from the signed release.
  Trust trustInFiles() const;
  /// Whether a lock lists it: the scope's, or this user's own.
  bool isLocked() const { return owner == Owner::Us || owner == Owner::Personal; }
  bool isIntact() const { return layout == PluginLayout::Intact; }

  std::string revision() const { return pin.revision(); }
  /// This plugin once nobody asks for it. It stays only while another needs it.
  LockedPlugin asDependency() const;
};

/// Whether the two name the same release, parts and choices. A digest that one of them lacks is taken to fit
/// unless the part was rendered differently.
bool haveSameInputs(const LockedPlugin& left, const LockedPlugin& right);
bool haveSameNotes(const LockedPlugin& left, const LockedPlugin& right);
/// The same for two versions of one part, whatever was chosen about them.
bool haveSameSource(const LockedPlugin& left, const Part& leftPart, const LockedPlugin& right,
                    const Part& rightPart);

/// False for a form that was made for an agent which no longer gets the part.
bool isFormInUse(const LockedPlugin& plugin, const Part& part, const std::string& form);

/// A path as a project stores it: relative to `projectRoot`. Pass an empty root outside a project.
std::string portablePath(const Path& path, const Path& projectRoot);

/// "pdf@acme", "owner/repo", "./tools/skills", or "owner/repo::plugin".
std::string pluginId(const Source& source, std::string_view nameInSource, const Path& projectRoot);
/// The id of the plugin that meets `dependency`.
std::string pluginId(const Dependency& dependency);

}  // namespace skills
