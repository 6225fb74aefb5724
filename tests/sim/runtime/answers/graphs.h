#pragma once

#include <algorithm>
#include <string>

#include "sim/runtime/answers/fixture.h"
#include "sim/runtime/toolkit.h"

#define DURING(call) during_capture([&] { return call; })

namespace overlab::test {

/// Ways to capture and build graphs. Nodes are added to `graph`, which starts empty.
class Graphs : public OnDevice {
 protected:
  using Nodes = std::vector<cudaGraphNode_t>;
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

  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped()) new_graph();
  }

  cudaGraph_t new_graph() {
    EXPECT_OK(cudaGraphCreate(&graph, 0));
    return graph;
  }

  void instantiate(unsigned long long flags = 0) {
    EXPECT_OK(cudaGraphInstantiate(&executable, graph, flags));
  }

  void join() {
    EXPECT_OK(cudaEventRecord(event, other));
    EXPECT_OK(cudaStreamWaitEvent(stream, event));
  }

  /// A launch of `mix`, with whatever that holds when a call takes it.
  cudaKernelNodeParams launch() {
    return {const_cast<void*>(mix_stub()), 4, 256, 0, arguments, nullptr};
  }

  /// A kernel that turns pinned[0] from x into 3x + salt.
  cudaGraphNode_t add_kernel(const Nodes& after = {}, unsigned salt = 1) {
    mix = {pinned, pinned, 1, salt};
    const cudaKernelNodeParams what = launch();
    EXPECT_OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &what));
    return node;
  }

  cudaGraphNode_t add_empty(const Nodes& after = {}) {
    EXPECT_OK(cudaGraphAddEmptyNode(&node, graph, after.data(), after.size()));
    return node;
  }

  cudaGraphNode_t add_copy(void* to, const void* from, const Nodes& after = {},
                           cudaMemcpyKind kind = cudaMemcpyDefault) {
    EXPECT_OK(
        cudaGraphAddMemcpyNode1D(&node, graph, after.data(), after.size(), to, from, 64, kind));
    return node;
  }

  cudaGraphNode_t add_child(cudaGraph_t child, const Nodes& after = {}) {
    EXPECT_OK(cudaGraphAddChildGraphNode(&node, graph, after.data(), after.size(), child));
    return node;
  }

  static Nodes nodes_of(cudaGraph_t of) {
    Nodes nodes(16);
    std::size_t count = nodes.size();
    EXPECT_OK(cudaGraphGetNodes(of, nodes.data(), &count));
    nodes.resize(count);
    return nodes;
  }

#if CUDART_VERSION >= 12030
  /// A letter for each node's type, and the numbers of the nodes that it follows: "K C0 E01". An
  /// edge is marked ^ if it leaves as a kernel begins, and ! if it is programmatic.
  std::string shape() const {
    const Nodes nodes = nodes_of(graph);
    std::string text;
    for (cudaGraphNode_t one : nodes) {
      cudaGraphNodeType type{};
      cudaGraphNode_t before[8];
      cudaGraphEdgeData data[8];
      std::size_t count = std::size(before);
      EXPECT_OK(cudaGraphNodeGetType(one, &type));
      EXPECT_OK(NEWEST(cudaGraphNodeGetDependencies, _v2)(one, before, data, &count));
      if (!text.empty()) text += ' ';
      text += "KCSHGEWR??AF"[type];
      for (std::size_t i = 0; i < count; ++i) {
        text += std::to_string(std::ranges::find(nodes, before[i]) - nodes.begin());
        if (data[i].from_port == cudaGraphKernelNodePortLaunchCompletion) text += '^';
        if (data[i].type == cudaGraphDependencyTypeProgrammatic) text += '!';
      }
    }
    return text;
  }

  cudaError_t add_edge(cudaGraphNode_t from, cudaGraphNode_t to, cudaGraphEdgeData data = {}) {
    return NEWEST(cudaGraphAddDependencies, _v2)(graph, &from, &to, &data, 1);
  }

  cudaError_t remove_edge(cudaGraphNode_t from, cudaGraphNode_t to) {
    return NEWEST(cudaGraphRemoveDependencies, _v2)(graph, &from, &to, nullptr, 1);
  }
#endif

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaGraphNode_t node = nullptr;  ///< the last that was added
  Mix mix;
  void* arguments[1] = {&mix};
};

/// The same, with every call in the trace.
class Recorded : public Graphs {
 protected:
  void SetUp() override {
    if (open_device()) recorder();
    Graphs::SetUp();
  }

  static Operation last_operation() { return recorder().lock()->operations.back(); }
};

}  // namespace overlab::test
