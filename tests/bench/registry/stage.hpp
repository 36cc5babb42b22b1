#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/bench/registry/child.hpp"
#include "tests/bench/registry/synthetic.hpp"

namespace skills::bench {

/// What nginx sent, headers included.
struct Traffic {
  std::uint64_t requests = 0;
  std::uint64_t bytes = 0;
  std::uint64_t shardBytes = 0;
  std::uint64_t archiveBytes = 0;
};

/// nginx in front of the registries, and a scratch folder for users' homes.
class Stage {
 public:
  Stage(Path skillsProgram, const Path& workFolder);

  std::string urlOf(const SyntheticRegistry& registry) const;
  /// Since the last call.
  Traffic takeTraffic();

  const Path program;
  const TemporaryFolder scratch;

 private:
  std::string url_;
  std::uint64_t logOffset_ = 0;
  std::optional<Child> nginx_;
};

/// Someone with an empty home, which goes with them.
class User {
 public:
  explicit User(const Stage& stage);

  Child start(std::vector<std::string> arguments) const;
  Cost run(std::vector<std::string> arguments) const { return start(std::move(arguments)).wait(); }
  Cost addMarketplace(const std::string& url, const SyntheticRegistry& registry) const;
  /// What the last command printed.
  std::string output() const { return readFile(home() / "output"); }
  const Path& home() const { return home_.path(); }

 private:
  Path program_;
  TemporaryFolder home_;
};

}  // namespace skills::bench
