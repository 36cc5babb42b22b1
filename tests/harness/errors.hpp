#pragma once

#include <gmock/gmock.h>

#include <string>

#include "support/error.hpp"

namespace skills::test {

/// `EXPECT_THAT([&] { … }, FailsWith(ExitCode::Refused, "cause"))`.
inline auto FailsWith(ExitCode code, const std::string& text) {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::code, code),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(text))));
}

}  // namespace skills::test
