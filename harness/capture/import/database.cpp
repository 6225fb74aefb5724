#include "capture/import/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/error.h"
#include "base/text.h"

namespace overlab::import {

std::int64_t Row::integer(int column, std::int64_t otherwise) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return otherwise;
  return sqlite3_column_int64(statement_, column);
}

std::string Row::text(int column) const {
  const unsigned char* bytes = sqlite3_column_text(statement_, column);
  return bytes == nullptr ? "" : reinterpret_cast<const char*>(bytes);
}

Database::Database(const fs::path& path, std::string origin) : origin_(std::move(origin)) {
  sqlite3* connection = nullptr;
  // An absolute path cannot be taken for a URI.
  const int status = sqlite3_open_v2(fs::absolute(path).c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection, sqlite3_close);
  if (status != SQLITE_OK) fail();
  query("PRAGMA trusted_schema = OFF", {});
  query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0",
        [&](const Row& row) { tables_.insert(row.text(0)); });
}

void Database::each_row(const std::string& table, const std::vector<std::string>& columns,
                        const std::function<void(const Row&)>& visit, const std::string& where) {
  if (!has_table(table)) return;
  std::set<std::string> present;
  query(fmt::format("PRAGMA table_info({})", table),
        [&](const Row& row) { present.insert(row.text(1)); });
  const std::string selected = join(columns, ",", [&](const std::string& column) {
    return present.contains(column) ? "[" + column + "]" : "NULL";
  });
  query(fmt::format("SELECT {} FROM {} WHERE {}", selected, table, where), visit);
}

void Database::query(const std::string& sql, const std::function<void(const Row&)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  if (status != SQLITE_OK) fail();
  while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit(Row(prepared));
  if (status != SQLITE_DONE) fail();
}

void Database::fail() const {
  throw InputError("cannot read {}: SQLite says \"{}\"; copy or export it again", origin_,
                   sqlite3_errmsg(connection_.get()));
}

}  // namespace overlab::import
