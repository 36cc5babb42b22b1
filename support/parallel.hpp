#pragma once

#include <cstddef>
#include <functional>

namespace skills {

std::size_t processorCount();

/// Calls `job` with each index below `count`, on up to `threads` threads, of which the caller's is one. After
/// a job has thrown, no other starts, and the exception is thrown here.
void forEachInParallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& job);

}  // namespace skills
