// What the runtime answers. These tests are linked against the simulator and against CUDA itself.
#include <thread>

#include "sim/runtime/answers/fixture.h"

namespace overlab::test {
namespace {

using Answers = OnDevice;

TEST_F(Answers, AChainGivesItsResult) {
  submit_chain(stream);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(pinned[0], 1);
  EXPECT_EQ(pinned[n - 1], 3 * (n - 1) + 1);
}

TEST_F(Answers, TheLastErrorIsTheThreadsAndLastsUntilRead) {
  EXPECT_EQ(cudaSetDevice(99), cudaErrorInvalidDevice);
  EXPECT_OK(cudaStreamSynchronize(stream));
  std::thread([] { EXPECT_OK(cudaGetLastError()); }).join();
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_OK(cudaGetLastError());
  EXPECT_STREQ(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady");
  EXPECT_STREQ(cudaGetErrorString(cudaErrorInvalidValue), "invalid argument");
}

TEST_F(Answers, LaunchesHaveLimits) {
  const auto error_of = [&](dim3 grid, dim3 block, std::size_t shared = 0) {
    launch_mix({}, grid, block, shared, stream);
    return cudaGetLastError();
  };
  EXPECT_OK(error_of(1, 1024));
  EXPECT_OK(error_of(1, 32, 48 << 10));
  EXPECT_EQ(error_of(1, 1025), bad_launch);
  EXPECT_EQ(error_of(1, 2048), bad_launch);
  EXPECT_EQ(error_of(1, {32, 32, 2}), bad_launch);
  EXPECT_EQ(error_of(1, {1, 1, 65}), bad_launch);
  EXPECT_EQ(error_of(0, 32), bad_launch);
  EXPECT_EQ(error_of(1, 0), bad_launch);
  EXPECT_EQ(error_of({1, 65536}, 32), bad_launch);
  EXPECT_EQ(error_of(1, 32, (48 << 10) + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaLaunchKernel(nullptr, 1, 1, nullptr, 0, stream), cudaErrorInvalidDeviceFunction);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(Answers, AFaultIsSticky) {
  in_own_process([&] {
    launch_mix({nullptr, nullptr, 1, 0, 20 * millisecond}, stream);
    EXPECT_OK(cudaGetLastError());
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorIllegalAddress);
    EXPECT_EQ(cudaGetLastError(), cudaErrorIllegalAddress);
    EXPECT_OK(cudaGetLastError());
    EXPECT_EQ(cudaMemset(device, 0, 4), cudaErrorIllegalAddress);
    EXPECT_EQ(cudaFree(device), cudaErrorIllegalAddress);
    EXPECT_EQ(cudaStreamDestroy(other), cudaErrorIllegalAddress);
    EXPECT_OK(cudaSetDevice(0));
    cudaPointerAttributes attributes{};
    EXPECT_OK(cudaPointerGetAttributes(&attributes, device));
  });
}

TEST_F(Answers, QueriesSayNotReadyAndLeaveNoError) {
  const cudaEvent_t start = make_event();
  EXPECT_OK(cudaEventRecord(start, stream));
  keep_busy(stream);
  EXPECT_OK(cudaEventRecord(event, stream));
  float ms = 0;
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  EXPECT_OK(cudaGetLastError());
  EXPECT_EQ(cudaEventQuery(event), cudaErrorNotReady);
  EXPECT_OK(cudaGetLastError());
  EXPECT_EQ(cudaEventElapsedTime(&ms, start, event), cudaErrorNotReady);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cudaStreamQuery(other));
  EXPECT_OK(cudaStreamQuery(nullptr));
  while (cudaEventQuery(event) == cudaErrorNotReady) {
  }
  EXPECT_OK(cudaEventElapsedTime(&ms, start, event));
  EXPECT_GE(ms, 49);
}

TEST_F(Answers, TheNullStreamIsBusyWhileABlockingStreamIs) {
  keep_busy(make_stream(cudaStreamDefault));
  EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
  EXPECT_OK(cudaStreamQuery(cudaStreamPerThread));
}

TEST_F(Answers, EventsAndStreamsCheckTheirArguments) {
  float ms = 0;
  EXPECT_OK(cudaEventQuery(event));
  EXPECT_OK(cudaEventSynchronize(event));
  EXPECT_OK(cudaStreamWaitEvent(stream, event));
  EXPECT_EQ(cudaEventElapsedTime(&ms, event, event), cudaErrorInvalidResourceHandle);
  cudaEvent_t untimed = make_event(cudaEventDisableTiming);
  EXPECT_OK(cudaEventRecord(untimed, stream));
  EXPECT_OK(cudaEventSynchronize(untimed));
  EXPECT_EQ(cudaEventElapsedTime(&ms, untimed, untimed), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventRecord(nullptr, stream), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventSynchronize(nullptr), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventDestroy(nullptr), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaStreamWaitEvent(stream, nullptr), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaStreamWaitEvent(stream, event, 7), cudaErrorInvalidValue);
  EXPECT_EQ(cudaEventCreateWithFlags(&untimed, 64), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamCreateWithFlags(&other, 64), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamDestroy(nullptr), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaStreamDestroy(cudaStreamPerThread), cudaErrorInvalidResourceHandle);
}

TEST_F(Answers, ALimitIsReadBackAsItWasSet) {
  EXPECT_OK(cudaInitDevice(0, 0, 0));
  EXPECT_OK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  std::size_t stack = 0;
  EXPECT_OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  EXPECT_EQ(stack, 2048U);
  EXPECT_INVALID(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30));
  EXPECT_OK(cudaDeviceGetLimit(&stack, cudaLimitMallocHeapSize));
  EXPECT_EQ(stack, 8 << 20);
}

TEST_F(Answers, SettingsAreChecked) {
  unsigned flags = 0;
  EXPECT_INVALID(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  EXPECT_OK(cudaInitDevice(0, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid));
  EXPECT_OK(cudaGetDeviceFlags(&flags));
  EXPECT_EQ(flags, cudaDeviceScheduleBlockingSync | cudaDeviceMapHost);
  EXPECT_OK(cudaSetDeviceFlags(cudaDeviceScheduleAuto));
  cudaFuncCache cache{};
  EXPECT_OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  EXPECT_OK(cudaDeviceGetCacheConfig(&cache));
  EXPECT_EQ(cache, cudaFuncCachePreferL1);

  int value = 0;
  char bus[16];
  EXPECT_EQ(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessUnsupported);
  EXPECT_EQ(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0),
            cudaErrorInvalidDevice);
  EXPECT_OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  EXPECT_INVALID(cudaDeviceGetPCIBusId(bus, 5, 0));

  cudaFuncAttributes attributes{};
  EXPECT_INVALID(
      cudaFuncSetAttribute(mix_stub(), cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  EXPECT_OK(cudaFuncGetAttributes(&attributes, mix_stub()));
  EXPECT_EQ(attributes.preferredShmemCarveout, cudaSharedmemCarveoutDefault);
  EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, mix_stub(), 32, 50000));
  EXPECT_EQ(value, 0);
  std::size_t shared = 0;
  EXPECT_OK(cudaOccupancyAvailableDynamicSMemPerBlock(&shared, mix_stub(), 1, 32));
  EXPECT_EQ(shared, 48 << 10);
}

TEST_F(Answers, PrioritiesAreClamped) {
  int least = 0;
  int greatest = 0;
  int priority = 0;
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_LT(greatest, least);
  EXPECT_OK(cudaStreamGetPriority(make_stream(cudaStreamDefault, -100), &priority));
  EXPECT_EQ(priority, greatest);
  EXPECT_OK(cudaStreamGetPriority(make_stream(cudaStreamDefault, 100), &priority));
  EXPECT_EQ(priority, least);
}

TEST_F(Answers, AHostFunctionMayNotCallCuda) {
  struct Seen {
    unsigned* pinned;
    unsigned* device;
    cudaStream_t stream;
    cudaEvent_t event;
    unsigned value = 0;
    std::vector<cudaError_t> errors;
  } seen{pinned, device, other, event};
  submit_chain(stream);
  const auto function = [](void* data) {
    Seen& inside = *static_cast<Seen*>(data);
    int number = 0;
    inside.value = inside.pinned[2];
    inside.errors = {cudaGetDevice(&number), cudaStreamQuery(inside.stream),
                     cudaMemsetAsync(inside.device, 0, 4, inside.stream),
                     cudaEventRecord(inside.event, inside.stream)};
  };
  EXPECT_OK(cudaLaunchHostFunc(stream, function, &seen));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(seen.value, 7);
  EXPECT_EQ(seen.errors, std::vector(4, cudaErrorNotPermitted));
  EXPECT_EQ(cudaLaunchHostFunc(stream, nullptr, nullptr), cudaErrorInvalidValue);
}

TEST_F(Answers, OccupancyFollowsFromTheDevicesProperties) {
  cudaDeviceProp properties{};
  int threads = 0;
  int blocks = 0;
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT_OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  EXPECT_EQ(threads, properties.maxThreadsPerMultiProcessor);
  EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mix_stub(), 256, 0));
  EXPECT_EQ(blocks, threads / 256);
  EXPECT_EQ(cudaGetDeviceProperties(&properties, 99), cudaErrorInvalidDevice);
}

}  // namespace
}  // namespace overlab::test
