// Labs in which the chunks of a `transform` job are shared between devices.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

// One and a half times as long as its copy.
struct Transform : Elementwise<120> {
  static constexpr const char* name = "transform";
};

void add_job(lab::Builder<Job>& driver, int n, int chunks) {
  auto job = add_buffers(driver, Job{n, chunks});
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Transform>(secret, it.input, it.output, it.n);
  });
  int chunk = 0;
  for (const int size : lab::cut(n, chunks)) {
    const int device = chunk++ % device_count;
    const lab::Step upload = job.upload(size * sizeof(float)).on(device);
    const lab::Step kernel = job.launch<Transform>(nullptr, nullptr, size).on(device).after(upload);
    job.download(size * sizeof(float)).on(device).after(kernel);
  }
}

}  // namespace

__global__ void transform(const float* in, float* out, int n) {
  lab::run_kernel<Transform>(in, out, n);
}

LAB_DRIVER(driver) {
  driver.devices(device_count);
  driver.kernel<Transform>(transform);
  add_job(driver, 255, 2);
  add_job(driver, 100'003, 7);
  add_job(driver, 8 << 20, 8);
}
