#pragma once

#include <map>
#include <string>

#include "support/http/http.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// What the user's .npmrc says, and the nearest one above the working folder. That one may have come with a
/// clone, so it can name a scope's registry and nothing else.
class NpmConfig {
 public:
  explicit NpmConfig(const Environment& environment);

  /// Empty for a package without a scope, or whose scope has no registry of its own.
  std::string registryOfScope(const std::string& package) const;
  /// Adds the token that is set for the request's host and path, if any.
  void authorise(HttpRequest& request) const;

 private:
  const Environment& environment_;
  std::map<std::string, std::string> user_;
};

}  // namespace skills
