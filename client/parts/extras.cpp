#include "client/parts/extras.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/parts/server_definition.hpp"
#include "client/parts/server_entry.hpp"
#include "client/parts/switches.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::optional<FileTree> filesFor(const Digest& digest, const ExtraFiles& files) {
  const auto found = files.find(digest);
  return found == files.end() ? std::nullopt : std::optional(found->second);
}

/// Agents that share a file share the entry.
void addSetting(FamilyState& state, const Setting& setting) {
  const auto same = [&](const Setting& other) {
    return other.file == setting.file && other.keys == setting.keys &&
           (setting.shape == Setting::Shape::Member || other.value == setting.value);
  };
  if (findIf(state.settings, same) == nullptr) {
    state.settings.push_back(setting);
  }
}

void addSwitches(FamilyState& state, const Family& family, const Scope& scope,
                 const Environment& environment) {
  for (const FamilySkill& skill : family.skills) {
    if (skill.disabled.empty()) {
      continue;
    }
    for (const std::string& agent : skill.disabled) {
      if (const auto setting = offSwitchSetting(family, skill, agent, scope, environment)) {
        addSetting(state, *setting);
      }
    }
    if (auto* placed =
            findIf(state.skills, [&](const SkillState& each) { return each.folder == skill.folder; })) {
      placed->parked = parkedAgents(skill, scope, environment);
    }
  }
}

void addServer(FamilyState& state, const FamilyServer& server, const Family& family, const Scope& scope,
               const Environment& environment) {
  const McpServer definition = readDefinition(server);
  if (!definition.problem.empty()) {
    return;
  }
  const McpServer placed = withFolders(definition, family, scope, environment);
  for (const std::string& agent : server.agents) {
    try {
      const auto setting = serverSetting(placed, agent, scope, environment);
      if (setting && (server.approved ||
                      findSetting(readFileIfExists(setting->file), *setting) == SettingPresence::Same)) {
        addSetting(state, *setting);
      }
    } catch (const Error&) {
      // `chooseExtras` refuses these, so only an edited lock has one. It must not stop `list` or `remove`.
      continue;
    }
  }
}

void addPrompts(FamilyState& state, const Family& family, const fs::path& folder, const ExtraFiles& files) {
  for (const FamilyPrompt& prompt : family.prompts) {
    const bool isCommand = prompt.kind == FamilyPrompt::Kind::Command;
    const std::string name = replaceAll(fs::path(prompt.file.text()).replace_extension().string(), "/", ":");
    state.assets.push_back({.label = (isCommand ? "command /" : "subagent ") + name,
                            .path = folder / (isCommand ? "commands" : "agents") / prompt.file.text(),
                            .digest = prompt.digest,
                            .files = filesFor(prompt.digest, files)});
  }
}

}  // namespace

void addExtras(FamilyState& state, const Family& family, const Scope& scope, const Environment& environment,
               const ExtraFiles& files) {
  addSwitches(state, family, scope, environment);
  std::optional<Digest> serverFiles;
  for (const FamilyServer& server : family.servers) {
    addServer(state, server, family, scope, environment);
    if (server.approved && server.files) {
      serverFiles = server.files;
    }
  }
  if (serverFiles) {
    state.assets.push_back({.label = "files of MCP servers",
                            .path = serverFilesFolder(family, scope),
                            .isFolder = true,
                            .digest = *serverFiles,
                            .files = filesFor(*serverFiles, files)});
  }
  if (family.prompts.empty()) {
    return;
  }
  for (const std::string& agent : family.agents) {
    if (const auto folder = requireAgent(agent).prompts.locate(scope, environment)) {
      addPrompts(state, family, folder->file, files);
    }
  }
}

}  // namespace skills
