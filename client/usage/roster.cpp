#include "client/usage/roster.hpp"

#include <algorithm>

#include "client/installer/records/storage.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

Roster::Roster(const Holdings& holdings) : holdings_(holdings) {
  for (const Workspace& workspace : holdings.workspaces()) {
    for (const LockedPlugin& plugin : workspace.plugins()) {
      for (const Part& part : plugin.parts) {
        if (part.isSkill() || part.isServer() || (part.isPrompt() && part.kind != Part::Kind::Rule)) {
          addRecorded(workspace, plugin, part);
        }
      }
    }
  }
}

void Roster::addRecorded(const Workspace& workspace, const LockedPlugin& plugin, const Part& part) {
  const std::size_t row = recorded_[&part] = rows.size();
  rows.push_back({.kind = part.kind,
                  .name = callNameOf(part),
                  .plugin = plugin.name,
                  .record = UsageRow::Record{workspace.scope().isGlobal(), plugin.id, part.key()},
                  .tokens = part.isServer() ? std::nullopt : std::optional<std::size_t>(0)});
  const std::string qualifier = plugin.files() != nullptr ? plugin.files()->name : folderNameOf(plugin);
  if (!plugin.isIntact()) {
    index.add(row, part.kind, callNameOf(part));
  }
  for (const std::string& spelling : spellingsOf(plugin, part)) {
    index.add(row, part.kind, (part.isServer() ? "plugin:" : "") + qualifier + ":" + spelling);
    index.addAlias(row, part.kind, spelling);
  }
  if (part.isServer() && plugin.outputOf(part).isAgreed()) {
    const std::vector<std::string> off = agentsWithItOff(plugin, part, workspace.switchesOf(plugin.id));
    for (const std::string& agent :
         filtered(part.agents, [&](const std::string& key) { return !contains(off, key); })) {
      addServer(row, agent, ScopeStorage(workspace.session().environment, workspace.scope()).recordsFile());
    }
  }
}

std::size_t Roster::foreignRow(Part::Kind kind, const std::string& name, const std::string& plugin) {
  const auto [known, isNew] = foreign_.try_emplace({kind, name, plugin}, rows.size());
  if (isNew) {
    rows.push_back({.kind = kind, .name = name, .plugin = plugin});
  }
  return known->second;
}

std::size_t Roster::addAbsent(Part::Kind kind, const std::string& name) {
  index.add(rows.size(), kind, name);
  rows.push_back({.kind = kind, .name = name, .isInstalled = false});
  return rows.size() - 1;
}

void Roster::addServer(std::size_t row, const std::string& agent, const Path& witness) {
  rows[row].isOn = true;
  if (!contains(mapped(presences[row], &Presence::agent), agent)) {
    presences[row].push_back({.agent = agent, .witness = witness});
  }
}

void Roster::addView(const AgentView& view, bool onlyGlobal) {
  for (const SeenSkill* entry : view.entries()) {
    if ((onlyGlobal && !entry->global) || (!entry->loads() && entry->status != SeenSkill::Status::Disabled)) {
      continue;
    }
    const Named holder = holdings_.holderOf(*entry);
    const std::string bare = entry->name.substr(
        entry->plugin.empty() && entry->kind != Part::Kind::Skill ? 0 : entry->name.find(':') + 1);
    // Agents know a skill by its folder or by its frontmatter.
    const std::string name = entry->kind == Part::Kind::Skill ? printableLine(entry->path.fileName()) : bare;
    const std::size_t number = recorded_.contains(holder.part) ? recorded_.at(holder.part)
                                                               : foreignRow(entry->kind, name, entry->plugin);
    index.add(number, entry->kind, entry->name, view.agent);
    index.add(number, entry->kind, entry->name);
    for (const std::string& alias :
         {name, bare, entry->alias, entry->alias.substr(entry->alias.find(':') + 1)}) {
      index.addAlias(number, entry->kind, alias, view.agent);
    }
    UsageRow& row = rows[number];
    row.tokens = std::max(row.tokens.value_or(0), entry->listTokens);
    row.uncutTokens = std::max(row.uncutTokens, entry->uncutTokens);
    if (!entry->loads()) {
      continue;
    }
    row.isManual = (row.isManual || !row.isOn) && entry->listing == SeenSkill::Listing::Unlisted &&
                   entry->status == SeenSkill::Status::Manual;
    row.isOn = true;
    row.isCut = row.isCut || entry->isCut;
    if (entry->listUnits > 0) {
      row.listUnits[view.agent] += entry->listUnits;
    }
    presences[number].push_back(
        {view.agent, entry->listUnits > 0 ? entry->name : "", entry->isCut, entry->path});
  }
  for (const HostPlugin& plugin : view.plugins) {
    constexpr std::string_view lead = "MCP server ";
    for (const PartText& part : plugin.parts) {
      if (!part.name.starts_with(lead) || !plugin.loads() || (onlyGlobal && !plugin.global)) {
        continue;
      }
      const std::string name = part.name.substr(lead.size());
      const std::string logged = "plugin:" + plugin.contents.manifest.name + ":" + name;
      const std::size_t row = index.find(Part::Kind::Server, logged, view.agent).value_or(rows.size());
      index.add(row == rows.size() ? foreignRow(Part::Kind::Server, name, plugin.id) : row,
                Part::Kind::Server, logged);
      addServer(row, view.agent, plugin.folder);
    }
  }
}

void Roster::addServers(const Agent& agent, const std::vector<Scope>& scopes,
                        const Environment& environment) {
  for (const Scope& scope : agent.mcp ? scopes : std::vector<Scope>()) {
    for (auto place :
         {agent.mcp->files.locate(scope, environment), agent.mcp->files.locatePrivate(scope, environment)}) {
      if (!place) {
        continue;
      }
      place->keys.push_back(agent.mcp->key);
      const Json settings = readSettingsIfSound(place);
      for (const auto& [key, entry] : memberAt(settings, place->keys).items()) {
        const std::string name = printableLine(key);
        if (entry.is_object() && memberAt(entry, {"enabled"}) != false &&
            memberAt(entry, {"disabled"}) != true) {
          const std::size_t row = index.find(Part::Kind::Server, name, agent.key).value_or(rows.size());
          index.add(row == rows.size() ? foreignRow(Part::Kind::Server, name, "") : row, Part::Kind::Server,
                    name);
          addServer(row, agent.key, place->file);
        }
      }
    }
  }
}

}  // namespace skills
