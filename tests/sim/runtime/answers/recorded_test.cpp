// What the trace makes of edited graphs. Linked against the simulator and against CUDA itself.
#include "sim/runtime/answers/graphs.h"

#if CUDART_VERSION >= 12030

namespace overlab::test {
namespace {

TEST_F(Recorded, AnEdgeFromAKernelsStartDoesNotOrderItsWork) {
  const cudaGraphNode_t upload = add_copy(device, pinned);
  const cudaGraphNode_t first = add_kernel({upload});
  EXPECT_OK(add_edge(first, add_kernel(), {.from_port = cudaGraphKernelNodePortLaunchCompletion}));
  instantiate();
  launch_and_wait(1);
  const auto upload_row = static_cast<Id>(recorder().lock()->operations.size() - 3);
  EXPECT_EQ(last_operation().after, std::vector{upload_row});
}

TEST_F(Recorded, ANodesHandleMayBeWrittenOverItsDependency) {
  add_kernel();
  const cudaKernelNodeParams what = launch();
  EXPECT_OK(cudaGraphAddKernelNode(&node, graph, &node, 1, &what));
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(last_operation().after.size(), 1);
  EXPECT_EQ(pinned[0], 4);
}

TEST_F(Recorded, ANodeMayBeGivenItsOwnArguments) {
  cudaKernelNodeParams what{};
  EXPECT_OK(cudaGraphKernelNodeGetParams(add_kernel(), &what));
  what.gridDim = 2;
  EXPECT_OK(cudaGraphKernelNodeSetParams(node, &what));
  instantiate();
  launch_and_wait(1);
  EXPECT_EQ(last_operation().accesses.at(0).address, record::address_of(pinned));
}

TEST_F(Recorded, NodesAreFollowedHoweverTheyWereFound) {
  const auto set_count = [&](cudaGraphNode_t kernel, int count) {
    mix.n = count;
    const cudaKernelNodeParams what = launch();
    EXPECT_OK(cudaGraphKernelNodeSetParams(kernel, &what));
  };
  const auto count_at_launch = [&] {
    instantiate();
    launch_and_wait(1);
    return last_operation().amount;
  };
  const cudaGraph_t original = graph;
  add_kernel();
  EXPECT_OK(cudaGraphClone(&graph, original));
  std::size_t count = 1;
  EXPECT_OK(cudaGraphGetRootNodes(graph, &node, &count));
  set_count(node, 2);
  EXPECT_EQ(count_at_launch(), 2);

  cudaGraph_t child = nullptr;
  EXPECT_OK(cudaGraphChildGraphNodeGetGraph(add_child(original, {node}), &child));
  EXPECT_OK(cudaGraphGetRootNodes(child, &node, &count));
  set_count(node, 3);
  EXPECT_EQ(count_at_launch(), 3);

  cudaStreamCaptureStatus status{};
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
  set_count(add_kernel(), 4);
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_EQ(count_at_launch(), 4);
}

TEST_F(Recorded, AGraphsMemoryIsThereAgainAtEachLaunch) {
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaMallocAsync(reinterpret_cast<void**>(&device), bytes, stream));
  launch_mix({pinned, device, n}, stream);
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  instantiate();
  for (int round = 0; round < 2; ++round) {
    launch_and_wait(1);
    EXPECT_FALSE(last_operation().faults);
    EXPECT_OK(cudaFreeAsync(device, stream));
  }
}

}  // namespace
}  // namespace overlab::test

#endif
