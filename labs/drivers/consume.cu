// Labs in which the host has work to do on each chunk's results.
//
// At full size a chunk's kernel and its host work last 0.8 ms each, which dwarfs the time that
// CUDA takes to wake its thread for a host function. A chunk has more threads than a large GPU
// holds, so the kernels take turns there as they do on the model.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

constexpr int picoseconds = 1500;  // for each element, in the kernel and on the host

struct Transform : Elementwise<picoseconds> {
  static constexpr const char* name = "transform";
};

struct Consume {
  static constexpr const char* name = "consume";

  static lab::Work work(float* results, int n) {
    const lab::Size count = n > 0 ? n : 0;
    return lab::Work(count, count * (picoseconds / 1000.0))
        .reads(results, count)
        .writes(results, count);
  }

  static void element(lab::Secret secret, lab::Size i, float* results, int) {
    results[i] = secret.mix(results[i], 1);
  }
};

void add_job(lab::Builder<Job>& driver, int n, int chunks) {
  auto job = add_buffers(driver, Job{n, chunks, nullptr, nullptr});
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Transform>(secret, it.input, it.output, it.n);
    lab::compute<Consume>(secret, it.output, it.n);
  });
  for (const int size : lab::cut(n, chunks)) {
    const lab::Step download = plan_chunk<Transform>(job, size);
    job.in_host_function<Consume>(nullptr, size).after(download);
  }
}

}  // namespace

__global__ void transform(const float* in, float* out, int n) {
  lab::run_kernel<Transform>(in, out, n);
}

void consume(float* results, int n) { lab::run_host_function<Consume>(results, n); }

LAB_DRIVER(driver) {
  driver.kernel<Transform>(transform);
  add_job(driver, 255, 2);
  add_job(driver, 100'003, 7);
  add_job(driver, 4 << 20, 8);
}
