// A lab's own solution, changed in one way: the score follows what it does, not how it is spelled.

#include <gtest/gtest.h>

#include "run/check/pipeline.h"
#include "support/text.h"

namespace overlab::test {
namespace {

using Edits = std::vector<std::pair<std::string, std::string>>;

Result edited(const std::string& name, const Edits& edits) {
  const Lab lab = Course().lab(name);
  std::string text = read_file(lab.reference / "solution.cu");
  for (const auto& [from, to] : edits) text = replaced(text, from, to);
  return check_text(text, on_simulator(), name).result;
}

TEST(Behaviour, PeerAccessThatIsAlreadyEnabledCostsNothing) {
  const Edits edits = {{"cudaMalloc(&buffers[device], bytes);",
                        "cudaMalloc(&buffers[device], bytes);"
                        "if (cudaDeviceEnablePeerAccess(1 - device, 0)) cudaGetLastError();"}};
  EXPECT_EQ(edited("multi-gpu", edits).score, 100);
}

TEST(Behaviour, OneManagedBufferIsNotOneForEachDevice) {
  const Edits edits = {
      {"cudaMalloc(&buffers[device], bytes);",
       "if (device == 0) cudaMallocManaged(buffers, bytes); else buffers[1] = buffers[0];"},
      {"for (float* buffer : buffers) cudaFree(buffer);", "cudaFree(buffers[0]);"}};
  EXPECT_EQ(edited("multi-gpu", edits).score, 40);
}

TEST(Behaviour, AnErrorMustBeTheOneThatCudaGave) {
  const Edits invents = {
      {"submitted : finished", "submitted : finished ? cudaErrorUnknown : finished"}};
  EXPECT_EQ(edited("check-errors", invents).score, 40);
  const Edits picks = {{"TRY(cudaGetLastError());",
                        "const cudaError_t error = cudaGetLastError();"
                        "if (error == 1 || error == 9) return error;"}};
  EXPECT_EQ(edited("check-errors", picks).score, 40);
}

TEST(Behaviour, ManyStepsAreNotAsManyAsItTakes) {
  const Edits edits = {
      {"while (cudaStreamQuery(stream) == cudaErrorNotReady) background_step();",
       "for (int i = 0; i < 2000 && cudaStreamQuery(stream); ++i) background_step();"
       "cudaStreamSynchronize(stream);"}};
  EXPECT_EQ(edited("host-overlap", edits).score, 50);
}

TEST(Behaviour, TheDeviceMustNotIdleBehindAHostFunctionEither) {
  const std::string run = "void run(const Job& job) {";
  const std::string receive_first =
      "static std::atomic<bool> received; received = false;"
      "cudaLaunchHostFunc(urgent, [](void* p) { receive((float*)p); received = true; }, "
      "job.request);"
      "while (!received) {}";
  const Edits edits = {{"receive(job.request);", ""},
                       {run, "#include <atomic>\n" + run + receive_first}};
  EXPECT_EQ(edited("priorities", edits).score, 75);
}

TEST(Behaviour, ATimeThatIsNeverReportedIsSaidToBeMissing) {
  const Result result = edited("event-timing", {{"report_times(", "(void)std::max("}});
  EXPECT_EQ(result.findings.at(0).message, "a run reports no time for divergent");
}

TEST(Behaviour, ACrashInAHostFunctionPointsAtItsArgument) {
  const Pipeline solution{
      .in_loop = "cudaLaunchHostFunc(streams[c], [](void* p) { ++*(int*)p; }, nullptr);"};
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "A host function's argument",
                      check_text(solution.text(), on_simulator()).result.findings.at(0).help);
}

}  // namespace
}  // namespace overlab::test
