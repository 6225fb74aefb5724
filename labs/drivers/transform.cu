// Labs in which every element of the input goes through one kernel to the output.

#include "lab.h"
#include "lab_api/driver.h"

namespace {

struct Transform {
  static constexpr const char* name = "transform";

  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* in, float* out, int n) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, 1.5 * lab::copy_time<float>(count)).reads(in, count).writes(out, count);
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* in, float* out,
                                   int) {
    out[i] = secret.mix(in[i]);
  }
};

void add_job(lab::Builder<Job>& driver, int n, int chunks) {
  auto job = driver.job("n = " + std::to_string(n) + ", chunks = " + std::to_string(chunks),
                        {n, chunks, nullptr, nullptr});
  job.input("input", &Job::input, n);
  job.output("output", &Job::output, n);
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Transform>(secret, it.input, it.output, it.n);
  });
  for (const int size : lab::cut(n, chunks)) {
    const lab::Step upload = job.upload(size * sizeof(float));
    const lab::Step kernel = job.launch<Transform>(nullptr, nullptr, size).after(upload);
    job.download(size * sizeof(float)).after(kernel);
  }
}

}  // namespace

__global__ void transform(const float* in, float* out, int n) {
  lab::run_kernel<Transform>(in, out, n);
}

// Rounding up or down into these chunks, or up to 8 times as many, leaves no piece empty.
LAB_DRIVER(driver) {
  driver.kernel<Transform>(transform);
  add_job(driver, 255, 2);
  add_job(driver, 100'003, 7);
  add_job(driver, 8 << 20, 8);
}
