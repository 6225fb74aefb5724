#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "judge/course/program_rubric.h"
#include "judge/course/yaml.h"
#include "judge/finding.h"
#include "judge/policy.h"

namespace overlab {

/// A limit on a fact. Breaking it makes an error finding.
struct Bound {
  std::string fact;
  std::optional<double> at_least;
  std::optional<double> at_most;
  Code code = Code::wrong_technique;
  std::string message;  ///< "{value}" stands for the fact's value
  std::string help;
};

/// Credit that grows with a fact: none at `from`, and all from `to` on.
struct Scale {
  std::string fact;
  double from = 0;
  double to = 0;
  /// What the lab's own solution reaches; `verify` holds it to that.
  std::optional<double> reference;
  std::string message;  ///< "{value}" stands for the fact's value, and "{reference}" for that
};

/// One row of a rubric: all its points or none, unless it has a scale.
struct Criterion {
  std::string id;
  std::string title;
  double points = 0;
  std::vector<std::string> needs;  ///< earlier criteria; this one is skipped unless they are met
  std::vector<Code> without;       ///< an error with one of these codes loses it
  std::vector<Bound> require;
  std::optional<Scale> scale;
  /// Of a whole program. With none, errors count in every case, and facts are the speed case's.
  std::vector<std::string> cases;
};

struct Hint {
  std::string text;
  std::vector<Code> when;  ///< given only after one of these findings; empty: to everyone
};

struct Question {
  std::string id;
  std::string text;
  double points = 0;
  std::vector<std::string> choices;  ///< answered by letter; empty when the answer is a number
  std::string unit;
};

/// Something that a person scores.
struct ManualItem {
  std::string id;
  std::string title;
  double points = 0;
  std::string file;  ///< what the student hands in for it, beside the solution; may be empty
};

struct Rubric {
  std::string title;
  std::string driver;                    ///< labs/drivers/<driver>.cu
  std::optional<ProgramRubric> program;  ///< in place of a driver
  double points = 0;                     ///< criteria, questions and manual items together
  Thresholds thresholds;
  std::vector<Criterion> criteria;
  std::vector<Hint> hints;
  std::vector<Question> questions;
  std::vector<ManualItem> manual;

  /// What to ask `analyze` for.
  std::vector<std::string> facts() const;
};

/// Throws InputError, naming the file, the line and the key.
Rubric parse_rubric(const yaml::Node& root);

/// Refuses a well-formed rubric whose facts name a kernel that is not in `lab_source`, or a
/// function that the CUDA runtime lacks. Such a fact is always 0, so its bound would pass everyone
/// or no one. So would one that a whole program does not have.
void check_fact_arguments(const yaml::Node& rubric, std::string_view lab_source);

}  // namespace overlab
