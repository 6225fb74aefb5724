#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::authoring {

/// An instructor's own program, and what `new-lab` is told of it.
struct ExistingProgram {
  fs::path solution;                            ///< a source file, or a folder
  std::vector<std::vector<std::string>> cases;  ///< each one's arguments; the first is for speed
  std::string flags;                            ///< for nvcc
  fs::path input;                               ///< for standard input; may be empty
  fs::path starter;                             ///< by default, an empty main
  fs::path checker;  ///< of what goes up and comes down; by default, the output is judged
  std::vector<fs::path> provided;  ///< files and folders that every solution gets
};

struct NewLab {
  std::vector<fs::path> files;
  std::vector<std::string> remarks;  ///< what the author should know of it, as paragraphs
};

/// Writes a lab that takes a whole program, and that the program passes. It runs on the simulator.
/// Throws InputError, with nothing written, if there can be no such lab; and MachineError.
NewLab lab_from_program(const fs::path& course_dir, const std::string& name,
                        const ExistingProgram& program);

}  // namespace overlab::authoring
