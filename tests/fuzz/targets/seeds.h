#pragma once

#include <string>
#include <vector>

#include "model/trace/trace.h"

namespace overlab::fuzz {

/// What a runner's parent holds when a fragment arrives.
Trace trace_before_fragment();

std::vector<std::string> trace_seeds();
std::vector<std::string> lab_trace_seeds();
std::vector<std::string> fragment_seeds();
std::vector<std::string> pytorch_seeds();
std::vector<std::string> nsight_seeds();
std::vector<std::string> rubric_seeds();
std::vector<std::string> roster_seeds();
std::vector<std::string> name_seeds();

}  // namespace overlab::fuzz
