#pragma once

#include "batch/row.h"

namespace overlab::batch {

/// A grade that differs from the one in the last grades.csv.
struct Move {
  std::string student;
  std::string lab;
  std::string from;
  std::string to;
};

/// Compares with the grades.csv that is in the folder now.
std::vector<Move> moves_since_last(const fs::path& out, const Plan& plan, const ClassMarks& marks);

/// Writes the files at the top of the results' folder, each whole or not at all.
void write_outputs(const fs::path& out, const Plan& plan, const ClassMarks& marks);

}  // namespace overlab::batch
