// A lab whose buffers hold doubles and 64-bit integers.
#include <gtest/gtest.h>

#include "app/staff/verify/cases.h"
#include "lab_api/round.h"
#include "run/check/pipeline.h"
#include "support/text.h"

namespace overlab::test {
namespace {

constexpr const char* wide_header = R"(#pragma once
#include <cuda_runtime.h>
#pragma GCC visibility push(default)
struct Job {
  int n, chunks;
  int* mark;  // one element, so that the outputs behind it need padding
  double *values, *scaled;
  long long* keys;
  unsigned long long* hashed;
};
__global__ void both(double* values, long long* keys, int n);
void setup(Job& job);
void run(const Job& job);
void teardown(Job& job);
#pragma GCC visibility pop
)";

constexpr const char* wide_driver = R"(#include "lab.h"
#include "lab_api/driver.h"
namespace {
struct Both {
  static constexpr const char* name = "both";
  LAB_FUNCTION static lab::Work work(lab::Size threads, double* values, long long* keys, int n) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, 3 * lab::copy_time<double>(count))
        .reads(values, count).writes(values, count).reads(keys, count).writes(keys, count);
  }
  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, double* values,
                                   long long* keys, int) {
    values[i] = secret.mix64(values[i]);
    keys[i] = secret.mix64(keys[i], 1);
  }
};
}
__global__ void both(double* values, long long* keys, int n) {
  lab::run_kernel<Both>(values, keys, n);
}
LAB_DRIVER(driver) {
  constexpr int n = 1'000'001, chunks = 7;
  constexpr lab::Owner pinned = lab::Owner::driver_pinned;
  driver.kernel<Both>(both);
  auto job = driver.job("the job", {n, chunks});
  job.output("mark", &Job::mark, 1, pinned);
  job.input("values", &Job::values, n, pinned);
  job.input("keys", &Job::keys, n, pinned);
  job.output("scaled", &Job::scaled, n, pinned).within(1e-12);
  job.output("hashed", &Job::hashed, n, pinned);
  job.expect([](const Job& it, lab::Secret secret) {
    *it.mark = 1;
    lab::compute<Both>(secret, it.values, it.keys, it.n);
    memcpy(it.scaled, it.values, it.n * sizeof(double));
    memcpy(it.hashed, it.keys, it.n * sizeof(long long));
  });
  for (const int size : lab::cut(n, chunks)) {
    const lab::Step upload = job.upload(16 * size);
    const lab::Step kernel = job.launch<Both>(nullptr, nullptr, size).after(upload);
    job.download(16 * size).after(kernel);
  }
}
)";

/// A right answer, unless MISTAKE names one.
constexpr const char* wide_solution = R"(#include <string>
#include "lab.h"
const std::string mistake = MISTAKE;
double* values;
long long* keys;
cudaStream_t streams[7];
void setup(Job& job) {
  cudaMalloc(&values, job.n * 8);
  cudaMalloc(&keys, job.n * 8);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}
void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = 1LL * job.n * c / job.chunks;
    const int count = 1LL * job.n * (c + 1) / job.chunks - first;
    const auto copy = [&](void* to, const void* from) {
      cudaMemcpyAsync(to, from, count * 8, cudaMemcpyDefault, streams[c]);
    };
    copy(values + first, job.values + first);
    copy(keys + first, job.keys + first);
    both<<<count / 256 + 1, 256, 0, streams[c]>>>(values + first, keys + first, count);
    if (mistake != "no download" || c != 3) copy(job.scaled + first, values + first);
    copy(job.hashed + first, keys + first);
  }
  cudaDeviceSynchronize();
  *job.mark = 1;
  job.scaled[5] *= 1 + 1e-13;
  if (mistake == "inexact") job.scaled[6] *= 1 + 1e-9;
  if (mistake == "high bit") job.hashed[7] = 1ULL << 63;
  if (mistake == "input") job.hashed[8] = job.keys[8];
}
void teardown(Job&) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFree(keys);
}
)";

check::Checked check_wide(const std::string& mistake) {
  const TempDir folder;
  Lab lab = Course().lab("move-the-sync");
  lab.dir = folder.path() / "lab";
  lab.driver = folder.path() / "wide.cu";
  const fs::path solution = lab.dir / "solution.cu";
  fs::create_directory(lab.dir);
  write_file(lab.dir / "lab.h", wide_header);
  write_file(lab.driver, wide_driver);
  write_file(solution, "#define MISTAKE \"" + mistake + "\"\n" + wide_solution);
  return check::check(lab, {solution, lab.dir}, on_simulator());
}

TEST(WideTypes, AnAnswerWithinTheTolerancePasses) {
  const check::Checked checked = check_wide("none");
  EXPECT_EQ(verify::verdict_text(checked.result), "passed 100/100\n") << checked.result.reason;
}

TEST(WideTypes, AWrongValueIsShownWhole) {
  const std::map<std::string, std::string> messages = {
      {"inexact", "and should be within "},
      {"high bit", "hashed[7], in chunk 0, is 9223372036854775808 and"},
      {"input", "it is still the input"},
      {"no download", "it was never written"}};
  for (const auto& [mistake, message] : messages) {
    const std::vector<Finding> findings = check_wide(mistake).result.findings;
    const auto wrong = std::ranges::find(findings, Code::wrong_result, &Finding::code);
    ASSERT_NE(wrong, findings.end()) << mistake;
    EXPECT_HAS(wrong->message, message);
  }
}

TEST(WideTypes, InputsDoNotFitNarrowerOnesAndPoisonStays) {
  const lab::Round round(1, 0, 0);
  const lab::BufferInfo buffer{"", 0, 100, sizeof(double), lab::Number::floating};
  std::vector<double> values(buffer.elements);
  round.fill(buffer, 0, values.data());
  EXPECT_GT(std::ranges::count_if(values, [](double x) { return static_cast<float>(x) != x; }), 90);
  EXPECT_EQ(lab::real_of(buffer, round.bits(buffer, 0, 42)), values[42]);

  const std::uint64_t poison = lab::widened(lab::poisoned_bits);
  EXPECT_EQ(round.secret().mix64(poison), poison);
  EXPECT_NE(round.secret().mix64(std::uint64_t{1} << 40), round.secret().mix64(std::uint64_t{0}));
  EXPECT_NE(round.secret().mix64(1.0), lab::Round(1, 0, 1).secret().mix64(1.0));
}

}  // namespace
}  // namespace overlab::test
