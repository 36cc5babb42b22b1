#include "client/parts/files.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/server.hpp"
#include "client/parts/skill.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

enum class Showing { On, Manual, Off };

/// The agent has no switch for one skill of a plugin, so the skill's file must say it.
Showing showingOf(const LockedPlugin& plugin, const Part& skill) {
  for (const std::string& agent : plugin.agents) {
    const bool isOffAlone = contains(skill.disabled, agent) && plugin.files() != nullptr &&
                            !contains(plugin.files()->disabled, agent);
    if (loadsIntact(plugin, agent) && (!contains(skill.agents, agent) || isOffAlone)) {
      return Showing::Off;
    }
  }
  return skill.manual ? Showing::Manual : Showing::On;
}

/// Only a skill's SKILL.md goes, as others may use its files.
void showChosenSkills(FileTree& files, const LockedPlugin& plugin, const RelativePath& root) {
  std::erase_if(files, [&](auto& file) {
    if (!equalsIgnoringCase(file.first.fileName(), skillFileName)) {
      return false;
    }
    const RelativePath folder = root / file.first.parent();
    const auto skills = plugin.skills();
    const Part* skill = findIf(skills, [&](const Part& each) { return each.path == folder; });
    return skill != nullptr ? showingOf(plugin, *skill) == Showing::Off
                            : !plugin.whole && std::ranges::none_of(skills, [&](const Part& each) {
                                return folder.isWithin(each.path);
                              });
  });
  for (const Part& skill : plugin.skills()) {
    if (!skill.path.isWithin(root) || showingOf(plugin, skill) != Showing::Manual) {
      continue;
    }
    if (const auto file = files.find(skill.path.relativeTo(root) / skillFileName); file != files.end()) {
      file->second.content = Blob(withFrontmatterKey(decodeText(file->second.content.bytes()).utf8,
                                                     "disable-model-invocation", "true"));
    }
  }
}

/// Consent is each machine's own, so what it brings must not travel in a commit.
void keepOutOfGit(FileTree& files, const SplitPlugin& split, const LockedPlugin& plugin) {
  std::vector<std::string> lines;
  for (const auto& entry : split.running) {
    if (const std::string& path = entry.first.text(); !split.quiet.contains(entry.first)) {
      addOnce(lines, "/" + (lowerAscii(path).starts_with("bin/") ? path.substr(0, 4) : path));
    }
  }
  if (!plugin.servers().empty()) {
    lines.emplace_back("/.mcp.json");
  }
  if (!lines.empty()) {
    TreeFile& file = files[RelativePath::require(".gitignore")];
    file.content =
        Blob(fmt::format("{}{}# Each user agrees to these with `skills install`.\n{}\n", file.content.bytes(),
                         file.content.size() == 0 ? "" : "\n", join(lines, "\n")));
  }
}

Json agreedServersOf(const LockedPlugin& plugin) {
  Json servers = Json::object();
  for (const Part& server : plugin.servers()) {
    if (server.approved && looseAgents(plugin, server.agents) != server.agents) {
      servers[server.name] =
          Json::parse(replaceReferences(server.definition, [](const VariableReference& each) {
            return each.isFolder() ? "${CLAUDE_" + each.name + "}" : each.text;
          }));
    }
  }
  return servers;
}

void fillIntact(const LockedPlugin& plugin, Part& part, const SplitPlugin& split, FileStore& files) {
  const auto store = [&](FileTree tree) {
    showChosenSkills(tree, plugin, part.path);
    keepOutOfGit(tree, split, plugin);
    return files.add(std::move(tree));
  };
  part.digest = store(split.quiet);
  part.agreedDigest.reset();
  if (consentOf(plugin).empty()) {
    return;
  }
  FileTree agreed = plugin.runsHooks() ? split.running : FileTree();
  agreed.insert(split.quiet.begin(), split.quiet.end());
  if (const Json servers = agreedServersOf(plugin); !servers.empty()) {
    agreed[RelativePath::require(".mcp.json")] = {Blob(prettyJson({{"mcpServers", servers}}))};
  }
  part.agreedDigest = store(std::move(agreed));
}

FileTree gatherAs(const std::string& name, SourceTree& tree, Plugin manifest,
                  std::vector<std::string>& warnings) {
  manifest.manifest.name = name;
  return gatherPlugin(tree, manifest, warnings);
}

FileTree takeShared(const Part& part, SourceTree& tree, const std::optional<Plugin>& manifest,
                    std::vector<std::string>& warnings) {
  FileTree files;
  for (const RelativePath& path : part.paths) {
    if (manifest && path == manifest->root) {
      files.merge(gatherAs(part.name, tree, *manifest, warnings));
    } else if (const ResolvedPath target = resolveLinks(tree, path); target.isFile()) {
      files.emplace(path.relativeTo(part.path), tree.read(target.path));
    } else {
      CollectedFolder folder = collectFolder(tree, path);
      append(warnings, folder.warnings);
      for (auto& [inner, file] : folder.files) {
        files.emplace(path.relativeTo(part.path) / inner, std::move(file));
      }
    }
  }
  return files;
}

/// Whether a loose part, or a hook outside the intact folder, points at the shared folder.
bool isShared(const LockedPlugin& plugin) {
  const auto isPlaced = [](const auto& path) { return !path.second.empty(); };
  const std::vector<std::string> hooked = plugin.isIntact() && plugin.wantsHooks && plugin.hooks() != nullptr
                                              ? hookParts().agentsOf(plugin, *plugin.hooks())
                                              : std::vector<std::string>();
  return !looseAgents(plugin, hooked).empty() || std::ranges::any_of(plugin.parts, [&](const Part& part) {
    return std::ranges::any_of(part.outside, isPlaced) &&
           !looseAgents(plugin, kindOf(part).agentsOf(plugin, part)).empty();
  });
}

class Files : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Files; }
  std::string label(const Part& part) const override { return "plugin folder " + part.name; }
  const char* lockKey() const override { return "files"; }

  std::vector<std::string> agentsOf(const LockedPlugin& plugin, const Part& /*part*/) const override {
    return filtered(plugin.agents, [&](const std::string& agent) { return loadsIntact(plugin, agent); });
  }

  Json toLock(const LockedPlugin& plugin, const Part& part) const override {
    Json json = {{"path", part.path.text()}, {"digest", part.digest.value_or(Digest()).text()}};
    if (part.sourceDigest) {
      json["sourceDigest"] = part.sourceDigest->text();
    }
    setUnlessEmpty(json, "only", mapped(part.paths, &RelativePath::text));
    writeSharedMembers(json, plugin, part);
    return json;
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    if (!SkillName::parse(name)) {
      json.fail("is not a folder's name");
    }
    Part part{.kind = kind(),
              .name = name,
              .digest = readDigest(json.at("digest")),
              .path = readPath(json.stringOr("path"), json),
              .sourceDigest = readDigestAt(json, "sourceDigest")};
    for (const std::string& path : json.stringsAt("only")) {
      if (!part.paths.emplace_back(readPath(path, json)).isWithin(part.path)) {
        json.fail("takes a path from outside the plugin");
      }
    }
    return withSharedMembers(std::move(part), json);
  }

  std::vector<Part> read(PartReading& reading) const override {
    if (!reading.published && reading.sharedPaths.empty()) {
      return {};
    }
    Part part{.kind = kind(),
              .name = filesNameOf(reading),
              .path = reading.manifest ? reading.manifest->root : RelativePath(),
              .sourceDigest = reading.published};
    if (reading.published) {
      // It is filled in once all parts are known.
      part.disabled =
          reading.installed.files() == nullptr ? part.disabled : reading.installed.files()->disabled;
      return {part};
    }
    for (const RelativePath& path : reading.sharedPaths) {
      if (std::ranges::none_of(part.paths, [&](const RelativePath& taken) { return path.isWithin(taken); })) {
        part.paths.push_back(path);
      }
    }
    part.digest =
        reading.files.add(takeShared(part, *reading.package.tree, reading.manifest, reading.warnings));
    return {part};
  }

  void restore(const LockedPlugin& plugin, const Package& package, FileStore& files) const override {
    if (plugin.isIntact()) {
      LockedPlugin copy = plugin;
      buildIntact(copy, gatherAgain(plugin, package), files);
      return;
    }
    std::vector<std::string> warnings;
    files.add(takeShared(*plugin.files(), *package.tree, pluginOf(package), warnings));
  }

  void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    Placement placement{.name = label(part), .digest = part.agreedDigest ? part.agreedDigest : part.digest};
    if (plugin.link && plugin.isIntact()) {
      placement.digest.reset();
      placement.liveFolder = environment.resolve(Path(plugin.source.location) / part.path.text());
    }
    for (const std::string& agent : agentsOf(plugin, part)) {
      placement.path = requireDestination(agent, scope, environment) / part.name;
      installation.placements.push_back(placement);
      if (auto setting = contains(part.disabled, agent) ? pluginOffSwitch(part, agent, scope, environment)
                                                        : std::nullopt) {
        installation.settings.push_back(std::move(*setting));
      }
    }
    if (isShared(plugin)) {
      placement.name = "shared files";
      placement.path = scope.root / sharedFolderOf(part.name);
      installation.placements.push_back(placement);
    }
  }
};

}  // namespace

std::string filesNameOf(const PartReading& reading) {
  const std::string& name = reading.manifest                    ? reading.manifest->manifest.name
                            : reading.plugin.source.kind->local ? reading.package.release.name
                                                                : reading.plugin.name;
  const auto slug = SkillName::slug(name);
  return !slug ? "plugin" : equalsIgnoringCase(slug->text(), name) ? name : slug->text();
}

std::string sharedFolderOf(const std::string& name) {
  return ".agents/packages/" + name;
}

void readIntact(PartReading& reading) {
  FileTree files = gatherAs(filesNameOf(reading), *reading.package.tree, reading.manifest.value_or(Plugin()),
                            reading.warnings);
  reading.split = splitPlugin(files);
  reading.published = reading.files.add(std::move(files));
  append(reading.warnings, reading.split.warnings);
}

std::string skillChoicesOf(const LockedPlugin& plugin) {
  std::string text = fmt::format("{} {}", plugin.whole, plugin.servers().empty());
  for (const Part& skill : plugin.skills()) {
    text += fmt::format("\n{} {}", skill.path.text(), static_cast<int>(showingOf(plugin, skill)));
  }
  return text;
}

FileTree gatherAgain(const LockedPlugin& plugin, const Package& package) {
  std::vector<std::string> warnings;
  return gatherAs(plugin.files()->name, *package.tree,
                  pluginOf(package, &plugin).value_or(Plugin{.root = plugin.files()->path}), warnings);
}

void buildIntact(LockedPlugin& plugin, const FileTree& published, FileStore& files) {
  const SplitPlugin split = splitPlugin(published);
  const Digest digest = files.add(published);
  const auto isAsAgreed = [&](const Part& part) {
    return !part.approved || plugin.link ||
           (part.isHooks() ? part.definition == hooksDefinitionOf(split)
                           : part.digest.value_or(digest) == digest);
  };
  if (!std::ranges::all_of(plugin.parts, isAsAgreed)) {
    throw Error(
        ExitCode::Unverified, fmt::format("{} would run something else than its lock says", plugin.id),
        fmt::format("the lock or the source was altered; if that is meant, `skills update {}` pins it anew",
                    shellQuote(plugin.id)));
  }
  fillIntact(plugin, plugin.parts.back(), split, files);
}

const PartKind& fileParts() {
  static const Files kind;
  return kind;
}

}  // namespace skills
