#include <fmt/format.h>

#include "client/audit/subject.hpp"
#include "support/platform.hpp"

namespace skills::audit {
namespace {

/// Returns whether it passed.
bool runGate(Subject& subject, const char* id, const std::string& label, std::vector<std::string> command) {
  const auto result = subject.runTool(std::move(command));
  if (!result) {
    subject.report(id, FindingLevel::Skip, 0, label + " is absent, or did not finish");
  } else if (result->exitCode != 0) {
    subject.report(id, FindingLevel::Error, 0,
                   fmt::format("{} ended with code {}: {}", label, result->exitCode,
                               shorten(printableLine(result->output + '\n' + result->errors), 500)));
  }
  return result && result->exitCode == 0;
}

}  // namespace

void checkOutsideGates(Subject& subject) {
  if (!subject.options.external || !subject.place.onDisk) {
    return;
  }
  const Path& folder = *subject.place.onDisk;
  const Path hermes = hermesHome(subject.environment);
  const Path script = hermes / "scripts/audit-skill.sh";
  // The script knows the skills of Hermes by their path below its skills folder.
  const Path argument = isWithin(folder, hermes / "skills") ? folder.relativeTo(hermes / "skills") : folder;
  std::vector<std::string> command{script, argument.string().starts_with('-') ? folder : argument};
  if (const FileStatus status = statusOfTarget(script);
      status.exists() && platform.hasExecutableBit && !status.executable()) {
    command.insert(command.begin(), "bash");
  }
  runGate(subject, "G1", subject.environment.display(script), command);
  // Newer releases of the validator have this name.
  const bool isRenamed =
      !findProgram("skills-ref", subject.environment) && findProgram("agentskills", subject.environment);
  const std::string validator = isRenamed ? "agentskills" : "skills-ref";
  if (runGate(subject, "G2", fmt::format("`{} validate`", validator), {validator, "validate", folder})) {
    subject.passedValidator = validator;
  }
}

}  // namespace skills::audit
