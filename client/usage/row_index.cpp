#include "client/usage/row_index.hpp"

#include <cctype>

#include "support/digest.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string indexKeyOf(Part::Kind kind, std::string_view name, const std::string& agent) {
  std::string key = lowerAscii(name);
  for (char& letter : key) {
    letter =
        static_cast<unsigned char>(letter) < 0x80 && std::isalnum(static_cast<unsigned char>(letter)) == 0
            ? '-'
            : letter;
  }
  return std::to_string(static_cast<int>(kind == Part::Kind::Command ? Part::Kind::Skill : kind)) + agent +
         ' ' + key;
}

}  // namespace

std::string codeOfName(std::string_view word) {
  return Digest::of(indexKeyOf(Part::Kind::Skill, word, "")).hex().substr(0, 8);
}

std::optional<std::size_t> RowIndex::findByCode(const std::string& code, const std::string& agent) const {
  const auto name = spelled_.find(code);
  return name == spelled_.end() ? std::nullopt : find(Part::Kind::Skill, name->second, agent);
}

void RowIndex::add(std::size_t row, Part::Kind kind, std::string_view name, const std::string& agent) {
  spelled_.emplace(codeOfName(name), name);
  names_.emplace(indexKeyOf(kind, name, agent), row);
}

void RowIndex::addAlias(std::size_t row, Part::Kind kind, std::string_view alias, const std::string& agent) {
  spelled_.emplace(codeOfName(alias), alias);
  aliases_.emplace(indexKeyOf(kind, alias, agent), row);
}

std::optional<std::size_t> RowIndex::find(Part::Kind kind, std::string_view name,
                                          const std::string& agent) const {
  for (const std::string& key : {indexKeyOf(kind, name, agent), indexKeyOf(kind, name, "")}) {
    for (const auto* known : {&names_, &aliases_}) {
      if (const auto found = known->find(key); found != known->end()) {
        return found->second;
      }
    }
  }
  return std::nullopt;
}

}  // namespace skills
