#include "app/staff/authoring/answer_rule.h"

#include <gtest/gtest.h>

#include "run/cases/comparison.h"

namespace overlab::authoring {
namespace {

using Evidence = Proposal::Evidence;

Proposal proposed(const std::string& first, const std::string& spoiled, std::string again = "") {
  return propose_answer({{{first}, {again.empty() ? first : again}, {{spoiled}}}});
}

TEST(AnswerRule, OnlyLinesThatDependOnTheResultsArePicked) {
  const std::string right = "Using 4 streams\n  c[0] = -1.5e3 (sum)\ntook 3.1\n7 8\nTime: 2 ms\n";
  const Proposal proposal =
      proposed(right, "Using 4 streams\n  c[0] = 1.5e16 (sum)\ntook 3.1\n9 9\nTime: 3 ms\n");
  EXPECT_EQ(proposal.evidence, Evidence::values);
  EXPECT_EQ(proposal.forms, (std::vector<std::string>{"c[...] = ... (sum)", "... ..."}));
  EXPECT_EQ(cases::compare_lines(right, "c[0] = -1500 (sum)\n7 8\n", proposal.rule), "");
  EXPECT_NE(cases::compare_lines(right, "c[0] = -1501 (sum)\n7 8\n", proposal.rule), "");
  EXPECT_NE(cases::compare_lines(right, "c[0] = -1500 (sum)\n7 9\n", proposal.rule), "");
}

TEST(AnswerRule, WeakerEvidenceIsCalledWhatItIs) {
  const Proposal verdict = proposed("Success!\ntook 3.1\n", "mismatch at 3\n");
  EXPECT_EQ(verdict.evidence, Evidence::verdict);
  EXPECT_EQ(verdict.forms, std::vector<std::string>{"Success!"});
  EXPECT_EQ(proposed("0 of 9 are wrong\n", "9 of 9 are wrong\n").evidence, Evidence::verdict);

  const Proposal complaint = proposed("elapsed time: 1\n", "mismatch at 3 was: 1\n");
  EXPECT_EQ(complaint.evidence, Evidence::complaint);
  EXPECT_EQ(complaint.complaint, R"(^\s*mismatch\s+at)");
  EXPECT_EQ(proposed("sum 5\n", "sum 99\n", "sum 6\n").evidence, Evidence::chance);
  EXPECT_EQ(proposed("Passed in 3 ms\nPassed\n", "Passed in 4 ms\nPassed\n").evidence,
            Evidence::nothing);
}

TEST(AnswerRule, ARoundingErrorIsNotPartOfTheAnswer) {
  const Proposal beside =
      proposed("dot: 5.5\nDifference: 0.0005\n", "dot: 9e16\nDifference: 9e16\n");
  EXPECT_EQ(beside.forms, std::vector<std::string>{"dot: ..."});

  const std::string right = "Difference: 0.0005\n";
  const Proposal alone = proposed(right, "Difference: 9e16\n");
  EXPECT_EQ(alone.evidence, Evidence::verdict);
  EXPECT_EQ(cases::compare_lines(right, "Difference: 0.002\n", alone.rule), "");
  EXPECT_NE(cases::compare_lines(right, "Difference: 0.02\n", alone.rule), "");

  for (const std::string label : {"Standard deviation", "Heat after diffusion", "Squared error"}) {
    EXPECT_EQ(proposed(label + ": 0.3\n", label + ": 9e16\n").rule.tolerance, 1e-4) << label;
  }
}

TEST(AnswerRule, AFilesElementsAreRecognised) {
  const auto element_of = [](const auto& numbers) {
    const std::string bytes(reinterpret_cast<const char*>(numbers.data()),
                            numbers.size() * sizeof numbers[0]);
    const Produce right{.files = {{"out", bytes}, {"log", "ran"}}};
    const Produce spoiled{.files = {{"out", std::string(bytes.size(), 'Z')}, {"log", "ran"}}};
    const AnswerRule rule = propose_answer({{right, right, {spoiled}}}).rule;
    EXPECT_EQ(rule.files, std::vector<std::string>{"out"});
    return rule.element;
  };
  EXPECT_EQ(element_of(std::vector{0.1F, 2.F, 0.F, -3.F}), "float");
  EXPECT_EQ(element_of(std::vector{0.1, 1 / 3., 0., 0.7}), "double");
  EXPECT_EQ(element_of(std::vector{1., 2., 3.}), "double");
  EXPECT_EQ(element_of(std::vector{1, 2, 3, 4}), "");
}

}  // namespace
}  // namespace overlab::authoring
