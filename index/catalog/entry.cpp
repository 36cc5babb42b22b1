#include "index/catalog/entry.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "index/catalog/words.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t labelLength = 128;
constexpr std::size_t descriptionLength = 1024;
constexpr std::size_t maxKeywords = 64;
constexpr std::size_t maxSkills = 2000;
/// Later skills are found by their names alone.
constexpr std::size_t skillDescriptionBytes = 64 * 1024;

void bound(std::string& text, std::size_t length) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < 0x20; }, ' ');
  if (text.size() > length) {
    text = shorten(text, length);
  }
}

}  // namespace

CatalogEntry withinBounds(CatalogEntry entry) {
  bound(entry.version, labelLength);
  bound(entry.description, descriptionLength);
  bound(entry.category, labelLength);
  std::erase(entry.keywords, "");
  entry.keywords.resize(std::min(entry.keywords.size(), maxKeywords));
  for (std::string& keyword : entry.keywords) {
    bound(keyword, labelLength);
  }
  std::size_t described = 0;
  for (std::vector<CatalogSkill>* list : {&entry.skills, &entry.parts}) {
    list->resize(std::min(list->size(), maxSkills));
    for (CatalogSkill& skill : *list) {
      bound(skill.name, labelLength);
      bound(skill.description, descriptionLength);
      described += skill.description.size();
      if (described > skillDescriptionBytes) {
        skill.description.clear();
      }
    }
  }
  return entry;
}

std::vector<std::string> matchingParts(const CatalogEntry& entry, std::string_view query) {
  const std::vector<std::string> words = queryWords(query);
  const auto countIn = [&](const std::string& text) {
    std::set<std::string_view> found;
    forEachWord(text, [&](std::string_view known) {
      for (const std::string& word : words) {
        if (known.starts_with(stemOf(word))) {
          found.insert(word);
        }
      }
    });
    return found.size();
  };
  std::multimap<std::size_t, std::string, std::greater<>> byScore;
  for (const auto* parts : {&entry.skills, &entry.parts}) {
    for (const CatalogSkill& part : words.empty() ? std::span<const CatalogSkill>() : *parts) {
      if (const std::size_t score = 2 * countIn(part.name) + countIn(part.description); score > 0) {
        byScore.emplace(score, part.name);
      }
    }
  }
  return mapped(byScore, [](const auto& each) { return each.second; });
}

}  // namespace skills
