#include <gtest/gtest.h>

#include "judge/summary.h"
#include "support/program_builder.h"

namespace overlab::program_test {
namespace {

using enum OperationKind;
using test::summary;

constexpr std::uint64_t size = 1 << 20;
constexpr std::uint64_t host = 1ULL << 32, device = 2ULL << 32;

class Program : public testing::Test, public test::ProgramBuilder {
 protected:
  /// A kernel of the program's own, given a pointer into an allocation of four chunks.
  Operation unknown(std::uint64_t offset = 0) {
    return {.provenance = Provenance::guessed,
            .name = name("mine"),
            .accesses = {{.address = device + offset,
                          .size = 4 * size - offset,
                          .memory = Memory::device,
                          .kind = AccessKind::write}}};
  }

  Operation measured(const Access& access) {
    return {.provenance = Provenance::measured, .name = name("mine"), .accesses = {access}};
  }

  void pipeline(bool base_pointer) {
    for (std::uint64_t offset = 0; offset < 4 * size; offset += size) {
      const Id s = stream();
      at(1).copy(upload, s, device + offset, host + offset, size);
      at(2).launch(s, unknown(base_pointer ? 0 : offset));
      at(3).copy(download, s, host + offset, device + offset, size);
    }
  }

  std::string verdict() { return summary(analyze(trace)); }

  Id a = stream(StreamKind::non_blocking);
  Id b = stream(StreamKind::non_blocking);
};

TEST_F(Program, ChunksOfOneBufferDoNotRace) {
  pipeline(false);
  EXPECT_EQ(verdict(), "");
}

TEST_F(Program, EveryFactCanBeAskedOfAProgram) {
  pipeline(false);
  at(4).call(CallKind::device_sync);
  std::vector<std::string> names;
  for (const FactInfo& fact : fact_list()) {
    names.push_back(std::string(fact.name) + (fact.argument.empty() ? "" : ":mine"));
  }
  const auto facts = analyze(trace, Policy::for_program(), names).facts;
  EXPECT_EQ(facts.size(), names.size());
  EXPECT_EQ(facts.at("launches:mine").value, 4);
  EXPECT_EQ(facts.at("pieces").value, 4);
  EXPECT_EQ(facts.at("streams_used").value, 4);
  EXPECT_EQ(facts.at("mixed_streams").value, 4);
  EXPECT_EQ(facts.at("early_host_waits").value, 0);
}

TEST_F(Program, AKernelHasToFollowTheFirstUploadOfWhatItReadsAndPrecedeTheNext) {
  const Access input{.address = device, .size = size};
  const Id early = at(1).launch(a, measured(input));
  const Id first = at(2).copy(upload, b, device, host, size);
  EXPECT_EQ(analyze(trace).findings.at(0).operations, (std::vector{first, early}));

  trace.operations[early].accesses.clear();
  const Id reader = at(3).launch(b, measured(input));
  const Id next = at(4).copy(upload, a, device, host + size, size);
  const std::vector<Id> pairs = analyze(trace).findings.at(0).operations;
  const std::vector pair{reader, next};
  EXPECT_NE(std::search(pairs.begin(), pairs.end(), pair.begin(), pair.end()), pairs.end());
}

TEST_F(Program, AtomicUpdatesRaceOnlyWithOtherKindsOfAccess) {
  at(1).launch(a, measured({.address = device, .size = 4, .kind = AccessKind::atomic}));
  at(2).launch(b, measured({.address = device, .size = 4, .kind = AccessKind::atomic}));
  EXPECT_EQ(verdict(), "");
  at(3).copy(download, b, host, device, 4);
  EXPECT_EQ(verdict(), "error race 3");
}

TEST_F(Program, InterleavedAccessesOfMillionsOfRunsRaceOnlyWhereTheyMeet) {
  constexpr std::uint32_t rows = 1 << 21;
  const Access even{
      .address = device, .size = 4, .pitch = 8, .rows = rows, .kind = AccessKind::write};
  Access odd{.address = device, .size = 4, .pitch = 4, .rows = rows, .kind = AccessKind::write};
  std::vector<std::uint64_t> words(rows / 64, 0xaaaa'aaaa'aaaa'aaaa);
  odd.mask = RowMask(words);
  at(1).launch(a, measured(even));
  const Id scatter = at(2).launch(b, measured(odd));
  at(3).copy(download, b, host, device + 4, 4);
  EXPECT_EQ(verdict(), "");
  words.back() |= 1;
  trace.operations[scatter].accesses[0].mask = RowMask(words);
  EXPECT_EQ(verdict(), "error race 2");
}

TEST_F(Program, ChunksWithABasePointerAndAnOffsetDoNotRace) {
  pipeline(true);
  EXPECT_EQ(verdict(), "");
}

TEST_F(Program, ASmallUploadThatOnlyTheBarrierHoldsBackIsAPossibleRace) {
  const Id legacy = stream(StreamKind::legacy);
  const Id blocking = stream();
  at(1).copy(download, legacy, host, device, size);
  at(2).copy(upload, stream(), device + size, host, 24 << 10);
  at(3).copy(upload, blocking, device + 2 * size, host, 32 << 10);
  at(4).copy(upload, blocking, device + 3 * size, host, 16);
  std::vector<Finding> findings = analyze(trace).findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.code != Code::race; });
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].severity, Severity::warning);
  EXPECT_EQ(findings[0].line, 2);
}

TEST_F(Program, RacesToAndFromTheNullStreamGetTheSameHelp) {
  at(1).copy(upload, a, device, host, size);
  at(2).launch(stream(StreamKind::legacy), work(device, device + size, size));
  at(3).copy(download, a, host + size, device + size, size);
  const Analysis analysis = analyze(trace);
  ASSERT_EQ(summary(analysis), "error race 2; error race 3");
  EXPECT_TRUE(analysis.findings[0].help.starts_with("the null stream and a non-blocking stream"));
  EXPECT_EQ(analysis.findings[1].help, analysis.findings[0].help);
}

TEST_F(Program, ARaceWithAnUnknownKernelIsOnlyPossible) {
  at(1).launch(a, unknown());
  at(2).copy(download, b, host, device, size);
  EXPECT_EQ(verdict(), "warning race 2");
}

TEST_F(Program, AGuessDoesNotHideACertainRace) {
  at(1).copy(upload, a, device, host, size);
  at(2).launch(b, unknown());
  at(3).copy(download, b, host + size, device, size);
  EXPECT_EQ(verdict(), "error race 3; warning race 2");
}

TEST_F(Program, AWaitBindsToTheLatestRecord) {
  at(1).copy(upload, a, device, host, size);
  call(CallKind::event_record, a, 0);
  call(CallKind::event_record, stream(), 0);
  call(CallKind::stream_wait, b, 0);
  at(2).copy(download, b, host + size, device, size);
  EXPECT_EQ(verdict(), "error race 2");
  trace.calls[2].event = 1;
  EXPECT_EQ(verdict(), "");
}

TEST_F(Program, ABlockingUploadOfPageableMemoryMayStillBeRunning) {
  at(1).copy(upload, null_stream, device, host, size, Memory::pageable, CallKind::blocking_copy);
  at(2).launch(a, work(device, device, size));
  EXPECT_EQ(verdict(), "error race 2");
  trace.operations[0].host_memory = Memory::pinned;
  EXPECT_EQ(verdict(), "");
}

TEST_F(Program, AnotherThreadsWaitCountsOnceItHasReturned) {
  at(1).copy(upload, a, device, host, size);
  call(CallKind::stream_sync, a);
  on_thread(1).at(2).launch(b, work(device, device, size));
  EXPECT_EQ(verdict(), "");
  trace.calls[1].returned_before = 3;
  EXPECT_EQ(verdict(), "error race 2");
}

TEST_F(Program, BranchesOfAGraphRaceButItsLaunchesDoNot) {
  for (int repeat = 0; repeat < 2; ++repeat) {
    call(CallKind::graph_launch, repeat == 0 ? a : b, 0);
    const Id first = at(1).add(work(device, device + size, size));
    Operation second = work(device + size, device + 2 * size, size);
    second.after = {first};
    at(2).add(second);
  }
  EXPECT_EQ(verdict(), "");
  trace.operations[3].after.clear();
  EXPECT_EQ(verdict(), "error race 2");
}

TEST_F(Program, ColumnsOfAMatrixDoNotRace) {
  for (const Id s : {a, b}) {
    call(CallKind::submit, s);
    at(1).add({.kind = memset,
               .accesses = {{.address = device + 64 * s,
                             .size = 64,
                             .pitch = 256,
                             .rows = 9,
                             .kind = AccessKind::write}}});
  }
  EXPECT_EQ(verdict(), "");
  trace.operations[0].accesses[0].size = 65;
  EXPECT_EQ(verdict(), "error race 1");
}

TEST_F(Program, AStreamOrderedFreeMustFollowTheWork) {
  at(1).launch(a, work(device, device, size));
  Call& release = at(2).call(CallKind::release_async, b);
  release.address = device;
  release.size = size;
  EXPECT_EQ(verdict(), "error unfinished-work 2");
  trace.calls[1].stream = a;
  EXPECT_EQ(verdict(), "");
}

TEST_F(Program, ASignalIsACrashButAnExitCodeIsNot) {
  launch(a, work(device, device, size));
  trace.program = ProgramEnd{.exit_code = 1};
  EXPECT_EQ(verdict(), "");
  trace.program->signal = 11;
  EXPECT_EQ(verdict(), "error crash 0");
}

TEST_F(Program, ABlockingPeerCopyOrdersEveryStream) {
  at(1).launch(a, work(device, device, size));
  at(2).copy(device_copy, null_stream, device + size, device, size, Memory::device,
             CallKind::blocking_copy);
  at(3).launch(b, work(device + size, device + size, size));
  EXPECT_EQ(verdict(), "error race 2; error race 3");
  trace.calls[1].name = name("cudaMemcpyPeer");
  EXPECT_EQ(verdict(), "");
}

TEST_F(Program, KernelsThatSharedTheDeviceAreNotCountedTwiceInTheIdeal) {
  launch(a, {.timed = true, .start = 0, .end = 3 * millisecond});
  launch(b, {.timed = true, .start = millisecond, .end = 4 * millisecond});
  EXPECT_EQ(analyze(trace).timeline.ideal.back().end, 4 * millisecond);
}

TEST_F(Program, CleanUpIsNoMistake) {
  at(1).launch(a, work(device, device, size));
  Call& release = at(2).call(CallKind::release);
  release.address = device;
  release.size = size;
  EXPECT_TRUE(analyze(trace).findings.empty());
}

TEST_F(Program, AWaitAfterADownloadIsAtMostAWarning) {
  for (std::uint64_t offset = 0; offset < 64 * size; offset += 8 * size) {
    const Id s = stream();
    at(1).copy(upload, s, device + offset, host + offset, 8 * size);
    at(2).launch(s, work(device + offset, device + offset, 8 * size));
    at(3).copy(download, s, host + offset, device + offset, 8 * size);
    at(4).call(CallKind::stream_sync, s);
  }
  EXPECT_EQ(verdict(), "warning early-sync 4");
  for (Operation& operation : trace.operations) {
    if (operation.kind == download) operation.kind = device_copy;
  }
  EXPECT_EQ(verdict(), "error early-sync 4");
}

TEST_F(Program, ASecondWaitMayBeNeededLikeTheFirst) {
  for (std::uint64_t offset = 0; offset < 64 * size; offset += 8 * size) {
    const Id s = stream();
    at(1).copy(upload, s, device + offset, host + offset, 8 * size);
    at(2).launch(s, work(device + offset, device + offset, 8 * size));
    at(3).copy(download, s, host + offset, device + offset, 8 * size);
    at(4).call(CallKind::stream_sync, s);
    at(5).call(CallKind::device_sync);
  }
  const std::vector<Finding> findings = analyze(trace).findings;
  ASSERT_EQ(findings.size(), 2U);
  for (const Finding& finding : findings) EXPECT_EQ(finding.severity, Severity::warning);
}

}  // namespace
}  // namespace overlab::program_test
