#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/sources/source.hpp"
#include "registry-schema/skill_name.hpp"

namespace skills {

struct FamilySkill {
  SkillName folder;
  std::string name;   ///< As published, which `--as` does not change.
  RelativePath path;  ///< Its folder, from the root of the source's tree.
  /// Tree digests as published and as installed. Unknown for a skill that another tool installed.
  std::optional<Digest> sourceDigest;
  std::optional<Digest> digest;
  std::vector<std::string> mends;
  bool renamed = false;  ///< Installed as `folder` by `--as`.
  bool manual = false;   ///< Kept to explicit calls.
  std::string peerHash;  ///< The `computedHash` of `npx skills`.
  std::vector<std::string> agents;
  std::vector<std::string> disabled;  ///< Those of `agents` for which it is switched off.

  bool operator==(const FamilySkill&) const = default;
};

struct FamilyServer {
  std::string name;
  std::string definition;       ///< A JSON object, in no agent's own shape.
  std::optional<Digest> files;  ///< The tree digest of the plugin's files, if the server needs them.
  std::vector<std::string> agents;
  /// This user agreed to run it. Recorded on this machine only, since a lock cannot speak for its reader.
  bool approved = false;

  bool operator==(const FamilyServer&) const = default;
};

/// A plugin's slash command or subagent: one Markdown file.
struct FamilyPrompt {
  enum class Kind { Command, Subagent };
  Kind kind = Kind::Command;
  RelativePath file;  ///< Below the agent's folder for that kind.
  Digest digest;      ///< Of a tree that holds just this file, under its file name.

  bool operator==(const FamilyPrompt&) const = default;
};

/// What is installed from one plugin or source, and moves as one: a lock's entry, and a record's content.
struct Family {
  /// Who put the skills there, and so who decides when they go.
  enum class Keeper {
    Us,
    OtherTool,  ///< Known from another installer's records; ours, and locked, once it is read from its
                ///< source.
    Sync,       ///< Follows package.json, and so stays out of the manifest and the lock.
  };

  std::string id;      ///< From `familyId`.
  std::string name;    ///< The plugin's name, else a short name for the source.
  Source source;       ///< `range` and `ref` say what an update follows.
  std::string plugin;  ///< The one plugin taken from a source that holds several.
  Pin pin;
  Trust trust = Trust::Local;
  Keeper keeper = Keeper::Us;
  std::string package;  ///< For `Sync`: the package that holds or declares the skills.

  bool whole = false;  ///< Follows the skills that the source adds.
  bool direct = true;  ///< Asked for, and not only a dependency.
  bool fullDepth = false;
  bool copy = false;
  bool link = false;  ///< Each skill is a live link to `source.location / path`.

  std::vector<std::string> agents;       ///< What a skill that arrives later is installed for.
  std::vector<Dependency> dependencies;  ///< Each with its marketplace filled in.
  std::vector<FamilySkill> skills;
  std::vector<FamilyServer> servers;
  std::vector<FamilyPrompt> prompts;

  /// By folder, else by published name in any case. Null if there is none.
  const FamilySkill* findSkill(std::string_view wanted) const;
  /// The version, a short commit or a short digest; empty for a folder that states no version.
  std::string revision() const;
};

/// Consent to a server carries over only while `locked` asks for exactly what was agreed to.
void carryApprovals(const Family& recorded, Family& locked);

std::string revisionOf(const Pin& pin);
bool isLocal(const Source& source);
Source sourceOf(const Dependency& dependency);

/// A path as a project stores it: relative to `projectRoot`. Pass an empty root outside a project.
std::string portablePath(const fs::path& path, const fs::path& projectRoot);
std::string portableIdentity(const Source& source, const fs::path& projectRoot);
/// "pdf@acme", "owner/repo", "./tools/skills", or "owner/repo::plugin".
std::string familyId(const Source& source, std::string_view plugin, const fs::path& projectRoot);
/// The id of the family that meets `requirement`.
std::string familyId(const Dependency& dependency);
/// The source and the plugin that an id names.
std::pair<Source, std::string> parseFamilyId(std::string_view id, const fs::path& projectRoot);

}  // namespace skills
