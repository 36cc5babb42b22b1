#include <fmt/format.h>

#include "cache/archive.hpp"
#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/statement.hpp"
#include "client/present/user_session.hpp"
#include "support/files/files.hpp"

namespace skills {
namespace {

ExitCode runSubmit(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const Path output = localPathOf(arguments, "out", environment);
  const Path key = localPathOf(arguments, "key", environment);
  const std::string action = arguments.value("action").value_or("publish");
  const std::string& subject = arguments.required("PLUGIN");
  if (action == "publish" && (arguments.has("reason") || arguments.has("successor"))) {
    throw Error(ExitCode::Usage, "a release takes no --reason and no --successor",
                "add --action, or leave them out");
  }
  TeamStatement statement{
      openRegistry(arguments.required("registry"), arguments.value("fingerprint"), arguments, session)
          ->fingerprint()};
  std::string archive;
  if (action == "publish") {
    const Path folder = environment.resolve(subject);
    if (isWithin(realPath(key), realPath(folder))) {
      throw Error(ExitCode::Refused,
                  environment.display(folder) + " holds the key, which would be published with it",
                  "move the key out of the plugin");
    }
    const std::vector<Submission> submissions = submissionsIn(folder, session, arguments);
    if (submissions.size() != 1) {
      throw Error(ExitCode::Usage,
                  fmt::format("{} holds {} plugins", environment.display(folder), submissions.size()),
                  "submit each of them by itself");
    }
    packTree(submissions.front().files, [&](std::string_view chunk) { archive += chunk; });
    statement.request = {action, submissions.front().listing.name, submissions.front().release.version};
    statement.archive = Digest::of(archive);
  } else {
    statement.request = parseAmendment(action, subject, arguments);
  }
  replaceFile(output, packSubmission(statement, archive, key, environment));
  const Amendment& request = statement.request;
  presentLine(session.terminal,
              fmt::format("Wrote {}, which asks the registry {:.12} to {} {}{}.", environment.display(output),
                          statement.registry.hex(), action, request.name,
                          request.versions.empty() ? "" : " " + request.versions));
  return ExitCode::Success;
}

}  // namespace

Command registrySubmitCommand() {
  OptionSpec action = valueOption("action", "ACTION", "What to ask for, if not a release");
  action.choices = {"publish", "yank", "unyank", "revoke", "deprecate", "undeprecate"};
  return {.name = "submit",
          .summary = "Pack a release, and sign it with your team's key",
          .description =
              "The registry's own job publishes the file, if its owners file gives your key that name. You "
              "need none of the registry's keys. This needs `ssh-keygen`.",
          .positionals = {{.name = "PLUGIN",
                           .help = "A plugin's folder or, with --action, NAME or NAME@RANGE",
                           .completion = Completion::Folder}},
          .options = {neededOption(
                          valueOption("registry", "URL", "The registry that it is for; a folder will do")),
                      neededOption(valueOption("key", "SSH_KEY", "Your team's key", Completion::Path)),
                      neededOption(valueOption("out", "FILE", "The file to write", Completion::Path)),
                      valueOption("fingerprint", "SHA256", "Check that this is the registry's fingerprint"),
                      tokenOption(),
                      valueOption("version", "VERSION", "Submit as this version, whatever plugin.json says"),
                      strictAuditOption(), action,
                      valueOption("reason", "TEXT", "Why it is revoked or deprecated"),
                      valueOption("successor", "NAME", "The plugin to use in its place")},
          .examples = {{"skills registry submit ./pay-kit --registry https://skills.example.com --key "
                        "~/.ssh/pay --out pay-kit.release",
                        "What a team's CI runs"}},
          .run = runSubmit};
}

}  // namespace skills
