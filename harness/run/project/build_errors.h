#pragma once

#include "model/trace/lab_run.h"
#include "run/project/builder.h"

namespace overlab::project {

/// What the build printed, with the user's own file names.
std::string output_of(const Attempt& attempt);

/// Why the attempt failed, as a compile error or as the machine's fault. Nothing if all that failed
/// was a command after the program was made, as in a Makefile that goes on to run it. Throws
/// InputError where the command line is at fault.
std::optional<Failure> failure_of(const Attempt& attempt, const Project& project);

/// What findings call a file, given its absolute path as it was compiled.
std::string shown_name(const fs::path& file);

}  // namespace overlab::project
