#include "client/parts/skills/skill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/agents/agent_table.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/hooks/triggers.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/options.hpp"
#include "client/sources/peer.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/yaml.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/system.hpp"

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
  if (const auto name = SkillName::shortSlug(reading.files.name + "-" + skill.name);
      name && owner != nullptr) {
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
      before != nullptr && before->builds && (!chosen.askedFor || before->path == skill.path);
  if ((chosen.found.hasBuilds || hadBuilds) && !skill.agents.empty() && !reading.plugin.isIntact() &&
      !reading.plugin.link) {
    skill.builds.emplace();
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

const LoadedPart& loadSkill(PartLoading& loading, const Part& skill, FileTree files,
                            const std::set<std::string>& neighbours) {
  LoadedPart published{.source = treeDigest(files)};
  if (skill.agents.empty() || !looseAgents(loading.plugin, skill.agents).empty()) {
    published.outside = followOutsidePaths(loading, skill, files, skill.path, neighbours);
  }
  if (skill.builds) {
    published.builds = loadBuilds(skill, published.source, *loading.package.tree);
  }
  published.files = std::move(files);
  return loading.files.parts[skill.key()] = std::move(published);
}

/// Takes out what would run but for the hooks of the skill's own frontmatter, and returns what that was. With
/// a plugin's manifest, Claude Code would load the folder as a plugin. Without one, `bin/` is a plain folder.
std::vector<std::string> disarm(FileTree& files) {
  const auto isElsewhere = [](const RunningFile& file) { return file.path.text() != skillFileName; };
  const auto running = filtered(findRunningFiles(files, LoadedAs::SkillOrPlugin), isElsewhere);
  if (running.empty()) {
    return {};
  }
  std::erase_if(files,
                [](const auto& file) { return lowerAscii(file.first.text()).ends_with(claudeManifestPath); });
  for (const RunningFile& file : running) {
    if (file.harmless) {
      files[file.path] = *file.harmless;
    } else if (!contains(split(lowerAscii(file.path.parent().text()), '/'), "bin")) {
      files.erase(file.path);
    }
  }
  return mapped(running, [](const RunningFile& file) { return printableLine(file.path.text()); });
}

/// Mends, renames and restricts the published files. Returns what the plan should say of that.
std::vector<std::string> prepareSkill(Renderer& renderer, const Part& skill, FileTree& files,
                                      bool& isDisarmed) {
  std::vector<std::string> remarks;
  if (const auto mends = mendSkill(files); !mends.empty()) {
    remarks.push_back(fmt::format("mended {}/SKILL.md: {}", skill.name, join(mends, "; ")));
  }
  if (skill.renamed) {
    setFrontmatterKey(files, "name", yamlScalar(skill.name));
  }
  if (skill.manual) {
    keepToExplicitCalls(files);
  }
  if (const auto file = files.find(RelativePath::require(skillFileName)); file != files.end()) {
    file->second = withPathsExplained(renderer, skill, file->second);
    if (!renderer.files.options.empty()) {
      file->second.content = Blob(withDefaultOptions(file->second.content.bytes(), renderer));
    }
  }
  if (const auto withheld = disarm(files); !withheld.empty()) {
    isDisarmed = true;
    remarks.push_back(fmt::format("{} comes without a plugin's manifest, as that would have these run: {}",
                                  skill.name, foldedList(withheld, 5)));
  }
  return remarks;
}

FileTree withoutHooks(FileTree files, const Part& skill) {
  if (const auto file = files.find(RelativePath::require(skillFileName)); file != files.end()) {
    if (const auto stripped =
            stripFrontmatter(file->second, {"hooks"}, skill.name + "/" + file->first.text())) {
      file->second = stripped->file;
    }
  }
  return files;
}

class Skills : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Skill; }
  std::string label(const Part& part) const override { return part.name; }
  std::string folderLabel(const Part& part) const override { return part.name; }
  const char* lockKey() const override { return "skills"; }

  Json toLock(const LockedPlugin& plugin, const Part& skill) const override {
    Json json = Json::object();
    if (skill.publishedName != skill.name) {
      json["name"] = skill.publishedName;
    }
    json["path"] = skill.path.text();
    setIfKnown(json, "digest", skill.source);
    setIfTrue(json, "renamed", skill.renamed);
    setIfTrue(json, "manual", skill.manual);
    if (skill.builds) {
      json["builds"] = Json::object();
      for (const auto& [agent, digest] : *skill.builds) {
        json["builds"][agent] = digest.text();
      }
    }
    setUnlessEmpty(json, "computedHash", skill.peerHash);
    if (skill.agents != plugin.agents) {
      json["runtimes"] = skill.agents;
    }
    setUnlessEmpty(json, "disabled", skill.disabled);
    return json;
  }

  Part fromLock(const LockedPlugin& plugin, const std::string& name, const JsonReader& json) const override {
    if (!SkillName::parse(name)) {
      json.fail("is not a folder's name: it could lead outside the skills folder");
    }
    Part skill{.name = name,
               .source = readDigestAt(json, "digest"),
               .agents = readAgents(json, plugin),
               .disabled = json.stringsAt("disabled"),
               .publishedName = json.stringOr("name", name),
               .path = readPath(json.stringOr("path"), json),
               .renamed = json.booleanOr("renamed", false),
               .manual = json.booleanOr("manual", false),
               .peerHash = json.stringOr("computedHash")};
    if (const auto builds = json.find("builds")) {
      skill.builds.emplace();
      for (const auto& [agent, digest] : builds->members()) {
        skill.builds->emplace(agent, readDigest(digest));
      }
    }
    return skill;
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
      const LoadedPart& published = loadSkill(reading, skill, std::move(folders[index].files), neighbours);
      skill.source = published.source;
      for (const auto& [agent, files] : published.builds) {
        skill.builds->emplace(agent, treeDigest(files));
      }
      skill.peerHash = peerHashOf(*reading.package.tree, skill.path);
      if (chosen.askedFor) {
        reading.askedFor.insert(skill.name);
      }
    }
    requireDistinct(skills, reading.plugin.id);
    return skills;
  }

  void load(PartLoading& loading) const override {
    const std::span<const Part> skills = loading.plugin.skills();
    std::set<std::string> neighbours;
    for (const Part& skill : skills) {
      neighbours.insert(skill.name);
    }
    auto folders = collectFolders(*loading.package.tree, mapped(skills, &Part::path));
    for (std::size_t index = 0; index < folders.size(); ++index) {
      if (const auto& failure = folders[index].failure) {
        throw failure->within(loading.plugin.id);
      }
      if (!folders[index].files.empty()) {
        loadSkill(loading, skills[index], std::move(folders[index].files), neighbours);
      }
    }
  }

  void render(Renderer& renderer, const Part& skill) const override {
    const LockedPlugin& plugin = renderer.plugin;
    PartOutput& output = renderer.outputOf(skill);
    if (!skill.agents.empty() && looseAgents(plugin, skill.agents).empty()) {
      output.forms[PartOutput::plain] =
          renderer.publishedOf(skill).source;  // It lies in the plugin's folder.
      return;
    }
    FileTree files = renderer.publishedOf(skill).files;
    bool isDisarmed = false;
    std::vector<std::string>& remarks = renderer.result.remarks[skill.key()];
    remarks = prepareSkill(renderer, skill, files, isDisarmed);
    if (plugin.isIntact()) {
      if (const auto paths = setAsideUndeclared(files, skill.path, plugin); !paths.empty()) {
        renderer.result.details[skill.key()].push_back(describeSetAside(paths));
      }
      output.forms[PartOutput::plain] = renderer.store(withoutHooks(std::move(files), skill));
    } else {
      renderFrontmatterHooks(renderer, skill, std::move(files), RelativePath::require(skillFileName),
                             projectSiteOf(skill.name));
    }
    for (auto [agent, build] : renderer.publishedOf(skill).builds) {
      prepareSkill(renderer, skill, build, isDisarmed);
      const Digest withHooks = treeDigest(build);
      output.forms[agent] = renderer.store(withoutHooks(std::move(build), skill));
      if (output.forms[agent] != withHooks) {
        renderer.result.omissions.push_back(
            {agent, "the hooks of " + skill.name, "only Claude Code runs them"});
      }
    }
    // Nothing can be withheld from a link.
    const bool hasHooks =
        plugin.link &&
        (output.hasHooks ||
         !findRunningFiles(renderer.publishedOf(skill).files, LoadedAs::SkillOrPlugin).empty());
    const bool mayRun = !isDisarmed && renderer.runsHooks && !renderer.scope.isProject();
    output.isLive = plugin.link && (!hasHooks || mayRun);
    if (output.isLive && !remarks.empty()) {
      remarks = {fmt::format("agents may not load {} as it is saved: see `skills audit`", skill.name)};
    } else if (plugin.link && !output.isLive) {
      remarks.push_back(
          fmt::format("{} is a copy and no link, as a link would run its hooks unchecked", skill.name));
    }
  }

  void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    const std::optional<Part> loose =
        plugin.isIntact() ? std::optional(looseCopyOf(plugin, part)) : std::nullopt;
    const Part& skill = loose ? *loose : part;
    const PartOutput& output = plugin.outputOf(part);
    const bool isLive = plugin.link && (output.isLive || output.forms.empty());
    Placement placement{.name = skill.name,
                        .digest = isLive ? std::nullopt : output.installedForm(),
                        .agents = skill.agents,
                        .parked = parkedAgents(skill, scope, environment),
                        .loadedAs = LoadedAs::SkillOrPlugin};
    sortAgents(placement.agents);
    if (plugin.source.kind->linkable) {
      (isLive ? placement.liveFolder : placement.sourceFolder) =
          environment.resolve(Path(plugin.source.location) / skill.path.text());
    }
    append(installation.placements, placementsOfBuilds(placement, output, scope, environment));
    for (const std::string& agent : skill.disabled) {
      if (auto setting = offSwitchSetting(plugin, skill, agent, scope, environment)) {
        installation.settings.push_back(std::move(*setting));
      }
    }
  }
};

}  // namespace

const PartKind& skillParts() {
  static const Skills kind;
  return kind;
}

}  // namespace skills
