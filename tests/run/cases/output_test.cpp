#include <gtest/gtest.h>

#include "judge/course/course.h"
#include "run/cases/comparison.h"
#include "run/check/check.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab {
namespace {

constexpr const char* squares_rubric = R"(
title: Squares
points: 10
program:
  cases: [{id: only, input: count.txt}]
  answer: {lines: '.', files: [squares.bin], element: float}
criteria:
  - {id: correct, points: 6, without: [wrong-result]}
  - {id: overlap, points: 4, needs: [correct], scale: {fact: model_overlap, from: 0, to: 0.75}}
)";

TEST(Output, ItMustBeRightAndComeFromThePassThatIsTimed) {
  const fs::path program = test::source_dir() / "tests/programs/graded/squares.cu";
  const TempDir course;
  write_file(course.path() / "rubric/01-squares.yaml", squares_rubric);
  write_file(course.path() / "labs/01-squares/count.txt", "1048576\n");
  write_file(course.path() / "reference/01-squares/solution.cu", read_file(program));
  const Lab lab = Course(course.path()).lab("squares");

  const std::map<std::string, std::pair<double, std::string>> expected = {
      {"right", {10, ""}},
      {"baseline", {10, ""}},
      {"decoy", {6, "too few pieces"}},
      {"wrong", {0, "prints \"sum: 30932876.0\", and should print \"sum: 29884300.0\""}},
      {"host", {0, "does not come from the device"}},
      {"no-file", {0, "does not write squares.bin"}}};
  for (const auto& [scene, outcome] : expected) {
    const Result result = check::check(lab, {.solution = program, .program_line = "-- " + scene},
                                       {.backend = check::Backend::sim})
                              .result;
    EXPECT_EQ(result.score, outcome.first) << scene << result.reason;
    EXPECT_HAS(result.findings.empty() ? "" : result.findings[0].message, outcome.second) << scene;
  }
}

TEST(Comparison, LinesAgreeWhateverTheirStyleAndTheirTimes) {
  const AnswerRule rule{.lines = "", .tolerance = 1e-3};
  const std::string expected = "Sum: 1000.0\nElapsed time: 3.2\ncopied at 12 GB/s\ncount=100000\n";
  EXPECT_EQ(cases::compare_lines(expected, "hi\r\nsum = 1.0005e3\r\n\r\nCOUNT 100000", rule), "");
  EXPECT_HAS(cases::compare_lines(expected, "sum 1002\ncount 100000", rule), "prints \"sum 1002\"");
  EXPECT_HAS(cases::compare_lines(expected, "sum -1000\ncount 100000", rule), "\"sum -1000\"");
  EXPECT_HAS(cases::compare_lines(expected, "sum 1000\ncount 100001", rule), "count=100000");
  EXPECT_HAS(cases::compare_lines(expected, "count 100000\nsum 1000", rule), "does not print");
  EXPECT_EQ(cases::compare_lines(expected, "count 100000", {.lines = "^count"}), "");
}

TEST(Comparison, FilesAreTextNumbersOrBytes) {
  EXPECT_EQ(cases::compare_file("f", "1.5 2\n3\n", "1.500001,2,3", {}), "");
  EXPECT_EQ(cases::compare_file("f", "1 2\n3\n", "1 2\n4\n", {}),
            "line 2 of f has \"4\", and should have \"3\"");
  EXPECT_EQ(cases::compare_file("f", "1 2 3", "1 2", {}), "f has 2 values, and should have 3");
  const auto bytes = [](float value) { return std::string(reinterpret_cast<char*>(&value), 4); };
  EXPECT_EQ(cases::compare_file("f", bytes(2), bytes(2.000001F), {.element = "float"}), "");
  EXPECT_HAS(cases::compare_file("f", bytes(2), bytes(2.000001F), {}), "element 0 of f is 4");
  EXPECT_HAS(cases::compare_file("f", bytes(2), bytes(3), {.element = "float"}), "is 3");
}

}  // namespace
}  // namespace overlab
