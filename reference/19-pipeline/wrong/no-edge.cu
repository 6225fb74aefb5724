// `calibrate` is submitted first and usually ends first, but nothing says that it must.
// expect-anywhere: race
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
