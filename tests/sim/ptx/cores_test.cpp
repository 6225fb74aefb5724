// Nothing in a result depends on the number of cores.
#include <numeric>

#include "sim/ptx/behaviour.h"

namespace overlab::ptx::test {
namespace {

class Cores : public Behaviour {
 protected:
  /// Enough that most run in waves.
  static constexpr u32 blocks = 6000;
  static constexpr u32 block_threads = 256;

  /// Runs a kernel of one buffer on one core and on five, and returns the first result.
  Result expect_alike(std::string_view kernel, std::size_t words = blocks * block_threads + 1) {
    const u64 buffer = device.add_buffer(words * sizeof(u32));
    const auto run_on = [&](unsigned threads) {
      const std::span<u32> values = device.view<u32>(buffer);
      std::iota(values.begin(), values.end(), 0);
      std::ranges::fill(values.last(words / 4), 0);  // pages of zeros are saved differently
      Launch shape = sized(blocks, block_threads);
      shape.threads = threads;
      Result result = device.run(kernel, shape, {buffer});
      return std::tuple(std::move(result), device.download<u32>(buffer),
                        std::exchange(device.printed, {}));
    };
    const auto [one, one_values, one_printed] = run_on(1);
    const auto [five, five_values, five_printed] = run_on(5);
    EXPECT_TRUE(one_values == five_values);
    EXPECT_EQ(one_printed, five_printed);
    EXPECT_TRUE(one.footprint == five.footprint);
    EXPECT_TRUE(one.counters == five.counters);
    EXPECT_EQ(one.instructions, five.instructions);
    EXPECT_EQ(one.failure.value_or(Failure()).block, five.failure.value_or(Failure()).block);
    return one;
  }
};

TEST_P(Cores, IndependentBlocks) { EXPECT_EQ(expect_alike("scale").counters.blocks, blocks); }
TEST_P(Cores, AFloatSum) { EXPECT_FALSE(expect_alike("sum_floats").failure); }
TEST_P(Cores, SlotsHandedOut) { EXPECT_FALSE(expect_alike("hand_out_slots").failure); }
TEST_P(Cores, Printing) { EXPECT_EQ(expect_alike("print_some").counters.printf_calls, 155); }
TEST_P(Cores, ASumThatIsReadEarly) { EXPECT_FALSE(expect_alike("read_sum_late").failure); }

TEST_P(Cores, TheFirstFaultIsReported) {
  EXPECT_EQ(expect_alike("scale", 4000 * block_threads + 7).failure.value().block[0], 4000);
}

TEST_P(Cores, ARace) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the kernel's own race is real until its wave is undone";
#endif
  EXPECT_FALSE(expect_alike("race_late").failure);
}

OVERLAB_FOR_BOTH_BUILDS(Cores);

}  // namespace
}  // namespace overlab::ptx::test
