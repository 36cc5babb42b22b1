#pragma once

#include <functional>
#include <string>

#include "client/parts/hooks/dialect.hpp"
#include "support/files/path.hpp"
#include "support/process/process.hpp"

/// Lets a hook that was written for one agent answer another. Both sides pass through Claude Code's form.
namespace skills {

struct HookTranslation {
  const HookDialect& caller;
  const HookDialect& written;
  /// These two are in the words of `written`.
  std::string event;
  std::string matcher;
  Path workingFolder;
  /// It was meant to run in the background, where it refuses nothing.
  bool isAdvisory = false;
};

/// `input` is what the agent sent. `run` gives the hook its input, and is called once for each thing that the
/// matcher is about: one patch can write several files. The result is for the agent, and always has the exit
/// code 0, since some agents deny a tool whose hook fails.
ProcessResult translateHook(const HookTranslation& translation, const std::string& input,
                            const std::function<ProcessResult(const std::string&)>& run);

}  // namespace skills
