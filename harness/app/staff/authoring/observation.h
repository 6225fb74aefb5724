#pragma once

#include "app/staff/authoring/answer_rule.h"
#include "judge/course/lab.h"
#include "run/submitted/submitted.h"

namespace overlab::authoring {

/// Runs the instructor's program on the simulator, in each of the lab's cases. Throws InputError if
/// it fails or brings nothing down from the device, and MachineError.
std::vector<Observation> observe(const Lab& lab, const submitted::Program& program);

/// Those of the lab's provided files that the program writes, and which are therefore no input.
std::vector<std::string> rewritten_files(const Lab& lab, const submitted::Program& program);

}  // namespace overlab::authoring
