#include "client/commands/command.hpp"
#include "client/doctor/doctor.hpp"
#include "client/installer/installer.hpp"
#include "client/present/reports.hpp"
#include "client/present/user_session.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

ExitCode runList(UserSession& session, const Arguments& arguments) {
  const std::string model = modelOf(arguments);
  if (arguments.has("everywhere")) {
    if (arguments.has("global") || arguments.has("dir") || arguments.has("agent") || arguments.has("tree") ||
        arguments.has("format")) {
      throw Error(ExitCode::Usage,
                  "--everywhere lists all scopes in one way, so it takes only --json and --offline",
                  "leave out the other options");
    }
    return presentMachineSurvey(session.terminal, surveyMachine(session));
  }
  if (arguments.value("format") == "cyclonedx") {
    if (arguments.has("agent") || arguments.has("tree")) {
      throw Error(ExitCode::Usage,
                  "a bill of materials covers the whole scope, so it takes no -a and no --tree",
                  "leave one out");
    }
    Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
    presentBillOfMaterials(session.terminal, workspace, SKILLS_VERSION);
    return ExitCode::Success;
  }
  if (arguments.has("agent")) {
    if (arguments.has("tree") || arguments.has("dir")) {
      throw Error(ExitCode::Usage, "-a shows what an agent loads, which takes no --tree and no --dir",
                  "leave one out");
    }
    return presentAgentViews(session, arguments.values("agent"), model, arguments.has("global"));
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  presentInventory(session.terminal, workspace, arguments.has("tree"));
  return ExitCode::Success;
}

ExitCode runDiff(UserSession& session, const Arguments& arguments) {
  const auto revision = arguments.value("from");
  const bool wantsMarkdown = arguments.value("format") == "markdown";
  if (revision ? arguments.has("upstream") || arguments.has("dir") || (wantsMarkdown && arguments.has("json"))
               : wantsMarkdown) {
    throw Error(ExitCode::Usage,
                revision ? "--from compares two locks in one format, so it takes no --upstream, no --dir, "
                           "and not both --format and --json"
                         : "--format markdown describes a change of the lock",
                revision ? "leave one out" : "name the earlier lock, as in `--from HEAD`");
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  const std::vector<std::string>& names = arguments.values("NAME");
  if (revision) {
    return presentLockChanges(session.terminal, *revision, compareWithRevision(workspace, *revision, names),
                              wantsMarkdown ? ReviewFormat::Markdown : ReviewFormat::Text);
  }
  const std::vector<Named> selected = names.empty() ? allPlugins(workspace) : requireNamed(workspace, names);
  const bool upstream = arguments.has("upstream");
  presentDifferences(session.terminal,
                     upstream ? findUpstreamChanges(workspace, selected) : findEdits(workspace, selected),
                     upstream ? "An update would change nothing." : "Nothing was edited.");
  return ExitCode::Success;
}

ExitCode runVerify(UserSession& session, const Arguments& arguments) {
  const std::vector<Scope> scopes = scopesOf(arguments, session);
  Verification all;
  std::vector<Error> failures = forEachScope(arguments, session, scopes, [&](const Scope& scope) {
    Workspace workspace(session, scope, Installer::Access::Read);
    Verification one = verify(workspace);
    for (Mismatch& each : one.mismatches) {
      if (each.path.empty() && arguments.has("recursive")) {
        each.message = session.environment.display(scope.root / manifestFileName) + ": " + each.message;
      }
    }
    all.skills += one.skills;
    append(all.mismatches, one.mismatches);
    append(all.notes, one.notes);
  });
  return presentVerification(session, scopes.front(), all, std::move(failures));
}

ExitCode runInfo(UserSession& session, const Arguments& arguments) {
  Source source = parseSource(arguments.required("NAME"), session.environment);
  append(source.skills, arguments.values("skill"));
  const PluginPreview preview = previewPlugin(session, source, arguments.value("plugin").value_or(""));
  presentPreview(session.terminal, preview, forecastLists(preview, session.environment),
                 arguments.has("all"));
  return ExitCode::Success;
}

}  // namespace

Command listCommand() {
  OptionSpec format = valueOption("format", "FORMAT", "Print a listing, or a bill of materials");
  format.choices = {"text", "cyclonedx"};
  OptionSpec agent = agentOption();
  agent.help = "Show what these agents will really load, from both scopes, with the context cost";
  return {.name = "list",
          .aliases = {"ls"},
          .summary = "Show what is installed",
          .description =
              "Lists one scope by plugin, with the skills that another tool or a person put there marked as "
              "such.",
          .options = {globalOption(), folderOption(), std::move(agent), modelOption(),
                      flagOption("tree", "Show why each plugin is there"),
                      flagOption("everywhere", "List all your scopes, with what is revoked or barred"),
                      offlineOption(), std::move(format), jsonOption()},
          .examples = {{"skills list", "The project's skills"},
                       {"skills list -a codex", "What Codex loads when it starts here"},
                       {"skills list --tree", "Which plugin needs which"},
                       {"skills list --format cyclonedx", "Write a CycloneDX 1.6 bill of materials"}},
          .run = runList};
}

Command diffCommand() {
  OptionSpec format =
      valueOption("format", "FORMAT", "With --from, write for a terminal or for a pull request");
  format.choices = {"text", "markdown"};
  return {
      .name = "diff",
      .summary = "Show your edits, an update, or a change of the lock",
      .positionals = {anyNumberOf("NAME", "A plugin, a source or a skill; all by default",
                                  Completion::InstalledName)},
      .options = {globalOption(), folderOption(),
                  flagOption("upstream", "Compare the installed version with the one that `update` takes"),
                  valueOption("from", "REV", "Compare the lock at this git revision with the present one"),
                  std::move(format), offlineOption(), jsonOption()},
      .examples = {{"skills diff pdf", "See what you changed since it was installed"},
                   {"skills diff pdf --upstream", "Read an upgrade before you take it"},
                   {"skills diff --from origin/main --format markdown",
                    "Describe an upgrade for its pull request"}},
      .run = runDiff};
}

Command verifyCommand() {
  return {
      .name = "verify",
      .summary = "Check that the files match the lock",
      .description =
          "Compares each installed file with `skills.lock`, and the lock with `skills.json`. With `--dir` it "
          "compares with the records. Exit code 3 if anything differs, is barred by policy or is revoked. It "
          "asks "
          "registries about revocations, and offline says that it used only those known here. In a clone it "
          "reads "
          "a source to name the files that differ, and to compare those of a signed plugin.",
      .options = {globalOption(), folderOption(), recursiveOption(), offlineOption(), jsonOption()},
      .examples = {{"skills verify", "Fail a CI job if the committed skills drift from the lock"}},
      .run = runVerify};
}

Command infoCommand() {
  return {.name = "info",
          .summary = "Show a plugin's versions, skills, files, trust and context cost",
          .description =
              "Reads the release that `add` would choose, and installs nothing. Token counts are estimates.",
          .positionals = {{.name = "NAME",
                           .help = "A plugin's name, or any source that `add` takes",
                           .completion = Completion::AvailablePlugin}},
          .options = {listOption("s,skill", "SKILL", "Show only these skills"),
                      valueOption("plugin", "PLUGIN", "Show this one of a repository's plugins"),
                      flagOption("all", "Show every version and file"), offlineOption(), jsonOption()},
          .examples = {{"skills info skill-quality-audit", "See what a plugin would bring"},
                       {"skills info obra/superpowers@brainstorming", "Look at one skill of a repository"}},
          .run = runInfo};
}

}  // namespace skills
