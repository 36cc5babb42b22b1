#pragma once

#include <map>
#include <string>

#include "client/model/source.hpp"
#include "support/error.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// The whole URLs of the sources whose query holds a credential. Shared files have a mask in its place, and
/// this machine keeps each URL in a private file of the state folder.
class SecretUrls {
 public:
  /// `environment` must outlive this.
  explicit SecretUrls(const Environment& environment) : environment_(environment) {}

  /// Makes the credential that `source` was typed with, if any, serve for the rest of this command.
  void lend(const Source& source);
  /// What to request for `source`. Throws if this machine lacks its credential.
  std::string urlOf(const Source& source) const;
  /// Stores the credential that was lent for `source`, if any.
  void keep(const Source& source) const;

 private:
  Path fileOf(const Source& source) const;

  const Environment& environment_;
  /// By location.
  std::map<std::string, std::string> lent_;
};

/// How to give this machine the credential of a source whose location has a mask.
std::string credentialHint(const Source& source);

}  // namespace skills
