// Whole programs, with the simulator in place of CUDA's shared runtime.
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "model/format/file.h"
#include "sim/program/played.h"
#include "sim/program/variables.h"

namespace overlab {
namespace {

TEST(SimulatedProgram, PrintsWhatItDoesOnAGpu) {
  const std::map<std::string, std::string> outputs = {{"variables", "8 330 7"},
                                                      {"freed_in_order", "cudaSuccess 5"},
                                                      {"boxes", "18 0.5 3, 0 17 20"},
                                                      {"printing", "launched, kernel 2, waited"},
                                                      {"behind_a_host_function", "123"},
                                                      {"graph", "6"},
                                                      {"misaligned", "cudaErrorMisalignedAddress"},
                                                      {"failed_assert", "cudaErrorAssert"}};
  for (const auto& [scene, output] : outputs) {
    const Played played = play(scene);
    EXPECT_EQ(played.outcome.output, output) << scene << ": " << played.trace.problem;
    EXPECT_EQ(played.trace.origin, Origin::sim);
    EXPECT_EQ(played.errors().size(), played.trace.fault ? 1U : 0U) << scene;
  }
}

TEST(SimulatedProgram, EachDeviceHasItsOwnVariablesButForManagedOnes) {
  EXPECT_EQ(play("two_devices", {{sim::devices_variable, "2"}}).outcome.output, "8 7 59");
}

TEST(SimulatedProgram, AMissingWaitGivesAWrongOutput) {
  EXPECT_EQ(play("missing_wait").outcome.output, "0 0 5");
}

TEST(SimulatedProgram, EachLaunchOfAGraphHasItsBytesAndItsTime) {
  const Played played = play("graph");
  ASSERT_EQ(played.kernels().size(), 2U);
  for (const Operation& kernel : played.kernels()) {
    EXPECT_EQ(played.trace.name(kernel.name), "add");
    EXPECT_EQ(kernel.provenance, Provenance::measured);
    ASSERT_EQ(kernel.accesses.size(), 2U);
    EXPECT_EQ(kernel.accesses[1].kind, AccessKind::write);
    EXPECT_EQ(kernel.accesses[1].size, 16 * sizeof(int));
    EXPECT_EQ(kernel.accesses[1].memory, Memory::managed);
    EXPECT_GT(kernel.nominal, 0);
    EXPECT_EQ(kernel.end - kernel.start, kernel.nominal);
  }
}

TEST(SimulatedProgram, WorkThatIsNeverAwaitedIsMeasuredAtExit) {
  const std::vector<Operation> kernels = play("never_awaited").kernels();
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_TRUE(kernels[0].timed);
  EXPECT_EQ(kernels[0].accesses.size(), 2U);
}

TEST(SimulatedProgram, EveryTimerReadsPredictedTime) {
  EXPECT_EQ(play("timers").outcome.output, "20 20 120 120");
  EXPECT_EQ(play("rare_timers").outcome.output, "20 20 20 20 ");
}

TEST(SimulatedProgram, OpenMpThreadsShareTheirTimeButNotTheirNullStream) {
  const Played played = play("openmp");
  EXPECT_EQ(played.outcome.output, "8 2");
  EXPECT_EQ(std::ranges::count(played.trace.streams, StreamKind::per_thread, &Stream::kind), 4);
}

TEST(SimulatedProgram, ChildrenAndStaticDestructorsWork) {
  EXPECT_EQ(play("process").outcome.output, "child, 0, 2");
}

TEST(SimulatedProgram, AnOverrunIsStickyAndOneFindingThatATraceKeeps) {
  Played played = play("overrun");
  EXPECT_EQ(played.outcome.output, "cudaSuccess cudaErrorIllegalAddress cudaErrorIllegalAddress");
  Trace stored;
  decode_trace(encode_trace(played.trace), "the trace", stored);
  played.trace = stored;
  const std::vector<Finding> errors = played.errors();
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_EQ(errors[0].code, Code::cuda_error);
  EXPECT_HOLDS(played.line(errors[0]), "// the access");
  EXPECT_HOLDS(errors[0].message, "thread 232 of block 3 of the kernel add");
  EXPECT_HOLDS(errors[0].message, "just past the end of an allocation of 4000 bytes");
  EXPECT_HOLDS(played.line(errors[0].related.at(1)), "// the allocation");
}

TEST(SimulatedProgram, FreedMemoryIsToldFromAnOverrun) {
  const Played played = play("freed");
  const Finding error = played.errors().at(0);
  EXPECT_HOLDS(error.message, "reads 4 bytes of global memory that has been freed");
  EXPECT_HOLDS(played.line(error.related.at(1)), "// the freed allocation");
  EXPECT_HOLDS(play("overrun_where_more_was").errors().at(0).message, "just past the end");
}

TEST(SimulatedProgram, TheHostsUseOfADevicePointerIsOneCrashThatSaysSo) {
  Played played = play("host_reads_the_device");
  ASSERT_EQ(played.outcome.code, SIGSEGV);
  played.trace.program = {.signal = SIGSEGV};
  const std::vector<Finding> errors = played.errors();
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_HOLDS(errors[0].message, "the host used a pointer to device memory");
  EXPECT_HOLDS(played.line(errors[0]), "// the host's access");
}

std::ptrdiff_t kernels_run(const Played& played) {
  const std::vector<Operation> kernels = played.kernels();
  return std::ranges::count_if(kernels, [](const Operation& kernel) { return kernel.nominal > 0; });
}

TEST(SimulatedProgram, ALongQueueThatCannotFitTheBudgetIsRefusedEarly) {
  const Played refused = play("long_queue", {{sim::budget_variable, "50000"}});
  EXPECT_HOLDS(refused.trace.problem, "times its budget");
  EXPECT_LT(kernels_run(refused), 10);
  const Played nearly = play("long_queue", {{sim::budget_variable, "400000"}});
  EXPECT_HOLDS(nearly.trace.problem, "use a smaller size");
  EXPECT_LT(kernels_run(nearly), 50);
  EXPECT_EQ(play("long_queue", {{sim::budget_variable, "1000000"}}).outcome.output, "1000");
}

TEST(SimulatedProgram, ALoopThatWaitsAfterEachLaunchGetsAPartOfTheBudget) {
  const Played refused = play("long_loop", {{sim::budget_variable, "400000"}});
  EXPECT_HOLDS(refused.trace.problem, "use a smaller size");
  EXPECT_LT(kernels_run(refused), 333);
  EXPECT_EQ(play("long_loop", {{sim::budget_variable, "3000000"}}).outcome.output, "1000");
}

TEST(SimulatedProgram, ASmallGridGetsAPartOfTheBudget) {
  EXPECT_HOLDS(play("one_block", {{sim::budget_variable, "2000"}}).trace.problem,
               "use a smaller size");
  EXPECT_EQ(play("one_block", {{sim::budget_variable, "8000"}}).outcome.output, "cudaSuccess");
  EXPECT_EQ(play("many_blocks", {{sim::budget_variable, "8000"}}).outcome.output, "cudaSuccess");
}

TEST(SimulatedProgram, AKernelThatCannotProgressIsOneFinding) {
  for (const char* scene : {"stuck", "stuck_while_all_wait"}) {
    const std::vector<Finding> errors = play(scene).errors();
    ASSERT_EQ(errors.size(), 1U) << scene;
    EXPECT_EQ(errors[0].code, Code::timeout);
    EXPECT_HOLDS(errors[0].message, "the kernel await never ends");
  }
}

TEST(SimulatedProgram, WhatItCannotRunEndsItByName) {
  const Played missing = play("missing_call");
  EXPECT_EQ(missing.outcome.output, "before");
  EXPECT_HOLDS(missing.trace.problem, "cannot run cudaIpcCloseMemHandle");
  EXPECT_HOLDS(play("never_awaited", {{sim::budget_variable, "1000"}}).trace.problem,
               "use a smaller size");
  EXPECT_HOLDS(play("waits_for_the_host").trace.problem, "waits for memory that the host");
  EXPECT_HOLDS(play("waits_for_another_stream").trace.problem, "or another stream may change");
}

TEST(SimulatedProgram, ItsOwnTimeRunsOut) {
  const sandbox::Outcome outcome = play("endless", {{sim::timeout_variable, "500000000"}}).outcome;
  EXPECT_FALSE(outcome.succeeded());
  EXPECT_EQ(outcome.code, SIGXCPU);
}

}  // namespace
}  // namespace overlab
