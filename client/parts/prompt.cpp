#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/files.hpp"
#include "client/parts/prompt_formats.hpp"
#include "client/parts/skill.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string stemOf(const Part& part) {
  return part.name.substr(0, part.name.rfind('.'));
}

/// A slash command, a subagent or a rule: one Markdown file, which most agents get in a format of their own.
class Prompts : public PartKind {
 public:
  struct Traits {
    Part::Kind kind;
    const char* noun;
    const char* lockKey;
    const char* sign;  ///< What comes before its name in a call.
    std::vector<PluginPrompt> PluginComponents::*offered;
    PromptFolder Agent::*folder;
    Conversion (*convert)(std::string_view format, const PromptToConvert&);
  };

  explicit Prompts(const Traits& traits) : traits_(traits) {}

  Part::Kind kind() const override { return traits_.kind; }
  std::string label(const Part& part) const override { return fmt::format("{} {}", traits_.noun, part.name); }
  const char* lockKey() const override { return traits_.lockKey; }

  std::vector<std::string> agentsOf(const LockedPlugin& plugin, const Part& part) const override {
    return filtered(plugin.agents, [&](const std::string& key) {
      return part.forms.contains(key) || folderOf(key).format == "claude";
    });
  }

  Json toLock(const LockedPlugin& plugin, const Part& part) const override {
    Json json = {{"digest", part.digest.value_or(Digest()).text()}};
    setUnlessEmpty(json, "path", part.path.text());
    writeSharedMembers(json, plugin, part);
    return json.size() == 1 ? json.front() : json;
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    if (!name.ends_with(".md") && !(name.ends_with(".mdc") && kind() == Part::Kind::Rule)) {
      json.fail("is not a Markdown file");
    }
    Part part{.kind = kind(), .name = readPath(name, json).text()};
    if (!json.value().is_object()) {
      part.digest = readDigest(json);
      return part;
    }
    part.digest = readDigest(json.at("digest"));
    part.path = readPath(json.stringOr("path"), json);
    return withSharedMembers(std::move(part), json);
  }

  /// They all come with the whole plugin. Any other keeps those that it has.
  std::vector<Part> read(PartReading& reading) const override {
    const std::vector<PluginPrompt>& offered = reading.components.*traits_.offered;
    const auto wanted = filtered(offered, [&](const PluginPrompt& prompt) {
      return reading.plugin.whole || reading.plugin.isIntact() ||
             reading.installed.find(kind(), prompt.installPath.text()) != nullptr;
    });
    if (wanted.size() < offered.size()) {
      reading.losses.push_back(countOf(offered.size() - wanted.size(), traits_.noun));
    }
    prefetch(wanted, *reading.package.tree);
    std::vector<Part> parts;
    for (const PluginPrompt& prompt : wanted) {
      if (Part part = readOne(reading, prompt); !agentsOf(reading.plugin, part).empty()) {
        parts.push_back(std::move(part));
      }
    }
    if (reading.plugin.agents.empty() && !wanted.empty()) {
      reading.leftOut.push_back(countOf(wanted.size(), traits_.noun) + " (--dir takes only skills)");
    }
    return parts;
  }

  void restore(const LockedPlugin& plugin, const Package& package, FileStore& files) const override {
    const auto manifest = pluginOf(package);
    if (!manifest) {
      return;
    }
    Reporter quiet;
    const auto offered = readPluginComponents(*package.tree, *manifest, quiet).*traits_.offered;
    prefetch(offered, *package.tree);
    const std::string qualifier = qualifierOf(plugin);
    for (const PluginPrompt& prompt : offered) {
      const Part* locked = plugin.find(kind(), prompt.installPath.text());
      if (locked == nullptr) {
        continue;
      }
      Part part = *locked;
      const TreeFile file = withPathsExplained(readPrompt(*package.tree, prompt), part);
      storeForClaude(part, file, files);
      for (const auto& form : locked->forms) {
        if (findAgent(form.first) != nullptr) {
          storeConverted(part, file, qualifier, form.first, files);
        }
      }
    }
  }

  void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    for (const std::string& agent : agentsOf(plugin, part)) {
      const PromptFolder& folder = folderOf(agent);
      const auto place = folder.folder.locate(scope, environment);
      const bool isOwnFormat = folder.format == "claude";
      if (!place || (isOwnFormat && plugin.isIntact())) {
        continue;
      }
      const std::string file = fileNameOf(part, qualifierOf(plugin), folder);
      const auto form = part.forms.find(!isOwnFormat ? agent : plugin.runsHooks() ? Part::withHooks : "");
      Placement placement{.name = callOf(part),
                          .path = place->file / file,
                          .isFolder = folder.file == "%",
                          .digest = form == part.forms.end() ? part.digest : form->second};
      if (isOwnFormat && plugin.link && !part.path.empty()) {
        placement.digest.reset();
        placement.liveFolder = environment.resolve(Path(plugin.source.location) / part.path.text());
      }
      if (contains(part.disabled, agent)) {
        placement.parkedAt = parkingFolderOf(place->file) / file;
      }
      installation.placements.push_back(std::move(placement));
    }
  }

 private:
  const PromptFolder& folderOf(std::string_view agent) const { return requireAgent(agent).*traits_.folder; }

  static std::string qualifierOf(const LockedPlugin& plugin) {
    return plugin.isIntact() && plugin.files() != nullptr ? plugin.files()->name : "";
  }

  std::string callOf(const Part& part) const {
    return fmt::format("{} {}{}", traits_.noun, traits_.sign, replaceAll(stemOf(part), "/", ":"));
  }

  static std::string nameIn(const PromptFolder& folder, const Part& part, const std::string& qualifier) {
    std::string name = replaceAll(stemOf(part), "/", folder.separator);
    const bool saysItAlready =
        folder.separator == "-" && (name == qualifier || name.starts_with(qualifier + "-"));
    name = qualifier.empty() || saysItAlready ? name : qualifier + folder.separator + name;
    const auto slug = folder.file == "%" ? SkillName::slug(name) : std::nullopt;
    return slug ? slug->text() : name;
  }

  static std::string fileNameOf(const Part& part, const std::string& qualifier, const PromptFolder& folder) {
    const std::string name = nameIn(folder, part, qualifier);
    // A folder must not be named "." or "..".
    return replaceAll(folder.file, "%", folder.file == "%" && !SkillName::parse(name) ? "command" : name);
  }

  static void prefetch(const std::vector<PluginPrompt>& prompts, SourceTree& tree) {
    tree.prefetch(
        filtered(mapped(prompts, &PluginPrompt::sourcePath), [](const auto& path) { return !path.empty(); }));
  }

  Part readOne(PartReading& reading, const PluginPrompt& prompt) const {
    const LockedPlugin& plugin = reading.plugin;
    Part part{.kind = kind(), .name = prompt.installPath.text()};
    if (const Part* before = reading.installed.find(kind(), part.name)) {
      part.disabled = before->disabled;
    } else {
      part.disabled = agentsWithAllOff(reading.installed);
    }
    const TreeFile published = readPrompt(*reading.package.tree, prompt);
    const auto takers = filtered(plugin.agents, [&](const std::string& agent) {
      const bool hasPlace = folderOf(agent).folder.locate(reading.scope, reading.environment).has_value();
      if (!hasPlace) {
        reading.omissions.push_back({agent, callOf(part), "it has no place for them"});
      }
      return hasPlace && !(plugin.isIntact() && folderOf(agent).format == "claude");
    });
    if (!takers.empty()) {
      followOutsidePaths(reading, part, {{RelativePath::require(prompt.installPath.fileName()), published}},
                         prompt.sourcePath.empty() && reading.manifest ? reading.manifest->root
                                                                       : prompt.sourcePath.parent());
    }
    const TreeFile file = withPathsExplained(published, part);
    const std::string taken = storeForClaude(part, file, reading.files);
    const std::string qualifier = plugin.isIntact() ? filesNameOf(reading) : "";
    bool isLooseForClaude = false;
    for (const std::string& agent : takers) {
      if (folderOf(agent).format == "claude") {
        isLooseForClaude = true;
      } else if (std::string refusal = hasSkillOfItsName(plugin, part, qualifier, agent)
                                           ? "a skill of the plugin has that name"
                                           : storeConverted(part, file, qualifier, agent, reading.files);
                 !refusal.empty()) {
        reading.omissions.push_back({agent, callOf(part), std::move(refusal)});
      }
    }
    if (!isLooseForClaude) {
      part.forms.erase(Part::withHooks);
    } else if (taken.empty()) {
      // Only a file that is installed as it is can be a link.
      part.path = plugin.link && !prompt.declared && file == published ? prompt.sourcePath : RelativePath();
    } else if (kind() == Part::Kind::Command) {
      reading.frontmatterHooks["commands/" + part.name] = taken;
    } else {
      reading.notes.push_back(printableLine(
          fmt::format("{} loses what Claude Code ignores inside a plugin, and would obey here: {}",
                      callOf(part), taken)));
    }
    return part;
  }

  bool hasSkillOfItsName(const LockedPlugin& plugin, const Part& part, const std::string& qualifier,
                         const std::string& agent) const {
    return folderOf(agent).format == "skill" &&
           plugin.findSkill(nameIn(folderOf(agent), part, qualifier)) != nullptr;
  }

  /// Returns what was taken out of its frontmatter, as JSON, if anything.
  std::string storeForClaude(Part& part, const TreeFile& file, FileStore& files) const {
    const RelativePath name = RelativePath::require(RelativePath::require(part.name).fileName());
    // An older lock pins the file as it is.
    const Digest published = files.add({{name, file}});
    const auto stripped =
        kind() == Part::Kind::Rule ? std::nullopt : stripFrontmatter(file, keysThatRun(part), part.name);
    part.digest = stripped ? files.add({{name, stripped->file}}) : published;
    if (stripped && kind() == Part::Kind::Command) {
      part.forms[Part::withHooks] = published;
    }
    return stripped ? stripped->taken : "";
  }

  /// Returns why the agent cannot have it, or "".
  std::string storeConverted(Part& part, const TreeFile& file, const std::string& qualifier,
                             const std::string& agent, FileStore& files) const {
    const PromptFolder& folder = folderOf(agent);
    const std::string text = decodeDocument(file.content.bytes()).utf8;
    const Conversion converted =
        traits_.convert(folder.format, {.name = nameIn(folder, part, qualifier),
                                        .plugin = qualifier,
                                        .call = replaceAll(stemOf(part), "/", ":"),
                                        .text = text,
                                        .document = parseSkillDocument(text),
                                        .isCursorRule = part.name.ends_with(".mdc")});
    if (contains(folder.reserved, converted.listedAs)) {
      return "it has one of that name built in; `--layout plugin` qualifies the name";
    }
    if (!converted.refusal.empty()) {
      return converted.refusal;
    }
    const std::string name =
        folder.file == "%" ? std::string(skillFileName) : fileNameOf(part, qualifier, folder);
    FileTree tree{{RelativePath::require(RelativePath::require(name).fileName()), {Blob(converted.text)}}};
    if (folder.file == "%" && requireAgent(agent).manual == Agent::Manual::Policy) {
      keepToExplicitCalls(tree);
    }
    part.forms[agent] = files.add(std::move(tree));
    return {};
  }

  Traits traits_;
};

}  // namespace

const PartKind& commandParts() {
  static const Prompts kind({Part::Kind::Command, "command", "commands", "/", &PluginComponents::commands,
                             &Agent::commands, convertCommand});
  return kind;
}

const PartKind& subagentParts() {
  static const Prompts kind({Part::Kind::Subagent, "subagent", "subagents", "", &PluginComponents::subagents,
                             &Agent::subagents, convertSubagent});
  return kind;
}

const PartKind& ruleParts() {
  static const Prompts kind(
      {Part::Kind::Rule, "rule", "rules", "", &PluginComponents::rules, &Agent::rules, convertRule});
  return kind;
}

}  // namespace skills
