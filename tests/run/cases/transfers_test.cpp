// The vector-add lab's checker, on one small case.
#include <gtest/gtest.h>

#include "model/format/file.h"
#include "run/cases/scenes.h"
#include "support/text.h"

namespace overlab::test {
namespace {

std::size_t most_kernels_in_a_pass(const Trace& trace) {
  std::size_t most = 0;
  for (const Pass& pass : trace.case_run.value().passes) {
    const auto is_kernel = [&](Id id) {
      return trace.operations[id].kind == OperationKind::kernel;
    };
    most = std::max<std::size_t>(most, std::ranges::count_if(pass.operations, is_kernel));
  }
  return most;
}

TEST(Transfers, AnyLayoutOfRightSumsIsAccepted) {
  for (const std::string scene : {"buffers-for-each-segment",
                                  "backwards",
                                  "padded",
                                  "last-segment-moved-back",
                                  "remainder-after-a-wait",
                                  "structs",
                                  "both-rows-in-one-copy",
                                  "device-ring",
                                  "stream-ordered-buffers",
                                  "staged",
                                  "staged-after-a-baseline",
                                  "staged-by-hand-for-each-stream",
                                  "baseline-of-its-own-afterwards",
                                  "repeated-without-a-wait",
                                  "sweep-of-sizes",
                                  "small-warm-up",
                                  "downloaded-again",
                                  "weight-in-constant-memory",
                                  "threads",
                                  "managed",
                                  "added-to-uploaded-zeros",
                                  "mapped"}) {
    const Checked checked = check_scene(scene);
    EXPECT_EQ(checked.result.reason, "") << scene;
    EXPECT_EQ(checked.trace.case_run->wrong.value_or(WrongAnswer()).message, "") << scene;
    EXPECT_EQ(checked.result.criteria.at(0).outcome, Verdict::met) << scene;
    EXPECT_EQ(most_kernels_in_a_pass(checked.trace), scene == "threads" ? 2 : 15) << scene;
  }
}

TEST(Transfers, NeitherConstantsNorABaselineCoverForWrongSums) {
  const std::map<std::string, std::string> messages = {
      {"download-without-offset", "only 701 of the 10007 sums come down"},
      {"nothing-has-an-offset", "only 701 of the 10007 sums come down"},
      {"sums-in-the-wrong-order", "sums are wrong: element 0, in segment 0"},
      {"one-vector-twice", "not made from two vectors"},
      {"last-sum-on-the-host", "only 10006 of the 10007 sums come down"},
      {"elements-for-bytes", "only 2498 of the 10007 sums come down"},
      {"a-segment-for-each-stream-after-a-baseline", "only 2804 of the 10007 sums come down"},
      {"no-download-after-a-baseline", "nothing that this kernel computes comes back"},
      {"one-upload-after-a-baseline", "not made from two vectors"},
      {"baseline-afterwards", "only 9814 of the 10007 sums come down"},
      {"no-kernel", "ended without running a kernel"}};
  for (const auto& [scene, message] : messages) {
    const Checked checked = check_scene(scene);
    EXPECT_EQ(checked.result.status, Status::failed) << scene;
    EXPECT_EQ(checked.result.criteria.at(0).outcome, Verdict::missed) << scene;
    EXPECT_HAS(checked.trace.case_run->wrong.value_or(WrongAnswer()).message, message) << scene;
  }
}

TEST(Transfers, ABrokenCheckerGivesNoGrade) {
  const TempDir folder;
  Lab lab = small_lab();
  lab.checker = folder.path() / "check.sh";
  write_file(lab.checker, "#!/bin/sh\necho \"no down-9 for $1\" >&2\nexit 1\n");
  const Result result = check_scene("backwards", lab).result;
  EXPECT_EQ(result.status, Status::unjudged);
  EXPECT_EQ(result.reason, "the lab's checker exited with status 1: no down-9 for 10007");
}

TEST(Transfers, WithoutItsCheckerAHandoutDefersTheAnswer) {
  Lab lab = small_lab();
  lab.checker.clear();
  const Result result = check_scene("one-vector-twice", lab).result;
  EXPECT_EQ(result.criteria.at(0).outcome, Verdict::deferred);
  EXPECT_EQ(result.criteria.at(3).outcome, Verdict::met);
}

TEST(Transfers, EachCaseIsScoredByItselfAndAgainFromItsFile) {
  Lab lab = small_lab();
  lab.rubric.program->cases = {{.id = "large", .arguments = {"1048576", "131072"}, .speed = true},
                               {.id = "ragged", .arguments = {"10007", "701"}},
                               {.id = "small", .arguments = {"512", "256"}}};
  const Checked checked = check_scene("baseline-afterwards", lab);
  EXPECT_EQ(checked.result.score, 80);
  EXPECT_EQ(checked.trace.case_run->id, "ragged");
  EXPECT_HAS(checked.result.findings.at(0).detail, "'ragged': ./program 10007 701");

  Trace stored;
  decode_trace(encode_trace(checked.trace), "stored", stored);
  lab.rubric.criteria.back().scale = {.fact = "streams_used", .from = 0, .to = 8};
  EXPECT_EQ(check::rescore(lab, stored, std::nullopt).result.score, 60);
  lab.rubric.program->cases.push_back({.id = "new"});
  EXPECT_HAS(check::rescore(lab, stored, std::nullopt).result.reason, "not run in the case 'new'");
}

}  // namespace
}  // namespace overlab::test
