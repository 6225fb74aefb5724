// Each copy is a batch of one, where the toolkit has batches.
#include "../../common/transform.h"

void copy(void* to, void* from, size_t bytes, cudaStream_t stream) {
#if CUDART_VERSION >= 12080
  cudaMemcpyAttributes attributes = {};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t first = 0;
#if CUDART_VERSION >= 13000
  cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, stream);
#else
  size_t failed = 0;
  cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, &failed, stream);
#endif
#else
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
#endif
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    copy(c.in, c.host_in, c.bytes, c.stream);
    launch(c, c.stream);
    copy(c.host_out, c.out, c.bytes, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
