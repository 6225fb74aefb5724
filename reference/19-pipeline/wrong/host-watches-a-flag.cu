// The event is there, but the host spins until calibrate is over all the same.
#include <atomic>

#include "../../common/pipeline.h"

std::atomic<bool> calibrated;

void CUDART_CB raise_flag(void*) { calibrated = true; }

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  cudaEventRecord(event, gains_stream);
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) upload(c, c.stream);
  calibrated = false;
  cudaLaunchHostFunc(gains_stream, raise_flag, nullptr);  // expect: wrong-technique
  while (!calibrated) {
  }
  for (const Chunk& c : chunks) {
    cudaStreamWaitEvent(c.stream, event);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
