#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/sandbox/process.h"
#include "run/compile/diagnosis.h"
#include "run/compile/toolkit.h"
#include "run/project/copy.h"
#include "run/project/project.h"

namespace overlab::project {

/// What came of running nvcc, make or CMake.
struct Attempt {
  sandbox::Outcome outcome;  ///< of the last step that ran
  /// The programs that it made, each named as --target would name it.
  Words programs;
  /// Each file that was read or looked for, spelled as it was opened but absolute.
  std::vector<fs::path> opened;
  /// Names the files in its messages. By default they are looked for on the disk.
  compile::FileNamer name_of;
};

/// Builds in the empty folder `place`, and writes nowhere else. The program and the shared
/// libraries that it made are then in `place`/bin. `gpu` is an architecture, or 0 for the
/// simulator. Throws InputError and MachineError.
Attempt attempt_build(const Project& project, const compile::Toolkit& toolkit, int gpu,
                      const fs::path& place);

/// The same for a project whose paths are those of `copy`. Whatever the build does, it changes
/// nothing but the programs and libraries that it leaves.
Attempt attempt_build(const Project& project, const Copy& copy, const compile::Toolkit& toolkit,
                      int gpu, const fs::path& place);

}  // namespace overlab::project
