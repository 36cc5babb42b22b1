#pragma once

#include <string>
#include <vector>

#include "tests/bench/registry/stage.hpp"

namespace skills::bench {

/// A Markdown table with a column for each registry, printed a row at a time.
class Report {
 public:
  explicit Report(const std::vector<SyntheticRegistry>& registries);

  /// `target` describes what `holds` tested; both are left out for a row that only informs.
  void row(const std::string& label, const std::vector<double>& values, const std::string& target = {},
           bool holds = true);
  bool allHold() const { return allHold_; }

 private:
  bool allHold_ = true;
};

/// Registries are in rising order of size.
struct Benchmark {
  Stage& stage;
  const std::vector<SyntheticRegistry>& registries;
  Report& report;

  void firstAdd();
  void publishing();
  void manyPlugins();
  /// Imports each catalogue, then searches and refreshes it.
  void catalogue();
};

}  // namespace skills::bench
