#include <set>

#include "client/agents/loading.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

std::optional<std::string> pluginNameIn(const Path& folder, const std::vector<FolderEntry>& entries) {
  for (const char* place : {".codex-plugin", ".claude-plugin"}) {
    const Json manifest = findNamed(entries, place) == nullptr
                              ? Json()
                              : readSettingsIfSound(Setting{.file = folder / place / "plugin.json"});
    if (const Json& name = memberAt(manifest, {"name"}); name.is_string()) {
      return name.get<std::string>();
    }
  }
  return std::nullopt;
}

SkillFacts readFacts(const Path& file) {
  try {
    return factsOf(parseSkillDocument(readFile(file, limits::skillDocumentBytes.value)));
  } catch (const Error& error) {
    return {.unreadable = error.what()};
  }
}

}  // namespace

SkillFacts factsOf(const SkillDocument& document) {
  SkillFacts facts{.bodyTokens = estimateTokens(document.body), .refusals = loadRefusals(document)};
  const std::string_view text = trim(document.body);
  const std::string_view line = text.substr(0, text.find('\n'));
  facts.firstLine =
      shorten(printableLine(line.substr(std::min(line.find_first_not_of('#'), line.size()))), 100);
  if (!agentsSeeFrontmatter(document)) {
    return facts;
  }
  const YamlNode& keys = document.frontmatter;
  facts.name = printableLine(document.name());
  facts.description = printableLine(document.description());
  facts.whenToUse = printableLine(keys.textAt("when_to_use"));
  facts.forbidsModelCalls = keys.textAt("disable-model-invocation") == "true";
  facts.saysDisabled = keys.textAt("disabled") == "true" || keys.textAt("enabled") == "false";
  if (const YamlNode* triggers = keys.find("triggers")) {
    for (const YamlNode& trigger : triggers->children) {
      facts.triggers.push_back(printableLine(trigger.text));
    }
  }
  return facts;
}

struct SkillWalker::Walk {
  const Agent& agent;
  bool hidden = false;
  std::set<std::string> entered;  ///< Links may loop.
  std::vector<SkillOnDisk> found;
};

std::vector<SkillOnDisk> SkillWalker::skillsIn(const Path& folder, const Agent& agent, bool hidden) {
  const Path real = realPath(folder);
  Walk walk{agent, hidden, {real.string()}, {}};
  visitChildren(walk, folder, real, 1, "");
  return std::move(walk.found);
}

std::vector<SkillOnDisk> SkillWalker::skillsOf(const HostPlugin& plugin) {
  std::vector<SkillOnDisk> found = plugin.contents.onlyListedSkills
                                       ? std::vector<SkillOnDisk>()
                                       : skillsIn(plugin.folder / "skills", {}, false);
  for (const RelativePath& path : plugin.contents.manifest.skills) {
    const Path folder = path.empty() ? plugin.folder : plugin.folder / path.text();
    const auto skill = skillAt(folder, realPath(folder));
    append(found, skill ? std::vector{*skill} : skillsIn(folder, {}, false));
  }
  for (SkillOnDisk& skill : found) {
    skill.plugin = &plugin;
    skill.qualifier = plugin.contents.manifest.name;
  }
  return found;
}

void SkillWalker::visitChildren(Walk& walk, const Path& folder, const Path& real, std::size_t depth,
                                const std::string& qualifier) {
  for (const FolderEntry& entry : entriesOf(real)) {
    if (entry.kind == FileKind::File || (entry.name.starts_with('.') && !walk.hidden)) {
      continue;
    }
    const Path child = folder / entry.name;
    const Path realChild = entry.kind == FileKind::Link ? realPath(real / entry.name) : real / entry.name;
    const std::string plugin =
        walk.agent.namesAfterPlugin ? pluginNameIn(realChild, entriesOf(realChild)).value_or(qualifier) : "";
    auto skill = skillAt(child, realChild);
    if (skill) {
      skill->qualifier = plugin;
      walk.found.push_back(*skill);
    }
    if (depth < walk.agent.depth && (!skill || walk.agent.looksInsideSkills) &&
        walk.entered.insert(realChild.string()).second) {
      visitChildren(walk, child, realChild, depth + 1, plugin);
    }
  }
}

const std::vector<FolderEntry>& SkillWalker::entriesOf(const Path& realFolder) {
  const auto [listing, isNew] = listings_.try_emplace(realFolder.string());
  if (isNew) {
    try {
      listing->second = listFolder(realFolder);
    } catch (const Error&) {
      // An agent finds nothing in a folder that it may not read, or behind a link that loops.
      listing->second.clear();
    }
  }
  return listing->second;
}

std::optional<SkillOnDisk> SkillWalker::skillAt(const Path& folder, const Path& real) {
  const auto& entries = entriesOf(real);
  const FolderEntry* entry =
      findIf(entries, [](const FolderEntry& each) { return each.name == skillFileName; });
  if (entry == nullptr) {
    entry =
        findIf(entries, [](const FolderEntry& each) { return equalsIgnoringCase(each.name, skillFileName); });
  }
  const bool isLink = entry != nullptr && entry->kind == FileKind::Link;
  if (entry == nullptr ||
      (isLink ? statusOfTarget(real / entry->name).kind : entry->kind) != FileKind::File) {
    return std::nullopt;
  }
  const Path realFile = isLink ? realPath(real / entry->name) : real / entry->name;
  const auto [facts, isNew] = facts_.try_emplace(realFile.string());
  if (isNew) {
    facts->second = readFacts(realFile);
  }
  return SkillOnDisk{
      .file = folder / entry->name, .realFile = realFile, .isLink = isLink, .facts = &facts->second};
}

bool policyForbidsImplicitCalls(const Path& skillFolder) {
  try {
    const auto text =
        readFileIfExists(skillFolder / "agents" / "openai.yaml", limits::frontmatterBytes.value);
    const YamlResult parsed = text ? parseYaml(*text) : YamlResult{};
    const YamlNode* policy = parsed.root.find("policy");
    return policy != nullptr && policy->textAt("allow_implicit_invocation") == "false";
  } catch (const Error&) {
    return false;
  }
}

}  // namespace skills
