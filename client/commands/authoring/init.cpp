#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

using NewFiles = std::map<Path, std::string>;

constexpr std::string_view skillTemplate = R"(---
name: {}
description: Say what this skill does, and when an agent should use it.
---

# {}

## When to use it

List the requests that this skill is for, and those that it is not for.

## Steps

1. Tell the agent what to do first.
2. Tell it how to check the result.

## Pitfalls

Name the mistakes that are easy to make here.
)";

/// The name that the Agent Skills specification allows, nearest to the folder's.
std::string nameFor(const Path& folder) {
  constexpr std::size_t longestName = 64;
  const std::string wanted = folder.fileName();
  const auto name = SkillName::slug(replaceAll(replaceAll(wanted, "_", " "), ".", " "));
  if (!name || name->text().size() > longestName) {
    throw Error(
        ExitCode::Usage, fmt::format("`{}` cannot be a skill's name", wanted),
        "give a name of at most 64 lower-case letters, digits and hyphens, as in `skills init my-skill`");
  }
  return name->text();
}

std::string skillTextFor(const std::string& name) {
  return fmt::format(skillTemplate, yamlScalar(name), name);
}

/// A bare plugin.json or marketplace.json could be any program's.
bool holdsAnyOf(const Path& folder, const std::vector<std::string_view>& places) {
  return std::ranges::any_of(places, [&](std::string_view place) {
    return place.starts_with('.') && statusOf(folder / place).exists();
  });
}

/// The plugin that a skill with a bare name is made in, if any.
std::optional<Path> pluginAround(const Arguments& arguments, const Environment& environment) {
  const std::string name = arguments.value("NAME").value_or(".");
  if (arguments.has("plugin") || name.starts_with('.') || name.starts_with('~') || contains(name, '/')) {
    return std::nullopt;
  }
  const std::vector<Path> folders = foldersUpToGitRoot(environment.workingFolder);
  const Path* root =
      findIf(folders, [](const Path& each) { return holdsAnyOf(each, pluginManifestPlaces()); });
  return root == nullptr ? std::nullopt : std::optional(*root);
}

NewFiles pluginFiles(const Path& folder, const std::string& name) {
  const Json manifest = {
      {"name", name}, {"version", "0.1.0"}, {"description", "Say what this plugin is for."}};
  NewFiles files{{folder / pluginManifestPlaces().front(), prettyJson(manifest)}};
  const auto hasMarketplace = [](const Path& each) { return holdsAnyOf(each, marketplaceManifestPlaces()); };
  if (std::ranges::none_of(foldersUpToGitRoot(folder), hasMarketplace)) {
    const Json entry = {{"name", name}, {"source", "./"}};
    files.emplace(folder / marketplaceManifestPlaces().front(),
                  prettyJson({{"name", name},
                              {"description", "Say what this marketplace offers."},
                              {"owner", {{"name", name}}},
                              {"plugins", Json::array({entry})}}));
  }
  // An existing skill or folder of skills becomes the plugin's.
  if (!statusOf(folder / skillFileName).exists() && listFolder(folder / "skills").empty()) {
    files.emplace(folder / "skills" / name / skillFileName, skillTextFor(name));
  }
  return files;
}

void requireFree(const NewFiles& files, const Environment& environment) {
  for (const auto& [path, content] : files) {
    for (const FolderEntry& entry : listFolder(path.parent())) {
      if (equalsIgnoringCase(entry.name, path.fileName())) {
        throw Error(ExitCode::Refused,
                    fmt::format("{} already exists", environment.display(path.parent() / entry.name)),
                    "edit it, or give `skills init` another name");
      }
    }
  }
}

ExitCode runInitSkill(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const std::optional<Path> plugin = pluginAround(arguments, environment);
  const Path given = arguments.value("NAME").value_or(".");
  const Path folder = environment.resolve(plugin ? *plugin / "skills" / given : given);
  const std::string name = nameFor(folder);
  const NewFiles files = arguments.has("plugin") ? pluginFiles(folder, name)
                                                 : NewFiles{{folder / skillFileName, skillTextFor(name)}};
  requireFree(files, environment);
  for (const auto& [path, content] : files) {
    if (!session.dryRun) {
      replaceFile(path, content);
    }
    presentCreated(session.terminal, environment.display(path), session.dryRun);
  }
  if (!arguments.has("plugin") && name != folder.fileName()) {
    session.terminal.warn(
        fmt::format("the skill is named {}, as a name holds only a-z, 0-9 and hyphens; some agents want its "
                    "folder named so too",
                    name));
  }
  if (!session.dryRun) {
    const std::string place = shellQuote(portablePath(plugin.value_or(folder), environment.workingFolder));
    session.terminal.note(fmt::format(
        "Next: edit it, check it with `skills audit {0}`, and try it with `skills add --link {0} -g`.",
        place));
  }
  return ExitCode::Success;
}

}  // namespace

Command initCommand() {
  return {
      .name = "init",
      .summary = "Start a new skill or plugin",
      .description =
          "Writes a `SKILL.md` to fill in, named after its folder. Inside a plugin, a bare name goes to its "
          "`skills/`. It never overwrites a file.",
      .positionals = {{.name = "NAME",
                       .count = PositionalSpec::Count::Optional,
                       .help = "The folder to make; without it, the current one",
                       .completion = Completion::Folder}},
      .options = {flagOption("plugin", "Make a plugin with a first skill, and a marketplace that offers it"),
                  dryRunOption()},
      .examples = {{"skills init release-notes", "Write release-notes/SKILL.md"},
                   {"skills init --plugin docs-kit", "Start a plugin for several skills"}},
      .run = runInitSkill};
}

}  // namespace skills
