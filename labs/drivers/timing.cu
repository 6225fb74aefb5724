// Labs in which the solution times two kernels, and reports what it found.
//
// Like every lab kernel they are padded to a set length. The divergent one is given twice the
// other's, as a warp that takes both sides of an even branch would need.

#include "elementwise.h"
#include "lab.h"

namespace {

using namespace overlab::drivers;

struct Divergent : Elementwise<4000> {
  static constexpr const char* name = "divergent";
};

struct BranchFree : Elementwise<2000> {
  static constexpr const char* name = "branch_free";
};

void add_job(lab::Builder<Job>& driver, int n) {
  auto job = add_buffers(driver, Job{n, 1, nullptr, nullptr});
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Divergent>(secret, it.input, it.output, it.n);
    lab::compute<BranchFree>(secret, it.output, it.output, it.n);
  });
  const lab::Step upload = job.upload(n * sizeof(float));
  const lab::Step first = job.launch<Divergent>(nullptr, nullptr, n).after(upload);
  const lab::Step second = job.launch<BranchFree>(nullptr, nullptr, n).after(first);
  job.download(n * sizeof(float)).after(second);
}

}  // namespace

__global__ void divergent(const float* in, float* out, int n) {
  lab::run_kernel<Divergent>(in, out, n);
}

__global__ void branch_free(const float* in, float* out, int n) {
  lab::run_kernel<BranchFree>(in, out, n);
}

// A report named after a kernel is what the fact `reported_time` compares with the trace.
void report_times(float divergent_ms, float branch_free_ms) {
  lab::report(Divergent::name, divergent_ms);
  lab::report(BranchFree::name, branch_free_ms);
}

// The last two sizes are far enough apart that no one pair of times fits both.
LAB_DRIVER(driver) {
  driver.kernel<Divergent>(divergent);
  driver.kernel<BranchFree>(branch_free);
  add_job(driver, 255);
  add_job(driver, 200'003);
  add_job(driver, 512 << 10);
}
