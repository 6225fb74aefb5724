// Labs with several small problems, each of which keeps one corner of the device busy for long.
//
// A problem's number enters its result, so one launch cannot do the work of two.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

struct Solve {
  static constexpr const char* name = "solve";

  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* in, float* out, int n, int) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, 1000 * lab::microseconds).reads(in, count).writes(out, count).narrow();
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* in, float* out,
                                   int, int problem) {
    out[i] = secret.mix(in[i], problem);
  }
};

void add_job(lab::Builder<Job>& driver, int chunks, int width) {
  auto job = add_buffers(driver, Job{chunks * width, chunks, width, nullptr, nullptr});
  job.expect([](const Job& it, lab::Secret secret) {
    for (int c = 0; c < it.chunks; ++c) {
      const int first = c * it.width;
      lab::compute<Solve>(secret, it.input + first, it.output + first, it.width, c);
    }
  });
  for (int c = 0; c < chunks; ++c) plan_chunk<Solve>(job, width, c);
}

}  // namespace

__global__ void solve(const float* in, float* out, int width, int problem) {
  lab::run_kernel<Solve>(in, out, width, problem);
}

// No more problems than the 8 queues that CUDA opens to a device by default.
LAB_DRIVER(driver) {
  driver.kernel<Solve>(solve);
  add_job(driver, 2, 33);
  add_job(driver, 7, 101);
  add_job(driver, 8, 256);
}
