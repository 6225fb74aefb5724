#pragma once

#include <optional>
#include <string>

#include "app/cli/command.h"
#include "judge/course/assignment.h"

// Options and wording that the commands about a course share.
namespace overlab::cli {

void bind_course(Arguments& arguments, std::string& course);

/// The folder of the course that `--course` or the current folder means; empty for the stock one.
std::string course_at_hand(const std::string& option);

/// Nothing when the name is empty.
std::optional<Assignment> assignment_named(const Course& course, const std::string& name);

}  // namespace overlab::cli
