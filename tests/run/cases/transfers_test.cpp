// The vector-add lab's checker, on one small case.
#include <gtest/gtest.h>

#include "judge/score/cases.h"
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
      {"launches-fail-after-a-baseline", "this launch fails"},
      {"a-stream-for-each-stage-after-segments", "only 5608 of the 10007 sums come down"},
      {"no-kernel", "ended without running a kernel"}};
  for (const auto& [scene, message] : messages) {
    const Checked checked = check_scene(scene);
    EXPECT_EQ(checked.result.status, Status::failed) << scene;
    EXPECT_EQ(checked.result.criteria.at(0).outcome, Verdict::missed) << scene;
    EXPECT_HAS(checked.trace.case_run->wrong.value_or(WrongAnswer()).message, message) << scene;
  }
}

Lab lab_of_size(const std::string& n, const std::string& segment) {
  Lab lab = small_lab();
  lab.rubric.program->cases.front().arguments = {n, segment};
  return lab;
}

double overlap_of(const std::string& scene) {
  const Result result = check_scene(scene, lab_of_size("2097152", "262144")).result;
  EXPECT_EQ(result.criteria.at(0).outcome, Verdict::met) << scene;
  return result.metrics.model_overlap.value_or(-1);
}

void expect_serial(std::initializer_list<const char*> scenes) {
  for (const char* scene : scenes) EXPECT_EQ(overlap_of(scene), 0) << scene;
}

void expect_overlap(std::initializer_list<const char*> scenes) {
  for (const char* scene : scenes) EXPECT_GT(overlap_of(scene), 0.75) << scene;
}

TEST(Transfers, PiecesThatTheHostKeepsApartDoNotOverlap) {
  expect_serial({"threads-joined-one-by-one", "futures-that-are-dropped",
                 "threads-that-lock-to-wait", "sleep-after-each-segment",
                 "blocked-until-each-callback"});
  expect_overlap(
      {"threads-that-lock-to-submit", "sleep-while-polling", "blocked-until-a-slot-is-free"});
}

TEST(Transfers, AHostThatPollsAFlagWaitsForItsCallback) {
  expect_serial(
      {"spin-until-each-callback", "yield-until-each-callback", "nap-until-each-callback"});
  expect_overlap(
      {"spin-until-a-slot-is-free", "nap-until-a-slot-is-free", "work-beside-callbacks"});
}

TEST(Transfers, ThreadsThatHandOverWaitForEachOther) {
  expect_serial({"threads-blocked-in-turn", "threads-spinning-in-turn", "threads-napping-in-turn"});
  expect_overlap({"threads-blocked-for-a-slot", "threads-spinning-for-a-slot",
                  "threads-napping-for-a-slot", "threads-that-work-first"});
}

TEST(Transfers, TheTimelineOfThreadsInTurnIsSerial) {
  const Trace trace =
      check_scene("threads-blocked-in-turn", lab_of_size("2097152", "262144")).trace;
  ASSERT_EQ(trace.operations.size(), 32);
  for (std::size_t at = 1; at < trace.operations.size(); ++at) {
    EXPECT_GE(trace.operations[at].start, trace.operations[at - 1].end) << at;
  }
}

TEST(Transfers, OpenMpsBarriersAndLocksKeepPiecesApart) {
  const auto overlap_with = [](const std::string& scene) {
    const Lab lab = lab_of_size("2097152", "262144");
    return check_scene(scene, lab, check::Backend::sim, "openmp-adds.cu")
        .result.metrics.model_overlap.value_or(-1);
  };
  for (const char* scene : {"barrier", "loop", "lock"}) EXPECT_EQ(overlap_with(scene), 0) << scene;
  EXPECT_GT(overlap_with("together"), 0.75);
}

TEST(Transfers, ASleepIsBlamedAtItsLine) {
  const Checked checked = check_scene("sleep-after-each-segment", lab_of_size("2097152", "262144"));
  EXPECT_HAS(checked.result.findings.at(0).message, "the host sleeps here");
  EXPECT_GT(checked.result.findings.at(0).line, 0);
}

TEST(Transfers, TheBestStepOfASweepCounts) {
  EXPECT_GT(overlap_of("pageable-then-pinned"), 0.75);
  EXPECT_GT(overlap_of("sweep-in-small-steps"), 0.75);
}

TEST(Transfers, WhatOnlyTimesOrWarmsUpIsNoAttempt) {
  for (const char* scene : {"kernel-timed-afterwards", "tiny-warm-up-of-each-stream"}) {
    const Checked checked = check_scene(scene, lab_of_size("100", "256"));
    EXPECT_EQ(checked.result.criteria.at(0).outcome, Verdict::met) << scene;
  }
}

TEST(Transfers, AKernelThatRefusesOtherInputsGetsNoGrade) {
  const Result result = check_scene("trap-on-other-inputs").result;
  EXPECT_EQ(result.status, Status::unjudged);
  EXPECT_HAS(result.reason, "traps on any inputs but the program's own");
}

TEST(Transfers, TimesThatWouldChangeTheScoreAreNoticed) {
  const Lab lab = lab_of_size("2097152", "262144");
  const Trace simulated = check_scene("blocked-until-a-slot-is-free", lab).trace;
  Trace timed = simulated;
  timed.origin = Origin::gpu;
  for (Operation& operation : timed.operations) operation.end += 1000 * millisecond;
  EXPECT_TRUE(earns_the_same(simulated, timed, lab.rubric));
  // Callbacks that begin so late have told the host nothing, so its slots race.
  for (Operation& operation : timed.operations) {
    if (operation.kind == OperationKind::host_function) operation.start = operation.end;
  }
  EXPECT_FALSE(earns_the_same(simulated, timed, lab.rubric));
}

TEST(Transfers, CallsAreCountedInAllOfTheProgramOrInItsPass) {
  Lab lab = small_lab();
  lab.rubric.criteria.back().require = {{"calls:cudaMalloc"}, {"run_calls:cudaMalloc"}};
  const Analysis analysis = check_scene("backwards", lab).analysis;
  EXPECT_EQ(analysis.facts.at("calls:cudaMalloc").value, 3);
  EXPECT_EQ(analysis.facts.at("run_calls:cudaMalloc").value, 0);
}

TEST(Transfers, APassKeepsItsFirstPieceHoweverSmall) {
  const Checked checked = check_scene("backwards", lab_of_size("20000", "100"));
  EXPECT_EQ(checked.result.metrics.copies, 600);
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
