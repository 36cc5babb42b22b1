#include "client/commands/update_scopes.hpp"

#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/operations/naming.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

struct Selection {
  Scope scope;
  std::vector<std::string> names;
};

std::vector<Scope> candidateScopes(const Arguments& arguments, const Environment& environment) {
  std::vector<Scope> scopes;
  if (arguments.has("project")) {
    scopes.push_back(requireProjectScope(environment));
  }
  if (arguments.has("global") || arguments.has("dir")) {
    scopes.push_back(scopeOf(arguments, environment));
  }
  if (scopes.empty()) {
    if (const auto project = findProjectScope(environment)) {
      scopes.push_back(*project);
    }
    scopes.push_back(globalScope(environment));
  }
  return scopes;
}

/// Checks every name before any scope is changed.
std::vector<Selection> locateNames(Session& session, const std::vector<Scope>& scopes,
                                   std::vector<std::string> names, bool inEveryScope) {
  std::vector<Selection> selections;
  std::vector<std::string> missing = names;
  std::map<std::string, Error> errors;
  for (const Scope& scope : scopes) {
    if (!inEveryScope) {
      names = missing;
    }
    if (names.empty()) {
      break;
    }
    const Workspace workspace(session, scope, Installer::Access::Read);
    Selection selection{scope};
    for (const std::string& name : names) {
      if (lookUp(workspace, name).empty()) {
        errors.try_emplace(name, notInstalled(workspace, name));
      } else {
        selection.names.push_back(name);
        std::erase(missing, name);
      }
    }
    if (!selection.names.empty()) {
      selections.push_back(std::move(selection));
    }
  }
  if (!missing.empty()) {
    throw Error(errors.at(missing.front()));
  }
  return selections;
}

}  // namespace

std::vector<OptionSpec> updateScopeOptions() {
  return {globalOption(), flagOption("p,project", "The project's skills; with -g, both scopes"),
          folderOption()};
}

void forEachUpdateScope(Session& session, const Arguments& arguments, Installer::Access access,
                        const std::function<void(Workspace&, const std::vector<const Family*>&)>& visit) {
  const bool scopeNamed = arguments.has("project") || arguments.has("global") || arguments.has("dir");
  const std::vector<Scope> scopes = candidateScopes(arguments, session.environment);
  std::vector<Selection> selections = locateNames(session, scopes, arguments.values("NAME"), scopeNamed);
  for (const Scope& scope : selections.empty() ? scopes : std::vector<Scope>()) {
    selections.push_back({scope});
  }
  for (const auto& [scope, names] : selections) {
    Workspace workspace(session, scope, access);
    std::vector<const Family*> families;
    for (const std::string& name : names) {
      for (const Named& named : requireNamed(workspace, name)) {
        addOnce(families, named.family);
      }
    }
    for (const Family& family : workspace.families()) {
      if (names.empty()) {
        families.push_back(&family);
      }
    }
    const bool isGlobal = scope.kind == Scope::Kind::Global;
    if (!scopeNamed && !isGlobal && families.empty() && !session.manifest()->exists()) {
      continue;
    }
    if (!scopeNamed && isGlobal && !families.empty()) {
      session.terminal.note("Using the global scope, as no project here has these skills.");
    }
    visit(workspace, families);
    if (!scopeNamed && names.empty()) {
      return;
    }
  }
}

}  // namespace skills
