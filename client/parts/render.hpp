#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "client/model/consent.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/parts/published.hpp"

namespace skills {

/// The files and settings entries that each agent gets of a plugin, and what it cannot get.
struct Rendering {
  Outputs outputs;
  /// Each form of `outputs`, and each part as published.
  FileStore files;
  std::vector<Omission> omissions;
  /// As in `PlannedPlugin`.
  std::vector<std::string> unused;
  /// By part: lines for a plan that brings a new version of it.
  std::map<Part::Key, std::vector<std::string>> remarks;
  /// The same, for changes that leave its meaning as it is.
  std::map<Part::Key, std::vector<std::string>> details;
  /// By part: what is added to its text, such as "`../a` is at `b`".
  std::map<Part::Key, std::vector<std::string>> explanations;
  std::vector<std::string> warnings;
};

/// Uses neither disk nor network. A part that `files` lack keeps the output that it has.
Rendering render(const PluginFiles& files, const LockedPlugin& plugin, const Consent& consent,
                 const Scope& scope, const Environment& environment);

/// Whether the outputs of `rendered` are also right for `wanted`, which may have fewer parts and agents.
bool rendersAlike(const LockedPlugin& rendered, const LockedPlugin& wanted);

/// What the kinds of part share while they render.
struct Renderer {
  const PluginFiles& files;
  const LockedPlugin& plugin;
  const Consent& consent;
  const Scope& scope;
  const Environment& environment;

  Rendering result;
  /// By file: the hooks in the frontmatter of loose parts, as JSON.
  std::map<std::string, std::string> frontmatterHooks;
  /// By part and key: the agents whose copy does without that key.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> unusedKeys;
  Digest hooksContent;
  bool runsHooks = false;
  bool hasOneFolder = false;  ///< See `PartOutput::servesAll`.

  PartOutput& outputOf(const Part& part) { return result.outputs.parts[part.key()]; }
  const LoadedPart& publishedOf(const Part& part) const { return files.parts.at(part.key()); }
  Digest store(FileTree tree) { return result.files.add(std::move(tree)); }
  /// Where loose parts find the plugin's other files, from the scope's root.
  std::string sharedFolder() const;
  /// Whether the agent has such a file in this scope.
  bool hasPlace(const AgentFiles& place) const;
  /// Git can carry a project's files to people who never agreed, so there hooks go through the launcher. They
  /// are then the same for everyone.
  bool guardsHooks() const { return scope.isProject() && plugin.wantsHooks && plugin.hooks() != nullptr; }
};

}  // namespace skills
