// `overlab trace`, with stand-ins for the driver and for what a traced program leaves behind.
#include <gtest/gtest.h>

#include "base/environment.h"
#include "base/json.h"
#include "base/layout.h"
#include "base/sandbox/process.h"
#include "capture/inject/journal.h"
#include "model/format/file.h"
#include "support/paths.h"
#include "support/program_builder.h"

namespace overlab::inject {
namespace {

using Environment = std::map<std::string, std::string>;

sandbox::Outcome trace(std::vector<std::string> arguments, const Environment& environment = {}) {
  arguments.insert(arguments.begin(), {test::program(), "trace"});
  return sandbox::run(
      {.argv = arguments, .environment = environment, .streams = sandbox::Streams::separate});
}

/// Expects exit 3, with a gate and without, and one document that gives the reason.
void expect_unjudged(const std::string& script, const std::string& words,
                     const Environment& environment = {}) {
  EXPECT_EQ(trace({"--", "sh", "-c", script}, environment).code, 3);
  const auto gated = trace({"--json", "--fail-on", "race", "--", "sh", "-c", script}, environment);
  EXPECT_EQ(gated.code, 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words,
                      json::Value::parse(gated.output, "stdout")["reason"].string());
}

Environment driver_that_answers(int result) {
  const fs::path folder = layout::root() / "test/fake-driver";
  return {{"FAKE_DRIVER_RESULT", std::to_string(result)},
          {"CUDA_VISIBLE_DEVICES", "7"},
          {"LD_LIBRARY_PATH", folder.string() + ':' + environment_value("LD_LIBRARY_PATH", "/")}};
}

/// A program whose processes leave journals, as if they had called CUDA.
class Journals : public testing::Test, public test::ProgramBuilder {
 protected:
  void upload() { copy(OperationKind::upload, null_stream, 1 << 20, 1 << 30, 64); }

  void fail(const std::string& error) {
    Call& failed = call(CallKind::allocate);
    failed.outcome = Outcome::failed;
    failed.error = name(error);
  }

  std::string script() {
    JournalWriter journal(folder_.path());
    for (Id id = 0; id < trace.calls.size(); ++id) journal.log(trace, id, none);
    return "cp " + folder_.path().string() + "/* $" + folder_variable;
  }

  TempDir folder_;
};

TEST(Command, AProgramWithoutCudaRunsAndIsUnjudged) {
  const sandbox::Outcome outcome = trace({"--", "sh", "-c", "echo hello; exit 7"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_TRUE(outcome.output.starts_with("hello\n"));
  EXPECT_NE(outcome.output.find("unjudged: "), std::string::npos);
  EXPECT_NE(outcome.output.find("status 7"), std::string::npos);
}

TEST(Command, TheReasonNamesWhatKeptCudaFromStarting) {
  expect_unjudged("true", "no GPU: CUDA_VISIBLE_DEVICES is '7'", driver_that_answers(100));
  expect_unjudged("true", "the driver does not start (803)", driver_that_answers(803));
  expect_unjudged("true", "no newer CUDA than the driver's 12.2", driver_that_answers(0));
}

TEST(Command, AProgramThatAbortsForWantOfAGpuIsUnjudgedToo) {
  expect_unjudged("kill -ABRT $$", "no GPU", driver_that_answers(100));
}

TEST(Command, SoIsOneThatThereIsNoPlaceToRecord) {
  expect_unjudged("true", "$TMPDIR", {{"TMPDIR", "/dev/null"}});
}

TEST(Command, ASavedTraceOfNothingPassesNoGateEither) {
  const TempDir folder;
  const fs::path file = folder.path() / "trace.json";
  write_file(file, R"({"overlab_trace":1,"program":{"command":["true"]}})");
  EXPECT_EQ(sandbox::run({.argv = {test::program(), "analyze", file, "--fail-on", "race"}}).code,
            3);
}

TEST(Command, JsonIsAloneOnStdoutAndTheProgramKeepsItsOwnOptions) {
  const TempDir folder;
  const fs::path file = folder.path() / "trace.json.gz";
  const sandbox::Outcome outcome =
      trace({"--json", "-o", file, "--", "echo", "--html", "[a,b]", ""});
  EXPECT_TRUE(json::Value::parse(outcome.output, "stdout")["findings"].is_array());
  EXPECT_EQ(outcome.errors, "--html [a,b] \n");
  EXPECT_EQ(load_trace(file).program->command.size(), 4U);
}

TEST(Command, AWrongCallIsRefused) {
  EXPECT_EQ(trace({"--", "./no-such-program"}).code, 2);
  const sandbox::Outcome mistyped = trace({"--fail-on", "rice", "--", "echo", "ran"});
  EXPECT_EQ(mistyped.code, 2);
  EXPECT_EQ(mistyped.output, "");
}

TEST_F(Journals, WorkThatWasSeenIsJudgedAndACrashFails) {
  upload();
  const std::string leaves = script();
  EXPECT_EQ(inject::trace({"--fail-on", "race", "--", "sh", "-c", leaves}).code, 0);
  EXPECT_EQ(inject::trace({"--", "sh", "-c", leaves + "; kill -SEGV $$"}).code, 1);
}

TEST_F(Journals, AGuessedKernelThatRanUnorderedPassesNoGateForRaces) {
  const Id side = stream(StreamKind::non_blocking);
  upload();
  call(CallKind::device_sync);
  launch(side, {.provenance = Provenance::guessed});
  const auto gated = [&] {
    return inject::trace({"--fail-on", "race", "--", "sh", "-c", script()});
  };
  EXPECT_EQ(gated().code, 0);

  upload();
  fs::remove(entries_of(folder_.path()).front());
  const sandbox::Outcome unchecked = gated();
  EXPECT_EQ(unchecked.code, 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not checked without trace --exact", unchecked.output);

  copy(OperationKind::upload, side, 1 << 20, 1 << 30, 64);
  fs::remove(entries_of(folder_.path()).front());
  EXPECT_EQ(gated().code, 1);
}

TEST(Command, WithNoGpuAnExactTraceOfWhatTheSimulatorCannotRunPointsToRun) {
  const sandbox::Outcome outcome =
      trace({"--exact", "--json", "--", "true"}, {{"CUDA_VISIBLE_DEVICES", ""}});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "`overlab run`", outcome.output);
}

TEST_F(Journals, CallsWithoutWorkAreUnjudged) {
  call(CallKind::device_sync);
  expect_unjudged(script(), "ran no kernel, copy or memset");
}

TEST_F(Journals, SoAreCallsThatTheMachineRefused) {
  upload();
  fail("cudaErrorUnsupportedPtxVersion");
  expect_unjudged(script(), "update the driver");
}

TEST_F(Journals, AProcessThatCuptiRefusedLeavesTheWholeUnjudged) {
  JournalWriter(folder_.path()).log_problem("CUPTI could not attach");
  expect_unjudged(script(), "CUPTI could not attach");
  upload();
  expect_unjudged(script(), "CUPTI could not attach");
}

TEST_F(Journals, SoDoesOneThatDamagedItsJournal) {
  write_file(folder_.path() / "damaged", "damaged");
  upload();
  expect_unjudged(script(), "overwrote");
}

}  // namespace
}  // namespace overlab::inject
