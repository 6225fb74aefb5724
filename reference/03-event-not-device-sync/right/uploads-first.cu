// Every upload is submitted before any wait, and the join is stream by stream.
#include "../../common/score.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  cudaEventRecord(ready, weights_stream);
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) upload(c, c.stream);
  for (const Chunk& c : chunks) {
    cudaStreamWaitEvent(c.stream, ready);
    launch(c, c.stream);
    download(c, c.stream);
  }
  for (const Chunk& c : chunks) cudaStreamSynchronize(c.stream);
}

void teardown(Job& job) { release(job); }
