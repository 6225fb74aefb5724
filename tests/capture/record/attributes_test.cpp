// Events and priorities that are given by other means than a record or a stream's creation.
#include "capture/record/program.h"

namespace overlab::record {
namespace {

class LaunchAttributes : public Program {
 protected:
  Id launch_with(cudaLaunchAttribute attribute, cudaStream_t stream, int result = 0) {
    void* arguments[] = {&data_};
    const cudaLaunchConfig_t config{{1}, {1}, 0, stream, &attribute, 1};
    return call("cudaLaunchKernelExC", cudaLaunchKernelExC_v11060_params{&config, this, arguments},
                result);
  }

  static cudaLaunchAttribute programmatic(cudaEvent_t event, bool at_start) {
    cudaLaunchAttribute attribute{.id = cudaLaunchAttributeProgrammaticEvent};
    attribute.val.programmaticEvent = {event, 0, at_start ? 1 : 0};
    return attribute;
  }

  std::vector<CallKind> kinds_from(std::size_t first) {
    std::vector<CallKind> kinds;
    for (Id id = first; id < trace().calls.size(); ++id) kinds.push_back(row(id).kind);
    return kinds;
  }

  int priority_of(Id launched) { return trace().priority_of(operation(launched)); }

  char* data_ = device_memory();
  cudaStream_t stream_ = new_stream();
  cudaEvent_t event_ = new_event();
  std::size_t first_ = trace().calls.size();
};

using enum CallKind;

#if CUDA_VERSION >= 12030
TEST_F(LaunchAttributes, ALaunchCompletionEventIsRecordedBeforeItsKernel) {
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeLaunchCompletionEvent};
  attribute.val.launchCompletionEvent.event = event_;
  EXPECT_EQ(launch_with(attribute, stream_), first_ + 1);
  EXPECT_EQ(kinds_from(first_), (std::vector{event_record, submit}));
  const Call recorded = row(first_);
  EXPECT_EQ(recorded.event, row(wait(stream_, event_)).event);
  EXPECT_EQ(recorded.stream, recorder_.stream_id(stream_));
}
#endif

TEST_F(LaunchAttributes, AProgrammaticEventIsRecordedAfterItsKernelUnlessItComesAtTheStart) {
  launch_with(programmatic(event_, false), stream_);
  EXPECT_EQ(kinds_from(first_), (std::vector{submit, event_record}));
  launch_with(programmatic(event_, true), stream_);
  EXPECT_EQ(kinds_from(first_ + 2), (std::vector{event_record, submit, dependency_record}));
}

TEST_F(LaunchAttributes, ARefusedLaunchRecordsNothing) {
  launch_with(programmatic(event_, true), stream_, cudaErrorInvalidValue);
  EXPECT_EQ(kinds_from(first_), std::vector{submit});
}

TEST_F(LaunchAttributes, ACapturedLaunchsEventForksTheCapture) {
  cudaStream_t side = new_stream();
  call("cudaStreamBeginCapture", cudaStreamBeginCapture_v10000_params{stream_});
  launch_with(programmatic(event_, false), stream_);
  EXPECT_TRUE(row(wait(side, event_)).captured);
  EXPECT_TRUE(row(launch(data_, 1, side)).captured);
}

TEST_F(LaunchAttributes, APriorityHoldsForItsLaunchOrFromThenOnForItsStream) {
  const Id plain = launch(data_, 1, stream_);
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributePriority};
  attribute.val.priority = -99;
  EXPECT_EQ(priority_of(launch_with(attribute, stream_)), -5);
  EXPECT_EQ(priority_of(launch(data_, 1, stream_)), 0);

  attribute.val.priority = -2;
  call("cudaStreamSetAttribute",
       cudaStreamSetAttribute_v11000_params{stream_, attribute.id, &attribute.val});
  EXPECT_EQ(priority_of(launch(data_, 1, stream_)), -2);
  EXPECT_EQ(priority_of(plain), 0);
  attribute.val.priority = 0;
  EXPECT_EQ(priority_of(launch_with(attribute, stream_)), 0);

  cudaStream_t twin = new_stream();
  call("cudaStreamCopyAttributes", cudaStreamCopyAttributes_v11000_params{twin, stream_});
  EXPECT_EQ(priority_of(launch(data_, 1, twin)), -2);
}

using OtherEvents = Program;

TEST_F(OtherEvents, AContextRecordsAndWaitsForItsOwnDevice) {
  const struct {
    Handle context;
    cudaEvent_t event;
  } params{this, new_event()};
  const Call recorded = row(call("cuCtxRecordEvent", params));
  EXPECT_EQ(std::pair(recorded.kind, recorded.device), std::pair(device_record, context_device));
  EXPECT_TRUE(trace().limits.empty());

  const Call waited = row(call("cuGreenCtxWaitEvent", params));
  EXPECT_EQ(std::pair(waited.kind, waited.event), std::pair(device_wait, recorded.event));
  EXPECT_EQ(trace().limits.size(), 1U);
}

TEST_F(OtherEvents, BothEndsOfASharedEventBearItsHandlesDigest) {
  cudaIpcEventHandle_t handle{"first"};
  const Call exported =
      row(call("cudaIpcGetEventHandle", cudaIpcGetEventHandle_v4010_params{&handle, new_event()}));
  auto* opened = fresh<cudaEvent_t>();
  const auto open = [&](cudaIpcEventHandle_t from) {
    return row(call("cudaIpcOpenEventHandle", cudaIpcOpenEventHandle_v4010_params{&opened, from}));
  };
  EXPECT_NE(open({"second"}).size, exported.size);
  const Call imported = open(handle);
  EXPECT_EQ(std::pair(exported.kind, imported.kind), std::pair(event_export, event_import));
  EXPECT_EQ(imported.size, exported.size);
  EXPECT_EQ(imported.event, row(wait(nullptr, opened)).event);
}

#if CUDA_VERSION >= 12020
TEST_F(OtherEvents, AnEventNodeOfTheDriverApiRecords) {
  auto* graph = fresh<CUgraph>();
  auto* node = fresh<CUgraphNode>();
  auto* executable = fresh<CUgraphExec>();
  CUgraphNodeParams what{.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD};
  what.eventRecord.event = new_event();
  call("cuGraphCreate", cuGraphCreate_params{&graph});
  call("cuGraphAddNode", cuGraphAddNode_params{&node, graph, nullptr, 0, &what});
  call("cuGraphInstantiateWithFlags", cuGraphInstantiateWithFlags_params{&executable, graph});
  call("cuGraphLaunch", cuGraphLaunch_params{executable, nullptr});
  EXPECT_EQ(trace().calls.back().kind, event_record);
}
#endif

}  // namespace
}  // namespace overlab::record
