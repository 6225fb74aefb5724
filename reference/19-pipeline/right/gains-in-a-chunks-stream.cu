// The gains need no stream of their own: another chunk uploads while calibrate runs.
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, streams[0]);
  cudaEventRecord(event, streams[0]);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    cudaStreamWaitEvent(c.stream, event);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
