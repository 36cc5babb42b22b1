#pragma once

#include "support/error.hpp"

namespace skills {

/// A file or folder of a source could not be read at all. Unlike a fault in its content, this is never
/// skipped: what it holds would seem to be gone from the source.
class UnreadFile : public Error {
 public:
  explicit UnreadFile(const Error& cause) : Error(cause) {}
};

}  // namespace skills
