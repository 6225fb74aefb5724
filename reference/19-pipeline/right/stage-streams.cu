// A stream per stage. The kernels follow `calibrate` on its own stream.
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, streams[0]);
    order(streams[0], gains_stream);
    launch(c, gains_stream);
    order(gains_stream, streams[1]);
    download(c, streams[1]);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
