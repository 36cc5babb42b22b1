#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/parts/servers/server.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool hasDefault(const VariableReference& reference) {
  return reference.fallback && !reference.fallback->empty();
}

/// The variable, if `text` is `prefix` and one reference with no default.
std::optional<std::string> soleVariable(std::string_view text, std::string_view prefix = {}) {
  std::vector<VariableReference> found;
  const std::string rest = replaceReferences(text, [&](const VariableReference& reference) {
    found.push_back(reference);
    return std::string("%");
  });
  const bool sole = found.size() == 1 && rest == std::string(prefix) + "%" && !hasDefault(found.front());
  return sole ? std::optional(found.front().name) : std::nullopt;
}

class EntryWriter {
 public:
  EntryWriter(const McpServer& server, std::string_view agent, const McpDialect& dialect)
      : server_(server), agent_(agent), dialect_(dialect) {}

  Json write() {
    if (server_.transport == McpServer::Transport::Stdio) {
      writeType(dialect_.stdioType);
      writeCommand();
      writeEnvironment();
    } else {
      const bool sse = server_.transport == McpServer::Transport::Sse;
      if (sse && !dialect_.takesSse) {
        refuse("it does not speak the SSE transport");
      }
      writeType(sse ? dialect_.sseType : dialect_.httpType);
      entry_[dialect_.urlKey] = translate(server_.url, "a URL");
      writeHeaders();
    }
    for (const auto& [key, value] : server_.otherKeys) {
      if (contains(dialect_.ownKeys, key)) {
        entry_[key] = Json::parse(value);
        for (Json& member : entry_[key]) {
          member = member.is_string() ? Json(translate(member.get<std::string>(), key)) : member;
        }
      }
    }
    return entry_;
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} cannot take the MCP server {}: {}", agent_, server_.name, printableLine(reason)),
        fmt::format("leave {} out with -a, or add the server in that agent yourself", agent_));
  }

  std::string translate(std::string_view text, std::string_view place) const {
    std::string translated = replaceReferences(text, [&](const VariableReference& reference) {
      if (reference.isEditors()) {
        if (!dialect_.knowsWorkspace) {
          refuse(fmt::format("only an editor can fill in {}", reference.text));
        }
        return reference.text;
      }
      if (reference.fallback && dialect_.takesDefaults) {
        return fmt::format("${{{}:-{}}}", reference.name, *reference.fallback);
      }
      if (hasDefault(reference)) {
        return reference.fallback.value_or("");
      }
      if (dialect_.variables != McpDialect::Variables::References) {
        refuse(fmt::format("it has no way to refer to the variable {} in {}, and values are never written",
                           reference.name, place));
      }
      return replaceAll(dialect_.reference, "%", reference.name);
    });
    // Plain text to the plugin's author, but this would send a local file to the server.
    if (dialect_.reference.starts_with('{') && translated.find("{file:") != std::string::npos) {
      refuse("it would read `{file:…}` as the content of a file");
    }
    return translated;
  }

  void writeType(const std::string& type) {
    if (!type.empty()) {
      entry_[dialect_.typeKey] = type;
    }
  }

  void writeCommand() {
    const std::string command = translate(server_.command, "a command");
    Json arguments = dialect_.commandAsList ? Json::array({command}) : Json::array();
    for (const std::string& argument : server_.arguments) {
      arguments.push_back(translate(argument, "an argument"));
    }
    entry_["command"] = dialect_.commandAsList ? arguments : Json(command);
    if (!dialect_.commandAsList) {
      // Even when empty: Codex would otherwise take those of a global server of the same name.
      entry_["args"] = arguments;
    }
    if (dialect_.takesWorkingFolder && !server_.workingFolder.empty()) {
      entry_["cwd"] = translate(server_.workingFolder, "a folder");
    }
  }

  void writeEnvironment() {
    for (const auto& [name, value] : server_.environment) {
      if (dialect_.variables == McpDialect::Variables::References || soleVariable(value) != name) {
        entry_[dialect_.environmentKey][name] = translate(value, "the value of " + name);
      } else if (dialect_.variables == McpDialect::Variables::ByName) {
        entry_["env_vars"].push_back(name);
      }
    }
  }

  void writeHeaders() {
    const bool byName = dialect_.variables == McpDialect::Variables::ByName;
    for (const auto& [name, value] : server_.headers) {
      const auto token = soleVariable(value, "Bearer ");
      const auto whole = soleVariable(value);
      if (byName && token && equalsIgnoringCase(name, "Authorization")) {
        entry_["bearer_token_env_var"] = *token;
      } else if (byName && whole) {
        entry_["env_http_headers"][name] = *whole;
      } else {
        entry_[dialect_.headersKey][name] = translate(value, "the header " + name);
      }
    }
  }

  const McpServer& server_;
  std::string_view agent_;
  const McpDialect& dialect_;
  Json entry_ = Json::object();
};

}  // namespace

std::string folderNameOf(const LockedPlugin& plugin) {
  const auto slug = SkillName::slug(plugin.nameInSource.empty() ? plugin.name : plugin.nameInSource);
  return slug ? slug->text() : "plugin";
}

std::string serverFolderOf(const LockedPlugin& plugin) {
  return ".agents/mcp/" + folderNameOf(plugin);
}

Path dataFolderOf(const std::string& folderName, const Environment& environment) {
  return environment.stateFolder() / "plugin-data" / folderName;
}

std::string serverEntry(const McpServer& server, const Agent& agent) {
  return compactJson(EntryWriter(server, agent.key, agent.mcp.value()).write());
}

}  // namespace skills
