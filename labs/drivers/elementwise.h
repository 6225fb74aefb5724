// What the drivers share whose jobs take `n` floats from `input` to `output`.
#pragma once

#include "lab_api/driver.h"

namespace overlab::drivers {

/// A kernel that maps each element by itself, and takes this long for each.
template <int picoseconds>
struct Elementwise {
  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* in, float* out, int n) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, count * (picoseconds / 1000.0)).reads(in, count).writes(out, count);
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* in, float* out,
                                   int) {
    out[i] = secret.mix(in[i]);
  }
};

/// Adds a job and its two buffers. `detail` ends its label.
template <class Job>
lab::JobBuilder<Job> add_buffers(lab::Builder<Job>& driver, const Job& value,
                                 const std::string& detail = "") {
  std::string label = "n = " + std::to_string(value.n);
  if (value.chunks > 1) label += ", chunks = " + std::to_string(value.chunks);
  auto job = driver.job(label + detail, value);
  job.input("input", &Job::input, value.n);
  job.output("output", &Job::output, value.n);
  return job;
}

/// Plans one chunk's upload, kernel and download, and gives the last. `extra` are the kernel's
/// arguments after its count.
template <class Kernel, class Job, class... Extra>
lab::Step plan_chunk(lab::JobBuilder<Job>& job, int size, Extra... extra) {
  const lab::Step upload = job.upload(size * sizeof(float));
  const lab::Step kernel = job.template launch<Kernel>(nullptr, nullptr, size, extra...);
  return job.download(size * sizeof(float)).after(kernel.after(upload));
}

}  // namespace overlab::drivers
