#include "index/reading/mirrors.hpp"

#include <fmt/format.h>

#include "index/reading/remotes.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Path folderOf(std::string_view location) {
  constexpr std::string_view fileScheme = "file://";
  return location.starts_with(fileScheme) ? percentDecode(location.substr(fileScheme.size()))
                                          : std::string(location);
}

}  // namespace

Mirrors::Mirrors(const RegistryAddress& address, const RegistryContext& context)
    : registryName_(address.name), reporter_(context.reporter) {
  if (!address.embedded.empty()) {
    locations_.push_back({address.name, bundleRemote(address.embedded)});
  }
  for (const std::string& location : address.locations) {
    if (!isHttpUrl(location)) {
      locations_.push_back({location, folderRemote(folderOf(location))});
    } else if (!context.offline) {
      const bool mayHaveToken = isSameOrigin(location, address.locations.front());
      locations_.push_back(
          {displayUrl(location), httpRemote(context.http, location, mayHaveToken ? address.token : "")});
    }
  }
  if (locations_.empty()) {
    offline_ = true;
    locations_.push_back({address.name, offlineRemote()});
  }
}

std::vector<tuf::RemoteFile> Mirrors::fetchAll(const std::vector<tuf::RemoteRequest>& requests) {
  return locations_[current_].remote->fetchAll(requests);
}

void Mirrors::attempt(const std::function<void()>& work) {
  std::vector<Error> failures;
  while (failures.size() < locations_.size()) {
    try {
      work();
      return;
    } catch (const Error& failure) {
      failures.push_back(failure);
    }
    const std::string& failed = locations_[current_].name;
    current_ = (current_ + 1) % locations_.size();
    if (failures.size() < locations_.size()) {
      reporter_.warn(fmt::format("{} at {} failed, so trying {}: {}", registryName_, failed,
                                 locations_[current_].name, failures.back().what()));
    }
  }
  const Error* unverified =
      findIf(failures, [](const Error& each) { return each.code() == ExitCode::Unverified; });
  throw Error(unverified != nullptr ? *unverified : failures.front());
}

}  // namespace skills
