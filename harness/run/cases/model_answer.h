#pragma once

#include <map>
#include <string>

#include "run/cases/results.h"
#include "run/cases/run.h"

namespace overlab::cases {

/// What the instructor's solution does in one case.
struct ModelAnswer {
  std::string output;
  std::map<std::string, std::string> files;
  std::uint64_t size = 0;  ///< the input bytes of its largest attempt
  PassValues values;       ///< of that attempt, if the lab compares results by element
};

/// Those of the attempt with the most input, and of the last if there are several.
PassValues values_of_largest_pass(const Run& run);

/// It is built and run once in a process, and kept in memory, where no submission can find it.
/// Throws InputError if the solution does not run through, and MachineError.
const ModelAnswer& model_answer(const Trial& trial);

}  // namespace overlab::cases
