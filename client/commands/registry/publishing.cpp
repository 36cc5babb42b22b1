#include "client/commands/registry/publishing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/commands/authoring/trial.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/http/url.hpp"
#include "support/process/process.hpp"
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
  return neededOption(
      valueOption("keys", "KEYDIR", "The folder of private keys, outside DIR", Completion::Folder));
}

OptionSpec strictAuditOption() {
  return flagOption("strict", "Refuse a plugin with any audit error");
}

OptionSpec tokenOption() {
  return valueOption("token-env", "VAR", "The variable that holds the token of a private registry");
}

OptionSpec takeOverOption() {
  return flagOption("f,force", "Go on where a name's releases came from elsewhere");
}

Path localPathOf(const Arguments& arguments, std::string_view name, const Environment& environment) {
  const std::string& text = arguments.required(name);
  // One letter before the colon is a drive.
  const std::size_t end = lowerAscii(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-");
  if ((end != std::string::npos && end > 1 && text[end] == ':') || text.starts_with("git@")) {
    throw Error(ExitCode::Usage,
                fmt::format("{}{} must be a path, not a URL", name == "DIR" ? "" : "--", name),
                name == "keys" ? "for a KMS or a token, put NAME.pem and a NAME.sign script in a folder, as "
                                 "the registry guide shows"
                               : "work on a folder, and upload it afterwards");
  }
  return environment.resolve(text);
}

std::unique_ptr<FolderRegistry> openRegistry(const std::string& location,
                                             const std::optional<std::string>& fingerprint,
                                             const Arguments& arguments, UserSession& session) {
  const Environment& environment = session.environment;
  const auto expected = fingerprint ? Digest::parse(*fingerprint) : std::nullopt;
  if (fingerprint && !expected) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not a fingerprint", printableLine(*fingerprint)),
                "give the 64 hex digits that `skills registry init` printed");
  }
  const auto variable = arguments.value("token-env");
  if (variable && !environment.get(*variable)) {
    throw Error(ExitCode::Usage, fmt::format("the variable {} is not set", *variable),
                "set it to the registry's token");
  }
  if (!isHttpUrl(location)) {
    return std::make_unique<FolderRegistry>(
        environment.resolve(location.substr(location.starts_with("file://") ? 7 : 0)), currentTime(),
        expected);
  }
  if (session.offline) {
    throw Error(ExitCode::Failed, displayUrl(location) + " cannot be read offline", "leave out --offline");
  }
  return std::make_unique<FolderRegistry>(std::make_unique<HttpClient>(environment, session.terminal),
                                          location, variable ? environment.get(*variable).value_or("") : "",
                                          currentTime(), expected);
}

void requireSameRoute(const std::optional<PluginDocument>& published, const PublishedVersion& release) {
  const auto routeOf = [](const PublishedVersion& each) {
    return !each.upstream.empty()   ? "came from " + each.upstream.substr(0, each.upstream.find('#'))
           : each.publisher.empty() ? std::string("was not imported or submitted")
                                    : std::string("was submitted by its team");
  };
  if (published && !published->versions.empty() && routeOf(published->versions.front()) != routeOf(release)) {
    throw Error(ExitCode::Refused,
                printableLine(fmt::format("the registry's {} {}", published->listing.name,
                                          routeOf(published->versions.front()))),
                release.upstream.empty() ? "give this one another name, or let it take over with --force"
                                         : "import this one under another name with --plugin and --name, or "
                                           "let it take over with --force");
  }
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
  PublisherOptions options{.folder = localPathOf(arguments, "DIR", session.environment),
                           .keys = localPathOf(arguments, "keys", session.environment),
                           .dryRun = session.dryRun,
                           .timestampLifetime = durationOption(arguments, "expires")};
  options.passphrase = [&session](const Path& file) {
    return askPassphrase(session, session.environment.display(file));
  };
  options.runSigner = [&session](const Path& script, std::string_view message) {
    ProcessResult result = runProcess(
        {.arguments = {"sh", script}, .environment = session.environment, .input = std::string(message)});
    if (result.exitCode != 0) {
      throw Error(ExitCode::Failed,
                  fmt::format("{} failed: {}", session.environment.display(script),
                              shorten(printableLine(trim(result.errors)), 500)),
                  "check that it can reach its key, then try again");
    }
    return std::move(result.output);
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
