#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

bool isWord(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           signs.find(c) != std::string_view::npos;
  });
}

VariableReference referenceOf(const VariableUse& variable) {
  VariableReference reference{.fallback = std::optional<std::string>(variable.fallback),
                              .text = std::string(variable.text)};
  std::string_view name = variable.name;
  if (name.starts_with("env:")) {
    name.remove_prefix(4);
  }
  const bool nested = variable.text.find('{', 2) != std::string_view::npos;
  if (!isWord(name, "_") || nested) {
    return reference;
  }
  reference.name = name;
  for (const std::string_view folder : {pluginRootVariable, pluginDataVariable, projectRootVariable}) {
    for (const std::string_view host : {"CLAUDE_", "CODEX_", "CURSOR_", "COPILOT_"}) {
      if (name.starts_with(host) && name.substr(host.size()) == folder) {
        reference.name = folder;
      }
    }
  }
  return reference;
}

bool givesOwnFolder(const std::string& name, const std::string& value) {
  return name.starts_with("CLAUDE_PLUGIN_") && value == "${" + name + "}";
}

/// Quoted only where a reader could mistake where the word ends.
std::string shownWord(const std::string& word) {
  const bool plain = !word.empty() && word.find_first_of(" \t\r\n'\"") == std::string::npos;
  return plain && printable(word) == word ? word
                                          : Json(word).dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace

bool VariableReference::isFolder() const {
  // A plain ${PROJECT_DIR} is the user's own variable.
  return name == pluginRootVariable || name == pluginDataVariable ||
         (name == projectRootVariable && text.find("_PROJECT_DIR") != std::string::npos);
}

bool VariableReference::isEditors() const {
  return text == "${" + name + "}" &&
         contains(std::array{"workspaceFolder", "workspaceFolderBasename", "userHome", "pathSeparator"},
                  name);
}

std::string replaceReferences(std::string_view text,
                              const std::function<std::string(const VariableReference&)>& replacement) {
  return replaceVariables(text,
                          [&](const VariableUse& variable) { return replacement(referenceOf(variable)); });
}

std::vector<std::string*> valuesOf(McpServer& server) {
  std::vector<std::string*> values{&server.command, &server.workingFolder, &server.url};
  for (std::string& argument : server.arguments) {
    values.push_back(&argument);
  }
  for (McpServer::Pairs* pairs : {&server.environment, &server.headers}) {
    for (auto& pair : *pairs) {
      values.push_back(&pair.second);
    }
  }
  return values;
}

std::vector<VariableReference> referencesIn(const McpServer& server) {
  std::vector<VariableReference> references;
  McpServer copy = server;
  for (const std::string* value : valuesOf(copy)) {
    replaceReferences(*value, [&](const VariableReference& reference) {
      references.push_back(reference);
      return std::string();
    });
  }
  return references;
}

std::string definitionOf(const McpServer& server) {
  return compactJson(entryOf(server));
}

McpServer readDefinition(const std::string& name, const std::string& definition) {
  try {
    Json document;
    document["mcpServers"][name] = parseJson(definition, {"its definition"});
    for (McpServer& read : readMcpServers(document)) {
      read.problem = problemOf(read);
      return read;
    }
    return {.name = name, .problem = "its definition is not an object"};
  } catch (const Error& error) {
    return {.name = name, .problem = error.what()};
  }
}

std::string problemOf(const McpServer& server) {
  if (!server.problem.empty()) {
    return server.problem;
  }
  if (!isWord(server.name, "-_")) {
    return "agents take only letters, digits, `-` and `_` in a server's name";
  }
  for (const VariableReference& reference : referencesIn(server)) {
    if (reference.name.empty() && !reference.text.starts_with("${user_config.")) {
      return fmt::format("it uses {}, which only its own plugin host can fill in",
                         printableLine(reference.text));
    }
  }
  return {};
}

std::string describeServer(const McpServer& server) {
  const bool local = server.transport == McpServer::Transport::Stdio;
  std::vector<std::string> words;
  if (local) {
    for (const auto& [name, value] : server.environment) {
      if (!givesOwnFolder(name, value)) {
        words.push_back(shownWord(name) + "=" + shownWord(value));
      }
    }
    words.push_back(shownWord(server.command));
    std::ranges::transform(server.arguments, std::back_inserter(words), shownWord);
  } else {
    words.push_back(shownWord(server.url));
    for (const auto& [name, value] : server.headers) {
      words.push_back(fmt::format("[{}: {}]", name, value));
    }
  }
  for (const auto& [key, value] : server.otherKeys) {
    words.push_back(fmt::format("[{}: {}]", key, value));
  }
  return printableLine(join(words, " "));
}

Digest serverContentOf(const LockedPlugin& plugin, McpServer server, const std::optional<Digest>& files) {
  // A link shows the user's own working copy, whatever that holds by now.
  if (plugin.link && plugin.isIntact()) {
    return Digest::of(fmt::format("server {} behind a link to {}", server.name, plugin.id));
  }
  std::erase_if(server.environment, [](const auto& each) { return givesOwnFolder(each.first, each.second); });
  return Digest::of(
      fmt::format("server\n{}\n{}\n{}", server.name, definitionOf(server), files ? files->hex() : ""));
}

}  // namespace skills
