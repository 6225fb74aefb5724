// Labs in which the host unpacks each chunk before it can be uploaded.
//
// The unpacked data is several times the output, so the output cannot serve as a staging buffer.

#include "lab.h"
#include "lab_api/driver.h"

namespace {

/// Nanoseconds for a record: more than a slow CPU really needs, so that the padding sets the pace.
constexpr double unpack_time = 12;

struct Unpack {
  static constexpr const char* name = "unpack";

  static lab::Work work(const float* packed, float* records, int n) {
    const lab::Size count = n > 0 ? n : 0;
    return lab::Work(count, unpack_time * count)
        .reads(packed, count)
        .writes(records, count * record_width);
  }

  static void element(lab::Secret secret, lab::Size i, const float* packed, float* records, int) {
    const float value = packed[i];
    for (int field = 0; field < record_width; ++field) {
      records[i * record_width + field] = secret.mix(value, field);
    }
  }
};

struct Condense {
  static constexpr const char* name = "condense";

  // Slower than unpacking, so that a host that never waits does get ahead.
  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* records, float* out, int n) {
    const lab::Size count = lab::covered(threads, n);
    return lab::Work(count, 1.25 * unpack_time * count)
        .reads(records, count * record_width)
        .writes(out, count);
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* records,
                                   float* out, int) {
    unsigned sum = 0;
    for (int field = 0; field < record_width; ++field) {
      sum = 31 * sum + lab::bit_cast<unsigned>(records[i * record_width + field]);
    }
    out[i] = static_cast<float>(secret.hash(sum));
  }
};

void add_job(lab::Builder<Job>& driver, int n, int chunks) {
  auto job = driver.job("n = " + std::to_string(n) + ", chunks = " + std::to_string(chunks),
                        {n, chunks, nullptr, nullptr});
  job.input("packed", &Job::packed, n, lab::Owner::driver_pageable);
  job.output("output", &Job::output, n);
  job.expect([](const Job& it, lab::Secret secret) {
    std::vector<float> records(it.n * record_width);
    lab::compute<Unpack>(secret, it.packed, records.data(), it.n);
    lab::compute<Condense>(secret, records.data(), it.output, it.n);
  });
  for (const int size : lab::cut(n, chunks)) {
    const lab::Step unpacked = job.on_host_thread<Unpack>(nullptr, nullptr, size);
    const lab::Step upload = job.upload(size * record_width * sizeof(float)).after(unpacked);
    const lab::Step kernel = job.launch<Condense>(nullptr, nullptr, size).after(upload);
    job.download(size * sizeof(float)).after(kernel);
  }
}

}  // namespace

void unpack(const float* packed, float* records, int n) {
  lab::run_host_function<Unpack>(packed, records, n);
}

__global__ void condense(const float* records, float* out, int n) {
  lab::run_kernel<Condense>(records, out, n);
}

// The rubric's budget of pinned memory is set for the last job.
LAB_DRIVER(driver) {
  driver.kernel<Condense>(condense);
  add_job(driver, 255, 2);
  add_job(driver, 100'003, 7);
  add_job(driver, 256 << 10, 16);
}
