#pragma once

#include <string>

#include "judge/course/lab.h"
#include "judge/course/yaml.h"

namespace overlab {

/// Finds the checker of a lab that has `program:`, and makes sure of its other files. Returns
/// LabVersion::runs. Throws InputError.
std::string add_program_files(Lab& lab, const fs::path& course, const yaml::Node& rubric);

}  // namespace overlab
