#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace skills {

std::size_t processorCount() {
  return std::max(1U, std::thread::hardware_concurrency());
}

void shareOut(std::size_t count, std::size_t share, const std::function<void(std::size_t)>& job) {
  constexpr std::size_t mostThreads = 8;
  forEachInParallel(count, count < 2 * share ? 1 : std::min({count / share, processorCount(), mostThreads}),
                    job);
}

void forEachInParallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::once_flag failedOnce;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        job(index);
      }
    } catch (...) {
      next = count;
      std::call_once(failedOnce, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < std::min(count, threads)) {
      helpers.emplace_back(work);
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give, so those that run do all the work.
  }
  work();
  std::ranges::for_each(helpers, &std::thread::join);
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace skills
