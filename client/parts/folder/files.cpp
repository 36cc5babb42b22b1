#include "client/parts/folder/files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/folder/unused_folders.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/hooks/triggers.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/prompts/foreign_prompts.hpp"
#include "client/parts/servers/server.hpp"
#include "client/parts/skills/skill.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view personalHeading = "# Each user agrees to these with `skills install`.";

/// Consent is each machine's own, so what it brings must not travel in a commit.
void keepOutOfGit(FileTree& files, const FileTree& personal, const LockedPlugin& plugin) {
  std::vector<std::string> lines;
  for (const auto& entry : personal) {
    const std::string& path = entry.first.text();
    const std::string folder = path.substr(0, path.find('/') + 1);
    addOnce(lines, "/" + (lowerAscii(folder).ends_with("bin/") ? folder : path));
  }
  if (!plugin.servers().empty()) {
    lines.emplace_back("/.mcp.json");
  }
  if (!lines.empty()) {
    TreeFile& file = files[RelativePath::require(".gitignore")];
    file.content =
        Blob(fmt::format("{}{}{}\n{}\n", file.content.bytes(), file.content.size() == 0 ? "" : "\n",
                         personalHeading, join(lines, "\n")));
  }
}

/// A link shows the working copy as it is, so all that it runs needs consent. Until then it is a copy.
bool mayBeLive(const Renderer& renderer) {
  const auto& outputs = renderer.result.outputs.parts;
  const auto isAgreed = [](const auto& part) { return part.second.isAgreed(); };
  const auto awaits = [](const auto& part) { return part.second.runnable && !part.second.isAgreed(); };
  return renderer.plugin.link && std::ranges::none_of(outputs, awaits) &&
         std::ranges::all_of(findRunningFiles(renderer.files.whole, LoadedAs::SkillOrPlugin),
                             [&](const RunningFile& file) {
                               return file.isHook && file.path.text() != claudeManifestPath
                                          ? renderer.runsHooks
                                          : std::ranges::any_of(outputs, isAgreed);
                             });
}

bool isProgramFile(const FileTree::value_type& file) {
  return isProgram(file.first);
}

/// What the parts of other agents name of the plugin. A hook may use any file.
FileTree sharedFilesOf(const Renderer& renderer, FileTree files) {
  const LockedPlugin& plugin = renderer.plugin;
  showChosenSkills(files, plugin);
  if (plugin.wantsHooks && !renderer.files.split.hooks.empty()) {
    std::ranges::copy_if(renderer.files.split.running, std::inserter(files, files.end()), isProgramFile);
    return files;
  }
  std::set<RelativePath> needed;
  for (const Part& part : plugin.parts) {
    if (!renderer.files.parts.contains(part.key())) {
      return files;
    }
    for (const OutsidePath& path : renderer.publishedOf(part).outside) {
      if (path.target) {
        needed.insert(path.needed);
      }
    }
  }
  std::erase_if(files, [&](const auto& file) {
    return std::ranges::none_of(needed, [&](const RelativePath& path) { return file.first.isWithin(path); });
  });
  return files;
}

/// The plain form is the same on every machine, so that it can be committed.
void renderIntact(Renderer& renderer, const Part& part) {
  const LockedPlugin& plugin = renderer.plugin;
  const SplitPlugin& split = renderer.files.split;
  const std::string site = projectSiteOf(part.name);
  const RunningHalf running = runningHalfOf(renderer, site);
  FileTree quiet = split.quiet;
  if (const auto folders = leaveOutUnusedFolders(renderer, quiet); !folders.empty()) {
    renderer.result.details[part.key()].push_back(
        printableLine("leaves out what no part uses of " + join(folders, ", ")));
  }
  quiet = withoutNestedTriggers(renderer, quiet);
  FileTree unshared = running.personal;
  std::erase_if(unshared, [&](const auto& file) { return split.quiet.contains(file.first); });
  const auto finished = [&](FileTree tree) {
    showChosenSkills(tree, plugin);
    putPromptsInClaudesForm(tree, plugin, renderer.files);
    showChosenPrompts(tree, plugin, renderer.files);
    if (const auto paths = setAsideUndeclared(tree, part.path, plugin); !paths.empty()) {
      addOnce(renderer.result.details[part.key()], describeSetAside(paths));
    }
    keepOutOfGit(tree, unshared, plugin);
    return tree;
  };
  FileTree plain = quiet;
  plain.insert(running.guarded.begin(), running.guarded.end());
  if (renderer.guardsHooks() && !split.hooks.empty()) {
    const Json frontmatter = Json::parse(split.hooks).value("frontmatter", Json::object());
    for (const auto& [path, taken] : frontmatter.items()) {
      TreeFile& file = plain.at(RelativePath::require(path));
      file = withGuardedHooks(renderer, file, taken.value("hooks", Json()), site, path + "/");
    }
  }
  FileTree agreed = renderer.runsHooks ? running.personal : FileTree();
  if (const Json servers = hostedServersOf(renderer, site); !servers.empty()) {
    agreed[RelativePath::require(".mcp.json")] = {Blob(prettyJson({{"mcpServers", servers}}))};
  }
  PartOutput& output = renderer.outputOf(part);
  if (!agreed.empty()) {
    output.personalFiles = mapped(agreed, [](const auto& file) { return file.first.text(); });
    agreed.insert(plain.begin(), plain.end());
    output.agreedForm = renderer.store(finished(std::move(agreed)));
  }
  output.forms[PartOutput::plain] = renderer.store(finished(std::move(plain)));

  output.servesAll = renderer.hasOneFolder;
  if (!looseAgents(plugin, plugin.agents).empty()) {
    const Digest digest = renderer.store(sharedFilesOf(renderer, quiet));
    if (output.agreedForm || digest != output.installedForm()) {
      output.forms[PartOutput::shared] = digest;
    }
  }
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

void noteUnchosenPrompts(PartLoading& loading) {
  const LockedPlugin& plugin = loading.plugin;
  for (const auto& [kind, prompts] : {std::pair{Part::Kind::Command, &loading.components.commands},
                                      {Part::Kind::Subagent, &loading.components.subagents}}) {
    for (const PluginPrompt& prompt : *prompts) {
      const Part part{.kind = kind, .name = prompt.installPath.text()};
      if ((!plugin.only.empty() || isAmongKeys(plugin.except, part)) &&
          plugin.find(kind, part.name) == nullptr) {
        loading.files.unchosen.emplace_back(
            part, prompt.sourcePath.empty() ? RelativePath()
                                            : prompt.sourcePath.relativeTo(loading.manifest.value().root));
      }
    }
  }
}

class Files : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Files; }
  std::string label(const Part& part) const override { return "plugin folder " + part.name; }
  std::string folderLabel(const Part& part) const override { return part.name; }
  const char* lockKey() const override { return "files"; }

  std::vector<std::string> agentsOf(const LockedPlugin& plugin, const Part& /*part*/) const override {
    return filtered(plugin.agents, [&](const std::string& agent) { return loadsIntact(plugin, agent); });
  }

  Json toLock(const LockedPlugin& /*plugin*/, const Part& part) const override {
    Json json = {{"path", part.path.text()}};
    setIfKnown(json, "digest", part.source);
    setUnlessEmpty(json, "only", mapped(part.paths, &RelativePath::text));
    setUnlessEmpty(json, "disabled", part.disabled);
    return json;
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    if (!SkillName::parse(name)) {
      json.fail("is not a folder's name");
    }
    Part part{.kind = kind(),
              .name = name,
              .source = readDigest(json.at("digest")),
              .disabled = json.stringsAt("disabled"),
              .path = readPath(json.stringOr("path"), json)};
    for (const std::string& path : json.stringsAt("only")) {
      if (!part.paths.emplace_back(readPath(path, json)).isWithin(part.path)) {
        json.fail("takes a path from outside the plugin");
      }
    }
    return part;
  }

  std::vector<Part> read(PartReading& reading) const override {
    if (!reading.plugin.isIntact() && reading.sharedPaths.empty()) {
      return {};
    }
    Part part{.kind = kind(),
              .name = reading.files.name,
              .path = reading.manifest ? reading.manifest->root : RelativePath()};
    if (!reading.plugin.isIntact()) {
      for (const RelativePath& path : reading.sharedPaths) {
        if (std::ranges::none_of(part.paths,
                                 [&](const RelativePath& taken) { return path.isWithin(taken); })) {
          part.paths.push_back(path);
        }
      }
    } else if (const Part* before = reading.installed.files()) {
      part.disabled = before->disabled;
    }
    part.source = loadOne(reading, part);
    return {part};
  }

  void load(PartLoading& loading) const override {
    if (const Part& part = *loading.plugin.files(); part.name == loading.files.name) {
      loadOne(loading, part);
    }
  }

  void render(Renderer& renderer, const Part& part) const override {
    const LockedPlugin& plugin = renderer.plugin;
    if (!plugin.isIntact()) {
      renderer.outputOf(part).forms[PartOutput::plain] =
          renderer.store(withoutNestedTriggers(renderer, renderer.publishedOf(part).files));
      return;
    }
    renderIntact(renderer, part);
    renderer.outputOf(part).isLive = mayBeLive(renderer);
    for (const std::string& agent : looseAgents(plugin, plugin.agents)) {
      for (const std::string& other : renderer.files.otherParts) {
        if (other != "hooks" && other != "options") {
          renderer.result.omissions.push_back({agent, other, "only Claude Code takes them"});
        }
      }
    }
  }

  bool isUsed(const LockedPlugin& plugin, const Part& /*part*/) const override {
    return plugin.isIntact() || std::ranges::any_of(plugin.parts, [&](const Part& part) {
             return plugin.outputOf(part).usesSharedFolder;
           });
  }

  void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    const PartOutput& output = plugin.outputOf(part);
    Placement placement{
        .name = label(part), .digest = output.installedForm(), .loadedAs = LoadedAs::SkillOrPlugin};
    if (plugin.link && output.isLive) {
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
    if (isShared(plugin) && !output.servesAll) {
      placement.name = sharedFolderLabel;
      placement.path = scope.root / sharedFolderOf(part.name);
      placement.loadedAs = placement.digest ? LoadedAs::Folder : LoadedAs::Nothing;
      if (placement.digest && output.form(PartOutput::shared)) {
        placement.digest = output.form(PartOutput::shared);
      }
      installation.placements.push_back(placement);
    }
  }

 private:
  static Digest loadOne(PartLoading& loading, const Part& part) {
    if (loading.plugin.isIntact()) {
      noteUnchosenPrompts(loading);
    }
    FileTree files = loading.plugin.isIntact()
                         ? loading.files.whole
                         : takeShared(part, *loading.package.tree, loading.manifest, loading.warnings);
    const Digest source = treeDigest(files);
    loading.files.parts[part.key()] = {std::move(files), source};
    return source;
  }
};

}  // namespace

std::string filesNameOf(const PartLoading& loading) {
  const Source& source = loading.plugin.source;
  const std::string& name = loading.manifest           ? loading.manifest->name()
                            : source.kind->local       ? loading.package.release.name
                            : source.kind->hasVersions ? source.location
                                                       : loading.plugin.name;
  const auto slug = SkillName::slug(name);
  return !slug ? "plugin" : equalsIgnoringCase(slug->text(), name) ? name : slug->text();
}

std::string sharedFolderOf(const std::string& name) {
  return ".agents/packages/" + name;
}

std::string projectSiteOf(const std::string& folder) {
  return requireAgent("claude-code").projectFolder + "/" + folder;
}

std::vector<RelativePath> personalPathsIn(const Path& folder) {
  const Path file = folder / ".gitignore";
  const std::string text = kindIfReachable(file) == FileKind::File ? readFile(file) : "";
  std::vector<RelativePath> paths;
  for (std::string_view line :
       splitLines(std::string_view(text).substr(std::min(text.size(), text.find(personalHeading))))) {
    line = trim(line);
    const auto path = line.starts_with('/')
                          ? RelativePath::parse(line.substr(1, line.size() - (line.ends_with('/') ? 2 : 1)))
                          : std::nullopt;
    if (path && !path->empty() && statusOf(folder / path->text()).exists()) {
      paths.push_back(*path);
    }
  }
  return paths;
}

bool mayShareOneFolder(const PluginFiles& files, const LockedPlugin& plugin, const Scope& scope) {
  // There, a plugin's programs come only with consent to its hooks, and behind the launcher.
  return plugin.isIntact() && scope.isProject() && !plugin.link &&
         looseAgents(plugin, plugin.agents) != plugin.agents &&
         std::ranges::none_of(files.split.running, isProgramFile);
}

bool isShared(const LockedPlugin& plugin) {
  return std::ranges::any_of(plugin.parts, [&](const Part& part) {
    const bool pointsThere =
        part.isHooks() ? plugin.isIntact() && plugin.wantsHooks : plugin.outputOf(part).usesSharedFolder;
    return pointsThere && !looseAgents(plugin, kindOf(part).agentsOf(plugin, part)).empty();
  });
}

void loadIntact(PartLoading& loading) {
  PluginFiles& files = loading.files;
  files.whole =
      gatherAs(files.name, *loading.package.tree, loading.manifest.value_or(Plugin()), loading.warnings);
  files.wholeDigest = treeDigest(files.whole);
  files.split = splitPlugin(files.whole);
  append(loading.warnings, files.split.warnings);
}

const PartKind& fileParts() {
  static const Files kind;
  return kind;
}

}  // namespace skills
