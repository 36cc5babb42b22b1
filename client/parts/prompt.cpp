#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A slash command or a subagent: one Markdown file.
class Prompts : public PartKind {
 public:
  struct Traits {
    Part::Kind kind;
    const char* noun;
    const char* lockKey;
    const char* folder;  ///< Below `Agent::prompts`.
    const char* sign;    ///< What comes before its name in a call.
    std::vector<PluginPrompt> PluginComponents::*offered;
  };

  explicit Prompts(const Traits& traits) : traits_(traits) {}

  Part::Kind kind() const override { return traits_.kind; }
  std::string label(const Part& part) const override { return fmt::format("{} {}", traits_.noun, part.name); }
  const char* lockKey() const override { return traits_.lockKey; }

  std::vector<std::string> agentsOf(const LockedPlugin& plugin, const Part& /*part*/) const override {
    std::vector<std::string> agents = plugin.agents;
    std::erase_if(agents, [](const std::string& key) { return requireAgent(key).prompts.project.empty(); });
    return agents;
  }

  Json toLock(const LockedPlugin& /*plugin*/, const Part& part) const override {
    return part.digest.value_or(Digest()).text();
  }

  Part fromLock(const LockedPlugin& /*plugin*/, const std::string& name,
                const JsonReader& json) const override {
    if (!name.ends_with(".md")) {
      json.fail("is not a Markdown file");
    }
    return {.kind = kind(), .name = readPath(name, json).text(), .digest = readDigest(json)};
  }

  /// They all come with the whole plugin. Any other keeps those that it has.
  std::vector<Part> read(PartReading& reading) const override {
    const bool taken = !agentsOf(reading.plugin, {}).empty();
    std::vector<PluginPrompt> wanted = reading.components.*traits_.offered;
    std::erase_if(wanted, [&](const PluginPrompt& prompt) {
      return !taken ||
             (!reading.plugin.whole && reading.installed.find(kind(), prompt.installPath.text()) == nullptr);
    });
    std::vector<Part> parts = store(wanted, *reading.package.tree, reading.files);
    for (const Part& part : parts) {
      const auto files = reading.files.find(part.digest.value_or(Digest()));
      if (files->begin()->second.content.bytes().find("${CLAUDE_PLUGIN_ROOT}") != std::string::npos) {
        reading.warnings.push_back(part.name +
                                   " uses ${CLAUDE_PLUGIN_ROOT}, which is empty outside a plugin");
      }
    }
    if (const std::size_t others = (reading.components.*traits_.offered).size() - parts.size(); others > 0) {
      const std::string reason = taken ? " (they come with the whole plugin)" : " (for Claude Code only)";
      // Commands and subagents share their reason.
      if (!reading.leftOut.empty() && reading.leftOut.back().ends_with(reason)) {
        reading.leftOut.back().insert(reading.leftOut.back().size() - reason.size(),
                                      ", " + countOf(others, traits_.noun));
      } else {
        reading.leftOut.push_back(countOf(others, traits_.noun) + reason);
      }
    }
    return parts;
  }

  void restore(const LockedPlugin& /*plugin*/, const Package& package, FileStore& files) const override {
    Reporter quiet;
    if (const auto manifest = pluginOf(package)) {
      store(readPluginComponents(*package.tree, *manifest, quiet).*traits_.offered, *package.tree, files);
    }
  }

  void layOut(const LockedPlugin& plugin, const Part& part, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    const std::string call = replaceAll(fs::path(part.name).replace_extension().string(), "/", ":");
    for (const std::string& agent : plugin.agents) {
      if (const auto folder = requireAgent(agent).prompts.locate(scope, environment)) {
        installation.placements.push_back({.name = fmt::format("{} {}{}", traits_.noun, traits_.sign, call),
                                           .path = folder->file / traits_.folder / part.name,
                                           .isFolder = false,
                                           .digest = part.digest});
      }
    }
  }

 private:
  std::vector<Part> store(const std::vector<PluginPrompt>& prompts, SourceTree& tree,
                          FileStore& files) const {
    auto paths = mapped(prompts, &PluginPrompt::sourcePath);
    tree.prefetch(paths);
    std::vector<Part> parts;
    for (const PluginPrompt& prompt : prompts) {
      const TreeFile file = tree.read(prompt.sourcePath);
      limits::enforce(limits::skillDocumentBytes, file.content.size(), prompt.sourcePath.text());
      parts.push_back({.kind = kind(),
                       .name = prompt.installPath.text(),
                       .digest = files.add({{RelativePath::require(prompt.installPath.fileName()), file}})});
    }
    return parts;
  }

  Traits traits_;
};

}  // namespace

const PartKind& commandParts() {
  static const Prompts kind(
      {Part::Kind::Command, "command", "commands", "commands", "/", &PluginComponents::commands});
  return kind;
}

const PartKind& subagentParts() {
  static const Prompts kind(
      {Part::Kind::Subagent, "subagent", "subagents", "agents", "", &PluginComponents::subagents});
  return kind;
}

}  // namespace skills
