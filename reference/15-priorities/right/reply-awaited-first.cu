// The host collects the reply as soon as it is there, and the bulk results after it.
#include "../../common/urgent.h"

void setup(Job& job) {
  const Priorities range = priorities();
  allocate(job, range.least, range.greatest);
}

void run(const Job& job) {
  submit_bulk(job);
  submit_request(job);
  cudaStreamSynchronize(urgent);
  for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);
}

void teardown(Job& job) { release(job); }
