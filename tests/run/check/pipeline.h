#pragma once

#include <algorithm>
#include <string>

#include "base/layout.h"
#include "judge/course/course.h"
#include "run/check/check.h"

namespace overlab::test {

/// A right answer to move-the-sync, with room for mistakes. A test marks the line that it expects
/// a finding to name with `// HERE`.
struct Pipeline {
  std::string top;
  std::string end_of_setup;
  std::string in_loop;
  std::string join = "cudaDeviceSynchronize();";
  std::string teardown = "void teardown(Job& job) { release(job); }";

  std::string text() const {
    return "#include \"lab.h\"\n" + top + R"(
float* data;
cudaStream_t streams[8];
void setup(Job& job) {
  cudaMallocHost(&job.input, job.n * sizeof(float));
  cudaMallocHost(&job.output, job.n * sizeof(float));
  cudaMalloc(&data, job.n * sizeof(float));
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
)" + end_of_setup +
           R"(
}
void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = 1LL * job.n * c / job.chunks;
    const int count = 1LL * job.n * (c + 1) / job.chunks - first;
    cudaMemcpyAsync(data + first, job.input + first, count * 4, cudaMemcpyDefault, streams[c]);
    transform<<<count / 256 + 1, 256, 0, streams[c]>>>(data + first, data + first, count);
    cudaMemcpyAsync(job.output + first, data + first, count * 4, cudaMemcpyDefault, streams[c]);
)" + in_loop +
           "\n  }\n" + join + R"(
}
void release(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(data);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
)" + teardown +
           "\n";
  }

  int marked_line() const {
    const std::string all = text();
    return 1 + static_cast<int>(std::count(all.begin(), all.begin() + all.find("// HERE"), '\n'));
  }
};

/// Shared by every test, so that a second run compiles nothing.
inline fs::path test_cache() { return layout::root() / "test-cache"; }

inline check::Options on_simulator() {
  return {.backend = check::Backend::sim, .cache = test_cache()};
}

inline check::Checked check_text(const std::string& text, const check::Options& options,
                                 const std::string& lab = "move-the-sync") {
  const TempDir folder;
  write_file(folder.path() / "solution.cu", text);
  return check::check(Course().lab(lab), {folder.path() / "solution.cu", folder.path()}, options);
}

}  // namespace overlab::test
