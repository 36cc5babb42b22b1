#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "support/files/files.hpp"

namespace skills::bench {

/// In five plugins of every registry.
constexpr auto rareWord = "zebrafish";
/// Every registry has this many plugins with an archive of their own. All others share one.
constexpr int sampleCount = 20;
std::string sampleName(int number);

/// Made-up words whose frequencies follow Zipf's law, as those of real text do.
class Language {
 public:
  Language();

  const std::string& commonestWord() const { return words_.front(); }
  const std::string& word() { return words_[ranks_(random_)]; }
  std::string sentence(int wordCount);

 private:
  std::vector<std::string> words_;
  std::discrete_distribution<std::size_t> ranks_;
  std::mt19937_64 random_;
};

/// A signed registry of made-up plugins.
struct SyntheticRegistry {
  SyntheticRegistry(const Path& workFolder, std::uint64_t size);

  /// Publishes it with the real publisher, unless an earlier run has.
  void generate() const;
  std::string fingerprint() const;

  std::uint64_t plugins;
  Path folder;
  Path keys;
};

}  // namespace skills::bench
