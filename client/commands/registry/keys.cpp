#include <fmt/format.h>

#include "client/commands/registry/publishing.hpp"
#include "client/operations/session.hpp"
#include "client/present/registry.hpp"
#include "client/present/text.hpp"
#include "index/maintenance.hpp"
#include "index/publishing/key_folder.hpp"

namespace skills {
namespace {

tuf::PublicKey readPublicKey(const fs::path& file, const Environment& environment) {
  auto key = tuf::PublicKey::fromPem(readFile(file));
  if (!key) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not an Ed25519 public key in PEM form", environment.display(file)),
                "its holder makes one with `openssl pkey -in PRIVATE.pem -pubout`");
  }
  return std::move(*key);
}

ExitCode runRefresh(Session& session, const Arguments& arguments) {
  const Renewal renewal = refreshRegistry(publisherOptions(session, arguments), session.terminal);
  presentRenewal(session.terminal, renewal, arguments.required("DIR"), session.dryRun);
  noteDryRun(session);
  return ExitCode::Success;
}

ExitCode runRotate(Session& session, const Arguments& arguments) {
  SignerChange change{.role = arguments.required("ROLE"), .remove = arguments.values("remove-key")};
  for (const std::string& file : arguments.values("add-key")) {
    change.add.push_back(readPublicKey(session.environment.resolve(file), session.environment));
  }
  if (arguments.has("threshold")) {
    change.threshold = static_cast<std::int64_t>(arguments.count("threshold", 1));
  }
  const RotationStatus status = rotateKeys(publisherOptions(session, arguments), change, session.terminal);
  presentKeyChanges(session.terminal, status.changes);
  presentRotation(session.terminal, status, arguments.required("DIR"), session.dryRun);
  noteDryRun(session);
  return ExitCode::Success;
}

ExitCode runSign(Session& session, const Arguments& arguments) {
  const PublisherOptions options = publisherOptions(session, arguments);
  if (arguments.has("discard")) {
    presentLine(session.terminal, discardPendingRoot(options, session.terminal)
                                      ? "Dropped the root that was waiting."
                                      : "No new root is waiting.");
  } else {
    const auto review = [&](const std::vector<std::string>& changes) {
      presentKeyChanges(session.terminal, changes);
      if (session.mayAsk() && !session.dryRun && !session.terminal.confirm("Sign this root?")) {
        throw Error(ExitCode::Failed, "nothing was signed",
                    "drop a root that nobody should sign with --discard");
      }
    };
    presentRotation(session.terminal, signPendingRoot(options, review, session.terminal),
                    arguments.required("DIR"), session.dryRun);
  }
  noteDryRun(session);
  return ExitCode::Success;
}

}  // namespace

Command registryRefreshCommand() {
  return {
      .spec = {.name = "refresh",
               .summary = "Renew the signatures before they expire",
               .description =
                   "Clients refuse an expired registry, so run this on a schedule, well within the "
                   "timestamp's lifetime. It also revives a registry that has expired, and prunes files "
                   "that were superseded over a week ago.",
               .positionals = {registryFolder()},
               .options = {keysOption(), expiresOption(), dryRunOption()},
               .examples = {{"skills registry refresh site --keys ~/acme-keys", "What a daily job runs"}}},
      .run = runRefresh};
}

Command registryRotateCommand() {
  return {
      .spec =
          {.name = "rotate",
           .summary = "Replace a role's key, or change who holds it",
           .description =
               "Makes a new key in KEYDIR and retires the old one. Users keep their fingerprint. "
               "Changing the plugins key needs the targets key. Any other change needs the root keys, "
               "and waits for `skills registry sign` if too few of them are in KEYDIR.",
           .positionals = {registryFolder(), {.name = "ROLE", .help = "Whose key", .choices = keyRoles()}},
           .options = {keysOption(),
                       listOption("add-key", "FILE", "Add this public key, and make none", Completion::Path),
                       listOption("remove-key", "ID", "Remove the key whose ID starts so"),
                       valueOption("threshold", "N", "How many of the role's keys must sign"),
                       encryptOption(), dryRunOption()},
           .examples =
               {{"skills registry rotate site timestamp --keys ~/acme-keys", "Replace a leaked key"},
                {"skills registry rotate site root --add-key second.pub.pem --threshold 2 --keys ~/acme-keys",
                 "Share the root with a second holder"}}},
      .run = runRotate};
}

Command registrySignCommand() {
  return {.spec = {.name = "sign",
                   .summary = "Add your signature to a change of keys",
                   .description =
                       "Shows what the waiting root changes, and signs it with the root keys in KEYDIR. The "
                       "change goes live once enough holders have signed.",
                   .positionals = {registryFolder()},
                   .options = {keysOption(), flagOption("discard", "Drop the waiting root instead"),
                               yesOption(), dryRunOption()},
                   .examples = {{"skills registry sign site --keys /media/usb/keys --dry-run",
                                 "Review the change"},
                                {"skills registry sign site --keys /media/usb/keys", "Sign it"}}},
          .run = runSign};
}

}  // namespace skills
