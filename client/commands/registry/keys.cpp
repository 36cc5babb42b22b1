#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/registry.hpp"
#include "client/present/user_session.hpp"
#include "index/maintenance.hpp"
#include "index/publishing/key_folder.hpp"

namespace skills {
namespace {

constexpr std::uint64_t mostRootKeys = 100;

int keyCount(const Arguments& arguments, std::string_view option) {
  const std::uint64_t count = arguments.count(option, 1);
  if (count > mostRootKeys) {
    throw Error(ExitCode::Usage, fmt::format("--{} is too large", option),
                fmt::format("give at most {}", mostRootKeys));
  }
  return static_cast<int>(count);
}

ExitCode runRegistryInit(UserSession& session, const Arguments& arguments) {
  const NewRegistry registry{arguments.required("name"), keyCount(arguments, "root-keys"),
                             keyCount(arguments, "threshold")};
  const PublisherOptions options = publisherOptions(session, arguments);
  const std::string fingerprint = createRegistry(options, registry).hex();
  presentNewRegistry(session.terminal, session.environment, options,
                     {registry.name, fingerprint, arguments.required("DIR"), arguments.required("keys")});
  return ExitCode::Success;
}

tuf::PublicKey readPublicKey(const Path& file, const Environment& environment) {
  auto key = tuf::PublicKey::fromPem(readFile(file));
  if (!key) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} is not an Ed25519, P-256 or RSA public key in PEM form", environment.display(file)),
        "its holder makes one with `openssl pkey -in PRIVATE.pem -pubout`");
  }
  return std::move(*key);
}

ExitCode runRefresh(UserSession& session, const Arguments& arguments) {
  const Renewal renewal = refreshRegistry(publisherOptions(session, arguments), session.terminal);
  presentRenewal(session.terminal, renewal, arguments.required("DIR"), session.dryRun);
  noteDryRun(session);
  return ExitCode::Success;
}

ExitCode runRotate(UserSession& session, const Arguments& arguments) {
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

ExitCode runSign(UserSession& session, const Arguments& arguments) {
  const PublisherOptions options = publisherOptions(session, arguments);
  if (arguments.has("discard")) {
    presentLine(session.terminal, discardPendingRoot(options, session.terminal)
                                      ? "Dropped the root that was waiting."
                                      : "No new root is waiting.");
  } else {
    const auto review = [&](const std::vector<std::string>& changes) {
      presentKeyChanges(session.terminal, changes);
      if (session.mayAsk() && !session.dryRun && !session.terminal.confirm("Sign this root?", false)) {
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

Command registryInitCommand() {
  const OptionSpec name =
      neededOption(valueOption("name", "NAME", "What users will call it, as in plugin@NAME"));
  return {
      .name = "init",
      .summary = "Make an empty registry and its keys",
      .description =
          "Prints the fingerprint that users pin. Publishing needs the plugins, snapshot and timestamp keys; "
          "the root and targets keys can stay offline.",
      .positionals = {registryFolder()},
      .options = {name, keysOption(), encryptOption(), expiresOption(),
                  valueOption("root-keys", "N", "Make N root keys, for several holders"),
                  valueOption("threshold", "N", "How many root keys a change of keys needs"), dryRunOption(),
                  jsonOption()},
      .examples = {{"skills registry init site --name acme --keys ~/acme-keys", "Make a registry"},
                   {"skills registry init site --name acme --keys ~/acme-keys --root-keys 3 --threshold 2",
                    "Make one whose keys only two of three people can change"}},
      .run = runRegistryInit};
}

Command registryRefreshCommand() {
  return {.name = "refresh",
          .summary = "Renew the signatures before they expire",
          .description =
              "Clients refuse an expired registry, so run this on a schedule, well within the timestamp's "
              "lifetime. It needs only the timestamp and snapshot keys, and says when another is due. It "
              "also revives a registry that has expired, and prunes files that were superseded "
              "over a week ago.",
          .positionals = {registryFolder()},
          .options = {keysOption(), expiresOption(), dryRunOption()},
          .examples = {{"skills registry refresh site --keys ~/acme-keys", "What a daily job runs"}},
          .run = runRefresh};
}

Command registryRotateCommand() {
  return {.name = "rotate",
          .summary = "Replace a role's key, or change who holds it",
          .description =
              "Makes a new key in KEYDIR and retires the old one. Users keep their fingerprint. Changing the "
              "plugins key needs the targets key. Any other change needs the root keys, and waits for "
              "`skills registry sign` if too few of them are in KEYDIR.",
          .positionals = {registryFolder(), {.name = "ROLE", .help = "Whose key", .choices = keyRoles()}},
          .options = {keysOption(),
                      listOption("add-key", "FILE", "Add this public key, and make none", Completion::Path),
                      listOption("remove-key", "ID", "Remove the key whose ID starts so"),
                      valueOption("threshold", "N", "How many of the role's keys must sign"), encryptOption(),
                      dryRunOption()},
          .examples =
              {{"skills registry rotate site timestamp --keys ~/acme-keys", "Replace a leaked key"},
               {"skills registry rotate site root --add-key second.pub.pem --threshold 2 --keys ~/acme-keys",
                "Share the root with a second holder"}},
          .run = runRotate};
}

Command registrySignCommand() {
  return {.name = "sign",
          .summary = "Add your signature to a change of keys",
          .description =
              "Shows what the waiting root changes, and signs it with the root keys in KEYDIR. The change "
              "goes live once enough holders have signed.",
          .positionals = {registryFolder()},
          .options = {keysOption(), flagOption("discard", "Drop the waiting root instead"), yesOption(),
                      dryRunOption()},
          .examples = {{"skills registry sign site --keys /media/usb/keys --dry-run", "Review the change"},
                       {"skills registry sign site --keys /media/usb/keys", "Sign it"}},
          .run = runSign};
}

}  // namespace skills
