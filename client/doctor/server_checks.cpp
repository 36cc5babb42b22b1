#include <fmt/format.h>

#include <map>

#include "client/agents/agent_settings.hpp"
#include "client/agents/agent_table.hpp"
#include "client/doctor/checks.hpp"
#include "client/parts/hints.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/workspace/lock/lock.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The variables with no default that an entry refers to, in any agent's syntax.
void collectVariables(const Json& value, std::vector<std::string>& names) {
  if (value.is_structured()) {
    for (const Json& part : value) {
      collectVariables(part, names);
    }
  } else if (value.is_string()) {
    const std::string text =
        replaceAll(replaceAll(value.get<std::string>(), "${env:", "{env:"), "{env:", "${");
    replaceReferences(text, [&](const VariableReference& reference) {
      if (!reference.name.empty() && !reference.fallback && !reference.isFolder() && !reference.isEditors()) {
        addOnce(names, reference.name);
      }
      return std::string();
    });
  }
}

std::vector<std::string> variablesOf(const Json& entry) {
  std::vector<std::string> names;
  collectVariables(entry, names);
  for (const char* key : {"env_vars", "env_http_headers", "bearer_token_env_var"}) {
    for (const Json& name : memberAt(entry, {key})) {
      if (name.is_string()) {
        addOnce(names, name.get<std::string>());
      }
    }
  }
  return names;
}

/// Empty for a remote server, and where a variable decides.
std::string programOf(const Json& entry) {
  const Json& command =
      entry.contains("command") ? entry.at("command") : memberAt(entry, {"transport", "command"});
  const Json& first = command.is_array() && !command.empty() ? command.front() : command;
  const std::string program = first.is_string() ? first.get<std::string>() : "";
  return program.find_first_of("${~") == std::string::npos ? program : "";
}

class ServerCheck {
 public:
  explicit ServerCheck(ScopeExam& exam) : exam_(exam), scope_(exam.workspace.scope()) {}

  void checkFileOf(const Agent& agent, const McpDialect& dialect) {
    const auto place = dialect.files.locate(scope_, exam_.environment());
    if (!place) {
      return;
    }
    const bool firstReader = files_.insert(place->file).second;
    if (!firstReader && !contains(exam_.agentsInUse, agent.key)) {
      return;
    }
    try {
      const Json document = readSettingsFile(*place);
      for (const auto& server : memberAt(document, {dialect.key}).items()) {
        const Json& entry = server.value();
        if (entry.is_object() && memberAt(entry, {"enabled"}) != false &&
            memberAt(entry, {"disabled"}) != true) {
          checkEntry(agent.key, place->file, server.key(), entry);
        }
      }
    } catch (const Error& error) {
      exam_.diagnosis.addFinding({issue::unreadable, place->file, error.what(), "correct the file"});
    }
  }

  /// What the files cannot show: a server that is not written yet, and variables that are only inherited.
  void checkRecorded(const LockedPlugin& plugin, const Part& server) {
    const PartOutput& output = plugin.outputOf(server);
    const auto file = configured_.find(server.name);
    if (!output.isAgreed() && (file == configured_.end() || output.form(PartOutput::plain))) {
      exam_.diagnosis.addNotice(
          {issue::awaitsApproval, scope_.root / lockFileName,
           fmt::format("the MCP server {} of {} is not set up until you agree to it", server.name, plugin.id),
           exam_.command(consentCommand(plugin, server, scope_)) + " sets it up"});
    } else if (output.runnable && server.disabled.empty()) {
      const Json definition = Json::parse(output.runnable->definition);
      const Path place = file == configured_.end() ? scope_.root : file->second;
      // The entry of one that goes through the launcher does not name its program.
      if (file == configured_.end() || !output.launches.empty()) {
        checkProgram(place, server.name, definition);
      }
      checkVariables(place, server.name, variablesOf(definition));
    }
  }

 private:
  void checkProgram(const Path& file, const std::string& name, const Json& entry) {
    if (const std::string program = programOf(entry); !program.empty() && !isRunnable(program, entry)) {
      exam_.diagnosis.addFinding(
          {issue::missingProgram, file,
           fmt::format("the MCP server {} runs {}, which is not installed", name, program),
           "install that program, or remove the server"});
    }
  }

  void checkEntry(const std::string& agentKey, const Path& file, const std::string& name, const Json& entry) {
    configured_.emplace(name, file);
    checkProgram(file, name, entry);
    if (compactJson(entry).find(R"("run","--server")") == std::string::npos) {
      checkVariables(file, name, variablesOf(entry));
    }
    if (scope_.isProject() && !approvesProjectServer(agentKey, name, scope_, exam_.environment())) {
      exam_.diagnosis.addNotice({issue::awaitsApproval, file,
                                 fmt::format("the MCP server {} awaits your approval in {}", name, agentKey),
                                 "start the agent here, and answer its question"});
    }
  }

  bool isRunnable(const std::string& program, const Json& entry) const {
    if (program.find('/') == std::string::npos) {
      return findProgram(program, exam_.environment()).has_value();
    }
    const Json& folder = memberAt(entry, {"cwd"});
    return kindIfReachable(scope_.root / (folder.is_string() ? folder.get<std::string>() : "") / program) ==
           FileKind::File;
  }

  void checkVariables(const Path& file, const std::string& server, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (!exam_.environment().get(name) && unset_.emplace(server, name).second) {
        exam_.diagnosis.addNotice(
            {issue::unsetVariable, file,
             fmt::format("the MCP server {} needs the variable {}, which is not set", server, name),
             "export it before you start the agent"});
      }
    }
  }

  ScopeExam& exam_;
  const Scope& scope_;
  std::set<Path> files_;
  /// Each server's name, and the first file that has it.
  std::map<std::string, Path> configured_;
  std::set<std::pair<std::string, std::string>> unset_;
};

}  // namespace

void checkServers(ScopeExam& exam) {
  ServerCheck check(exam);
  for (const Agent& agent : agentTable()) {
    if (agent.mcp) {
      check.checkFileOf(agent, *agent.mcp);
    }
  }
  for (const LockedPlugin& plugin : exam.workspace.plugins()) {
    for (const Part& server : plugin.servers()) {
      check.checkRecorded(plugin, server);
    }
  }
}

}  // namespace skills
