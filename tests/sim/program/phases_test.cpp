// The scenes are in scenes/phases.cu.
#include <fmt/core.h>

#include "played.h"
#include "support/cuda_parts.h"

namespace overlab::phases_test {
namespace {

/// "warm-up, 1 baseline, 4": each phase's streams, and its role unless that is work.
std::string phases_in(const Analysis& analysis) {
  return join(analysis.phases, ", ", [](const ProgramPhase& phase) -> std::string {
    if (phase.role == PhaseRole::warm_up) return "warm-up";
    return fmt::format("{}{}", phase.streams, phase.role == PhaseRole::baseline ? " baseline" : "");
  });
}

/// The codes of the errors and warnings, each with the comment that ends its line.
std::set<std::string> complaints_of(const Played& played, const Analysis& analysis) {
  std::set<std::string> all;
  for (const Finding& finding : analysis.findings) {
    if (finding.severity == Severity::note) continue;
    const std::string line = played.line(finding);
    all.insert(std::string(to_string(finding.code)) + line.substr(line.rfind("//") + 2));
  }
  return all;
}

struct Case {
  const char* scene;
  const char* phases;
  std::set<std::string> complaints;
};

class Phases : public testing::TestWithParam<Case> {};

TEST_P(Phases, AreCutOnlyWhereTheJobStartsAgain) {
  const Played played = play(GetParam().scene);
  const Analysis analysis = analyze(played.trace);
  EXPECT_EQ(phases_in(analysis), GetParam().phases);
  EXPECT_EQ(complaints_of(played, analysis), GetParam().complaints);
  EXPECT_FALSE(analysis.metrics.measured);
}

const Case cases[] = {
    {"untimed_sweep", "1 baseline, 4, 4", {}},
    {"repeated_on_one_stream", "1, 1, 1", {}},
    {"constants_repeated", "1, 1, 1", {}},
    {"steps_through_the_host", "4", {}},
    {"sweep_of_sizes", "1, 1, 1", {}},
    {"baseline_then_stops", "1 baseline, 4", {"early-sync wait"}},
    {"small_pipeline_then_stops", "4, 4", {"early-sync wait"}},
    {"staged", "1", {"early-sync wait"}},
    {"staged_constants", "1", {"early-sync wait"}},
    {"staged_in_place", "1", {"early-sync wait"}},
    {"allocation_for_each", "4", {"implicit-sync wait"}},
    {"one_stream", "1", {"false-dependency upload"}},
    {"one_stream_by_stage", "1", {"false-dependency upload", "false-dependency download"}},
    {"one_buffer", "1", {"false-dependency upload"}},
    {"ring_of_two", "2", {}},
    {"ring_with_a_slow_lap", "2", {}},
    {"solver", "2", {}},
    {"solver_that_waits_for_each_kernel", "1", {}},
    {"steps_that_swap_halves", "2", {}},
    {"host_changes_the_array", "1", {}},
    {"host_rewrites_a_pinned_array", "1", {}},
    {"host_reverses_a_pinned_array", "1", {}},
    {"host_sets_a_pinned_arrays_ends", "1", {}},
    {"staged_in_place_by_loops", "1", {"early-sync wait"}},
    {"host_makes_the_next_input", "1", {}},
    {"repeats_with_new_inputs", "1 baseline, 1 baseline, 4, 4", {}},
    {"pageable_pieces_then_pinned", "1 baseline, 4", {}},
    {"timed_constants_on_streams_in_turn", "4", {"early-sync wait"}},
};

INSTANTIATE_TEST_SUITE_P(Scenes, Phases, testing::ValuesIn(cases),
                         [](const auto& one) { return one.param.scene; });

TEST(PhasesOfAProgram, ASweepOpensOnItsBestRunWithOrWithoutAddresses) {
  Trace trace = play("timed_sweep").trace;
  for (const bool has_addresses : {true, false}) {
    trace.has_addresses = has_addresses;
    const Analysis analysis = analyze(trace);
    const std::vector<ProgramPhase>& phases = analysis.phases;
    ASSERT_GE(phases.size(), 3U);
    EXPECT_EQ(phases.end()[-3].role, PhaseRole::baseline);
    EXPECT_EQ(analysis.shown_phase, phases.size() - 1);
    EXPECT_EQ(analysis.metrics.kernels, 4U);
    EXPECT_LT(analysis.metrics.span_ms, phases.end()[-3].metrics.span_ms);
    EXPECT_HOLDS(phases.back().name, "timed at line");
    for (const Finding& finding : analysis.findings) EXPECT_EQ(finding.severity, Severity::note);
    for (Operation& operation : trace.operations) operation.accesses.clear();
  }
}

TEST(PhasesOfAProgram, TimingEachPieceExcusesNothing) {
  for (const char* scene : {"each_piece_timed", "staged_and_timed"}) {
    const Played played = play(scene);
    const Analysis analysis = analyze(played.trace);
    EXPECT_EQ(analysis.phases.size(), 1U) << scene;
    EXPECT_TRUE(complaints_of(played, analysis).contains("early-sync timer")) << scene;
  }
}

TEST(PhasesOfAProgram, NewBytesInAStagingBufferAreNoRepeatHoweverSoonTheyCome) {
  EXPECT_EQ(phases_in(analyze(play("small_pieces_staged_and_timed").trace)), "1");
}

TEST(PhasesOfAProgram, NvtxRangesNameThem) {
  const std::string library = fs::directory_iterator(overlab::test::cuda_parts() / "sim")->path();
  const Played played = play("named_baseline", {{"NVTX_INJECTION64_PATH", library}});
  const Analysis analysis = analyze(played.trace);
  ASSERT_EQ(phases_in(analysis), "1 baseline, 4");
  EXPECT_TRUE(complaints_of(played, analysis).empty());
  if (!contains(played.outcome.output, "NVTX")) GTEST_SKIP() << "this toolkit has no NVTX";
  EXPECT_EQ(analysis.phases[0].name, "serial");
  EXPECT_EQ(analysis.phases[1].name, "streamed");
}

TEST(PhasesOfAProgram, ARaceCountsAcrossThem) {
  const Played played = play("race_between_phases");
  EXPECT_EQ(analyze(played.trace).phases.size(), 3U);
  ASSERT_FALSE(played.errors().empty());
  EXPECT_EQ(played.errors().front().code, Code::race);
}

}  // namespace
}  // namespace overlab::phases_test
