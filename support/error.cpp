#include "support/error.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

const char* hintFor(int errorNumber) {
  switch (errorNumber) {
    case EACCES:
    case EPERM:
      return "check who owns it and its folder, and their permissions";
    case EROFS:
      return "the filesystem is read-only: choose another place";
    case ENOSPC:
      return "free some disk space, then try again";
    case EFBIG:
      return "raise the limit on file size (`ulimit -f`), then try again";
    case EMFILE:
    case ENFILE:
      return "raise the limit on open files (`ulimit -n`), then try again";
    case EBUSY:
      return "close the program that is using it, such as an editor, an agent or a terminal, then try again";
    case ENOENT:
      return "check the path";
    case ENOTDIR:
    case EEXIST:
    case EISDIR:
    case ENOTEMPTY:
      return "something else is at that path or above it: move it away, then try again";
    case ELOOP:
      return "a link on the way leads back to itself: remove or correct it";
    case ENAMETOOLONG:
      return "use a shorter path";
    default:
      return "check the path and the disk, then try again";
  }
}

}  // namespace

// An error often repeats what was typed, and ends up in a log.
Error::Error(ExitCode code, const std::string& cause, std::string hint)
    : std::runtime_error(withoutCredentials(cause)), code_(code), hint_(std::move(hint)) {
  hint_ = withoutCredentials(hint_);
}

Error Error::within(std::string_view context) const {
  return {code_, fmt::format("{}: {}", context, what()), hint_};
}

Error systemError(std::string_view action, const Path& path, std::error_code failure) {
  const std::string cause = fmt::format("cannot {} {}: {}", action, path.string(), failure.message());
  return {ExitCode::Failed, printableLine(cause),
          hintFor(failure.category() == std::generic_category() ? failure.value() : 0)};
}

Error systemError(std::string_view action, const Path& path, int errorNumber) {
  return systemError(action, path, {errorNumber, std::generic_category()});
}

}  // namespace skills
