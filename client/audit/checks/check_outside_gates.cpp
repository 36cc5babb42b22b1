#include <fmt/format.h>

#include "client/audit/plugins/plugin_subject.hpp"
#include "client/audit/subject.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "support/collections.hpp"
#include "support/platform.hpp"

namespace skills::audit {
namespace {

using Program = std::vector<std::string>;

struct GateFailure {
  FindingLevel level;
  std::string message;
};

/// Empty if it passed.
std::optional<GateFailure> runGate(const Environment& environment, const std::string& label,
                                   Program command) {
  const auto result = runTool(environment, std::move(command));
  if (!result) {
    return GateFailure{FindingLevel::Skip, label + " is absent, or did not finish"};
  }
  if (result->exitCode == 0) {
    return std::nullopt;
  }
  return GateFailure{FindingLevel::Error,
                     fmt::format("{} ended with code {}: {}", label, result->exitCode,
                                 shorten(printableLine(result->output + '\n' + result->errors), 500))};
}

void runHermesGate(Subject& subject, const Path& folder) {
  const Path hermes = hermesHome(subject.environment);
  const Path script = hermes / "scripts/audit-skill.sh";
  // The script knows the skills of Hermes by their path below its skills folder.
  const Path argument = isWithin(folder, hermes / "skills") ? folder.relativeTo(hermes / "skills") : folder;
  Program command{script, argument.string().starts_with('-') ? folder : argument};
  if (const FileStatus status = statusOfTarget(script);
      status.exists() && platform.hasExecutableBit && !status.executable()) {
    command.insert(command.begin(), "bash");
  }
  if (const auto failure = runGate(subject.environment, subject.environment.display(script), command)) {
    subject.report("G1", failure->level, 0, failure->message);
  }
}

/// Newer releases have the second name. The third is pinned, so that no new release runs unreviewed.
Program findValidator(const Environment& environment) {
  const std::vector<Program> known{
      {"skills-ref"}, {"agentskills"}, {"uvx", "--from", "skills-ref==0.1.1", "agentskills"}};
  const Program* found =
      findIf(known, [&](const Program& each) { return findProgram(each.front(), environment).has_value(); });
  return found != nullptr ? *found : known.front();
}

void runValidator(Subject& subject, const Path& folder) {
  const Program validator = findValidator(subject.environment);
  const auto runWith = [&](const Program& arguments) {
    Program command = validator;
    append(command, arguments);
    return runGate(subject.environment, fmt::format("`{} {}`", join(validator, " "), arguments.front()),
                   command);
  };
  const auto failure = runWith({"validate", folder});
  if (!failure) {
    subject.passedValidator = join(validator, " ");
  } else if (validator.front() == "uvx" && failure->level == FindingLevel::Error && runWith({"--help"})) {
    // A failed download has the same exit code as a faulty skill.
    subject.report("G2", FindingLevel::Skip, 0, "the validator could not be fetched: " + failure->message);
  } else {
    subject.report("G2", failure->level, 0, failure->message);
  }
}

}  // namespace

void checkOutsideGates(Subject& subject) {
  if (subject.options.external && subject.place.onDisk) {
    runHermesGate(subject, *subject.place.onDisk);
    runValidator(subject, *subject.place.onDisk);
  }
}

void checkPluginGate(const PluginSubject& subject) {
  if (!subject.options.external || subject.audit.folder.empty()) {
    return;
  }
  for (const std::string_view manifest : {claudeManifestPath, claudeMarketplacePath}) {
    const auto failure = subject.hasFile(manifest)
                             ? runGate(subject.environment, "`claude plugin validate`",
                                       {"claude", "plugin", "validate", subject.audit.folder / manifest})
                             : std::nullopt;
    if (failure) {
      subject.report("G3", failure->level, fmt::format("{}: {}", manifest, failure->message));
    }
  }
}

}  // namespace skills::audit
