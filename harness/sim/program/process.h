#pragma once

#include <string>

namespace overlab::sim {

/// Notes in the journal that the simulator cannot run `what`, and ends the process.
[[noreturn]] void end_unjudged(const std::string& what, const std::string& advice = "");

}  // namespace overlab::sim
