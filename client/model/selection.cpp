#include "client/model/selection.hpp"

#include <iterator>

#include "support/text/text.hpp"

namespace skills {

Selection Selection::keeping(LockedPlugin plugin) {
  Selection selection{.key = plugin.id,
                      .source = plugin.source,
                      .nameInSource = plugin.nameInSource,
                      .release = Release::Locked,
                      .direct = plugin.direct};
  selection.kept = std::move(plugin);
  return selection;
}

bool Selection::describes(const LockedPlugin& plugin) const {
  // A path's text does not tell a file from a folder.
  const bool sameKind =
      source.kind == plugin.source.kind || (source.kind->local && plugin.source.kind->local);
  if (!sameKind || source.location != plugin.source.location || nameInSource != plugin.nameInSource) {
    return false;
  }
  return source.subpath == plugin.source.subpath &&
         (source.marketplace.empty() || source.marketplace == plugin.source.marketplace);
}

SkillWords::SkillWords(const std::vector<std::string>& words) : exact_(words.begin(), words.end()) {
  for (const std::string& word : words) {
    byLowerCase_.emplace(lowerAscii(word), word);
    if (const auto path = RelativePath::parse(word)) {
      byPath_.emplace(*path, word);
    }
  }
}

std::vector<std::string> SkillWords::wordsFor(const Part& skill) const {
  std::vector<std::string> words;
  for (const std::string& word : {skill.name, std::string(skill.path.fileName())}) {
    if (exact_.contains(word)) {
      words.push_back(word);
    }
  }
  const auto addAll = [&](const auto& range) {
    std::transform(range.first, range.second, std::back_inserter(words),
                   [](const auto& each) { return each.second; });
  };
  addAll(byLowerCase_.equal_range(lowerAscii(skill.publishedName)));
  addAll(byPath_.equal_range(skill.path));
  return words;
}

bool SkillWords::name(const Part& skill) const {
  return !wordsFor(skill).empty();
}

std::set<std::string> SkillWords::naming(std::span<const Part> skills) const {
  std::set<std::string> found;
  for (const Part& skill : skills) {
    const std::vector<std::string> words = wordsFor(skill);
    found.insert(words.begin(), words.end());
  }
  return found;
}

}  // namespace skills
