// The host function only queues its chunk, and the solution's own thread consumes it.
#include <condition_variable>
#include <mutex>
#include <queue>

#include "../../common/transform.h"

std::mutex mutex;
std::condition_variable news;
std::queue<const Chunk*> landed;

void CUDART_CB on_landing(void* chunk) {
  const std::lock_guard lock(mutex);
  landed.push(static_cast<const Chunk*>(chunk));
  news.notify_one();
}

const Chunk* next_landed() {
  std::unique_lock lock(mutex);
  news.wait(lock, [] { return !landed.empty(); });
  const Chunk* chunk = landed.front();
  landed.pop();
  return chunk;
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) {
    submit(c);
    cudaLaunchHostFunc(c.stream, on_landing, &c);
  }
  for (int left = job.chunks; left > 0; --left) {
    const Chunk* c = next_landed();
    consume(c->host_out, c->count);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
