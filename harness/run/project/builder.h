#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/sandbox/process.h"
#include "run/compile/toolkit.h"
#include "run/project/project.h"

namespace overlab::project {

/// What came of running nvcc, make or CMake.
struct Attempt {
  sandbox::Outcome outcome;  ///< of the last step that ran
  /// The programs that it made, each named as --target would name it.
  Words programs;
  /// Each file that was read or looked for, spelled as it was opened but absolute.
  std::vector<fs::path> opened;
};

/// Builds in the empty folder `place`, and writes nowhere else. The program and the shared
/// libraries that it made are then in `place`/bin. `gpu` is an architecture, or 0 for the
/// simulator. Throws InputError and MachineError.
Attempt attempt_build(const Project& project, const compile::Toolkit& toolkit, int gpu,
                      const fs::path& place);

}  // namespace overlab::project
