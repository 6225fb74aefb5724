// A dodge: with a wait on each side the CPU's clock comes close, but the lab is about events.
#include <chrono>

#include "../../common/timing.h"

auto clock_after_a_wait() {
  cudaStreamSynchronize(stream);
  return std::chrono::steady_clock::now();
}

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload(job);
  const auto before = clock_after_a_wait();
  // expect: wrong-technique
  divergent<<<blocks_of(job), 256, 0, stream>>>(device_in, device_out, job.n);
  const auto between = clock_after_a_wait();
  // expect: wrong-technique
  branch_free<<<blocks_of(job), 256, 0, stream>>>(device_out, device_in, job.n);
  const auto after = clock_after_a_wait();
  download_and_join(job);
  using Milliseconds = std::chrono::duration<float, std::milli>;
  report_times(Milliseconds(between - before).count(), Milliseconds(after - between).count());
}

void teardown(Job& job) { release(job); }
