// Kernels that wait, hang or take too long.
#include "sim/ptx/behaviour.h"

namespace overlab::ptx::test {
namespace {

class Progress : public Behaviour {
 protected:
  /// With a budget that only a quick answer fits.
  static Launch quickly(u32 blocks, u32 threads) {
    Launch shape = sized(blocks, threads);
    shape.budget = 20'000'000;
    return shape;
  }

  const u64 buffer = device.add_buffer(256);
};

TEST_P(Progress, AFlagThatNobodySetsIsStuck) {
  const Failure failure = fail("wait_for_flag", quickly(10, 64), {buffer});
  EXPECT_EQ(failure.kind, Failure::Kind::stuck);
  EXPECT_EQ(comment_at(failure), "flag");
  EXPECT_EQ(failure.address, buffer);
  EXPECT_EQ(fail("wait_with_barriers", quickly(3, 64), {buffer}).kind, Failure::Kind::stuck);
}

TEST_P(Progress, ALockThatNobodyReleasesIsStuck) {
  const Failure failure = fail("never_unlock", quickly(2, 40), {buffer});
  EXPECT_EQ(failure.kind, Failure::Kind::stuck);
  EXPECT_EQ(comment_at(failure), "lock");
  EXPECT_EQ(failure.thread[0], 1);
}

TEST_P(Progress, ALoopThatReadsNothingIsStuckOnAnyGrid) {
  Launch shape = sized(1'000'000, 64);
  shape.budget = u64{1} << 60;
  const Result result = device.run("endless", shape, {buffer, 2});
  EXPECT_EQ(result.failure.value().message, "loops for ever");
  EXPECT_LT(result.instructions, 20'000'000);
}

TEST_P(Progress, AShuffleHangsIfLanesInItsMaskWaitAtABarrier) {
  const Failure failure = fail("half_a_shuffle", quickly(1, 32), {buffer, 16});
  EXPECT_EQ(failure.kind, Failure::Kind::stuck);
  EXPECT_EQ(comment_at(failure), "shuffle");
}

TEST_P(Progress, ABlockThatWaitsLetsLaterOnesStart) {
  succeed("last_block_sets_flag", quickly(9, 32), {buffer});
  EXPECT_GT(device.view<int>(buffer)[1], 0);
}

TEST_P(Progress, AWaitOnTheClockSkipsAhead) {
  constexpr s64 cycles = 3'000'000'000;
  Launch shape = quickly(2, 64);
  shape.start_ns = 2000;
  const Result result = succeed("wait_cycles", shape, {buffer, cycles});
  const std::span<s64> times = device.view<s64>(buffer);
  EXPECT_NEAR(times[0], 2000 * cycles_per_ns, 200);
  EXPECT_GE(times[1] - times[0], cycles);
  EXPECT_LT(times[1] - times[0], cycles * 1.01);
  EXPECT_NEAR(result.counters.longest_block_sleep_ns, cycles / cycles_per_ns, cycles * 0.01);
}

TEST_P(Progress, ATimeoutComesOnlyAfterOthersHaveRun) {
  succeed("wait_or_time_out", quickly(2, 1), {buffer, 1'000'000'000'000});
  EXPECT_EQ(device.view<int>(buffer)[1], 1);
  const Result alone =
      succeed("wait_or_time_out", quickly(1, 1), {device.add_buffer(8), 1'000'000'000'000});
  EXPECT_GT(alone.counters.longest_block_sleep_ns, 600'000'000'000);
}

TEST_P(Progress, ALoopThatTimesItsWorkDoesNotSkip) {
  const Result result = succeed("time_own_work", {}, {buffer, 5000});
  EXPECT_EQ(result.counters.longest_block_sleep_ns, 0);
  EXPECT_GT(device.view<s64>(buffer)[0], 0);
}

TEST_P(Progress, SleepIsVirtual) {
  const Counters counters = succeed("sleep_for", sized(3, 64), {50}).counters;
  EXPECT_EQ(counters.longest_block_sleep_ns, 50'000);
  EXPECT_EQ(counters.total_block_sleep_ns, 150'000);
}

TEST_P(Progress, AHugeGridIsRefusedAtOnce) {
  Launch shape = sized(1 << 30, 256);
  const Result result = device.run("work", shape, {buffer, 100, 1 << 30});
  EXPECT_EQ(result.failure.value().kind, Failure::Kind::over_budget);
  EXPECT_GT(result.failure->instructions_needed, u64{100} << 33);
  EXPECT_LT(result.instructions, 1'000'000);
}

TEST_P(Progress, AFewLongBlocksAreRefusedWellBeforeTheBudgetIsSpent) {
  const Launch shape = quickly(16, 32);
  const Result result = device.run("work", shape, {buffer, 1 << 30, 16});
  EXPECT_EQ(result.failure.value().kind, Failure::Kind::over_budget);
  EXPECT_LT(result.instructions, shape.budget / 4);
}

TEST_P(Progress, AGridThatIsBusyOnlyAtFirstIsNotRefused) {
  EXPECT_EQ(succeed("work", quickly(100, 32), {buffer, 100'000, 1}).counters.blocks, 100);
  EXPECT_EQ(succeed("work", quickly(4000, 32), {buffer, 50'000, 4}).counters.blocks, 4000);
}

TEST_P(Progress, TheBudgetIsExact) {
  Launch shape = sized(3, 32);
  shape.budget = succeed("work", shape, {buffer, 1000, 3}).instructions;
  succeed("work", shape, {buffer, 1000, 3});
  --shape.budget;
  EXPECT_EQ(fail("work", shape, {buffer, 1000, 3}).kind, Failure::Kind::over_budget);
}

OVERLAB_FOR_BOTH_BUILDS(Progress);

}  // namespace
}  // namespace overlab::ptx::test
