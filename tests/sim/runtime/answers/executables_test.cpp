// What may change in an executable graph, and the memory of graphs. Linked against the simulator
// and against CUDA itself.
#include "sim/runtime/answers/graphs.h"

namespace overlab::test {
namespace {

class Executables : public Graphs {
 protected:
  using Build = std::function<void()>;

  /// The result of updating one graph with another, which is then `graph`.
  cudaGraphExecUpdateResult update(const Build& first, const Build& second) {
    new_graph();
    first();
    instantiate();
    new_graph();
    second();
    const cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
    EXPECT_EQ(error, info.result == cudaGraphExecUpdateSuccess ? cudaSuccess
                                                               : cudaErrorGraphExecUpdateFailure);
    return info.result;
  }

  /// Adds a node that allocates `memory`.
  cudaGraphNode_t add_allocation() {
    cudaMemAllocNodeParams what{.poolProps = {.allocType = cudaMemAllocationTypePinned,
                                              .location = {cudaMemLocationTypeDevice, 0}},
                                .bytesize = bytes};
    EXPECT_OK(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &what));
    memory = what.dptr;
    return node;
  }

  cudaError_t add_free(const Nodes& after, void* pointer) {
    return cudaGraphAddMemFreeNode(&node, graph, after.data(), after.size(), pointer);
  }

  cudaGraphExecUpdateResultInfo info{};
  void* memory = nullptr;
};

TEST_F(Executables, KeepTheirShapeThroughAnUpdate) {
  const Build chain = [&] { add_kernel({add_kernel({}, 1)}, 2); };
  const Build apart = [&] { add_kernel(), add_kernel(); };
  EXPECT_EQ(update(apart, chain), cudaGraphExecUpdateErrorTopologyChanged);
  EXPECT_EQ(update(chain, apart), cudaGraphExecUpdateErrorTopologyChanged);
  EXPECT_EQ(info.errorNode, nodes_of(graph)[0]);
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 5);

  EXPECT_EQ(update(chain, [&] { add_empty({add_kernel()}); }),
            cudaGraphExecUpdateErrorNodeTypeChanged);
  EXPECT_EQ(info.errorNode, node);

  // Edges pair the nodes, and the order of their making does not.
  const auto diamond = [&](bool kernel_first, bool kernel_edge_first) {
    return [=, this] {
      Nodes both =
          kernel_first ? Nodes{add_kernel(), add_empty()} : Nodes{add_empty(), add_kernel()};
      if (kernel_first != kernel_edge_first) std::ranges::reverse(both);
      add_empty(both);
    };
  };
  EXPECT_EQ(update(diamond(true, true), diamond(false, true)), cudaGraphExecUpdateSuccess);
  EXPECT_EQ(update(diamond(true, true), diamond(true, false)),
            cudaGraphExecUpdateErrorNodeTypeChanged);

  const auto nested = [&](const Build& inner) {
    return [&, inner] {
      const cudaGraph_t child = graph;
      inner();
      new_graph();
      add_child(child);
    };
  };
  EXPECT_EQ(update(nested(chain), nested(apart)), cudaGraphExecUpdateErrorTopologyChanged);
  EXPECT_EQ(update(nested(chain), nested([&] { add_kernel({add_kernel({}, 0)}, 0); })),
            cudaGraphExecUpdateSuccess);
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 45);
}

TEST_F(Executables, KeepACopysDirectionAndRows) {
  void* pooled = nullptr;
  EXPECT_OK(cudaMallocAsync(&pooled, bytes, stream));
  const auto copy = [&](void* to, const void* from, cudaMemcpyKind kind = cudaMemcpyDefault) {
    return [=, this] { add_copy(to, from, {}, kind); };
  };
  const auto rows = [&](unsigned* to) {
    return [=, this] {
      const cudaMemcpy3DParms what{.srcPtr = {pinned, 32},
                                   .dstPtr = {to, 32},
                                   .extent = {8, 2, 1},
                                   .kind = cudaMemcpyDefault};
      EXPECT_OK(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &what));
    };
  };
  const auto fill = [&](std::size_t width, std::size_t height) {
    return [=, this] {
      const cudaMemsetParams what{device, 64, 0, 4, width, height};
      EXPECT_OK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &what));
    };
  };
  constexpr auto refused = cudaGraphExecUpdateErrorParametersChanged;
  EXPECT_EQ(update(copy(device, pinned), copy(pinned, device)), cudaGraphExecUpdateSuccess);
  EXPECT_EQ(update(copy(device, pinned), copy(device, pinned, cudaMemcpyHostToDevice)), refused);
  EXPECT_EQ(update(copy(device, pinned), copy(pooled, pinned)), refused);
  EXPECT_EQ(update(rows(device), rows(device)), cudaGraphExecUpdateSuccess);
  EXPECT_EQ(update(rows(device), rows(device + 64)), refused);
  EXPECT_EQ(update(fill(4, 1), fill(9, 1)), cudaGraphExecUpdateSuccess);
  EXPECT_EQ(update(fill(4, 2), fill(9, 2)), refused);

  new_graph();
  add_copy(device, pinned, {}, cudaMemcpyHostToDevice);
  instantiate();
  EXPECT_OK(cudaGraphExecMemcpyNodeSetParams1D(executable, node, device + 1, pinned + 1, 8,
                                               cudaMemcpyHostToDevice));
  EXPECT_INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, node, pinned, device, 8,
                                                    cudaMemcpyDeviceToHost));
  EXPECT_INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, node, device, pinned, 0,
                                                    cudaMemcpyHostToDevice));
}

TEST_F(Executables, ChangeOnlyTheNodesThatTheyWereMadeFrom) {
  const cudaGraphNode_t first = add_kernel({}, 1);
  const cudaGraphNode_t empty = add_empty({first});
  add_kernel({empty}, 2);
  instantiate();
  const cudaGraphNode_t late = add_kernel();
  const cudaKernelNodeParams what = launch();
  EXPECT_INVALID(cudaGraphExecKernelNodeSetParams(executable, late, &what));
  EXPECT_INVALID(cudaGraphExecKernelNodeSetParams(executable, empty, &what));
  EXPECT_INVALID(cudaGraphNodeSetEnabled(executable, empty, 0));

  EXPECT_OK(cudaGraphNodeSetEnabled(executable, first, 0));
  EXPECT_OK(cudaGraphDestroyNode(late));
  EXPECT_OK(cudaGraphExecUpdate(executable, graph, &info));
  unsigned enabled = 1;
  EXPECT_OK(cudaGraphNodeGetEnabled(executable, first, &enabled));
  EXPECT_EQ(enabled, 0);
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 2);
}

TEST_F(Executables, KnowTheirOwnNodesAfterAnUpdate) {
  cudaGraphNode_t first = nullptr;
  const Build in_order = [&] { add_copy(pinned + 16, pinned, {first = add_kernel({}, 1)}); };
  const Build with_a_gap = [&] {
    const cudaGraphNode_t dropped = add_empty();
    add_copy(pinned + 32, pinned, {add_kernel({}, 2)});
    EXPECT_OK(cudaGraphDestroyNode(dropped));
  };
  EXPECT_EQ(update(in_order, with_a_gap), cudaGraphExecUpdateSuccess);
  mix.salt = 3;
  const cudaKernelNodeParams what = launch();
  EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, first, &what));
  launch_and_wait(1);
  EXPECT_EQ(std::pair(pinned[16], pinned[32]), std::pair(16U, 3U));
}

TEST_F(Executables, TakeOnlySomeFlags) {
  add_kernel();
  EXPECT_INVALID(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUpload));
  EXPECT_INVALID(cudaGraphInstantiate(&executable, graph, 16));
  cudaGraphInstantiateParams options{
      cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagAutoFreeOnLaunch, stream};
  EXPECT_OK(cudaGraphInstantiateWithParams(&executable, graph, &options));
  unsigned long long flags = 0;
  EXPECT_OK(cudaGraphExecGetFlags(executable, &flags));
  EXPECT_EQ(flags, cudaGraphInstantiateFlagAutoFreeOnLaunch);

  const cudaHostNodeParams host{[](void*) {}, nullptr};
  EXPECT_OK(cudaGraphAddHostNode(&node, graph, nullptr, 0, &host));
  options = {cudaGraphInstantiateFlagDeviceLaunch};
  EXPECT_INVALID(cudaGraphInstantiateWithParams(&executable, graph, &options));
  EXPECT_EQ(options.result_out, cudaGraphInstantiateNodeOperationNotSupported);
  EXPECT_EQ(options.errNode_out, node);
}

TEST_F(Executables, MayAllocateAndFreeAtEachLaunch) {
  void* pooled = nullptr;
  EXPECT_OK(cudaMallocAsync(&pooled, bytes, stream));
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_INVALID(cudaFreeAsync(pooled, stream));
  EXPECT_INVALID(cudaFreeAsync(device, stream));
  EXPECT_OK(cudaMallocAsync(reinterpret_cast<void**>(&device), bytes, stream));
  submit_chain(stream);
  EXPECT_OK(cudaFreeAsync(device, stream));
  EXPECT_INVALID(cudaFreeAsync(device, stream));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  instantiate();
  launch_and_wait(2);
  EXPECT_EQ(pinned[1], 13);
  EXPECT_INVALID(cudaMemcpy(pinned, device, 4, cudaMemcpyDeviceToHost));
  EXPECT_INVALID(cudaFree(device));

  cudaGraph_t second = graph;
  cudaGraphExec_t twin = nullptr;
  EXPECT_EQ(cudaGraphInstantiate(&twin, graph, 0), cudaErrorNotSupported);
  EXPECT_EQ(cudaGraphDestroyNode(nodes_of(graph)[1]), cudaErrorNotSupported);
  EXPECT_EQ(cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, second),
            cudaErrorNotSupported);
  EXPECT_EQ(cudaGraphClone(&graph, second), cudaErrorNotSupported);
}

TEST_F(Executables, TakeOverTheMemoryOfAGraphThatUpdatesThem) {
  const auto through_memory = [&](int first) {
    return [=, this] {
      const cudaGraphNode_t allocation = add_allocation();
      const cudaGraphNode_t upload = add_copy(memory, pinned + first, {allocation});
      EXPECT_OK(add_free({add_copy(pinned, memory, {upload})}, memory));
    };
  };
  EXPECT_EQ(update(through_memory(20), through_memory(30)), cudaGraphExecUpdateSuccess);
  launch_and_wait(1);
  EXPECT_EQ(pinned[0], 30);
  EXPECT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaErrorNotSupported);
}

TEST_F(Executables, AreNotLaunchedAgainUntilTheirMemoryIsFreed) {
  const auto used = [] {
    std::uint64_t size = 0;
    EXPECT_OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &size));
    return size;
  };
  EXPECT_OK(cudaDeviceGraphMemTrim(0));
  const std::uint64_t left_by_other_tests = used();

  const cudaGraphNode_t allocation = add_allocation();
  add_copy(memory, pinned + 5, {allocation});
  instantiate();
  EXPECT_INVALID(cudaFreeAsync(memory, stream));
  launch_and_wait(1);
  EXPECT_INVALID(cudaGraphLaunch(executable, stream));
  EXPECT_OK(cudaMemcpy(pinned, memory, 4, cudaMemcpyDeviceToHost));
  EXPECT_EQ(pinned[0], 5);
  EXPECT_OK(cudaFreeAsync(memory, stream));
  launch_and_wait(1);
  EXPECT_OK(cudaGraphExecDestroy(executable));
  instantiate(cudaGraphInstantiateFlagAutoFreeOnLaunch);
  launch_and_wait(2);

  const cudaGraph_t owner = graph;
  new_graph();
  EXPECT_INVALID(add_free({}, device));
  EXPECT_OK(add_free({}, memory));
  instantiate();
  launch_and_wait(1);
  EXPECT_INVALID(cudaGraphLaunch(executable, stream));
  graph = owner;
  EXPECT_INVALID(add_free({allocation}, memory));

  EXPECT_GE(used(), bytes);
  EXPECT_OK(cudaDeviceGraphMemTrim(0));
  EXPECT_EQ(used(), left_by_other_tests);
}

}  // namespace
}  // namespace overlab::test
