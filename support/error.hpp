#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "support/files/path.hpp"

namespace skills {

/// The program's exit codes. Scripts depend on these numbers.
enum class ExitCode {
  Success = 0,
  Failed = 1,      ///< Could not run: network, disk, an unreadable file, a declined question.
  Usage = 2,       ///< A bad command line, or a choice that needs a terminal.
  Refused = 3,     ///< A valid request with a negative answer.
  Unverified = 4,  ///< A signature, digest, expiry or archive check failed.
};

/// The one error type: `what()` is the cause, `hint()` the next step.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& cause, std::string hint = {});

  ExitCode code() const { return code_; }
  const std::string& hint() const { return hint_; }

  /// The same error, with "`context`: " before its cause.
  Error within(std::string_view context) const;

 private:
  ExitCode code_;
  std::string hint_;
};

/// "cannot `action` `path`: reason", with a hint that fits the reason (permissions, a full disk, ...).
Error systemError(std::string_view action, const Path& path, std::error_code failure);
Error systemError(std::string_view action, const Path& path, int errorNumber);

}  // namespace skills
