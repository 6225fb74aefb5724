// Solutions with kernels of their own.
#include <gtest/gtest.h>

#include "app/staff/verify/cases.h"
#include "run/check/footprint_copier.h"
#include "run/check/pipeline.h"

namespace overlab::test {
namespace {

/// Its kernel fills a table, which a copy on another stream reads with no order between them.
const Pipeline racing_on_a_variable{
    .top = R"(__device__ int table[8];
int* seen;
__global__ void note(const float* data, int c) { table[c] = data[0]; })",
    .end_of_setup = "cudaMallocHost(&seen, 32);",
    .in_loop = R"(note<<<1, 1, 0, streams[c]>>>(data + first, c);
cudaMemcpyFromSymbolAsync(seen + c, table, 4, 4 * c, cudaMemcpyDefault, streams[7 - c]);)",
    .teardown = "void teardown(Job& job) { release(job); cudaFreeHost(seen); }"};

std::string verdict_of(const Trace& trace) {
  return verify::verdict_text(check::rescore(Course().lab("1"), trace, std::nullopt).result);
}

TEST(OwnKernels, TheirBytesCarryOverToAnotherRun) {
  const Trace simulated = check_text(racing_on_a_variable.text(), on_simulator()).trace;
  const Trace original = check_text(racing_on_a_variable.text(), on_simulator()).trace;
  Trace other = original;
  for (Operation& operation : other.operations) {
    if (!check::is_own_kernel(operation)) continue;
    operation.provenance = Provenance::guessed;
    operation.accesses.clear();
    operation.nominal = 0;
  }
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "race", verdict_of(original));
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "race", verdict_of(other));

  ASSERT_TRUE(check::FootprintCopier(simulated, other).copy_new());
  EXPECT_EQ(verdict_of(other), verdict_of(original));
  for (Id id = 0; id < other.operations.size(); ++id) {
    if (!check::is_own_kernel(other.operations[id])) continue;
    ASSERT_EQ(other.operations[id].accesses.size(), 2U);
    EXPECT_EQ(other.operations[id].nominal, original.operations[id].nominal);
    const auto read = [](const Operation& kernel) {
      return std::ranges::find(kernel.accesses, AccessKind::read, &Access::kind)->address;
    };
    EXPECT_EQ(read(other.operations[id]), read(original.operations[id]));
  }
}

TEST(OwnKernels, AnOverrunIsOneFindingAtTheKernelsLine) {
  const Pipeline solution{
      .top = "__global__ void mine(float* data, int n) {\n data[n + 2] = 0; // HERE\n}",
      .end_of_setup = "mine<<<1, 1>>>(data, job.n);"};
  const Result result = check_text(solution.text(), on_simulator()).result;
  ASSERT_EQ(result.findings.size(), 1U);
  const Finding& finding = result.findings[0];
  EXPECT_EQ(finding.code, Code::cuda_error);
  EXPECT_EQ(finding.line, solution.marked_line());
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "8 bytes past the end", finding.message);
  ASSERT_EQ(finding.related.size(), 2U);
  EXPECT_EQ(finding.related[1].message, "the memory is allocated here");
}

TEST(OwnKernels, NoneMayTakeTheNameOfALabs) {
  const std::string text = R"(struct Job;
static __global__ void transform(const float*, float*, int) {}
void setup(Job&) {}
void run(const Job&) { transform<<<1, 1>>>(nullptr, nullptr, 0); }
void teardown(Job&) {}
)";
  const Result result = check_text(text, on_simulator()).result;
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].message, "the solution defines transform, which the lab supplies");
}

TEST(OwnKernels, TheSimulatorsTimeIsNotTheSolutions) {
  const Pipeline solution{
      .top = R"(__global__ void churn(float* to) {
  float x = threadIdx.x;
  for (int i = 0; i < 6000; ++i) x = x * x + 0.1f;
  if (x == 3) *to = x;
})",
      .end_of_setup = "static bool done = (churn<<<1024, 1024>>>(data), true);"};
  check::Options options = on_simulator();
  options.timeout = std::chrono::milliseconds(500);
  const Result result = check_text(solution.text(), options).result;
  EXPECT_EQ(verify::verdict_text(result), "passed 100/100\n") << result.reason;
}

}  // namespace
}  // namespace overlab::test
