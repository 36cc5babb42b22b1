#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace skills {

std::size_t processorCount();

/// Calls `job` with each index below `count`, on up to `threads` threads, of which the caller's is one. After
/// a job has thrown, no other starts, and the exception is thrown here.
void forEachInParallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& job);

/// The same on the processors. A thread has to be worth its start, so each gets at least `share` jobs.
void shareOut(std::size_t count, std::size_t share, const std::function<void(std::size_t)>& job);

/// What `convert` makes of each item, in order. See `shareOut`.
template <typename Item, typename Convert>
auto mappedInParallel(const std::vector<Item>& items, std::size_t share, const Convert& convert) {
  std::vector<decltype(convert(items.front()))> results(items.size());
  shareOut(items.size(), share, [&](std::size_t index) { results[index] = convert(items[index]); });
  return results;
}

}  // namespace skills
