#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/doctor/doctor.hpp"
#include "client/present/reports.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/reviews.hpp"
#include "support/json/json.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"
#include "support/time.hpp"

namespace skills {
namespace {

/// What is locked until that is reviewed, and then what an update would bring. Empty if both are.
std::optional<LockedPlugin> contentToReview(Workspace& workspace, const LockedPlugin& locked,
                                            const std::optional<std::string>& named) {
  const auto isMeant = [&](const LockedPlugin& plugin) {
    return named ? named->size() >= 8 && contentDigestOf(plugin).hex().starts_with(*named)
                 : !isReviewed(workspace.session(), plugin);
  };
  if (isMeant(locked)) {
    return locked;
  }
  FileStore files;
  const Target target = rehearse(
      workspace,
      {.selections = selectUpdates(workspace, {&locked}, false, Edits::Merge, {}), .edits = Edits::Merge},
      files);
  const LockedPlugin* next = target.find(locked.id);
  if (next != nullptr && isMeant(*next)) {
    return *next;
  }
  if (named) {
    throw Error(ExitCode::Refused,
                fmt::format("neither the locked {} nor its update has the content {}", locked.id, *named),
                "it has changed since you read it: read it again");
  }
  return std::nullopt;
}

ExitCode runReview(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const bool approves = arguments.has("approve");
  if (!approves && (arguments.has("note") || arguments.has("reviewer") || arguments.has("key"))) {
    throw Error(ExitCode::Usage, "--note, --reviewer and --key belong to an approval", "add --approve");
  }
  Workspace workspace(session, scopeOf(arguments, environment),
                      approves ? Installer::Access::Write : Installer::Access::Read);
  const std::vector<Named> named = requireNamed(workspace, {arguments.required("NAME")});
  const LockedPlugin& locked = *named.front().plugin;
  if (named.back().plugin != &locked || !locked.isLocked()) {
    throw Error(ExitCode::Refused, arguments.required("NAME") + " is not one plugin of the lock",
                "`skills list` shows their names");
  }
  const auto plugin = contentToReview(workspace, locked, arguments.value("content"));
  if (!plugin) {
    session.user.note(locked.id + " is reviewed, and an update would bring nothing that is not.");
    session.terminal.jsonIfWanted({{"from", nullptr}, {"plugins", Json::array()}});
    return ExitCode::Success;
  }
  const Digest content = contentDigestOf(*plugin);
  const LockComparison comparison = compareWithReviewed(workspace, *plugin);
  // Whoever names the content has read it. What cannot be shown cannot be approved.
  if (!approves || !arguments.has("content") || !comparison.failures.empty()) {
    const std::optional<LockedPlugin>& base = comparison.changes.front().before;
    if (const ExitCode code = presentLockChanges(session.terminal, base ? base->revision() : "", comparison,
                                                 ReviewFormat::Text);
        code != ExitCode::Success) {
      return code;
    }
  }
  if (!approves) {
    session.user.note(
        fmt::format("To approve exactly this: skills review {}{} --approve --content {:.16} --note TEXT",
                    shellQuote(locked.id), scopeFlag(workspace), content.hex()));
    return ExitCode::Success;
  }
  ContentReview review{
      workspace.files().withoutHome(locked.id),
      plugin->revision(),
      content,
      std::string(
          trim(arguments.has("reviewer")
                   ? arguments.required("reviewer")
                   : askGit(environment.workingFolder, environment, {"config", "user.email"}).value_or(""))),
      arguments.value("note").value_or(""),
      formatTime(currentTime()).substr(0, 10)};
  if (review.reviewer.empty()) {
    throw Error(ExitCode::Usage, "git has no user.email to name the reviewer by", "give --reviewer");
  }
  if (const auto key = arguments.value("key")) {
    review.sign(environment.resolve(*key), environment);
  }
  recordReview(session, review);
  session.user.note(fmt::format("Recorded the review of {} in {}.", trim(locked.id + " " + review.revision),
                                workspace.files().shown(reviewsFileName)));
  for (const ReviewRule& rule : session.policy().reviewRules()) {
    if (!isReviewed(session, *plugin, rule)) {
      throw lackOfReview(session, *plugin, rule);
    }
  }
  return ExitCode::Success;
}

}  // namespace

Command reviewCommand() {
  return {
      .name = "review",
      .summary = "Read what changed since a plugin was last reviewed, and approve it",
      .description =
          "It is about the locked content or, once that is reviewed, about what `update` would bring. An "
          "approval is bound to the content, "
          "and goes in `skills.reviews.json` for you to commit. The policy rule `requireReview` demands one.",
      .positionals = {{.name = "NAME",
                       .help = "A plugin of the lock",
                       .completion = Completion::InstalledName}},
      .options = {globalOption(), flagOption("approve", "Record your review"),
                  valueOption("content", "DIGEST", "Only if it is still the content that you read"),
                  valueOption("note", "TEXT", "What you checked"),
                  valueOption("reviewer", "NAME", "Who you are, if not git's user.email"),
                  valueOption("key", "SSH_KEY", "Sign the review, for a policy that lists its signers",
                              Completion::Path),
                  offlineOption(), jsonOption()},
      .examples = {{"skills review pdf", "Read what is new"},
                   {"skills review pdf --approve --note 'Only wording'", "Record that you have"}},
      .run = runReview};
}

}  // namespace skills
