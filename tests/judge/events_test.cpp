// The order that events and fences make beyond a plain record and wait, and reading their times.
#include <gtest/gtest.h>

#include "judge/summary.h"
#include "model/order.h"
#include "support/program_builder.h"

namespace overlab::events_test {
namespace {

using enum CallKind;
using test::summary;

constexpr std::uint64_t size = 4096;
constexpr std::uint64_t host = 1ULL << 32, data = 2ULL << 32, elsewhere = 3ULL << 32;
constexpr Id event = 0, other_event = 1;

class Events : public testing::Test, public test::ProgramBuilder {
 protected:
  Id stream_on(Id device) {
    const Id id = stream(StreamKind::non_blocking);
    trace.streams[id].device = device;
    return id;
  }

  void write(Id on) { copy(OperationKind::upload, on, data, host, size); }
  void read(Id on) { copy(OperationKind::download, on, host + size, data, size); }

  /// A kernel of the program's own.
  void touch(Id on) {
    launch(on, {.accesses = {{.address = data, .size = size, .kind = AccessKind::write}}});
  }

  void peer_copy(Id from, Id to) {
    const Id id = at(9).copy(OperationKind::device_copy, null_stream, elsewhere, elsewhere + size,
                             size, Memory::device, blocking_copy);
    trace.calls.back().name = name("cudaMemcpyPeer");
    trace.operations[id].source_device = from;
    trace.operations[id].target_device = to;
  }

  void ask_time(Outcome outcome, Id since = other_event) {
    Call& asked = call(event_query, none, event);
    asked.name = name("cudaEventElapsedTime");
    asked.other_event = since;
    asked.outcome = outcome;
  }

  /// The errors alone: what a fence costs is not at issue here.
  std::string errors() {
    Analysis analysis = analyze(trace);
    std::erase_if(analysis.findings,
                  [](const Finding& one) { return one.severity != Severity::error; });
    return summary(analysis);
  }

  Id a = stream_on(0);
  Id b = stream_on(0);
};

TEST_F(Events, APeerCopyFencesTheCurrentDeviceAndItsTwoEnds) {
  const Trace start = trace;
  for (Id device = 0; device < 4; ++device) {
    trace = start;
    at(1).launch(stream_on(device), work(data, data, size));
    peer_copy(1, 2);
    at(2).launch(stream_on(device), work(data, data, size));
    EXPECT_EQ(errors(), device == 3 ? "error race 2" : "") << device;
  }
}

TEST_F(Events, APeerCopyWithinOneDeviceFencesNothing) {
  write(a);
  peer_copy(0, 0);
  at(1).launch(b, work(data, data, size));
  EXPECT_EQ(errors(), "error race 1");
}

TEST_F(Events, ADevicesRecordCoversAllItsEarlierWorkAndNoOtherDevices) {
  write(a);
  call(device_record, none, event);
  call(stream_wait, b, event);
  at(1).call(event_sync, none, event);
  read(b);
  EXPECT_EQ(errors(), "");
  trace.calls[1].device = 1;
  EXPECT_EQ(errors(), "error race 1");
}

TEST_F(Events, ADevicesRecordHoldsNothingBack) {
  write(a);
  at(1).call(device_record, none, event);
  read(b);
  EXPECT_EQ(errors(), "error race 1");
}

TEST_F(Events, ADevicesWaitsHoldBackAllItsLaterWorkAndNoOtherDevices) {
  write(a);
  call(event_record, a, event);
  call(event_record, b, other_event);
  call(device_wait, none, event).device = 1;
  call(device_wait, none, other_event).device = 1;
  read(stream_on(1));
  EXPECT_EQ(errors(), "");
  at(1).launch(stream_on(2), work(data, elsewhere, size));
  EXPECT_EQ(errors(), "error race 1");
}

TEST_F(Events, ADevicesWaitCanBeEmpty) {
  at(1).call(device_wait, none, event);
  EXPECT_EQ(errors(), "error empty-wait 1");
}

TEST_F(Events, AWaitThatComesBeforeTheWorkItIsForIsToBlame) {
  at(1).call(stream_wait, b, event);
  at(2);
  read(b);
  at(3);
  write(a);
  call(event_record, a, event);
  EXPECT_EQ(errors(), "error race 3; error empty-wait 1");
}

TEST_F(Events, OnlyAKernelCanWaitFromInsideForTheEndOfAnother) {
  call(event_record, a, event);
  touch(a);
  call(dependency_record, a, event);
  at(1).call(stream_wait, b, event);
  const Trace waiting = trace;
  touch(b);
  EXPECT_EQ(errors(), "");
  trace = waiting;
  read(b);
  EXPECT_EQ(errors(), "error race 1");
  trace = waiting;
  launch(b, work(data, data, size));
  EXPECT_EQ(errors(), "error race 1");
}

TEST_F(Events, ASharedEventMayBeRecordedUnseenUnlessBothItsEndsAreTraced) {
  for (const CallKind end : {event_export, event_import}) {
    trace.calls.clear();
    call(end, none, event);
    at(1).call(event_sync, none, event);
    EXPECT_EQ(errors(), "");
  }
  call(event_export, none, event);
  EXPECT_EQ(errors(), "error empty-wait 1");
}

TEST_F(Events, ABatchIsOneStepOfItsStreamWithNoOrderInside) {
  write(a);
  at(1).copy(OperationKind::download, a, elsewhere, data, size);
  trace.calls.back().name = name("cudaMemcpyBatchAsync");
  Operation second = trace.operations.back();
  second.accesses[1].address += size;
  add(second);
  at(2).launch(a, work(elsewhere, data, 2 * size));
  EXPECT_EQ(errors(), "");
  trace.operations[2].accesses[0].address = elsewhere;
  EXPECT_EQ(errors(), "error race 1");
}

TEST_F(Events, ABatchSaysWhetherItsSourceIsFreeWhenItsCallReturns) {
  const Trace start = trace;
  for (const Memory memory : {Memory::pinned, Memory::pageable}) {
    for (const SourceOrder order :
         {SourceOrder::stream, SourceOrder::during_call, SourceOrder::any}) {
      trace = start;
      const Id upload = copy(OperationKind::upload, a, data, host, size, memory);
      trace.operations[upload].source_order = order;
      at(1).call(host_work);
      add({.kind = OperationKind::host_work,
           .accesses = {{.address = host, .size = size, .kind = AccessKind::write}}});
      EXPECT_EQ(errors(), order == SourceOrder::during_call ? "" : "error race 1");
    }
  }
}

/// As measured on an H100, behind a long kernel, for 4 KB and for 16 MB alike.
TEST_F(Events, ABatchHoldsTheHostByItsSourceOrderAndItsMemory) {
  const auto holds = [&](SourceOrder order) {
    std::vector<bool> held;
    for (const Memory memory : {Memory::pinned, Memory::pageable}) {
      for (const OperationKind kind : {OperationKind::upload, OperationKind::download}) {
        trace.operations[copy(kind, a, data, host, size, memory)].source_order = order;
        const auto graph = model::build_order(trace, trace.calls.size() - 1, trace.calls.size());
        held.push_back(graph.nodes.back().kind == model::NodeKind::resume);
      }
    }
    return held;
  };
  EXPECT_EQ(holds(SourceOrder::stream), (std::vector{false, false, true, false}));
  EXPECT_EQ(holds(SourceOrder::during_call), (std::vector{true, true, false, true}));
  EXPECT_EQ(holds(SourceOrder::any), (std::vector{false, false, false, false}));
}

TEST_F(Events, AnElapsedTimeThatIsNotReadyFailsUnlessItIsAskedForUntilItIsThere) {
  at(1).call(event_record, a, event);
  ask_time(Outcome::not_ready);
  at(2).call(stream_sync, a);
  EXPECT_EQ(errors(), "error cuda-error 1");
  const Trace failed = trace;
  ask_time(Outcome::ok);
  EXPECT_EQ(errors(), "");

  // Neither the time since another event, nor that of a later record, is the one that was missed.
  trace = failed;
  ask_time(Outcome::ok, other_event + 1);
  EXPECT_EQ(errors(), "error cuda-error 1");
  call(event_record, a, event);
  ask_time(Outcome::ok);
  EXPECT_EQ(errors(), "error cuda-error 1");
}

TEST_F(Events, AProgramThatIsStoppedWhileItAsksHasNotGivenUp) {
  write(a);
  call(event_record, a, event);
  ask_time(Outcome::not_ready);
  trace.program = ProgramEnd{.signal = 2};
  EXPECT_EQ(errors(), "error crash 0");
}

TEST_F(Events, AQueryThatIsNotReadyIsNoFailure) {
  call(event_record, a, event);
  call(event_query, none, event).outcome = Outcome::not_ready;
  EXPECT_EQ(errors(), "");
}

}  // namespace
}  // namespace overlab::events_test
