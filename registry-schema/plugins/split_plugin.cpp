#include <fmt/format.h>

#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "registry-schema/plugins/foreign_hooks.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json jsonOf(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::Scalar) {
    return node.text;
  }
  Json json = node.kind == YamlNode::Kind::Map ? Json::object() : Json::array();
  for (const YamlNode& child : node.children) {
    (json.is_object() ? json[child.key] : json.emplace_back()) = jsonOf(child);
  }
  return json;
}

/// Whether an agent could find the key, where part of the frontmatter was beyond our reader too.
bool mayHold(std::string_view text, const SkillDocument& document, std::string_view key) {
  using enum FrontmatterProblem::Kind;
  const auto parts = splitAtFences(text);
  if (document.frontmatter.find(key) != nullptr || !parts ||
      (document.findProblem(InvalidYaml) == nullptr && document.findProblem(TooLarge) == nullptr)) {
    return document.frontmatter.find(key) != nullptr;
  }
  std::string block(parts->block);
  std::erase_if(block, [](char letter) { return letter == ' ' || letter == '"' || letter == '\''; });
  return block.find(std::string(key) + ":") != std::string::npos;
}

class Splitter {
 public:
  explicit Splitter(FileTree files) : result_{.quiet = std::move(files)} {}

  SplitPlugin run() {
    const Json published = manifest_;
    takeFromFrontmatter();
    readOthersHooks();
    takeHooks();
    // A manifest may say only that its agent is to have none.
    if (found_.size() == 1 && found_.contains("native") &&
        std::ranges::all_of(found_["native"], &Json::empty)) {
      found_.erase("native");
    }
    takeMembers("lspServers", ".lsp.json");
    takeMonitors();
    takeSettings();
    takePrograms();
    spellOutPaths();
    // Servers come back one by one, and this program resolves the dependencies and knows what is on.
    for (const char* key :
         {"mcpServers", "dependencies", "defaultEnabled", "excludeTools", "apmDependencies"}) {
      manifest_.erase(key);
    }
    std::erase_if(files_, [](const auto& file) { return lowerAscii(file.first.text()) == ".mcp.json"; });
    if (manifest_ != published) {
      files_[RelativePath::require(claudeManifestPath)] = {Blob(prettyJson(manifest_))};
    }
    result_.hooks = found_.empty() ? "" : compactJson(found_);
    return std::move(result_);
  }

 private:
  static Json parse(const RelativePath& path, const TreeFile& file) {
    limits::enforce(limits::manifestBytes, file.content.size(), path.text());
    return parseEditedJson(file.content.bytes(), {.name = path.text(), .hint = "tell the plugin's author"});
  }

  Json readFileAt(std::string_view place) const {
    const auto path = RelativePath::parse(place);
    const auto file = path ? files_.find(*path) : files_.end();
    if (file == files_.end()) {
      throw Error(ExitCode::Refused,
                  fmt::format("the plugin's manifest names {}, which it does not hold", printableLine(place)),
                  "tell the plugin's author, or install it with `--layout loose`");
    }
    return parse(file->first, file->second);
  }

  /// Takes out the documents that `key` of `holder` names or holds, and the one at its usual place.
  std::vector<Json> take(Json& holder, const char* key, std::string_view usualPlace, bool isList = false) {
    std::vector<Json> documents;
    const Json declared = holder.value(key, Json::array());
    holder.erase(key);
    for (const Json& each : declared.is_array() && !isList ? declared : Json::array({declared})) {
      addOnce(documents, each.is_string() ? readFileAt(each.get<std::string>()) : each);
    }
    // On some disks, a name in another case is the same file.
    std::erase_if(files_, [&](const auto& file) {
      const bool isThere = equalsIgnoringCase(file.first.text(), usualPlace);
      if (isThere) {
        addOnce(documents, parse(file.first, file.second));
      }
      return isThere;
    });
    return documents;
  }

  void keep(const char* key, const Json& value, std::string_view place, const Json& document) {
    if (!value.empty()) {
      found_[key] = value;
      result_.running[RelativePath::require(place)] = {Blob(prettyJson(document))};
    }
  }

  void takeHooks() {
    Json merged = Json::object();
    const bool isGeminis = files_.contains(RelativePath::require(geminiManifestPath));
    for (const Json& document : take(manifest_, "hooks", "hooks/hooks.json")) {
      if (const std::string dialect = dialectOfHooks(document, isGeminis); !dialect.empty()) {
        addNativeHooks(dialect, document);
        continue;
      }
      const bool isWrapped = document.contains("hooks") || document.contains("modules");
      for (const auto& [key, value] : document.items()) {
        if (isWrapped && key != "hooks" && key != "description" && key != "version" && key != "$schema") {
          merged[key] = value;
        }
      }
      const Json events = isWrapped ? document.value("hooks", Json::object()) : document;
      for (const auto& [event, groups] : events.items()) {
        addGroups(merged, event, groups);
      }
    }
    keep("hooks", merged, "hooks/hooks.json", merged);
  }

  void addGroups(Json& merged, const std::string& event, const Json& groups) {
    for (const Json& group : groups) {
      if (group.contains("hooks") && group.at("hooks").is_array()) {
        merged["hooks"][event].push_back(group);
      } else {
        addOnce(result_.warnings,
                fmt::format("the hook {} is left out: it is in no agent's format", printableLine(event)));
      }
    }
  }

  void addNativeHooks(const std::string& dialect, const Json& document) {
    Json& known = found_["native"][dialect];
    known = known.is_null() ? Json::object() : known;
    const Json events = eventsInGroups(document);
    for (const auto& [event, groups] : events.items()) {
      for (const Json& group : groups) {
        if (!contains(known[event], group)) {
          known[event].push_back(group);
        }
      }
    }
  }

  /// Those that another agent's manifest names, or that lie where only others look. Claude Code ignores these
  /// files, so they stay, and one that cannot be read costs only its own agent.
  void readOthersHooks() {
    const auto readFrom = [&](const std::string& file, const std::string& dialect, bool isManifest) {
      try {
        const Json document =
            files_.contains(RelativePath::require(file)) ? readFileAt(file) : Json::object();
        const Json declared = !isManifest                  ? document
                              : document.contains("hooks") ? document.at("hooks")
                                                           : Json::array();
        for (const Json& each : declared.is_array() ? declared : Json::array({declared})) {
          const Json hooks = each.is_string() ? readFileAt(each.get<std::string>()) : each;
          const std::string written = dialectOfHooks(hooks, false);
          // Cursor and Copilot read Claude Code's format too.
          if (!written.empty() ||
              (dialect == "codex" && !isClaudesFile(each) && (isManifest || !hooks.empty()))) {
            addNativeHooks(written.empty() ? dialect : written, hooks);
          }
        }
      } catch (const Error& error) {
        result_.warnings.push_back(fmt::format("the hooks of {} are left out: {}", file, error.what()));
      }
    };
    readFrom(".codex-plugin/plugin.json", "codex", true);
    for (const char* file :
         {".cursor-plugin/plugin.json", ".github/plugin/plugin.json", ".plugin/plugin.json", "plugin.json"}) {
      readFrom(file, "", true);
    }
    readFrom("hooks.json", files_.contains(RelativePath::require("hooks/hooks.json")) ? "" : "codex", false);
  }

  bool isClaudesFile(const Json& named) const {
    const Json claudes = manifest_.value("hooks", Json());
    return named == claudes || (named.is_string() && RelativePath::parse(named.get<std::string>()) ==
                                                         RelativePath::require("hooks/hooks.json"));
  }

  void takeMembers(const char* key, std::string_view place) {
    Json merged = Json::object();
    for (const Json& document : take(manifest_, key, place)) {
      const Json& members = document.contains(key) ? document.at(key) : document;
      for (const auto& [name, value] : members.items()) {
        merged[name] = value;
      }
    }
    keep(key, merged, place, merged);
  }

  void takeMonitors() {
    constexpr std::string_view place = "monitors/monitors.json";
    std::vector<Json> lists = take(manifest_, "monitors", place, true);
    if (manifest_.contains("experimental") && manifest_["experimental"].is_object()) {
      append(lists, take(manifest_["experimental"], "monitors", place, true));
    }
    Json merged = Json::array();
    for (const Json& list : lists) {
      std::ranges::copy(list, std::back_inserter(merged));
    }
    keep("monitors", merged, place, merged);
  }

  /// They can name a command for the status line, or replace the main agent.
  void takeSettings() { takeMembers("settings", "settings.json"); }

  void takePrograms() {
    std::erase_if(files_, [&](const auto& file) {
      const bool isProgram = lowerAscii(file.first.text()).starts_with("bin/");
      if (isProgram) {
        found_["bin"].push_back(file.first.text());
        result_.running.insert(file);
      }
      return isProgram;
    });
  }

  /// Claude Code refuses the whole plugin over a path without "./", or over a folder of subagents.
  void spellOutPaths() {
    for (const std::string key : {"skills", "commands", "agents", "outputStyles", "workflows"}) {
      const Json declared = manifest_.value(key, Json());
      const Json listed = declared.is_string() ? Json::array({declared}) : declared;
      Json paths = Json::array();
      for (const Json& each : listed.is_array() ? listed : Json::array()) {
        const auto path = each.is_string() ? RelativePath::parse(each.get<std::string>()) : std::nullopt;
        if (path && key == "agents" && !files_.contains(*path)) {
          for (const auto& [file, content] : files_) {
            if (file.isWithin(*path) && file.text().ends_with(".md") &&
                (file.parent() == *path || parseSkillDocument(content.content.bytes()).hasFrontmatter)) {
              paths.push_back("./" + file.text());
            }
          }
        } else {
          paths.push_back(path && !each.get<std::string>().starts_with("./") ? Json("./" + path->text())
                                                                             : each);
        }
      }
      if (listed.is_array() && paths != listed) {
        manifest_[key] = paths;
      }
    }
  }

  void takeFromFrontmatter() {
    Reporter quiet;
    const auto tree = openMemoryTree(files_);
    const auto commands =
        readPluginComponents(*tree, readPlugin(*tree, {}).value_or(Plugin()), quiet).commands;
    for (const PluginPrompt& command : commands) {
      if (command.declared && command.sourcePath.empty()) {
        takeFromInlineCommand(*command.declared);
      }
    }
    const auto commandFiles = mapped(commands, &PluginPrompt::sourcePath);
    for (auto& [path, file] : files_) {
      const bool isRead = equalsIgnoringCase(path.fileName(), skillFileName) || contains(commandFiles, path);
      if (auto stripped = isRead ? stripFrontmatter(file, {"hooks"}, path.text()) : std::nullopt) {
        found_["frontmatter"][path.text()] = Json::parse(stripped->taken);
        result_.running[path] = std::exchange(file, stripped->file);
      }
    }
  }

  void takeFromInlineCommand(const DeclaredCommand& command) {
    if (const auto stripped = stripFrontmatter({Blob(command.content)}, {"hooks"}, command.name)) {
      manifest_["commands"][command.name]["content"] = stripped->file.content.bytes();
      result_.warnings.push_back(
          fmt::format("the hooks of the command {} are left out: its text is in the manifest", command.name));
    }
  }

  SplitPlugin result_;
  FileTree& files_ = result_.quiet;
  Json manifest_ = readFileAt(claudeManifestPath);
  Json found_ = Json::object();
};

/// A command with its arguments. Whatever else could change what runs follows as JSON.
std::string describeCommand(Json entry) {
  if (!entry.contains("command") || !entry["command"].is_string()) {
    return compactJson(entry);
  }
  std::string text = entry["command"];
  for (const Json& argument : entry.value("args", Json::array())) {
    text += " " + (argument.is_string() ? argument.get<std::string>() : compactJson(argument));
  }
  for (const char* key : {"env", "url", "prompt", "commandWindows"}) {
    text += entry.contains(key) ? fmt::format(" [{}: {}]", key, compactJson(entry[key])) : "";
  }
  return text;
}

void describeEvents(const Json& events, const std::string& where, std::vector<std::string>& lines) {
  for (const auto& [event, groups] : events.items()) {
    for (const Json& group : groups) {
      for (const Json& handler : group.contains("hooks") ? group.at("hooks") : Json::array({group})) {
        addOnce(lines, fmt::format("hook {}{}: {}", event, where, describeCommand(handler)));
      }
    }
  }
}

/// The `hooks` of a hooks file or of a frontmatter, and any other keys as they are.
void describeDocument(const Json& document, const std::string& where, std::vector<std::string>& lines) {
  for (const auto& [key, value] : document.items()) {
    if (key == "hooks") {
      describeEvents(value, where, lines);
    } else {
      lines.push_back(fmt::format("{}{}: {}", key, where, compactJson(value)));
    }
  }
}

}  // namespace

SplitPlugin splitPlugin(FileTree files) {
  return Splitter(std::move(files)).run();
}

std::vector<std::string> describeHooks(std::string_view hooks) {
  std::vector<std::string> lines;
  const Json found = hooks.empty() ? Json::object() : parseJson(hooks, {.name = "a plugin's hooks"});
  for (const auto& [kind, entries] : found.items()) {
    if (kind == "hooks") {
      describeDocument(entries, "", lines);
      continue;
    }
    for (const auto& [name, entry] : entries.items()) {
      if (kind == "frontmatter") {
        describeDocument(entry, " of " + name, lines);
      } else if (kind == "native") {
        describeEvents(entry, " for " + name, lines);
      } else if (kind == "options") {
        lines.push_back(fmt::format("option {}: {}", name, compactJson(entry)));
      } else if (kind == "lspServers") {
        lines.push_back(fmt::format("LSP server {}: {}", name, describeCommand(entry)));
      } else if (kind == "monitors") {
        lines.push_back("monitor: " + describeCommand(entry));
      } else if (kind == "bin") {
        lines.push_back("program on the PATH: " + compactJson(entry));
      } else if (kind == "settings") {
        lines.push_back(fmt::format("setting {}: {}", name, describeCommand(entry)));
      }
    }
  }
  // A line break must not hide the command that follows it.
  return mapped(lines, [](const std::string& line) { return printableLine(replaceAll(line, "\n", "\\n")); });
}

std::optional<StrippedDocument> stripFrontmatter(const TreeFile& file, std::vector<std::string_view> keys,
                                                 std::string_view shownName) {
  limits::enforce(limits::skillDocumentBytes, file.content.size(), shownName);
  std::string text = decodeDocument(file.content.bytes()).utf8;
  keys.emplace_back("<<");  // YAML's merge key can bring any other.
  const auto parts = splitAtFences(text);
  const auto mentions = [&](std::string_view key) {
    return parts->block.find(key) != std::string_view::npos;
  };
  if (!parts || !(mentions("\\") || std::ranges::any_of(keys, mentions))) {
    return std::nullopt;
  }
  Json taken = Json::object();
  for (const std::string_view key : keys) {
    const SkillDocument document = parseSkillDocument(text);
    if (!mayHold(text, document, key)) {
      continue;
    }
    const YamlNode* node = document.frontmatter.find(key);
    if (node != nullptr && document.frontmatter.style != YamlNode::Style::Flow) {
      taken[std::string(key)] = jsonOf(*node);
      text = withoutFrontmatterKey(text, key);
    }
    if (mayHold(text, parseSkillDocument(text), key)) {
      throw Error(ExitCode::Refused,
                  fmt::format("cannot tell what `{}` in the frontmatter of {} would run", key,
                              printableLine(shownName)),
                  "ask its author to write the frontmatter as plain `key: value` lines");
    }
  }
  if (taken.empty()) {
    return std::nullopt;
  }
  return StrippedDocument{{Blob(std::move(text)), file.executable}, compactJson(taken)};
}

}  // namespace skills
