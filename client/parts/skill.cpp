#include "client/parts/skill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/agents/agent_table.hpp"
#include "client/parts/files.hpp"
#include "client/sources/peer.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/yaml.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

void applyRenames(Part& skill, const ChosenSkill& chosen, const Selection& selection) {
  for (const auto& [word, folder] : selection.renames) {
    if (word == "*" ? !chosen.askedFor : !SkillWords({word}).name(skill)) {
      continue;
    }
    const auto name = SkillName::slug(folder);
    if (!name || name->text() != folder) {
      throw Error(ExitCode::Usage, fmt::format("\"{}\" cannot be a skill's name", folder),
                  "use lower-case letters, digits and hyphens");
    }
    skill.name = folder;
    skill.renamed = *name != chosen.found.folder;
  }
}

/// The skills of intact plugins are often named for use after "plugin:", and so alike.
void qualifyIfTaken(Part& skill, PartReading& reading) {
  const LockedPlugin& plugin = reading.plugin;
  const Part* before = reading.installed.findSkill(skill.name);
  if (!plugin.isIntact() || plugin.link || skill.renamed || looseAgents(plugin, skill.agents).empty() ||
      (before != nullptr && !looseAgents(reading.installed, before->agents).empty())) {
    return;
  }
  const auto* owner = findIf(reading.others, [&](const LockedPlugin* other) {
    const Part* namesake = other->findSkill(skill.name);
    return namesake != nullptr && !looseAgents(*other, namesake->agents).empty();
  });
  if (const auto name = SkillName::slug(filesNameOf(reading) + "-" + skill.name); name && owner != nullptr) {
    reading.notes.push_back(fmt::format("{} is named {} where it lies loose, as {} has that name", skill.name,
                                        name->text(), (*owner)->id));
    skill.name = name->text();
    skill.renamed = true;
  }
}

bool isAmbiguous(const FoundSkill& skill) {
  const auto slug = SkillName::slug(skill.name);
  return slug && areDifferentNames(skill.name, slug->text());
}

/// Its path is that of its first agent's build, so that one agent alone needs no other.
void chooseBuild(Part& skill, const ChosenSkill& chosen, const PartReading& reading) {
  const Part* before = chosen.installed;
  const bool hadBuilds =
      before != nullptr && before->hasBuilds && (!chosen.askedFor || before->path == skill.path);
  skill.hasBuilds = (chosen.found.hasBuilds || hadBuilds) && !skill.agents.empty() &&
                    !reading.plugin.isIntact() && !reading.plugin.link;
  if (skill.hasBuilds) {
    const bool hasClaude = contains(skill.agents, "claude-code");  // Only it runs the hooks of a frontmatter.
    skill.path = buildFor(skill, hasClaude ? "claude-code" : skill.agents.front(), *reading.package.tree);
  }
}

Part partFor(const ChosenSkill& chosen, const PartReading& reading) {
  Part skill{
      .name = chosen.found.folder.text(), .publishedName = chosen.found.name, .path = chosen.found.path};
  if (const Part* before = chosen.installed) {
    skill.renamed = before->renamed;
    // Two names with one slug get fuller folders, but what is installed stays where it is.
    const bool isSameSkill = before->publishedName == chosen.found.name &&
                             (SkillName::parse(before->name) == chosen.found.fullerFolder ||
                              SkillName::parse(before->name) == SkillName::slug(chosen.found.name));
    skill.name = before->renamed || (isSameSkill && isAmbiguous(chosen.found)) ? before->name : skill.name;
    skill.manual = before->manual;
    skill.agents = before->agents;
    skill.disabled = before->disabled;
  } else if (!chosen.askedFor) {
    skill.agents = reading.plugin.agents;
    skill.disabled = agentsWithAllOff(reading.installed);
  }
  if (chosen.askedFor) {
    append(skill.agents, reading.selection.agents);
    sortAgents(skill.agents);
  }
  applyRenames(skill, chosen, reading.selection);
  chooseBuild(skill, chosen, reading);
  return skill;
}

void requireDistinct(std::vector<Part>& skills, const std::string& pluginId) {
  std::ranges::sort(skills, {}, &Part::name);
  if (const auto repeated = std::ranges::adjacent_find(skills, {}, &Part::name); repeated != skills.end()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} would install both {} and {} as {}", pluginId, repeated->path.text(),
                            std::next(repeated)->path.text(), repeated->name),
                "give one of them another name with --as");
  }
}

/// Release 0.1 quoted a value for its surrogate escapes, and a lock that lists that mend pins the result.
Surrogates surrogatesFor(const Part& skill, FileTree published) {
  return mendSkill(published) == skill.mends ? Surrogates::Join : Surrogates::Refuse;
}

class Skills : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Skill; }
  std::string label(const Part& part) const override { return part.name; }
  const char* lockKey() const override { return "skills"; }

  Json toLock(const LockedPlugin& plugin, const Part& skill) const override {
    Json json = Json::object();
    if (skill.publishedName != skill.name) {
      json["name"] = skill.publishedName;
    }
    json["path"] = skill.path.text();
    if (skill.digest) {
      json["digest"] = skill.digest->text();
    }
    if (skill.sourceDigest && skill.sourceDigest != skill.digest) {
      json["sourceDigest"] = skill.sourceDigest->text();
    }
    setUnlessEmpty(json, "mends", skill.mends);
    setIfTrue(json, "renamed", skill.renamed);
    setIfTrue(json, "manual", skill.manual);
    setIfTrue(json, "builds", skill.hasBuilds);
    setUnlessEmpty(json, "computedHash", skill.peerHash);
    if (skill.agents != plugin.agents) {
      json["runtimes"] = skill.agents;
    }
    writeSharedMembers(json, plugin, skill);
    return json;
  }

  Part fromLock(const LockedPlugin& plugin, const std::string& name, const JsonReader& json) const override {
    if (!SkillName::parse(name)) {
      json.fail("is not a folder's name: it could lead outside the skills folder");
    }
    const auto digest = readDigestAt(json, "digest");
    const auto sourceDigest = readDigestAt(json, "sourceDigest");
    return withSharedMembers({.name = name,
                              .digest = digest,
                              .agents = readAgents(json, plugin),
                              .publishedName = json.stringOr("name", name),
                              .path = readPath(json.stringOr("path"), json),
                              .sourceDigest = sourceDigest ? sourceDigest : digest,
                              .mends = json.stringsAt("mends"),
                              .renamed = json.booleanOr("renamed", false),
                              .manual = json.booleanOr("manual", false),
                              .hasBuilds = json.booleanOr("builds", false),
                              .peerHash = json.stringOr("computedHash")},
                             json);
  }

  /// One skill that cannot be read does not fail its siblings, unless it was named or is installed.
  std::vector<Part> read(PartReading& reading) const override {
    const std::vector<ChosenSkill> choice = chooseSkills(reading);
    std::vector<Part> unread =
        mapped(choice, [&](const ChosenSkill& each) { return partFor(each, reading); });
    auto folders = collectFolders(*reading.package.tree, mapped(unread, &Part::path));

    std::vector<Part> skills;
    std::set<std::string> neighbours;
    for (const ChosenSkill& chosen : choice) {
      neighbours.insert(chosen.installed != nullptr ? chosen.installed->name : chosen.found.folder.text());
    }
    for (std::size_t index = 0; index < folders.size(); ++index) {
      const ChosenSkill& chosen = choice[index];
      if (const auto& failure = folders[index].failure) {
        if (!reading.selection.skills.empty() || chosen.installed != nullptr || folders.size() == 1) {
          throw failure->within(chosen.found.name);
        }
        reading.warnings.push_back(fmt::format("{} is left out: {}", chosen.found.name, failure->what()));
        continue;
      }
      append(reading.warnings, folders[index].warnings);
      Part& skill = skills.emplace_back(std::move(unread[index]));
      qualifyIfTaken(skill, reading);
      if (skill.agents.empty() || !looseAgents(reading.plugin, skill.agents).empty()) {
        followOutsidePaths(reading, skill, folders[index].files, skill.path, neighbours);
      }
      const std::string hooks = prepareSkill(skill, std::move(folders[index].files), reading.files);
      if (!hooks.empty() && !reading.plugin.link) {
        reading.frontmatterHooks[skill.name + "/" + std::string(skillFileName)] = hooks;
      }
      for (const std::string& agent : prepareBuilds(skill, *reading.package.tree, reading.files)) {
        reading.omissions.push_back({agent, "the hooks of " + skill.name, "only Claude Code runs them"});
      }
      skill.peerHash = peerHashOf(*reading.package.tree, skill.path);
      if (chosen.askedFor) {
        reading.askedFor.insert(skill.name);
      }
    }
    requireDistinct(skills, reading.plugin.id);
    return skills;
  }

  void restore(const LockedPlugin& plugin, const Package& package, FileStore& files) const override {
    auto paths = mapped(plugin.skills(), &Part::path);
    auto folders = collectFolders(*package.tree, paths);
    for (std::size_t index = 0; index < folders.size(); ++index) {
      if (const auto& failure = folders[index].failure) {
        throw failure->within(plugin.id);
      }
      if (!folders[index].files.empty()) {
        Part skill = plugin.skills()[index];
        prepareSkill(skill, std::move(folders[index].files), files);
        prepareBuilds(skill, *package.tree, files);
      }
    }
  }

  void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    const std::optional<Part> loose =
        plugin.isIntact() ? std::optional(looseCopyOf(plugin, part)) : std::nullopt;
    const Part& skill = loose ? *loose : part;
    const auto form = skill.forms.find(plugin.runsHooks() ? Part::withHooks : "");
    Placement placement{.name = skill.name,
                        .digest = plugin.link                 ? std::nullopt
                                  : form == skill.forms.end() ? skill.digest
                                                              : form->second,
                        .agents = skill.agents,
                        .parked = parkedAgents(skill, scope, environment)};
    sortAgents(placement.agents);
    if (plugin.source.kind->linkable) {
      (plugin.link ? placement.liveFolder : placement.sourceFolder) =
          environment.resolve(Path(plugin.source.location) / skill.path.text());
    }
    append(installation.placements, placementsOfBuilds(placement, skill, scope, environment));
    for (const std::string& agent : skill.disabled) {
      if (auto setting = offSwitchSetting(plugin, skill, agent, scope, environment)) {
        installation.settings.push_back(std::move(*setting));
      }
    }
  }
};

}  // namespace

std::string prepareSkill(Part& skill, FileTree published, FileStore& files) {
  skill.sourceDigest = treeDigest(published);
  skill.mends =
      mendSkill(published, skill.mends.empty() ? Surrogates::Join : surrogatesFor(skill, published));
  if (skill.renamed) {
    setFrontmatterKey(published, "name", yamlScalar(skill.name));
  }
  if (skill.manual) {
    keepToExplicitCalls(published);
  }
  skill.forms.clear();
  const auto file = published.find(RelativePath::require(skillFileName));
  std::optional<StrippedDocument> stripped;
  if (file != published.end()) {
    file->second = withPathsExplained(file->second, skill);
    stripped = stripFrontmatter(file->second, {"hooks"}, skill.name + "/" + file->first.text());
  }
  if (stripped) {
    skill.forms[Part::withHooks] = files.add(published);
    file->second = stripped->file;
  }
  skill.digest = files.add(std::move(published));
  return stripped ? stripped->taken : "";
}

const PartKind& skillParts() {
  static const Skills kind;
  return kind;
}

}  // namespace skills
