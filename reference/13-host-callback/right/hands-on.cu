// The host function only queues its chunk, and a worker consumes it while run sits in its join.
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

#include "../../common/transform.h"

std::mutex mutex;
std::condition_variable news;
std::queue<const Chunk*> landed;

void CUDART_CB on_landing(void* chunk) {
  const std::lock_guard lock(mutex);
  landed.push(static_cast<const Chunk*>(chunk));
  news.notify_one();
}

void consume_as_they_land(int chunks) {
  for (; chunks > 0; --chunks) {
    std::unique_lock lock(mutex);
    news.wait(lock, [] { return !landed.empty(); });
    const Chunk* c = landed.front();
    landed.pop();
    lock.unlock();
    consume(c->host_out, c->count);
  }
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  std::thread worker(consume_as_they_land, job.chunks);
  for (Chunk& c : chunks) {
    submit(c);
    cudaLaunchHostFunc(c.stream, on_landing, &c);
  }
  cudaDeviceSynchronize();
  worker.join();
}

void teardown(Job& job) { release(job); }
