#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills {

struct ProcessRequest {
  /// The program, found on the environment's PATH, then its arguments. No shell is involved.
  std::vector<std::string> arguments;
  /// The child's whole environment and its working folder.
  Environment environment;
  std::string input;
  /// Receives standard output as it comes, in place of `ProcessResult::output`. If it throws, the child ends.
  ChunkSink onOutput;
  std::optional<std::chrono::milliseconds> timeout;
  /// Starts the child in a session of its own, where it cannot open the terminal to prompt.
  bool detachFromTerminal = false;
  /// Gives the child this process's standard streams, and captures nothing.
  bool inheritStreams = false;
  /// Returns at once with no result. The child goes on by itself, and must print nothing.
  bool isLeftRunning = false;
};

constexpr std::size_t mostErrorBytes = 4 << 20;

struct ProcessResult {
  int exitCode = 0;  ///< 128 plus the signal, if one ended the child.
  bool timedOut = false;
  std::string output;
  std::string errors;  ///< Cut to `mostErrorBytes`.
};

/// Throws only if the program cannot be started.
ProcessResult runProcess(const ProcessRequest& request);
/// Hands this process and its streams over to the program, so that signals reach it. Where the system cannot
/// do that, it waits for the program and returns its exit code.
int becomeProcess(ProcessRequest request);

std::optional<Path> findProgram(std::string_view name, const Environment& environment);

}  // namespace skills
