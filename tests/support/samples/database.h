#pragma once

#include "base/files.h"

namespace overlab::samples {

/// Runs the statements on a new or existing SQLite file.
void run_sql(const fs::path& database, const std::string& statements);

}  // namespace overlab::samples
