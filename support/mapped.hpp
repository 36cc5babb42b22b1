#pragma once

#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace skills {

/// What `convert`, a function or a member, gives for each element.
template <typename Range, typename Convert>
auto mapped(const Range& range, Convert convert) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Convert&, decltype(*std::begin(range))>>> results;
  results.reserve(std::size(range));
  for (const auto& element : range) {
    results.push_back(std::invoke(convert, element));
  }
  return results;
}

}  // namespace skills
