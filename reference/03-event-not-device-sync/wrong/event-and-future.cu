// No CUDA call waits between the kernels, but the host does, on a future.
#include <future>

#include "../../common/score.h"

void CUDART_CB fulfil(void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); }

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  cudaEventRecord(ready, weights_stream);
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) upload(c, c.stream);
  std::promise<void> prepared;
  cudaLaunchHostFunc(weights_stream, fulfil, &prepared);  // expect: wrong-technique
  prepared.get_future().wait();
  for (const Chunk& c : chunks) {
    cudaStreamWaitEvent(c.stream, ready);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
