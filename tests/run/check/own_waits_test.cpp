// Waits that a solution makes by its own means are judged by what they do on a slow device.

#include <gtest/gtest.h>

#include "run/check/pipeline.h"

namespace overlab::test {
namespace {

constexpr const char* counted_callbacks = R"(
#include <unistd.h>
#include <atomic>
#include <condition_variable>
std::mutex mutex;
std::condition_variable changed;
std::atomic<int> landed;
void CUDART_CB note_landing(void*) {
  const std::lock_guard<std::mutex> lock(mutex);
  ++landed;
  changed.notify_one();
})";
constexpr const char* queue_callback = "cudaLaunchHostFunc(streams[c], note_landing, nullptr);";

Result result_of(const Pipeline& solution) {
  return check_text(solution.text(), on_simulator()).result;
}

void expect_error(const Pipeline& solution, Code code, const std::string& words) {
  const Result result = result_of(solution);
  EXPECT_EQ(result.status, Status::failed);
  ASSERT_FALSE(result.findings.empty());
  const Finding& first = result.findings.front();
  EXPECT_EQ(first.code, code);
  EXPECT_EQ(first.line, solution.marked_line());
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, first.message);
}

TEST(OwnWaits, PollsWithSleepsThatGiveUp) {
  expect_error({.top = "#include <unistd.h>", .join = R"(
for (cudaStream_t stream : streams) {
  for (int i = 0; i < 1000 && cudaStreamQuery(stream) != cudaSuccess; ++i) usleep(1000); // HERE
})"},
               Code::unfinished_work, "gives up");
}

TEST(OwnWaits, AWaitForAFlagThatTimesOut) {
  expect_error(
      {.top = counted_callbacks, .in_loop = std::string(queue_callback) + " // HERE", .join = R"(
std::unique_lock<std::mutex> lock(mutex);
changed.wait_for(lock, std::chrono::seconds(30), [&] { return landed >= job.chunks; });
landed = 0;)"},
      Code::unfinished_work, "gives up");
}

TEST(OwnWaits, PollsUntilADeadline) {
  expect_error({.top = "#include <chrono>\n#include <unistd.h>", .join = R"(
const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
for (cudaStream_t stream : streams) {
  while (std::chrono::steady_clock::now() < deadline && cudaStreamQuery(stream)) usleep(50'000); // HERE
})"},
               Code::unfinished_work, "gives up");
}

TEST(OwnWaits, AShortTimedWaitForEveryChunkIsStillAnEarlySync) {
  expect_error({.top = "#include <future>\nstd::promise<void> landed[8];", .in_loop = R"(
landed[c] = {};
std::future<void> future = landed[c].get_future();
cudaLaunchHostFunc(streams[c], [](void* p) { ((std::promise<void>*)p)->set_value(); }, landed + c); // HERE
future.wait_for(std::chrono::milliseconds(20));)"},
               Code::early_sync, "a signal from the host function");
}

TEST(OwnWaits, SoIsAWaitThatAnotherThreadMakes) {
  const Result result = result_of({.top = "#include <future>", .in_loop = R"(
std::async(std::launch::async, [&] { cudaStreamSynchronize(streams[c]); }).get();)"});
  EXPECT_EQ(result.score, 40);
  EXPECT_EQ(result.findings.at(0).code, Code::early_sync);
}

TEST(OwnWaits, WaitsWithNoLimitAreRight) {
  const Pipeline polls{.join = R"(
for (cudaStream_t stream : streams) {
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {}
})"};
  const Pipeline naps{.top = counted_callbacks,
                      .in_loop = queue_callback,
                      .join = "while (landed < job.chunks) usleep(200);\nlanded = 0;"};
  const Pipeline blocks{.top = counted_callbacks, .in_loop = queue_callback, .join = R"(
std::unique_lock<std::mutex> lock(mutex);
changed.wait(lock, [&] { return landed == job.chunks; });
landed = 0;)"};
  for (const Pipeline& solution : {polls, naps, blocks}) {
    const Result result = result_of(solution);
    EXPECT_EQ(result.status, Status::passed) << solution.join;
    EXPECT_FALSE(result.needs_rerun);
  }
}

TEST(OwnWaits, AFlagAfterEveryChunkIsAnEarlySync) {
  expect_error(
      {.top = counted_callbacks,
       .in_loop = std::string(queue_callback) + " // HERE\nwhile (landed == 0) {}\nlanded = 0;"},
      Code::early_sync, "a signal from the host function");
}

}  // namespace
}  // namespace overlab::test
