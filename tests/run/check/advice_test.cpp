// A mistake gets the finding that says what to mend, and no innocent line is blamed beside it.

#include <gtest/gtest.h>

#include "app/staff/verify/cases.h"
#include "run/check/pipeline.h"
#include "support/text.h"

namespace overlab::test {
namespace {

constexpr std::string_view download =
    "cudaMemcpyAsync(job.output + first, data + first, count * 4, cudaMemcpyDefault, streams[c]);";

/// The errors of a solution, each as "line code: message; help".
std::vector<std::string> errors_of(const std::string& text,
                                   const std::string& lab = "move-the-sync") {
  std::vector<std::string> errors;
  for (const Finding& finding : check_text(text, on_simulator(), lab).result.findings) {
    if (finding.severity != Severity::error) continue;
    errors.push_back(std::to_string(finding.line) + " " + std::string(to_string(finding.code)) +
                     ": " + finding.message + "; " + finding.help);
  }
  return errors;
}

/// Expects an error with these words at the line marked `// HERE`, and no other with that code.
void expect_advice(const std::string& text, const std::string& code, const std::string& words) {
  const auto line = 1 + std::ranges::count(text.substr(0, text.find("// HERE")), '\n');
  std::vector<std::string> errors = errors_of(text);
  const std::string all = testing::PrintToString(errors);
  std::erase_if(errors, [&](const std::string& error) {
    return error.find(" " + code + ": ") == std::string::npos;
  });
  ASSERT_EQ(errors.size(), 1U) << all;
  EXPECT_TRUE(errors[0].starts_with(std::to_string(line) + " ")) << line << all;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, errors[0]);
}

/// The findings of one of a lab's own solutions.
std::vector<Finding> findings_of(const std::string& name, const std::string& solution) {
  const Lab lab = Course().lab(name);
  return check::check(lab, {lab.reference / solution, lab.reference.parent_path()}, on_simulator())
      .result.findings;
}

std::string text_of(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += finding.message + "\n" + finding.detail + "\n" + finding.help + "\n";
  }
  return text;
}

TEST(Advice, ACopyWithItsPointersSwapped) {
  expect_advice(replaced(Pipeline{}.text(), download,
                         "cudaMemcpyAsync(data + first, job.output + first, count * 4, "
                         "cudaMemcpyDefault, streams[c]); // HERE"),
                "work-skipped", "goes the wrong way: it reads job.output");
}

TEST(Advice, AGarbagePointerThatIsFreed) {
  expect_advice(Pipeline{.end_of_setup = "cudaFree((void*)0xfefefefefefefe00); // HERE"}.text(),
                "cuda-error", "the very pointer that was allocated");
}

TEST(Advice, AnElapsedTimeThatIsAskedForTooEarly) {
  const Pipeline timed{.top = "cudaEvent_t start, stop; float ms;",
                       .end_of_setup = "cudaEventCreate(&start); cudaEventCreate(&stop);",
                       .in_loop = "cudaEventRecord(c == 0 ? start : stop, streams[c]);",
                       .join =
                           "cudaEventRecord(stop, streams[0]);\n"
                           "cudaEventElapsedTime(&ms, start, stop); // HERE\n"
                           "cudaDeviceSynchronize();"};
  const Result result = check_text(timed.text(), on_simulator()).result;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "wait for both events first", text_of(result.findings));
  EXPECT_EQ(result.score, 100);

  const Lab lab = Course().lab("event-timing");
  EXPECT_EQ(check_text(read_file(lab.starter()), on_simulator(), lab.name).result.score, 40);
}

TEST(Advice, AKernelWithoutItsChunksOffset) {
  expect_advice(replaced(Pipeline{}.text(), "(data + first, data + first, count);",
                         "(data, data, count); // HERE"),
                "work-skipped", "each chunk needs its own offset");
}

TEST(Advice, AWrongPointerIsNoFalseDependency) {
  const Pipeline solution{.top = "float* other;", .end_of_setup = "cudaMalloc(&other, job.n * 4);"};
  const std::string errors = testing::PrintToString(errors_of(
      replaced(solution.text(), "(data + first, data + first,", "(data + first, other + first,")));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "work-skipped", errors);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "false-dependency", errors);
}

TEST(Advice, AnArgumentSharedByHostFunctions) {
  const Finding first = findings_of("host-callback", "wrong/shared-argument.cu").at(0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "in its argument", first.message);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "an argument of its own", first.help);
}

TEST(Advice, AHostFunctionQueuedBeforeItsDownload) {
  for (const Finding& finding : findings_of("host-callback", "wrong/before-the-download.cu")) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "queue it after that download", finding.help);
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "argument", finding.help);
  }
}

TEST(Advice, AStreamThatWaitsInPlaceOfTheHost) {
  const std::string text = text_of(findings_of("buffer-reuse", "wrong/stream-waits.cu"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "use cudaEventSynchronize", text);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "harmless", text);
}

TEST(Advice, TheNumberOfPiecesThatIsAdvisedEarnsFullMarks) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "16 to 64",
                      text_of(findings_of("chunk-size", "wrong/two-pieces.cu")));
  const Lab lab = Course().lab("chunk-size");
  const std::string starter =
      replaced(read_file(lab.starter()), "most_streams = 2048", "most_streams = 4");
  for (const int pieces : {16, 64}) {
    const std::string text =
        replaced(starter, "piece = 4 * 1024", "piece = " + std::to_string((8 << 20) / pieces));
    EXPECT_EQ(check_text(text, on_simulator(), lab.name).result.score, 100) << pieces;
  }
}

TEST(Advice, AWrongTimeIsShownBesideTheRightOne) {
  const std::string text = text_of(findings_of("event-timing", "wrong/made-up-times.cu"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "ms, and the trace shows", text);
}

TEST(Advice, AHostThatCountsItsStepsIsNotCalledIdle) {
  const std::string text = text_of(findings_of("host-overlap", "wrong/counted-steps.cu"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "takes 30 steps", text);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "idle", text);
}

TEST(Advice, TheDeviceIsNamed) {
  const Lab lab = Course().lab("multi-gpu");
  EXPECT_PRED_FORMAT2(
      testing::IsSubstring, "its stream belongs to device 0, and device 1 is current",
      text_of(check_text(read_file(lab.starter()), on_simulator(), lab.name).result.findings));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "on device 0",
                      text_of(findings_of("multi-gpu", "wrong/one-device-joined.cu")));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "device 1 gets only 3% of the work",
                      text_of(findings_of("multi-gpu", "wrong/token-share.cu")));
}

TEST(Advice, AVectorThatIsFreedBeforeItIsUnregistered) {
  const Pipeline solution{.top = "#include <vector>", .end_of_setup = R"(
auto* scratch = new std::vector<float>(4096);
float* const registered = scratch->data();
cudaHostRegister(registered, 4096 * 4, cudaHostRegisterDefault);
delete scratch; // HERE
cudaHostUnregister(registered);)"};
  expect_advice(solution.text(), "leak", "cudaHostUnregister first");
}

TEST(Advice, StreamsThatWereNeverCreated) {
  std::string text = replaced(Pipeline{}.text(), "cudaStreamCreate(&stream)", "stream = 0");
  text = replaced(text, "cudaStreamDestroy(stream)", "(void)stream");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "or one that is still 0",
                      testing::PrintToString(errors_of(text)));
}

TEST(Advice, EveryChunkTransformingTheWholeInput) {
  const Pipeline solution{
      .top = "float* spare;",
      .end_of_setup = "cudaMalloc(&spare, job.n * sizeof(float));",
      .in_loop =
          "transform<<<job.n / 256 + 1, 256, 0, streams[c]>>>(spare, "
          "spare, job.n); cudaMemcpyAsync(spare, job.input, 0, cudaMemcpyDefault);"};
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "times the work that the job has",
                      testing::PrintToString(errors_of(solution.text())));
}

TEST(Advice, AnEventUsedAfterItWasDestroyed) {
  const Pipeline solution{
      .top = "cudaEvent_t event;",
      .end_of_setup = "cudaEventCreate(&event); cudaEventDestroy(event);",
      .in_loop = "cudaEventRecord(event, streams[c]); // HERE\ncudaEventSynchronize(event);"};
  expect_advice(solution.text(), "cuda-error", "its event has been destroyed");
}

TEST(Advice, AStreamDestroyedInEveryRun) {
  const Pipeline solution{.join =
                              "cudaDeviceSynchronize();\ncudaStreamDestroy(streams[7]); // HERE"};
  expect_advice(solution.text(), "cuda-error", "its stream has been destroyed");
}

TEST(Advice, MemoryAllocatedOnAnotherStream) {
  const Pipeline solution{.in_loop = R"(float* scratch;
cudaMallocAsync(&scratch, 4, streams[(c + 1) % 8]);
cudaMemsetAsync(scratch, 0, 4, streams[c]); // HERE
cudaFreeAsync(scratch, streams[c]);)"};
  expect_advice(solution.text(), "race", "stream-ordered allocation");
}

TEST(Advice, ThreadsJoinedOneByOne) {
  const std::string text =
      replaced(Pipeline{.top = "#include <thread>",
                        .in_loop = "cudaStreamSynchronize(streams[c]); }).join();"}
                   .text(),
               "const int first", "std::thread([&] { const int first");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "start every thread before joining any",
                      testing::PrintToString(errors_of(text)));
}

TEST(Advice, ARingsFirstLapIsNotBlamedForALaterRace) {
  const Pipeline solution{
      .top = "cudaEvent_t lap;",
      .end_of_setup = "cudaEventCreate(&lap);",
      .in_loop = "cudaEventRecord(lap, streams[c]);",
      .join =
          "cudaMemcpyAsync(job.output + job.n - 1, data + job.n - 1, 4, cudaMemcpyDefault, "
          "streams[0]);\ncudaDeviceSynchronize();"};
  const std::string errors = testing::PrintToString(
      errors_of(replaced(solution.text(), "const int first",
                         "cudaStreamWaitEvent(streams[c], lap);\nconst int first")));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, " race: ", errors);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "empty-wait", errors);
}

TEST(Advice, AWellPlacedEventIsNotBlamedForASharedStream) {
  std::string text = replaced(
      Pipeline{.top = "cudaEvent_t done;", .end_of_setup = "cudaEventCreate(&done);"}.text(),
      download,
      "cudaEventRecord(done, streams[0]); cudaStreamWaitEvent(streams[1], done);\n"
      "cudaMemcpyAsync(job.output + first, data + first, count * 4, cudaMemcpyDefault, "
      "streams[1]);");
  text = replaced(replaced(text, "Default, streams[c]", "Default, streams[0]"), "0, streams[c]",
                  "0, streams[0]");
  const std::string errors = testing::PrintToString(errors_of(text));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "on the same stream", errors);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "cudaStreamWaitEvent", errors);
}

/// The errors of the graph lab's reference after one change.
std::string graph_errors(const std::string& from, const std::string& to) {
  const fs::path reference = Course().lab("graph-capture").reference;
  return testing::PrintToString(
      errors_of(replaced(read_file(reference / "solution.cu"), from, to), "graph-capture"));
}

TEST(Advice, PassesAreNotTakenForPiecesOrForARemainder) {
  EXPECT_HAS(graph_errors("pass < passes", "pass < 3"), "transform 3 times, and has to 16 times");
  const std::string whole =
      graph_errors("  streams.resize(job.chunks);", "job.chunks = 1; streams.resize(1);");
  EXPECT_HAS(whole, "too few pieces");
  EXPECT_HAS(whole, "about 4 pieces");
}

TEST(Advice, EachMistakeInACaptureHasItsOwn) {
  const std::string fork = "cudaStreamWaitEvent(streams[c], event);";
  EXPECT_HAS(graph_errors(fork, ";"), "never forked into the capture");
  EXPECT_HAS(graph_errors("origin = streams[0]", "origin = 0"), "null stream cannot be captured");
  EXPECT_HAS(graph_errors("cudaGraphInstantiate(&pipeline, graph);", ""), "never instantiated");
}

TEST(Advice, WorkThatIsMissingBecauseItEscapedACapture) {
  const std::string errors = graph_errors("0, streams[c]>>>", "0, cudaStreamPerThread>>>");
  EXPECT_HAS(errors, "the work at line 24 escapes the capture");
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "remainder", errors);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "offset", errors);
}

TEST(Advice, AResetReleasesEverything) {
  const Pipeline solution{.teardown = "void teardown(Job&) { cudaDeviceReset(); }"};
  EXPECT_EQ(verify::verdict_text(check_text(solution.text(), on_simulator()).result),
            "passed 100/100\n");
}

TEST(Advice, ManagedMemoryIsAHostBufferButNotAPinnedOne) {
  for (const char* kind : {"cudaMemcpyDefault", "cudaMemcpyHostToDevice"}) {
    std::string text = replaced(Pipeline{}.text(), "cudaMemcpyDefault", kind);
    text = replaced(text, "cudaMallocHost(&job.input", "cudaMallocManaged(&job.input");
    text = replaced(text, "cudaFreeHost(job.input)", "cudaFree(job.input)");
    const Result result = check_text(text, on_simulator(), "pinned-memory").result;
    ASSERT_EQ(result.findings.size(), 1U) << kind << result.reason;
    EXPECT_EQ(result.findings[0].message,
              "1 of the job's host buffers are not pinned when run begins");
  }
}

}  // namespace
}  // namespace overlab::test
