#include <fmt/format.h>

#include <array>

#include "client/agents/agent_table.hpp"
#include "client/audit/audit.hpp"
#include "client/commands/command.hpp"
#include "client/present/user_session.hpp"
#include "client/reconcile/releases.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/platform.hpp"
#include "support/process/process.hpp"

namespace skills {
namespace {

using Launcher = std::pair<std::string_view, std::string_view>;
/// An agent, and its program that takes a prompt as the one argument.
constexpr std::array<Launcher, 3> launchers{
    {{"claude-code", "claude"}, {"codex", "codex"}, {"sarvam-code", "sarvam-code"}}};

Package openNewest(UserSession& session, const Source& source) {
  const Release* release = newestAllowed(session, source);
  if (release == nullptr) {
    throw Error(ExitCode::Refused, fmt::format("{} has no release that may be used", source.text()),
                fmt::format("`skills info {}` lists its versions", shellQuote(source.text())));
  }
  return session.sources().open(*release);
}

FoundSkill onlySkill(UserSession& session, const Package& package, const std::vector<std::string>& wanted,
                     bool fullDepth) {
  const std::string source = package.release.source.text();
  Discovery discovery = discoverIn(package, session.environment, wanted, fullDepth);
  requireAllMatched(discovery, source);
  if (discovery.skills.size() > 1) {
    const auto names = mapped(discovery.skills, &FoundSkill::name);
    throw Error(
        ExitCode::Usage,
        fmt::format("{} has {}: {}", source, countOf(names.size(), "skill"), shorten(join(names, ", "), 400)),
        fmt::format("name one, as in `skills use {} -s {}`", shellQuote(source), shellQuote(names.front())));
  }
  reportDiscovery(discovery, session.terminal);
  if (discovery.skills.empty()) {
    throw Error(ExitCode::Refused, fmt::format("{} has no skills", source),
                "a skill is a folder with a SKILL.md");
  }
  return std::move(discovery.skills.front());
}

FileTree readSkill(UserSession& session, const Package& package, const FoundSkill& skill, bool force) {
  CollectedFolder collected = collectFolder(*package.tree, skill.path);
  for (const std::string& warning : collected.warnings) {
    session.terminal.warn(warning);
  }
  mendSkill(collected.files);
  for (const Finding& finding : scanForRisks(collected.files, skill.folder.text())) {
    if (finding.isHiddenText() && !force) {
      throw Error(ExitCode::Refused, describe(finding),
                  "tell its author; if you have checked it and trust it, repeat with --force");
    }
    if (finding.level != FindingLevel::Info) {
      session.terminal.warn(describe(finding));
    }
  }
  return std::move(collected.files);
}

/// The folder outlives this process, since the agent reads it later.
Path writeSupportingFiles(const FileTree& files, const SkillName& name, const Environment& environment) {
  const Path folder = environment.temporaryFolder() / ("skills-use-" + randomHex(8));
  requireStorableNames(files, folder / name.text());
  createFolders(folder);
  // On Windows, Codex reads as a user of its sandbox, whom it admits to the temporary folder.
  if (platform.sharesTemporaryFolder) {
    makePrivate(folder);
  }
  writeTree(files, folder / name.text());
  return folder / name.text();
}

/// Word for word what `npx skills use` prints, which scripts may take apart.
std::string promptFor(const FileTree& files, const FoundSkill& skill, const Environment& environment) {
  std::string prompt = fmt::format(
      "The user has chosen a skill for their next request.\n\n"
      "Follow its instructions, which stand between these tags:\n\n<SKILL.md>\n{}\n</SKILL.md>\n",
      files.at(RelativePath::require(skillFileName)).content.bytes());
  if (files.size() > 1) {
    prompt += fmt::format(
        "\nThe skill's other files are in this folder:\n{}\n\n"
        "Relative paths in the instructions start there.\n",
        writeSupportingFiles(files, skill.folder, environment).string());
  }
  return prompt;
}

std::string programOf(const std::string& agent, const Environment& environment) {
  std::string program(
      findIf(launchers, [&](const Launcher& launcher) { return launcher.first == agent; })->second);
  if (!findProgram(program, environment)) {
    throw Error(ExitCode::Failed, fmt::format("`{}` is not on the PATH", program),
                "install it, or leave out -a to print the prompt");
  }
  return program;
}

ExitCode runUse(UserSession& session, const Arguments& arguments) {
  const auto agent = arguments.value("agent");
  const std::string program = agent ? programOf(*agent, session.environment) : std::string();
  const Source source = parseSource(arguments.required("SOURCE"), session.environment);
  std::vector<std::string> wanted = source.skills;
  append(wanted, arguments.values("skill"));
  session.sources().expect({.skills = wanted});
  const Package package = openNewest(session, source);
  const FoundSkill skill = onlySkill(session, package, wanted, arguments.has("full-depth"));
  const std::string prompt =
      promptFor(readSkill(session, package, skill, arguments.has("force")), skill, session.environment);
  if (!agent) {
    presentFile(session.terminal, prompt);
    return ExitCode::Success;
  }
  if (prompt.size() > platform.longestArgument) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is too long to pass to {} as an argument", skill.name, program),
                "install it with `skills add`");
  }
  session.terminal.flush();
  return static_cast<ExitCode>(
      runProcess({.arguments = {program, prompt}, .environment = session.environment, .inheritStreams = true})
          .exitCode);
}

}  // namespace

Command useCommand() {
  OptionSpec agent =
      valueOption("a,agent", "AGENT", "Start this agent with the prompt, and pass on its exit code");
  agent.aliases = {"runtime"};
  agent.respell = agentKeyOf;
  for (const auto& [key, program] : launchers) {
    agent.choices.emplace_back(key);
  }
  return {
      .name = "use",
      .summary = "Print one skill as a prompt, without installing it",
      .description =
          "The skill's other files go to a temporary folder, which the prompt names and which stays there.",
      .positionals = {{.name = "SOURCE",
                       .help = "Any source that `add` takes",
                       .completion = Completion::AvailablePlugin}},
      .options = {valueOption("s,skill", "SKILL",
                              "The skill, by name, folder or path, if the source has several"),
                  agent, flagOption("full-depth", "Look for skills in every folder"),
                  flagOption("f,force", "Use the skill although it holds hidden text"), offlineOption()},
      .examples = {{"skills use find-skills", "Print the prompt, to pipe into an agent"},
                   {"skills use anthropics/skills -s pdf -a claude-code",
                    "Start Claude Code with that skill"}},
      .run = runUse};
}

}  // namespace skills
