// Three slots on the device serve every chunk. The host waits for a slot before it uses it again.
#include "../../common/transform.h"

constexpr int slots = 3;

float* ring[slots];
cudaEvent_t freed[slots];

void setup(Job& job) {
  allocate(job, slots);
  for (float*& slot : ring) cudaMalloc(&slot, (job.n / job.chunks + 1) * sizeof(float));
  for (cudaEvent_t& event : freed) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    const int slot = c.index % slots;
    if (c.index >= slots) cudaEventSynchronize(freed[slot]);
    c.in = c.out = ring[slot];
    submit(c);
    cudaEventRecord(freed[slot], c.stream);
  }
  for (int slot = 0; slot < slots && slot < job.chunks; ++slot) cudaEventSynchronize(freed[slot]);
}

void teardown(Job& job) {
  for (cudaEvent_t event : freed) cudaEventDestroy(event);
  for (float* slot : ring) cudaFree(slot);
  release(job);
}
