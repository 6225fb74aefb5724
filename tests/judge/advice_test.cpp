// Advice on what real GPUs and libraries do, in traces that are built with their times.
#include <gtest/gtest.h>

#include "judge/summary.h"
#include "support/program_builder.h"

namespace overlab::advice_test {
namespace {

using enum OperationKind;
using test::summary;

constexpr std::uint64_t size = 4 << 20;
constexpr std::uint64_t host = 1ULL << 32, device = 2ULL << 32;

class Advice : public testing::Test, public test::ProgramBuilder {
 protected:
  Advice() { trace.origin = Origin::gpu; }

  /// Runs an operation as soon as its call is made and all the work before it is done.
  void run_in_turn(Id id, Nanos duration) {
    Operation& operation = trace.operations[id];
    operation.timed = true;
    operation.start = std::max(busy_until_, trace.calls[operation.call].start);
    busy_until_ = operation.end = operation.start + duration;
  }

  /// The last call lasts this much longer.
  void hold_host(Nanos time) {
    trace.calls.back().end += time;
    pause(time);
  }

  void wait_for_work() { hold_host(std::max<Nanos>(busy_until_ - trace.calls.back().end, 0)); }

  /// Four chunks, depth-first on four streams, of which nothing overlaps.
  void pipeline(Nanos copying, Nanos computing) {
    for (std::uint64_t offset = 0; offset < 4 * size; offset += size) {
      const Id s = stream();
      run_in_turn(at(1).copy(upload, s, device + offset, host + offset, size), copying);
      run_in_turn(at(2).launch(s, work(device + offset, device + offset, size)), computing);
      run_in_turn(at(3).copy(download, s, host + offset, device + offset, size), copying);
    }
  }

  Finding only_finding() {
    const std::vector<Finding> findings = analyze(trace).findings;
    EXPECT_EQ(findings.size(), 1U) << summary(analyze(trace));
    return findings.empty() ? Finding() : findings.front();
  }

  Nanos busy_until_ = 0;
};

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST_F(Advice, OneCopyEngineWantsBreadthFirstOrder) {
  trace.devices[0].copy_engines = 1;
  pipeline(millisecond, millisecond);
  EXPECT_EQ(summary(analyze(trace)), "warning no-overlap 3");
  EXPECT_HOLDS(only_finding().message, "one copy engine");
  EXPECT_HOLDS(only_finding().help, "breadth-first");
}

TEST_F(Advice, KernelsCanBeTooShortToMatter) {
  pipeline(millisecond, 10 * microsecond);
  EXPECT_EQ(only_finding().severity, Severity::note);
  EXPECT_HOLDS(only_finding().message, "too short to matter");
}

TEST_F(Advice, DownloadsCanBeSubmittedTooLate) {
  const std::vector<Id> streams = {stream(), stream(), stream(), stream()};
  for (const OperationKind kind : {upload, download}) {
    at(kind == upload ? 1 : 2);
    for (const Id s : streams) {
      const auto [to, from] = kind == upload ? std::pair(device, host) : std::pair(host, device);
      run_in_turn(copy(kind, s, to + s * size, from + s * size, size), 80 * microsecond);
      pause(70 * microsecond);
    }
  }
  EXPECT_EQ(only_finding().line, 2);
  EXPECT_HOLDS(only_finding().message, "only as the uploads end");
}

TEST_F(Advice, OperationsCanBeShorterThanTheirCalls) {
  for (int lap = 0; lap < 20; ++lap) {
    const Id s = stream();
    run_in_turn(at(1).copy(upload, s, device + 64 * lap, host + 64 * lap, 64), 2 * microsecond);
    run_in_turn(at(2).launch(s, work(device + 64 * lap, device + 64 * lap, 64)), 2 * microsecond);
    pause(5 * microsecond);
  }
  EXPECT_HOLDS(only_finding().message, "too short to overlap");
}

TEST_F(Advice, LazyLoadingDoesNotHideTheNullStream) {
  Operation beside = work(3 * device, 3 * device, size);
  beside.narrow = true;
  run_in_turn(at(9).launch(stream(StreamKind::non_blocking), beside), 4 * millisecond);
  for (std::uint64_t offset = 0; offset < 4 * size; offset += size) {
    run_in_turn(at(1).copy(upload, stream(), device + offset, host + offset, size), millisecond);
    run_in_turn(at(2).launch(null_stream, work(device + offset, device + offset, size)),
                millisecond);
    trace.calls.back().lazy_load = offset == 0;
  }
  EXPECT_HOLDS(summary(analyze(trace)), "default-stream 2");
  EXPECT_HOLDS(summary(analyze(trace)), "implicit-sync 2");
}

TEST_F(Advice, SlowCopiesDoNotMakeANeedlessWaitMilder) {
  const Nanos copying = 10 * millisecond;
  for (std::uint64_t offset = 0; offset < 4 * size; offset += size) {
    const Id s = stream();
    run_in_turn(at(1).copy(upload, s, device + offset, host + offset, size, Memory::pageable),
                copying);
    wait_for_work();
    run_in_turn(at(2).launch(s, work(device + offset, device + offset, size)), millisecond / 10);
    at(3).call(CallKind::device_sync);
    wait_for_work();
  }
  EXPECT_HOLDS(summary(analyze(trace)), "error early-sync 3");
}

TEST_F(Advice, PagesThatFaultWantAPrefetch) {
  run_in_turn(at(7).launch(stream(), work(device, device, size)), 10 * millisecond);
  for (Nanos start = millisecond; start < 9 * millisecond; start += 2 * millisecond) {
    trace.migrations.push_back(
        {.to_device = true, .bytes = size / 4, .start = start, .end = start + millisecond});
  }
  const Analysis analysis = analyze(trace);
  EXPECT_EQ(summary(analysis), "warning page-migration 7");
  EXPECT_EQ(only_finding().cost_ms, 4);
  EXPECT_HOLDS(only_finding().help, "cudaMemPrefetchAsync");
  EXPECT_EQ(analysis.metrics.migrated_bytes, size);
  EXPECT_EQ(analysis.metrics.overlapped_ms, 0);
  for (Migration& migration : trace.migrations) migration.prefetched = true;
  EXPECT_TRUE(analyze(trace).findings.empty());
}

TEST_F(Advice, ALibrarysOwnCopyIsNotTheUsersToPin) {
  for (std::uint64_t offset = 0; offset < 4 * size; offset += size) {
    const Id s = stream();
    run_in_turn(at(1).copy(upload, s, device + offset, host + offset, size), millisecond);
    at(2);
    trace.sites.back().library = "cublasDnrm2";
    run_in_turn(launch(s, work(device + offset, device + offset, size)), millisecond);
    run_in_turn(copy(download, s, 3 * device + offset, device + offset, 8, Memory::pageable),
                microsecond);
    wait_for_work();
  }
  const Finding finding = only_finding();
  EXPECT_EQ(summary(analyze(trace)), "warning implicit-sync 2");
  EXPECT_HOLDS(finding.message, "cublasDnrm2");
  EXPECT_HOLDS(finding.help, "cublasSetPointerMode");
}

TEST_F(Advice, ADriverCallThatFailsDuringExitIsNobodysMistake) {
  run_in_turn(at(1).launch(stream(), work(device, device, size)), millisecond);
  Call& release = at(2).call(CallKind::other);
  release.name = name("cuDevicePrimaryCtxRelease");
  release.outcome = Outcome::failed;
  release.error = name("cudaErrorContextIsDestroyed");
  EXPECT_EQ(summary(analyze(trace)), "error cuda-error 2");
  trace.calls.back().site = none;
  EXPECT_TRUE(analyze(trace).findings.empty());
}

TEST_F(Advice, AStallHasItsCostThoughTheDeviceWouldGainNothing) {
  trace.has_addresses = false;
  const Id s = stream();
  for (int step = 0; step < 5; ++step) {
    run_in_turn(at(1).launch(s, work(device, device, size)), 10 * millisecond);
    run_in_turn(at(2).copy(download, s, host, device, 4, Memory::pageable), microsecond);
    wait_for_work();
  }
  EXPECT_EQ(summary(analyze(trace)), "warning pageable-copy 2");
  EXPECT_NEAR(only_finding().cost_ms.value_or(0), 40, 0.1);
}

TEST_F(Advice, AFewMicrosecondsAreNoWarning) {
  const Id s = stream();
  run_in_turn(at(1).copy(upload, s, device, host, 16, Memory::pageable), microsecond);
  run_in_turn(at(2).launch(s, work(device, device, size)), 20 * microsecond);
  EXPECT_EQ(only_finding().severity, Severity::note);
}

TEST_F(Advice, AnEventThatOrdersNothingIsNeedlessOnceBytesAreKnown) {
  const Id a = stream(), b = stream();
  run_in_turn(at(1).launch(a, work(device, device, size)), millisecond);
  call(CallKind::event_record, a, 0);
  at(2).call(CallKind::stream_wait, b, 0);
  run_in_turn(at(3).copy(upload, b, device + size, host, size), millisecond);
  EXPECT_EQ(summary(analyze(trace)), "warning false-dependency 2");
  trace.operations[0].provenance = Provenance::guessed;
  EXPECT_EQ(only_finding().severity, Severity::note);
}

}  // namespace
}  // namespace overlab::advice_test
