#include "client/audit/audit.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "client/commands/authoring/trial.hpp"
#include "client/commands/command.hpp"
#include "client/parts/part_kind.hpp"
#include "client/present/reports.hpp"
#include "client/present/user_session.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

AuditOptions optionsOf(const Arguments& arguments, const Environment& environment) {
  AuditOptions options{.siblings = arguments.has("family"),
                       .listClaims = arguments.has("claims"),
                       .requireChangelog = arguments.has("require-changelog"),
                       .external = arguments.has("external")};
  for (const std::string& agent : arguments.values("agent")) {
    if (agent != "*") {
      requireAgent(agent);
    }
  }
  options.tryPlugin = [&](SourceTree& tree, const Plugin& plugin) {
    return tryAdding(tree, plugin, arguments.values("agent"), environment);
  };
  for (const std::string& root : arguments.values("skills-root")) {
    if (statusOfTarget(options.skillsRoots.emplace_back(environment.resolve(root))).kind !=
        FileKind::Folder) {
      throw Error(ExitCode::Usage, fmt::format("--skills-root: there is no folder {}", root),
                  "name the folder that holds the related skills");
    }
  }
  const std::string ignored = join(arguments.values("ignore"), ",");
  for (const std::string_view word :
       ignored.empty() ? std::vector<std::string_view>() : split(ignored, ',')) {
    const std::span<const Check> checks = allChecks();
    const Check* check =
        findIf(checks, [&](const Check& each) { return equalsIgnoringCase(each.id, trim(word)); });
    if (check == nullptr) {
      throw Error(ExitCode::Usage, fmt::format("--ignore: there is no check `{}`", word),
                  "give ids as the report shows them, as in --ignore C3,B4");
    }
    options.ignored.emplace(check->id);
  }
  return options;
}

/// Tells the audit what the project around `path` has installed.
void addInstalled(UserSession& session, const Path& path, AuditOptions& options) {
  Environment there = session.environment;
  there.workingFolder = there.resolve(path);
  const std::optional<Scope> project =
      statusOfTarget(there.workingFolder).kind == FileKind::Folder ? findProjectScope(there) : std::nullopt;
  if (!project || !statusOf(project->root / lockFileName).exists()) {
    return;
  }
  Workspace workspace(session, *project, Installer::Access::Read, Workspace::Conflicts::Accept);
  for (const LockedPlugin& plugin : workspace.plugins()) {
    for (const Part& part : plugin.owner == Owner::OtherTool ? std::vector<Part>() : plugin.parts) {
      for (const PlaceReport& place : workspace.inspect(plugin, part)) {
        const Path real = realPath(place.path);
        options.installed[real] = plugin.id;
        if (place.state != PlaceReport::State::Intact) {
          continue;
        }
        options.copies[real] = keyOf(part);
        for (const Part& skill : part.isPluginFolder() ? plugin.skills() : std::span<const Part>()) {
          if (skill.path.isWithin(part.path)) {
            options.copies[realPath(real / skill.path.relativeTo(part.path).text())] = keyOf(skill);
          }
        }
      }
    }
  }
}

ExitCode runAudit(UserSession& session, const Arguments& arguments) {
  const std::string format =
      arguments.value("format").value_or(session.terminal.wantsJson() ? "json" : "text");
  if (session.terminal.wantsJson() && format != "json") {
    throw Error(ExitCode::Usage, fmt::format("--json contradicts --format {}", format),
                "leave out one of them");
  }
  std::vector<Path> paths(arguments.values("PATH").begin(), arguments.values("PATH").end());
  if (paths.empty()) {
    paths.emplace_back(".");
  }
  AuditOptions options = optionsOf(arguments, session.environment);
  if (paths.size() == 1) {
    addInstalled(session, paths.front(), options);
  }
  const std::vector<SkillAudit> audits = auditPaths(paths, options, session.environment, session.spool);
  const bool passed = countFindings(audits, FindingLevel::Error) == 0 &&
                      (!arguments.has("strict") || countFindings(audits, FindingLevel::Warning) == 0);
  if (format == "json") {
    presentAuditAsJson(session.terminal, audits);
  } else if (format == "sarif") {
    presentAuditAsSarif(session.terminal, audits, session.environment.workingFolder, SKILLS_VERSION);
  } else {
    presentAudit(session.terminal, session.environment, audits, options, session.verbose, passed);
  }
  return passed ? ExitCode::Success : ExitCode::Failed;
}

}  // namespace

Command auditCommand() {
  OptionSpec format = valueOption("format", "FORMAT", "How to print the findings");
  format.choices = {"text", "json", "sarif"};
  OptionSpec agent = agentOption();
  agent.help = "Show what these agents would get of a plugin";
  return {
      .name = "audit",
      .summary = "Check the quality and the risks of skills and plugins",
      .description =
          "Checks each skill's frontmatter, files, length and claims, and scans it for hidden "
          "text and dangerous commands. A plugin is read as `add` reads it, and held to its agents' own "
          "rules and to its git tags. The report says what each agent would get. "
          "It only reads, and never runs a skill's code.\n\n"
          "The exit code is 0 with no error, 1 with an error (or a warning under `--strict`), and 2 for a "
          "bad command line.",
      .positionals = {anyNumberOf("PATH", "A skill, a plugin or a repository; by default the working folder",
                                  Completion::Path)},
      .options = {flagOption("strict", "Fail on warnings too"),
                  flagOption("family", "Check that links between related skills run both ways"),
                  repeatable(valueOption("skills-root", "DIR",
                                         "Also look for related skills here; may be repeated",
                                         Completion::Folder)),
                  repeatable(valueOption("ignore", "IDS", "Turn off these checks, such as C3,B4")), agent,
                  flagOption("verbose", "List the infos too, and what agents get of every plugin"),
                  flagOption("claims", "List each claim that can go stale"),
                  flagOption("require-changelog", "Make a missing CHANGELOG.md an error"),
                  flagOption("external",
                             "Also run the validators of the specification, Claude Code and Hermes"),
                  format, jsonOption()},
      .examples = {{"skills audit skills/pdf", "Audit one skill"},
                   {"skills audit --strict --family", "Audit every skill below this folder for a release"},
                   {"skills audit --format sarif", "Write the findings for a code-scanning service"}},
      .run = runAudit};
}

}  // namespace skills
