#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files/path.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace skills {

/// The file is not a sound database. Its owner decides whether to rebuild it or to set it aside.
class DamagedDatabase : public Error {
 public:
  using Error::Error;
};

/// Binds as a BLOB, where a plain string binds as TEXT.
struct SqlBytes {
  std::string_view data;
};

class Statement {
 public:
  /// Resets the statement and binds the values in order. They are copied.
  template <typename... Values>
  Statement& bind(const Values&... values) {
    reset();
    [[maybe_unused]] int position = 0;
    (bindAt(++position, values), ...);
    return *this;
  }
  /// True while there is a row to read.
  bool next();
  /// Steps to the end.
  void run();
  void reset();

  std::int64_t integer(int column) const;
  double real(int column) const;
  /// A TEXT or BLOB column.
  std::string text(int column) const;
  bool isNull(int column) const;

 private:
  friend class Database;
  struct Finalizer {
    void operator()(sqlite3_stmt* statement) const;
  };
  explicit Statement(sqlite3_stmt* statement) : statement_(statement) {}
  void bindAt(int position, std::int64_t value);
  void bindAt(int position, std::string_view value);
  void bindAt(int position, SqlBytes value);
  void bindAt(int position, std::nullptr_t);
  void bindAt(int position, const char* value) { bindAt(position, std::string_view(value)); }
  std::unique_ptr<sqlite3_stmt, Finalizer> statement_;
};

/// A connection that waits for other processes' locks.
class Database {
 public:
  /// `Frozen` is for a file that nobody writes: it needs none of the files that SQLite keeps beside one.
  enum class Access { ReadOnly, ReadWrite, Frozen };

  /// `ReadWrite` creates the file and its parents. Journal mode and syncing are left to the owner.
  Database(const Path& file, Access access);

  /// The file's `PRAGMA user_version`. Throws if it is past `newest`.
  std::size_t knownVersion(std::size_t newest);
  /// Runs the steps that `PRAGMA user_version` has not seen yet, in one transaction; step N makes version
  /// N + 1. A file of a newer version is refused and left untouched.
  void migrate(const std::vector<std::string_view>& steps);
  void execute(std::string_view sql);
  Statement prepare(std::string_view sql);
  std::int64_t lastInsertedRow() const;
  sqlite3* handle() const { return connection_.get(); }

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };
  std::unique_ptr<sqlite3, Closer> connection_;
};

/// Takes the write lock at once, and rolls back unless committed.
class SqlTransaction {
 public:
  explicit SqlTransaction(Database& database);
  SqlTransaction(const SqlTransaction&) = delete;
  SqlTransaction& operator=(const SqlTransaction&) = delete;
  ~SqlTransaction();

  void commit();

 private:
  Database& database_;
  bool open_ = true;
};

}  // namespace skills
