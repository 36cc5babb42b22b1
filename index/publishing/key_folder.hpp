#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "index/publisher.hpp"
#include "index/tuf/metadata.hpp"
#include "index/tuf/signing_key.hpp"

namespace skills {

using SigningKeys = std::vector<tuf::SigningKey>;

/// The roles that have keys of their own.
const std::vector<std::string>& keyRoles();

/// A folder of private keys, as `ROLE-ID.pem`. A file of any other name is tried for every role. A public key
/// counts if a `.sign` script of its name lies beside it. Keys are read, and passphrases asked for, only as
/// they are needed.
class KeyFolder {
 public:
  /// Refuses a folder inside the served one. Both arguments must outlive it.
  KeyFolder(const PublisherOptions& options, Reporter& reporter);

  /// Those of the signers' keys that are here.
  SigningKeys find(const std::string& role, const tuf::Signers& signers);
  /// As `find`, but throws `Refused` if they are too few.
  SigningKeys require(const std::string& role, const tuf::Signers& signers);

  /// Those that sign by a script, and whose files are named for the role.
  SigningKeys scriptedFor(const std::string& role);
  tuf::SigningKey create(const std::string& role);
  /// Moves the keys that `before` has and `after` lacks to `retired/`, if their files are named for the role.
  void retire(const std::string& role, const tuf::Signers& before, const tuf::Signers& after);

  /// The served folder is not trusted, so the keys' folder records which registries it was made for.
  void recordRegistry(const Digest& fingerprint) const;
  void requireRegistry(const Digest& fingerprint) const;

 private:
  const std::optional<tuf::SigningKey>& keyIn(const std::string& fileName);
  std::optional<tuf::SigningKey> read(const Path& file);

  const PublisherOptions& options_;
  Reporter& reporter_;
  std::string passphrase_;
  /// By file name. Empty for a file that holds no private key.
  std::map<std::string, std::optional<tuf::SigningKey>> keys_;
};

}  // namespace skills
