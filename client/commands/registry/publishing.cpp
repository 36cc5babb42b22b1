#include "client/commands/registry/publishing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/commands/authoring/trial.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* passphraseVariable = "SKILLS_KEY_PASSPHRASE";
/// The gravest are kept: every client downloads them with the plugin's document.
constexpr std::size_t findingsKept = 200;
constexpr std::size_t findingsShown = 10;
constexpr std::chrono::years longestDuration(100);

/// Spaces around it are part of a passphrase, so `Environment::get` will not do.
std::optional<std::string> passphraseFromEnvironment(const Environment& environment) {
  const auto found = environment.variables.find(passphraseVariable);
  return found == environment.variables.end() || found->second.empty() ? std::nullopt
                                                                       : std::optional(found->second);
}

std::string askPassphrase(UserSession& session, const std::string& subject) {
  if (auto given = passphraseFromEnvironment(session.environment)) {
    return std::move(*given);
  }
  if (!session.terminal.interactive()) {
    throw Error(ExitCode::Usage, fmt::format("a passphrase is needed for {}", subject),
                fmt::format("set {}, or run this on a terminal", passphraseVariable));
  }
  return session.terminal.askSecret(fmt::format("Passphrase for {}", subject));
}

std::string chooseNewPassphrase(UserSession& session) {
  std::string passphrase = askPassphrase(session, "the new keys");
  if (passphrase.empty() || askPassphrase(session, "the new keys, once more") != passphrase) {
    throw Error(ExitCode::Failed,
                passphrase.empty() ? "the passphrase is empty" : "the two passphrases differ",
                "run the command again");
  }
  return passphrase;
}

void refuseFindings(const std::vector<Finding>& findings, AuditBar bar, const Submission& submission,
                    Terminal& terminal) {
  const auto errors =
      filtered(findings, [](const Finding& each) { return each.level == FindingLevel::Error; });
  const auto barring = filtered(errors, [&](const Finding& each) {
    return bar == AuditBar::AnyError || each.isHiddenText() || each.id == "H1" ||
           (bar == AuditBar::LostParts && each.id == "H2");
  });
  for (const Finding& finding : std::span(barring).first(std::min(barring.size(), findingsShown))) {
    terminal.note(describe(finding));
  }
  if (!barring.empty()) {
    const bool isHidden = bar != AuditBar::AnyError && std::ranges::all_of(barring, &Finding::isHiddenText);
    throw Error(
        ExitCode::Refused,
        fmt::format("{} {} cannot be published: the audit found {}", submission.listing.name,
                    submission.release.version, isHidden ? "hidden text" : countOf(barring.size(), "error")),
        "mend what `skills audit` reports in the plugin's folder, then publish again");
  }
  for (const Finding& finding : errors) {
    if (finding.id.starts_with('H')) {
      terminal.warn(describe(finding));
    }
  }
}

}  // namespace

PositionalSpec registryFolder() {
  return {.name = "DIR", .help = "The registry's folder", .completion = Completion::Folder};
}

OptionSpec keysOption() {
  OptionSpec option =
      valueOption("keys", "KEYDIR", "The folder of private keys, outside DIR", Completion::Folder);
  option.required = true;
  return option;
}

OptionSpec strictAuditOption() {
  return flagOption("strict", "Refuse a plugin with any audit error");
}

OptionSpec encryptOption() {
  return flagOption(
      "encrypt", fmt::format("Encrypt new keys with a passphrase, asked for or in {}", passphraseVariable));
}

OptionSpec expiresOption() {
  return valueOption("expires", "DURATION",
                     "How long each timestamp lasts from now on, such as 7d (at first 30d)");
}

std::optional<std::chrono::seconds> durationOption(const Arguments& arguments, std::string_view name) {
  const auto text = arguments.value(name);
  const auto duration = text ? parseDuration(*text) : std::nullopt;
  if (text && (!duration || duration->count() <= 0 || *duration > longestDuration)) {
    throw Error(ExitCode::Usage, fmt::format("--{} cannot be `{}`", name, *text),
                "give a number above zero and a unit, such as 36h, 30d or 1y, up to 100y");
  }
  return duration;
}

PublisherOptions publisherOptions(UserSession& session, const Arguments& arguments) {
  PublisherOptions options{.folder = session.environment.resolve(arguments.required("DIR")),
                           .keys = session.environment.resolve(arguments.required("keys")),
                           .dryRun = session.dryRun,
                           .timestampLifetime = durationOption(arguments, "expires")};
  options.passphrase = [&session](const Path& file) {
    return askPassphrase(session, session.environment.display(file));
  };
  if (arguments.has("encrypt")) {
    options.newKeyPassphrase = chooseNewPassphrase(session);
  }
  return options;
}

void requireNoRegistryIn(const Path& folder, const PublisherOptions& options,
                         const Environment& environment) {
  for (const auto& [inner, what] : {std::pair{options.keys, "keys"}, {options.folder, "registry"}}) {
    if (isWithin(realPath(inner), realPath(folder))) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} holds the {}, which would be published with it", environment.display(folder), what),
          fmt::format("move {} out of the plugin", environment.display(inner)));
    }
  }
}

void auditSubmission(Submission& submission, AuditBar bar, UserSession& session) {
  const auto tree = openMemoryTree(submission.files);
  std::vector<Finding> findings;
  for (const PublishedSkill& skill : submission.release.skills) {
    append(findings, auditSkill(*tree, skill.path, skill.name, session.environment));
  }
  const AuditOptions options{.tryPlugin = [&](SourceTree& files, const Plugin& plugin) {
    return tryAdding(files, plugin, {}, session.environment);
  }};
  append(findings,
         auditPlugin(*tree, readPlugin(*tree, {}).value_or(Plugin()),
                     mapped(submission.release.skills, &PublishedSkill::path), options, session.environment));
  std::erase_if(findings, [](const Finding& finding) { return finding.level == FindingLevel::Skip; });
  std::ranges::stable_sort(findings, {}, &Finding::level);
  refuseFindings(findings, bar, submission, session.terminal);

  findings.resize(std::min(findings.size(), findingsKept));
  submission.release.findings = mapped(findings, publishedFindingOf);
}

PublishedFinding publishedFindingOf(const Finding& finding) {
  return {finding.id,   std::string(levelName(finding.level)),   finding.skill,
          finding.file, static_cast<std::int64_t>(finding.line), finding.message};
}

void noteDryRun(UserSession& session) {
  if (session.dryRun) {
    session.terminal.note("This was a dry run: nothing was written.");
  }
}

}  // namespace skills
