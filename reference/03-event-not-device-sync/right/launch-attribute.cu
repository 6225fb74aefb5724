// `prepare` is launched with a priority, which changes no order.
#include "../../common/score.h"

void prepare_urgently(const Job& job) {
  cudaLaunchAttribute urgent = {};
  urgent.id = cudaLaunchAttributePriority;
  cudaDeviceGetStreamPriorityRange(nullptr, &urgent.val.priority);
  cudaLaunchConfig_t config = {};
  config.gridDim = blocks_for(job.width);
  config.blockDim = block;
  config.stream = weights_stream;
  config.attrs = &urgent;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, prepare, device_weights, job.width);
}

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_urgently(job);
  cudaEventRecord(ready, weights_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    cudaStreamWaitEvent(c.stream, ready);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
