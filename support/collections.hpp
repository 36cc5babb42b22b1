#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace skills {

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first element that matches, or null.
template <typename Range, typename Predicate>
auto findIf(Range& range, Predicate matches) -> decltype(&*std::begin(range)) {
  const auto found = std::find_if(std::begin(range), std::end(range), std::move(matches));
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

/// The elements that match.
template <typename Range, typename Predicate>
auto filtered(const Range& range, Predicate matches) {
  std::vector<std::remove_cvref_t<decltype(*std::begin(range))>> results;
  std::copy_if(std::begin(range), std::end(range), std::back_inserter(results), matches);
  return results;
}

/// The first element whose member `name` is that, or null.
template <typename Range, typename Name>
auto findNamed(Range&& range, const Name& name) {
  return findIf(range, [&](const auto& element) { return element.name == name; });
}

}  // namespace skills
