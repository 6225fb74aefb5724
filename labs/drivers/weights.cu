// Labs in which every row is scored with weights that are slowly prepared, once a run.

#include "lab.h"
#include "lab_api/driver.h"

namespace {

struct Prepare {
  static constexpr const char* name = "prepare";

  // The full job's 16 weights take about as long as the uploads of its rows.
  LAB_FUNCTION static lab::Work work(lab::Size threads, float* weights, int width) {
    const lab::Size count = lab::covered(threads, width);
    return lab::Work(count, 40 * lab::microseconds * count)
        .reads(weights, count)
        .writes(weights, count);
  }

  LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, float* weights, int) {
    weights[i] = secret.mix(weights[i]);
  }
};

struct Score {
  static constexpr const char* name = "score";

  LAB_FUNCTION static lab::Work work(lab::Size threads, const float* weights, const float* in,
                                     float* out, int rows, int width) {
    const lab::Size count = lab::covered(threads, rows);
    const lab::Size columns = width > 0 ? width : 0;
    return lab::Work(count, 0.2 * lab::copy_time<float>(count * columns))
        .reads(weights, columns)
        .reads(in, count * columns)
        .writes(out, count);
  }

  // A dot product of the values' bits, which is exact in any order.
  LAB_FUNCTION static void element(lab::Secret secret, lab::Size row, const float* weights,
                                   const float* in, float* out, int, int width) {
    unsigned sum = 0;
    for (int column = 0; column < width; ++column) {
      sum += (2 * lab::bit_cast<unsigned>(weights[column]) + 1) *
             lab::bit_cast<unsigned>(in[row * width + column]);
    }
    out[row] = static_cast<float>(secret.hash(sum));
  }
};

void add_job(lab::Builder<Job>& driver, int rows, int width, int chunks) {
  auto job = driver.job("rows = " + std::to_string(rows) + ", width = " + std::to_string(width) +
                            ", chunks = " + std::to_string(chunks),
                        {rows, width, chunks, nullptr, nullptr, nullptr});
  job.input("weights", &Job::weights, width);
  job.input("input", &Job::input, rows * width);
  job.output("output", &Job::output, rows);
  job.expect([](const Job& it, lab::Secret secret) {
    lab::compute<Prepare>(secret, it.weights, it.width);
    lab::compute<Score>(secret, it.weights, it.input, it.output, it.rows, it.width);
  });
  const lab::Step weights = job.upload(width * sizeof(float));
  const lab::Step prepared = job.launch<Prepare>(nullptr, width).after(weights);
  for (const int size : lab::cut(rows, chunks)) {
    const lab::Step upload = job.upload(size * width * sizeof(float));
    const lab::Step scored =
        job.launch<Score>(nullptr, nullptr, nullptr, size, width).after(upload).after(prepared);
    job.download(size * sizeof(float)).after(scored);
  }
}

}  // namespace

__global__ void prepare(float* weights, int width) { lab::run_kernel<Prepare>(weights, width); }

__global__ void score(const float* weights, const float* in, float* out, int rows, int width) {
  lab::run_kernel<Score>(weights, in, out, rows, width);
}

// Rounding up or down into these chunks, or up to 8 times as many, leaves no piece empty.
LAB_DRIVER(driver) {
  driver.kernel<Prepare>(prepare);
  driver.kernel<Score>(score);
  add_job(driver, 255, 3, 2);
  add_job(driver, 10'007, 13, 7);
  add_job(driver, 512 << 10, 16, 8);
}
