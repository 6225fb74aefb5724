#include "support/samples/database.h"

#include <sqlite3.h>

#include <memory>

#include "base/error.h"

namespace overlab::samples {

void run_sql(const fs::path& database, const std::string& statements) {
  sqlite3* opened = nullptr;
  sqlite3_open(database.c_str(), &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> owner(opened, sqlite3_close);
  const std::string script = "PRAGMA page_size = 512; PRAGMA synchronous = OFF;" + statements;
  if (sqlite3_exec(opened, script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw MachineError(sqlite3_errmsg(opened));
  }
}

}  // namespace overlab::samples
