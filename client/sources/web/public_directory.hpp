/// The public directory of skills that `npx skills find` asks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/sources/marketplace.hpp"

namespace skills {

struct DirectoryHit {
  std::string name;
  std::string source;  ///< What `skills add` takes to install this one skill.
  std::string page;
  std::uint64_t installs = 0;
};

std::string publicDirectoryUrl(const Environment& environment);
/// The most installed first, of any owner if `owner` is empty. Throws if the directory cannot be asked.
std::vector<DirectoryHit> searchPublicDirectory(const ListingQuery& query, const std::string& owner,
                                                const Environment& environment, Reporter& reporter);

}  // namespace skills
