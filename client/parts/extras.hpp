#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/agents/scopes.hpp"
#include "client/installer/state.hpp"
#include "client/project/family.hpp"
#include "registry-schema/plugins/plugin.hpp"

/// What a family holds besides skill folders: MCP servers, commands, subagents and off switches.
namespace skills {

/// The files behind `FamilyPrompt::digest` and `FamilyServer::files`.
using ExtraFiles = std::map<Digest, FileTree>;

/// Fills in the assets and settings of `state`, and `parked` for each of its skills. Every destination comes
/// from the agent table, never from `family`, which may be a stranger's lock. A server that is not `approved`
/// gets nothing that is not there already. Assets take their files from `files`, where it has them.
void addExtras(FamilyState& state, const Family& family, const Scope& scope, const Environment& environment,
               const ExtraFiles& files = {});

struct ExtrasChoice {
  /// Servers that the user names or ticks now. Each must be one of the plugin's.
  std::vector<std::string> servers;
  /// For those servers.
  std::vector<std::string> agents;
  /// An agent that takes no server is refused if the user named it, and otherwise passed over.
  bool agentsNamed = false;
  /// Whether to take all commands and subagents. They install if `family.agents` has Claude Code.
  bool prompts = false;
};

struct ChosenExtras {
  ExtraFiles files;
  /// For the plan, one phrase each: "hooks", "MCP server github (add one as in --mcp github)".
  std::vector<std::string> leftOut;
  std::vector<std::string> warnings;
};

/// Brings `family.servers` and `family.prompts` up to this release of the plugin, and adds what `choice`
/// asks for. Throws `Refused` for an unknown or unusable server, or one that an agent cannot express.
ChosenExtras chooseExtras(Family& family, SourceTree& tree, const Plugin& plugin,
                          const PluginComponents& components, const ExtrasChoice& choice, const Scope& scope,
                          const Environment& environment);
/// The files of the family's recorded extras, read again from its release. For `Request::supply`.
ExtraFiles readExtraFiles(const Family& family, SourceTree& tree, const Plugin& plugin,
                          const PluginComponents& components);

/// What a server runs or connects to, on one printable line, for a plan or a picker.
std::string describeServer(const McpServer& server);
std::string describeServer(const FamilyServer& server);

/// Keeps a mended skill to explicit calls, in Claude Code's way and in Codex's.
void keepToExplicitCalls(FileTree& files);

/// What to type in an agent to call a skill: "/pdf", "$pdf". Empty where it has no known way.
std::string invocationOf(std::string_view agent, const FamilySkill& skill);

}  // namespace skills
