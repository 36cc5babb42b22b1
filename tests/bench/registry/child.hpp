#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills::bench {

struct Cost {
  double wallMs = 0;
  double cpuMs = 0;
  double peakMegabytes = 0;
};

/// The median of each figure.
Cost medianOf(const std::vector<Cost>& costs);
double medianOf(std::vector<double> values);

/// A process whose cost is measured. One that still runs on destruction is terminated.
class Child {
 public:
  /// Runs `work` in a copy of this process, so that the memory it needs never counts against later children.
  explicit Child(const std::function<void()>& work);
  /// Runs a program, given by its path. What it prints goes to `outputFile`.
  Child(std::vector<std::string> command, const Environment& environment, const Path& outputFile);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  bool running() const;
  /// Throws unless it succeeds.
  Cost wait();

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Path outputFile_;
  pid_t process_ = 0;
};

}  // namespace skills::bench
