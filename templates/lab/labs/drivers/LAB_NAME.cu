// The lab's side of lab.h: its kernel, its jobs, their answers and their ideal pipelines.

#include "lab.h"
#include "lab_api/driver.h"

namespace {

// Written once, for both the GPU and the simulator.
struct Blend {
  static constexpr const char* name = "blend";

  // The bytes that a launch touches, by which races are found, and how long it lasts.
  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* left, const float* right,
                                     float* out, int n) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, 3 * lab::copy_time<float>(count))
        .reads(left, count)
        .reads(right, count)
        .writes(out, count);
  }

  // The secret is new in every round, so that a solution cannot work the answer out by itself.
  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* left,
                                   const float* right, float* out, int) {
    out[i] = secret.mix(left[i]) - secret.mix(right[i], 1);
  }
};

void add_job(lab::Builder<Job>& driver, int n, int chunks) {
  auto job =
      driver.job("n = " + std::to_string(n) + ", chunks = " + std::to_string(chunks), {n, chunks});
  job.input("left", &Job::left, n);
  job.input("right", &Job::right, n);
  job.output("output", &Job::output, n);
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Blend>(secret, it.left, it.right, it.output, it.n);
  });

  // The ideal pipeline has only the orders that the data needs.
  for (const int size : lab::cut(n, chunks)) {
    const lab::Step left = job.upload(size * sizeof(float));
    const lab::Step right = job.upload(size * sizeof(float));
    const lab::Step kernel =
        job.launch<Blend>(nullptr, nullptr, nullptr, size).after(left).after(right);
    job.download(size * sizeof(float)).after(kernel);
  }
}

}  // namespace

__global__ void blend(const float* left, const float* right, float* out, int n) {
  lab::run_kernel<Blend>(left, right, out, n);
}

LAB_DRIVER(driver) {
  driver.kernel<Blend>(blend);
  add_job(driver, 255, 2);      // tiny
  add_job(driver, 100'003, 7);  // does not divide
  add_job(driver, 4 << 20, 8);  // speed is judged on the last
}
