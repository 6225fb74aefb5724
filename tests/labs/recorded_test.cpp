// The analysis and the scoring, on timestamps from a real GPU.
#include <gtest/gtest.h>

#include <utility>

#include "app/staff/verify/cases.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "model/format/file.h"
#include "report/terminal.h"
#include "run/check/check.h"
#include "support/paths.h"

namespace overlab {
namespace {

constexpr std::string_view suffix = ".trace.json.gz";

fs::path recorded() { return test::source_dir() / "tests/labs/recorded"; }

check::Checked judge(Trace trace) {
  const Lab lab = Course().lab(trace.lab_name());
  return check::rescore(lab, std::move(trace), std::nullopt);
}

Trace load(const std::string& name) {
  return load_trace(recorded() / (name + std::string(suffix)));
}

TEST(Recorded, EveryTraceGetsTheVerdictThatItGotOnTheGpu) {
  int traces = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(recorded())) {
    const std::string path = entry.path();
    if (!path.ends_with(suffix)) continue;
    ++traces;
    const check::Checked checked = judge(load_trace(path));
    EXPECT_EQ(checked.result.backend, "gpu") << path;
    EXPECT_EQ(verify::verdict_text(checked.result),
              read_file(path.substr(0, path.size() - suffix.size()) + ".verdict"))
        << path;
  }
  EXPECT_GT(traces, 150);
}

TEST(Recorded, ATraceWithoutItsProbeKeepsItsGradeAndAsksForARerun) {
  const std::map<std::string, double> scores = {{"10-solution", 100},
                                                {"10-limits-hard-coded", 40},
                                                {"12-solution", 100},
                                                {"15-solution", 100},
                                                {"15-range-assumed", 90}};
  for (const auto& [name, score] : scores) {
    const fs::path folder = test::source_dir() / "tests/labs/without-probes";
    const check::Checked checked = judge(load_trace(folder / (name + std::string(suffix))));
    EXPECT_EQ(checked.result.score, score) << name;
    EXPECT_TRUE(checked.result.needs_rerun) << name;
    const std::string report =
        report::render_terminal({"lab", checked.trace, checked.analysis, &checked.result}, {});
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "--rerun", report);
  }
  EXPECT_FALSE(judge(load("01-move-the-sync/solution")).result.needs_rerun);
}

TEST(Recorded, TheStarterIsSerialAndTheReferenceOverlaps) {
  const Metrics starter = judge(load("01-move-the-sync/starter")).analysis.metrics;
  const Metrics reference = judge(load("01-move-the-sync/solution")).analysis.metrics;
  EXPECT_EQ(starter.overlapped_ms, 0);
  EXPECT_EQ(reference.kernels, 8);
  EXPECT_EQ(reference.copies, 16);
  EXPECT_GE(reference.overlap, 0.5);
  EXPECT_LT(reference.span_ms, starter.span_ms);
}

TEST(Recorded, ACostIsShownAsItsShareOfTheMeasuredSpan) {
  const Analysis analysis = judge(load("01-move-the-sync/starter")).analysis;
  EXPECT_NEAR(analysis.findings.at(0).cost_ms.value() / analysis.metrics.span_ms, 0.5, 0.02);
}

TEST(Recorded, TheMissingEdgeIsRightByLuckAndItsReportFitsATerminal) {
  const check::Checked checked =
      judge(load_trace(test::source_dir() / "tests/labs/race-right-by-luck.trace.json.gz"));
  EXPECT_TRUE(checked.result.findings.at(0).detail.starts_with("Right on this run"));
  const std::string report =
      report::render_terminal({"lab", checked.trace, checked.analysis, &checked.result}, {});
  for (const std::string& line : split(report, '\n')) EXPECT_LE(line.size(), 80U) << line;
}

TEST(Recorded, AWorkerMayTakeChunksInTheOrderThatABusyGpuFinishesThem) {
  const fs::path path = test::source_dir() / "tests/labs/chunks-land-out-of-order.trace.json.gz";
  EXPECT_EQ(verify::verdict_text(judge(load_trace(path)).result), "passed 100/100\n");
}

TEST(Recorded, MissingRecordsLeaveARightAnswerUnjudged) {
  Trace trace = load("01-move-the-sync/solution");
  for (Operation& operation : trace.operations) operation.timed &= !is_transfer(operation.kind);
  EXPECT_NE(judge(std::move(trace)).analysis.unjudged.find("no times"), std::string::npos);
}

TEST(Recorded, SoDoesADeviceThatRunsEverythingInTurn) {
  Trace trace = load("01-move-the-sync/solution");
  Nanos now = 0;
  for (Operation& operation : trace.operations) {
    operation.end += now - operation.start;
    operation.start = std::exchange(now, operation.end);
  }
  const Analysis analysis = judge(std::move(trace)).analysis;
  EXPECT_EQ(analysis.confirmation, Confirmation::inconclusive);
  EXPECT_TRUE(analysis.findings.empty());
}

TEST(Recorded, TheCapstoneShipsItsTracesWithoutTheAnswer) {
  const Trace after = load_trace(test::source_dir() / "labs/19-pipeline/after.trace.json.gz");
  const Trace before = load_trace(test::source_dir() / "labs/19-pipeline/before.trace.json.gz");
  EXPECT_TRUE(after.sources.empty());
  EXPECT_LT(analyze(after).metrics.span_ms, analyze(before).metrics.span_ms / 2);
}

}  // namespace
}  // namespace overlab
