#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "client/agents/host_plugins.hpp"
#include "client/commands/command.hpp"
#include "client/commands/installing.hpp"
#include "client/present/changes.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "client/reconcile/select/move.hpp"
#include "index/registry_client.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t mostPluginsNamed = 12;

std::string tokenVariableOf(const Arguments& arguments, UserSession& session) {
  std::string name = arguments.value("token-env").value_or("");
  const auto isNamePart = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  // It is not repeated in these messages, in case it is the token itself.
  if (!std::ranges::all_of(name, isNamePart) || (!name.empty() && !session.environment.get(name))) {
    throw Error(ExitCode::Usage, "--token-env does not name a variable that is set",
                "export the token, then give the variable's name without a $");
  }
  return name;
}

std::optional<Digest> fingerprintOf(const Arguments& arguments) {
  const auto text = arguments.value("fingerprint");
  const auto digest = Digest::parse(lowerAscii(trim(text.value_or(""))));
  if (text && !digest) {
    throw Error(ExitCode::Usage, "--fingerprint takes the 64 hex digits of a SHA-256",
                "ask the registry's owner for the SHA-256 of its 1.root.json");
  }
  return digest;
}

/// A root that the user vouches for: by its file, its fingerprint, an earlier add, or an answer now.
void requireTrusted(const RegistryRoot& root, const MarketplaceSpec& spec, const Arguments& arguments,
                    UserSession& session) {
  const std::string found = root.fingerprint.hex();
  const auto expected = fingerprintOf(arguments);
  if (expected && *expected != root.fingerprint) {
    throw Error(
        ExitCode::Unverified,
        fmt::format("the root of {} has the fingerprint {}, not {}", spec.source, found, expected->hex()),
        "check the address and the fingerprint with the registry's owner");
  }
  const auto hasThisRoot = [&](const MarketplaceSpec& other) { return other.fingerprint == found; };
  if (expected || arguments.has("root") || findIf(session.sources().config().marketplaces, hasThisRoot)) {
    return;
  }
  const std::string fact =
      fmt::format("{} is a signed registry whose root has the fingerprint {}", spec.source, found);
  if (!session.terminal.interactive()) {
    throw Error(ExitCode::Usage, fact,
                "compare it with the one that its owner publishes, then give that one with --fingerprint");
  }
  session.terminal.note(fact);
  if (!session.terminal.confirm("Is that the fingerprint that its owner publishes?", false)) {
    throw Error(ExitCode::Failed, "the registry was not added", "ask its owner for the fingerprint");
  }
}

std::optional<RegistryRoot> trustedRootOf(const MarketplaceSpec& spec, const Arguments& arguments,
                                          UserSession& session) {
  std::optional<RegistryRoot> root;
  if (const auto file = arguments.value("root")) {
    root = parseRegistryRoot(readFile(session.environment.resolve(*file)), *file);
  } else if (mayBeRegistry(spec.source)) {
    root = session.sources().registryRoot(spec);
  }
  if (root) {
    requireTrusted(*root, spec, arguments, session);
  } else if (arguments.has("fingerprint") || !spec.mirrors.empty() || !spec.tokenEnv.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not a signed registry: it has no metadata/1.root.json", spec.source),
                "check the address; --fingerprint, --mirror and --token-env are for signed registries");
  }
  return root;
}

void requireUsableName(const std::string& name, ExitCode code) {
  if (!isMarketplaceName(name) || name == starterMarketplace) {
    throw Error(code, fmt::format("a marketplace cannot be called `{}`", printableLine(name)),
                "give it a name of letters, digits and hyphens with --name");
  }
}

/// The same marketplace again takes the new address and options.
void enterMarketplace(Config& config, const MarketplaceSpec& spec) {
  auto* old = findNamed(config.marketplaces, spec.name);
  if (old == nullptr) {
    config.marketplaces.push_back(spec);
  } else if (isSameMarketplace(*old, spec)) {
    *old = spec;
  } else {
    throw Error(
        ExitCode::Refused,
        fmt::format("another marketplace is already called {}: {}", spec.name, old->source),
        fmt::format("choose a name with --name, or run `skills marketplace remove {}` first", spec.name));
  }
}

AddedMarketplace addMarketplace(const std::string& source, const std::optional<std::string>& chosenName,
                                UserSession& session, const Arguments& arguments) {
  if (chosenName) {
    requireUsableName(*chosenName, ExitCode::Usage);
  }
  fingerprintOf(arguments);
  MarketplaceSpec spec{.source = parseMarketplaceLocation(source, session.environment, session.terminal),
                       .tokenEnv = tokenVariableOf(arguments, session)};
  spec.name = chosenName.value_or(spec.source);
  for (const std::string& mirror : arguments.values("mirror")) {
    spec.mirrors.push_back(parseMarketplaceLocation(mirror, session.environment, session.terminal));
  }
  session.sources().lendCredential(parseSource(source, session.environment));
  Config config = session.sources().config();

  MarketplaceSummary summary;
  const auto root = trustedRootOf(spec, arguments, session);
  if (root) {
    spec.fingerprint = root->fingerprint.hex();
  } else {
    summary = session.sources().refresh(spec, CatalogImport::Always);
  }
  spec.name = chosenName.value_or(root ? root->registryName : summary.ownName);
  requireUsableName(spec.name, ExitCode::Refused);
  enterMarketplace(config, spec);

  if (!session.dryRun) {
    if (root) {
      pinRegistryRoot(*root, session.environment);
      summary = session.sources().refresh(spec, CatalogImport::IfSmall);
    }
    updateConfig(session.environment, [&](Config& current) { enterMarketplace(current, spec); });
  }
  return {spec, summary};
}

ExitCode importMarketplaces(UserSession& session) {
  std::vector<Error> failures;
  const std::vector<AddedMarketplace> added = addHostMarketplaces(session, failures);
  if (added.empty() && failures.empty()) {
    session.terminal.note("Claude Code has no marketplaces.");
  }
  std::vector<std::string> commands;
  for (const HostInstall& install : hostInstalls(session.environment)) {
    addOnce(commands, moveCommandFor(install));
  }
  presentImportedMarketplaces(session.terminal, added, commands, session.dryRun);
  return presentFailures(session.terminal, failures);
}

ExitCode runMarketplaceAdd(UserSession& session, const Arguments& arguments) {
  const auto source = arguments.value("SOURCE");
  if (!arguments.has("from")) {
    if (!source) {
      throw Error(ExitCode::Usage, "SOURCE is required",
                  "name a marketplace, or take Claude Code's with `--from claude-code`");
    }
    AddedMarketplace added = addMarketplace(*source, arguments.value("name"), session, arguments);
    added.listings =
        added.spec.isSigned() ? added.listings : session.sources().listingsOf(added.spec, mostPluginsNamed);
    presentAddedMarketplace(session.terminal, added, session.dryRun);
    return ExitCode::Success;
  }
  if (source || std::ranges::any_of(std::array{"name", "fingerprint", "root", "mirror", "token-env"},
                                    [&](const char* option) { return arguments.has(option); })) {
    throw Error(ExitCode::Usage, "--from takes all of an agent's marketplaces as they are",
                "leave out the source and its options, or --from");
  }
  return importMarketplaces(session);
}

}  // namespace

std::vector<AddedMarketplace> addHostMarketplaces(UserSession& session, std::vector<Error>& failures) {
  std::vector<AddedMarketplace> added;
  for (const HostMarketplace& marketplace : hostMarketplaces(session.environment)) {
    try {
      if (marketplace.source.empty()) {
        throw Error(ExitCode::Refused, "it has no repository, folder or URL",
                    "add the repository that holds it");
      }
      added.push_back(addMarketplace(marketplace.source, marketplace.name, session, {}));
    } catch (const Error& error) {
      failures.push_back(error.within("cannot import " + marketplace.name));
    }
  }
  return added;
}

Command marketplaceAddCommand() {
  OptionSpec from =
      valueOption("from", "AGENT", "Add the marketplaces of this agent, and print how to add its plugins");
  from.choices = {"claude-code"};
  return {.name = "add",
          .summary = "Add a signed registry, or a git or local marketplace",
          .description =
              "A repository or folder needs no `marketplace.json`: each of its skills is then a plugin.\n\n"
              "A signed registry's root is pinned now, and all that it serves later is checked against that "
              "root. Vouch for it with `--fingerprint` or `--root`, or answer the question on a terminal; "
              "`--yes` does not answer it.",
          .positionals = {{.name = "SOURCE",
                           .count = PositionalSpec::Count::Optional,
                           .help = "A URL, owner/repo[#ref], a git address, a folder or a marketplace.json",
                           .completion = Completion::Folder}},
          .options = {valueOption("name", "NAME", "Call it this, in place of its own name"),
                      valueOption("fingerprint", "SHA256", "The SHA-256 of the registry's 1.root.json"),
                      valueOption("root", "FILE", "A copy of the registry's root that you trust",
                                  Completion::Path),
                      listOption("mirror", "URL", "Other places that serve the registry, tried in order"),
                      valueOption("token-env", "VAR", "Send this variable's value as a bearer token"), from,
                      yesOption(), dryRunOption(), offlineOption(), jsonOption()},
          .examples = {{"skills marketplace add wshobson/agents", "Add a git marketplace"},
                       {"skills marketplace add --from claude-code", "Move over from /plugin"},
                       {"skills marketplace add https://skills.example.com --root ./1.root.json",
                        "Add a signed registry"}},
          .run = runMarketplaceAdd};
}

}  // namespace skills
