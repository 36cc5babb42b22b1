#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/hooks/triggers.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/prompts/prompt_formats.hpp"
#include "client/parts/skills/skill.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string stemOf(const Part& part) {
  return part.name.substr(0, part.name.rfind('.'));
}

/// Whether the release has a skill in a folder of that name, installed or not.
bool offersSkill(const PartLoading& loading, const std::string& name) {
  if (!loading.manifest || !SkillName::parse(name)) {
    return false;
  }
  std::vector<RelativePath> listed = loading.manifest->manifest.skills;
  listed.push_back(RelativePath::require("skills"));
  return std::ranges::any_of(listed, [&](const RelativePath& path) {
    const RelativePath folder = path.fileName() == name ? path : path / name;
    return loading.package.tree->find(loading.manifest->root / folder / skillFileName) != nullptr;
  });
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
      return plugin.outputOf(part).form(key) || folderOf(key).format == "claude";
    });
  }

  Json toLock(const LockedPlugin& /*plugin*/, const Part& part) const override {
    Json json = Json::object();
    setIfKnown(json, "digest", part.source);
    setUnlessEmpty(json, "path", part.path.text());
    setUnlessEmpty(json, "disabled", part.disabled);
    return json.size() == 1 && part.source ? json.front() : json;
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    if (!name.ends_with(".md") && !(name.ends_with(".mdc") && kind() == Part::Kind::Rule)) {
      json.fail("is not a Markdown file");
    }
    Part part{.kind = kind(), .name = readPath(name, json).text()};
    if (!json.value().is_object()) {
      part.source = readDigest(json);
      return part;
    }
    part.source = readDigestAt(json, "digest");
    part.path = readPath(json.stringOr("path"), json);
    part.disabled = json.stringsAt("disabled");
    return part;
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
      Part part{.kind = kind(), .name = prompt.installPath.text()};
      const Part* before = reading.installed.find(kind(), part.name);
      part.disabled = before != nullptr ? before->disabled : agentsWithAllOff(reading.installed);
      // Only a file of its own can be a link.
      part.path = reading.plugin.link && !prompt.declared ? prompt.sourcePath : RelativePath();
      part.source = loadOne(reading, part, prompt);
      parts.push_back(std::move(part));
    }
    if (reading.plugin.agents.empty() && !wanted.empty()) {
      reading.leftOut.push_back(countOf(wanted.size(), traits_.noun) + " (--dir takes only skills)");
    }
    return parts;
  }

  void load(PartLoading& loading) const override {
    const auto partOf = [&](const PluginPrompt& prompt) {
      return loading.plugin.find(kind(), prompt.installPath.text());
    };
    const auto wanted = filtered(loading.components.*traits_.offered, partOf);
    prefetch(wanted, *loading.package.tree);
    for (const PluginPrompt& prompt : wanted) {
      loadOne(loading, *partOf(prompt), prompt);
    }
  }

  void render(Renderer& renderer, const Part& part) const override {
    const LockedPlugin& plugin = renderer.plugin;
    const LoadedPart& published = renderer.publishedOf(part);
    const TreeFile file = withPathsExplained(renderer, part, published.files.begin()->second);
    renderer.outputOf(part).forms[PartOutput::plain] = published.source;
    if (const std::string fault = encodingFault(file.content.bytes()); !fault.empty()) {
      renderer.result.warnings.push_back(
          printableLine(fmt::format("{}/{}: {}, so agents may misread it; ask its author to save it as UTF-8",
                                    lockKey(), part.name, fault)));
    }
    for (const std::string& agent : plugin.agents) {
      std::string refusal;
      if (!renderer.hasPlace(folderOf(agent).folder)) {
        refusal = "it has no place for them";
      } else if (folderOf(agent).format != "claude") {
        refusal = renderConverted(renderer, part, file, agent);
      } else if (!plugin.isIntact()) {
        renderForClaude(renderer, part, file, folderOf(agent));
      }
      if (!refusal.empty()) {
        renderer.result.omissions.push_back({agent, callOf(part), std::move(refusal)});
      }
    }
  }

  bool isUsed(const LockedPlugin& plugin, const Part& part) const override {
    return !agentsOf(plugin, part).empty();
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
      const PartOutput& output = plugin.outputOf(part);
      Placement placement{.name = callOf(part),
                          .path = place->file / file,
                          .isFolder = folder.file == "%",
                          .digest = isOwnFormat ? output.installedForm() : output.form(agent),
                          .loadedAs = isOwnFormat ? loadedAs() : LoadedAs::Nothing};
      if (isOwnFormat && plugin.link && output.isLive && !part.path.empty()) {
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

  LoadedAs loadedAs() const { return kind() == Part::Kind::Command ? LoadedAs::Command : LoadedAs::Subagent; }

  Digest loadOne(PartLoading& loading, const Part& part, const PluginPrompt& prompt) const {
    LoadedPart published{.files = {{RelativePath::require(prompt.installPath.fileName()),
                                    readPrompt(*loading.package.tree, prompt)}}};
    published.source = treeDigest(published.files);
    if (loading.manifest && !prompt.sourcePath.empty() &&
        prompt.sourcePath.isWithin(loading.manifest->root)) {
      published.path = prompt.sourcePath.relativeTo(loading.manifest->root);
    }
    const auto takesItLoose = [&](const std::string& agent) {
      const AgentFiles& folder = folderOf(agent).folder;
      return !(loading.scope.isGlobal() ? folder.global : folder.project).empty() &&
             !(loading.plugin.isIntact() && folderOf(agent).format == "claude");
    };
    if (std::ranges::any_of(loading.plugin.agents, takesItLoose)) {
      published.outside =
          followOutsidePaths(loading, part, published.files,
                             prompt.sourcePath.empty() && loading.manifest ? loading.manifest->root
                                                                           : prompt.sourcePath.parent());
    }
    published.shadowedFor = filtered(loading.plugin.agents, [&](const std::string& agent) {
      const std::string qualifier = loading.plugin.isIntact() ? loading.files.name : "";
      return folderOf(agent).format == "skill" &&
             offersSkill(loading, nameIn(folderOf(agent), part, qualifier));
    });
    return (loading.files.parts[part.key()] = std::move(published)).source;
  }

  void renderForClaude(Renderer& renderer, const Part& part, const TreeFile& file,
                       const PromptFolder& folder) const {
    const LoadedPart& published = renderer.publishedOf(part);
    const RelativePath& name = published.files.begin()->first;
    PartOutput& output = renderer.outputOf(part);
    if (kind() == Part::Kind::Command) {
      renderFrontmatterHooks(renderer, part, {{name, file}}, name, folder.folder.project + "/" + part.name);
    } else {
      const auto stripped = stripFrontmatter(file, subagentKeysThatRun(), part.name);
      output.forms[PartOutput::plain] = renderer.store({{name, stripped ? stripped->file : file}});
      if (stripped) {
        renderer.result.remarks[part.key()].push_back(printableLine(
            fmt::format("{} loses what Claude Code ignores inside a plugin, and would obey here: {}",
                        callOf(part), stripped->taken)));
      }
    }
    // Only a file that is installed as it is can be a link.
    output.isLive = !part.path.empty() && output.installedForm() == published.source;
  }

  /// Returns why the agent cannot have it, or "".
  std::string renderConverted(Renderer& renderer, const Part& part, const TreeFile& file,
                              const std::string& agent) const {
    const std::string qualifier = qualifierOf(renderer.plugin);
    if (contains(renderer.publishedOf(part).shadowedFor, agent) ||
        (folderOf(agent).format == "skill" &&
         renderer.plugin.findSkill(nameIn(folderOf(agent), part, qualifier)) != nullptr)) {
      return "a skill of the plugin has that name";
    }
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
    renderer.outputOf(part).forms[agent] = renderer.store(std::move(tree));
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
