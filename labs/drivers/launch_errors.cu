// Labs in which the job chooses the launch's settings, and sometimes chooses badly.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

/// Lasts 1.5 times as long as its data takes to copy.
struct Transform : Elementwise<120> {
  static constexpr const char* name = "transform";
};

void add_valid_job(lab::Builder<Job>& driver, int n, int chunks, int block, int shared_bytes) {
  auto job = add_buffers(driver, Job{n, chunks, block, shared_bytes, nullptr, nullptr});
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Transform>(secret, it.input, it.output, it.n);
  });
  job.returns("cudaSuccess", {cudaSuccess});
  for (const int size : lab::cut(n, chunks)) plan_chunk<Transform>(job, size);
}

void add_invalid_job(lab::Builder<Job>& driver, int block, int shared_bytes) {
  auto job = add_buffers(
      driver, Job{10'007, 3, block, shared_bytes, nullptr, nullptr},
      ", block = " + std::to_string(block) + ", shared_bytes = " + std::to_string(shared_bytes));
  job.may_fail();
  // Which of the two a bad launch gives depends on the version of CUDA.
  job.returns("the launch's error", {cudaErrorInvalidValue, cudaErrorInvalidConfiguration});
}

}  // namespace

__global__ void transform(const float* in, float* out, int n) {
  lab::run_kernel<Transform>(in, out, n);
}

// There are two ways to be invalid, so that testing the job for the well-known one is not enough.
LAB_DRIVER(driver) {
  driver.kernel<Transform>(transform);
  add_valid_job(driver, 255, 2, 64, 0);
  add_invalid_job(driver, 2048, 0);
  add_valid_job(driver, 100'003, 7, 1024, 4096);
  add_invalid_job(driver, 256, 1 << 20);
  add_valid_job(driver, 8 << 20, 8, 256, 0);
}
