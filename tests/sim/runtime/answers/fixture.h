#pragma once

#include <gtest/gtest.h>

#include <unistd.h>

#include <functional>
#include <iostream>
#include <numeric>
#include <vector>

#include "sim/runtime/device/device.h"

#define EXPECT_OK(call) EXPECT_EQ(call, cudaSuccess)
#define EXPECT_INVALID(call) EXPECT_EQ(call, cudaErrorInvalidValue)

inline void PrintTo(cudaError_t error, std::ostream* out) { *out << cudaGetErrorName(error); }

namespace overlab::test {

inline constexpr cudaError_t bad_launch =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

/// A fresh device with two non-blocking streams, an event, and one buffer of each kind. `pinned`
/// and `pageable` count up from 0.
class OnDevice : public testing::Test {
 protected:
  static constexpr int n = 1024;
  static constexpr std::size_t bytes = n * sizeof(unsigned);

  void SetUp() override {
    if (!open_device()) GTEST_SKIP() << "there is no GPU";
    device = allocate(cudaMalloc, bytes);
    pinned = allocate(cudaMallocHost, bytes);
    std::iota(pinned, pinned + n, 0);
    pageable.assign(pinned, pinned + n);
    stream = make_stream();
    other = make_stream();
    event = make_event();
  }

  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_OK(cudaDeviceReset());
    cudaGetLastError();
  }

  static unsigned* allocate(cudaError_t (*function)(void**, size_t), std::size_t size) {
    void* pointer = nullptr;
    EXPECT_OK(function(&pointer, size));
    return static_cast<unsigned*>(pointer);
  }

  static cudaStream_t make_stream(unsigned flags = cudaStreamNonBlocking, int priority = 0) {
    cudaStream_t made = nullptr;
    EXPECT_OK(cudaStreamCreateWithPriority(&made, flags, priority));
    return made;
  }

  static cudaEvent_t make_event(unsigned flags = cudaEventDefault) {
    cudaEvent_t made = nullptr;
    EXPECT_OK(cudaEventCreateWithFlags(&made, flags));
    return made;
  }

  /// For what leaves a GPU unusable until the process ends: not even a reset undoes a fault.
  static void in_own_process(const std::function<void()>& body) {
    const auto run = [&] {
      body();
      const auto& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
      for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
      _exit(HasFailure());
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
  }

  static void keep_busy(cudaStream_t on, Nanos time = 50 * millisecond) {
    launch_mix({.wait_ns = time}, on);
  }

  /// Upload, mix and download, in place: x becomes 3x + 1.
  void submit_chain(cudaStream_t on, int first = 0, int count = n, Nanos wait = 0) {
    const std::size_t size = count * sizeof(unsigned);
    EXPECT_OK(cudaMemcpyAsync(device + first, pinned + first, size, cudaMemcpyHostToDevice, on));
    launch_mix({device + first, device + first, count, 1, wait}, on);
    EXPECT_OK(cudaMemcpyAsync(pinned + first, device + first, size, cudaMemcpyDeviceToHost, on));
  }

  unsigned* device = nullptr;
  unsigned* pinned = nullptr;
  std::vector<unsigned> pageable;
  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
  cudaEvent_t event = nullptr;
};

}  // namespace overlab::test
