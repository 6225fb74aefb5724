#include <gtest/gtest.h>

#include <functional>

#include "judge/summary.h"
#include "support/program_builder.h"

namespace overlab::lab_test {
namespace {

using enum OperationKind;
using test::summary;

constexpr std::uint64_t total = 32 << 20;
constexpr std::uint64_t input = 1ULL << 32, output = 2ULL << 32;
constexpr std::uint64_t device_in = 3ULL << 32, device_out = 4ULL << 32;
constexpr int chunks = 8;

/// An upload, kernel, download lab. Its three steps are on lines 1, 2 and 3.
class Pipeline : public testing::Test, public test::ProgramBuilder {
 protected:
  struct Layout {
    int pieces = chunks;
    int streams = chunks;
    int slots = 0;  ///< of device memory, used in place; 0 gives each piece its own
    std::function<void(int piece, Id stream)> after = [](int, Id) {};
  };

  Pipeline() {
    LabJob job{.label = "full", .chunks = chunks, .full = true};
    for (Id chunk = 0; chunk < chunks; ++chunk) {
      const Operation step = work(0, 0, total / chunks);
      job.plan.push_back({.kind = upload, .amount = total / chunks});
      job.plan.push_back({kernel, "work", step.amount, step.nominal, false, 0, {3 * chunk}});
      job.plan.push_back({.kind = download, .amount = total / chunks, .after = {3 * chunk + 1}});
    }
    trace.lab = LabRun{.jobs = {job}};
  }

  void submit(const Layout& layout) {
    const Id first = trace.streams.size();
    for (int i = 0; i < layout.streams; ++i) stream();
    const std::uint64_t size = total / layout.pieces;
    for (int piece = 0; piece < layout.pieces; ++piece) {
      const Id s = first + piece % layout.streams;
      const std::uint64_t in = device_in + size * (layout.slots > 0 ? piece % layout.slots : piece);
      const std::uint64_t out = layout.slots > 0 ? in : device_out + size * piece;
      at(1).copy(upload, s, in, input + size * piece, size);
      at(2).launch(s, work(in, out, size));
      at(3).copy(download, s, output + size * piece, out, size);
      layout.after(piece, s);
    }
  }

  Analysis judge(bool join = true, const std::vector<std::string>& facts = {}) {
    if (join) at(9).call(CallKind::device_sync);
    trace.lab->phases = {
        {.kind = PhaseKind::timed,
         .end_call = static_cast<Id>(trace.calls.size()),
         .finished = true,
         .buffers = {{"input", input, total, false}, {"output", output, total, true}},
         .wrong = wrong}};
    return analyze(trace, {.measured_overlap = 0}, facts);
  }

  std::optional<WrongValue> wrong;
};

TEST_F(Pipeline, AStreamPerChunkIsIdeal) {
  submit({});
  const Analysis analysis = judge(true, {"pieces", "streams_used", "early_host_waits"});
  EXPECT_TRUE(analysis.findings.empty());
  EXPECT_GT(analysis.metrics.model_overlap.value(), 0.99);
  EXPECT_EQ(analysis.facts.at("pieces").value, 8);
  EXPECT_EQ(analysis.facts.at("streams_used").value, 8);
  EXPECT_EQ(analysis.facts.at("early_host_waits").value, 0);
}

TEST_F(Pipeline, TheFirstOfSeveralOutputsHasALatency) {
  submit({});
  Nanos clock = 0;
  for (Operation& operation : trace.operations) {
    operation.timed = true;
    operation.start = clock;
    operation.end = clock += millisecond;
  }
  EXPECT_FALSE(judge().metrics.first_output_ms);

  constexpr std::uint64_t two_chunks = 2 * total / chunks;
  trace.lab->phases[0].buffers = {{"rest", output + two_chunks, total - two_chunks, true},
                                  {"head", output, two_chunks, true}};
  EXPECT_EQ(analyze(trace, {.measured_overlap = 0}).metrics.first_output_ms, 6.0);
}

TEST_F(Pipeline, DoubleBufferingIsRight) {
  submit({.streams = 2, .slots = 2});
  const Analysis analysis = judge();
  EXPECT_EQ(summary(analysis), "");
  EXPECT_NEAR(analysis.metrics.model_overlap.value(), 0.89, 0.01);
}

TEST_F(Pipeline, AWaitThatFreesASlotIsRight) {
  submit({.streams = 2, .slots = 2, .after = [&](int, Id s) {
            at(5).call(CallKind::stream_sync, 3 - s);
          }});
  EXPECT_EQ(summary(judge()), "");
}

TEST_F(Pipeline, ASyncPerChunkCostsAllTheOverlap) {
  submit({.after = [&](int, Id) { at(5).call(CallKind::device_sync); }});
  const Analysis analysis = judge();
  ASSERT_EQ(summary(analysis), "error early-sync 5");
  EXPECT_EQ(analysis.findings[0].count, 8);
  EXPECT_NEAR(analysis.findings[0].cost_ms.value(), 1.21, 0.03);
}

TEST_F(Pipeline, OneSyncHalfwayIsAnError) {
  submit({.after = [&](int piece, Id) {
    if (piece == 3) at(5).call(CallKind::device_sync);
  }});
  EXPECT_EQ(summary(judge()), "error early-sync 5");
}

TEST_F(Pipeline, OneMistakeDoesNotHideAnother) {
  submit({.streams = 1, .after = [&](int, Id) { at(5).call(CallKind::device_sync); }});
  EXPECT_EQ(summary(judge()), "error early-sync 5; error false-dependency 1");
}

TEST_F(Pipeline, PollingIsAWait) {
  submit({.after = [&](int, Id s) {
    at(5).call(CallKind::stream_query, s).outcome = Outcome::not_ready;
    call(CallKind::stream_query, s);
  }});
  EXPECT_EQ(summary(judge()), "error early-sync 5");
}

TEST_F(Pipeline, AQueryThatHappensToSucceedCostsNothing) {
  submit({.after = [&](int, Id s) { at(5).call(CallKind::stream_query, s); }});
  EXPECT_EQ(summary(judge()), "");
}

TEST_F(Pipeline, ARecordOnTheNullStreamIsABarrier) {
  submit({.streams = 2,
          .after = [&](int, Id) { at(5).call(CallKind::event_record, null_stream, 0); }});
  EXPECT_EQ(summary(judge()), "error default-stream 5");
}

TEST_F(Pipeline, OneBufferForEverything) {
  submit({.streams = 1, .slots = 1});
  EXPECT_EQ(summary(judge()), "error false-dependency 1");
}

TEST_F(Pipeline, OnePiece) {
  submit({.pieces = 1});
  EXPECT_EQ(summary(judge()), "error wrong-technique 2");
}

TEST_F(Pipeline, FinerPiecesAreRight) {
  submit({.pieces = 64});
  EXPECT_EQ(summary(judge()), "");
}

TEST_F(Pipeline, TinyPiecesAreNot) {
  submit({.pieces = 1024});
  EXPECT_EQ(summary(judge()), "error wrong-technique 2");
}

TEST_F(Pipeline, CheapLinesAddUp) {
  submit({.pieces = 4, .streams = 2});
  const Analysis analysis = judge();
  EXPECT_EQ(summary(analysis), "");
  EXPECT_NEAR(analysis.metrics.model_overlap.value(), 0.79, 0.01);
  EXPECT_EQ(summary(analyze(trace, {.model_overlap = 0.8, .measured_overlap = 0})),
            "error false-dependency 1");
}

TEST_F(Pipeline, ARaceTakesTheWrongOutputAsItsWitness) {
  submit({.slots = 2});
  wrong = WrongValue{.buffer = "output", .index = 7, .count = 1, .elements = 8};
  const Analysis analysis = judge();
  ASSERT_EQ(summary(analysis), "error race 1");
  EXPECT_EQ(analysis.findings[0].related.at(0).line, 2);
  EXPECT_NE(analysis.findings[0].detail.find("output[7]"), std::string::npos);
}

TEST_F(Pipeline, AJoinThatMissesAStream) {
  submit({});
  at(9).call(CallKind::stream_sync, chunks);
  const Analysis analysis = judge(false);
  ASSERT_EQ(summary(analysis), "error unfinished-work 3");
  EXPECT_EQ(analysis.findings[0].count, 7);
}

TEST_F(Pipeline, AFreeWaitsButPromisesNothing) {
  submit({});
  Call& release = at(9).call(CallKind::release);
  release.address = 5ULL << 32;
  release.size = 4;
  EXPECT_EQ(summary(judge(false)), "error unfinished-work 3; error implicit-sync 9");
}

TEST_F(Pipeline, OverlapThatDoesNotFeedTheOutputEarnsNothing) {
  submit({});
  at(4).call(CallKind::device_sync);
  submit({.pieces = 1});
  EXPECT_EQ(summary(judge()), "error wrong-technique 2");
}

TEST_F(Pipeline, AGridThatIsTooSmallSkipsWork) {
  submit({});
  trace.operations[1].amount -= 1;
  trace.operations[1].accesses[1].size -= 4;
  EXPECT_EQ(summary(judge()), "error work-skipped 2");
}

TEST_F(Pipeline, TimesThatContradictTheGraphAreOurFault) {
  submit({});
  trace.origin = Origin::gpu;
  for (Operation& operation : trace.operations) {
    operation.timed = true;
    operation.end = millisecond;
  }
  EXPECT_NE(judge().unjudged.find("fault of overlab's"), std::string::npos);
}

TEST_F(Pipeline, MemoryTakenByOthersIsUnjudged) {
  trace.origin = Origin::gpu;
  Call& allocation = at(4).call(CallKind::allocate);
  allocation.size = total;
  allocation.outcome = Outcome::failed;
  allocation.error = name("cudaErrorMemoryAllocation");
  EXPECT_NE(judge().unjudged.find("from the machine"), std::string::npos);
  trace.calls[0].size = 1ULL << 40;
  EXPECT_EQ(judge().findings.at(0).code, Code::cuda_error);
}

}  // namespace
}  // namespace overlab::lab_test
