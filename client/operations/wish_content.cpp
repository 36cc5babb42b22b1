#include "client/operations/wish_content.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/fulfil.hpp"
#include "client/operations/reading.hpp"
#include "client/parts/extras.hpp"
#include "client/resolver/resolver.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<McpServer> usableServers(const Change& change, const Package& package) {
  const auto plugin = pluginOf(package);
  if (!plugin || change.workspace.scope().kind == Scope::Kind::Directory) {
    return {};
  }
  Reporter quiet;
  auto servers = readPluginComponents(*package.tree, *plugin, quiet).mcpServers;
  std::erase_if(servers, [](const McpServer& server) { return !server.problem.empty(); });
  return servers;
}

void pickContent(Change& change, Wish& wish, bool isPlugin) {
  Session& session = change.workspace.session();
  const Package package = previewOf(session, wish.source, wish.plugin);
  const Family* installed = installedFor(change, wish);
  const std::vector<FoundSkill> skills = discoverIn(package, session.environment, {}, wish.fullDepth).skills;
  const std::vector<McpServer> servers = usableServers(change, package);
  if (servers.empty() && (isPlugin || skills.size() <= 1)) {
    wish.whole = isPlugin || skills.empty();
    if (!wish.whole) {
      wish.skills = {pathSelector(skills.front().path)};
    }
    return;
  }
  std::vector<Choice> choices;
  choices.reserve(skills.size() + servers.size());
  for (const FoundSkill& skill : skills) {
    choices.push_back({skill.name, skill.description,
                       isPlugin || (installed != nullptr && installed->findSkill(skill.name))});
  }
  for (const McpServer& server : servers) {
    choices.push_back({"MCP server " + server.name, describeServer(server)});
  }
  for (const std::size_t position :
       session.terminal.pickMany(fmt::format("Install what from {}?", wish.source.text()), choices)) {
    if (position < skills.size()) {
      wish.skills.push_back(pathSelector(skills[position].path));
    } else {
      wish.servers.push_back(servers[position - skills.size()].name);
    }
  }
  if (isPlugin && wish.skills.size() == skills.size()) {
    wish.whole = true;
    wish.skills.clear();
  }
}

/// With nobody to ask, a source that is not a plugin must leave nothing to choose.
void takeTheOnlyChoice(Change& change, Wish& wish) {
  Session& session = change.workspace.session();
  if (const Family* installed = installedFor(change, wish)) {
    wish.whole = installed->whole;
    for (const FamilySkill& skill : installed->whole ? std::vector<FamilySkill>() : installed->skills) {
      wish.skills.push_back(pathSelector(skill.path));
    }
    return;
  }
  const Package package = previewOf(session, wish.source, wish.plugin);
  const Discovery discovery = discoverIn(package, session.environment, {}, wish.fullDepth);
  wish.whole = discovery.skills.empty() || (wish.source.kind == Source::Kind::Folder && pluginOf(package));
  if (wish.whole) {
    return;
  }
  if (discovery.skills.size() > 1) {
    const std::string source = shellQuote(wish.source.text());
    throw Error(
        ExitCode::Usage,
        fmt::format("{} has {} skills, and there is no terminal to choose on", source,
                    discovery.skills.size()),
        fmt::format("name some with -s, or take all with -y; `skills add {} --list` shows them", source));
  }
  reportDiscovery({.deeper = discovery.deeper, .warnings = discovery.warnings}, session.terminal);
  wish.skills = {pathSelector(discovery.skills.front().path)};
}

/// Leaves each wish the names that its source has.
std::vector<std::string> distributeNames(Session& session, std::vector<Wish>& wishes) {
  Discovery missing;
  std::vector<std::string> matched;
  std::vector<std::string> sources;
  std::vector<Wish> remaining;
  for (Wish& wish : wishes) {
    if (!wish.skills.empty()) {
      const Discovery found = discoverIn(previewOf(session, wish.source, wish.plugin), session.environment,
                                         wish.skills, wish.fullDepth);
      std::erase_if(wish.skills, [&](const std::string& name) { return contains(found.unmatched, name); });
      append(matched, wish.skills);
      append(missing.unmatched, found.unmatched);
      append(missing.candidates, found.candidates);
      append(missing.warnings, found.warnings);
      sources.push_back(wish.source.text());
      if (wish.skills.empty() && !wish.whole && wish.servers.empty()) {
        continue;
      }
    }
    remaining.push_back(std::move(wish));
  }
  wishes = std::move(remaining);
  std::vector<std::string> unmatched;
  for (const std::string& name : missing.unmatched) {
    if (!contains(matched, name)) {
      addOnce(unmatched, name);
    }
  }
  if (!unmatched.empty() && matched.empty()) {
    missing.unmatched = unmatched;
    reportDiscovery(missing, session.terminal);
    requireAllMatched(missing, join(sources, " or "));
  }
  return unmatched;
}

}  // namespace

const Family* installedFor(const Change& change, const Wish& wish) {
  const Source& resolved = change.workspace.session().sources().releases(wish.source).front().source;
  return change.find(familyId(resolved, wish.plugin, change.workspace.projectRoot()));
}

Package previewOf(Session& session, const Source& source, const std::string& plugin) {
  const std::vector<Release>& releases = session.sources().releases(source);
  const Release* release = newestAllowed(session, Family{.source = source}, source.range);
  if (release == nullptr) {
    release =
        findIf(releases, [&](const Release& each) { return rangeAllows(source.range, each.pin.version); });
  }
  return narrowToPlugin(session.sources().open(release == nullptr ? releases.front() : *release), plugin,
                        session.terminal);
}

std::vector<std::string> settleContent(Change& change, std::vector<Wish>& wishes) {
  Session& session = change.workspace.session();
  std::vector<std::string> unmatched = distributeNames(session, wishes);
  for (Wish& wish : wishes) {
    if (wish.whole || !wish.skills.empty() || !wish.servers.empty()) {
      continue;
    }
    const bool isPlugin = wish.source.kind == Source::Kind::Marketplace || !wish.plugin.empty();
    if (session.mayAsk()) {
      pickContent(change, wish, isPlugin);
    } else if (isPlugin || session.yes) {
      wish.whole = true;
    } else {
      takeTheOnlyChoice(change, wish);
    }
  }
  return unmatched;
}

}  // namespace skills
