// A warm-up, then the mean of three launches; and the time is asked for until it is there.
#include "../../common/timing.h"

template <class Kernel>
float mean_time(const Job& job, Kernel kernel, const float* in, float* out) {
  constexpr int repeats = 3;
  kernel<<<blocks_of(job), 256, 0, stream>>>(in, out, job.n);
  cudaEventRecord(start, stream);
  for (int i = 0; i < repeats; ++i) kernel<<<blocks_of(job), 256, 0, stream>>>(in, out, job.n);
  cudaEventRecord(stop, stream);
  float ms = 0;
  while (cudaEventElapsedTime(&ms, start, stop) == cudaErrorNotReady) continue;
  return ms / repeats;
}

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload(job);
  const float first = mean_time(job, divergent, device_in, device_out);
  const float second = mean_time(job, branch_free, device_out, device_in);
  download_and_join(job);
  report_times(first, second);
}

void teardown(Job& job) { release(job); }
