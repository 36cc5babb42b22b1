#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/hooks/triggers.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/options.hpp"
#include "client/parts/prompts/foreign_prompts.hpp"
#include "client/parts/prompts/prompt_formats.hpp"
#include "client/parts/skills/skill.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string stemOf(const Part& part) {
  // Earlier releases installed `x.agent.md` under that very name.
  return part.kind == Part::Kind::Command ? bareNameOf(part) : part.name.substr(0, part.name.rfind('.'));
}

/// Some agents read only the first of several such files.
void warnOfRivalFiles(PartReading& reading) {
  for (const std::string& key : reading.plugin.agents) {
    const PromptFolder& folder = requireAgent(key).rules;
    const auto place =
        folder.holdsBlocks() ? folder.folder.locate(reading.scope, reading.environment) : std::nullopt;
    if (!place || place->file.fileName() != "AGENTS.md") {
      continue;
    }
    if (key == "codex" && statusOf(place->file.parent() / "AGENTS.override.md").exists()) {
      addOnce(reading.warnings,
              std::string(
                  "Codex reads AGENTS.override.md in place of AGENTS.md, so it does not see these rules"));
    }
    const Path claudes = reading.scope.root / (reading.scope.isGlobal() ? ".claude/CLAUDE.md" : "CLAUDE.md");
    if ((key == "opencode" || reading.scope.isProject()) && !statusOf(place->file).exists() &&
        statusOf(claudes).exists()) {
      addOnce(reading.warnings, fmt::format("OpenCode stops reading {} once AGENTS.md exists: list it under "
                                            "`instructions` in opencode.json",
                                            reading.environment.display(claudes)));
    }
  }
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
    setIfTrue(json, "manual", part.manual);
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
    part.manual = json.booleanOr("manual", false) && kind() == Part::Kind::Command;
    return part;
  }

  /// They come with the whole plugin. Any other has those that were chosen, and keeps those that it has.
  std::vector<Part> read(PartReading& reading) const override {
    const std::vector<PluginPrompt>& offered = reading.components.*traits_.offered;
    auto wanted = filtered(offered, [&](const PluginPrompt& prompt) {
      const LockedPlugin& plugin = reading.plugin;
      const Part part{.kind = kind(), .name = prompt.installPath.text()};
      return plugin.whole ? !isAmongKeys(plugin.except, part)
                          : isAmongKeys(plugin.only, part) || (plugin.isIntact() && plugin.only.empty()) ||
                                reading.installed.find(kind(), part.name) != nullptr;
    });
    if (wanted.size() < offered.size() && !reading.plugin.whole && reading.plugin.only.empty()) {
      reading.losses.push_back(countOf(offered.size() - wanted.size(), traits_.noun));
    }
    prefetch(wanted, *reading.package.tree);
    std::erase_if(wanted,
                  [&](const PluginPrompt& prompt) { return isMaterial(*reading.package.tree, prompt); });
    if (kind() == Part::Kind::Rule && !wanted.empty()) {
      warnOfRivalFiles(reading);
    }
    std::vector<Part> parts;
    for (const PluginPrompt& prompt : wanted) {
      Part part{.kind = kind(), .name = prompt.installPath.text()};
      const Part* before = reading.installed.find(kind(), part.name);
      part.disabled = before != nullptr ? before->disabled : agentsWithAllOff(reading.installed);
      part.manual = before != nullptr && before->manual;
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
    const auto& [name, original] = *published.files.begin();
    const ReadPrompt read = readAsClaudes(kind(), name, original);
    const TreeFile file =
        withPathsExplained(renderer, part, read.format.empty() ? original : TreeFile{Blob(read.text)});
    renderer.outputOf(part).forms[PartOutput::plain] = published.source;
    if (!read.fault.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("the {} of {} cannot be read: {}", callOf(part), plugin.id, read.fault),
                  "ask its author to correct it");
    }
    if (const std::string fault = encodingFault(file.content.bytes()); !fault.empty()) {
      renderer.result.warnings.push_back(
          printableLine(fmt::format("{}/{}: {}, so agents may misread it; ask its author to save it as UTF-8",
                                    lockKey(), part.name, fault)));
    }
    for (const std::string& agent : plugin.agents) {
      std::string refusal;
      for (const std::string& tool :
           read.format == folderOf(agent).format ? std::vector<std::string>() : read.lostTools) {
        renderer.unusedKeys[{callOf(part), "tools: " + tool}].push_back(agent);
      }
      if (!renderer.hasPlace(folderOf(agent).folder)) {
        refusal = "it has no place for them";
      } else if (const auto own = ownFileOf(published, read, folderOf(agent))) {
        const std::string place = fileNameOf(plugin, part, folderOf(agent));
        renderer.outputOf(part).forms[agent] =
            renderer.store({{RelativePath::require(RelativePath::require(place).fileName()), *own}});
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
      if (!place || (isOwnFormat && plugin.isIntact()) || folder.holdsBlocks()) {
        continue;
      }
      const std::string file = fileNameOf(plugin, part, folder);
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
    layOutEntries(plugin, part, scope, environment, installation);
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
        (folder.separator == "-" && name == qualifier) || name.starts_with(qualifier + folder.separator);
    name = qualifier.empty() || saysItAlready ? name : qualifier + folder.separator + name;
    const auto slug = folder.file == "%" ? SkillName::shortSlug(name) : std::nullopt;
    return slug ? slug->text() : name;
  }

  /// `qa/run.md` and `qa-run.md` come to one name in a flat folder. The first in order keeps it.
  static std::string uniqueNameIn(const PromptFolder& folder, const LockedPlugin& plugin, const Part& part) {
    const std::string qualifier = qualifierOf(plugin);
    const std::string name = nameIn(folder, part, qualifier);
    const auto lettersOf = [](const std::string& text) {
      return std::ranges::count_if(text.substr(0, text.rfind('.')),
                                   [](unsigned char each) { return std::isalnum(each) != 0; });
    };
    const auto own = lettersOf(part.name);
    const auto takesIt = [&](const Part& other) {
      // Only names of the same letters, with or without the plugin's, need a closer look.
      const auto difference = other.name < part.name ? std::abs(lettersOf(other.name) - own) : -1;
      return (difference == 0 || difference == lettersOf(qualifier + ".")) &&
             equalsIgnoringCase(nameIn(folder, other, qualifier), name);
    };
    return std::ranges::none_of(plugin.partsOf(part.kind), takesIt)
               ? name
               : fmt::format("{:.57}-{:.6}", name, Digest::of(part.name).hex());
  }

  static std::string fileNameOf(const LockedPlugin& plugin, const Part& part, const PromptFolder& folder) {
    const std::string name = uniqueNameIn(folder, plugin, part);
    // A folder must not be named "." or "..".
    return replaceAll(folder.file, "%", folder.file == "%" && !SkillName::parse(name) ? "command" : name);
  }

  static void prefetch(const std::vector<PluginPrompt>& prompts, SourceTree& tree) {
    std::vector<RelativePath> paths = mapped(prompts, &PluginPrompt::sourcePath);
    append(paths, mapped(prompts, &PluginPrompt::geminiTwin));
    std::erase(paths, RelativePath());
    tree.prefetch(paths);
  }

  /// A guide that lies in a folder among the subagents.
  bool isMaterial(SourceTree& tree, const PluginPrompt& prompt) const {
    return kind() == Part::Kind::Subagent && prompt.installPath.depth() > 1 &&
           parseSkillDocument(readPrompt(tree, prompt).content.bytes()).description().empty();
  }

  /// The folder of a subagent that has files of its own there, or the empty path.
  RelativePath ownFolderOf(SourceTree& tree, const PluginPrompt& prompt) const {
    const RelativePath folder = prompt.sourcePath.parent();
    const auto isOwnFile = [&](const SourceEntry& entry) {
      return !entry.name.starts_with('.') && entry.name != "README.md" &&
             entry.kind == SourceEntry::Kind::File &&
             (!entry.name.ends_with(".md") ||
              isMaterial(tree, {prompt.installPath.parent() / entry.name, folder / entry.name}));
    };
    return kind() == Part::Kind::Subagent && prompt.installPath.depth() > 1 &&
                   std::ranges::any_of(tree.list(folder), isOwnFile)
               ? folder
               : RelativePath();
  }

  /// The file that was made for this very agent, unless it has keys with which it would start something.
  std::optional<TreeFile> ownFileOf(const LoadedPart& published, const ReadPrompt& read,
                                    const PromptFolder& folder) const {
    if (folder.format == "gemini" && published.forGemini) {
      return published.forGemini;
    }
    if (read.format != folder.format || !published.outside.empty()) {
      return std::nullopt;
    }
    const auto& [name, file] = *published.files.begin();
    const auto stripped =
        kind() == Part::Kind::Subagent
            ? stripFrontmatter(file, {"hooks", "mcp-servers", "mcpServers", "mcp_servers"}, name.text())
            : std::nullopt;
    return stripped ? std::nullopt : std::optional(file);
  }

  LoadedAs loadedAs() const { return kind() == Part::Kind::Command ? LoadedAs::Command : LoadedAs::Subagent; }

  Digest loadOne(PartLoading& loading, const Part& part, const PluginPrompt& prompt) const {
    const RelativePath& named =
        prompt.sourcePath.text().ends_with(".toml") ? prompt.sourcePath : prompt.installPath;
    LoadedPart published{
        .files = {{RelativePath::require(named.fileName()), readPrompt(*loading.package.tree, prompt)}}};
    if (!prompt.geminiTwin.empty()) {
      published.forGemini = readPrompt(*loading.package.tree, {.sourcePath = prompt.geminiTwin});
    }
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
      published.outside = followOutsidePaths(
          loading, part, published.files,
          prompt.sourcePath.empty() && loading.manifest ? loading.manifest->root : prompt.sourcePath.parent(),
          {}, ownFolderOf(*loading.package.tree, prompt));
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
    const RelativePath name = RelativePath::require(Path(stemOf(part) + ".md").fileName());
    PartOutput& output = renderer.outputOf(part);
    if (kind() == Part::Kind::Command) {
      renderFrontmatterHooks(renderer, part, {{name, part.manual ? forExplicitCalls(file) : file}}, name,
                             folder.folder.project + "/" + stemOf(part) + ".md");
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
    const std::string text = withDefaultOptions(decodeDocument(file.content.bytes()).utf8, renderer);
    const SkillDocument document = parseSkillDocument(text);
    const Conversion converted =
        traits_.convert(folder.format, {.name = uniqueNameIn(folder, renderer.plugin, part),
                                        .plugin = qualifier,
                                        .call = replaceAll(bareNameOf(part), "/", ":"),
                                        .text = text,
                                        .document = document,
                                        .file = part.name,
                                        .mayBeWider = renderer.plugin.widensSubagents});
    if (contains(folder.reserved, converted.listedAs)) {
      return "it has one of that name built in; `--layout plugin` qualifies the name";
    }
    if (!converted.refusal.empty()) {
      return converted.refusal;
    }
    const SkillDocument original =
        parseSkillDocument(renderer.publishedOf(part).files.begin()->second.content.bytes());
    for (const YamlNode& key : original.frontmatter.children) {
      if (!contains(converted.keptKeys, key.key) && key.key != "max_turns") {
        renderer.unusedKeys[{callOf(part), key.key}].push_back(agent);
      }
    }
    if (!converted.remark.empty()) {
      renderer.result.details[part.key()].push_back(
          fmt::format("for {}, {} {}", requireAgent(agent).name, label(part), converted.remark));
    }
    PartOutput& output = renderer.outputOf(part);
    if (folder.holdsBlocks()) {
      output.entries.push_back({agent, part.name, compactJson(converted.text)});
      output.forms[agent] = digestOfEntries(output.entries, agent);
      return {};
    }
    const std::string name =
        folder.file == "%" ? std::string(skillFileName) : fileNameOf(renderer.plugin, part, folder);
    FileTree tree{{RelativePath::require(RelativePath::require(name).fileName()), {Blob(converted.text)}}};
    if (folder.file == "%" && requireAgent(agent).manual == Agent::Manual::Policy) {
      keepToExplicitCalls(tree);
    }
    output.forms[agent] = renderer.store(std::move(tree));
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
