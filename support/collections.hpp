#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace skills {

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first element that matches, or null.
template <typename Range, typename Predicate>
auto findIf(Range& range, Predicate matches) -> decltype(&*std::begin(range)) {
  const auto found = std::find_if(std::begin(range), std::end(range), matches);
  return found == std::end(range) ? nullptr : &*found;
}

template <typename Element, typename Range>
void append(std::vector<Element>& list, const Range& more) {
  list.insert(list.end(), std::begin(more), std::end(more));
}

template <typename Element>
void addOnce(std::vector<Element>& list, const Element& value) {
  if (!contains(list, value)) {
    list.push_back(value);
  }
}

}  // namespace skills
