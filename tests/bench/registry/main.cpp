#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/text/text.hpp"
#include "tests/bench/registry/scenarios.hpp"

namespace skills::bench {
namespace {

constexpr auto usage = R"(usage: registry-bench WORK_FOLDER [PLUGINS]...

Measures the program `skills` beside this one against registries of 10000, 100000 and 1000000
plugins, or of the given sizes. They are generated in WORK_FOLDER once, and take about 7 GB.
Prints a Markdown table, and exits 3 if a target is missed.)";

ExitCode run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments.front().starts_with('-')) {
    throw Error(ExitCode::Usage, usage);
  }
  const Path workFolder = Environment::ofThisProcess().resolve(arguments.front());
  std::vector<std::string> sizes(arguments.begin() + 1, arguments.end());
  if (sizes.empty()) {
    sizes = {"10000", "100000", "1000000"};
  }
  std::vector<SyntheticRegistry> registries;
  for (const std::string& size : sizes) {
    const auto plugins = parseUnsigned(size);
    if (!plugins || *plugins < 4000) {
      throw Error(ExitCode::Usage, fmt::format("`{}` is not a number of at least 4000", size));
    }
    const SyntheticRegistry& registry = registries.emplace_back(workFolder, *plugins);
    Child([&] { registry.generate(); }).wait();
  }
  std::ranges::sort(registries, {}, &SyntheticRegistry::plugins);

  Stage stage(realPath("/proc/self/exe").parent() / "skills", workFolder);
  Report report(registries);
  Benchmark benchmark{stage, registries, report};
  benchmark.publishing();
  benchmark.firstAdd();
  benchmark.manyPlugins();
  benchmark.catalogue();
  return report.allHold() ? ExitCode::Success : ExitCode::Refused;
}

}  // namespace
}  // namespace skills::bench

int main(int count, char** words) {
  try {
    return static_cast<int>(skills::bench::run({words + 1, words + count}));
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
