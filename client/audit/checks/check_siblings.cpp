#include <fmt/format.h>

#include "client/audit/subject.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills::audit {
namespace {

const YamlNode* relatedNode(const SkillDocument& document) {
  return document.frontmatter.findPath({"metadata", "hermes", "related_skills"});
}

std::vector<std::string> relatedSkills(const SkillDocument& document) {
  std::vector<std::string> names;
  if (const YamlNode* node = relatedNode(document)) {
    names = mapped(node->children, &YamlNode::text);
    for (const std::string_view name : split(node->isNull() ? std::string_view() : node->text, ',')) {
      names.emplace_back(trim(name));
    }
  }
  std::erase(names, "");
  return names;
}

bool isSkill(const Path& folder) {
  return kindIfReachable(folder / skillFileName) == FileKind::File;
}

/// Empty if the skill in `folder` cannot be read.
std::optional<bool> linksTo(const Path& folder, const std::string& name) {
  try {
    const auto bytes = readFileIfExists(folder / skillFileName, limits::skillDocumentBytes.value);
    return bytes && contains(relatedSkills(parseSkillDocument(*bytes)), name);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The folders that may hold siblings. Hermes files its skills under categories.
std::vector<Path> foldersToSearch(const Subject& subject, const Path& skillFolder) {
  std::vector<Path> folders{skillFolder.parent()};
  std::vector<Path> roots = subject.options.skillsRoots;
  roots.push_back(hermesHome(subject.environment) / "skills");
  for (const Path& root : roots) {
    folders.push_back(root);
    for (const FolderEntry& entry : listFolder(root)) {
      if (entry.kind != FileKind::File && !isSkill(root / entry.name)) {
        folders.push_back(root / entry.name);
      }
    }
  }
  return folders;
}

/// A skill without `metadata` keeps no list of related skills, so it has forgotten none.
FindingLevel levelOfOneWayLink(const SkillDocument& silent) {
  return silent.frontmatter.find("metadata") == nullptr ? FindingLevel::Info : FindingLevel::Warning;
}

void checkLinksBack(Subject& subject, const std::string& name, const Path* parent, std::size_t line) {
  const auto linksBack = parent == nullptr ? std::nullopt : linksTo(*parent / name, subject.place.name);
  if (!linksBack) {
    subject.report(
        "E0", FindingLevel::Skip, line,
        fmt::format("the link to {} was not checked: it is not a readable neighbour", quote(name)));
  } else if (!*linksBack) {
    const SkillDocument sibling = parseSkillDocument(readFile(*parent / name / skillFileName));
    subject.report("E1", levelOfOneWayLink(sibling), line,
                   fmt::format("{} does not list this skill in its `related_skills` in return", quote(name)));
  }
}

void checkLinksFromNeighbours(Subject& subject, const Path& parent, const std::vector<std::string>& related,
                              std::size_t line) {
  for (const FolderEntry& entry : listFolder(parent)) {
    const auto links =
        contains(related, entry.name) ? false : linksTo(parent / entry.name, subject.place.name);
    if (!links) {
      subject.report("E0", FindingLevel::Skip, line,
                     fmt::format("the neighbour {} cannot be read", quote(entry.name)));
    } else if (*links) {
      subject.report("E1", levelOfOneWayLink(subject.document), line,
                     fmt::format("{} lists this skill in its `related_skills`, and is not listed in return",
                                 quote(entry.name)));
    }
  }
}

}  // namespace

void checkSiblings(Subject& subject) {
  const std::vector<std::string> related = relatedSkills(subject.document);
  const std::size_t line = related.empty() ? 1 : relatedNode(subject.document)->line;
  const auto& onDisk = subject.place.onDisk;
  const auto folders = onDisk && !related.empty() ? foldersToSearch(subject, *onDisk) : std::vector<Path>();
  for (const std::string& name : related) {
    const bool isName = SkillName::parse(name).has_value();
    const Path* parent = findIf(folders, [&](const Path& each) { return isName && isSkill(each / name); });
    if (parent == nullptr && !(isName && subject.reaches(fmt::format("../{}/{}", name, skillFileName)))) {
      subject.report("A7", FindingLevel::Info, line,
                     fmt::format("the related skill {} is not present", quote(name)));
    }
    if (subject.options.siblings) {
      checkLinksBack(subject, name, parent, line);
    }
  }
  // When a whole folder is audited, each neighbour's own audit shows its one-way links.
  if (subject.options.siblings && onDisk && subject.place.folder.empty()) {
    checkLinksFromNeighbours(subject, onDisk->parent(), related, line);
  }
}

}  // namespace skills::audit
