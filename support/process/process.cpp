#include "support/process/process.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/process/system.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::optional<Path> programAt(const Path& path) {
  for (const std::string_view ending : platform.programEndings) {
    const bool hasEnding = lowerAscii(path.fileName()).ends_with(ending);
    if (Path file = hasEnding ? path : Path(path.string() + std::string(ending));
        kindIfReachable(file) == FileKind::File && os::mayRun(file)) {
      return file;
    }
  }
  return std::nullopt;
}

Path requireProgram(const ProcessRequest& request) {
  const std::string& name = request.arguments.at(0);
  const auto program = findProgram(name, request.environment);
  if (!program) {
    throw Error(ExitCode::Failed, fmt::format("cannot find the program `{}`", name),
                fmt::format("install {}, or add its folder to PATH", name));
  }
  return *program;
}

}  // namespace

ProcessResult runProcess(const ProcessRequest& request) {
  return os::run(requireProgram(request), request);
}

int becomeProcess(ProcessRequest request) {
  request.inheritStreams = true;
  return os::become(requireProgram(request), request);
}

std::optional<Path> findProgram(std::string_view name, const Environment& environment) {
  if (!Path(name).parent().empty()) {
    return programAt(environment.workingFolder / name);
  }
  const std::string searchPath = environment.get("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const Path folder : split(searchPath, platform.searchPathSeparator)) {
    // A relative entry would run a program out of whatever checkout is the working folder.
    if (auto program = folder.isAbsolute() ? programAt(folder / name) : std::nullopt) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace skills
