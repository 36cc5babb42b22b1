#include <fmt/format.h>

#include <map>

#include "client/audit/audit.hpp"
#include "client/audit/paths.hpp"
#include "client/audit/text/text.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The warning for one `reference` in `file`, after the name of what it misses. Empty if it will still work.
std::optional<std::pair<std::string, std::string>> judgeReference(
    const std::string& reference, const RelativePath& file, SourceTree& source, const RelativePath& folder,
    const std::vector<std::string>& neighbours) {
  const auto target = (folder / file.parent()).resolve(reference);
  if (!target || target->isWithin(folder) || folder.isWithin(*target) || source.find(*target) == nullptr) {
    return std::nullopt;
  }
  // Installed skills lie side by side, so only a path through the parent folder can survive.
  if (const auto fromParent = (RelativePath::require(folder.fileName()) / file.parent()).resolve(reference)) {
    const std::string sibling(split(fromParent->text(), '/').front());
    if (contains(neighbours, sibling)) {
      return std::nullopt;
    }
    if (source.find(folder.parent() / sibling / "SKILL.md") != nullptr) {
      return std::pair(sibling,
                       fmt::format("but no skill `{}` is installed beside it", printableLine(sibling)));
    }
  }
  return std::pair(target->text(), "which lies outside the skill and is not installed");
}

}  // namespace

std::vector<std::string> danglingReferences(const FileTree& files, SourceTree& source,
                                            const RelativePath& folder,
                                            const std::vector<std::string>& neighbours) {
  std::map<std::string, std::string> warningByMissingThing;
  for (const auto& [path, file] : files) {
    if (!audit::isMarkdown(path) || file.content.size() > limits::skillDocumentBytes.value) {
      continue;
    }
    const std::string text = file.content.bytes();
    audit::LineReader lines(text.find("../") == text.npos ? std::string_view() : text, true);
    while (const audit::TextLine* line = lines.next()) {
      if (line->text.find("../") == line->text.npos) {
        continue;
      }
      for (const audit::PathMention& mention : audit::pathMentions(*line)) {
        if (const auto broken = judgeReference(mention.path, path, source, folder, neighbours)) {
          warningByMissingThing.try_emplace(
              broken->first, fmt::format("{}/{}:{} refers to {}, {}", folder.fileName(), path.text(),
                                         line->number, audit::quote(mention.path), broken->second));
        }
      }
    }
  }
  return mapped(warningByMissingThing, [](const auto& entry) { return entry.second; });
}

}  // namespace skills
