#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "app/staff/verify/cases.h"
#include "base/json.h"
#include "base/sandbox/process.h"
#include "judge/score/result_json.h"
#include "model/format/file.h"
#include "run/check/gpus.h"
#include "run/check/pipeline.h"
#include "support/paths.h"

namespace overlab::test {
namespace {

using namespace std::chrono_literals;

std::vector<PhaseKind> phases_of_last_job(const Trace& trace) {
  std::vector<PhaseKind> kinds;
  for (const Phase& phase : trace.lab->phases) {
    if (phase.job + 1 == trace.lab->jobs.size()) kinds.push_back(phase.kind);
  }
  return kinds;
}

sandbox::Command overlab(std::vector<std::string> words, const fs::path& directory = {}) {
  words.insert(words.begin(), program());
  return {.argv = std::move(words),
          .directory = directory,
          .environment = {{"OVERLAB_CACHE", test_cache()}},
          .streams = sandbox::Streams::separate};
}

TEST(Check, ARightAnswerPassesAndItsKeptTraceScoresTheSame) {
  const check::Checked checked = check_text(Pipeline{}.text(), on_simulator());
  EXPECT_EQ(verify::verdict_text(checked.result), "passed 100/100\n");
  EXPECT_EQ(checked.result.metrics.kernels, 8U);
  EXPECT_EQ(checked.result.metrics.copies, 16U);
  EXPECT_FALSE(checked.result.metrics.measured);

  Trace kept;
  decode_trace(encode_trace(checked.trace), "the kept trace", kept);
  EXPECT_EQ(encode_result(check::rescore(Course().lab("1"), kept, std::nullopt).result),
            encode_result(checked.result));
}

TEST(Check, NoIdealIsShownWhereSpeedIsNotJudged) {
  const Trace trace = check_text(Pipeline{}.text(), on_simulator()).trace;
  EXPECT_TRUE(analyze(trace, Course().lab("1").rubric.thresholds).metrics.ideal_ms);
  EXPECT_FALSE(analyze(trace, Course().lab("event-timing").rubric.thresholds).metrics.ideal_ms);
}

TEST(Check, OrdinaryLibrariesLoadAndOutputIsKept) {
  const Pipeline solution{.top = R"(#include <nvtx3/nvToolsExt.h>
#include <thrust/host_vector.h>
#include <future>
#include <iostream>
int err, step;)",
                          .end_of_setup = R"(nvtxMarkA("setup");
thrust::host_vector<int> values(3, job.chunks);
std::cout << std::async([&] { return values[2] + err + step; }).get() << ' ';)"};
  const check::Checked checked = check_text(solution.text(), on_simulator());
  EXPECT_EQ(verify::verdict_text(checked.result), "passed 100/100\n") << checked.result.reason;
  EXPECT_EQ(checked.trace.output, "2 7 8 ");
}

TEST(Check, ADeviceVectorMayHoldTheData) {
  const Pipeline solution{.top = "#include <thrust/device_vector.h>",
                          .end_of_setup = R"(thrust::device_vector<float> filled(job.n, 2.5f);
float last;
cudaMemcpy(&last, filled.data().get() + job.n - 1, sizeof last, cudaMemcpyDefault);
printf("%g ", last);)"};
  const check::Checked checked = check_text(solution.text(), on_simulator());
  EXPECT_EQ(verify::verdict_text(checked.result), "passed 100/100\n") << checked.result.reason;
  EXPECT_EQ(checked.trace.output, "2.5 2.5 2.5 ");
}

TEST(Check, ACallThatTheSimulatorLacksIsUnjudgedAndNamed) {
  const Pipeline solution{.end_of_setup = "cudaIpcCloseMemHandle(nullptr);"};
  const Result result = check_text(solution.text(), on_simulator()).result;
  EXPECT_EQ(result.status, Status::unjudged);
  EXPECT_NE(result.reason.find("cudaIpcCloseMemHandle"), std::string::npos) << result.reason;
}

TEST(Check, TheSeedDecidesTheInputs) {
  const Pipeline solution{.join = "cudaDeviceSynchronize();\njob.output[200] = job.input[200];"};
  const auto first_wrong = [&](std::uint64_t seed) {
    check::Options options = on_simulator();
    options.seed = seed;
    return check_text(solution.text(), options).trace.lab->phases.at(1).wrong.value();
  };
  const WrongValue wrong = first_wrong(7);
  EXPECT_EQ(wrong.index, 200U);
  EXPECT_EQ(wrong.count, 1U);
  EXPECT_EQ(wrong.chunk, 1);
  EXPECT_EQ(wrong.looks, WrongValue::Looks::unprocessed);
  EXPECT_EQ(first_wrong(7).expected, wrong.expected);
  EXPECT_NE(first_wrong(8).expected, wrong.expected);
}

TEST(Check, WhatTheLastRoundLeftOnTheDeviceIsPoisoned) {
  const Pipeline solution{
      .top = "bool first_run;",
      .end_of_setup = "first_run = true; static float* kept; cudaMalloc(&kept, 4); spare = kept;",
      .join = R"(cudaDeviceSynchronize();
if (first_run) cudaMemcpy(spare, data, 4, cudaMemcpyDefault);
cudaMemcpy(job.output, spare, 4, cudaMemcpyDefault);
first_run = false;)"};
  const Trace trace = check_text("float* spare;\n" + solution.text(), on_simulator()).trace;
  EXPECT_FALSE(trace.lab->phases.at(1).wrong);
  EXPECT_EQ(trace.lab->phases.at(2).wrong.value().looks, WrongValue::Looks::poisoned);
}

TEST(Check, ASleepInPlaceOfAJoinIsUnfinishedWork) {
  const Pipeline solution{.top = "#include <unistd.h>", .join = "usleep(50'000);"};
  const check::Checked checked = check_text(solution.text(), on_simulator());
  EXPECT_EQ(checked.result.findings.at(0).code, Code::unfinished_work);
  const Phase& delayed = checked.trace.lab->phases.at(2);
  EXPECT_GT(delayed.delay, 100 * millisecond);
  EXPECT_TRUE(delayed.wrong);
}

TEST(Check, ARaceGetsAWitnessRound) {
  const Pipeline solution{.in_loop =
                              "cudaMemcpyAsync(job.output + first, data + first, count * 4, "
                              "cudaMemcpyDefault, streams[(c + 1) % 8]);"};
  const check::Checked checked = check_text(solution.text(), on_simulator());
  EXPECT_EQ(checked.result.findings.at(0).code, Code::race);
  using enum PhaseKind;
  EXPECT_EQ(phases_of_last_job(checked.trace),
            std::vector({setup, timed, delayed, witness, teardown}));
}

TEST(Check, PausesBetweenChunksAreShownUpByControlRounds) {
  const Pipeline solution{.top = "#include <unistd.h>", .in_loop = "usleep(1000); // HERE"};
  const check::Checked checked = check_text(solution.text(), on_simulator());
  ASSERT_EQ(checked.result.findings.size(), 1U) << checked.result.reason;
  EXPECT_EQ(checked.result.findings[0].code, Code::no_overlap);
  EXPECT_EQ(checked.result.findings[0].line, solution.marked_line());
  EXPECT_EQ(std::ranges::count(phases_of_last_job(checked.trace), PhaseKind::control), 5);
}

/// Each chunk is submitted, under one mutex, and then awaited by a thread of its own.
Result check_threads(const std::string& wait) {
  std::string text =
      Pipeline{.top =
                   "#include <mutex>\n#include <thread>\n#include <vector>\n"
                   "std::mutex mutex;\nstd::vector<std::thread> threads;",
               .in_loop = wait + "});",
               .join = "for (auto& thread : threads) thread.join();\nthreads.clear();"}
          .text();
  text.insert(text.find("const int first"),
              "threads.emplace_back([&, c] { std::unique_lock<std::mutex> lock(mutex);\n");
  return check_text(text, on_simulator()).result;
}

TEST(Check, AMutexHeldAcrossAWaitStopsOverlap) {
  for (const char* wait :
       {"cudaStreamSynchronize(streams[c]);", "while (cudaStreamQuery(streams[c])) {}"}) {
    const Result result = check_threads(wait);
    ASSERT_EQ(result.findings.size(), 1U) << wait << result.reason;
    EXPECT_EQ(result.findings[0].code, Code::no_overlap);
  }
}

TEST(Check, AMutexThatOnlyGuardsSubmissionCostsNothing) {
  const Result result = check_threads("lock.unlock(); cudaStreamSynchronize(streams[c]);");
  EXPECT_EQ(verify::verdict_text(result), "passed 100/100\n");
}

TEST(Check, ARightAnswerIsNotFailedOnAnotherDevice) {
  for (const model::DeviceModel& device :
       {model::DeviceModel{.copy_engines = 1}, model::DeviceModel{.copy_engines = 0},
        model::DeviceModel{.bytes_per_ns = 3}}) {
    check::Options options = on_simulator();
    options.simulated = device;
    const Result result = check_text(Pipeline{}.text(), options).result;
    EXPECT_NE(result.status, Status::failed) << verify::verdict_text(result);
  }
}

TEST(Check, RunsInTheSandbox) {
  if (!sandbox::isolation_problem().empty()) GTEST_SKIP() << "no sandbox can start here";
  const fs::path reference = Course().lab("1").reference / "solution.cu";
  const Pipeline solution{
      .top = "#include <cstdio>",
      .end_of_setup = "putchar(fopen(\"" + reference.string() + "\", \"r\") ? 'y' : 'n');"};
  check::Options options = on_simulator();
  options.isolation.emplace();
  const check::Checked checked = check_text(solution.text(), options);
  EXPECT_EQ(checked.result.status, Status::passed) << checked.result.reason;
  EXPECT_EQ(checked.trace.output, "nnn");
  EXPECT_EQ(check_text(solution.text(), on_simulator()).trace.output, "yyy");
}

TEST(Check, TheGpusLockIsHeldByOneAtATime) {
  const std::string uuid = "GPU-made-up-" + std::to_string(::getpid());
  std::optional<check::GpuLock> first(std::vector{uuid});
  auto second = std::async(std::launch::async, [&] { const check::GpuLock lock({uuid}); });
  EXPECT_EQ(second.wait_for(100ms), std::future_status::timeout);
  first.reset();
  EXPECT_EQ(second.wait_for(30s), std::future_status::ready);
  fs::remove("/tmp/overlab-" + uuid + ".lock");
}

TEST(CheckCommand, AskingForAGpuThatIsNotThereIsUnjudged) {
  sandbox::Command command =
      overlab({"check", Course().lab("1").starter(), "--backend", "gpu", "--json"});
  command.environment["CUDA_VISIBLE_DEVICES"] = "";
  const sandbox::Outcome outcome = sandbox::run(command);
  EXPECT_EQ(outcome.code, 3);
  const json::Value result = json::Value::parse(outcome.output, "the result");
  EXPECT_EQ(result["status"].string(), "unjudged");
  EXPECT_TRUE(result["score"].is_null());
}

TEST(CheckCommand, AMistypedLabSuggestsTheNearest) {
  const sandbox::Outcome outcome =
      sandbox::run(overlab({"check", Course().lab("1").starter(), "--lab", "move-the-snyc"}));
  EXPECT_EQ(outcome.code, 2);
  EXPECT_NE(outcome.errors.find("move-the-sync"), std::string::npos) << outcome.errors;
}

TEST(CheckCommand, WritesItsFilesAndOnlyJsonToStdout) {
  const TempDir folder;
  write_file(folder.path() / "mine.cu", Pipeline{}.text());
  const sandbox::Outcome outcome =
      sandbox::run(overlab({"check", "mine.cu", "--lab", "1", "--backend", "sim", "--json",
                            "--html", "report.html", "--save-trace", "trace.json.gz"},
                           folder.path()));
  EXPECT_EQ(outcome.code, 0) << outcome.errors;
  EXPECT_EQ(json::Value::parse(outcome.output, "the result")["score"].number(), 100);
  EXPECT_EQ(load_trace(folder.path() / "trace.json.gz").lab->solution, "mine.cu");
  EXPECT_NE(read_file(folder.path() / "report.html").find("early-sync"), std::string::npos);
}

TEST(CheckCommand, PrintsAHostedAutogradersResults) {
  const auto score_for = [](const char* site) {
    const sandbox::Outcome outcome =
        sandbox::run(overlab({"check", Course().lab("1").starter(), "--backend", "sim", "--format",
                              site, "--no-sandbox"}));
    return json::Value::parse(outcome.output, site)["score"].number();
  };
  EXPECT_EQ(score_for("gradescope"), 40);
  EXPECT_DOUBLE_EQ(score_for("prairielearn"), 0.4);
}

TEST(CheckCommand, AHostedGradeCountsQuestionsThatHaveNoFileOfAnswers) {
  const TempDir folder;
  write_file(folder.path() / "solution.cu",
             read_file(Course().lab("pipeline").reference / "solution.cu"));
  const sandbox::Outcome outcome =
      sandbox::run(overlab({"check", "--lab", "pipeline", "--backend", "sim", "--format",
                            "prairielearn", "--no-sandbox"},
                           folder.path()));
  EXPECT_NEAR(json::Value::parse(outcome.output, "the result")["score"].number(), 75. / 85, 1e-3);
}

TEST(CheckCommand, KillingItEndsTheSolution) {
  const TempDir folder;
  write_file(folder.path() / "solution.cu",
             Pipeline{.top = "#include <fstream>\n#include <unistd.h>",
                      .join = "std::ofstream(\"pid\") << getpid(); pause();"}
                 .text());
  // The shell stays, so that this test's own keeper has no cause to clean up.
  sandbox::Command command =
      overlab({"check", "solution.cu", "--lab", "1", "--backend", "sim"}, folder.path());
  command.argv.insert(command.argv.begin(),
                      {"sh", "-c", "\"$@\" & echo $! >parent; sleep 120", "sh"});
  const sandbox::Process shell(command);
  const auto within_a_minute = [](auto holds) {
    for (int tries = 0; tries < 6000 && !holds(); ++tries) std::this_thread::sleep_for(10ms);
    return holds();
  };
  int runner = 0;
  int parent = 0;
  ASSERT_TRUE(within_a_minute([&] {
    return std::ifstream(folder.path() / "pid") >> runner &&
           std::ifstream(folder.path() / "parent") >> parent;
  }));
  ASSERT_EQ(::kill(runner, 0), 0);
  ::kill(parent, SIGKILL);
  EXPECT_TRUE(within_a_minute([&] { return ::kill(runner, 0) != 0; }));
}

TEST(DoctorCommand, SaysWhatIsMissingAndHowToMendIt) {
  sandbox::Command command = overlab({"doctor", "--json"});
  command.environment["OVERLAB_CACHE"] = "/proc/nowhere";
  const sandbox::Outcome outcome = sandbox::run(command);
  EXPECT_EQ(outcome.code, 3);
  const json::Value cache =
      json::Value::parse(outcome.output, "the report")["probes"].items().at(0);
  EXPECT_EQ(cache["state"].string(), "broken");
  EXPECT_NE(cache["fix"].string().find("OVERLAB_CACHE"), std::string::npos);

  const sandbox::Outcome healthy = sandbox::run(overlab({"doctor"}));
  EXPECT_EQ(healthy.code, 0) << healthy.output;
  EXPECT_NE(healthy.output.find("move-the-sync ran in"), std::string::npos);
}

TEST(Verify, ReadsWhatASolutionDeclares) {
  const auto declared = verify::declared_in_comments(
      "a();  // expect: race, warning leak\r\n// expect: early-sync\n\nb();\n// expect-anywhere: "
      "crash\n",
      "x.cu");
  ASSERT_EQ(declared.size(), 4U);
  EXPECT_EQ(declared[0].lines, std::vector{1});
  EXPECT_EQ(declared[1].severity, Severity::warning);
  EXPECT_EQ(declared[2].lines, std::vector{4});
  EXPECT_TRUE(declared[3].lines.empty());
  EXPECT_THROW(verify::declared_in_comments("// expect: rcae", "x.cu"), InputError);

  EXPECT_EQ(verify::declared_for_starter("# why\nrace: b()\n", "e", "a();\nb();\n").at(0).lines,
            std::vector{2});
  EXPECT_THROW(verify::declared_for_starter("race: c()", "e", "a();"), InputError);
}

TEST(Verify, AnyOtherFailureIsNotTheIntendedOne) {
  const Lab lab = Course().lab("1");
  const verify::Case test{.lab = &lab, .declared = {{Code::early_sync, Severity::error, {5}}}};
  Result result{
      .status = Status::failed,
      .score = 40,
      .max_score = 100,
      .criteria = {{.id = "overlap", .outcome = Verdict::missed, .note = "early-sync"}},
      .findings = {{.code = Code::early_sync, .file = "a.cu", .line = 5, .message = "waits"}},
      .solution = "a.cu"};
  using Problems = std::vector<std::string>;
  EXPECT_EQ(verify::problems_with(test, result), Problems{});

  result.findings[0].line = 6;
  EXPECT_EQ(verify::problems_with(test, result),
            Problems({"no error[early-sync] at line 5",
                      "unexpected error[early-sync] at a.cu:6: waits"}));

  result.findings[0].severity = Severity::warning;
  EXPECT_EQ(verify::problems_with({.lab = &lab, .right = true}, result),
            Problems({"unexpected warning[early-sync] at a.cu:6: waits",
                      "'overlap' was lost, and no finding says why"}));
}

}  // namespace
}  // namespace overlab::test
