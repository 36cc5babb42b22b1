#include <fmt/format.h>

#include <set>

#include "client/commands/authoring/scaffold.hpp"
#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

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

/// The plugin that a part with a bare name is made in, if any.
std::optional<Path> pluginAround(const Arguments& arguments, const Environment& environment) {
  const std::string name = arguments.value("NAME").value_or(".");
  const bool isPath = name.starts_with('.') || name.starts_with('~') || contains(name, '/');
  if (arguments.has("plugin") || (isPath && !(name == "." && arguments.has("with")))) {
    return std::nullopt;
  }
  const std::vector<Path> folders = foldersUpToGitRoot(environment.workingFolder);
  const Path* root =
      findIf(folders, [](const Path& each) { return holdsAnyOf(each, pluginManifestPlaces()); });
  return root == nullptr ? std::nullopt : std::optional(*root);
}

void requireFree(const Scaffold& scaffold, const Environment& environment) {
  for (const auto& [path, file] : scaffold.files()) {
    for (const FolderEntry& entry : file.isAmended ? std::vector<FolderEntry>() : listFolder(path.parent())) {
      if (equalsIgnoringCase(entry.name, path.fileName())) {
        throw Error(ExitCode::Refused,
                    fmt::format("{} already exists", environment.display(path.parent() / entry.name)),
                    "edit it, or give `skills init` another name");
      }
    }
  }
}

/// The parts of `--with`. Without a name of their own, they get one that the plugin's first skill lacks.
void addParts(Scaffold& scaffold, const Path& root, const Arguments& arguments) {
  const std::string given = arguments.has("plugin") ? "." : arguments.value("NAME").value_or(".");
  const std::vector<std::string>& kinds = arguments.values("with");
  for (const std::string& kind : std::set(kinds.begin(), kinds.end())) {
    scaffold.addPart(root, kind, given == "." ? "example-" + kind : nameFor(given));
  }
}

ExitCode runInitSkill(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const std::optional<Path> plugin = pluginAround(arguments, environment);
  const Path given = arguments.value("NAME").value_or(".");
  const Path folder = environment.resolve(plugin ? *plugin / "skills" / given : given);
  const Path root = plugin.value_or(folder);
  const bool isSkill = !arguments.has("plugin") && !arguments.has("with");
  if (!arguments.has("plugin") && arguments.has("with") && !plugin) {
    throw Error(ExitCode::Usage, "--with adds parts to a plugin, and none is named",
                "give a bare name inside the plugin's folder, or start one with `skills init --plugin NAME`");
  }
  Scaffold scaffold;
  if (isSkill) {
    scaffold.addSkill(folder, nameFor(folder));
  } else if (!arguments.has("with") || !holdsAnyOf(root, pluginManifestPlaces())) {
    scaffold.addPlugin(root, nameFor(root));
  }
  addParts(scaffold, root, arguments);
  requireFree(scaffold, environment);
  for (const auto& [path, file] : scaffold.files()) {
    if (!session.dryRun) {
      replaceFile(path, file.content);
    }
    if (file.isAmended) {
      presentLine(session.terminal, fmt::format("{} {}", session.dryRun ? "Would add to" : "Added to",
                                                environment.display(path)));
    } else {
      presentCreated(session.terminal, environment.display(path), session.dryRun);
    }
  }
  if (isSkill && nameFor(folder) != folder.fileName()) {
    session.terminal.warn(
        fmt::format("the skill is named {}, as a name holds only a-z, 0-9 and hyphens; some agents want its "
                    "folder named so too",
                    nameFor(folder)));
  }
  if (!session.dryRun) {
    const std::string place = shellQuote(portablePath(root, environment.workingFolder));
    session.terminal.note(fmt::format(
        "Next: edit it, check it with `skills audit {0}`, and try it with `skills add --link {0} -g`.",
        place));
  }
  return ExitCode::Success;
}

}  // namespace

Command initCommand() {
  OptionSpec with = listOption("with", "PART", "Add these parts to the plugin");
  with.choices = Scaffold::partChoices();
  return {
      .name = "init",
      .summary = "Start a new skill or plugin",
      .description =
          "Writes a `SKILL.md` to fill in, named after its folder. Inside a plugin, a bare name goes to its "
          "`skills/`. It never overwrites a file.\n\n"
          "A new plugin is also a marketplace for Claude Code and an extension for Gemini CLI. Inside a "
          "plugin, "
          "`--with` adds parts called NAME in place of a skill.",
      .positionals = {{.name = "NAME",
                       .count = PositionalSpec::Count::Optional,
                       .help = "The folder to make; without it, the current one",
                       .completion = Completion::Folder}},
      .options = {flagOption("plugin", "Make a plugin with a first skill, and a marketplace that offers it"),
                  with, dryRunOption()},
      .examples = {{"skills init release-notes", "Write release-notes/SKILL.md"},
                   {"skills init --plugin docs-kit", "Start a plugin for several skills"},
                   {"skills init --plugin docs-kit --with hook server",
                    "Start one with a hook and an MCP server"},
                   {"skills init review --with command", "Add /review to the plugin around this folder"}},
      .run = runInitSkill};
}

}  // namespace skills
