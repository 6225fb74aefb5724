// Captures, and what they forbid. Linked against the simulator and against CUDA itself.
#include <thread>

#include "sim/runtime/answers/graphs.h"

namespace overlab::test {
namespace {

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
  mix = {device, device, n, 1};
  const cudaKernelNodeParams what_kernel = launch();
  const cudaMemsetParams what{device, 0, 10, 4, n, 1};
  const cudaHostNodeParams add{[](void* data) { *static_cast<unsigned*>(data) += 100; }, pinned};
  EXPECT_OK(cudaGraphCreate(&graph, 0));
  EXPECT_OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &what));
  EXPECT_OK(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &what_kernel));
  EXPECT_OK(cudaGraphAddMemcpyNode1D(&download, graph, &kernel, 1, pinned, device, bytes,
                                     cudaMemcpyDeviceToHost));
  EXPECT_OK(cudaGraphAddHostNode(&host, graph, &download, 1, &add));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 131);

  mix.salt = 2;
  EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &what_kernel));
  launch_and_wait(1);
  EXPECT_EQ(pinned[1], 32);

  cudaGraphExecUpdateResultInfo info{};
  EXPECT_OK(cudaGraphExecUpdate(executable, graph, &info));
  launch_and_wait(1);
  EXPECT_EQ(pinned[1], 31);
  EXPECT_OK(cudaGraphAddEmptyNode(&fill, graph, &host, 1));
  EXPECT_EQ(cudaGraphExecUpdate(executable, graph, &info), cudaErrorGraphExecUpdateFailure);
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
  EXPECT_EQ(DURING(cudaLaunchKernel(nullptr, 1, 1, arguments, 0, stream)),
            Errors(cudaErrorInvalidDeviceFunction, cudaSuccess));
  EXPECT_EQ(DURING(cudaMemcpyPeerAsync(device, 0, device + 1, 0, 4, stream)), unsupported);
  EXPECT_EQ(DURING(cudaGraphUpload(executable, stream)), unsupported);
  EXPECT_EQ(DURING(cudaGraphUpload(executable, other)), allowed);
}

TEST_F(Graphs, SomeHarmlessCallsSpoilACapture) {
  const cudaGraph_t earlier = graph;
  instantiate();
  cudaMemPool_t pool = nullptr;
  EXPECT_OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  void* managed = nullptr;
  EXPECT_OK(cudaMallocManaged(&managed, bytes));
  unsigned flags = 0;
  int priority = 0;
  unsigned long long number = 0;
  EXPECT_EQ(DURING(cudaFree(nullptr)), unsupported);
  EXPECT_EQ(DURING(cudaStreamGetFlags(stream, &flags)), unsupported);
  EXPECT_EQ(DURING(cudaStreamGetId(stream, &number)), unsupported);
  EXPECT_EQ(DURING(cudaGraphInstantiate(&executable, earlier, 0)), unsupported);
  EXPECT_EQ(DURING(cudaGraphExecDestroy(executable)), unsupported);
  EXPECT_EQ(DURING(cudaDeviceSetLimit(cudaLimitStackSize, 2048)), unsupported);
  EXPECT_EQ(DURING(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &number)),
            unsupported);
  EXPECT_EQ(DURING(cudaStreamAttachMemAsync(other, managed, 0, cudaMemAttachSingle)), unsupported);
  EXPECT_EQ(DURING(cudaStreamGetPriority(stream, &priority)), allowed);
  EXPECT_EQ(DURING(cudaMalloc(&managed, 0)), allowed);
  EXPECT_EQ(DURING(cudaGraphDestroy(earlier)), allowed);
  float ms = 0;
  EXPECT_EQ(DURING((cudaEventRecord(event, stream), cudaEventElapsedTime(&ms, event, event))),
            Errors(cudaErrorCapturedEvent, cudaSuccess));
}

#if CUDART_VERSION >= 12030
TEST_F(Graphs, NodesAreAddedToACaptureByHand) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* tails = nullptr;
  std::size_t count = 0;
  const auto follow = [&](cudaStream_t on, Nodes nodes, unsigned flags) {
    return NEWEST(cudaStreamUpdateCaptureDependencies, _v2)(on, nodes.data(), nullptr, nodes.size(),
                                                            flags);
  };
  EXPECT_EQ(follow(stream, {}, cudaStreamSetCaptureDependencies), cudaErrorIllegalState);
  const cudaGraphNode_t foreign = add_empty();

  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_mix({pinned, pinned, 1, 1}, stream);
  EXPECT_OK(NEWEST(cudaStreamGetCaptureInfo, _v3)(stream, &status, nullptr, &graph, &tails, nullptr,
                                                  &count));
  ASSERT_EQ(count, 1);
  EXPECT_OK(follow(stream, {add_kernel({tails[0]}, 2)}, cudaStreamSetCaptureDependencies));
  EXPECT_INVALID(follow(stream, {foreign}, cudaStreamAddCaptureDependencies));
  EXPECT_EQ(cudaGraphDestroyNode(node), cudaErrorIllegalState);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaErrorIllegalState);
  launch_mix({pinned, pinned, 1, 3}, stream);
  cudaGraph_t ended = nullptr;
  EXPECT_OK(cudaStreamEndCapture(stream, &ended));
  EXPECT_EQ(ended, graph);
  EXPECT_EQ(shape(), "K K0 K1");
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 18);

  // A branch that is dropped need not be joined.
  EXPECT_EQ(
      DURING((fork(), keep_busy(other, 0), follow(other, {}, cudaStreamSetCaptureDependencies))),
      allowed);
  EXPECT_EQ(DURING((fork(), keep_busy(other, 0), keep_busy(stream, 0), join(), keep_busy(stream, 0),
                    cudaSuccess)),
            allowed);
  EXPECT_EQ(shape(), "K K0 K0 K21");
}

TEST_F(Graphs, ACaptureContinuesAGraph) {
  const cudaGraphNode_t first = add_kernel();
  add_empty();
  EXPECT_OK(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1,
                                          cudaStreamCaptureModeGlobal));
  launch_mix({pinned, pinned, 1, 2}, stream);
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_EQ(shape(), "K E K0");
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 5);
}
#endif

}  // namespace
}  // namespace overlab::test
