// What only the simulator promises: exact times, lateness, and answers where CUDA may crash.
#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

#include "sim/runtime/answers/fixture.h"
#include "sim/runtime/device/simulated.h"

namespace overlab::test {
namespace {

using Owner = sim::CpuScope::Owner;

class Simulated : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    restart_clock();
  }

  void restart_clock() {
    drain();
    start_ = sim::now();
    first_operation_ = recorder().lock()->operations.size();
  }

  double elapsed_us() const { return static_cast<double>(sim::now() - start_) / microsecond; }

  std::vector<Operation> operations() const {
    drain();
    const auto trace = recorder().lock();
    return {trace->operations.begin() + first_operation_, trace->operations.end()};
  }

  static void set_flag(void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }

  static void burn_cpu(Nanos time) {
    const auto used = [] {
      timespec now{};
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
      return now.tv_sec * 1000 * millisecond + now.tv_nsec;
    };
    for (const Nanos start = used(); used() - start < time;) {
    }
  }

 private:
  Nanos start_ = 0;
  std::ptrdiff_t first_operation_ = 0;
};

/// Tests in which several threads meet.
using SimulatedThreads = Simulated;

TEST_F(Simulated, WorkTakesEffectOnlyWhenItIsAwaited) {
  submit_chain(stream, 0, n / 2);
  submit_chain(other, n / 2, n / 2, millisecond);
  EXPECT_EQ(pinned[1], 1);
  EXPECT_OK(cudaStreamSynchronize(other));
  EXPECT_EQ(pinned[1], 1);
  EXPECT_EQ(pinned[n / 2], 3 * n / 2 + 1);
  EXPECT_OK(cudaFree(allocate(cudaMalloc, 4)));
  EXPECT_EQ(pinned[1], 4);
}

TEST_F(Simulated, APipelineOverlaps) {
  constexpr int chunk = 250'000;  // 20 us on the bus, and 1 of latency
  device = allocate(cudaMalloc, 4 * chunk * sizeof(unsigned));
  pinned = allocate(cudaMallocHost, 4 * chunk * sizeof(unsigned));
  const cudaStream_t streams[] = {stream, other, make_stream(), make_stream()};
  restart_clock();
  for (int i = 0; i < 4; ++i) submit_chain(streams[i], i * chunk, chunk, 50 * microsecond);
  EXPECT_EQ(elapsed_us(), 12 * 3);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(elapsed_us(), 3 + 21 + 4 * 50 + 21);

  const std::vector<Operation> done = operations();
  ASSERT_EQ(done.size(), 12);
  EXPECT_TRUE(done[11].timed);
  EXPECT_EQ(done[11].end, sim::now());
  EXPECT_EQ(done[4].start, done[1].end);
}

TEST_F(Simulated, HiddenWorkDelaysAStreamAndLeavesNoRow) {
  {
    const record::Recorder::Hidden hidden;
    keep_busy(stream, 2 * millisecond);
  }
  // Unordered with the upload, the kernel now comes first and finds no input.
  EXPECT_OK(cudaMemsetAsync(device, 0, bytes, other));
  EXPECT_OK(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyDefault, stream));
  launch_mix({device, pinned, 8, 1}, other);
  const std::vector<Operation> done = operations();
  ASSERT_EQ(done.size(), 3);
  EXPECT_GT(done[1].start - done[0].start, 1900 * microsecond);
  EXPECT_EQ(pinned[5], 1);
}

TEST_F(Simulated, AnUrgentKernelGoesAheadOfThoseThatWait) {
  const cudaStream_t third = make_stream();
  const cudaStream_t urgent = make_stream(cudaStreamNonBlocking, -5);
  for (cudaStream_t on : {stream, other, third, urgent}) {
    launch_mix({device, device, 1, 0, millisecond}, on);
  }
  const std::vector<Operation> done = operations();
  EXPECT_EQ(done[3].start, done[0].end);
  EXPECT_EQ(done[1].start, done[3].end);
}

TEST_F(Simulated, APriorityFromAnAttributeCountsToo) {
  const cudaStream_t third = make_stream();
  const cudaStream_t urgent = make_stream();
  const cudaStreamAttrValue first{.priority = -1};
  EXPECT_OK(cudaStreamSetAttribute(urgent, cudaLaunchAttributePriority, &first));
  for (cudaStream_t on : {stream, other, third, urgent}) {
    launch_mix({device, device, 1, 0, millisecond}, on);
  }
  const std::vector<Operation> done = operations();
  EXPECT_EQ(done[3].start, done[0].end);
}

TEST_F(Simulated, AGraphsMemoryGoesWithItsGraph) {
  const auto available = [] {
    std::size_t figure = 0;
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT_OK(cudaMemGetInfo(&figure, nullptr));
    return figure;
  };
  const std::size_t before = available();
  void* pointer = nullptr;
  cudaGraph_t graph = nullptr;
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaMallocAsync(&pointer, bytes, stream));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_EQ(available(), before - bytes);
  EXPECT_OK(cudaGraphDestroy(graph));
  EXPECT_EQ(available(), before);
}

TEST_F(Simulated, PeerAccessDoesNotReachAPool) {
  EXPECT_OK(cudaMallocAsync(reinterpret_cast<void**>(&device), bytes, stream));
  EXPECT_OK(cudaSetDevice(1));
  EXPECT_OK(cudaDeviceEnablePeerAccess(0, 0));
  launch_mix({device, device, n}, nullptr);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_OK(cudaSetDevice(0));
}

TEST_F(Simulated, PollingEndsSoonAfterTheWorkAndInFewQueries) {
  keep_busy(stream, 1000 * millisecond);
  int queries = 0;
  while (cudaStreamQuery(stream) == cudaErrorNotReady) ++queries;
  EXPECT_LT(queries, 5000);
  EXPECT_NEAR(elapsed_us(), 1.01e6, 1e4);
}

TEST_F(Simulated, ASleepSeesOnlyWhatHasEndedByThen) {
  submit_chain(stream, 0, n, 2 * millisecond);
  sim::sleep(millisecond);
  EXPECT_EQ(pinned[1], 1);
  sim::sleep(2 * millisecond);
  EXPECT_EQ(pinned[1], 4);
}

TEST_F(Simulated, OnlyTheSolutionsCpuTimeCounts) {
  burn_cpu(millisecond);
  EXPECT_OK(cudaGetLastError());
  EXPECT_EQ(elapsed_us(), 0);
  {
    const sim::CpuScope scope(Owner::solution);
    burn_cpu(millisecond);
  }
  EXPECT_GE(elapsed_us(), 1000);
}

TEST_F(Simulated, AHostFunctionsWorkHoldsItsStream) {
  EXPECT_OK(cudaLaunchHostFunc(
      stream, [](void*) { sim::advance(millisecond); }, nullptr));
  keep_busy(stream, millisecond);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(elapsed_us(), 2003);
  const std::vector<Operation> done = operations();
  EXPECT_EQ(done[0].end - done[0].start, millisecond);
  EXPECT_EQ(done[1].start, done[0].end);
}

TEST_F(Simulated, DevicesRunSideBySideAndKeepTheirOwn) {
  launch_mix({device, device, n, 0, millisecond}, stream);
  EXPECT_OK(cudaSetDevice(1));
  keep_busy(stream);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidResourceHandle);
  const cudaStream_t second = make_stream();
  EXPECT_EQ(cudaEventRecord(event, second), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaDeviceEnablePeerAccess(0, 0));
  launch_mix({device, allocate(cudaMalloc, bytes), n, 0, millisecond}, second);
  const std::vector<Operation> done = operations();
  EXPECT_EQ(done[1].device, 1);
  EXPECT_LT(done[1].start, done[0].end);
  EXPECT_OK(cudaDeviceDisablePeerAccess(0));
  launch_mix({device, device, n}, second);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_OK(cudaSetDevice(0));
}

TEST_F(Simulated, AKernelThatOverrunsFaultsWithoutRunning) {
  launch_mix({pinned, pinned, n + 1, 1}, stream);
  EXPECT_FALSE(simulator().drain());
  EXPECT_EQ(pinned[1], 1);
}

TEST_F(Simulated, StaleHandlesAreRefused) {
  EXPECT_OK(cudaStreamDestroy(stream));
  EXPECT_OK(cudaEventDestroy(event));
  make_stream();
  EXPECT_EQ(cudaMemsetAsync(device, 0, 4, stream), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventRecord(event, other), cudaErrorInvalidResourceHandle);
  const auto trace = recorder().lock();
  EXPECT_EQ(trace->name(trace->calls.back().error), "cudaErrorInvalidResourceHandle");
}

TEST_F(Simulated, FreedDeviceMemoryIsNotTakenForTheHosts) {
  EXPECT_OK(cudaFree(device));
  EXPECT_INVALID(cudaMemcpy(pinned, device, 4, cudaMemcpyDefault));
}

#if CUDART_VERSION >= 12030
TEST_F(Simulated, AGraphTakesOneCaptureAtATime) {
  constexpr auto mode = cudaStreamCaptureModeGlobal;
  cudaGraph_t graph = nullptr;
  EXPECT_OK(cudaGraphCreate(&graph, 0));
  EXPECT_OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, mode));
  EXPECT_EQ(cudaStreamBeginCaptureToGraph(other, graph, nullptr, nullptr, 0, mode),
            cudaErrorIllegalState);
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
}
#endif

TEST_F(Simulated, AKernelWithNoDefinitionRunsFromItsCode) {
  launch_stranger();
  EXPECT_OK(cudaMemcpyFromSymbol(pinned, table_symbol(), sizeof(unsigned)));
  EXPECT_EQ(pinned[0], 1U);
}

TEST_F(Simulated, ItNamesWhatItCannotRun) {
  const cudaChannelFormatDesc format{32, 0, 0, 0, cudaChannelFormatKindFloat};
  cudaArray_t array = nullptr;
  EXPECT_EQ(cudaMalloc3DArray(&array, &format, {4, 4, 6}, cudaArrayCubemap), cudaErrorNotSupported);
  EXPECT_EQ(unsupported(), "a cubemap, or a sparse array");
  // A call that it lacks is named by the loader, as an import that cannot be found.
  EXPECT_NE(dlsym(RTLD_DEFAULT, "cudaMemcpy2DAsync"), nullptr);
  EXPECT_NE(dlsym(RTLD_DEFAULT, "__cudaRegisterFatBinary"), nullptr);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cudaIpcOpenMemHandle"), nullptr);
}

TEST_F(Simulated, MisusedMemoryCrashesTheHost) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto read = [](const volatile unsigned* pointer) { return *pointer; };
  EXPECT_DEATH(read(device), "");
  EXPECT_DEATH(std::free(pinned), "");
  unsigned* const large = allocate(cudaMallocHost, 4 << 20);
  *large = 7;
  EXPECT_OK(cudaFreeHost(large));
  EXPECT_DEATH(read(large), "");
  EXPECT_EQ(allocate(cudaMallocHost, 4 << 20), large);
  EXPECT_EQ(read(large), 7);
}

TEST_F(Simulated, ThousandsOfStreamsEachWaitedFor) {
  std::vector<cudaStream_t> streams(5000);
  for (cudaStream_t& each : streams) each = make_stream(cudaStreamDefault);
  for (std::size_t i = 0; i < streams.size(); ++i) submit_chain(streams[i], i % n, 1);
  for (cudaStream_t each : streams) EXPECT_OK(cudaStreamSynchronize(each));
  EXPECT_EQ(operations().size(), 15000);
  EXPECT_EQ(pinned[0], 121);
}

TEST_F(SimulatedThreads, EachStartsAtItsCreatorsTimeAndAJoinTakesTheLatest) {
  sim::advance(millisecond);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([this, i] {
      keep_busy(cudaStreamPerThread, (i + 1) * millisecond);
      EXPECT_OK(cudaMemsetAsync(pinned + i, 0xff, 4, cudaStreamPerThread));
      EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
      EXPECT_EQ(pinned[i], ~0u);
    });
  }
  EXPECT_EQ(elapsed_us(), 1000);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(elapsed_us(), 5004);
}

TEST_F(SimulatedThreads, WorkersShareAQueueAsTheirWaitsEnd) {
  const sim::CpuScope scope(Owner::solution);
  std::atomic<int> left = 12;
  std::vector<int> taken(3);
  std::vector<std::thread> threads;
  for (int& own : taken) {
    threads.emplace_back([&] {
      for (; left-- > 0; ++own) {
        keep_busy(cudaStreamPerThread, 100 * millisecond);
        EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(taken, std::vector(3, 4));
}

TEST_F(SimulatedThreads, ASpinningHostGetsItsFlagAndTheTimeOfIt) {
  std::atomic<bool> flag = false;
  submit_chain(stream, 0, n, 500 * millisecond);
  EXPECT_OK(cudaLaunchHostFunc(stream, set_flag, &flag));
  keep_busy(stream, 500 * millisecond);
  {
    const sim::CpuScope scope(Owner::solution);
    while (!flag) {
    }
  }
  const Nanos woken = sim::now();
  EXPECT_EQ(pinned[1], 4);
  EXPECT_EQ(operations()[3].end, woken);
}

TEST_F(SimulatedThreads, ABlockedHostIsWoken) {
  std::promise<void> promise;
  submit_chain(stream);
  EXPECT_OK(cudaLaunchHostFunc(
      stream, [](void* data) { static_cast<std::promise<void>*>(data)->set_value(); }, &promise));
  {
    const sim::CpuScope scope(Owner::solution);
    ASSERT_EQ(promise.get_future().wait_for(std::chrono::seconds(30)), std::future_status::ready);
  }
  EXPECT_EQ(pinned[1], 4);
  drain();
}

TEST_F(SimulatedThreads, AQueryDoesNotWaitForAHostFunctionThatWaitsForIt) {
  std::atomic<bool> open = false;
  EXPECT_OK(cudaLaunchHostFunc(
      stream, [](void* gate) { static_cast<std::atomic<bool>*>(gate)->wait(false); }, &open));
  sim::advance(millisecond);
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  open = true;
  open.notify_all();
  EXPECT_OK(cudaStreamSynchronize(stream));
}

TEST_F(SimulatedThreads, ManyShareStreamsEventsAndHostFunctions) {
  const sim::CpuScope scope(Owner::solution);
  std::atomic<int> count = 0;
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      const cudaEvent_t done = make_event();
      for (int round = 0; round < 10; ++round) {
        submit_chain(i % 2 == 0 ? stream : other, i, 1);
        EXPECT_OK(cudaLaunchHostFunc(
            i % 2 == 0 ? stream : other,
            [](void* data) { ++*static_cast<std::atomic<int>*>(data); }, &count));
        EXPECT_OK(cudaEventRecord(done, i % 2 == 0 ? stream : other));
        EXPECT_OK(i < 2 ? cudaEventSynchronize(done) : cudaDeviceSynchronize());
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(count, 40);
  for (unsigned i = 0; i < 4; ++i) EXPECT_EQ(pinned[i], 59049 * i + 29524);
}

}  // namespace
}  // namespace overlab::test
