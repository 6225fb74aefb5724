// The facts about what the host does while the device works, and about timing with events.
#include <gtest/gtest.h>

#include "judge/analysis.h"
#include "support/program_builder.h"

namespace overlab::host_facts_test {
namespace {

using enum OperationKind;
using CallKind::device_sync, CallKind::event_query, CallKind::event_record;
using CallKind::stream_query, CallKind::stream_sync, CallKind::submit;

constexpr std::uint64_t size = 4 << 20;
constexpr std::uint64_t input = 1ULL << 32, output = 2ULL << 32, values = 3ULL << 32;
constexpr Id start = 0, stop = 1;

/// A lab of one upload, one kernel and one download, written a round at a time.
class OneChain : public testing::Test, public test::ProgramBuilder {
 protected:
  OneChain() {
    const Operation step = work(0, 0, size);
    trace.lab = LabRun{.jobs = {{.full = true, .plan = {{kernel, "work", step.amount, 1000}}}}};
  }

  Id send() { return copy(upload, s, values, input, size); }
  Id compute() { return launch(s, work(values, values, size)); }
  Id fetch() { return copy(download, s, output, values, size); }

  void submit_all() {
    send();
    compute();
    fetch();
  }

  void steps(int count) {
    for (int step = 0; step < count; ++step) {
      call(CallKind::host_work);
      add({.kind = host_work, .provenance = Provenance::declared});
    }
  }

  void ask_in_vain(std::uint32_t repeats = 1) {
    Call& query = call(stream_query, s);
    query.outcome = Outcome::not_ready;
    query.repeats = repeats;
  }

  void consume() {
    call(CallKind::host_work);
    add({.kind = host_work,
         .provenance = Provenance::declared,
         .accesses = {{output, size},
                      {.address = output, .size = size, .kind = AccessKind::write}}});
  }

  void read_time(Outcome outcome = Outcome::ok) {
    Call& read = call(event_query, none, stop);
    read.name = name("cudaEventElapsedTime");
    read.outcome = outcome;
  }

  Phase& end_round(PhaseKind kind = PhaseKind::timed) {
    std::vector<Phase>& phases = trace.lab->phases;
    return phases.emplace_back(Phase{.kind = kind,
                                     .first_call = phases.empty() ? 0 : phases.back().end_call,
                                     .end_call = static_cast<Id>(trace.calls.size()),
                                     .finished = true,
                                     .buffers = {{"output", output, size, true}}});
  }

  /// A kernel of 2 ms between two events, which the device reaches `lag` before it starts.
  void timed_round(double reported_ms, Nanos lag = 0) {
    const Nanos begin = static_cast<Nanos>(trace.lab->phases.size() + 1) * 100 * millisecond;
    const auto place = [&](Id id, Nanos from, Nanos to) {
      trace.operations[id].timed = true;
      trace.operations[id].start = begin + from;
      trace.operations[id].end = begin + to;
    };
    place(send(), -millisecond, 0);
    call(event_record, s, start);
    place(compute(), lag, lag + 2 * millisecond);
    call(event_record, s, stop);
    place(fetch(), lag + 2 * millisecond, lag + 3 * millisecond);
    call(stream_sync, s).end = begin + lag + 3 * millisecond;
    read_time();
    end_round().reports["work"] = reported_ms;
  }

  Fact fact(const std::string& name) {
    return analyze(trace, {.measured_overlap = 0}, {name}).facts.at(name);
  }
  int line_of(const std::string& name) { return trace.frame(fact(name).site)->line; }

  const Id s = stream();
};

TEST_F(OneChain, AJobThatShouldFailMustMakeACallFail) {
  submit_all();
  call(device_sync);
  end_round();
  trace.lab->jobs.push_back({.may_fail = true});
  call(submit, s);
  end_round(PhaseKind::plain).job = 1;
  EXPECT_EQ(fact("avoided_failures").value, 1);
  trace.calls.back().outcome = Outcome::failed;
  EXPECT_EQ(fact("avoided_failures").value, 0);
}

TEST_F(OneChain, AWrongReturnValueIsNotDescribedAsAnElement) {
  submit_all();
  call(device_sync);
  trace.lab->jobs[0].label = "n = 3";
  end_round().wrong = WrongValue{.expected = "an error", .actual = "0"};
  EXPECT_EQ(analyze(trace).findings.at(0).message,
            "run returned 0, and should return an error, for n = 3");
}

TEST_F(OneChain, WorkingBetweenQueriesCoversTheKernel) {
  submit_all();
  for (int turn = 0; turn < 5; ++turn) {
    ask_in_vain();
    steps(3);
  }
  call(stream_query, s);
  call(device_sync);
  end_round();
  EXPECT_EQ(fact("kernels_worked_through").value, 1);
  EXPECT_EQ(fact("host_work_without_asking").value, 3);
}

TEST_F(OneChain, SpinningIsNotWorking) {
  submit_all();
  steps(1);
  at(7).call(stream_query, s);
  end_round();
  EXPECT_EQ(fact("kernels_worked_through").value, 1);

  submit_all();
  steps(1);
  ask_in_vain(500);
  at(8).call(stream_query, s);
  end_round(PhaseKind::delayed);
  EXPECT_EQ(fact("kernels_worked_through").value, 0);
  EXPECT_EQ(line_of("kernels_worked_through"), 8);
}

TEST_F(OneChain, AnAnswerThatIsIgnoredDoesNotEndARunOfSteps) {
  submit_all();
  for (int turn = 0; turn < 10; ++turn) {
    call(stream_query, s);
    steps(1);
  }
  end_round();
  EXPECT_EQ(fact("host_work_without_asking").value, 10);
}

TEST_F(OneChain, AHostFunctionMayAnnounceWorkToAThreadThatDidNotWait) {
  submit_all();
  launch(s, {.kind = host_function});
  call(device_sync);
  on_thread(1).at(5);
  consume();
  end_round();
  EXPECT_EQ(fact("unannounced_host_work").value, 0);
  trace.calls.back().thread = 0;
  EXPECT_EQ(line_of("unannounced_host_work"), 5);
}

TEST_F(OneChain, AnotherThreadsWaitAnnouncesNothing) {
  submit_all();
  call(device_sync);
  on_thread(1);
  consume();
  end_round();
  EXPECT_EQ(fact("unannounced_host_work").value, 1);
}

TEST_F(OneChain, EventsThatEncloseACopyDoNotTimeTheKernel) {
  call(event_record, s, start);
  send();
  at(4);
  compute();
  at(5).call(event_record, s, stop);
  fetch();
  call(device_sync);
  read_time();
  end_round();
  EXPECT_EQ(fact("timed_launches:work").value, 0);
  EXPECT_EQ(line_of("timed_launches:work"), 4);
}

TEST_F(OneChain, OnlyAReadThatIsNeverRepeatedIsEarly) {
  call(event_record, s, stop);
  read_time(Outcome::not_ready);
  read_time();
  end_round();
  EXPECT_EQ(fact("early_time_reads").value, 0);
  read_time(Outcome::not_ready);
  end_round(PhaseKind::delayed);
  EXPECT_EQ(fact("early_time_reads").value, 1);
}

TEST_F(OneChain, AReportedTimeIsJudgedByItsBestRound) {
  timed_round(6);
  EXPECT_EQ(fact("timed_launches:work").value, 1);
  EXPECT_NEAR(fact("reported_time:work").value, 3, 1e-9);
  timed_round(1);
  EXPECT_NEAR(fact("reported_time:work").value, 0.5, 1e-9);
  timed_round(2.01);
  EXPECT_EQ(fact("reported_time:work").value, 1);
}

TEST_F(OneChain, TimeThatABusyDeviceAddsBetweenEventsIsAllowed) {
  timed_round(9, 7 * millisecond);
  EXPECT_EQ(fact("reported_time:work").value, 1);
  EXPECT_EQ(analyze(trace).metrics.reports.at("work"), 9);
  trace.lab->phases.back().reports.clear();
  EXPECT_EQ(fact("reported_time:work").value, 0);
}

}  // namespace
}  // namespace overlab::host_facts_test
