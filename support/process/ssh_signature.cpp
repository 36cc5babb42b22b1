#include "support/process/ssh_signature.hpp"

#include <fmt/format.h>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/files.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class SignatureFolder {
 public:
  explicit SignatureFolder(const Environment& environment)
      : path(environment.temporaryFolder() / ("skills-" + randomHex(8))) {
    createFolders(path);
    makePrivate(path);
  }
  SignatureFolder(const SignatureFolder&) = delete;
  SignatureFolder& operator=(const SignatureFolder&) = delete;
  ~SignatureFolder() {
    tryRemoveFile(path / "signers");
    tryRemoveFile(path / "signature");
    removeFolderIfEmpty(path);
  }

  const Path path;
};

/// From lines such as "256 SHA256:… payments (ED25519)".
std::string commentOfKey(std::string_view fingerprint, std::string_view signers,
                         const Environment& environment) {
  std::string keys;
  for (const std::string_view line : splitLines(signers)) {
    if (const std::size_t key = line.find(" AAAA");
        key != std::string_view::npos && key > 0 && !trim(line).starts_with('#')) {
      keys += fmt::format("{}\n", line.substr(line.find_last_of(" \t", key - 1) + 1));
    }
  }
  const std::string listed =
      runProcess({.arguments = {"ssh-keygen", "-l", "-f", "-"}, .environment = environment, .input = keys})
          .output;
  for (const std::string_view line : splitLines(listed)) {
    if (const std::size_t start = line.find(fingerprint); start != std::string_view::npos) {
      const std::string_view rest = line.substr(start + fingerprint.size());
      const std::string_view comment = trim(rest.substr(0, rest.rfind(" (")));
      return comment == "no comment" ? "" : printableLine(comment);
    }
  }
  return {};
}

}  // namespace

std::string signWithSsh(const std::string& message, const Path& key, const std::string& purpose,
                        const Environment& environment) {
  const ProcessResult result =
      runProcess({.arguments = {"ssh-keygen", "-q", "-Y", "sign", "-n", purpose, "-f", key},
                  .environment = environment,
                  .input = message});
  if (result.exitCode != 0) {
    throw Error(
        ExitCode::Failed,
        fmt::format("cannot sign with {}: {}", environment.display(key), printableLine(trim(result.errors))),
        "give --key a private SSH key that only you can read, or the public half of one in your ssh-agent");
  }
  return result.output;
}

std::optional<std::string> findSshSigner(const SshClaim& claim, std::string_view signers,
                                         const Environment& environment) {
  const SignatureFolder folder(environment);
  replaceFile(folder.path / "signers", replaceAll(signers, "\r\n", "\n") + "\n");
  replaceFile(folder.path / "signature", claim.signature);
  const ProcessResult result =
      runProcess({.arguments = {"ssh-keygen", "-Y", "verify", "-n", claim.purpose, "-I", claim.principal,
                                "-f", folder.path / "signers", "-s", folder.path / "signature"},
                  .environment = environment,
                  .input = claim.message});
  const std::size_t start = result.output.rfind("SHA256:");
  if (result.exitCode != 0 || start == std::string::npos) {
    return std::nullopt;
  }
  const std::string fingerprint(trim(std::string_view(result.output).substr(start)));
  return std::string(trim(commentOfKey(fingerprint, signers, environment) + " " + fingerprint));
}

}  // namespace skills
