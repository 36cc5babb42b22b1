#pragma once

#include <map>
#include <optional>
#include <string>

#include "client/model/part.hpp"

namespace skills {

/// Finds a report's row by any name that a log has for it. Agents spell one part as "kit:ship", "kit-ship" or
/// "ship", and call commands like skills.
class RowIndex {
 public:
  /// The first row to claim a name keeps it. A name with an `agent` counts for that agent alone, and first.
  void add(std::size_t row, Part::Kind kind, std::string_view name, const std::string& agent = {});
  /// It counts only if no row has that name as its own.
  void addAlias(std::size_t row, Part::Kind kind, std::string_view alias, const std::string& agent = {});

  std::optional<std::size_t> find(Part::Kind kind, std::string_view name, const std::string& agent) const;

  /// The same for a skill or a command of which only `codeOfName` is known.
  std::optional<std::size_t> findByCode(const std::string& code, const std::string& agent) const;

 private:
  std::map<std::string, std::size_t> names_;
  std::map<std::string, std::size_t> aliases_;
  /// The names of skills and commands, by their codes.
  std::map<std::string, std::string> spelled_;
};

/// Stands for a word that may be a skill's name, and may as well be part of a prompt. It is too short to tell
/// the word from others.
std::string codeOfName(std::string_view word);

}  // namespace skills
