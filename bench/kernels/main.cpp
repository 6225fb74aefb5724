// usage: bench_kernels [KERNEL...]
// Times kernels in the PTX engine, with footprints, beside a plain loop and Oclgrind, and exits
// with 1 if one takes over 8 times its loop. Times are the best of 5 runs, and CPU time but for the
// last.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <random>
#include <thread>

#include "base/files.h"
#include "base/text.h"
#include "sim/ptx/device/device.h"

namespace overlab::ptx {
namespace {

constexpr double most_ratio = 8;
constexpr int runs = 5;

[[gnu::noinline]] void saxpy(const float* x, const int*, float* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = 2.5F * x[i] + y[i];
}

[[gnu::noinline]] void stencil(const float* in, const int*, float* out, int n) {
  for (int y = 1; y < n - 1; ++y) {
    for (int i = y * n + 1; i < y * n + n - 1; ++i) {
      out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
  }
}

[[gnu::noinline]] void gather(const float* in, const int* index, float* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[index[i]];
}

/// In the order that suits a CPU's cache.
[[gnu::noinline]] void matmul(const float* in, const int*, float* out, int n) {
  std::fill_n(out, n * n, 0.0F);
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < n; ++k) {
      const float a = in[row * n + k];
      for (int column = 0; column < n; ++column) out[row * n + column] += a * in[k * n + column];
    }
  }
}

constexpr std::string_view opencl = R"(
#define KERNEL(name) kernel void name(global float* in, global int* index, global float* out, int n)
#define X get_global_id(0)
#define Y get_global_id(1)
KERNEL(saxpy) { if (X < n) out[X] = 2.5f * in[X] + out[X]; }
KERNEL(gather) { if (X < n) out[X] = in[index[X]]; }
KERNEL(stencil) {
  const int i = Y * n + X;
  if (X > 0 && X < n - 1 && Y > 0 && Y < n - 1)
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}
KERNEL(matmul) {
  local float a[16][16], b[16][16];
  const int x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    a[y][x] = in[Y * n + tile + x];
    b[y][x] = in[(tile + y) * n + X];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[Y * n + X] = sum;
})";

struct Benchmark {
  std::string name;
  void (*loop)(const float* in, const int* index, float* out, int n);
  /// The data has `n` elements in each of its dimensions, and the work is `n` to the power `order`.
  unsigned n;
  unsigned dimensions;
  int order;
  unsigned n_for_oclgrind;

  std::size_t elements(unsigned side) const { return dimensions == 1 ? side : side * side; }
};

double cpu_seconds(int who) {
  rusage usage = {};
  getrusage(who, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}
double own_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }
double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double time_of(const std::function<void()>& work, double (*now)() = own_seconds) {
  const double start = now();
  work();
  return now() - start;
}

double best_time(const std::function<void()>& work, double (*now)() = own_seconds) {
  double best = INFINITY;
  for (int run = 0; run < runs; ++run) best = std::min(best, time_of(work, now));
  return best;
}

/// Negative if Oclgrind did not run.
double oclgrind_seconds(const Benchmark& benchmark, unsigned n) {
  const TempDir folder;
  const bool flat = benchmark.dimensions == 1;
  const std::size_t count = benchmark.elements(n);
  write_file(folder.path() / "kernels.cl", opencl);
  write_file(
      folder.path() / "run.sim",
      fmt::format("kernels.cl\n{0}\n{1} {2} 1\n{3} 1\n<size={4} fill=1>\n"
                  "<size={4} range=0:1:{5}>\n<size={4} fill=0>\n<size=4> {1}\n",
                  benchmark.name, n, flat ? 1 : n, flat ? "256 1" : "16 16", 4 * count, count - 1));
  const std::string command = "cd " + shell_word(folder.path().string()) +
                              " && oclgrind-kernel --num-threads 1 run.sim >/dev/null 2>&1";
  const double start = cpu_seconds(RUSAGE_CHILDREN);
  return std::system(command.c_str()) == 0 ? cpu_seconds(RUSAGE_CHILDREN) - start : -1;
}

/// From a smaller size, less the time that it takes to start.
std::string oclgrind_ratio(const Benchmark& benchmark, double loop_seconds) {
  const double start = oclgrind_seconds(benchmark, benchmark.dimensions == 1 ? 256 : 16);
  if (start < 0) return "skipped";
  const double scale = std::pow(1.0 * benchmark.n / benchmark.n_for_oclgrind, benchmark.order);
  const double seconds = (oclgrind_seconds(benchmark, benchmark.n_for_oclgrind) - start) * scale;
  return fmt::format("{:.0f}x", seconds / loop_seconds);
}

bool measure(const Benchmark& benchmark) {
  const std::size_t count = benchmark.elements(benchmark.n);
  test::Device device(read_file(OVERLAB_BENCH_PTX));
  const std::vector<std::uint64_t> arguments = {device.add_buffer(4 * count),
                                                device.add_buffer(4 * count),
                                                device.add_buffer(4 * count), benchmark.n};
  const std::span<float> in = device.view<float>(arguments[0]);
  const std::span<int> index = device.view<int>(arguments[1]);
  std::mt19937 random(1);
  std::ranges::generate(in, [&] { return random() % 16; });
  std::ranges::generate(index, [&] { return random() % count; });

  const unsigned tiles = benchmark.n / 16;
  Launch shape = benchmark.dimensions == 1
                     ? Launch{.grid = {benchmark.n / 256, 1, 1}, .block = {256, 1, 1}}
                     : Launch{.grid = {tiles, tiles, 1}, .block = {16, 16, 1}};
  const auto engine = [&] { device.run(benchmark.name, shape, arguments); };
  std::vector<float> expected(count);
  const auto plain = [&] { benchmark.loop(in.data(), index.data(), expected.data(), benchmark.n); };
  double loop = INFINITY;
  double one_core = INFINITY;
  for (int run = 0; run < runs; ++run) {  // in turns, so that other load falls on both alike
    loop = std::min(loop, time_of(plain));
    one_core = std::min(one_core, time_of(engine));
  }
  const bool right = std::ranges::equal(expected, device.view<float>(arguments[2]));
  shape.portable = true;
  const double portable = best_time(engine);
  shape.portable = false;
  shape.threads = std::thread::hardware_concurrency();
  const double every_core = best_time(engine, wall_seconds);

  const bool met = right && one_core <= most_ratio * loop;
  fmt::print("{:8} {:6.1f} ms {:6.1f} ms {:6.1f}x {:8.1f}x {:>9} {:7.1f} ms  {}\n", benchmark.name,
             loop * 1e3, one_core * 1e3, one_core / loop, portable / loop,
             oclgrind_ratio(benchmark, loop), every_core * 1e3,
             !right ? "WRONG"
             : met  ? ""
                    : "MISSED");
  return met;
}

}  // namespace
}  // namespace overlab::ptx

int main(int argc, char** argv) {
  using namespace overlab::ptx;
  const std::vector<std::string> chosen(argv + 1, argv + argc);
  const Benchmark benchmarks[] = {{"saxpy", saxpy, 1 << 24, 1, 1, 1 << 18},
                                  {"stencil", stencil, 1 << 12, 2, 2, 1 << 8},
                                  {"gather", gather, 1 << 24, 1, 1, 1 << 18},
                                  {"matmul", matmul, 512, 2, 3, 64}};
  fmt::print("kernel        loop    engine   ratio  portable  Oclgrind  on {} cores\n",
             std::thread::hardware_concurrency());
  bool met = true;
  for (const Benchmark& benchmark : benchmarks) {
    if (chosen.empty() || std::ranges::count(chosen, benchmark.name) > 0) met &= measure(benchmark);
  }
  return met ? 0 : 1;
}
