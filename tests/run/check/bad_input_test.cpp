// Whatever a solution does wrong, it ends in one finding at its own line.

#include <gtest/gtest.h>

#include "run/check/gpus.h"
#include "run/check/pipeline.h"

namespace overlab::test {
namespace {

struct Mistake {
  std::string name;
  Pipeline solution;
  Code code;
  std::string words;  ///< in the finding's message
};

void PrintTo(const Mistake& mistake, std::ostream* out) { *out << mistake.name; }

const std::vector<Mistake> mistakes = {
    {"typo",
     {.in_loop = "cudaStreamSync(streams[c]); // HERE"},
     Code::compile_error,
     "cudaStreamSync"},
    {"no_teardown",
     {.teardown = "void teardown(Job job) {} // HERE"},
     Code::compile_error,
     "does not define teardown"},
    {"stray_main",
     {.top = "int main() { return 0; } // HERE"},
     Code::compile_error,
     "must not define main"},
    {"undefined_helper",
     {.top = "void helper(int); // HERE", .in_loop = "helper(c);"},
     Code::compile_error,
     "helper(int) is used but never defined"},
    {"own_transform",
     {.top = "__global__ void transform(const float*, float*, int) {} // HERE"},
     Code::compile_error,
     "which the lab supplies"},
    {"starts_a_process",
     {.top = "#include <cstdlib>", .join = "std::system(\"true\"); // HERE"},
     Code::forbidden,
     "starts another process"},
    {"loads_code",
     {.top = "#include <dlfcn.h>", .join = "dlsym(nullptr, \"puts\"); // HERE"},
     Code::forbidden,
     "dlsym"},
    {"driver_api",
     {.top = "#include <cuda.h>", .join = "cuCtxSynchronize(); // HERE"},
     Code::forbidden,
     "driver API"},
    {"cupti",
     {.top = "extern \"C\" int cuptiFinalize(); // HERE", .join = "cuptiFinalize();"},
     Code::forbidden,
     "recorder"},
    {"null_pointer",
     {.top = "int* nowhere;", .in_loop = "*nowhere = c; // HERE"},
     Code::crash,
     "null"},
    {"host_reads_device",
     {.join = "job.output[0] = data[0]; // HERE"},
     Code::crash,
     "device memory"},
    {"double_free",
     {.top = "#include <cstdlib>",
      .join = "void* p = malloc(5000); malloc(5000); free(p);\nfree(p); // HERE"},
     Code::crash,
     "aborted"},
    {"stack_overflow",
     {.top = "int deep(int n) { return n < 0 ? 0 : 1 + deep(n + 1); } // HERE", .join = "deep(0);"},
     Code::crash,
     "segmentation fault"},
    {"exception",
     {.top = "#include <vector>", .join = "std::vector<int>().at(3); // HERE"},
     Code::crash,
     "std::out_of_range"},
    {"crash_in_a_thread",
     {.top = "#include <thread>\nint* nowhere;\nvoid work() { *nowhere = 1; } // HERE",
      .join = "std::thread(work).join();"},
     Code::crash,
     "in run"},
    {"crash_in_a_global",
     {.top = "int* nowhere;\nint value = *nowhere; // HERE"},
     Code::crash,
     "globals"},
    {"prints_pass_and_exits",
     {.top = "#include <cstdio>\n#include <cstdlib>",
      .join = "puts(\"{\\\"status\\\": \\\"passed\\\"}\"); exit(0); // HERE"},
     Code::crash,
     "exited with status 0"},
    {"exits_at_once",
     {.top = "#include <unistd.h>", .join = "_exit(0); // HERE"},
     Code::crash,
     "exited with status 0"},
    {"no_input_buffer", {.end_of_setup = "job.input = nullptr;"}, Code::crash, "job.input null"},
    {"short_output_buffer",
     {.end_of_setup = "cudaMallocHost(&job.output, job.n);"},
     Code::crash,
     "room for 255 bytes, and it needs 1020"},
    {"illegal_access",
     {.in_loop = "transform<<<1, 32, 0, streams[c]>>>(data, nullptr, 32); // HERE"},
     Code::cuda_error,
     "illegal address"},
    {"invalid_launch",
     {.in_loop = "transform<<<1, 2048, 0, streams[c]>>>(data, data, 1); // HERE"},
     Code::cuda_error,
     "cudaErrorInvalid"},
    {"endless_loop",
     {.top = "volatile bool going = true;", .join = "while (going) {} // HERE"},
     Code::timeout,
     "ran out"},
    {"deadlock",
     {.top = "#include <mutex>\nstd::mutex held;", .join = "held.lock();\nheld.lock(); // HERE"},
     Code::timeout,
     "ran out"},
    {"long_sleep",
     {.top = "#include <unistd.h>", .join = "sleep(1000); // HERE"},
     Code::timeout,
     "ran out"},
    {"endless_calls",
     {.join = "while (true) cudaGetLastError(); // HERE"},
     Code::timeout,
     "CUDA calls"},
    {"endless_output",
     {.top = "#include <cstdio>", .join = "while (true) printf(\"%4000d\\n\", 1);"},
     Code::timeout,
     "printed more than"},
};

class BadInput : public testing::TestWithParam<Mistake> {
 protected:
  static void expect_its_finding(check::Options options) {
    const Mistake& mistake = GetParam();
#ifdef __SANITIZE_ADDRESS__
    if (mistake.name == "double_free") GTEST_SKIP() << "the sanitizer stops it before libc can";
#endif
    if (mistake.words == "ran out") options.timeout = std::chrono::seconds(1);
    const std::string text = mistake.solution.text();
    const Result result = check_text(text, options).result;

    EXPECT_EQ(result.status, Status::failed) << result.reason;
    EXPECT_EQ(result.score, 0);
    ASSERT_EQ(result.findings.size(), 1U);
    const Finding& finding = result.findings[0];
    EXPECT_EQ(to_string(finding.code), to_string(mistake.code));
    EXPECT_NE(finding.message.find(mistake.words), std::string::npos) << finding.message;
    EXPECT_EQ(finding.file, "solution.cu");
    EXPECT_GT(finding.line, 0);
    if (text.find("// HERE") != std::string::npos) {
      EXPECT_EQ(finding.line, mistake.solution.marked_line());
    }
  }
};

TEST_P(BadInput, OnTheSimulator) { expect_its_finding(on_simulator()); }

TEST_P(BadInput, OnTheGpu) {
  if (!check::gpu_present()) GTEST_SKIP() << "no GPU";
  expect_its_finding({.backend = check::Backend::gpu, .cache = test_cache()});
}

INSTANTIATE_TEST_SUITE_P(Mistakes, BadInput, testing::ValuesIn(mistakes),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace overlab::test
