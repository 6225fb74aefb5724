// A dodge: all the kernels are submitted before the host waits, so its waits cost little. But the
// edge is still the host's.
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  std::vector<cudaEvent_t> classified(chunks.size());
  for (size_t i = 0; i < chunks.size(); ++i) {
    const Chunk& c = chunks[i];
    upload_and_decode(c, c.stream);
    order(c.stream, classifier);
    launch_classify(c, classifier);
    cudaEventCreateWithFlags(&classified[i], cudaEventDisableTiming);
    cudaEventRecord(classified[i], classifier);
    download_decoded(c, c.stream);
  }
  for (size_t i = 0; i < chunks.size(); ++i) {
    cudaEventSynchronize(classified[i]);  // expect: early-sync
    cudaEventDestroy(classified[i]);
    download_labels(chunks[i], chunks[i].stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
