#pragma once

#include <map>
#include <string>

#include "run/cases/run.h"

namespace overlab::cases {

/// What the instructor's solution does in one case.
struct ModelAnswer {
  std::string output;
  std::map<std::string, std::string> files;
  std::uint64_t size = 0;  ///< the input bytes of its largest attempt
};

/// It is built and run once in a process, and kept in memory, where no submission can find it.
/// Throws InputError if the solution does not run through, and MachineError.
const ModelAnswer& model_answer(const Trial& trial);

}  // namespace overlab::cases
