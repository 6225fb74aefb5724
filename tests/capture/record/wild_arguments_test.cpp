// Whatever a call is given, and whatever CUDA answers, the trace can be read.
#include <random>

#include "capture/record/program.h"

namespace overlab::record {
namespace {

using WildArguments = Program;

TEST_F(WildArguments, FreeingGarbageIsAFailedCall) {
  void* garbage = reinterpret_cast<void*>(0xfefefefefefefe00);
  recorder_.enter("cudaFree", &garbage);
  validate_trace(trace(), "the trace of a program that dies in the call");
  const Call freed = row(recorder_.exit(cudaErrorInvalidValue));
  EXPECT_EQ(freed.outcome, Outcome::failed);
  EXPECT_EQ(trace().name(freed.error), "cudaErrorInvalidValue");
}

TEST_F(WildArguments, NoNumberDamagesTheTrace) {
  // Calls that take only numbers. Those that CUDA may accept unchecked also succeed here.
  const std::vector<std::string> unchecked = {
      "cudaFree",          "cudaFreeHost",       "cudaHostUnregister", "cudaFreeAsync",
      "cuMemFree_v2",      "cudaMemcpy",         "cudaMemcpyAsync",    "cudaMemcpy2D",
      "cudaMemcpy2DAsync", "cudaMemcpyToSymbol", "cudaMemset",         "cudaMemset2D",
      "cudaMemset3D",      "cuMemsetD2D32",      "cuMemcpyHtoD_v2",    "cuMemcpyPeer"};
  std::vector<std::string> refused = {
      "cudaMalloc",          "cudaMallocPitch",      "cudaMallocAsync",        "cudaHostRegister",
      "cudaSetDevice",       "cudaMemcpyPeer",       "cudaMemcpyBatchAsync",   "cudaEventRecord",
      "cudaStreamWaitEvent", "cudaEventElapsedTime", "cudaMemcpy3DBatchAsync", "cudaGraphLaunch",
      "cudaLaunchKernel",    "cuCtxRecordEvent",     "cudaIpcGetEventHandle",  "cudaStreamDestroy"};
  refused.insert(refused.end(), unchecked.begin(), unchecked.end());

  std::mt19937_64 random(11);
  const auto numbers = [&] {
    std::array<std::uint64_t, 12> params{};
    for (std::uint64_t& one : params) one = random() >> (random() % 3 * 31);
    return params;
  };
  recorder_.watch_sources(true);
  for (int turn = 0; turn < 40; ++turn) {
    for (const std::string& name : refused) {
      EXPECT_EQ(row(call(name, numbers(), cudaErrorInvalidValue)).outcome, Outcome::failed);
    }
    for (const std::string& name : unchecked) call(name, numbers());
  }
  EXPECT_NO_THROW(validate_trace(trace(), "the trace"));
}

}  // namespace
}  // namespace overlab::record
