#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "sim/ptx/cases/case.h"
#include "sim/ptx/device/device.h"

namespace overlab::ptx::test {

/// A test of the kernels in kernels/behaviour.cu, for each way that they are built.
class Behaviour : public testing::TestWithParam<std::string> {
 protected:
  static Launch sized(u32 blocks, u32 threads) {
    return {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
  }

  Result succeed(std::string_view kernel, const Launch& shape, const std::vector<u64>& arguments) {
    Result result = device.run(kernel, shape, arguments);
    EXPECT_FALSE(result.failure) << kernel << " " << result.failure->message;
    return result;
  }

  Failure fail(std::string_view kernel, const Launch& shape, const std::vector<u64>& arguments) {
    return device.run(kernel, shape, arguments).failure.value();
  }

  /// The comment that ends the line that a failure names.
  static std::string comment_at(const Failure& failure) {
    const std::string line = split(read_file(failure.file), '\n').at(failure.line - 1);
    return contains(line, "// ") ? line.substr(line.rfind("// ") + 3) : line;
  }

  Device device{built_ptx("behaviour." + GetParam() + ".ptx")};
};

#define OVERLAB_FOR_BOTH_BUILDS(suite)                                     \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("optimised", "debug"), \
                           [](const auto& build) { return build.param; })

}  // namespace overlab::ptx::test
