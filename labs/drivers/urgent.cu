// Labs in which a small urgent request arrives while the device has a queue of bulk kernels.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

// Twelve times as long as its copy, so that the kernels pile up.
struct Crunch : Elementwise<960> {
  static constexpr const char* name = "crunch";
};

struct Respond : Elementwise<20'000> {
  static constexpr const char* name = "respond";
};

struct Receive {
  static constexpr const char* name = "receive";

  // Long enough for every bulk upload to end, so that the request meets only kernels.
  static lab::Work work(float* request) {
    return lab::Work(request_size, 400 * lab::microseconds)
        .reads(request, request_size)
        .writes(request, request_size);
  }

  static void element(lab::Secret secret, lab::Size i, float* request) {
    request[i] = secret.mix(request[i], 1);
  }
};

void add_job(lab::Builder<Job>& driver, int n, int chunks) {
  auto job = add_buffers(driver, Job{n, chunks});
  job.input("request", &Job::request, request_size);
  job.output("reply", &Job::reply, request_size);
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Crunch>(secret, it.input, it.output, it.n);
    lab::compute<Receive>(secret, it.request);
    lab::compute<Respond>(secret, it.request, it.reply, request_size);
  });
  for (const int size : lab::cut(n, chunks)) plan_chunk<Crunch>(job, size);
  const lab::Step received = job.on_host_thread<Receive>(nullptr);
  const lab::Step upload = job.upload(request_size * sizeof(float)).after(received);
  const lab::Step kernel = job.launch<Respond>(nullptr, nullptr, request_size).after(upload);
  job.download(request_size * sizeof(float)).after(kernel);
}

}  // namespace

void receive(float* request) { lab::run_host_function<Receive>(request); }

__global__ void crunch(const float* in, float* out, int n) { lab::run_kernel<Crunch>(in, out, n); }

__global__ void respond(const float* in, float* out, int n) {
  lab::run_kernel<Respond>(in, out, n);
}

LAB_DRIVER(driver) {
  driver.kernel<Crunch>(crunch);
  driver.kernel<Respond>(respond);
  add_job(driver, 255, 2);
  add_job(driver, 100'003, 7);
  add_job(driver, 4 << 20, 8);
}
