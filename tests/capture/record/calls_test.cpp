#include <cstring>
#include <thread>

#include "capture/record/inference.h"
#include "capture/record/program.h"

namespace overlab::record {
namespace {

using Calls = Program;

TEST_F(Calls, ACopyTakesItsDirectionFromTheAllocations) {
  char *device = device_memory(), *pinned = pinned_memory();
  char pageable[64];
  cudaStream_t stream = new_stream();

  const Operation up = operation(copy(device + 16, pinned, 64, stream));
  EXPECT_EQ(up.kind, OperationKind::upload);
  EXPECT_EQ(up.host_memory, Memory::pinned);
  EXPECT_EQ(up.amount, 64U);
  EXPECT_EQ(up.accesses[1].address, address_of(device) + 16);
  EXPECT_TRUE(!up.accesses[0].writes() && up.accesses[1].writes());
  EXPECT_EQ(trace().streams[up.stream].kind, StreamKind::blocking);

  const Operation down = operation(copy(pageable, device, 64, stream));
  EXPECT_EQ(down.kind, OperationKind::download);
  EXPECT_EQ(down.host_memory, Memory::pageable);
  EXPECT_EQ(operation(copy(device, device + 64, 64, stream)).kind, OperationKind::device_copy);
  EXPECT_EQ(operation(copy(pinned, pageable, 64, stream)).kind, OperationKind::host_copy);
  EXPECT_EQ(row(copy(device, pinned, 0, stream)).operation_count, 0U);
}

TEST_F(Calls, RowsSlicesAndSymbolsKeepTheirBytes) {
  char *device = device_memory(), *pinned = pinned_memory();
  cudaStream_t stream = new_stream();
  const Operation rows = operation(call(
      "cudaMemcpy2DAsync_v3020", cudaMemcpy2DAsync_v3020_params{device, 512, pinned, 40, 40, 3,
                                                                cudaMemcpyHostToDevice, stream}));
  EXPECT_EQ(rows.amount, 120U);
  EXPECT_EQ(rows.stream, recorder_.stream_id(stream));
  EXPECT_EQ(std::pair(rows.accesses[0].size, rows.accesses[0].rows), std::pair(120UL, 1U));
  EXPECT_EQ(rows.accesses[1].end(), address_of(device) + 2 * 512 + 40);

  const cudaMemcpy3DParms box{.srcPos = {8, 0, 1},
                              .srcPtr = {device, 64, 64, 4},
                              .dstPtr = {pinned, 16, 16, 4},
                              .extent = {16, 4, 2},
                              .kind = cudaMemcpyDeviceToHost};
  const Id blocking = call("cudaMemcpy3D_v3020", cudaMemcpy3D_v3020_params{&box});
  EXPECT_EQ(row(blocking).kind, CallKind::blocking_copy);
  EXPECT_EQ(operation(blocking).accesses[0].address, address_of(device) + 4 * 64 + 8);
  EXPECT_EQ(operation(blocking).accesses[0].rows, 8U);

  static int variable[4];
  const Operation symbol = operation(call(
      "cudaMemcpyToSymbolAsync",
      cudaMemcpyToSymbolAsync_v3020_params{variable, pinned, 4, 8, cudaMemcpyDefault, stream}));
  EXPECT_EQ(symbol.kind, OperationKind::upload);
  EXPECT_EQ(symbol.accesses[1].address, address_of(variable) + 8);

  const Id fill = call("cudaMemset2D", cudaMemset2D_v3020_params{device, 128, 0, 32, 4});
  EXPECT_EQ(row(fill).kind, CallKind::submit);
  EXPECT_EQ(operation(fill).accesses[0].pitch, 128U);
}

TEST_F(Calls, APeerCopyKnowsTheDevicesAtItsEnds) {
  char* here = device_memory();
  call("cudaSetDevice", cudaSetDevice_v3020_params{2});
  char* there = device_memory();
  const auto ends = [&](Id id) {
    return std::pair(operation(id).source_device, operation(id).target_device);
  };
  EXPECT_EQ(ends(call("cudaMemcpyPeer", cudaMemcpyPeer_v4000_params{there, 3, here, 1, 8})),
            std::pair(1U, 3U));
  const cuMemcpyPeer_params by_context{address_of(there), nullptr, address_of(here), nullptr, 8};
  EXPECT_EQ(ends(call("cuMemcpyPeer", by_context)), std::pair(0U, 2U));
}

TEST_F(Calls, TheDriverApiIsReadAlike) {
  char* device = device_memory();
  cudaStream_t stream = new_stream();
  const Id fill =
      call("cuMemsetD32Async_ptsz", cuMemsetD32Async_params{address_of(device), 0, 5, stream});
  EXPECT_EQ(trace().name(row(fill).name), "cuMemsetD32Async");
  EXPECT_EQ(operation(fill).amount, 20U);
  EXPECT_EQ(operation(fill).stream, recorder_.stream_id(stream));

  void* arguments[] = {&device};
  const Id kernel = call("cuLaunchKernel", cuLaunchKernel_params{nullptr, 2, 3, 1, 4, 1, 1, 0,
                                                                 stream, arguments, nullptr});
  EXPECT_EQ(operation(kernel).amount, 24U);
  EXPECT_EQ(operation(kernel).stream, recorder_.stream_id(stream));

  char host[8];
  const Id down = call("cuMemcpyDtoH_v2", cuMemcpyDtoH_v2_params{host, address_of(device), 8});
  EXPECT_EQ(operation(down).kind, OperationKind::download);
}

TEST_F(Calls, TheNullStreamDependsOnTheNameTheThreadAndTheDevice) {
  const auto sync = [&](std::string_view name, cudaStream_t stream) {
    return row(call(name, cudaStreamSynchronize_v3020_params{stream})).stream;
  };
  const Id legacy = sync("cudaStreamSynchronize_v3020", nullptr);
  const Id own = sync("cudaStreamSynchronize_ptsz_v7000", nullptr);
  EXPECT_EQ(trace().streams[legacy].kind, StreamKind::legacy);
  EXPECT_EQ(trace().streams[own].kind, StreamKind::per_thread);
  EXPECT_EQ(sync("cudaStreamSynchronize_ptsz_v7000", cudaStreamLegacy), legacy);
  EXPECT_EQ(sync("cudaStreamSynchronize", cudaStreamPerThread), own);
  std::thread([&] {
    EXPECT_EQ(sync("cudaStreamSynchronize", nullptr), legacy);
    EXPECT_NE(sync("cudaStreamSynchronize", cudaStreamPerThread), own);
  }).join();
  EXPECT_EQ(trace().calls.back().thread, 1U);

  call("cudaSetDevice", cudaSetDevice_v3020_params{1});
  EXPECT_EQ(trace().streams[sync("cudaStreamSynchronize", nullptr)].device, 1U);
}

TEST_F(Calls, ADestroyedHandleFailsUntilItIsGivenOutAgain) {
  char* device = device_memory();
  cudaStream_t stream = new_stream();
  const Id first = recorder_.stream_id(stream);
  call("cudaStreamDestroy", cudaStreamDestroy_v5050_params{stream});
  const Call stale = row(launch(device, 1, stream));
  EXPECT_EQ(stale.outcome, Outcome::failed);
  EXPECT_EQ(stale.operation_count, 0U);
  EXPECT_EQ(recorder_.stream_id(stream), none);

  call("cudaStreamCreateWithPriority", cudaStreamCreateWithPriority_v5050_params{&stream, 1, -99});
  const Id second = operation(launch(device, 1, stream)).stream;
  EXPECT_NE(second, first);
  EXPECT_EQ(trace().streams[second].kind, StreamKind::non_blocking);
  EXPECT_EQ(trace().streams[second].priority, -5);
}

TEST_F(Calls, ADestroyedEventFailsUnlessCudaAcceptsIt) {
  cudaEvent_t event = new_event();
  const Id destroyed = row(call("cudaEventDestroy", cudaEventDestroy_v3020_params{event})).event;
  const cudaEventSynchronize_v3020_params params{event};
  const Call refused = row(call("cudaEventSynchronize", params, cudaErrorInvalidResourceHandle));
  EXPECT_EQ(refused.outcome, Outcome::failed);
  EXPECT_EQ(refused.event, destroyed);

  const Call accepted = row(call("cudaEventSynchronize", params));
  EXPECT_EQ(accepted.outcome, Outcome::ok);
  EXPECT_NE(accepted.event, destroyed);

  const Id again = row(call("cudaEventCreate", cudaEventCreate_v3020_params{&event})).event;
  EXPECT_NE(again, destroyed);
  EXPECT_EQ(row(call("cudaEventSynchronize", params)).event, again);
}

TEST_F(Calls, AFailedCallQueuesNothingAndReadingItsErrorIsNoFailure) {
  const Call failed = row(call("cudaLaunchKernel", cudaLaunchKernel_v7000_params{}, 9));
  EXPECT_EQ(failed.outcome, Outcome::failed);
  EXPECT_EQ(trace().name(failed.error), "cudaErrorInvalidConfiguration");
  EXPECT_TRUE(trace().operations.empty());
  recorder_.enter("cudaGetLastError_v3020", nullptr);
  EXPECT_EQ(row(recorder_.exit(9)).outcome, Outcome::ok);
}

TEST_F(Calls, AKernelFaultsOutsideLiveMemoryOfItsDevice) {
  char* device = device_memory(100);
  EXPECT_FALSE(operation(launch(device, 100, nullptr)).faults);
  EXPECT_TRUE(operation(launch(device + 1, 100, nullptr)).faults);
  EXPECT_FALSE(operation(launch(pinned_memory(), 100, nullptr)).faults);

  call("cudaSetDevice", cudaSetDevice_v3020_params{1});
  EXPECT_TRUE(operation(launch(device, 1, nullptr)).faults);
  call("cudaDeviceEnablePeerAccess", cudaDeviceEnablePeerAccess_v4000_params{0, 0});
  EXPECT_FALSE(operation(launch(device, 1, nullptr)).faults);

  const Call freed = row(call("cudaFree", cudaFree_v3020_params{device}));
  EXPECT_EQ(std::tuple(freed.size, freed.memory, freed.device),
            std::tuple(100U, Memory::device, 0U));
  EXPECT_TRUE(operation(launch(device, 1, nullptr)).faults);
  EXPECT_EQ(row(call("cudaFree", cudaFree_v3020_params{})).size, 0U);
}

TEST_F(Calls, OnlyTheFirstLaunchLoadsItsKernel) {
  char* device = device_memory();
  EXPECT_TRUE(row(launch(device, 1, nullptr)).lazy_load);
  EXPECT_FALSE(row(launch(device, 1, nullptr)).lazy_load);
  ASSERT_EQ(submissions_.size(), 2U);
  EXPECT_EQ(submissions_[0].handle, cudaStreamLegacy);
  EXPECT_NE(submissions_[0].site, submissions_[1].site);
}

TEST_F(Calls, ASiteIsTheWholeStackEvenWhenItIsRemembered) {
  std::vector<Id> sites;
  const auto inner = [&] { sites.push_back(row(copy(&sites, &sites, 0, nullptr)).site); };
  const auto outer = [&] { inner(); };
  for (int turn = 0; turn < 3; ++turn) {
    outer();
    outer();
    inner();
  }
  EXPECT_EQ(sites, (std::vector<Id>{0, 1, 2, 0, 1, 2, 0, 1, 2}));
}

TEST_F(Calls, ElapsedTimeAsksAfterTheLaterEvent) {
  cudaEvent_t a = new_event(), b = new_event();
  const Id earlier = row(record(b, nullptr)).event;
  const Id later = row(record(a, nullptr)).event;
  const struct {
    float* milliseconds;
    cudaEvent_t start, end;
  } params{nullptr, a, b};
  const Call asked = row(call("cudaEventElapsedTime_v12080", params, cudaErrorNotReady));
  EXPECT_EQ(std::pair(asked.other_event, asked.event), std::pair(earlier, later));
  EXPECT_EQ(asked.outcome, Outcome::not_ready);
}

TEST_F(Calls, HiddenCallsLeaveNoRowsButTheirMemoryIsKnown) {
  char* device = nullptr;
  {
    const Recorder::Hidden hidden;
    device = device_memory();
    EXPECT_EQ(launch(device, 1, nullptr), none);
  }
  EXPECT_TRUE(trace().calls.empty() && submissions_.empty());
  EXPECT_TRUE(recorder_.find_allocation(address_of(device) + 5)->hidden);
}

TEST_F(Calls, APollingLoopIsFoldedButWorkBetweenQueriesIsNot) {
  const cudaStream_t streams[] = {new_stream(), new_stream()};
  for (int turn = 0; turn < 10000; ++turn) {
    for (int which = 0; which < 2; ++which) {
      const bool done = turn >= (which == 0 ? 4000 : 9999);
      call("cudaStreamQuery", cudaStreamQuery_v3020_params{streams[which]},
           done ? cudaSuccess : cudaErrorNotReady);
    }
    recorder_.sleep("usleep", [] {});
  }
  std::vector<std::uint32_t> repeats;
  for (const Call& one : trace().calls) repeats.push_back(one.repeats);
  EXPECT_EQ(repeats, (std::vector<std::uint32_t>{1, 1, 4000, 9999, 10000, 6000, 1}));
  EXPECT_EQ(floods_, 0);

  for (int turn = 0; turn < 3000; ++turn) {
    call("cudaStreamQuery", cudaStreamQuery_v3020_params{streams[0]}, cudaErrorNotReady);
    recorder_.host_work({"sort"}, [] {});
  }
  EXPECT_EQ(trace().calls.size(), 6007U);
  EXPECT_EQ(floods_, 1);
}

TEST_F(Calls, AWaitKnowsWhichCallsBeganAfterItReturned) {
  recorder_.enter("cudaDeviceSynchronize", nullptr);
  EXPECT_EQ(row(0).kind, CallKind::other);
  std::thread([&] { new_stream(); }).join();
  const Call sync = row(recorder_.exit(0));
  EXPECT_EQ(sync.kind, CallKind::device_sync);
  EXPECT_EQ(sync.returned_before, 2U);
}

TEST_F(Calls, AHostFunctionGathersItsWorkAndMarksItsCalls) {
  char* pinned = pinned_memory();
  const Id queued = call("cudaLaunchHostFunc", cudaLaunchHostFunc_v10000_params{new_stream()});
  recorder_.run_host_function(row(queued).first_operation, [&] {
    const Work work{
        "consume", {{.address = address_of(pinned), .size = 8}}, 2, 50, Provenance::declared};
    EXPECT_EQ(recorder_.host_work(work, [&] { time_ += 100; }), none);
    EXPECT_TRUE(row(call("cudaFree", cudaFree_v3020_params{}, 800)).in_host_function);
  });
  const Operation ran = operation(queued);
  EXPECT_EQ(trace().name(ran.name), "consume");
  EXPECT_EQ(ran.accesses.at(0).memory, Memory::pinned);
  EXPECT_TRUE(ran.timed && ran.is_declared());
  EXPECT_GT(ran.end - ran.start, 100);
}

TEST_F(Calls, AFootprintIsSetAfterItsOperationHasRun) {
  char* pinned = pinned_memory();
  const Id queued = call("cudaLaunchHostFunc", cudaLaunchHostFunc_v10000_params{new_stream()});
  recorder_.set_footprint(row(queued).first_operation,
                          {{.address = address_of(pinned), .size = 4, .kind = AccessKind::atomic}});
  const Operation ran = operation(queued);
  EXPECT_EQ(ran.provenance, Provenance::measured);
  EXPECT_EQ(ran.accesses.at(0).memory, Memory::pinned);
  EXPECT_EQ(ran.accesses[0].kind, AccessKind::atomic);
}

TEST_F(Calls, AChangeToAPinnedSourceIsNoticedUntilItsUploadIsAwaited) {
  char *device = device_memory(), *pinned = pinned_memory();
  cudaStream_t stream = new_stream();
  cudaEvent_t event = new_event();
  recorder_.watch_sources(true);

  const Id first = copy(device, pinned, 4096, stream);
  std::memset(pinned, 1, 4096);
  ASSERT_EQ(copy(device, pinned, 4096, stream), first + 2);
  EXPECT_TRUE(operation(first + 1).noticed);
  EXPECT_EQ(operation(first + 1).accesses.at(0).size, 4096U);

  record(event, stream);
  const Id sync = call("cudaEventSynchronize", cudaEventSynchronize_v3020_params{event});
  std::memset(pinned, 2, 4096);
  EXPECT_EQ(recorder_.settle(), sync + 1);

  // What a download writes is no doing of the host's.
  copy(pinned, device, 4096, stream);
  const Id last = copy(device, pinned, 4096, stream);
  std::memset(pinned, 3, 4096);
  EXPECT_EQ(recorder_.settle(), last + 1);
}

TEST_F(Calls, WorkThatStartsBeforeItsCallReturnsIsNotTakenForTheHosts) {
  char *device = device_memory(), *pinned = pinned_memory();
  const auto noticed_during = [&](std::string_view name, const void* params) {
    recorder_.watch_sources(true);
    copy(device, pinned, 4096, nullptr);
    recorder_.enter(name, params);
    ++pinned[0];
    std::thread([&] { new_event(); }).join();
    recorder_.exit(0);
    recorder_.settle();
    return trace().operations.back().noticed || trace().operations.end()[-2].noticed;
  };
  const cudaMemcpyAsync_v3020_params download{pinned, device, 4096, cudaMemcpyDefault};
  EXPECT_FALSE(noticed_during("cudaMemcpyAsync", &download));
  void* arguments[] = {&pinned};
  const cudaLaunchKernel_v7000_params kernel{this, {1}, {1}, arguments};
  EXPECT_FALSE(noticed_during("cudaLaunchKernel", &kernel));
  const cudaMemsetAsync_v3020_params elsewhere{device, 0, 4};
  EXPECT_TRUE(noticed_during("cudaMemsetAsync", &elsewhere));
}

TEST_F(Calls, PointerArgumentsGiveInferredAccesses) {
  char *in = device_memory(), *out = device_memory(), *inner = device_memory();
  char* shifted = out + 96;
  struct {
    long length;
    char* data;
  } view{3, inner};
  void* arguments[] = {&in, &shifted, &view, &in};
  Inference inference;
  const auto describe = [&](std::string_view symbol, std::vector<std::size_t> sizes) {
    return inference.describe(
        {.symbol = symbol, .arguments = arguments}, [&] { return sizes; }, recorder_);
  };

  // blend<float>(float const*, float*, Pair<int, float*>, long)
  const Work work = describe("_Z5blendIfEvPKT_PS0_4PairIiS3_El", {8, 8, 16, 8});
  EXPECT_EQ(work.name, "blend<float>");
  ASSERT_EQ(work.accesses.size(), 3U);
  EXPECT_TRUE(work.provenance == Provenance::guessed && !work.accesses[0].writes());
  EXPECT_TRUE(work.accesses[1].writes());
  EXPECT_EQ(work.accesses[1].size, 4000U);
  EXPECT_EQ(work.accesses[2].address, address_of(inner));

  EXPECT_EQ(describe("_Z4copyPKfPf4View", {}).accesses.size(), 2U);
  EXPECT_TRUE(describe("plain_name", {8, 4}).accesses.at(0).writes());
  EXPECT_TRUE(describe("unknown_sizes", {}).accesses.empty());
}

}  // namespace
}  // namespace overlab::record
