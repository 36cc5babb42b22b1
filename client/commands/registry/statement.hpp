#pragma once

#include <optional>
#include <string>

#include "client/commands/registry/amendment.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// What a team asks of one registry, and signs with its own key.
struct TeamStatement {
  Digest registry;
  /// For a release, the action is "publish" and `versions` is its version.
  Amendment request;
  std::optional<Digest> archive;
};

/// The bytes of a submission's file.
std::string packSubmission(const TeamStatement& statement, std::string_view archive, const Path& key,
                           const Environment& environment);

/// A submission whose signature, registry and archive were checked.
struct CheckedSubmission {
  TeamStatement statement;
  std::string signer;
  std::string archive;
  /// The statement and its signature, as the registry keeps them, and their path there.
  std::string receipt;
  std::string receiptPath;
};

/// `owners` is text in OpenSSH's allowed-signers format, whose principals are plugins' names.
CheckedSubmission checkSubmission(const Path& file, const Digest& registry, std::string_view owners,
                                  const Environment& environment);

}  // namespace skills
