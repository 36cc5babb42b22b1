#pragma once

#include <string>
#include <string_view>

#include "index/catalog/entry.hpp"

namespace skills {

enum class CatalogField { Name, Label, Description, SkillName, SkillDescription };
constexpr std::size_t catalogFieldCount = 5;

/// Calls `visit(field, text)` for each text that is searched.
template <typename Visitor>
void forEachText(const CatalogEntry& entry, Visitor visit) {
  visit(CatalogField::Name, entry.name);
  visit(CatalogField::Label, entry.category);
  for (const std::string& keyword : entry.keywords) {
    visit(CatalogField::Label, keyword);
  }
  visit(CatalogField::Description, entry.description);
  for (const auto* list : {&entry.skills, &entry.parts}) {
    for (const CatalogSkill& skill : *list) {
      visit(CatalogField::SkillName, skill.name);
      visit(CatalogField::SkillDescription, skill.description);
    }
  }
}

/// The index holds each word once for each tier that it is in, behind the tier's letter. So the few plugins
/// that are named for a common word are found without reading past the many that mention it.
enum class WordTier : char {
  Name = 'n',
  Heading = 'h',  ///< The name, the category, keywords and the skills' names.
  Anywhere = 'a',
};

inline std::string indexToken(WordTier tier, std::string_view word) {
  return static_cast<char>(tier) + std::string(word);
}

}  // namespace skills
