#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace overlab::import {

/// One row of a query. Its columns are numbered as they were asked for.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  /// `otherwise` stands for NULL.
  std::int64_t integer(int column, std::int64_t otherwise) const;
  std::string text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

/// A read-only SQLite file whose tables and columns vary with the version that wrote it.
/// Every failure is an InputError.
class Database {
 public:
  /// `origin` names the file in messages.
  Database(const fs::path& path, std::string origin);

  /// Views and virtual tables do not count: reading one would run code from the file.
  bool has_table(const std::string& table) const { return tables_.contains(table); }

  /// A table that is absent has no rows, and a column that is absent is NULL.
  void each_row(const std::string& table, const std::vector<std::string>& columns,
                const std::function<void(const Row&)>& visit, const std::string& where = "1");

 private:
  void query(const std::string& sql, const std::function<void(const Row&)>& visit);
  [[noreturn]] void fail() const;

  std::string origin_;
  std::shared_ptr<sqlite3> connection_;
  std::set<std::string> tables_;
};

}  // namespace overlab::import
