#include <fmt/format.h>

#include "client/cli/command.hpp"
#include "client/commands/command.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "client/present/user_session.hpp"
#include "client/workspace/consent/grant.hpp"
#include "client/workspace/consent/launcher.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runLaunch(UserSession& session, const Arguments& arguments) {
  if (arguments.has("ready")) {
    presentLine(session.terminal, std::string(launcherReady));
    return ExitCode::Success;
  }
  const auto site = arguments.value("SITE");
  const auto name = arguments.value("NAME");
  if (!site || !name) {
    throw Error(ExitCode::Usage, "`skills run` needs a site and a name",
                "agents call it by themselves; see `skills run --help`");
  }
  try {
    PreparedLaunch launch = prepareLaunch(session, percentDecode(*site), *name, arguments.has("global"));
    const auto runHook = [&] {
      constexpr int refusal = 2;
      ProcessResult result = runProcess(launch.process);
      result.exitCode = launch.failsClosed && result.exitCode != 0 ? refusal : result.exitCode;
      return result;
    };
    if (launch.translation) {
      const ProcessResult result =
          translateHook(*launch.translation, Terminal::readInput(), [&](const std::string& input) {
            launch.process.input = input;
            return runHook();
          });
      for (const std::string_view line : splitLines(result.errors)) {
        session.user.note(line);
      }
      presentFile(session.terminal, result.output);
      return ExitCode::Success;
    }
    session.terminal.flush();
    if (launch.failsClosed) {
      launch.process.inheritStreams = true;
      return static_cast<ExitCode>(runHook().exitCode);
    }
    return static_cast<ExitCode>(becomeProcess(std::move(launch.process)));
  } catch (const Error& error) {
    const Error refusal =
        error.within(printableLine(fmt::format("{} of {} does not run", *name, percentDecode(*site))));
    if (arguments.has("server")) {
      throw Error(refusal);
    }
    if (dynamic_cast<const TurnedOff*>(&error) == nullptr) {
      session.user.warn(fmt::format("{}; {}", refusal.what(), refusal.hint()));
    }
    // Some agents deny a tool whose hook fails.
    return ExitCode::Success;
  }
}

}  // namespace

Command launchCommand() {
  return {
      .name = "run",
      .summary = "Start a hook or a server that you agreed to (agents call this)",
      .description =
          "The hooks and servers that `skills` sets up in a project call this, since git can change or "
          "carry their files. It starts the command only if you agreed to the files as they are now, and "
          "their release is neither barred nor known to be revoked. It contacts nobody. The exit code is "
          "the command's. A hook that may not run says why on stderr and exits with 0, so that it blocks "
          "no tool. For a hook that was written for another agent, it translates the input and the answer.",
      .positionals = {{.name = "SITE",
                       .count = PositionalSpec::Count::Optional,
                       .help = "The installed folder or file that it belongs to"},
                      {.name = "NAME",
                       .count = PositionalSpec::Count::Optional,
                       .help = "Which of its commands to start"}},
      .options = {globalOption(), flagOption("server", "Fail if it may not run"),
                  flagOption("ready", "Only print `ready`, to tell this program from others of its name")},
      .examples = {{"skills run --ready", "Check that this is the `skills` on your PATH"}},
      .run = runLaunch};
}

}  // namespace skills
