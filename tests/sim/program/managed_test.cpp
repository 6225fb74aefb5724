// Prefetches, and the faults of managed memory.
#include "model/managed.h"

#include "sim/program/played.h"

namespace overlab {
namespace {

using Megabytes = std::vector<double>;

double megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

Megabytes faults_of(const Played& played) {
  Megabytes faults;
  for (const Operation& kernel : played.kernels()) {
    faults.push_back(megabytes(model::faulted_bytes(played.trace.calls[kernel.call])));
  }
  return faults;
}

Megabytes prefetches_of(const Played& played) {
  Megabytes amounts;
  for (const Operation& operation : played.trace.operations) {
    if (model::is_prefetch(played.trace, operation)) amounts.push_back(megabytes(operation.amount));
  }
  return amounts;
}

TEST(ManagedPages, AKernelPaysForWhatTheHostHadLast) {
  const Played played = play("pages_on_demand");
  EXPECT_EQ(played.outcome.output, "2");
  ASSERT_EQ(faults_of(played), (Megabytes{4, 0, 4}));
  EXPECT_GT(played.kernels()[0].nominal, 10 * played.kernels()[1].nominal);

  std::string messages;
  for (const Finding& finding : analyze(played.trace).findings) {
    if (finding.code == Code::page_migration) messages += finding.message + '\n';
  }
  EXPECT_HOLDS(messages, "kernel add faults on");
  EXPECT_HOLDS(messages, "the host faults on 4.19 MB");
}

TEST(ManagedPages, PrefetchesOverlapAsCopiesDoAndLeaveNothingToFind) {
  const Played played = play("pages_prefetched");
  EXPECT_EQ(played.outcome.output, "1");
  EXPECT_EQ(faults_of(played), Megabytes(4, 0));
  EXPECT_EQ(prefetches_of(played), Megabytes(8, 1));
  EXPECT_TRUE(played.trace.migrations.empty());
  const Analysis analysis = analyze(played.trace);
  EXPECT_TRUE(analysis.findings.empty()) << analysis.findings.front().message;
  EXPECT_GT(analysis.metrics.overlapped_ms, 0);
}

TEST(ManagedPages, APrefetchMovesOnlyWhatIsElsewhere) {
  const Played played = play("pages_prefetched_at_each_step");
  EXPECT_EQ(played.outcome.output, "3");
  EXPECT_EQ(prefetches_of(played), (Megabytes{4, 0, 0, 4}));
  EXPECT_EQ(faults_of(played), Megabytes(3, 0));
  EXPECT_TRUE(analyze(played.trace).findings.empty());
}

TEST(ManagedPages, PrefetchesThatAGpuDidNotTimeAreNoFinding) {
  for (const char* scene : {"pages_prefetched", "pages_prefetched_at_each_step"}) {
    Trace trace = play(scene).trace;
    trace.origin = Origin::gpu;
    trace.exact = false;
    for (Operation& operation : trace.operations) {
      if (operation.kind == OperationKind::kernel) continue;
      operation.amount = model::prefetch_range(trace, operation).size();
      operation.timed = false;
    }
    const Analysis analysis = analyze(trace);
    EXPECT_TRUE(analysis.findings.empty()) << scene << ": " << analysis.findings.front().message;
    EXPECT_EQ(analysis.metrics.copy_ms, 0);
  }
}

TEST(ManagedPages, APrefetchOutOfOrderIsNoRaceAndNoHelp) {
  for (const auto& [scene, faulted] : {std::pair("pages_prefetched_on_another_stream", 4.0),
                                       std::pair("pages_prefetched_before_the_host_writes", 2.0)}) {
    const Played played = play(scene);
    EXPECT_EQ(faults_of(played), Megabytes{faulted}) << scene;
    EXPECT_TRUE(played.errors().empty()) << scene;
  }
}

TEST(ManagedPages, ASystemCallFetchesThemToo) {
  const Played played = play("pages_written_to_a_file");
  EXPECT_EQ(played.outcome.output, "1");
  EXPECT_EQ(faults_of(played), (Megabytes{0, 4}));
}

}  // namespace
}  // namespace overlab
