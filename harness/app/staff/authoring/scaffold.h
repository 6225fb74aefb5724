#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::authoring {

/// Writes a small, complete lab into a course, which it makes if need be, and returns its files.
/// Throws InputError, with nothing written, if the name is unfit or taken.
std::vector<fs::path> scaffold_lab(const fs::path& course_dir, const std::string& name);

}  // namespace overlab::authoring
