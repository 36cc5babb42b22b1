#include "support/sqlite.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "support/files/files.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr int lockWaitMilliseconds = 60'000;

std::string fileOf(sqlite3* connection) {
  const char* name = sqlite3_db_filename(connection, "main");
  return name == nullptr ? "" : name;
}

[[noreturn]] void fail(sqlite3* connection, const std::string& file) {
  const std::string cause = fmt::format("cannot use the database {}: {}", file, sqlite3_errmsg(connection));
  switch (sqlite3_errcode(connection) & 0xFF) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw DamagedDatabase(ExitCode::Failed, cause, "move the file away, then run `skills doctor`");
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      throw Error(ExitCode::Failed, cause, "wait for the other program that uses it to end, then try again");
    case SQLITE_FULL:
    case SQLITE_IOERR:
      throw Error(ExitCode::Failed, cause, "check that the disk has free space, then try again");
    default:
      throw Error(ExitCode::Failed, cause, "check the permissions of the file and its folder");
  }
}

void check(sqlite3* connection, int status) {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
    fail(connection, fileOf(connection));
  }
}

void check(sqlite3_stmt* statement, int status) {
  check(sqlite3_db_handle(statement), status);
}

/// SQLite binds a null pointer as NULL, not as an empty value.
const char* dataOf(std::string_view value) {
  return value.empty() ? "" : value.data();
}

}  // namespace

void Statement::Finalizer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

bool Statement::next() {
  const int status = sqlite3_step(statement_.get());
  check(statement_.get(), status);
  return status == SQLITE_ROW;
}

void Statement::run() {
  while (next()) {
  }
}

void Statement::reset() {
  sqlite3_reset(statement_.get());
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string Statement::text(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return data == nullptr ? std::string() : std::string(data, sqlite3_column_bytes(statement_.get(), column));
}

bool Statement::isNull(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

void Statement::bindAt(int position, std::int64_t value) {
  check(statement_.get(), sqlite3_bind_int64(statement_.get(), position, value));
}

void Statement::bindAt(int position, std::string_view value) {
  check(statement_.get(), sqlite3_bind_text64(statement_.get(), position, dataOf(value), value.size(),
                                              SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bindAt(int position, SqlBytes value) {
  check(statement_.get(), sqlite3_bind_blob64(statement_.get(), position, dataOf(value.data),
                                              value.data.size(), SQLITE_TRANSIENT));
}

void Statement::bindAt(int position, std::nullptr_t) {
  check(statement_.get(), sqlite3_bind_null(statement_.get(), position));
}

void Database::Closer::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

Database::Database(const Path& file, Access access) {
  if (access == Access::ReadWrite) {
    createFolders(file.parent());
  }
  const int flags = access == Access::ReadWrite ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
                                                : SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
  const std::string name = access == Access::Frozen
                               ? "file:" + percentEncode(nameForLibraries(file)) + "?immutable=1"
                               : nameForLibraries(file);
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) {
    fail(connection, file.string());
  }
  sqlite3_busy_timeout(connection, lockWaitMilliseconds);
}

std::size_t Database::knownVersion(std::size_t newest) {
  Statement query = prepare("PRAGMA user_version");
  query.next();
  const auto version = static_cast<std::size_t>(query.integer(0));
  if (version > newest) {
    throw Error(
        ExitCode::Failed,
        fmt::format("{} was written by a newer version of skills (format {}; this one reads up to {})",
                    fileOf(handle()), version, newest),
        "upgrade skills");
  }
  return version;
}

void Database::migrate(const std::vector<std::string_view>& steps) {
  if (knownVersion(steps.size()) == steps.size()) {
    return;
  }
  SqlTransaction transaction(*this);
  // Asked again, because another process may have migrated before this one had the lock.
  for (std::size_t step = knownVersion(steps.size()); step < steps.size(); ++step) {
    execute(steps[step]);
  }
  execute(fmt::format("PRAGMA user_version = {}", steps.size()));
  transaction.commit();
}

void Database::execute(std::string_view sql) {
  check(handle(), sqlite3_exec(handle(), std::string(sql).c_str(), nullptr, nullptr, nullptr));
}

Statement Database::prepare(std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  check(handle(),
        sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
  return Statement(statement);
}

std::int64_t Database::lastInsertedRow() const {
  return sqlite3_last_insert_rowid(handle());
}

SqlTransaction::SqlTransaction(Database& database) : database_(database) {
  database_.execute("BEGIN IMMEDIATE");
}

SqlTransaction::~SqlTransaction() {
  if (open_) {
    sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void SqlTransaction::commit() {
  database_.execute("COMMIT");
  open_ = false;
}

}  // namespace skills
