#include "client/operations/family_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/operations/reading.hpp"
#include "client/operations/review.hpp"
#include "client/operations/skill_choice.hpp"
#include "client/parts/extras.hpp"
#include "client/peer/peer_hash.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> united(std::vector<std::string> agents, const std::vector<std::string>& more) {
  append(agents, more);
  sortAgents(agents);
  return agents;
}

void applyRenames(FamilySkill& skill, const ChosenSkill& chosen, const Wish& wish) {
  for (const auto& [word, folder] : wish.renames) {
    if (word == "*" ? !chosen.askedFor : !namesSkill(word, skill)) {
      continue;
    }
    const auto name = SkillName::slug(folder);
    if (!name || name->text() != folder) {
      throw Error(ExitCode::Usage, fmt::format("\"{}\" cannot be a skill's name", folder),
                  "use lower-case letters, digits and hyphens");
    }
    skill.folder = *name;
    skill.renamed = *name != chosen.found.folder;
  }
}

FamilySkill describeSkill(const ChosenSkill& chosen, const Wish& wish, const Family& family) {
  FamilySkill skill{.folder = chosen.found.folder, .name = chosen.found.name, .path = chosen.found.path};
  if (const FamilySkill* before = chosen.installed) {
    skill.renamed = before->renamed;
    skill.folder = before->renamed ? before->folder : skill.folder;
    skill.manual = before->manual;
    skill.agents = before->agents;
    skill.disabled = before->disabled;
  } else if (!chosen.askedFor) {
    skill.agents = family.agents;
  }
  if (chosen.askedFor) {
    skill.agents = united(skill.agents, wish.agents);
  }
  applyRenames(skill, chosen, wish);
  return skill;
}

/// One skill that cannot be read does not fail its siblings, unless it was named or is installed.
void readSkills(Change& change, const Package& package, const Wish& wish, const SkillChoice& choice,
                Family& family) {
  std::vector<RelativePath> paths;
  paths.reserve(choice.skills.size());
  for (const ChosenSkill& chosen : choice.skills) {
    paths.push_back(chosen.found.path);
  }
  auto folders = collectFolders(*package.tree, paths);
  auto& warnings = change.warnings[family.id];
  for (std::size_t index = 0; index < folders.size(); ++index) {
    const ChosenSkill& chosen = choice.skills[index];
    if (const auto& failure = folders[index].failure) {
      if (!wish.skills.empty() || chosen.installed != nullptr || folders.size() == 1) {
        throw failure->within(chosen.found.name);
      }
      warnings.push_back(fmt::format("{} is left out: {}", chosen.found.name, failure->what()));
      continue;
    }
    append(warnings, folders[index].warnings);
    FamilySkill skill = describeSkill(chosen, wish, family);
    FileTree files = prepareSkill(skill, std::move(folders[index].files));
    skill.peerHash = peerHashOf(*package.tree, skill.path);
    if (chosen.askedFor) {
      change.askedFor.insert(skill.folder);
    }
    change.files.emplace(*skill.digest, std::move(files));
    family.skills.push_back(std::move(skill));
  }
  std::ranges::sort(family.skills, {}, &FamilySkill::folder);
  const auto repeated = std::ranges::adjacent_find(family.skills, {}, &FamilySkill::folder);
  if (repeated != family.skills.end()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} would install both {} and {} as {}", family.id, repeated->path.text(),
                            std::next(repeated)->path.text(), repeated->folder.text()),
                "give one of them another name with --as");
  }
}

/// Returns what the plugin holds besides skills, in words.
std::string readExtras(Change& change, const Package& package, const std::optional<Plugin>& plugin,
                       const Wish& wish, Family& family) {
  if (!plugin) {
    if (!wish.servers.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{} is not a plugin, so it has no MCP servers", family.id),
                  "name one of its plugins with --plugin, or leave out --mcp");
    }
    family.servers.clear();
    family.prompts.clear();
    return {};
  }
  Session& session = change.workspace.session();
  const PluginComponents components = readPluginComponents(*package.tree, *plugin, session.terminal);
  ChosenExtras extras = chooseExtras(family, *package.tree, *plugin, components,
                                     {.servers = wish.servers,
                                      .agents = wish.agents,
                                      .agentsNamed = wish.agentsNamed,
                                      .prompts = family.whole},
                                     change.workspace.scope(), session.environment);
  change.files.merge(extras.files);
  append(change.warnings[family.id], extras.warnings);
  if (!extras.leftOut.empty()) {
    change.notes[family.id].push_back("left out: " + join(extras.leftOut, "; "));
  }
  return describe(components);
}

Error nothingToInstall(const Family& family, const std::string& otherParts, bool wasInstalled) {
  if (wasInstalled) {
    return {ExitCode::Refused, fmt::format("{} no longer offers any of the installed skills", family.id),
            fmt::format("they stay as they are; `skills remove {}` removes them", shellQuote(family.id))};
  }
  if (otherParts.empty()) {
    return {
        ExitCode::Refused, fmt::format("{} has no skills", family.id),
        "a skill is a folder with a SKILL.md that gives a name and a description; `skills init` makes one"};
  }
  return {ExitCode::Refused, fmt::format("{} has no skills; it holds {}", family.id, otherParts),
          "commands and subagents install with `-a claude-code`, and an MCP server with `--mcp NAME`"};
}

}  // namespace

std::vector<Dependency> dependenciesOf(Session& session, const Package& package) {
  std::vector<Dependency> declared = package.release.dependencies;
  if (const auto plugin = package.release.trust == Trust::Signed ? std::nullopt : pluginOf(package)) {
    declared.clear();
    for (const Dependency& dependency : plugin->manifest.dependencies) {
      declared.push_back({dependency.name, dependency.marketplace, dependency.range});
    }
  }
  std::vector<Dependency> result;
  for (Dependency dependency : declared) {
    if (dependency.marketplace.empty()) {
      dependency.marketplace = package.release.source.marketplace;
    }
    try {
      if (dependency.marketplace.empty()) {
        dependency.marketplace = session.sources().releases(sourceOf(dependency)).front().source.marketplace;
      }
      result.push_back(std::move(dependency));
    } catch (const Error& error) {
      if (error.code() != ExitCode::Refused) {
        throw;
      }
      session.terminal.warn(fmt::format("{} depends on {}, which is left out: {}", package.release.name,
                                        dependency.name, error.what()));
    }
  }
  return result;
}

std::string putFamily(Change& change, const Package& package, const Wish& wish) {
  Session& session = change.workspace.session();
  std::string id = familyId(package.release.source, wish.plugin, change.workspace.projectRoot());
  const Family* installed = change.find(id);
  const SkillChoice choice = chooseSkills(change, package, wish, installed);
  if (wish.renames.contains("*") && std::ranges::count_if(choice.skills, &ChosenSkill::askedFor) > 1) {
    throw Error(ExitCode::Usage, "--as gives one skill another name, and several are chosen",
                "name the one with -s");
  }
  const auto plugin = pluginOf(package);

  Family family =
      installed != nullptr ? *installed : Family{.id = id, .plugin = wish.plugin, .direct = false};
  family.source = package.release.source;
  family.source.range = wish.source.range;
  family.source.skills.clear();
  family.source.credentials.clear();
  family.pin = package.release.pin;
  family.trust = package.release.trust;
  family.name = family.source.kind == Source::Kind::Marketplace ? family.source.location : id;
  if (plugin && family.source.kind != Source::Kind::Marketplace) {
    family.name = plugin->manifest.name.empty() ? id : printableLine(plugin->manifest.name);
    family.pin.version = printableLine(plugin->manifest.version);
  }
  if (family.keeper == Family::Keeper::OtherTool) {
    family.keeper = Family::Keeper::Us;
  }
  family.whole = choice.whole;
  family.direct |= wish.direct;
  family.fullDepth |= wish.fullDepth;
  family.copy |= wish.copy && change.workspace.scope().kind == Scope::Kind::Global;
  if (wish.whole || !wish.skills.empty()) {
    family.link = wish.link;
    family.agents = united(family.agents, wish.agents);
  }
  family.dependencies = dependenciesOf(session, package);
  family.skills.clear();

  readSkills(change, package, wish, choice, family);
  const std::string otherParts = readExtras(change, package, plugin, wish, family);
  if (family.skills.empty() && family.servers.empty() && family.prompts.empty() &&
      family.dependencies.empty() && family.direct) {
    throw nothingToInstall(family, otherParts, installed != nullptr);
  }
  if (family.agents.empty() && !family.servers.empty() && !family.whole) {
    // The manifest's entry must say where the servers go.
    family.agents = family.servers.front().agents;
  }
  reviewFamily(change, *package.tree, family);
  change.put(std::move(family));
  return id;
}

}  // namespace skills
