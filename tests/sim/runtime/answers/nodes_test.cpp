// Reading and editing graphs. Linked against the simulator and against CUDA itself.
#include "sim/runtime/answers/graphs.h"

#if CUDART_VERSION >= 12030

namespace overlab::test {
namespace {

using GraphNodes = Recorded;

TEST_F(GraphNodes, AreListedWithTheirEdges) {
  const cudaGraphNode_t a = add_kernel();
  const cudaGraphNode_t b = add_empty({a});
  const cudaGraphNode_t c = add_copy(device, pinned, {b, a});
  EXPECT_EQ(shape(), "K E0 C10");
  Nodes from(4, a);
  Nodes to(4, a);
  std::size_t count = 4;
  EXPECT_OK(NEWEST(cudaGraphGetEdges, _v2)(graph, from.data(), to.data(), nullptr, &count));
  EXPECT_EQ(count, 3);
  EXPECT_EQ(from, (Nodes{a, a, b, nullptr}));
  EXPECT_EQ(to, (Nodes{b, c, c, nullptr}));
  EXPECT_INVALID(NEWEST(cudaGraphGetEdges, _v2)(graph, from.data(), nullptr, nullptr, &count));
  count = 4;
  EXPECT_OK(NEWEST(cudaGraphNodeGetDependentNodes, _v2)(a, to.data(), nullptr, &count));
  EXPECT_EQ(to, (Nodes{b, c, nullptr, nullptr}));
  EXPECT_OK(cudaGraphGetRootNodes(graph, nullptr, &count));
  EXPECT_EQ(count, 1);
  EXPECT_OK(cudaGraphGetRootNodes(graph, to.data(), &count));
  EXPECT_EQ(to[0], a);
  count = 0;
  EXPECT_INVALID(cudaGraphGetNodes(graph, to.data(), &count));
}

TEST_F(GraphNodes, TakeEachEdgeOnceAndNoCycle) {
  const cudaGraphNode_t foreign = add_empty();
  new_graph();
  const cudaGraphNode_t a = add_kernel({}, 1);
  const cudaGraphNode_t b = add_kernel({a}, 2);
  const Nodes twice = {a, a};
  EXPECT_INVALID(cudaGraphAddEmptyNode(&node, graph, twice.data(), 2));
  EXPECT_INVALID(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
  EXPECT_INVALID(add_edge(a, b));
  EXPECT_INVALID(add_edge(a, a));
  EXPECT_INVALID(remove_edge(b, a));

  EXPECT_OK(add_edge(b, a));
  cudaGraphInstantiateParams options{};
  EXPECT_INVALID(cudaGraphInstantiateWithParams(&executable, graph, &options));
  EXPECT_EQ(options.result_out, cudaGraphInstantiateInvalidStructure);
  EXPECT_EQ(options.errNode_out, a);

  EXPECT_OK(remove_edge(a, b));
  EXPECT_OK(cudaGraphDestroyNode(add_kernel({a}, 100)));
  EXPECT_EQ(shape(), "K1 K");
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 7);
}

TEST_F(GraphNodes, OnlyKernelsHavePorts) {
  constexpr cudaGraphEdgeData begun{.from_port = cudaGraphKernelNodePortLaunchCompletion};
  constexpr cudaGraphEdgeData programmatic{.from_port = cudaGraphKernelNodePortProgrammatic,
                                           .type = cudaGraphDependencyTypeProgrammatic};
  const cudaGraphNode_t a = add_kernel();
  const cudaGraphNode_t b = add_kernel();
  const cudaGraphNode_t empty = add_empty();
  EXPECT_INVALID(add_edge(empty, a, begun));
  EXPECT_INVALID(add_edge(a, empty, programmatic));
  EXPECT_INVALID(add_edge(a, b, {.from_port = cudaGraphKernelNodePortProgrammatic}));
  EXPECT_OK(add_edge(a, empty, begun));
  EXPECT_OK(add_edge(a, b, programmatic));
  EXPECT_EQ(shape(), "K K0! E0^");
  std::size_t count = 1;
  EXPECT_EQ(NEWEST(cudaGraphNodeGetDependencies, _v2)(b, &node, nullptr, &count),
            cudaErrorLossyQuery);
}

TEST_F(GraphNodes, GiveBackWhatWasCaptured) {
  cudaHostFn_t function = [](void*) {};
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaMemsetAsync(device, 0x1ab, 64, stream));
  submit_chain(stream);
  EXPECT_OK(cudaLaunchHostFunc(stream, function, pinned));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  ASSERT_EQ(shape(), "S C0 K1 C2 H3");
  const Nodes nodes = nodes_of(graph);

  cudaMemsetParams fill{};
  EXPECT_OK(cudaGraphMemsetNodeGetParams(nodes[0], &fill));
  EXPECT_EQ(std::tuple(fill.dst, fill.value, fill.width), std::tuple(device, 0xab, 64));
  EXPECT_INVALID(cudaGraphMemsetNodeGetParams(nodes[1], &fill));
  EXPECT_INVALID(cudaGraphMemsetNodeSetParams(nodes[1], &fill));
  cudaHostNodeParams host{};
  EXPECT_OK(cudaGraphHostNodeGetParams(nodes[4], &host));
  EXPECT_EQ(std::tuple(host.fn, host.userData), std::tuple(function, pinned));

  cudaMemcpy3DParms copy{};
  EXPECT_OK(cudaGraphMemcpyNodeGetParams(nodes[3], &copy));
  EXPECT_EQ(std::tuple(copy.srcPtr.ptr, copy.extent.width, copy.kind),
            std::tuple(device, bytes, cudaMemcpyDeviceToHost));
  copy.extent.width = 2 * sizeof(unsigned);
  EXPECT_OK(cudaGraphMemcpyNodeSetParams(nodes[3], &copy));

  cudaKernelNodeParams kernel{};
  EXPECT_OK(cudaGraphKernelNodeGetParams(nodes[2], &kernel));
  EXPECT_EQ(kernel.func, mix_stub());
  EXPECT_EQ(static_cast<const Mix*>(kernel.kernelParams[0])->in, device);
  kernel.gridDim = 2;
  EXPECT_OK(cudaGraphKernelNodeSetParams(nodes[2], &kernel));
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(std::pair(pinned[1], pinned[2]), std::pair(4U, 2U));
}

TEST_F(GraphNodes, MustHaveSomethingToDo) {
  const auto add_fill = [&](const cudaMemsetParams& what) {
    return cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &what);
  };
  EXPECT_INVALID(
      cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, pinned, 0, cudaMemcpyDefault));
  EXPECT_INVALID(add_fill({device, 0, 1, 4, 0, 1}));
  EXPECT_INVALID(add_fill({reinterpret_cast<char*>(device) + 1, 0, 1, 4, 4, 1}));
  EXPECT_INVALID(add_fill({device, 18, 1, 4, 4, 2}));
  EXPECT_INVALID(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
  EXPECT_EQ(shape(), "");

  EXPECT_OK(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, table_symbol(), pinned + 5, 4,
                                           8, cudaMemcpyDefault));
  const cudaGraphNode_t upload = node;
  EXPECT_OK(cudaGraphAddMemcpyNodeFromSymbol(&node, graph, &upload, 1, pinned, table_symbol(), 4, 8,
                                             cudaMemcpyDefault));
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 5);
}

TEST_F(GraphNodes, OfClonesAndChildrenAreTheirOwn) {
  const cudaGraph_t original = graph;
  const cudaGraphNode_t kernel = add_kernel({}, 1);
  const cudaKernelNodeParams what = launch();
  EXPECT_OK(cudaGraphClone(&graph, original));
  cudaGraphNode_t found = nullptr;
  EXPECT_INVALID(cudaGraphNodeFindInClone(&found, kernel, original));
  EXPECT_OK(cudaGraphNodeFindInClone(&found, kernel, graph));
  mix.salt = 2;
  EXPECT_OK(cudaGraphKernelNodeSetParams(found, &what));

  const cudaGraph_t outer = graph;
  EXPECT_OK(cudaGraphChildGraphNodeGetGraph(add_child(original, {found}), &graph));
  const cudaGraphNode_t inner = add_kernel(nodes_of(graph), 3);
  EXPECT_INVALID(cudaGraphDestroy(graph));
  EXPECT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaErrorNotSupported);
  EXPECT_EQ(nodes_of(original).size(), 1);
  graph = outer;
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 24);

  pinned[0] = 0;
  mix.salt = 4;
  EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, inner, &what));
  EXPECT_INVALID(cudaGraphExecKernelNodeSetParams(executable, kernel, &what));
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 25);
}

TEST_F(GraphNodes, OfAnyTypeAreAddedAndChangedAlike) {
  const auto add = [&](cudaGraphNodeParams& what, const Nodes& after) {
    return NEWEST(cudaGraphAddNode, _v2)(&node, graph, after.data(), nullptr, after.size(), &what);
  };
  cudaGraphNodeParams empty{cudaGraphNodeTypeEmpty};
  cudaGraphNodeParams fill{cudaGraphNodeTypeMemset};
  fill.memset = {pinned, 0, 7, 4, 1, 1};
  cudaGraphNodeParams kernel{cudaGraphNodeTypeKernel};
  kernel.kernel.func = const_cast<void*>(mix_stub());
  kernel.kernel.gridDim = kernel.kernel.blockDim = dim3(1);
  kernel.kernel.kernelParams = arguments;
  mix = {pinned, pinned, 1, 1};
  EXPECT_OK(add(fill, {}));
  EXPECT_OK(add(empty, {node}));
  EXPECT_INVALID(cudaGraphNodeSetParams(node, &kernel));
  EXPECT_OK(add(kernel, {node}));
  empty.reserved2 = 1;
  EXPECT_INVALID(add(empty, {}));
  EXPECT_EQ(shape(), "S E0 K1");

  fill.memset.value = 10;
  EXPECT_OK(cudaGraphNodeSetParams(nodes_of(graph)[0], &fill));
  instantiate();
  mix.salt = 2;
  EXPECT_OK(cudaGraphExecNodeSetParams(executable, node, &kernel));
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 32);
}

TEST_F(GraphNodes, RecordAndAwaitEventsAtEachLaunch) {
  const cudaEvent_t start = make_event();
  const cudaEvent_t end = make_event();
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
  EXPECT_OK(cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal));
  launch_mix({pinned, pinned, 1, 2, 5 * millisecond}, stream);
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  const cudaGraphNode_t kernel = nodes_of(graph).back();
  EXPECT_OK(cudaGraphAddEventRecordNode(&node, graph, &kernel, 1, start));
  EXPECT_OK(cudaGraphEventRecordNodeSetEvent(node, end));
  EXPECT_EQ(shape(), "W R0 K1 R2");
  cudaEvent_t found = nullptr;
  EXPECT_OK(cudaGraphEventWaitNodeGetEvent(nodes_of(graph)[0], &found));
  EXPECT_EQ(found, event);
  instantiate();

  float ms = 0;
  EXPECT_EQ(cudaEventElapsedTime(&ms, start, end), cudaErrorInvalidResourceHandle);
  launch_mix({pinned, pinned, 1, 1, 20 * millisecond}, other);
  EXPECT_OK(cudaEventRecord(event, other));
  EXPECT_OK(cudaGraphLaunch(executable, stream));
  EXPECT_OK(cudaEventSynchronize(end));
  EXPECT_EQ(pinned[0], 5);
  EXPECT_OK(cudaEventElapsedTime(&ms, start, end));
  EXPECT_GT(ms, 4.9);
}

}  // namespace
}  // namespace overlab::test

#endif
