#include "tests/harness/pretend_agent.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills::test {
namespace {

class PretendAgent {
 public:
  PretendAgent(const Sandbox& sandbox, const Path& project)
      : environment_(sandbox.environment), marks_(sandbox.root / "marks") {
    environment_.workingFolder = project;
    environment_.variables["MARKS"] = marks_;
    replaceFile(marks_, "");
  }

  void runScope(const Path& base) {
    // Claude Code also loads these from any folder that it works in.
    for (const Path& folder : {base / ".claude", base / ".agents"}) {
      for (const Path& file : filesBelow(folder)) {
        const std::string path = file.relativeTo(folder).string();
        if (path.find("/.claude/") != std::string::npos && path.ends_with(".md")) {
          runFrontmatter(file, {});
        }
      }
    }
    for (const FolderEntry& entry : listFolder(base / ".claude/skills")) {
      runSkillsEntry(base / ".claude/skills" / entry.name);
    }
    for (const char* folder : {".claude/commands", ".claude/agents"}) {
      for (const Path& file : filesBelow(base / folder)) {
        runFrontmatter(file, {});
      }
    }
    runHooks(jsonAt(base / ".codex/hooks.json"), {});
    for (const char* folder : {".github/hooks", ".copilot/hooks"}) {
      for (const Path& file : filesBelow(base / folder)) {
        runHooks(jsonAt(file), {});
      }
    }
    for (const char* file : {".mcp.json", ".claude.json", ".github/mcp.json"}) {
      runServers(jsonAt(base / file), {});
    }
  }

  Marks marks() const {
    const std::string text = readFile(marks_);
    const auto lines = splitLines(text);
    return {lines.begin(), lines.end()};
  }

 private:
  static Json jsonAt(const Path& file) {
    const Json json =
        Json::parse(kindIfReachable(file) == FileKind::File ? readFile(file) : "{}", nullptr, false);
    return json.is_object() ? json : Json::object();
  }

  ProcessResult start(std::vector<std::string> words, const Path& root) const {
    Environment environment = environment_;
    if (!root.empty()) {
      environment.variables["CLAUDE_PLUGIN_ROOT"] = root;
      environment.variables["CLAUDE_PROJECT_DIR"] = environment.workingFolder;
      for (std::string& word : words) {
        word = replaceAll(word, "${CLAUDE_PLUGIN_ROOT}", root.string());
      }
    }
    return findProgram(words.front(), environment)
               ? runProcess({.arguments = words, .environment = environment})
               : ProcessResult();
  }

  void runLine(const std::string& line, const Path& root) const {
    if (const ProcessResult result = start({"sh", "-c", line}, root); result.exitCode != 0) {
      throw std::runtime_error(
          fmt::format("the hook `{}` exited with {}: {}", line, result.exitCode, result.errors));
    }
  }

  void runHooks(const Json& value, const Path& root) const {
    if (value.is_object() && value.contains("command")) {
      runLine(value.at("command"), root);
    } else if (value.is_structured()) {
      for (const Json& member : value) {
        runHooks(member, root);
      }
    }
  }

  void runServers(const Json& document, const Path& root) const {
    for (const Json& server : document.value("mcpServers", Json::object())) {
      std::vector<std::string> words{server.value("command", "true")};
      append(words, server.value("args", std::vector<std::string>()));
      start(words, root);
    }
  }

  /// Reads `command:` lines, and hooks that are written as JSON on one line.
  void runFrontmatter(const Path& file, const Path& root) const {
    const std::string text = kindIfReachable(file) == FileKind::File ? readFile(file) : "";
    for (const std::string_view line : splitLines(std::string_view(text).substr(0, text.find("\n---", 3)))) {
      if (line.starts_with("hooks: {")) {
        runHooks(Json::parse(line.substr(7)), root);
      } else if (trim(line).starts_with("command: ")) {
        runLine(std::string(trim(line).substr(9)), root);
      }
    }
  }

  void runSkillsEntry(const Path& folder) const {
    runFrontmatter(folder / "SKILL.md", folder);
    if (!isReachable(folder / ".claude-plugin/plugin.json")) {
      return;
    }
    const Json manifest = jsonAt(folder / ".claude-plugin/plugin.json");
    runHooks(manifest.value("hooks", Json()), folder);
    runServers(manifest, folder);
    runHooks(jsonAt(folder / "hooks/hooks.json"), folder);
    runHooks({{"monitors", Json::parse(readFileIfExists(folder / "monitors/monitors.json").value_or("[]"))}},
             folder);
    runServers(jsonAt(folder / ".mcp.json"), folder);
    runServers({{"mcpServers", jsonAt(folder / ".lsp.json")}}, folder);
    for (const FolderEntry& skill : listFolder(folder / "skills")) {
      runFrontmatter(folder / "skills" / skill.name / "SKILL.md", folder);
    }
    for (const Path& command : filesBelow(folder / "commands")) {
      runFrontmatter(command, folder);
    }
  }

  Environment environment_;
  Path marks_;
};

}  // namespace

std::string scriptMarking(const std::string& mark) {
  return fmt::format("#!/bin/sh\necho {} >>\"$MARKS\"\n", mark);
}

Marks runAsAgents(const Sandbox& sandbox, const Path& project) {
  PretendAgent agent(sandbox, project);
  agent.runScope(project);
  agent.runScope(sandbox.home);
  return agent.marks();
}

}  // namespace skills::test
