#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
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
  std::string program_line;  ///< each part that it has replaces that of the student's own
  int gpu = 0;               ///< as in project::BuildOptions
  /// With one, the build is sandboxed. Only `hidden` need be set.
  std::optional<sandbox::Isolation> isolation;
  fs::path cache;
  /// Says of a file, by its real path, that it is not the program's main one. May be empty.
  std::function<bool(const fs::path&)> ignored;
  std::string default_line;  ///< gives the parts that neither of those lines has
  /// It is for the user to run: its line information names the real files, and it may use any
  /// library.
  bool stands_alone = false;
};

/// What can be told of the program without building it.
struct Found {
  enum class Kind : std::uint8_t { found, missing, unclear };

  Kind kind = Kind::missing;
  std::optional<Failure> failure;  ///< unless it is found
  /// The real path of the file with main, or if it is not found of one that may be it; or empty.
  fs::path main;
  std::string name;        ///< as in Program
  std::string note;        ///< which other programs were passed over
  bool untouched = false;  ///< the main file is the lab's starter
  std::optional<std::vector<std::string>> arguments;
  /// With this line and no default one, `main` as the solution gives the same program.
  std::string program_line;
  /// The student's sources and headers, by the names that findings use.
  std::map<std::string, std::string> sources;
  /// Those, and all else of the student's that the build is given, such as a Makefile.
  std::map<std::string, std::string> files;
  std::set<std::string> other_programs;  ///< those of `files` that have a main of their own
  std::string digest;                    ///< of all that decides the build and the arguments
};

/// Throws InputError unless a TA may give this line for the lab.
void check_line(const Lab& lab, const std::string& line);

/// Runs nothing. Throws InputError if the solution cannot be read or a request's line is faulty.
Found find(const Lab& lab, const Request& request);

struct Program {
  std::string name;  ///< the main source file, or with none the folder, as its author would name it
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
/// as `find` does, and MachineError.
Program build(const Lab& lab, const Request& request);

}  // namespace overlab::submitted
