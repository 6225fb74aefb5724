#pragma once

#include <map>
#include <string>
#include <vector>

#include "judge/course/program_rubric.h"

// Works out, from runs of an instructor's program, how a student's answer can be told right.
namespace overlab::authoring {

/// Sums of floats in another order differ in the fifth digit.
inline constexpr double usual_tolerance = 1e-4;

/// What one run left.
struct Produce {
  std::string output;
  std::map<std::string, std::string> files;
};

/// The runs of one case.
struct Observation {
  Produce first;
  Produce again;                 ///< what differs from the first is chance or time
  std::vector<Produce> spoiled;  ///< with results from the device replaced by nonsense
  bool is_elementwise = false;   ///< a result comes down for each element of the input
};

struct Proposal {
  /// What depends on the device's results, the best first.
  enum class Evidence : std::uint8_t {
    values,     ///< numbers that it prints, or files
    verdict,    ///< a line that says that its own check passed
    complaint,  ///< only a line that it prints when its own check fails
    chance,     ///< something does, but differs from run to run
    nothing,
  };

  Evidence evidence = Evidence::nothing;
  AnswerRule rule;
  std::vector<std::string> forms;  ///< the lines that matter, with "..." for each number
  std::string complaint;           ///< a regular expression for that line
};

Proposal propose_answer(const std::vector<Observation>& cases);

}  // namespace overlab::authoring
