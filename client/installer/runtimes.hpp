#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/installer/scope.hpp"

namespace skills {

/// A row of runtimes.tsv, whose header explains the notation. An absent value is empty.
struct Runtime {
  std::string_view key;
  std::string_view name;
  std::string_view projectFolder;
  std::string_view globalFolder;
  std::string_view globalPrefix;
  std::string_view detection;
};

/// In table order, which decides where the real global copy goes.
const std::vector<Runtime>& runtimeTable();
/// Null for an unknown key. "eve:NAME", the folder of one of Eve's subagents, finds Eve's row.
const Runtime* findRuntime(std::string_view key);
/// Throws a `Usage` error that suggests the nearest key.
const Runtime& requireRuntime(std::string_view key);

/// The runtime's skills folder, with links unresolved. Empty if it has none in that kind of scope.
std::optional<fs::path> destinationOf(std::string_view key, const Scope& scope,
                                      const Environment& environment);
/// Throws a `Refused` error where `destinationOf` is empty.
fs::path requireDestination(std::string_view key, const Scope& scope, const Environment& environment);
/// Where the disabled skills of a skills folder wait: beside it, out of the agents' sight.
fs::path parkingFolderOf(const fs::path& skillsFolder);

/// Whether this machine, or the project, shows signs of the runtime.
bool isRuntimeDetected(const Runtime& runtime, const Scope& scope, const Environment& environment);
/// The detected runtimes that have a destination in `scope`, in table order.
std::vector<std::string> detectedRuntimes(const Scope& scope, const Environment& environment);
/// Two keys whose destinations are `.claude/skills` and `.agents/skills` of that scope.
std::vector<std::string> defaultRuntimePair(const Scope& scope);
/// For when nothing names a runtime: those detected, else the default pair. Empty in a `--dir` scope.
std::vector<std::string> fallbackRuntimes(const Scope& scope, const Environment& environment);
/// Checks each key, turns "*" into the detected runtimes and the default pair, and returns them once each, in
/// table order.
std::vector<std::string> expandRuntimes(const std::vector<std::string>& keys, const Scope& scope,
                                        const Environment& environment);
/// Sorts known keys into table order, and drops repeats.
void sortRuntimes(std::vector<std::string>& keys);

}  // namespace skills
