#include "client/cli/manual.hpp"

#include "client/commands/command_table.hpp"
#include "client/operations/session.hpp"
#include "client/present/text.hpp"

namespace skills {
namespace {

ExitCode runManual(Session& session, const Arguments& arguments) {
  const CommandTree program = publicTreeOf(programCommand());
  presentFile(session.terminal, arguments.required("FORMAT") == "man" ? manPageOf(program, SKILLS_VERSION)
                                                                      : referenceOf(program));
  return ExitCode::Success;
}

}  // namespace

/// The build makes the man page with this, and a test makes docs/reference/commands.md.
Command manualCommand() {
  return {.spec = {.name = "__manual",
                   .summary = "Print the manual",
                   .positionals = {{.name = "FORMAT", .choices = {"man", "markdown"}}},
                   .hidden = true},
          .run = runManual};
}

}  // namespace skills
