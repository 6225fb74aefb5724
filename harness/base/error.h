#pragma once

#include <stdexcept>

namespace overlab {

/// The process exit codes that scripts rely on.
enum class Exit { ok = 0, short_of_full_marks = 1, bad_input = 2, unjudged = 3 };

/// The call or an input file is wrong. The message names the cause and the fix.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A fault of ours or of the machine. It never costs a student points.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace overlab
