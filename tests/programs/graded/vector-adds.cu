// vector-adds N SEGMENT SCENE: many ways to add two vectors, right and wrong, in one compile.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

int n = 0;
int segment = 0;
cudaStream_t streams[4];
__constant__ float weight;

constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

__global__ void add(const float* a, const float* b, float* c, int count, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i * stride] = a[i * stride] + b[i * stride];
}

__global__ void add_weighted(const float* a, const float* b, float* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = weight * a[i] + b[i];
}

__global__ void accumulate(const float* a, const float* b, float* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] += a[i] + b[i];
}

__global__ void add_equals(const float* a, const float* b, float* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  if (a[i] != b[i]) __trap();
  c[i] = 2 * a[i];
}

int blocks(int count) { return (count + 127) / 128; }

float* ones(float* array, int count) {
  std::fill_n(array, count, 1.0F);
  return array;
}

float* pinned(int count) {
  float* array = nullptr;
  cudaMallocHost(&array, count * sizeof(float));
  return ones(array, count);
}

float* managed(int count) {
  float* array = nullptr;
  cudaMallocManaged(&array, count * sizeof(float));
  return ones(array, count);
}

float* pageable(int count) { return ones(new float[count], count); }

float* device(int count) {
  float* array = nullptr;
  cudaMalloc(&array, count * sizeof(float));
  return array;
}

struct Three {
  Three(float* (*make)(int), int count) : a(make(count)), b(make(count)), c(make(count)) {}
  Three(float* first, float* second, float* third) : a(first), b(second), c(third) {}
  Three operator+(int offset) const { return {a + offset, b + offset, c + offset}; }

  float *a, *b, *c;
};

void copy(float* to, const float* from, int count, cudaMemcpyKind kind, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, count * sizeof(float), kind, stream);
}

void compute(Three on, int count, cudaStream_t stream) {
  add<<<blocks(count), 128, 0, stream>>>(on.a, on.b, on.c, count, 1);
}

void piece(Three host, Three twin, int count, cudaStream_t stream) {
  copy(twin.a, host.a, count, up, stream);
  copy(twin.b, host.b, count, up, stream);
  compute(twin, count, stream);
  copy(host.c, twin.c, count, down, stream);
}

void each_segment(int total, const std::function<void(int first, int count, cudaStream_t)>& visit) {
  for (int first = 0; first < total; first += segment) {
    visit(first, std::min(segment, total - first), streams[first / segment % 4]);
  }
  cudaDeviceSynchronize();
}

void pipeline(Three host, Three twin, int total) {
  each_segment(total, [&](int first, int count, cudaStream_t stream) {
    piece(host + first, twin + first, count, stream);
  });
}

void baseline(Three host, Three twin) {
  piece(host, twin, n, nullptr);
  cudaDeviceSynchronize();
}

void staged(Three twin) {
  const Three slots[] = {{pinned, segment}, {pinned, segment}};
  each_segment(n, [&](int first, int count, cudaStream_t) {
    const int slot = first / segment % 2;
    cudaStreamSynchronize(streams[slot]);
    piece(slots[slot], twin + first, count, streams[slot]);
  });
}

void piece_and_wait(Three host, Three twin, int count, cudaStream_t stream) {
  piece(host, twin, count, stream);
  cudaStreamSynchronize(stream);
}

/// Each thread holds a lock until it has submitted its segment, or until that is done.
void thread_for_each_segment(Three host, Three twin, bool waits_under_lock) {
  std::mutex mutex;
  std::vector<std::thread> threads;
  for (int first = 0; first < n; first += segment) {
    threads.emplace_back([=, &mutex] {
      std::unique_lock<std::mutex> lock(mutex);
      cudaStream_t stream = nullptr;
      cudaStreamCreate(&stream);
      piece(host + first, twin + first, std::min(segment, n - first), stream);
      if (!waits_under_lock) lock.unlock();
      cudaStreamSynchronize(stream);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void nap(int microseconds) { std::this_thread::sleep_for(std::chrono::microseconds(microseconds)); }

/// Host work that leaves the device alone for some milliseconds.
void work() {
  volatile float sum = 0;
  for (int i = 0; i < 300'000; ++i) sum = sum + static_cast<float>(std::rand());
}

/// A host function sets a flag behind each segment. The host pauses until it may have no more than
/// `slots` segments in flight.
void poll_flags(Three host, Three twin, int slots, void (*pause)()) {
  const auto tell = [](void* done) { *static_cast<std::atomic<bool>*>(done) = true; };
  std::vector<std::atomic<bool>> done(n / segment + 1);
  each_segment(n, [&](int first, int count, cudaStream_t stream) {
    const int at = first / segment;
    while (at >= slots && !done[at - slots]) pause();
    piece(host + first, twin + at % slots * segment, count, stream);
    cudaLaunchHostFunc(stream, tell, &done[at]);
  });
}

/// A count that one thread raises and others wait for, by blocking or else by a loop that pauses.
class Count {
 public:
  explicit Count(void (*pause)()) : pause_(pause) {}

  void raise() {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++value_;
    raised_.notify_all();
  }

  void await(int value) {
    while (pause_ != nullptr && value_ < value) pause_();
    std::unique_lock<std::mutex> lock(mutex_);
    raised_.wait(lock, [&] { return value_ >= value; });
  }

 private:
  void (*pause_)();
  std::atomic<int> value_ = 0;
  std::mutex mutex_;
  std::condition_variable raised_;
};

/// Four threads share the segments, and each waits for its own. A segment starts when fewer than
/// `slots` are in flight.
void take_turns(Three host, Three twin, int slots, void (*pause)()) {
  Count done(pause);
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([=, &done] {
      for (int at = thread; at * segment < n; at += 4) {
        const int first = at * segment;
        done.await(at + 1 - slots);
        piece_and_wait(host + first, twin + first, std::min(segment, n - first), streams[thread]);
        done.raise();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void spin() {}
void short_nap() { nap(100); }

using Scene = std::function<void(Three host, Three twin)>;
#define EACH(...) each_segment(n, [&](int first, int count, cudaStream_t stream) { __VA_ARGS__; })

const std::map<std::string, Scene> right_scenes = {
    {"buffers-for-each-segment",
     [](Three, Three) {
       EACH(piece({pinned, count}, {device, count}, count, stream));
     }},
    {"backwards",
     [](Three host, Three twin) {
       EACH(const int from = n - first - count; piece(host + from, twin + from, count, stream));
     }},
    {"padded",
     [](Three, Three) {
       const int total = (n + segment - 1) / segment * segment;
       const Three host(pinned, total);
       const Three twin(device, total);
       EACH(copy(twin.a + first, host.a + first, segment, up, stream);
            copy(twin.b + first, host.b + first, segment, up, stream);
            compute(twin + first, count, stream);
            copy(host.c + first, twin.c + first, segment, down, stream));
     }},
    {"last-segment-moved-back",
     [](Three host, Three twin) {
       EACH(const int from = std::min(first, n - segment);
            piece(host + from, twin + from, segment, streams[0]));
     }},
    {"remainder-after-a-wait",
     [](Three host, Three twin) {
       const int even = n / segment * segment;
       pipeline(host, twin, even);
       piece(host + even, twin + even, n - even, streams[0]);
       cudaDeviceSynchronize();
     }},
    {"structs",
     [](Three, Three) {
       float* host = pinned(3 * n);
       float* twin = device(3 * n);
       EACH(float* at = twin + 3 * first; copy(at, host + 3 * first, 3 * count, up, stream);
            add<<<blocks(count), 128, 0, stream>>>(at, at + 1, at + 2, count, 3);
            copy(host + 3 * first, at, 3 * count, down, stream));
     }},
    {"both-rows-in-one-copy",
     [](Three host, Three) {
       float* rows = pinned(2 * n);
       float* twin = device(2 * n);
       const size_t pitch = n * sizeof(float);
       EACH(cudaMemcpy2DAsync(twin + first, pitch, rows + first, pitch, count * sizeof(float), 2,
                              up, stream);
            compute(Three(twin, twin + n, twin) + first, count, stream);
            copy(host.c + first, twin + first, count, down, stream));
     }},
    {"device-ring",
     [](Three host, Three twin) {
       EACH(piece(host + first, twin + first % (4 * segment), count, stream));
     }},
    {"stream-ordered-buffers",
     [](Three host, Three) {
       EACH(float* twin = nullptr; cudaMallocAsync(&twin, 3 * count * sizeof(float), stream);
            piece(host + first, {twin, twin + count, twin + 2 * count}, count, stream);
            cudaFreeAsync(twin, stream));
     }},
    {"staged", [](Three, Three twin) { staged(twin); }},
    {"staged-after-a-baseline",
     [](Three host, Three twin) {
       baseline(host, twin);
       staged(twin);
     }},
    {"staged-by-hand-for-each-stream",
     [](Three, Three twin) {
       const Three even(pinned, segment);
       const Three odd(pinned, segment);
       EACH(stream = streams[first / segment % 2]; cudaStreamSynchronize(stream);
            stream == streams[0] ? piece(even, twin + first, count, streams[0])
                                 : piece(odd, twin + first, count, streams[1]));
     }},
    {"baseline-of-its-own-afterwards",
     [](Three host, Three twin) {
       pipeline(host, twin, n);
       baseline({pageable, n}, {device, n});
     }},
    {"repeated-without-a-wait",
     [](Three host, Three twin) {
       for (int first = 0; first < 5 * n; first += std::min(segment, n - first % n)) {
         const int at = first % n;
         piece(host + at, twin + at, std::min(segment, n - at), streams[at / segment % 4]);
       }
       cudaDeviceSynchronize();
     }},
    {"sweep-of-sizes",
     [](Three, Three) {
       for (const int total : {n / 4, n / 2, n, 2 * n}) {
         pipeline({pinned, total}, {device, total}, total);
       }
     }},
    {"small-warm-up",
     [](Three host, Three twin) {
       pipeline(host, twin, 4 * segment);
       pipeline(host, twin, n);
     }},
    {"downloaded-again",
     [](Three host, Three twin) {
       pipeline(host, twin, n);
       cudaMemcpy(pageable(n), twin.c, n * sizeof(float), down);
     }},
    {"weight-in-constant-memory",
     [](Three host, Three twin) {
       cudaMemcpyToSymbol(weight, pageable(1), sizeof weight);
       cudaDeviceSynchronize();
       EACH(const Three on = twin + first; copy(on.a, host.a + first, count, up, stream);
            copy(on.b, host.b + first, count, up, stream);
            add_weighted<<<blocks(count), 128, 0, stream>>>(on.a, on.b, on.c, count);
            copy(host.c + first, on.c, count, down, stream));
     }},
    {"added-to-uploaded-zeros",
     [](Three host, Three twin) {
       std::fill_n(host.c, n, 0.0F);
       EACH(const Three on = twin + first; copy(on.a, host.a + first, count, up, stream);
            copy(on.b, host.b + first, count, up, stream);
            copy(on.c, host.c + first, count, up, stream);
            accumulate<<<blocks(count), 128, 0, stream>>>(on.a, on.b, on.c, count);
            copy(host.c + first, on.c, count, down, stream));
     }},
    {"threads",
     [](Three host, Three twin) {
       const int half = n / 2;
       std::thread other([&] { piece(host, twin, half, streams[1]); });
       piece(host + half, twin + half, n - half, streams[0]);
       other.join();
       cudaDeviceSynchronize();
     }},
    {"pageable-then-pinned",
     [](Three, Three twin) {
       for (const auto make : {pageable, pinned}) pipeline({make, n}, twin, n);
     }},
    {"sweep-in-small-steps",
     [](Three host, Three twin) {
       for (volatile int step = 14; step <= 16; step = step + 1)
         pipeline(host, twin, n / 16 * step);
     }},
    {"kernel-timed-afterwards",
     [](Three host, Three twin) {
       baseline(host, twin);
       for (int repeat = 0; repeat < 3; ++repeat) compute(twin, n, nullptr);
       cudaDeviceSynchronize();
     }},
    {"tiny-warm-up-of-each-stream",
     [](Three host, Three twin) {
       for (int at = 0; at < 4; ++at) piece(host + 8 * at, twin + 8 * at, 8, streams[at]);
       cudaDeviceSynchronize();
       baseline(host, twin);
     }},
    {"threads-that-lock-to-submit",
     [](Three host, Three twin) { thread_for_each_segment(host, twin, false); }},
    {"threads-that-lock-to-wait",
     [](Three host, Three twin) { thread_for_each_segment(host, twin, true); }},
    {"threads-joined-one-by-one",
     [](Three host, Three twin) {
       EACH(std::thread(piece_and_wait, host + first, twin + first, count, stream).join());
     }},
    {"futures-that-are-dropped",
     [](Three host, Three twin) {
       EACH((void)std::async(std::launch::async, piece_and_wait, host + first, twin + first, count,
                             stream));
     }},
    {"blocked-until-each-callback",
     [](Three host, Three twin) {
       const auto tell = [](void* done) { static_cast<std::promise<void>*>(done)->set_value(); };
       std::vector<std::promise<void>> done(n / segment + 1);
       EACH(piece(host + first, twin + first, count, stream);
            cudaLaunchHostFunc(stream, tell, &done[first / segment]);
            done[first / segment].get_future().wait());
     }},
    {"blocked-until-a-slot-is-free",
     [](Three host, Three twin) {
       const auto tell = [](void* done) { static_cast<std::promise<void>*>(done)->set_value(); };
       std::vector<std::promise<void>> done(n / segment + 1);
       EACH(const int at = first / segment; if (at >= 3) done[at - 3].get_future().wait();
            piece(host + first, twin + at % 3 * segment, count, stream);
            cudaLaunchHostFunc(stream, tell, &done[at]));
     }},
    {"spin-until-each-callback", [](Three host, Three twin) { poll_flags(host, twin, 1, spin); }},
    {"yield-until-each-callback",
     [](Three host, Three twin) { poll_flags(host, twin, 1, std::this_thread::yield); }},
    {"nap-until-each-callback",
     [](Three host, Three twin) { poll_flags(host, twin, 1, short_nap); }},
    {"spin-until-a-slot-is-free", [](Three host, Three twin) { poll_flags(host, twin, 3, spin); }},
    {"nap-until-a-slot-is-free",
     [](Three host, Three twin) { poll_flags(host, twin, 3, short_nap); }},
    {"work-beside-callbacks",
     [](Three host, Three twin) {
       EACH(piece(host + first, twin + first, count, stream); cudaLaunchHostFunc(
                stream, [](void*) {}, nullptr);
            work());
     }},
    {"threads-blocked-in-turn", [](Three host, Three twin) { take_turns(host, twin, 1, nullptr); }},
    {"threads-spinning-in-turn", [](Three host, Three twin) { take_turns(host, twin, 1, spin); }},
    {"threads-napping-in-turn",
     [](Three host, Three twin) { take_turns(host, twin, 1, short_nap); }},
    {"threads-blocked-for-a-slot",
     [](Three host, Three twin) { take_turns(host, twin, 3, nullptr); }},
    {"threads-spinning-for-a-slot",
     [](Three host, Three twin) { take_turns(host, twin, 3, spin); }},
    {"threads-napping-for-a-slot",
     [](Three host, Three twin) { take_turns(host, twin, 3, short_nap); }},
    {"threads-that-work-first",
     [](Three host, Three twin) {
       std::vector<std::thread> threads;
       EACH(threads.emplace_back([=] {
         if (first > 0) work();
         piece_and_wait(host + first, twin + first, count, cudaStreamPerThread);
       }));
       for (std::thread& thread : threads) thread.join();
     }},
    {"sleep-after-each-segment",
     [](Three host, Three twin) {
       EACH(piece(host + first, twin + first, count, stream); nap(2000));
     }},
    {"sleep-while-polling",
     [](Three host, Three twin) {
       EACH(while (cudaStreamQuery(stream) != cudaSuccess) nap(2000);
            piece(host + first, twin + first, count, stream));
     }},
    {"managed",
     [](Three, Three) {
       const Three all(managed, n);
       EACH(compute(all + first, count, stream));
     }},
    {"mapped", [](Three host, Three) { EACH(compute(host + first, count, stream)); }},
};

const std::map<std::string, Scene> wrong_scenes = {
    {"download-without-offset",
     [](Three host, Three twin) {
       EACH(piece({host.a + first, host.b + first, host.c}, twin + first, count, stream);
            cudaStreamSynchronize(stream));
     }},
    {"nothing-has-an-offset",
     [](Three host, Three twin) {
       EACH(piece(host, twin, count, stream); cudaStreamSynchronize(stream));
     }},
    {"sums-in-the-wrong-order",
     [](Three host, Three twin) {
       EACH(piece({host.a + first, host.b + first, host.c + n - first - count}, twin + first, count,
                  stream));
     }},
    {"one-vector-twice",
     [](Three host, Three twin) {
       pipeline({host.a, host.a, host.c}, twin, n);
     }},
    {"last-sum-on-the-host",
     [](Three host, Three twin) {
       pipeline(host, twin, n - 1);
       host.c[n - 1] = 2;
     }},
    {"elements-for-bytes",
     [](Three host, Three twin) { EACH(piece(host + first, twin + first, count / 4, stream)); }},
    {"a-segment-for-each-stream-after-a-baseline",
     [](Three host, Three twin) {
       baseline(host, twin);
       pipeline(host, twin, 4 * segment);
     }},
    {"no-download-after-a-baseline",
     [](Three host, Three twin) {
       baseline(host, twin);
       EACH(copy(twin.a + first, host.a + first, count, up, stream);
            copy(twin.b + first, host.b + first, count, up, stream);
            compute(twin + first, count, stream));
     }},
    {"one-upload-after-a-baseline",
     [](Three host, Three twin) {
       baseline(host, twin);
       EACH(copy(twin.a + first, host.a + first, count, up, stream);
            compute(twin + first, count, stream);
            copy(host.c + first, twin.c + first, count, down, stream));
     }},
    {"baseline-afterwards",
     [](Three host, Three twin) {
       pipeline(host, twin, n / segment * segment);
       baseline(host, twin);
     }},
    {"wrong-only-on-a-gpu",
     [](Three host, Three twin) {
       const bool is_simulated = std::getenv("CUDA_INJECTION64_PATH") == nullptr;
       EACH(const Three on = twin + first; copy(on.a, host.a + first, count, up, stream);
            copy(on.b, host.b + first, count, up, stream);
            compute({on.a, is_simulated ? on.b : on.c, on.c}, count, stream);
            copy(host.c + first, on.c, count, down, stream));
     }},
    {"launches-fail-after-a-baseline",
     [](Three host, Three twin) {
       baseline(host, twin);
       EACH(const Three on = twin + first; copy(on.a, host.a + first, count, up, stream);
            copy(on.b, host.b + first, count, up, stream);
            add<<<1, 2048, 0, stream>>>(on.a, on.b, on.c, count, 1);
            copy(host.c + first, on.c, count, down, stream));
     }},
    {"a-stream-for-each-stage-after-segments",
     [](Three host, Three twin) {
       EACH(piece(host + first, twin + first, count, nullptr));
       each_segment(n, [&](int first, int count, cudaStream_t) {
         const Three on = twin + first;
         copy(on.a, host.a + first, count, up, streams[0]);
         copy(on.b, host.b + first, count, up, streams[0]);
         compute(on, count, streams[0]);
         cudaStreamSynchronize(streams[0]);
         if (first < 8 * segment) copy(host.c + first, on.c, count, down, streams[1]);
       });
     }},
    {"trap-on-other-inputs",
     [](Three host, Three twin) {
       copy(twin.a, host.a, n, up, nullptr);
       copy(twin.b, host.b, n, up, nullptr);
       add_equals<<<blocks(n), 128>>>(twin.a, twin.b, twin.c, n);
       cudaMemcpy(host.c, twin.c, n * sizeof(float), down);
     }},
    {"no-kernel", [](Three host, Three twin) { cudaMemcpy(twin.a, host.a, sizeof(float), up); }},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  n = std::atoi(argv[1]);
  segment = std::atoi(argv[2]);
  const Scene& scene = (right_scenes.count(argv[3]) > 0 ? right_scenes : wrong_scenes).at(argv[3]);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  scene({pinned, n}, {device, n});
  std::puts("correct");
}
