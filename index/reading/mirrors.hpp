#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "index/registry_client.hpp"
#include "index/tuf/remote.hpp"

namespace skills {

/// A registry's locations, of which one is in use at a time.
class Mirrors final : public tuf::Remote {
 public:
  Mirrors(const RegistryAddress& address, const RegistryContext& context);

  std::vector<tuf::RemoteFile> fetchAll(const std::vector<tuf::RemoteRequest>& requests) override;

  /// Runs `work`, which fetches and checks, against one location after another until it succeeds, and stays
  /// with that one. If all fail, a failed check is thrown in preference to a location that was down.
  void attempt(const std::function<void()>& work);
  /// There is no location that may be asked.
  bool offline() const { return offline_; }

 private:
  struct Location {
    std::string name;
    std::unique_ptr<tuf::Remote> remote;
  };

  std::string registryName_;
  Reporter& reporter_;
  std::vector<Location> locations_;
  std::size_t current_ = 0;
  bool offline_ = false;
};

}  // namespace skills
