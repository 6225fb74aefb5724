#include "capture/exact/join.h"

#include <gtest/gtest.h>

#include "judge/analysis.h"
#include "support/program_builder.h"
#include "support/text.h"

namespace overlab::exact {
namespace {

/// One run of a program. Each operation of a timed one lasts as many nanoseconds as it has bytes.
struct OneRun : test::ProgramBuilder {
  explicit OneRun(bool exact) {
    trace.origin = Origin::gpu;
    trace.exact = exact;
    trace.program.emplace();
  }

  Id download(int line, std::uint64_t size) {
    const Id id = at(line).copy(OperationKind::download, null_stream, 1 << 20, 1 << 30, size);
    Operation& operation = trace.operations[id];
    operation.timed = !trace.exact;
    operation.start = trace.calls.back().end;
    operation.end = operation.start + (trace.exact ? 0 : static_cast<Nanos>(size));
    return id;
  }

  void poll(bool had_to_wait) {
    if (had_to_wait) at(5).call(CallKind::stream_query, null_stream).outcome = Outcome::not_ready;
    at(5).call(CallKind::stream_query, null_stream);
  }

  void read_on_host() {
    at(9).call(CallKind::host_work);
    add({.kind = OperationKind::host_work,
         .provenance = Provenance::measured,
         .accesses = {{.address = 1 << 20, .size = 1, .memory = Memory::pinned}}});
  }
};

void expect_own_times(const Trace& trace) {
  for (const Operation& operation : trace.operations) {
    if (operation.kind != OperationKind::download) continue;
    EXPECT_TRUE(operation.timed);
    EXPECT_EQ(operation.end - operation.start, static_cast<Nanos>(operation.amount));
  }
}

TEST(TwoRuns, PollsAndTheHostsAccessesAreNoDifference) {
  OneRun exact(true);
  OneRun timed(false);
  for (const int turn : {0, 1, 2}) {
    for (OneRun* run : {&exact, &timed}) run->download(1, 100 + turn);
    exact.read_on_host();
    exact.poll(turn != 1);
    timed.poll(turn != 0);
  }
  timed.trace.calls[0].lazy_load = true;
  timed.trace.ranges = {{"second", 2, 5}};
  add_times(exact.trace, timed.trace);

  expect_own_times(exact.trace);
  EXPECT_TRUE(exact.trace.limits.empty());
  EXPECT_TRUE(exact.trace.calls[0].lazy_load);
  EXPECT_TRUE(std::ranges::is_sorted(exact.trace.calls, {}, &Call::start));
  EXPECT_EQ(exact.trace.calls.back().start, timed.trace.calls.back().start);
  EXPECT_EQ(exact.trace.ranges.at(0).first_call, 4U);
  EXPECT_EQ(exact.trace.ranges.at(0).end_call, 7U);
}

TEST(TwoRuns, ThreadsMayTakeOtherTurnsAndNumbers) {
  OneRun exact(true);
  OneRun timed(false);
  for (const Id worker : {0, 1, 0, 1}) exact.on_thread(worker), exact.download(1, 100 + worker);
  for (const Id worker : {1, 1, 0, 0}) timed.on_thread(1 - worker), timed.download(1, 100 + worker);
  add_times(exact.trace, timed.trace);
  expect_own_times(exact.trace);
  EXPECT_TRUE(exact.trace.limits.empty());
}

TEST(TwoRuns, CallsThatOnlyOneMadeAreNamedAndGetNoTimes) {
  OneRun exact(true);
  OneRun timed(false);
  for (OneRun* run : {&exact, &timed}) run->download(1, 100);
  const Id extra = exact.download(2, 200);
  timed.download(3, 300);
  timed.download(3, 300);
  for (OneRun* run : {&exact, &timed}) run->download(4, 400);
  add_times(exact.trace, timed.trace);

  EXPECT_FALSE(exact.trace.operations[extra].timed);
  EXPECT_EQ(exact.trace.operations.back().end, timed.trace.operations.back().end);
  ASSERT_EQ(exact.trace.limits.size(), 2U);
  EXPECT_HAS(exact.trace.limits[0], "1 call, such as cudaCallAsync at main.cu:2");
  EXPECT_HAS(exact.trace.limits[1], "2 calls more, such as cudaCallAsync at main.cu:3");
}

TEST(TwoRuns, AHostFunctionThatWasEarlyInTheTimedRunExcusesNothing) {
  OneRun exact(true);
  OneRun timed(false);
  for (OneRun* run : {&exact, &timed}) {
    run->download(1, 100);
    run->at(2).call(CallKind::submit, OneRun::null_stream);
    const Nanos start = run == &exact ? millisecond : 6 * microsecond;
    run->add({.kind = OperationKind::host_function, .timed = true, .start = start, .end = start});
  }
  exact.read_on_host();
  add_times(exact.trace, timed.trace);
  const std::vector<Finding> findings = analyze(exact.trace).findings;
  EXPECT_EQ(std::ranges::count(findings, Code::race, &Finding::code), 1);
}

TEST(TwoRuns, AFailureOfOnlyOneIsNotTheProgramsOwn) {
  OneRun exact(true);
  OneRun timed(false);
  EXPECT_HAS(why_runs_differ(exact.trace, timed.trace), "no CUDA call");
  for (OneRun* run : {&exact, &timed}) run->download(1, 100);
  EXPECT_EQ(why_runs_differ(exact.trace, timed.trace), "");

  exact.trace.calls[0].outcome = Outcome::failed;
  exact.trace.calls[0].error = exact.name("cudaErrorMemoryAllocation");
  EXPECT_HAS(why_runs_differ(exact.trace, timed.trace), "cudaErrorMemoryAllocation");
  exact.trace.program->signal = 11;
  EXPECT_HAS(why_runs_differ(exact.trace, timed.trace), "signal 11");
}

}  // namespace
}  // namespace overlab::exact
