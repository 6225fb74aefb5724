// Graphs, and what a capture forbids. Linked against the simulator and against CUDA itself.
#include <functional>
#include <thread>

#include "sim/runtime/fixture.h"

namespace overlab::test {
namespace {

class Graphs : public OnDevice {
 protected:
  using Errors = std::pair<cudaError_t, cudaError_t>;

  /// What a call returns while `stream` is captured, and then what ending the capture returns.
  Errors during_capture(const std::function<cudaError_t()>& call,
                        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    EXPECT_OK(cudaStreamBeginCapture(stream, mode));
    keep_busy(stream, 0);
    const cudaError_t error = call();
    return {error, cudaStreamEndCapture(stream, &graph)};
  }

  void fork() {
    EXPECT_OK(cudaEventRecord(event, stream));
    EXPECT_OK(cudaStreamWaitEvent(other, event));
  }

  void launch_and_wait(int times) {
    for (int i = 0; i < times; ++i) EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT_OK(cudaStreamSynchronize(stream));
  }

  static constexpr Errors allowed{cudaSuccess, cudaSuccess};
  static constexpr Errors invalidates(cudaError_t error) {
    return {error, cudaErrorStreamCaptureInvalidated};
  }
  static constexpr Errors unsupported{cudaErrorStreamCaptureUnsupported,
                                      cudaErrorStreamCaptureInvalidated};

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
};

#define DURING(call) during_capture([&] { return call; })

TEST_F(Graphs, OneIsDrawnAndInstantiatedWithParameters) {
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  submit_chain(stream);
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_OK(cudaGraphDebugDotPrint(graph, "/dev/null", 0));
  cudaGraphInstantiateParams options{};
  EXPECT_OK(cudaGraphInstantiateWithParams(&executable, graph, &options));
  EXPECT_EQ(options.result_out, cudaGraphInstantiateSuccess);
  launch_and_wait(1);
  EXPECT_EQ(pinned[2], 7U);
}

TEST_F(Graphs, ACaptureRunsNothingAndReplaysItsBranches) {
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fork();
  submit_chain(stream, 0, n / 2);
  submit_chain(other, n / 2, n / 2);
  EXPECT_OK(cudaEventRecord(event, other));
  EXPECT_OK(cudaStreamWaitEvent(stream, event));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(pinned[1], 1);

  std::size_t nodes = 0;
  EXPECT_OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 6);
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  EXPECT_OK(cudaGraphDestroy(graph));
  launch_and_wait(2);
  EXPECT_EQ(pinned[1], 13);
  EXPECT_EQ(pinned[n - 1], 9 * (n - 1) + 4);
  EXPECT_OK(cudaGraphExecDestroy(executable));
  EXPECT_EQ(cudaGraphLaunch(nullptr, stream), cudaErrorInvalidValue);
  EXPECT_EQ(cudaGraphInstantiate(&executable, nullptr, 0), cudaErrorInvalidValue);
}

TEST_F(Graphs, NodesAreAddedAndChangedOneByOne) {
  cudaGraphNode_t download = nullptr;
  cudaGraphNode_t fill = nullptr;
  cudaGraphNode_t kernel = nullptr;
  cudaGraphNode_t host = nullptr;
  Mix mix{device, device, n, 1};
  void* arguments[] = {&mix};
  const cudaKernelNodeParams launch{const_cast<void*>(mix_stub()), 4, 256, 0, arguments, nullptr};
  const cudaMemsetParams what{device, 0, 10, 4, n, 1};
  const cudaHostNodeParams add{[](void* data) { *static_cast<unsigned*>(data) += 100; }, pinned};
  EXPECT_OK(cudaGraphCreate(&graph, 0));
  EXPECT_OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &what));
  EXPECT_OK(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  EXPECT_OK(cudaGraphAddMemcpyNode1D(&download, graph, &kernel, 1, pinned, device, bytes,
                                     cudaMemcpyDeviceToHost));
  EXPECT_OK(cudaGraphAddHostNode(&host, graph, &download, 1, &add));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 131);

  mix.salt = 2;
  EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  launch_and_wait(1);
  EXPECT_EQ(pinned[1], 32);

  cudaGraphExecUpdateResultInfo info{};
  EXPECT_OK(cudaGraphExecUpdate(executable, graph, &info));
  launch_and_wait(1);
  EXPECT_EQ(pinned[1], 31);
  EXPECT_OK(cudaGraphAddEmptyNode(&fill, graph, &host, 1));
  EXPECT_EQ(cudaGraphExecUpdate(executable, graph, &info), cudaErrorGraphExecUpdateFailure);
}

TEST_F(Graphs, AGraphMayOwnMemory) {
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaMallocAsync(reinterpret_cast<void**>(&device), bytes, stream));
  submit_chain(stream);
  EXPECT_OK(cudaFreeAsync(device, stream));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  launch_and_wait(2);
  EXPECT_EQ(pinned[1], 13);
}

TEST_F(Graphs, WaitsAreRefusedDuringACapture) {
  const cudaEvent_t outside = make_event();
  EXPECT_OK(cudaEventRecord(outside, other));
  EXPECT_EQ(DURING(cudaStreamSynchronize(stream)), unsupported);
  EXPECT_EQ(graph, nullptr);
  EXPECT_EQ(DURING(cudaStreamQuery(stream)), unsupported);
  EXPECT_EQ(DURING(cudaDeviceSynchronize()), unsupported);
  EXPECT_EQ(DURING(cudaStreamSynchronize(other)), unsupported);
  EXPECT_EQ(DURING(cudaStreamQuery(other)), unsupported);
  EXPECT_EQ(DURING(cudaEventSynchronize(outside)), unsupported);
  EXPECT_EQ(DURING(cudaEventQuery(outside)), unsupported);
  EXPECT_EQ(DURING((cudaEventRecord(event, stream), cudaEventSynchronize(event))),
            invalidates(cudaErrorCapturedEvent));
  EXPECT_EQ(DURING((cudaStreamQuery(stream), cudaMemsetAsync(device, 0, 4, stream))),
            invalidates(cudaErrorStreamCaptureInvalidated));
}

TEST_F(Graphs, TheModeSaysWhoMayAllocate) {
  void* pointer = nullptr;
  const auto here = [&] { return cudaMalloc(&pointer, 4); };
  const auto elsewhere = [&] {
    cudaError_t error = cudaSuccess;
    std::thread([&] { error = here(); }).join();
    return error;
  };
  EXPECT_EQ(during_capture(here), unsupported);
  EXPECT_EQ(during_capture(elsewhere), unsupported);
  EXPECT_EQ(during_capture(here, cudaStreamCaptureModeThreadLocal), unsupported);
  EXPECT_EQ(during_capture(elsewhere, cudaStreamCaptureModeThreadLocal), allowed);
  EXPECT_EQ(during_capture(here, cudaStreamCaptureModeRelaxed), allowed);
  EXPECT_EQ(DURING(cudaFree(pointer)), unsupported);
  EXPECT_EQ(DURING(cudaMallocHost(&pointer, 4)), unsupported);
  EXPECT_EQ(DURING(cudaMallocAsync(&pointer, 4, other)), unsupported);
  EXPECT_EQ(DURING(cudaStreamDestroy(make_stream())), allowed);
  EXPECT_EQ(DURING(cudaEventDestroy(make_event())), allowed);
}

TEST_F(Graphs, TheNullStreamEscapesOrBreaksACapture) {
  const auto fill = [&] { return cudaMemsetAsync(device, 0, 4); };
  const auto copy = [&] { return cudaMemcpy(device, pinned, 4, cudaMemcpyHostToDevice); };
  EXPECT_EQ(during_capture(fill), allowed);
  EXPECT_EQ(during_capture(copy), allowed);
  EXPECT_EQ(DURING(cudaMemset(device, 0, 4)), allowed);
  EXPECT_EQ(DURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(nullptr, event))),
            invalidates(cudaErrorStreamCaptureImplicit));
  stream = make_stream(cudaStreamDefault);
  EXPECT_EQ(during_capture(fill), invalidates(cudaErrorStreamCaptureImplicit));
  EXPECT_EQ(during_capture(copy), invalidates(cudaErrorStreamCaptureImplicit));
  EXPECT_EQ(DURING((cudaGetLastError(), keep_busy(nullptr, 0), cudaGetLastError())),
            invalidates(cudaErrorStreamCaptureImplicit));
  EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal),
            cudaErrorStreamCaptureUnsupported);
}

TEST_F(Graphs, ACaptureMustBeWhole) {
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);
  EXPECT_EQ(DURING(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)),
            Errors(cudaErrorIllegalState, cudaSuccess));
  EXPECT_EQ(DURING(cudaStreamWaitEvent(stream, event)), allowed);
  EXPECT_OK(cudaEventRecord(event, other));
  EXPECT_OK(cudaEventSynchronize(event));
  EXPECT_EQ(DURING(cudaStreamWaitEvent(stream, event)),
            invalidates(cudaErrorStreamCaptureIsolation));
  EXPECT_EQ(DURING((fork(), cudaSuccess)), allowed);
  EXPECT_EQ(cudaStreamWaitEvent(other, event), cudaErrorInvalidValue);
  EXPECT_EQ(cudaEventSynchronize(event), cudaErrorInvalidValue);
  EXPECT_EQ(DURING(cudaStreamWaitEvent(stream, event)), invalidates(cudaErrorInvalidValue));
  EXPECT_EQ(DURING((fork(), cudaMemsetAsync(device, 0, 4, other))),
            Errors(cudaSuccess, cudaErrorStreamCaptureUnjoined));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_OK(cudaStreamSynchronize(other));
  EXPECT_EQ(DURING((fork(), cudaStreamEndCapture(other, &graph))),
            invalidates(cudaErrorStreamCaptureUnmatched));
}

TEST_F(Graphs, SomeWorkCannotBeCaptured) {
  EXPECT_EQ(DURING(cudaMemcpyAsync(device, pageable.data(), 4, cudaMemcpyDefault, stream)),
            allowed);
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  EXPECT_EQ(DURING(cudaGraphLaunch(executable, stream)), unsupported);
  EXPECT_EQ(DURING(cudaStreamAddCallback(
                stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0)),
            unsupported);
  EXPECT_EQ(DURING((cudaGetLastError(), launch_mix({}, 1, 2048, 0, stream), cudaGetLastError())),
            invalidates(bad_launch));
  EXPECT_EQ(DURING(cudaMemcpyAsync(device, pinned, 2 * bytes, cudaMemcpyDefault, stream)),
            Errors(cudaErrorInvalidValue, cudaSuccess));
}

}  // namespace
}  // namespace overlab::test
