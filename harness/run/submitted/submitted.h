#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sandbox/isolation.h"
#include "judge/course/lab.h"
#include "model/trace/lab_run.h"
#include "run/project/build.h"

// Finds and builds the program in what a student handed in.
namespace overlab::submitted {

struct Request {
  fs::path solution;  ///< a source file, or a folder
  /// When set, files are named relative to this folder, and nothing outside it is read.
  fs::path root;
  std::string program_line;  ///< replaces the student's own, unless it is empty
  int gpu = 0;               ///< as in project::BuildOptions
  /// With one, the build is sandboxed. Only `hidden` need be set.
  std::optional<sandbox::Isolation> isolation;
  fs::path cache;
};

struct Program {
  std::string name;  ///< the main source file or the folder, as its author would name it
  /// `compile` also when no program can be found, or several. Then there may be no `build`.
  std::optional<Failure> failure;
  std::optional<project::Build> build;
  /// What the student's line asks for, as ProgramRubric::arguments_for takes it. It is valid.
  std::optional<std::vector<std::string>> arguments;
  std::map<std::string, std::string> sources;  ///< by the names that `shown_name` gives
  /// As lines::Resolver::Options::shown_name.
  std::function<std::string(const fs::path&)> shown_name;
};

/// The program has PTX even when it is built for a GPU, so the simulator can run it too. Throws
/// InputError if the solution cannot be read, and MachineError.
Program build(const Lab& lab, const Request& request);

}  // namespace overlab::submitted
