#include <gtest/gtest.h>

#include "base/json.h"
#include "base/sandbox/process.h"
#include "model/format/file.h"
#include "support/paths.h"
#include "support/samples/database.h"
#include "support/samples/pipeline.h"

namespace overlab {
namespace {

using samples::Mistake;

class Analyze : public testing::Test {
 protected:
  sandbox::Outcome run(std::vector<std::string> words) {
    words.insert(words.begin(), {test::program(), "analyze"});
    return sandbox::run({.argv = words,
                         .directory = folder_.path(),
                         .environment = {{"PATH", folder_.path()}},
                         .streams = sandbox::Streams::separate});
  }

  void save(const char* name, Mistake mistake) {
    save_trace(samples::pipeline({.mistake = mistake}), folder_.path() / name);
  }

  TempDir folder_;
};

testing::AssertionResult holds(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != text.npos) << text;
}

TEST_F(Analyze, ExitsByItsFindings) {
  save("good", Mistake::nothing);
  save("race", Mistake::missing_edge);
  EXPECT_EQ(run({"good"}).code, 0);
  EXPECT_EQ(run({"race"}).code, 1);
  EXPECT_EQ(run({"race", "--fail-on", "leak,race"}).code, 1);
  EXPECT_EQ(run({"race", "--fail-on", "leak"}).code, 0);
  EXPECT_EQ(run({"absent"}).code, 2);
  EXPECT_EQ(run({"good", "--html", "good"}).code, 2);
  EXPECT_TRUE(holds(run({"good", "--fail-on", "rase"}).errors, "did you mean 'race'?"));
  const fs::path profile = test::source_dir() / "tests/support/samples" / "pytorch.json";
  EXPECT_EQ(run({profile, "--fail-on", "race"}).code, 3);
}

TEST_F(Analyze, ComparesAndWritesItsFiles) {
  save("before", Mistake::sync_each_chunk);
  save("after.gz", Mistake::nothing);
  const sandbox::Outcome outcome = run(
      {"before", "--compare", "after.gz", "--json", "--html", "a.html", "--perfetto", "a.json"});
  const auto document = json::Value::parse(outcome.output, "stdout");
  EXPECT_NEAR(document["before"]["metrics"]["span_ms"].number(), 2.275, 1e-6);
  EXPECT_NEAR(document["metrics"]["span_ms"].number(), 1.12, 1e-6);
  EXPECT_TRUE(holds(read_file(folder_.path() / "a.html"), "<b>Before</b> before"));
  EXPECT_TRUE(holds(read_file(folder_.path() / "a.json"), R"("source":"pipeline.cu:5")"));
}

TEST_F(Analyze, ALabsTraceIsScoredAgain) {
  const auto analyze = [&](const char* lab, Mistake mistake) {
    save_trace(samples::pipeline_as_lab(lab, {.mistake = mistake}), folder_.path() / "lab");
    return run({"lab"});
  };
  const sandbox::Outcome right = analyze("move-the-sync", Mistake::nothing);
  EXPECT_EQ(right.code, 0);
  EXPECT_TRUE(holds(right.output, "move-the-sync: 100/100"));
  EXPECT_TRUE(holds(right.output, "reported: kernel_ms = 0.12"));
  const sandbox::Outcome slow = analyze("move-the-sync", Mistake::sync_each_chunk);
  EXPECT_EQ(slow.code, 1);
  EXPECT_TRUE(holds(slow.output, "move-the-sync: 40/100"));
  EXPECT_TRUE(holds(analyze("made-up", Mistake::nothing).output, "has no lab 'made-up'"));
}

TEST_F(Analyze, AnNsightReportNeedsNsys) {
  write_file(folder_.path() / "my run.nsys-rep", "NVIDIA Tegra Profiler Report 2022@4");
  const sandbox::Outcome without = run({"my run.nsys-rep"});
  EXPECT_EQ(without.code, 2);
  EXPECT_TRUE(holds(without.errors,
                    "nsys export --type sqlite --output 'my run.sqlite' 'my run.nsys-rep'"));

  // A stand-in for nsys, which gives the sample export.
  samples::run_sql(folder_.path() / "made.sqlite",
                   read_file(test::source_dir() / "tests/support/samples" / "nsight-2022.sql"));
  write_file(folder_.path() / "nsys", "#!/bin/sh\n[ -f \"$6\" ] && /bin/cp made.sqlite \"$5\"\n");
  fs::permissions(folder_.path() / "nsys", fs::perms::owner_all);
  const sandbox::Outcome with = run({"my run.nsys-rep", "--json"});
  EXPECT_EQ(json::Value::parse(with.output, with.errors)["metrics"]["kernels"].integer(), 2);
}

TEST_F(Analyze, APyTorchProfileGetsHelpInPyTorchsWords) {
  const std::string output =
      run({test::source_dir() / "tests/support/samples/pytorch.json"}).output;
  EXPECT_TRUE(holds(output, "non_blocking=True"));
  EXPECT_FALSE(holds(output, "cudaMallocHost"));
}

struct RealTrace {
  const char* file;
  int kernels, copies, pageable_copies;
  double kernel_ms, copy_ms, overlapped_ms;
};

// The figures come from a separate script, and are rounded to the microsecond.
constexpr RealTrace real_traces[] = {
    {"kineto-alexnet.json.gz", 79, 16, 16, 10.630, 55.503, 0},
    {"kineto-event-sync.json.gz", 4, 1, 1, 0.049, 0.002, 0},
    {"kineto-multi-stream.json.gz", 3, 0, 0, 0.369, 0, 0},
    {"kineto-training.json.gz", 1154, 32, 24, 547.303, 0.893, 0.871},
    {"nsight-two-gpus.sqlite", 3442, 454, 4, 44.830, 1841.639, 0},
};

TEST_F(Analyze, RealTracesGiveTheirFiguresOnAPage) {
  const fs::path traces = test::source_dir().parent_path() / "shared" / "traces";
  if (!fs::exists(traces)) GTEST_SKIP() << "other projects' traces are not in " << traces;
  for (const RealTrace& expected : real_traces) {
    SCOPED_TRACE(expected.file);
    const auto document = json::Value::parse(run({traces / expected.file, "--json"}).output, "out");
    const json::Value metrics = document["metrics"];
    EXPECT_EQ(metrics["kernels"].integer(), expected.kernels);
    EXPECT_EQ(metrics["copies"].integer(), expected.copies);
    EXPECT_EQ(metrics["pageable_copies"].integer(), expected.pageable_copies);
    EXPECT_NEAR(metrics["kernel_ms"].number(), expected.kernel_ms, 0.0005);
    EXPECT_NEAR(metrics["copy_ms"].number(), expected.copy_ms, 0.0005);
    EXPECT_NEAR(metrics["overlapped_ms"].number(), expected.overlapped_ms, 0.0005);
    EXPECT_LE(document["findings"].items().size(), 12U);
    EXPECT_TRUE(holds(document["limits"].dump(), "races cannot be judged"));
  }
}

}  // namespace
}  // namespace overlab
