#pragma once

#include <string_view>

#include "judge/course/yaml.h"

namespace overlab {

/// Refuses a well-formed rubric whose facts name a kernel that is not in `lab_source`, or a
/// function that the CUDA runtime lacks. Such a fact is always 0, so its bound would pass everyone
/// or no one.
void check_fact_arguments(const yaml::Node& rubric, std::string_view lab_source);

}  // namespace overlab
