#include <fmt/format.h>

#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/reconcile/releases.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/part_finder.hpp"
#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<McpServer> usableServers(const Workspace& workspace, const Package& package) {
  return workspace.scope().kind == Scope::Kind::Directory
             ? std::vector<McpServer>()
             : filtered(serversOf(package), [](const McpServer& server) { return server.problem.empty(); });
}

/// A path would choose one build for all agents.
std::string selectorOf(const FoundSkill& skill) {
  return skill.hasBuilds ? skill.name : pathSelector(skill.path);
}

void pickContent(const Workspace& workspace, Selection& selection, bool isPlugin) {
  Session& session = workspace.session();
  const Package package = previewOf(session, selection);
  const LockedPlugin* installed = installedFor(workspace, selection);
  const std::vector<FoundSkill> skills =
      discoverIn(package, session.environment, {}, selection.fullDepth).skills;
  const std::vector<McpServer> servers = usableServers(workspace, package);
  if (servers.empty() && (isPlugin || skills.size() <= 1)) {
    selection.whole = isPlugin || skills.empty();
    if (!selection.whole) {
      selection.skills = {selectorOf(skills.front())};
    }
    return;
  }
  std::vector<Choice> choices;
  choices.reserve(skills.size() + servers.size());
  for (const FoundSkill& skill : skills) {
    choices.push_back({skill.name, skill.description,
                       isPlugin || (installed != nullptr && installed->findSkill(skill.folder.text()))});
  }
  for (const McpServer& server : servers) {
    choices.push_back({"MCP server " + server.name, withoutCredentials(describeServer(server))});
  }
  for (const std::size_t position :
       session.user.pickMany(fmt::format("Install what from {}?", selection.source.text()), choices)) {
    if (position < skills.size()) {
      selection.skills.push_back(selectorOf(skills[position]));
    } else {
      selection.servers.push_back(servers[position - skills.size()].name);
    }
  }
  if (isPlugin && selection.skills.size() == skills.size()) {
    selection.whole = true;
    selection.skills.clear();
  }
}

/// With nobody to ask, a source that is not a plugin must leave nothing to choose.
void takeTheOnlyChoice(const Workspace& workspace, Selection& selection) {
  Session& session = workspace.session();
  if (const LockedPlugin* installed = installedFor(workspace, selection)) {
    selection.whole = installed->whole;
    if (!selection.whole) {
      selection.skills =
          mapped(installed->skills(), [](const Part& skill) { return pathSelector(skill.path); });
    }
    return;
  }
  const Package package = previewOf(session, selection);
  const Discovery discovery = discoverIn(package, session.environment, {}, selection.fullDepth);
  selection.whole = discovery.skills.empty() || (selection.source.kind->linkable && pluginOf(package));
  if (selection.whole) {
    return;
  }
  if (discovery.skills.size() > 1) {
    const std::string source = shellQuote(selection.source.text());
    throw Error(
        ExitCode::Usage,
        fmt::format("{} has {} skills, and there is no terminal to choose on", source,
                    discovery.skills.size()),
        fmt::format("name some with -s, or take all with -y; `skills add {} --list` shows them", source));
  }
  reportDiscovery(
      {.deeper = discovery.deeper, .unsearched = discovery.unsearched, .warnings = discovery.warnings},
      session.user);
  selection.skills = {selectorOf(discovery.skills.front())};
}

/// All that a source offers, as far as names go.
LockedPlugin offerOf(Session& session, const Package& package, const Selection& selection) {
  const auto manifest = pluginOf(package);
  LockedPlugin offer{
      .id = pluginId(package.release.source, selection.nameInSource, session.scopeFiles().projectRoot()),
      .name = manifest ? manifest->manifest.name : selection.source.location,
      .nameInSource = selection.nameInSource};
  for (const FoundSkill& skill : discoverIn(package, session.environment, {}, selection.fullDepth).skills) {
    offer.parts.push_back({.name = skill.folder.text(), .publishedName = skill.name, .path = skill.path});
  }
  Reporter quiet;
  const auto components =
      manifest ? readPluginComponents(*package.tree, *manifest, quiet) : PluginComponents();
  for (const McpServer& server : components.mcpServers) {
    offer.parts.push_back({Part::Kind::Server, server.name});
  }
  for (const auto& [kind, prompts] : {std::pair{Part::Kind::Command, &components.commands},
                                      {Part::Kind::Subagent, &components.subagents},
                                      {Part::Kind::Rule, &components.rules}}) {
    for (const PluginPrompt& prompt : *prompts) {
      offer.parts.push_back({kind, prompt.installPath.text()});
    }
  }
  if (contains(components.otherParts, "hooks")) {
    offer.parts.push_back({Part::Kind::Hooks, "all"});
  }
  return offer;
}

/// Moves each of `words` that is a glob, or names a part other than a skill, to `matched`, and its parts to
/// the other two. A skill wins over any other part of its name.
void takePartWords(const LockedPlugin& offer, std::vector<std::string>& words,
                   std::vector<std::string>& matched, std::vector<std::string>& skills,
                   std::vector<std::string>& keys) {
  PartFinder finder({&offer}, {});
  std::erase_if(words, [&](const std::string& word) {
    const std::vector<Named> found = finder.parts(word);
    for (const Named& each : found) {
      if (each.part->isSkill()) {
        addOnce(skills, each.part->publishedName);
      } else if (isGlob(word) || !found.front().part->isSkill()) {
        addOnce(keys, shortKeyOf(*each.part));
      }
    }
    append(matched, found.empty() ? std::vector<std::string>() : std::vector{word});
    return !found.empty();
  });
}

/// A server is only set up where it is named, and hooks have a choice of their own.
void leaveOutParts(Selection& selection, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (key == hookParts().lockKey()) {
      selection.hooks = false;
    } else if (key.starts_with("mcp/")) {
      std::erase(selection.servers, key.substr(4));
    } else {
      selection.except.push_back(key);
    }
  }
}

/// Leaves each selection those skills of `--except` and `--as OLD=NEW` that its source has. "PLUGIN:SKILL"
/// names the skill of one source.
void distributeChanges(Session& session, std::vector<Selection>& selections) {
  std::set<std::string> unmatched;
  std::set<std::string> matched;
  std::vector<std::string> matchedParts;
  std::vector<std::string> candidates;
  for (Selection& selection : selections) {
    if (selection.except.empty() && selection.renames.size() == selection.renames.count("*")) {
      continue;
    }
    const Package package = previewOf(session, selection);
    const std::vector<FoundSkill> skills =
        discoverIn(package, session.environment, {}, selection.fullDepth).skills;
    const auto manifest = pluginOf(package);
    const std::array<std::string, 4> names{
        pluginId(package.release.source, selection.nameInSource, session.scopeFiles().projectRoot()),
        selection.source.location, selection.nameInSource, manifest ? manifest->manifest.name : ""};
    append(candidates, mapped(skills, &FoundSkill::name));
    const auto skillOf = [&](const std::string& word) -> const FoundSkill* {
      const std::size_t colon = word.rfind(':');
      const bool isQualified = colon != std::string::npos && contains(names, word.substr(0, colon));
      const std::string bare = isQualified ? word.substr(colon + 1) : word;
      const FoundSkill* skill = findIf(skills, [&](const FoundSkill& each) {
        return each.folder.text() == bare || equalsIgnoringCase(each.name, bare);
      });
      (skill == nullptr ? unmatched : matched).insert(word);
      return skill;
    };
    std::vector<std::string> others;
    for (const std::string& word : std::exchange(selection.except, {})) {
      const FoundSkill* skill = skillOf(word);
      (skill == nullptr ? others : selection.except).push_back(skill == nullptr ? word : skill->name);
    }
    if (!others.empty()) {
      std::vector<std::string> keys;
      takePartWords(offerOf(session, package, selection), others, matchedParts, selection.except, keys);
      leaveOutParts(selection, keys);
    }
    for (const auto& [word, name] : std::exchange(selection.renames, {})) {
      if (const FoundSkill* skill = word == "*" ? nullptr : skillOf(word); skill != nullptr || word == "*") {
        selection.renames[skill == nullptr ? word : skill->name] = name;
      }
    }
  }
  for (const std::string& word : unmatched) {
    if (!matched.contains(word) && !contains(matchedParts, word)) {
      throw Error(ExitCode::Refused,
                  printableLine(fmt::format("there is no skill `{}` to leave out or rename", word)),
                  didYouMean(word, candidates) + "--list shows the names");
    }
  }
}

/// With several sources, each is taken whole, with the named servers that it has.
void distributeServers(Session& session, std::vector<Selection>& selections) {
  const auto isLikeFirst = [&](const Selection& each) { return each.servers == selections.front().servers; };
  if (selections.size() < 2 || selections.front().servers.empty() ||
      !std::ranges::all_of(selections, isLikeFirst)) {
    return;
  }
  std::vector<std::string> unknown = selections.front().servers;
  for (Selection& selection : selections) {
    const std::vector<std::string> offered =
        mapped(serversOf(previewOf(session, selection)), &McpServer::name);
    std::erase_if(selection.servers, [&](const std::string& name) { return !contains(offered, name); });
    std::erase_if(unknown, [&](const std::string& name) { return contains(offered, name); });
    selection.whole |= selection.skills.empty() && !selection.servers.empty();
  }
  append(selections.front().servers, unknown);  // Reading that plugin says what is wrong with them.
}

/// Leaves each selection the names that its source has.
std::vector<std::string> distributeNames(Session& session, std::vector<Selection>& selections) {
  Discovery missing;
  std::vector<std::string> matched;
  std::vector<std::string> sources;
  std::vector<Selection> remaining;
  for (Selection& selection : selections) {
    if (!selection.skills.empty()) {
      const Package package = previewOf(session, selection);
      Discovery found = discoverIn(package, session.environment, selection.skills, selection.fullDepth);
      std::erase_if(selection.skills,
                    [&](const std::string& name) { return contains(found.unmatched, name); });
      append(matched, selection.skills);
      if (!found.unmatched.empty()) {
        takePartWords(offerOf(session, package, selection), found.unmatched, matched, selection.skills,
                      selection.only);
      }
      append(missing.unmatched, found.unmatched);
      append(missing.candidates, found.candidates);
      append(missing.warnings, found.warnings);
      sources.push_back(selection.source.text());
      if (selection.skills.empty() && !selection.whole && selection.servers.empty() &&
          selection.only.empty()) {
        continue;
      }
    }
    remaining.push_back(std::move(selection));
  }
  selections = std::move(remaining);
  std::vector<std::string> unmatched;
  for (const std::string& name : missing.unmatched) {
    if (!contains(matched, name)) {
      addOnce(unmatched, name);
    }
  }
  if (!unmatched.empty() && matched.empty()) {
    missing.unmatched = unmatched;
    reportDiscovery(missing, session.user);
    requireAllMatched(missing, join(sources, " or "));
  }
  return unmatched;
}

}  // namespace

const LockedPlugin* installedFor(const Workspace& workspace, const Selection& selection) {
  const Source& resolved = workspace.session().sources().releases(selection.source).front().source;
  return workspace.find(pluginId(resolved, selection.nameInSource, workspace.projectRoot()));
}

std::vector<McpServer> serversOf(const Package& package) {
  const auto plugin = pluginOf(package);
  Reporter quiet;
  return plugin ? readPluginComponents(*package.tree, *plugin, quiet).mcpServers : std::vector<McpServer>();
}

Package previewOf(Session& session, const Selection& selection) {
  const Release* release = releaseToShow(session, selection.source);
  Sources& sources = session.sources();
  return sources.narrow(
      sources.open(release != nullptr ? *release : sources.releases(selection.source).front()),
      selection.nameInSource);
}

std::vector<std::string> settleContent(const Workspace& workspace, std::vector<Selection>& selections) {
  Session& session = workspace.session();
  distributeChanges(session, selections);
  distributeServers(session, selections);
  std::vector<std::string> unmatched = distributeNames(session, selections);
  for (Selection& selection : selections) {
    if (selection.whole || !selection.skills.empty() || !selection.servers.empty() ||
        !selection.only.empty()) {
      continue;
    }
    const bool isPlugin = selection.source.kind->hasVersions || !selection.nameInSource.empty() ||
                          (selection.hooks == true && pluginOf(previewOf(session, selection)));
    if (session.mayAsk()) {
      pickContent(workspace, selection, isPlugin);
    } else if (isPlugin || session.yes) {
      selection.whole = true;
    } else {
      takeTheOnlyChoice(workspace, selection);
    }
  }
  return unmatched;
}

}  // namespace skills
