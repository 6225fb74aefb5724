#include <gtest/gtest.h>

#include "judge/course/course.h"
#include "run/cases/comparison.h"
#include "run/cases/results.h"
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
  answer: ANSWER
criteria:
  - {id: correct, points: 6, without: [wrong-result]}
  - {id: overlap, points: 4, needs: [correct], scale: {fact: model_overlap, from: 0, to: 0.75}}
)";

/// By scene: its score, and a part of its first finding.
using Grades = std::map<std::string, std::pair<double, std::string>>;

void expect_grades(const std::string& answer, const Grades& expected) {
  const fs::path program = test::source_dir() / "tests/programs/graded/squares.cu";
  const TempDir course;
  write_file(course.path() / "rubric/01-squares.yaml",
             test::replaced(squares_rubric, "ANSWER", answer));
  write_file(course.path() / "labs/01-squares/count.txt", "1048576\n");
  write_file(course.path() / "reference/01-squares/solution.cu", read_file(program));
  write_file(course.path() / "reference/01-squares/quiet.sh",
             "#!/bin/sh\n! grep mismatch stdout\n");
  const Lab lab = Course(course.path()).lab("squares");
  for (const auto& [scene, outcome] : expected) {
    const Result result = check::check(lab, {.solution = program, .program_line = "-- " + scene},
                                       {.backend = check::Backend::sim})
                              .result;
    EXPECT_EQ(result.score, outcome.first) << scene << result.reason;
    EXPECT_HAS(result.findings.empty() ? "" : result.findings[0].message, outcome.second) << scene;
  }
}

TEST(Output, ItMustBeRightAndComeFromThePassThatIsTimed) {
  expect_grades("{lines: '.', files: [squares.bin], element: float}",
                {{"right", {10, ""}},
                 {"baseline", {10, ""}},
                 {"sweep-that-ends-serially", {10, ""}},
                 {"decoy", {6, "too few pieces"}},
                 {"wrong", {0, "prints \"sum: 30932876.0\", and should print \"sum: 29884300.0\""}},
                 {"host", {0, "does not come from the device"}},
                 {"no-file", {0, "does not write squares.bin"}}});
}

TEST(Output, ABaselineNeitherCostsNorCoversAnything) {
  expect_grades("{lines: '^sum'}",
                {{"host-prints-too", {10, ""}},
                 {"baseline-prints-last", {10, ""}},
                 {"pipeline-is-only-checked", {10, ""}},
                 {"sizes-with-a-baseline-each", {10, ""}},
                 {"kernels-timed-after-a-pipeline", {10, ""}},
                 {"no-download-after-a-baseline", {0, "nothing that this kernel computes"}},
                 {"launches-fail-after-a-baseline", {0, ""}},
                 {"short-kernels-after-a-baseline", {0, "does not make all of its own answer"}},
                 {"short-download-after-a-baseline", {0, "does not bring down 16384 bytes"}},
                 {"wrong-sum-after-a-baseline", {0, "first near byte 3670016 of 4194304"}}});
}

TEST(Output, WhatASumHidesIsFoundByElement) {
  expect_grades("{lines: '^sum', tolerance: 1e-4}", {{"short-kernels", {10, ""}}});
  expect_grades("{lines: '^sum', tolerance: 1e-4, elementwise: true}",
                {{"right", {10, ""}},
                 {"host-finishes-a-piece", {10, ""}},
                 {"host-finishes-the-seams", {10, ""}},
                 {"short-kernels", {0, "differ from those of the lab's own solution"}},
                 {"no-offset", {0, "first near byte 524288"}},
                 {"short-download", {0, "only 4194296 bytes of results come down"}}});
}

TEST(Output, AProgramMayCheckItselfInItsOwnWords) {
  expect_grades("{checker: quiet.sh, lines: '.'}",
                {{"checks", {10, ""}},
                 {"checks-in-other-words", {10, ""}},
                 {"checks-and-waits", {6, "the host waits here"}},
                 {"fails-its-check-in-other-words", {0, "exits with status 1"}}});
}

TEST(Comparison, ResultsOfAnyTypeMayDifferByRounding) {
  using Kind = cases::Likeness::Kind;
  const auto likeness = [](auto zero, const auto& change) {
    std::vector<decltype(zero)> values(1 << 15);
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = at * 7 % 101 + 1;
    const auto bytes = [&] {
      return std::string(reinterpret_cast<char*>(values.data()), values.size() * sizeof zero);
    };
    const std::string expected = bytes();
    change(values);
    return cases::compare_results(expected, {bytes()}).kind;
  };
  const auto clear_some = [](auto& values) { std::fill_n(&values[4096], 8, 0); };
  const auto halve_all = [](auto& values) {
    for (auto& value : values) value /= 2;
  };
  const auto expect_of = [&](auto zero, double rounding) {
    EXPECT_EQ(likeness(zero, [&](auto& values) { values[99] += rounding; }), Kind::agrees);
    EXPECT_EQ(likeness(zero, clear_some), Kind::differs);
    EXPECT_EQ(likeness(zero, [](auto& values) { values.pop_back(); }), Kind::stops_short);
    EXPECT_EQ(likeness(zero, halve_all), Kind::unrelated);
  };
  expect_of(float{}, 1e-4);
  expect_of(double{}, 1e-9);
  expect_of(int{}, 1);
  expect_of(std::uint8_t{}, 1);
}

TEST(Comparison, ACheckFailsOnlyIfItHadPassed) {
  EXPECT_TRUE(cases::fails_a_check("PASSED\nPASSED\n", "PASSED\n"));
  EXPECT_TRUE(cases::fails_a_check("max error 1e-7\n", "max error 2e16\n"));
  EXPECT_TRUE(cases::fails_a_check("done\n", "bad value at 0\ndone\n"));
  EXPECT_FALSE(cases::fails_a_check("500 errors\n", "900 errors\n"));
  EXPECT_FALSE(cases::fails_a_check("mismatch at 7: 0, not 3\n", "mismatch at 0: 2e16, not 1\n"));
  EXPECT_FALSE(cases::fails_a_check("passed in 3 ms\nlast: 0\n", "passed in 4 ms\nlast: 2e16\n"));
}

TEST(Comparison, LinesAgreeWhateverTheirStyleAndTheirTimes) {
  const AnswerRule rule{.lines = "", .tolerance = 1e-3};
  const std::string expected = "Sum: 1000.0\nElapsed time: 3.2\ncopied at 12 GB/s\ncount=100000\n";
  EXPECT_EQ(cases::compare_lines(expected, "hi\r\nsum = 1.0005e3\r\n\r\nCOUNT 100000", rule), "");
  EXPECT_HAS(cases::compare_lines(expected, "sum 1002\ncount 100000", rule), "prints \"sum 1002\"");
  EXPECT_HAS(cases::compare_lines(expected, "sum -1000\ncount 100000", rule), "\"sum -1000\"");
  EXPECT_HAS(cases::compare_lines(expected, "sum 1000\ncount 100001", rule), "count=100000");
  EXPECT_HAS(cases::compare_lines(expected, "count 100000\nsum 1000", rule), "does not print");
  EXPECT_EQ(cases::compare_lines(expected, "sum 1000 (3 ms)\ncount 100000", rule), "");
  EXPECT_HAS(cases::compare_lines(expected, "sum 1000 2\ncount 100000", rule), "does not print");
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
