#include "capture/record/program.h"
#include "capture/record/timings.h"

namespace overlab::record {
namespace {

class GraphCalls : public Program {
 protected:
  using Edges = std::vector<std::vector<Id>>;

  void begin(cudaStream_t stream) {
    call("cudaStreamBeginCapture", cudaStreamBeginCapture_v10000_params{stream});
  }

  cudaGraph_t end(cudaStream_t stream) {
    auto* graph = fresh<cudaGraph_t>();
    call("cudaStreamEndCapture", cudaStreamEndCapture_v10000_params{stream, &graph});
    return graph;
  }

  cudaGraph_t new_graph() {
    auto* graph = fresh<cudaGraph_t>();
    call("cudaGraphCreate", cudaGraphCreate_v10000_params{&graph});
    return graph;
  }

  cudaGraphNode_t add_fill(cudaGraph_t graph, std::size_t size,
                           std::vector<cudaGraphNode_t> after = {}) {
    auto* node = fresh<cudaGraphNode_t>();
    const cudaMemsetParams fill{device_, 0, 0, 1, size, 1};
    const cudaGraphAddMemsetNode_v10000_params params{&node, graph, after.data(), after.size(),
                                                      &fill};
    recorder_.enter("cudaGraphAddMemsetNode", &params);
    recorder_.state().exit(0, {}, {{node, 1000 + size}});
    return node;
  }

  cudaGraphExec_t instantiate(cudaGraph_t graph) {
    auto* executable = fresh<cudaGraphExec_t>();
    call("cudaGraphInstantiate_v12000", cudaGraphInstantiate_v12000_params{&executable, graph});
    return executable;
  }

  Id run(cudaGraphExec_t executable) {
    return call("cudaGraphLaunch", cudaGraphLaunch_v10000_params{executable, stream_});
  }

  std::vector<std::uint64_t> amounts(Id id) {
    std::vector<std::uint64_t> all;
    for (Id index = 0; index < row(id).operation_count; ++index) {
      all.push_back(operation(id, index).amount);
    }
    return all;
  }

  Edges edges(Id id) {
    Edges all;
    for (Id index = 0; index < row(id).operation_count; ++index) {
      for (Id& earlier : all.emplace_back(operation(id, index).after)) {
        earlier -= row(id).first_operation;
      }
    }
    return all;
  }

  char* device_ = device_memory();
  cudaStream_t stream_ = new_stream();
};

using Amounts = std::vector<std::uint64_t>;

TEST_F(GraphCalls, ACaptureForksAndJoinsThroughEvents) {
  cudaStream_t side = new_stream();
  cudaEvent_t event = new_event();
  const auto attachment = std::make_shared<int>();
  begin(stream_);
  const Call captured = row(launch(device_, 1, stream_));
  record(event, stream_);
  EXPECT_TRUE(row(wait(side, event)).captured);
  launch(device_, 2, stream_);
  launch(device_, 3, side, attachment);
  record(event, side);
  wait(stream_, event);
  launch(device_, 4, stream_);
  cudaGraphExec_t executable = instantiate(end(stream_));
  EXPECT_TRUE(captured.captured && captured.kind == CallKind::other);
  EXPECT_TRUE(trace().operations.empty() && submissions_.empty());

  run(executable);
  const Id second = run(executable);
  EXPECT_EQ(edges(second), (Edges{{}, {0}, {0}, {1, 2}}));
  EXPECT_EQ(operation(second).site, captured.site);
  EXPECT_EQ(operation(second, 2).stream, recorder_.stream_id(stream_));
  EXPECT_EQ(recorder_.take_attachment(row(second).first_operation + 2), attachment);
  EXPECT_FALSE(row(launch(device_, 1, side)).captured);
}

TEST_F(GraphCalls, WorkOnAnotherStreamEscapes) {
  cudaStream_t other = new_stream();
  begin(stream_);
  EXPECT_TRUE(row(launch(device_, 1, other)).escaped_capture);
  EXPECT_EQ(row(run(instantiate(end(stream_)))).operation_count, 0U);
  EXPECT_FALSE(row(launch(device_, 1, other)).escaped_capture);
}

TEST_F(GraphCalls, LaterEdgesEmptyNodesAndChildrenKeepTheirOrder) {
  cudaGraph_t child = new_graph();
  add_fill(child, 30);
  add_fill(child, 31);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t last = add_fill(graph, 40);
  cudaGraphNode_t first = add_fill(graph, 10);
  auto *empty = fresh<cudaGraphNode_t>(), *inner = fresh<cudaGraphNode_t>();
  call("cudaGraphAddEmptyNode", cudaGraphAddEmptyNode_v10000_params{&empty, graph, &first, 1});
  call("cudaGraphAddChildGraphNode",
       cudaGraphAddChildGraphNode_v10000_params{&inner, graph, &empty, 1, child});
  // As CUDA 12.0 declares it, with no edge data.
  call("cudaGraphAddDependencies_v10000", cuGraphAddDependencies_params{graph, &inner, &last, 1});

  const Id launched = run(instantiate(graph));
  EXPECT_EQ(amounts(launched), (Amounts{10, 30, 31, 40}));
  EXPECT_EQ(edges(launched), (Edges{{}, {0}, {0}, {1, 2}}));
}

TEST_F(GraphCalls, AnExecutableGraphChangesOnlyByItsOwnUpdates) {
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first = add_fill(graph, 1);
  cudaGraphNode_t second = add_fill(graph, 2, {first});
  cudaGraphExec_t executable = instantiate(graph);
  cudaMemsetParams fill{device_, 0, 0, 1, 5, 1};
  call("cudaGraphMemsetNodeSetParams", cudaGraphMemsetNodeSetParams_v10000_params{first, &fill});
  EXPECT_EQ(amounts(run(executable)), (Amounts{1, 2}));

  fill.width = 6;
  call("cudaGraphExecMemsetNodeSetParams",
       cudaGraphExecMemsetNodeSetParams_v10020_params{executable, second, &fill});
  EXPECT_EQ(amounts(run(executable)), (Amounts{1, 6}));
  call("cudaGraphExecUpdate", cudaGraphExecUpdate_v10020_params{executable, graph});
  EXPECT_EQ(amounts(run(executable)), (Amounts{5, 2}));
  call("cudaGraphNodeSetEnabled", cudaGraphNodeSetEnabled_v11060_params{executable, first, 0});
  call("cudaGraphDestroy", cudaGraphDestroy_v10000_params{graph});
  EXPECT_EQ(amounts(run(executable)), (Amounts{2}));
}

TEST_F(GraphCalls, EventNodesBecomeCallsAroundTheLaunch) {
  cudaEvent_t before = new_event(), after = new_event();
  begin(stream_);
  call("cudaStreamWaitEvent",
       cudaStreamWaitEvent_v3020_params{stream_, before, cudaEventWaitExternal});
  launch(device_, 1, stream_);
  call("cudaEventRecordWithFlags",
       cudaEventRecordWithFlags_v11010_params{after, stream_, cudaEventRecordExternal});
  const Id launched = run(instantiate(end(stream_)));
  EXPECT_EQ(row(launched - 1).kind, CallKind::stream_wait);
  EXPECT_EQ(row(launched + 1).kind, CallKind::event_record);
  EXPECT_EQ(row(launched + 1).event, 1U);
}

TEST_F(GraphCalls, RecordsFindTheirOperationsInAnyOrder) {
  using Kind = Timing::Kind;
  Timings timings(recorder_.state());
  cudaGraph_t graph = new_graph();
  add_fill(graph, 1);
  add_fill(graph, 2);
  const cudaGraphLaunch_v10000_params params{instantiate(graph), stream_};
  recorder_.enter("cudaGraphLaunch", &params);
  const auto launched = recorder_.state().exit(0, {}, {});
  timings.expect(7, launched, "");
  const Id kernel = launch(device_, 1, stream_);
  timings.expect(8, {kernel}, "_Z4fillPc");

  timings.apply({{Kind::kernel, 8, 0, 0, "_Z5delayv", 1, 2},
                 {Kind::kernel, 8, 0, 0, "_Z4fillPc", 50, 60},
                 {Kind::copy, 9, 0, 4, "", 70, 75},
                 {Kind::copy, 9, 0, 4, "", 76, 80},
                 {Kind::kernel, 7, 1002, 0, "memset8", 10, 20},
                 {Kind::memset, 7, 555, 1, "", 30, 40}});
  EXPECT_EQ(operation(kernel).start, 50);
  EXPECT_EQ(operation(launched.call, 0).start, 30);
  EXPECT_EQ(operation(launched.call, 1).start, 10);

  const Id late = copy(device_, pinned_memory(), 8, stream_);
  timings.expect(9, {late}, "");
  timings.apply({});
  EXPECT_EQ(std::pair(operation(late).start, operation(late).end), std::pair(70L, 80L));
}

}  // namespace
}  // namespace overlab::record
