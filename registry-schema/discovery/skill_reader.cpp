#include "registry-schema/discovery/skill_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

using ProblemKind = FrontmatterProblem::Kind;

constexpr std::size_t longestSkillName = 64;
constexpr std::size_t longestSkillDescription = 1024;

bool holdsText(const SkillDocument& document, std::string_view key) {
  const YamlNode* value = document.frontmatter.find(key);
  return value != nullptr && value->isString() && !value->text.empty();
}

bool isReadByPeer(const SkillDocument& document) {
  const auto isTolerated = [&](const FrontmatterProblem& problem) {
    return problem.kind == ProblemKind::CutByComment ||
           (problem.kind == ProblemKind::FenceSpaces && problem.line > 1) ||
           (problem.kind == ProblemKind::Encoding && document.encoding != Encoding::Utf16 &&
            document.encoding != Encoding::Utf32);
  };
  return std::ranges::all_of(document.problems, isTolerated) && holdsText(document, "name") &&
         holdsText(document, "description");
}

std::string whyEmpty(const SkillDocument& document, std::string_view key) {
  const YamlNode* value = document.frontmatter.find(key);
  return value != nullptr && value->kind != YamlNode::Kind::Scalar
             ? fmt::format("`{}` reads as a list or a map, and needs quotes", key)
             : fmt::format("there is no `{}`", key);
}

/// Leaves out what `mendSkill` puts right, since the plan names that.
std::vector<std::string> warningsAbout(const SkillDocument& document, std::string_view bytes,
                                       const RelativePath& file) {
  std::vector<std::string> warnings;
  const auto warn = [&](const std::string& message) { warnings.push_back(file.text() + ": " + message); };
  if (const std::string fault = encodingFault(bytes); !fault.empty()) {
    warn(fault + "; it is left as it is, and agents will garble or skip it until it is saved as UTF-8");
  }
  if (!document.hasFrontmatter) {
    return warnings;
  }
  for (const FrontmatterProblem& problem : document.problems) {
    if (problem.kind == ProblemKind::InvalidYaml || problem.kind == ProblemKind::RepeatedKey ||
        problem.kind == ProblemKind::CutByComment) {
      warn(fmt::format("line {}: {}", problem.line, problem.message));
    }
  }
  if (document.name().empty()) {
    warn(whyEmpty(document, "name") +
         "; the folder's name stands in, but some agents will not load the skill");
  } else if (countCodePoints(document.name()) > longestSkillName) {
    warn(fmt::format("the name is over {} characters, so some agents will not load the skill",
                     longestSkillName));
  }
  if (document.description().empty()) {
    warn(whyEmpty(document, "description") + ", so some agents will not load the skill");
  } else if (countCodePoints(document.description()) > longestSkillDescription) {
    warn(fmt::format("the description is over {} characters, so some agents will not load the skill",
                     longestSkillDescription));
  }
  return warnings;
}

std::optional<SkillName> installedFolder(const std::string& name, const std::string& sourceFolder) {
  for (const auto& folder : {SkillName::slug(name), SkillName::parse(sourceFolder),
                             SkillName::slug(sourceFolder), SkillName::parse(name)}) {
    if (folder) {
      return folder;
    }
  }
  return std::nullopt;
}

std::optional<SkillName> fullerFolderOf(const std::string& name, const std::string& sourceFolder) {
  const auto isAscii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  if (std::ranges::all_of(name, isAscii)) {
    return SkillName::slug(sourceFolder);
  }
  std::string folder = lowerAscii(name);
  std::ranges::replace_if(
      folder, [&](char letter) { return isAscii(letter) && std::isalnum(letter) == 0; }, '-');
  return SkillName::parse(folder);
}

std::string readSkillFile(SourceTree& tree, const ResolvedPath& file) {
  if (!file.isFile()) {
    throw Error(ExitCode::Refused, "it is a link that leads to no file of the source");
  }
  const Blob content = readSourceFile(tree, file.path);
  limits::enforce(limits::skillDocumentBytes, content.size(), skillFileName);
  return content.bytes();
}

SkillDocument requireDocument(std::string_view bytes) {
  SkillDocument document = parseSkillDocument(bytes);
  // UTF-16 without its mark hides even the frontmatter. Such a file is installed as it is, with a warning.
  if (!document.hasFrontmatter && document.body.find('\0') == std::string::npos) {
    const auto isFatal = [](const FrontmatterProblem& problem) {
      return problem.kind < ProblemKind::Encoding;
    };
    throw Error(ExitCode::Refused, std::ranges::find_if(document.problems, isFatal)->message);
  }
  return document;
}

}  // namespace

void SkillReader::prefetch(const std::vector<RelativePath>& folders, std::vector<RelativePath> otherFiles) {
  std::vector<RelativePath> links;
  for (const RelativePath& folder : folders) {
    if (const SourceEntry* file = findSkillFile(tree_, folder)) {
      otherFiles.push_back(folder / file->name);
      if (file->kind == SourceEntry::Kind::Link) {
        links.push_back(otherFiles.back());
      }
    }
  }
  tree_.prefetch(otherFiles);
  std::vector<RelativePath> targets;
  for (const RelativePath& link : links) {
    if (ResolvedPath target = resolveLinks(tree_, link); target.isFile()) {
      targets.push_back(std::move(target.path));
    }
  }
  if (!targets.empty()) {
    tree_.prefetch(targets);
  }
}

const SkillCandidate& SkillReader::read(const RelativePath& folder) {
  auto known = candidates_.find(folder);
  if (known == candidates_.end()) {
    known = candidates_.emplace(folder, examine(folder)).first;
  }
  return known->second;
}

SkillCandidate SkillReader::examine(const RelativePath& folder) {
  const RelativePath file = folder / findSkillFile(tree_, folder)->name;
  const bool exactName = file.fileName() == skillFileName;
  SkillCandidate candidate{.path = folder};
  try {
    const ResolvedPath target = resolveLinks(tree_, file);
    const std::string bytes = readSkillFile(tree_, target);
    const SkillDocument document = requireDocument(bytes);
    if (!exactName && (document.name().empty() || document.description().empty())) {
      return candidate;
    }
    const std::string sourceFolder = folder.empty() ? rootName_ : std::string(folder.fileName());
    const std::string name = printableLine(document.name());
    const auto installed = installedFolder(name, sourceFolder);
    if (!installed) {
      throw Error(ExitCode::Refused, "neither its `name` nor its folder's name can name a folder");
    }
    candidate.skill = FoundSkill{.folder = *installed,
                                 .name = name.empty() ? printableLine(sourceFolder) : name,
                                 .description = printableLine(document.description()),
                                 .path = folder,
                                 .internal = document.isInternal(),
                                 .warnings = warningsAbout(document, bytes, file),
                                 .fullerFolder = fullerFolderOf(name, sourceFolder)};
    candidate.readByPeer = exactName && isReadByPeer(document);
    candidate.file = target.path;
  } catch (const Error& error) {
    rethrowIfUnread(error);
    candidate.fault = exactName ? fmt::format("skipped {}: {}", file.text(), error.what()) : std::string();
  }
  return candidate;
}

}  // namespace skills
