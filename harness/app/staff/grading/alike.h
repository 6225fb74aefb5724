#pragma once

#include "app/staff/grading/row.h"

// What a class's submissions have in common. A group's work counts once.
namespace overlab::grading {

/// A line for each set of submissions to a lab whose sources have the same text. Untouched starters
/// are left out.
std::vector<std::string> identical_submissions(const Plan& plan, const ClassMarks& marks);

/// A sentence for each lab in which most submissions, and three at least, fail in one way.
std::vector<std::string> common_failures(const Plan& plan, const ClassMarks& marks);

/// Writes LAB/students/STUDENT/ and LAB/starter/ in `folder`, for a similarity detector. The files
/// are called .cpp and .h, as JPlag passes over .cu files.
void write_sources_to_compare(const fs::path& folder, const Plan& plan, const ClassMarks& marks);

}  // namespace overlab::grading
