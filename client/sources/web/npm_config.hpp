#pragma once

#include <map>
#include <string>

#include "support/http/http.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// A package as a marketplace's entry asks for it.
struct NpmPackage {
  std::string name;
  /// The entry's own, if it names one.
  std::string registry;
};

/// The user's settings for npm: `npm_config_` variables, their .npmrc, and the global one. The nearest .npmrc
/// above the working folder may have come with a clone, so it can name a scope's registry and nothing else.
class NpmConfig {
 public:
  explicit NpmConfig(const Environment& environment);

  /// That of the package's scope, else the entry's, else the user's. It ends in a slash, or is empty.
  std::string registryOf(const NpmPackage& package) const;
  /// Adds the login that is set for the request's host and path. False if there is none.
  bool authorise(HttpRequest& request) const;
  /// The same, but anywhere on the host of the package's registry, that registry's login will do.
  void authorise(HttpRequest& request, const NpmPackage& package) const;

 private:
  void addFile(const Path& file);
  std::string setting(const std::string& key) const;
  std::string registryOfScope(const std::string& package) const;
  bool addLoginOf(const std::string& address, HttpRequest& request) const;

  const Environment& environment_;
  std::map<std::string, std::string> settings_;
};

}  // namespace skills
