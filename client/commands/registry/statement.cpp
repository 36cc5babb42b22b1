#include "client/commands/registry/statement.hpp"

#include <fmt/format.h>

#include <array>

#include "client/parts/lock_values.hpp"
#include "index/file_bundle.hpp"
#include "support/collections.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/process/ssh_signature.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t statementFormat = 1;
constexpr const char* releasePurpose = "skills-release";

TeamStatement parseStatement(std::string_view text, const std::string& name) {
  const JsonOrigin origin{name, ExitCode::Refused, "make it again with `skills registry submit`"};
  const Json document = parseJson(text, origin);
  const JsonReader reader(document, origin);
  reader.requireFormatVersion(statementFormat);
  TeamStatement statement{
      Digest::parse(reader.at("registry").string()).value_or(Digest()),
      {reader.at("action").string(), reader.at("name").string(), reader.stringOr("versions"),
       printableLine(reader.stringOr("reason")), reader.stringOr("successor")},
      Digest::parse(reader.stringOr("archive"))};
  if (!contains(std::array<std::string, 6>{"publish", "yank", "unyank", "revoke", "deprecate", "undeprecate"},
                statement.request.action)) {
    reader.at("action").fail("is not known");
  }
  if (!isRegistryName(statement.request.name)) {
    reader.at("name").fail("is not a plugin's name");
  }
  return statement;
}

}  // namespace

std::string packSubmission(const TeamStatement& statement, std::string_view archive, const Path& key,
                           const Environment& environment) {
  const Amendment& request = statement.request;
  // A registry applies each statement once, so two wishes must differ.
  Json json = {{"formatVersion", statementFormat},  {"registry", statement.registry.hex()},
               {"action", request.action},          {"name", request.name},
               {"date", formatTime(currentTime())}, {"nonce", randomHex(8)}};
  setUnlessEmpty(json, "versions", request.versions);
  setUnlessEmpty(json, "reason", request.reason);
  setUnlessEmpty(json, "successor", request.successor);
  setUnlessEmpty(json, "archive", statement.archive ? statement.archive->text() : "");
  const std::string text = prettyJson(json);
  const std::string signature = signWithSsh(text, key, releasePurpose, environment);
  return packBundle({{"statement.json", text}, {"statement.sig", signature}, {"upload.tar.gz", archive}});
}

CheckedSubmission checkSubmission(const Path& file, const Digest& registry, std::string_view owners,
                                  const Environment& environment) {
  const std::string shown = environment.display(file);
  const std::string bytes = readFile(file, limits::archiveBytes.value + limits::manifestBytes.value);
  FileBundle files = unpackBundle(bytes, shown).value_or(FileBundle());
  const std::string text(files["statement.json"]);
  const std::string signature(files["statement.sig"]);
  if (text.empty()) {
    throw Error(ExitCode::Refused, shown + " is no submission, or was damaged",
                "make one with `skills registry submit`, and pass it on as binary");
  }
  const TeamStatement statement = parseStatement(text, shown);
  const std::string& name = statement.request.name;
  const auto signer = findSshSigner({text, signature, releasePurpose, name}, owners, environment);
  if (!signer) {
    throw Error(
        ExitCode::Refused, fmt::format("{} is not signed by an owner of {}", shown, name),
        fmt::format(
            "its team's line in the owners file must read like `{} namespaces=\"{}\" ssh-ed25519 KEY TEAM`",
            name, releasePurpose));
  }
  if (statement.registry != registry) {
    throw Error(ExitCode::Refused,
                fmt::format("{} was signed for another registry, whose fingerprint is {}", shown,
                            statement.registry.hex()),
                "have its team submit it with this registry's address");
  }
  if (statement.request.action == "publish" && statement.archive != Digest::of(files["upload.tar.gz"])) {
    throw Error(ExitCode::Unverified,
                fmt::format("the archive in {} is not the one that its team signed", shown),
                "find out who changed it");
  }
  return {statement, *signer, std::string(files["upload.tar.gz"]),
          prettyJson({{"statement", text}, {"signature", signature}}),
          fmt::format("statements/{}.json", Digest::of(text).hex())};
}

}  // namespace skills
