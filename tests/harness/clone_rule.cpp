#include "tests/harness/clone_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::test {
namespace {

/// Settings are appended as they come, so their order tells only of a project's past.
std::string withSettingsSorted(const std::string& path, const std::string& text) {
  if (path.ends_with(".json")) {
    return nlohmann::json::parse(text).dump();
  }
  if (!path.ends_with(".toml")) {
    return text;
  }
  std::vector<std::string> tables;
  for (const std::string_view line : splitLines(text)) {
    if (tables.empty() || line.starts_with('[')) {
      tables.emplace_back();
    }
    tables.back() += line;
  }
  std::ranges::sort(tables);
  return join(tables, "\n");
}

Files partsOn(const Sandbox& machine, const Sandbox& original) {
  Files files = readFiles(machine.project);
  // Codex keeps a project's switches in the home folder.
  if (const auto switches = readFileIfExists(machine.home / ".codex/config.toml")) {
    files["~/.codex/config.toml"] = *switches;
  }
  Files parts;
  for (const auto& [path, text] : files) {
    if (!path.ends_with('/') && path.find(editMark) == std::string::npos) {
      // A clone's lock names sources that lie in the original's sandbox.
      const std::string own = replaceAll(text, machine.root.string(), "");
      parts[path] = withSettingsSorted(path, replaceAll(own, original.root.string(), ""));
    }
  }
  return parts;
}

std::vector<std::string> frozenInstallOf(const std::string& lock) {
  std::vector<std::string> command{"install", "--frozen"};
  for (const Json& plugin : parseJson(lock, {.name = "skills.lock"}).value("plugins", Json::object())) {
    const Json servers = plugin.value("mcp", Json::object());
    for (const auto& server : servers.items()) {
      addOnce(command, "--mcp=" + server.key());
    }
  }
  return command;
}

}  // namespace

::testing::AssertionResult cloneGetsTheSameParts(const Sandbox& original) {
  const Sandbox clone;
  for (const char* name : {"skills.json", "skills.lock"}) {
    if (const auto text = readFileIfExists(original.project / name)) {
      replaceFile(clone.project / name, *text);
    }
  }
  if (const auto lock = readFileIfExists(clone.project / "skills.lock")) {
    for (const std::vector<std::string>& command : {frozenInstallOf(*lock), {"verify"}}) {
      if (const Outcome outcome = clone.run(command); outcome.exitCode != 0) {
        return ::testing::AssertionFailure()
               << "in a clone, `" << join(command, " ") << "` ends with " << outcome;
      }
    }
  }
  Files theirs = partsOn(clone, original);
  std::string differences;
  for (const auto& [path, text] : partsOn(original, original)) {
    const auto twin = theirs.extract(path);
    if (twin.empty()) {
      differences += fmt::format("a clone lacks {}\n", path);
    } else if (twin.mapped() != text && text.find(editMark) == std::string::npos) {
      differences += fmt::format("{} holds\n{}\nand in a clone\n{}\n", path, text, twin.mapped());
    }
  }
  for (const auto& [path, text] : theirs) {
    differences += fmt::format("only a clone has {}\n", path);
  }
  return differences.empty() ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << differences;
}

}  // namespace skills::test
