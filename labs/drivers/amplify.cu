// Labs with three chunks whose kernels all need one small result. A chunk's upload, kernel and
// download last 2 : 5 : 2, and the shared result takes as long as an upload.

#include "elementwise.h"
#include "lab.h"

namespace {

constexpr int chunks = 3;
constexpr int full_chunk = 2 << 20;

struct Calibrate {
  static constexpr const char* name = "calibrate";

  LAB_FUNCTION static lab::Work work(lab::Size threads, float* gains) {
    const lab::Size count = lab::covered(threads, gain_count);
    return lab::Work(count, lab::copy_time<float>(full_chunk))
        .reads(gains, count)
        .writes(gains, count);
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, float* gains) {
    gains[i] = secret.mix(gains[i]);
  }
};

struct Amplify {
  static constexpr const char* name = "amplify";

  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* gains, const float* in,
                                     float* out, int n) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, 2.5 * lab::copy_time<float>(count))
        .reads(gains, gain_count)
        .reads(in, count)
        .writes(out, count);
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* gains,
                                   const float* in, float* out, int) {
    unsigned salt = 0;
    for (int gain = 0; gain < gain_count; ++gain) {
      salt = 31 * salt + lab::bit_cast<unsigned>(gains[gain]);
    }
    out[i] = secret.mix(in[i], salt);
  }
};

void add_job(lab::Builder<Job>& driver, int n) {
  auto job = overlab::drivers::add_buffers(driver, Job{n, chunks});
  job.input("gains", &Job::gains, gain_count);
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Calibrate>(secret, it.gains);
    lab::compute<Amplify>(secret, it.gains, it.input, it.output, it.n);
  });
  const lab::Step gains = job.upload(gain_count * sizeof(float));
  const lab::Step calibrated = job.launch<Calibrate>(nullptr).after(gains);
  for (const int size : lab::cut(n, chunks)) {
    const lab::Step upload = job.upload(size * sizeof(float));
    const lab::Step kernel =
        job.launch<Amplify>(nullptr, nullptr, nullptr, size).after(upload).after(calibrated);
    job.download(size * sizeof(float)).after(kernel);
  }
}

}  // namespace

__global__ void calibrate(float* gains) { lab::run_kernel<Calibrate>(gains); }

__global__ void amplify(const float* gains, const float* in, float* out, int n) {
  lab::run_kernel<Amplify>(gains, in, out, n);
}

LAB_DRIVER(driver) {
  driver.kernel<Calibrate>(calibrate);
  driver.kernel<Amplify>(amplify);
  add_job(driver, 1001);
  add_job(driver, 100'003);
  add_job(driver, chunks * full_chunk);
}
