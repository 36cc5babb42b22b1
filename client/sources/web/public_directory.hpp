#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/process/environment.hpp"
#include "support/reporter.hpp"

/// The public directory of skills that `npx skills find` asks.
namespace skills {

struct DirectoryHit {
  std::string name;
  std::string source;  ///< What `skills add` takes to install this one skill.
  std::string page;
  std::uint64_t installs = 0;
};

struct DirectoryQuery {
  std::string words;
  std::string owner;  ///< Empty for all.
  std::size_t limit = 20;
};

std::string publicDirectoryUrl(const Environment& environment);
/// The most installed first. Throws if the directory cannot be asked.
std::vector<DirectoryHit> searchPublicDirectory(const DirectoryQuery& query, const Environment& environment,
                                                Reporter& reporter);

}  // namespace skills
