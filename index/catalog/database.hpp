#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "index/catalog/entry.hpp"
#include "support/files/file_lock.hpp"
#include "support/sqlite.hpp"

namespace skills {

/// The file behind a `SearchIndex`, and how an entry lies in it.
class CatalogDatabase {
 public:
  /// In the order that `readEntry` takes them.
  static constexpr std::string_view entryColumns = "name, version, description, category, keywords, skills";
  static CatalogEntry readEntry(const Statement& row);
  static std::string packKeywords(const CatalogEntry& entry);
  static std::string packSkills(const CatalogEntry& entry);
  /// The index token of every plugin in a category.
  static std::string categoryToken(std::string_view category);
  /// While the result lives, all statements see one state of the file, and none has to take a lock of its
  /// own.
  static Statement holdSnapshot(Database& database);
  /// Sorts after every text that starts with `prefix`.
  static std::string afterPrefix(std::string_view prefix) { return std::string(prefix) + "\U0010FFFF"; }

  explicit CatalogDatabase(Path file) : file_(std::move(file)) {}

  /// Opens the file, and makes its tables if it is new.
  Database& connection();
  /// Lets one process import at a time. Empty for an index in memory.
  std::optional<FileLock> lockForWriting(const std::function<void()>& onWait = {}) const;
  /// Closes and deletes a damaged file. No statement may be open.
  void discard();

 private:
  Path file_;
  std::optional<Database> connection_;
};

}  // namespace skills
