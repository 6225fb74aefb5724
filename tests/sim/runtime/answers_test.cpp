// What the runtime answers. These tests are linked against the simulator and against CUDA itself.
#include <thread>

#include "sim/runtime/fixture.h"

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

// On a GPU this needs a process of its own, as CTest gives it: not even a reset recovers.
TEST_F(Answers, AFaultIsSticky) {
  launch_mix({nullptr, nullptr, 1, 0, 20 * millisecond}, stream);
  EXPECT_OK(cudaGetLastError());
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaGetLastError(), cudaErrorIllegalAddress);
  EXPECT_OK(cudaGetLastError());
  EXPECT_EQ(cudaMemset(device, 0, 4), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaFree(device), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaStreamDestroy(other), cudaErrorIllegalAddress);
  EXPECT_OK(cudaSetDevice(0));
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

TEST_F(Answers, MemoryIsFreedByTheCallThatMatches) {
  EXPECT_EQ(cudaFree(pinned), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(pageable.data()), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(device + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeHost(device), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeHost(pageable.data()), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostUnregister(pinned), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostUnregister(pageable.data()), cudaErrorHostMemoryNotRegistered);
  EXPECT_EQ(cudaHostRegister(pinned, bytes, 0), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostRegister(pageable.data(), 0, 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostRegister(pageable.data(), bytes, 0));
  EXPECT_EQ(cudaHostRegister(pageable.data() + 1, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(cudaFreeHost(pageable.data()), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostUnregister(pageable.data() + 1), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostUnregister(pageable.data()));
  EXPECT_OK(cudaFree(nullptr));
  EXPECT_OK(cudaFreeHost(nullptr));
  EXPECT_OK(cudaFree(device));
  EXPECT_EQ(cudaFree(device), cudaErrorInvalidValue);
  EXPECT_EQ(allocate(cudaMalloc, 0), nullptr);
  EXPECT_EQ(allocate(cudaMallocHost, 0), nullptr);
  void* huge = nullptr;
  EXPECT_EQ(cudaMalloc(&huge, std::size_t{1} << 50), cudaErrorMemoryAllocation);
}

TEST_F(Answers, NeighboursMayBeRegisteredButNotCopiedAsOne) {
  EXPECT_OK(cudaHostRegister(pageable.data(), bytes / 2, 0));
  EXPECT_EQ(cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
  EXPECT_OK(cudaHostRegister(pageable.data() + n / 2, bytes / 2, 0));
  EXPECT_EQ(cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
}

TEST_F(Answers, CopiesStayInsideTheirAllocations) {
  EXPECT_EQ(cudaMemcpy(device + 1, pinned, bytes, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, pinned + 1, bytes, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(pinned, device + 1, bytes, cudaMemcpyDefault), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, pinned, -4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(nullptr, pinned, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  EXPECT_EQ(cudaMemcpy(device, pinned, 4, static_cast<cudaMemcpyKind>(7)),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cudaMemset(device, 0, bytes + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset(pageable.data(), 0, 4), cudaErrorInvalidValue);
  EXPECT_OK(cudaMemset(pinned, 0, 4));
  EXPECT_EQ(cudaMemcpy2D(device, 8, pinned, 16, 12, 2, cudaMemcpyHostToDevice),
            cudaErrorInvalidPitchValue);
  EXPECT_EQ(cudaMemcpy2D(device, 8, pinned, 16, 12, 1, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
}

TEST_F(Answers, ADirectionMustFitThePointers) {
  // For each direction: to device, pinned and pageable memory, each from the same three.
  const auto accepted = [&](cudaMemcpyKind kind, bool async) {
    std::string marks;
    for (unsigned* to : {device, pinned, pageable.data()}) {
      for (const unsigned* from : {device, pinned, pageable.data()}) {
        const cudaError_t error = async ? cudaMemcpyAsync(to, from + 8, 4, kind, stream)
                                        : cudaMemcpy(to, from + 8, 4, kind);
        marks += error == cudaSuccess ? 'y' : error == cudaErrorInvalidValue ? '-' : '?';
      }
    }
    return marks;
  };
  for (const bool async : {false, true}) {
    EXPECT_EQ(accepted(cudaMemcpyDefault, async), "yyyyyyyyy");
    EXPECT_EQ(accepted(cudaMemcpyHostToDevice, async), "yyyyyy---");
    EXPECT_EQ(accepted(cudaMemcpyDeviceToHost, async), "yy-yy-yy-");
    EXPECT_EQ(accepted(cudaMemcpyDeviceToDevice, async), "yy-yy----");
    EXPECT_EQ(accepted(cudaMemcpyHostToHost, async), "yyyyyyyyy");
  }
}

TEST_F(Answers, APageableSourceIsConsumedOnReturn) {
  keep_busy(stream);
  EXPECT_OK(cudaMemcpyAsync(device, pageable.data(), bytes, cudaMemcpyHostToDevice, stream));
  pageable.assign(n, 0);
  EXPECT_OK(cudaMemcpyAsync(pageable.data(), device, bytes, cudaMemcpyDeviceToHost, stream));
  EXPECT_EQ(pageable[7], 7);
}

TEST_F(Answers, RowsAndSymbolsAreCopied) {
  EXPECT_OK(cudaMemset(device, 0, bytes));
  EXPECT_OK(cudaMemcpy2D(device, 16, pinned, 32, 8, 3, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemset2D(device + 3, 16, 0xff, 4, 2));
  EXPECT_OK(cudaMemcpyToSymbol(table_symbol(), device, 40, 4, cudaMemcpyDeviceToDevice));
  pageable.resize(10);
  EXPECT_OK(cudaMemcpyFromSymbol(pageable.data(), table_symbol(), 40, 4));
  EXPECT_EQ(pageable, (std::vector<unsigned>{0, 1, 0, ~0u, 8, 9, 0, ~0u, 16, 17}));

  void* table = nullptr;
  EXPECT_OK(cudaGetSymbolAddress(&table, table_symbol()));
  launch_mix({static_cast<unsigned*>(table) + 5, pinned, 1, 2}, stream);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(pinned[0], 26);
  EXPECT_EQ(cudaMemcpyToSymbol(table_symbol(), pinned, 4, table_size * 4), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbol(pinned, pinned, 4), cudaErrorInvalidSymbol);
}

TEST_F(Answers, PointersTellTheirKind) {
  void* managed = nullptr;
  EXPECT_OK(cudaMallocManaged(&managed, bytes));
  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    EXPECT_OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  EXPECT_EQ(type_of(device + 5), cudaMemoryTypeDevice);
  EXPECT_EQ(type_of(pinned), cudaMemoryTypeHost);
  EXPECT_EQ(type_of(managed), cudaMemoryTypeManaged);
  EXPECT_EQ(type_of(pageable.data()), cudaMemoryTypeUnregistered);
  void* mapped = nullptr;
  EXPECT_EQ(cudaHostGetDevicePointer(&mapped, pageable.data(), 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  launch_mix({static_cast<unsigned*>(mapped), static_cast<unsigned*>(managed), n, 5}, stream);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(static_cast<unsigned*>(managed)[10], 35);
}

TEST_F(Answers, BlockingCallsOnManagedMemoryWait) {
  void* managed = nullptr;
  EXPECT_OK(cudaMallocManaged(&managed, bytes));
  keep_busy(nullptr);
  EXPECT_OK(cudaMemset(managed, 0, bytes));
  EXPECT_OK(cudaStreamQuery(nullptr));
  keep_busy(nullptr);
  EXPECT_OK(cudaMemcpy(managed, device, bytes, cudaMemcpyDefault));
  EXPECT_OK(cudaStreamQuery(nullptr));
}

TEST_F(Answers, PoolsAllocateInStreamOrder) {
  cudaMemPool_t pool = nullptr;
  std::uint64_t figure = ~std::uint64_t{0};
  EXPECT_OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &figure));
  const unsigned* const plain = device;
  for (int round = 0; round < 2; ++round) {
    EXPECT_OK(cudaMallocAsync(reinterpret_cast<void**>(&device), bytes, stream));
    submit_chain(stream);
    EXPECT_OK(cudaFreeAsync(device, stream));
  }
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(pinned[1], 13);
  EXPECT_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &figure));
  EXPECT_EQ(figure, 0);
  EXPECT_EQ(cudaMemPoolDestroy(pool), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeAsync(const_cast<unsigned*>(plain), stream));
  EXPECT_EQ(cudaFreeAsync(pinned, stream), cudaErrorInvalidValue);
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
