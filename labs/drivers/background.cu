// Labs in which the host has open-ended work of its own to do while one long kernel runs.
//
// That work has no result and no set amount, so it is not part of the plan: a rubric judges it by
// where it stands among the solution's queries.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

/// About 30 steps long at full size.
struct Transform : Elementwise<12'000> {
  static constexpr const char* name = "transform";
};

struct BackgroundStep {
  static constexpr const char* name = "background_step";

  static lab::Work work() { return lab::Work(1, 100 * lab::microseconds); }
  static void element(lab::Secret, lab::Size) {}
};

void add_job(lab::Builder<Job>& driver, int n) {
  auto job = add_buffers(driver, Job{n, 1, nullptr, nullptr});
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Transform>(secret, it.input, it.output, it.n);
  });
  plan_chunk<Transform>(job, n);
}

}  // namespace

__global__ void transform(const float* in, float* out, int n) {
  lab::run_kernel<Transform>(in, out, n);
}

void background_step() { lab::run_host_function<BackgroundStep>(); }

LAB_DRIVER(driver) {
  driver.kernel<Transform>(transform);
  add_job(driver, 255);
  add_job(driver, 100'003);
  add_job(driver, 256 << 10);
}
