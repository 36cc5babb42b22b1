#pragma once

#include "support/process/shared_library.hpp"

/// In a class with a `Library library_`, declares `member` as that library's C function `symbol`, with
/// the type that the library's own header gives it.
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a name being declared.
#define SKILLS_LIBRARY_FUNCTION(member, symbol) \
  decltype(&::symbol) member = library_.function<decltype(::symbol)>(#symbol, [](auto) { return &::symbol; })
// NOLINTEND(bugprone-macro-parentheses)
