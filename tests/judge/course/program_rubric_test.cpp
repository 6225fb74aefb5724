#include <gtest/gtest.h>

#include "base/error.h"
#include "judge/course/rubric.h"
#include "support/text.h"

namespace overlab {
namespace {

const std::string program_rubric = R"(title: Sums
points: 10
program:
  usage: N SEGMENT
  cases:
    - {id: large, arguments: 64 8, speed: true}
    - {id: ragged, arguments: [7, 3]}
  answer: {checker: sums.py, random_inputs: floats}
criteria:
  - {id: right, points: 6, cases: [ragged], without: [race]}
  - {id: fast, points: 4, scale: {fact: model_overlap, from: 0, to: 0.75}}
)";

Rubric parse_text(const std::string& text) { return parse_rubric(yaml::Node::parse(text, "r")); }

TEST(ProgramRubric, AStudentsLineRearrangesTheArguments) {
  const Rubric rubric = parse_text(program_rubric);
  const ProgramRubric& program = rubric.program.value();
  EXPECT_EQ(rubric.facts(), std::vector<std::string>{"model_overlap"});
  EXPECT_EQ(rubric.thresholds.measured_overlap, 0);
  EXPECT_EQ(program.arguments_for(program.speed_case(), {"--size={n}", "4", "{2}x{SEGMENT}"}),
            (std::vector<std::string>{"--size=64", "4", "8x8"}));
  for (const char* word : {"{M}", "{3}", "{N"}) {
    EXPECT_THROW(program.arguments_for(program.cases[0], {word}), InputError) << word;
  }
}

TEST(ProgramRubric, AFactThatNeedsADriverIsRefused) {
  const auto with_fact = [](const char* fact) {
    return yaml::Node::parse(test::replaced(program_rubric, "model_overlap", fact), "r");
  };
  EXPECT_NO_THROW(check_fact_arguments(with_fact("streams_used"), ""));
  EXPECT_THROW(check_fact_arguments(with_fact("lost_errors"), ""), InputError);
}

TEST(ProgramRubric, EachMistakeIsNamed) {
  const std::vector<std::array<std::string, 3>> mistakes = {
      {", speed: true", "", "exactly one case with 'speed: true'"},
      {"[7, 3]", "[7]", "'ragged' has 1 argument, and 'usage' names 2"},
      {"id: ragged", "id: large", "'large' is used twice"},
      {"cases: [ragged]", "cases: [raged]", "not a case; they are large, ragged"},
      {"sums.py", "../sums.py", "must be a path inside its folder"},
      {"floats", "ints", "must be one of no, floats, bytes"},
      {"checker: sums.py, random_inputs: floats", "tolerance: 1", "needs 'checker', 'lines'"},
      {"checker: sums.py", "lines: sum", "replays only the device's work"},
      {"checker: sums.py, random_inputs: floats", "lines: '('", "must be a regular expression"},
      {"to: 0.75", "to: 0", "must differ from 'from'"},
      {"to: 0.75", "to: 1, message: 'beat {reference}'", "the scale has no 'reference'"},
      {"to: 0.75}", "to: 1, reference: 1}, cases: [ragged]", "can name only the speed case"},
      {"points: 10", "points: 10\ndriver: x", "cannot stand beside 'program'"}};
  for (const auto& [from, to, message] : mistakes) {
    try {
      parse_text(test::replaced(program_rubric, from, to));
      ADD_FAILURE() << message;
    } catch (const InputError& error) {
      EXPECT_HAS(error.what(), message);
    }
  }
}

}  // namespace
}  // namespace overlab
