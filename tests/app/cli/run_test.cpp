// `overlab run`, through the built program.

#include <gtest/gtest.h>

#include "base/json.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "run/check/gpus.h"
#include "support/cuda_parts.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab::test {
namespace {

/// Scales the number on its standard input by its first argument. A second names a mistake.
constexpr const char* scale_program = R"(#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void scale(int* value, int factor, int at) {
  value[at] *= factor;
}
int main(int argc, char** argv) {
  const int factor = atoi(argv[1]);
  const char* mistake = argc > 2 ? argv[2] : "";
  int *host, *device;
  cudaMallocHost(&host, sizeof(int));
  cudaMalloc(&device, sizeof(int));
  if (scanf("%d", host) != 1) *host = 1;
  cudaStream_t one, other;
  cudaStreamCreate(&one);
  cudaStreamCreate(&other);
  cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, one);
  scale<<<1, 1, 0, strcmp(mistake, "race") ? one : other>>>(device, factor, !strcmp(mistake, "past"));
  cudaDeviceSynchronize();
  cudaMemcpy(host, device, sizeof(int), cudaMemcpyDeviceToHost);
  for (volatile bool spin = !strcmp(mistake, "spin"); spin;) {}
  printf("%d\n", *host);
  FILE* file = fopen("written.txt", "w");
  fprintf(file, "%s", __FILE__);
  return 7;
}
)";

/// Its download follows its upload only by luck. It prints a bare time, and may print its process.
constexpr const char* lucky_program = R"(#include <unistd.h>
#include <cstdio>
int main(int argc, char**) {
  int *host, *device;
  cudaMallocHost(&host, 8);
  cudaMalloc(&device, 4);
  cudaMemset(device, 0, 4);
  if (scanf("%d", host) != 1) return 1;
  cudaStream_t one, other;
  cudaStreamCreate(&one);
  cudaStreamCreate(&other);
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  cudaEventRecord(start, one);
  cudaMemcpyAsync(device, host, 4, cudaMemcpyHostToDevice, one);
  cudaEventRecord(stop, one);
  usleep(2000);
  cudaMemcpyAsync(host + 1, device, 4, cudaMemcpyDeviceToHost, other);
  cudaDeviceSynchronize();
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  printf("%d\ngot %d\n%d\n", int(ms), host[1], argc > 1 ? getpid() : 0);
  fputs("ran", fopen("runs.txt", "a"));
}
)";

class RunCommand : public testing::Test {
 protected:
  RunCommand() { write_file(dir.path() / "hw/scale.cu", scale_program); }

  /// Standard input holds 6.
  sandbox::Outcome run(int code, std::vector<std::string> words) const {
    words.insert(words.begin(),
                 {"sh", "-c", "echo 6 | \"$@\"", "sh", program(), "run", "--backend", backend});
    sandbox::Outcome outcome =
        sandbox::run({.argv = words,
                      .directory = dir.path(),
                      .environment = {{"OVERLAB_CACHE", cache.path()}, {"COLUMNS", "200"}},
                      .streams = sandbox::Streams::separate});
    EXPECT_EQ(outcome.code, code) << join(words, " ") << "\n" << outcome.output << outcome.errors;
    return outcome;
  }

  static json::Value parsed(const sandbox::Outcome& outcome) {
    return json::Value::parse(outcome.output, "the report");
  }

  /// "race hw/scale.cu:18" for each error.
  std::string errors(std::vector<std::string> words) const {
    words.insert(words.begin(), "--json");
    const json::Value report = parsed(run(1, words));
    std::vector<std::string> found;
    for (const json::Value& finding : report["findings"].items()) {
      if (finding["severity"].string() != "error") continue;
      found.push_back(finding["code"].string());
      if (finding["line"].is_null() || finding["line"].integer() == 0) continue;
      found.back() +=
          " " + finding["file"].string() + ":" + std::to_string(finding["line"].integer());
    }
    return join(found, ", ");
  }

  TempDir dir;
  TempDir cache;
  std::string backend = "sim";
};

TEST_F(RunCommand, RunsAProgramHereWithItsArgumentsAndInput) {
  const sandbox::Outcome outcome = run(0, {"hw/scale.cu", "--json", "--", "-7"});
  EXPECT_EQ(outcome.errors, "-42\n");
  EXPECT_EQ(read_file(dir.path() / "written.txt"), "hw/scale.cu");
  const json::Value report = parsed(outcome);
  EXPECT_EQ(report["program"]["exit_code"].integer(), 7);
  EXPECT_EQ(report["kernel_bytes"].string(), "measured");
  EXPECT_FALSE(report["metrics"]["measured"].boolean());
  EXPECT_GT(report["metrics"]["kernel_ms"].number(), 0);

  const std::string text = run(0, {"hw/scale.cu", "--html", "page.html", "--", "2"}).output;
  EXPECT_TRUE(text.starts_with("12\n\nscale.cu: ")) << text;
  EXPECT_HAS(text, "every time is predicted");
  EXPECT_HAS(read_file(dir.path() / "page.html"), "every time is predicted");

  EXPECT_EQ(errors({"hw/scale.cu", "--", "2", "race"}), "race hw/scale.cu:18");
  EXPECT_EQ(errors({"hw/scale.cu", "--", "2", "past"}), "cuda-error hw/scale.cu:5");
  EXPECT_HAS(errors({"hw/scale.cu", "--timeout", "0.3", "--", "2", "spin"}), "timeout");
  run(0, {"hw/scale.cu", "--fail-on", "leak", "--", "2", "race"});

  EXPECT_HAS(run(1, {"hw/scale.cu"}).output, "if it needs arguments, put them after --");
  run(3, {"hw/scale.cu", "--fail-on", "race"});
}

TEST_F(RunCommand, ARaceHasAWitnessIfTheOutputIsOtherwiseTheSameEachTime) {
  write_file(dir.path() / "lucky.cu", lucky_program);
  for (const char* where : {"sim", "gpu"}) {
    backend = where;
    if (backend == "gpu" &&
        !(check::gpu_present() && fs::exists(overlab::test::cuda_parts() / "exact")))
      break;
    fs::remove(dir.path() / "runs.txt");
    const sandbox::Outcome outcome = run(1, {"lucky.cu", "--json"});
    EXPECT_HAS(parsed(outcome)["findings"].items().at(0)["detail"].string(),
               R"(prints "got 6", but "got 0" when line 15 runs)");
    EXPECT_EQ(read_file(dir.path() / "runs.txt"), "ran");
    EXPECT_FALSE(contains(run(1, {"lucky.cu", "--", "random"}).output, "The program prints"));
  }
}

TEST_F(RunCommand, AMakefileForMachineCodeAndTheStaticRuntimeIsSimulated) {
  write_file(dir.path() / "hw/Makefile",
             "NVCC := $(shell command -v nvcc)\n"
             "scale: scale.cu\n"
             "\t$(NVCC) -gencode arch=compute_80,code=sm_80 -cudart=static $< -o $@\n");
  EXPECT_EQ(run(0, {"hw", "--json", "--", "2"}).errors, "12\n");
  EXPECT_EQ(errors({"hw", "--", "2", "race"}), "race hw/scale.cu:18");
  EXPECT_EQ(errors({"hw", "--", "2", "past"}), "cuda-error hw/scale.cu:5");
}

TEST_F(RunCommand, ACompileErrorIsAFindingThatNoGatePassesAndATraceKeeps) {
  write_file(dir.path() / "wrong.c", "int main(void) {\n  return x;\n}\n");
  EXPECT_EQ(errors({"wrong.c", "--fail-on", "race", "-o", "trace.json"}),
            "compile-error wrong.c:2");
  const sandbox::Outcome again =
      sandbox::run({.argv = {program(), "analyze", dir.path() / "trace.json"}});
  EXPECT_EQ(again.code, 1);
  EXPECT_HAS(again.output, "(not run)");
  EXPECT_HAS(again.output, "wrong.c:2");
}

TEST_F(RunCommand, AFlagInTheWrongPlaceSaysWhereItGoes) {
  EXPECT_HAS(run(2, {"hw/scale.cu", "-O2"}).errors, "nvcc's flags go in --nvcc");
  EXPECT_HAS(run(2, {"hw/scale.cu", "--html", "hw/new.cu"}).errors, "name of a source file");
}

TEST_F(RunCommand, OnAGpuItMeasuresTimesAndBytes) {
  backend = "gpu";
  if (!check::gpu_present()) {
    EXPECT_HAS(run(3, {"hw/scale.cu"}).output, "no NVIDIA GPU");
    GTEST_SKIP() << "there is no GPU";
  }
  const sandbox::Outcome outcome = run(0, {"hw/scale.cu", "--json", "--", "2"});
  EXPECT_EQ(outcome.errors, "12\n");
  EXPECT_TRUE(parsed(outcome)["metrics"]["measured"].boolean());
  const bool has_sanitizer = fs::exists(overlab::test::cuda_parts() / "exact");
  EXPECT_EQ(parsed(outcome)["kernel_bytes"].string(), has_sanitizer ? "measured" : "guessed");
  EXPECT_HAS(errors({"hw/scale.cu", "--timeout", "3", "--", "2", "spin"}), "timeout");
}

}  // namespace
}  // namespace overlab::test
