#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/process/environment.hpp"

namespace skills {

/// Signatures by OpenSSH's `ssh-keygen`, so that a key can also live in an agent or on a token. One that was
/// made for one `purpose` is void for any other.
std::string signWithSsh(const std::string& message, const Path& key, const std::string& purpose,
                        const Environment& environment);

struct SshClaim {
  std::string message;
  std::string signature;
  std::string purpose;
  /// What the first word of the signer's line must match.
  std::string principal;
};

/// `signers` is text in the allowed-signers format. Gives the key's comment there and its fingerprint, or
/// nothing if the signature is false or the key is not listed for that principal.
std::optional<std::string> findSshSigner(const SshClaim& claim, std::string_view signers,
                                         const Environment& environment);

}  // namespace skills
