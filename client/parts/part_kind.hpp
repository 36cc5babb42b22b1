#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/model/plan.hpp"
#include "client/model/scope.hpp"
#include "client/model/selection.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

class JsonReader;

/// A release on its way to becoming a plugin's parts.
struct PartReading {
  const Package& package;
  /// Absent for plain skills, whose `components` are then empty.
  const std::optional<Plugin>& manifest;
  const PluginComponents& components;
  const Selection& selection;
  /// The parts that are installed, and that stay if the release still has them.
  const LockedPlugin& installed;
  const Scope& scope;
  const Environment& environment;
  Reporter& reporter;
  FileStore& files;
  /// With the parts of the kinds that were read so far.
  LockedPlugin& plugin;
  /// The scope's other plugins.
  const std::vector<const LockedPlugin*>& others;
  /// In the intact layout: the gathered plugin's digest, and its two halves.
  std::optional<Digest> published;
  SplitPlugin split;

  /// The folders of the skills that the selection names or takes.
  std::set<std::string> askedFor;
  std::vector<std::string> notes;
  /// One phrase each: "hooks", "MCP server github (add one as in --mcp github)".
  std::vector<std::string> leftOut;
  std::vector<std::string> warnings;
  std::vector<Omission> omissions;
  /// What the loose layout loses or breaks, one phrase each.
  std::vector<std::string> losses;
  /// What its loose parts need from outside their folders.
  std::set<RelativePath> sharedPaths;
  /// By file: the hooks that were taken from the frontmatter of loose parts, as JSON.
  std::map<std::string, std::string> frontmatterHooks;
};

/// All that differs from one kind of part to the next.
class PartKind {
 public:
  virtual ~PartKind() = default;

  virtual Part::Kind kind() const = 0;
  /// For a listing, such as "MCP server github".
  virtual std::string label(const Part& part) const = 0;
  /// Those that get it.
  virtual std::vector<std::string> agentsOf(const LockedPlugin& /*plugin*/, const Part& part) const {
    return part.agents;
  }

  /// The member of a lock's entry that holds these parts by name.
  virtual const char* lockKey() const = 0;
  virtual Json toLock(const LockedPlugin& plugin, const Part& part) const = 0;
  /// Checks every value, since a lock arrives in cloned repositories.
  virtual Part fromLock(const LockedPlugin& plugin, const std::string& name,
                        const JsonReader& json) const = 0;

  /// The parts that the selection and the installed version add up to in this release. Stores their files.
  virtual std::vector<Part> read(PartReading& reading) const = 0;
  /// Stores the files of the plugin's parts, from the release that it pins.
  virtual void restore(const LockedPlugin& plugin, const Package& package, FileStore& files) const = 0;

  /// Adds the part's placements and settings. Every destination comes from the agent table, never from
  /// `plugin`, which may be a stranger's lock.
  virtual void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
                      const Environment& environment, Installation& installation) const = 0;
};

const PartKind& skillParts();
const PartKind& serverParts();
const PartKind& commandParts();
const PartKind& subagentParts();
const PartKind& ruleParts();
const PartKind& hookParts();
const PartKind& fileParts();

/// In the order of `Part::Kind`.
const std::vector<const PartKind*>& partKinds();
const PartKind& kindOf(const Part& part);

/// Some or all of a plugin's parts as files and settings, without a provenance.
Installation layOutParts(const LockedPlugin& plugin, std::span<const Part> parts, const Scope& scope,
                         const Environment& environment);

/// Whether the agent loads this plugin as one folder, and so takes none of its parts loose.
bool loadsIntact(const LockedPlugin& plugin, std::string_view agent);
/// Those of `agents` that do not.
std::vector<std::string> looseAgents(const LockedPlugin& plugin, std::vector<std::string> agents);
/// The keys of a loose part's frontmatter that make Claude Code run something, or run it unasked.
std::vector<std::string_view> keysThatRun(const Part& part);
/// Whether an earlier release would misread the plugin's lock entry.
bool needsSecondFormat(const LockedPlugin& plugin);
/// What follows `skills` to agree to what `flag` names: "install --hooks", "add pdf@acme --hooks". It lacks
/// -g.
std::string consentCommand(const LockedPlugin& plugin, const Scope& scope, const std::string& flag);
/// "add pdf@acme", "add owner/repo --plugin pdf".
std::string addCommandOf(const LockedPlugin& plugin);

/// These write and read the small values of a lock's entry.
void setUnlessEmpty(auto& object, const char* key, const auto& value) {
  if (!value.empty()) {
    object[key] = value;
  }
}

void setIfTrue(Json& object, const char* key, bool value);

Digest readDigest(const JsonReader& value);
std::optional<Digest> readDigestAt(const JsonReader& object, std::string_view key);
RelativePath readPath(std::string_view text, const JsonReader& place);
/// The member "layout" of an entry of the lock or the manifest.
PluginLayout readLayout(const JsonReader& entry);
/// Those of a part, which default to its plugin's.
std::vector<std::string> readAgents(const JsonReader& part, const LockedPlugin& plugin);
/// These write and read `forms`, `outside` and `disabled`.
void writeSharedMembers(Json& json, const LockedPlugin& plugin, const Part& part);
Part withSharedMembers(Part part, const JsonReader& json);

}  // namespace skills
