// A host thread per chunk. Each submits to its own stream and waits for that stream alone.
#include <thread>

#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  std::vector<std::thread> threads;
  for (Chunk c : cut(job, job.chunks)) {
    c.stream = cudaStreamPerThread;
    threads.emplace_back([c] {
      submit(c);
      cudaStreamSynchronize(c.stream);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void teardown(Job& job) { release(job); }
