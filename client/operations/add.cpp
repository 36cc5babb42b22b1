#include "client/operations/add.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/operations/agent_choice.hpp"
#include "client/operations/fulfil.hpp"
#include "client/operations/wish_content.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void requireSensible(const Workspace& workspace, const AddOptions& options) {
  const Scope::Kind scope = workspace.scope().kind;
  if (scope == Scope::Kind::Directory && (!options.agents.empty() || !options.servers.empty())) {
    throw Error(ExitCode::Usage, "--dir names the destination itself, so it takes no agent and no MCP server",
                "leave out --dir, or -a and --mcp");
  }
  if (!options.as.empty() && options.sources.size() * std::max<std::size_t>(options.plugins.size(), 1) > 1) {
    throw Error(ExitCode::Usage, "--as gives one skill another name, and several sources are named",
                "add that skill in a command of its own");
  }
  if (!options.link) {
    return;
  }
  const auto isFolder = [](const Source& source) { return source.kind == Source::Kind::Folder; };
  if (!std::ranges::all_of(options.sources, isFolder) || options.copy || !options.as.empty()) {
    throw Error(ExitCode::Usage, "--link takes a folder on this machine as it is, with no --copy and no --as",
                "write it as `skills add --link ./my-skill -g`");
  }
}

/// What the source leaves open stays as it was recorded: the marketplace, the range and the ref.
Source withRecordedDetails(const Change& change, Source source, const std::string& plugin) {
  const ManifestEntry asked{.source = source, .plugin = plugin};
  const auto families = change.families();
  if (std::ranges::count_if(families, [&](const Family* family) { return asked.describes(*family); }) == 1) {
    const Source& recorded =
        (*findIf(families, [&](const Family* family) { return asked.describes(*family); }))->source;
    source.marketplace = recorded.marketplace;
    source.range = source.range.empty() ? recorded.range : source.range;
    source.ref = source.ref.empty() ? recorded.ref : source.ref;
  }
  if (source.range == "*") {
    source.range.clear();
  }
  return source;
}

std::vector<Wish> wishesOf(const Change& change, const AddOptions& options) {
  std::vector<Wish> wishes;
  for (const Source& source : options.sources) {
    // A marketplace's plugin is one already.
    const bool narrowed = !options.plugins.empty() && source.kind != Source::Kind::Marketplace;
    for (const std::string& plugin : narrowed ? options.plugins : std::vector<std::string>{""}) {
      Wish wish{.source = withRecordedDetails(change, source, plugin),
                .plugin = plugin,
                .skills = options.skills,
                .servers = options.servers,
                .fullDepth = options.fullDepth,
                .copy = options.copy,
                .link = options.link};
      append(wish.skills, source.skills);
      wish.whole = std::erase(wish.skills, "*") > 0;
      if (!options.as.empty()) {
        wish.renames["*"] = options.as;
      }
      wishes.push_back(std::move(wish));
    }
  }
  return wishes;
}

void announceDemand(Session& session, const std::vector<Wish>& wishes) {
  Demand demand{.extent = Demand::Extent::SomeSkills};
  std::vector<Source> sources;
  for (const Wish& wish : wishes) {
    append(demand.skills, wish.skills);
    if (wish.plugin.empty() && (wish.whole || (session.yes && wish.skills.empty() && wish.servers.empty()))) {
      demand.extent = Demand::Extent::AllSkills;
    }
    sources.push_back(wish.source);
  }
  session.sources().expect(std::move(demand));
  if (sources.size() > 1) {
    session.sources().prefetch(sources);
  }
}

void chooseAgents(const Change& change, const AddOptions& options, std::vector<Wish>& wishes) {
  const Workspace& workspace = change.workspace;
  std::optional<std::vector<std::string>> forNewFamilies;
  for (Wish& wish : wishes) {
    const Family* installed = installedFor(change, wish);
    if (!options.agents.empty()) {
      wish.agents = expandAgents(options.agents, workspace.scope(), workspace.session().environment);
      wish.agentsNamed = !contains(options.agents, "*");
    } else if (installed != nullptr && !installed->agents.empty()) {
      wish.agents = installed->agents;
      // A family of servers alone can have an agent that takes no skills.
      std::erase_if(wish.agents, [&](const std::string& key) {
        return wish.servers.empty() &&
               !destinationOf(key, workspace.scope(), workspace.session().environment);
      });
    } else {
      if (!forNewFamilies) {
        forNewFamilies = defaultAgentsFor(workspace);
        if (workspace.session().mayAsk() && !forNewFamilies->empty()) {
          forNewFamilies = pickAgents(workspace, *forNewFamilies);
        }
      }
      wish.agents = *forNewFamilies;
    }
  }
}

void warnOfUnsharedSources(Change& change, const std::vector<std::string>& ids) {
  const fs::path& root = change.workspace.projectRoot();
  for (const std::string& id : root.empty() ? std::vector<std::string>() : ids) {
    const Family* family = change.find(id);
    if (family != nullptr && isLocal(family->source) && !isWithin(family->source.location, root) &&
        change.workspace.find(id) == nullptr) {
      change.warnings[id].push_back(fmt::format(
          "{} lies outside the project, so teammates cannot restore it; move it inside, or publish it", id));
    }
  }
}

}  // namespace

Added addPlugins(Change& change, const AddOptions& options) {
  Workspace& workspace = change.workspace;
  requireSensible(workspace, options);
  // A mistyped agent is reported before any source is contacted.
  expandAgents(options.agents, workspace.scope(), workspace.session().environment);

  std::vector<Wish> wishes = wishesOf(change, options);
  announceDemand(workspace.session(), wishes);
  Added added{.unmatched = settleContent(change, wishes)};
  chooseAgents(change, options, wishes);
  added.families = fulfil(change, wishes);
  warnOfUnsharedSources(change, added.families);
  return added;
}

}  // namespace skills
