// The current device belongs to the host thread, so each thread can keep to its own.
#include <thread>

#include "../../common/devices.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  std::vector<std::thread> threads;
  for (int device = 0; device < device_count; ++device) {
    threads.emplace_back([&job, device] {
      for (int c = device; c < job.chunks; c += device_count) submit(job, c, job.chunks, device);
      cudaDeviceSynchronize();
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void teardown(Job& job) { release(job); }
