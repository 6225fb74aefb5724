// One upload and one download, with events to fork the kernels from the first and join them again.
#include "../../common/problems.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  upload(job, streams[0]);
  cudaEventRecord(event, streams[0]);
  for (cudaStream_t stream : streams) cudaStreamWaitEvent(stream, event);
  for (int c = 0; c < job.chunks; ++c) launch(job, c);
  for (cudaStream_t stream : streams) {
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(streams[0], event);
  }
  download(job, streams[0]);
  cudaStreamSynchronize(streams[0]);
}

void teardown(Job& job) { release(job); }
