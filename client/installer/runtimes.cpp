#include "client/installer/runtimes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace embedded {
std::string_view runtimeRows();
}

namespace {

constexpr std::string_view subagentPrefix = "eve:";

std::vector<Runtime> readTable() {
  std::vector<Runtime> table;
  for (const std::string_view line : splitLines(embedded::runtimeRows())) {
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    std::vector<std::string_view> cells = split(line, '\t');
    std::ranges::replace(cells, std::string_view("-"), std::string_view());
    table.push_back({cells.at(0), cells.at(1), cells.at(2), cells.at(3), cells.at(4), cells.at(5)});
  }
  return table;
}

fs::path globalDestination(const Runtime& runtime, const fs::path& home, const Environment& environment) {
  const auto atHome = [&](std::string_view path) { return home / path.substr(2); };
  if (runtime.globalPrefix.empty()) {
    return atHome(runtime.globalFolder);
  }
  const std::vector<std::string_view> rule = split(runtime.globalPrefix, '=');
  const std::vector<std::string_view> prefixes = split(rule.at(1), ',');
  const std::string_view rest = runtime.globalFolder.substr(prefixes.front().size() + 1);
  if (rule.front() == "first-existing") {
    const auto* existing =
        findIf(prefixes, [&](std::string_view prefix) { return statusOfTarget(atHome(prefix)).exists(); });
    return atHome(existing != nullptr ? *existing : prefixes.front()) / rest;
  }
  return environment.absolutePath(rule.front()).value_or(atHome(prefixes.front())) / rest;
}

}  // namespace

const std::vector<Runtime>& runtimeTable() {
  static const std::vector<Runtime> table = readTable();
  return table;
}

const Runtime* findRuntime(std::string_view key) {
  if (key.starts_with(subagentPrefix) && SkillName::parse(key.substr(subagentPrefix.size()))) {
    key = "eve";
  }
  return findIf(runtimeTable(), [&](const Runtime& runtime) { return runtime.key == key; });
}

const Runtime& requireRuntime(std::string_view key) {
  if (const Runtime* runtime = findRuntime(key)) {
    return *runtime;
  }
  std::vector<std::string> keys;
  for (const Runtime& runtime : runtimeTable()) {
    keys.emplace_back(runtime.key);
  }
  std::string suggestion = didYouMean(key, keys);
  const auto* longer = findIf(keys, [&](const std::string& known) { return known.starts_with(key); });
  if (suggestion.empty() && longer != nullptr && !key.empty()) {
    suggestion = fmt::format("did you mean `{}`? ", *longer);
  }
  throw Error(ExitCode::Usage, fmt::format("unknown runtime `{}`", printableLine(key)),
              suggestion + "`skills runtimes` lists them all");
}

std::optional<fs::path> destinationOf(std::string_view key, const Scope& scope,
                                      const Environment& environment) {
  const Runtime& runtime = requireRuntime(key);
  if (scope.kind == Scope::Kind::Directory) {
    return scope.root;
  }
  if ((scope.kind == Scope::Kind::Global ? runtime.globalFolder : runtime.projectFolder).empty()) {
    return std::nullopt;
  }
  if (scope.kind == Scope::Kind::Global) {
    return globalDestination(runtime, scope.root, environment);
  }
  if (key.starts_with(subagentPrefix)) {
    return scope.root / "agent/subagents" / key.substr(subagentPrefix.size()) / "skills";
  }
  return scope.root / runtime.projectFolder;
}

fs::path requireDestination(std::string_view key, const Scope& scope, const Environment& environment) {
  if (std::optional<fs::path> destination = destinationOf(key, scope, environment)) {
    return *destination;
  }
  if (requireRuntime(key).projectFolder.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("`{}` takes MCP servers and has no skills destination of its own", key),
                "name another runtime, such as `github-copilot`, or ask for a server with `--mcp`");
  }
  throw Error(ExitCode::Refused, fmt::format("`{}` has no global skills folder", key),
              "install for it in a project, without `-g`");
}

fs::path parkingFolderOf(const fs::path& skillsFolder) {
  return skillsFolder.string() + ".disabled";
}

std::vector<std::string> defaultRuntimePair(const Scope& scope) {
  // `universal` has a global folder of its own. Cline is the first runtime whose folder is ~/.agents/skills.
  return {"claude-code", scope.kind == Scope::Kind::Global ? "cline" : "universal"};
}

std::vector<std::string> fallbackRuntimes(const Scope& scope, const Environment& environment) {
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  std::vector<std::string> detected = detectedRuntimes(scope, environment);
  return detected.empty() ? defaultRuntimePair(scope) : detected;
}

std::vector<std::string> expandRuntimes(const std::vector<std::string>& keys, const Scope& scope,
                                        const Environment& environment) {
  std::vector<std::string> expanded;
  for (const std::string& key : keys) {
    if (key == "*") {
      append(expanded, detectedRuntimes(scope, environment));
      append(expanded, defaultRuntimePair(scope));
    } else {
      requireRuntime(key);
      expanded.push_back(key);
    }
  }
  sortRuntimes(expanded);
  return expanded;
}

void sortRuntimes(std::vector<std::string>& keys) {
  std::vector<std::pair<const Runtime*, std::string>> rows;
  rows.reserve(keys.size());
  for (std::string& key : keys) {
    const Runtime* row = findRuntime(key);
    rows.emplace_back(row, std::move(key));
  }
  std::ranges::sort(rows);
  keys.clear();
  for (auto& [row, key] : rows) {
    if (keys.empty() || keys.back() != key) {
      keys.push_back(std::move(key));
    }
  }
}

}  // namespace skills
