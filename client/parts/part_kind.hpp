#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "support/json/json_fwd.hpp"
#include "support/process/environment.hpp"

namespace skills {

class JsonReader;
struct PartLoading;
struct PartReading;
struct Renderer;

/// All that differs from one kind of part to the next.
class PartKind {
 public:
  virtual ~PartKind() = default;

  virtual Part::Kind kind() const = 0;
  /// For a listing, such as "MCP server github".
  virtual std::string label(const Part& part) const = 0;
  /// What its files are shown under in a comparison or a finding.
  virtual std::string folderLabel(const Part& /*part*/) const { return lockKey(); }
  /// Those that get it.
  virtual std::vector<std::string> agentsOf(const LockedPlugin& /*plugin*/, const Part& part) const {
    return part.agents;
  }
  /// One printable line for each thing that it runs. Empty until it is rendered on this machine.
  virtual std::vector<std::string> describeRuns(const LockedPlugin& /*plugin*/, const Part& /*part*/) const {
    return {};
  }

  /// The member of a lock's entry that holds these parts by name.
  virtual const char* lockKey() const = 0;
  virtual Json toLock(const LockedPlugin& plugin, const Part& part) const = 0;
  /// Checks every value, since a lock arrives in cloned repositories.
  virtual Part fromLock(const LockedPlugin& plugin, const std::string& name,
                        const JsonReader& json) const = 0;

  /// The parts that the selection and the installed version add up to in this release, which it also loads.
  virtual std::vector<Part> read(PartReading& reading) const = 0;
  /// Loads the parts that the plugin has already. One that the release lacks is passed over.
  virtual void load(PartLoading& loading) const = 0;
  /// Uses neither disk nor network.
  virtual void render(Renderer& renderer, const Part& part) const = 0;
  /// Whether the plugin has a use for the part, given its outputs.
  virtual bool isUsed(const LockedPlugin& /*plugin*/, const Part& /*part*/) const { return true; }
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

/// Such as "skills/pdf": what files know it by.
std::string keyOf(const Part& part);

/// The same without a file's ending, as people write it: "commands/ship".
std::string shortKeyOf(const Part& part);
/// Whether one of `words` is such a key of a part other than a skill, or a pattern for it that names its
/// kind.
bool isAmongKeys(const std::vector<std::string>& words, const Part& part);
/// What an agent calls it by, without a sign or its plugin's name: "pdf", "git:push".
std::string callNameOf(const Part& part);
/// Its `describeRuns` for a person or a log, with a mask for each credential in a URL.
std::vector<std::string> showRuns(const LockedPlugin& plugin, const Part& part);

/// Returns whether any part went.
bool dropUnusedParts(LockedPlugin& plugin);
/// Some or all of a plugin's parts as files and settings, without a provenance.
Installation layOutParts(const LockedPlugin& plugin, std::span<const Part> parts, const Scope& scope,
                         const Environment& environment);

/// Agents that share a file share its entry, and servers share their plugin's files.
void dropRepeats(Installation& installation);

/// Whether the agent loads this plugin as one folder, and so takes none of its parts loose.
bool loadsIntact(const LockedPlugin& plugin, std::string_view agent);
/// Those of `agents` that do not.
std::vector<std::string> looseAgents(const LockedPlugin& plugin, std::vector<std::string> agents);

}  // namespace skills
