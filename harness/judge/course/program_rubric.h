#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/course/yaml.h"

// The `program:` part of a rubric, for a lab whose solution has its own main.
namespace overlab {

/// One run of the program.
struct ProgramCase {
  std::string id;
  std::vector<std::string> arguments;
  std::string input;              ///< a file in the lab's folder, for standard input; may be empty
  std::optional<double> timeout;  ///< in seconds
  bool speed = false;             ///< exactly one case is judged for speed
};

/// What takes the place of a program's inputs when its operations are replayed.
enum class RandomInputs : std::uint8_t { no, floats, bytes };

/// How the answer is judged. With `lines` or `files` it is what the program prints or writes, and
/// otherwise what it copies to and from the device.
struct AnswerRule {
  std::string checker;  ///< a file's name; without one, the instructor's solution is the measure
  RandomInputs random_inputs = RandomInputs::no;
  /// A regular expression that picks the lines of the output that matter.
  std::optional<std::string> lines;
  std::vector<std::string> files;
  std::string element;  ///< of binary files: "float" or "double"; may be empty
  double tolerance = 1e-5;
  bool elementwise = false;  ///< the array that comes down is also held against the instructor's

  bool by_output() const { return lines || !files.empty(); }
};

struct ProgramRubric {
  /// Patterns for the program's source files, or for its Makefile or CMakeLists.txt.
  std::vector<std::string> sources;
  std::string flags;                  ///< for nvcc
  std::string target;                 ///< of a Makefile or a CMakeLists.txt
  std::vector<std::string> provided;  ///< files of the lab's folder that every solution gets
  std::vector<std::string> usage;     ///< a name for each of a case's arguments
  std::vector<ProgramCase> cases;
  AnswerRule answer;
  int pieces = 4;  ///< the ideal pipeline has this many

  const ProgramCase& speed_case() const;

  /// A case's arguments in a student's own order. `wanted` is a list of words in which {N} stands
  /// for the argument of that name in `usage`, and {1} for the first. Throws InputError.
  std::vector<std::string> arguments_for(const ProgramCase& one,
                                         const std::vector<std::string>& wanted) const;
};

/// Throws InputError, naming the file, the line and the key.
ProgramRubric parse_program_rubric(const yaml::Node& node);

}  // namespace overlab
