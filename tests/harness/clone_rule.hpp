#pragma once

#include <gtest/gtest.h>

#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// What marks the user's own text in an installed file, and the name of a file that the user added.
constexpr std::string_view editMark = "-by-user";

/// Whether `install --frozen` on a new machine, given only the project's manifest and lock, yields the
/// project's skills, commands, subagents, servers and switches, the user's marked edits apart.
::testing::AssertionResult cloneGetsTheSameParts(const Sandbox& original);

}  // namespace skills::test
