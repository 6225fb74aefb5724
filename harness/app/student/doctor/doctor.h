#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "judge/course/course.h"

namespace overlab::doctor {

enum class State : std::uint8_t {
  ok,
  limited,  ///< a student can still check solutions
  broken,
};

/// What one look at the machine found.
struct Probe {
  std::string subject;  ///< "toolkit"
  State state = State::ok;
  std::string found;
  std::string fix;  ///< empty when it is ok
};

/// Tries each thing that overlab needs, for real, and tells `report` as it goes. What depends on
/// something broken is not tried.
void examine(const Course& course, const std::function<void(const Probe&)>& report);

}  // namespace overlab::doctor
