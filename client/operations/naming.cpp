#include "client/operations/naming.hpp"

#include <fmt/format.h>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

template <typename Predicate>
std::vector<Named> familiesWhere(const Workspace& workspace, Predicate matches) {
  std::vector<Named> found;
  for (const Family& family : workspace.families()) {
    if (matches(family)) {
      found.push_back({&family});
    }
  }
  return found;
}

std::vector<Named> familiesFromSource(const Workspace& workspace, const std::string& text) {
  Source source;
  try {
    source = parseSource(text, workspace.session().environment);
  } catch (const Error&) {
    // Skills have names, such as "My Skill", that are no source.
    return {};
  }
  return familiesWhere(workspace, [&](const Family& family) {
    if (source.kind == Source::Kind::Marketplace) {
      return family.source.identity() == source.identity();
    }
    // Only the remote can tell where a branch's name ends in "tree/fix/one/skills", so the two are joined.
    const auto refAndPath = [](const Source& each) { return fs::path(each.ref) / each.subpath / ""; };
    return family.source.location == source.location &&
           (source.subpath.empty() || source.subpath == family.source.subpath ||
            refAndPath(source) == refAndPath(family.source));
  });
}

}  // namespace

std::vector<Named> lookUp(const Workspace& workspace, const std::string& name) {
  if (auto found = familiesFromSource(workspace, name); !found.empty()) {
    return found;
  }
  if (const Family* family = workspace.find(name)) {
    return {{family}};
  }
  auto found = familiesWhere(workspace, [&](const Family& family) { return family.name == name; });
  if (found.size() > 1) {
    std::vector<std::string> ids;
    for (const Named& each : found) {
      ids.push_back(each.family->id);
    }
    throw Error(ExitCode::Refused, fmt::format("{} installed plugins are named {}", found.size(), name),
                "name one of them: " + join(ids, ", "));
  }
  return found.empty() ? lookUpSkill(workspace, name) : found;
}

std::vector<Named> lookUpSkill(const Workspace& workspace, const std::string& name) {
  std::vector<Named> byFolder;
  std::vector<Named> byName;
  const auto slug = SkillName::slug(name);
  for (const Family& family : workspace.families()) {
    for (const FamilySkill& skill : family.skills) {
      if (skill.folder.text() == name) {
        byFolder.push_back({&family, &skill});
      } else if (skill.folder == slug || (!skill.renamed && equalsIgnoringCase(skill.name, name))) {
        byName.push_back({&family, &skill});
      }
    }
  }
  return byFolder.empty() ? byName : byFolder;
}

std::vector<Named> requireNamed(const Workspace& workspace, const std::string& name) {
  auto found = lookUp(workspace, name);
  if (found.empty()) {
    throw notInstalled(workspace, name);
  }
  return found;
}

Error notInstalled(const Workspace& workspace, const std::string& name) {
  std::vector<std::string> names;
  for (const Family& family : workspace.families()) {
    names.push_back(family.name);
    for (const FamilySkill& skill : family.skills) {
      names.push_back(skill.folder.text());
    }
  }
  const bool inProject = workspace.scope().kind == Scope::Kind::Project;
  return {ExitCode::Refused, fmt::format("skills has not installed {} in {}", name, describeScope(workspace)),
          fmt::format("{}`skills list` shows what is there{}", didYouMean(name, names),
                      inProject ? "; add -g for your global skills" : "")};
}

std::string describeScope(const Workspace& workspace) {
  switch (workspace.scope().kind) {
    case Scope::Kind::Project:
      return "this project";
    case Scope::Kind::Global:
      return "the global scope";
    case Scope::Kind::Directory:
      break;
  }
  return workspace.session().environment.display(workspace.scope().root);
}

std::string scopeFlag(const Workspace& workspace) {
  if (workspace.scope().kind == Scope::Kind::Directory) {
    return " --dir " + shellQuote(workspace.scope().root.string());
  }
  return workspace.scope().kind == Scope::Kind::Global ? " -g" : "";
}

}  // namespace skills
