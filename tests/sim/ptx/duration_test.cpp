#include "sim/ptx/duration.h"

#include "sim/ptx/behaviour.h"

namespace overlab::ptx::test {
namespace {

class Duration : public Behaviour {
 protected:
  double predicted_ns(std::string_view kernel, const Launch& shape,
                      const std::vector<u64>& arguments) {
    const Counters counters = succeed(kernel, shape, arguments).counters;
    return predict_duration(*device.module.find_kernel(kernel), shape, counters);
  }

  const u64 buffer = device.add_buffer(4 << 20);
};

TEST_P(Duration, GrowsWithTheWorkOnlyOnceTheGpuIsFull) {
  const auto of_blocks = [&](u32 blocks) {
    return predicted_ns("work", sized(blocks, 256), {buffer, 200, blocks});
  };
  EXPECT_EQ(of_blocks(100), of_blocks(1));
  EXPECT_GT(of_blocks(1056), 1.5 * of_blocks(528));
}

TEST_P(Duration, OfBlocksThatSleepTogetherIsOneSleep) {
  EXPECT_NEAR(predicted_ns("sleep_for", sized(100, 64), {500}), 500'000, 100'000);
}

TEST_P(Duration, OfAtomicsOnOneAddressIsTheirTurns) {
  const Launch shape = sized(1024, 256);
  EXPECT_GT(predicted_ns("sum_floats", shape, {buffer}),
            20 * predicted_ns("scale", shape, {buffer}));
}

TEST_P(Duration, OfOneLinePrintedIsAsOnAnH100) {
  EXPECT_NEAR(predicted_ns("print_some", {}, {buffer}), 22'400, 2000);
}

OVERLAB_FOR_BOTH_BUILDS(Duration);

}  // namespace
}  // namespace overlab::ptx::test
