// The host and the device tell each other things through memory. A scene with a line marked "here"
// is wrong there, and the others are right.
#include <unistd.h>

#include <atomic>

#include "scene.h"

namespace flags {

constexpr int parts = 4;

/// Each part's stream downloads a result, `part + 1`, and then sets the part's flag to the same.
struct Flagged {
  Flagged() {
    cudaMalloc(&device, parts * sizeof(int));
    cudaMemset(device, 0, parts * sizeof(int));
    cudaDeviceSynchronize();
    for (int part = 0; part < parts; ++part) {
      const cudaStream_t stream = streams[part] = new_stream();
      add<<<1, 1, 0, stream>>>(device + part, 1, part + 1);
      cudaMemcpyAsync(results + part, device + part, sizeof(int), cudaMemcpyDefault, stream);
      cudaMemcpyAsync(const_cast<int*>(set + part), device + part, sizeof(int), cudaMemcpyDefault,
                      stream);
    }
  }
  ~Flagged() { cudaDeviceSynchronize(); }

  int* results = pinned<int>(parts);
  volatile int* set = pinned<int>(parts);
  int* device = nullptr;
  cudaStream_t streams[parts] = {};
};

/// Long enough for the device to finish. The simulator carries work out for a host that spins.
void work_for_a_while() {
  for (volatile long turn = 0; turn < 150'000'000; turn = turn + 1) {
  }
  usleep(50'000);
}

void poll_in_turn(const Flagged& work) {
  bool done[parts] = {};
  int sum = 0;
  for (int left = parts; left > 0;) {
    for (int part = 0; part < parts; ++part) {
      if (done[part] || work.set[part] == 0) continue;
      done[part] = true;
      sum += work.results[part];
      --left;
    }
  }
  printf("%d", sum);
}

SCENE(waits_for_a_flag_that_is_set) {
  const Flagged work;
  work_for_a_while();
  while (work.set[1] == 0) {
  }
  printf("%d ", work.results[1]);
  const auto& last = *reinterpret_cast<volatile std::atomic<int>*>(work.set + 3);
  while (last.load() != 4) usleep(10);
  printf("%d", work.results[3]);
}

SCENE(polls_flags_in_turn) { poll_in_turn(Flagged()); }

SCENE(polls_flags_that_are_set_in_turn) {
  const Flagged work;
  work_for_a_while();
  poll_in_turn(work);
}

SCENE(waits_for_each_flag) {
  const Flagged work;
  int sum = 0;
  for (int part = 0; part < parts; ++part) {
    while (work.set[part] == 0) {
    }
    sum += work.results[part];
  }
  printf("%d", sum);
}

SCENE(waits_for_two_flags_at_once) {
  const Flagged work;
  while ((work.set[0] == 0) | (work.set[2] == 0)) {
  }
  printf("%d %d", work.results[0], work.results[2]);
}

SCENE(reuses_a_buffer_after_its_flag) {
  const Flagged work;
  while (work.set[0] == 0) {
  }
  cudaMemsetAsync(work.device, 0, sizeof(int), work.streams[1]);
}

__global__ void announce(int* result, volatile int* flag) {
  *result = 7;
  __threadfence_system();
  *flag = 1;
}

SCENE(waits_for_a_kernels_flag_that_is_set) {
  int* const data = pinned<int>(2);
  announce<<<1, 1>>>(data, data + 1);
  work_for_a_while();
  while (*static_cast<volatile int*>(data + 1) == 0) {
  }
  printf("%d", data[0]);
}

SCENE(reads_a_result_long_after) {
  const Flagged work;
  work_for_a_while();
  fprintf(stderr, "%d", work.results[0]);  // here
}

SCENE(waits_for_another_streams_flag) {
  const Flagged work;
  work_for_a_while();
  while (work.set[0] == 0) {
  }
  fprintf(stderr, "%d", work.results[1]);  // here
}

SCENE(reads_a_result_after_a_free) {
  const Flagged work;
  cudaFree(work.device);
  printf("%d", work.results[2]);
}

__global__ void gate(const volatile int* open, const int* in, int* out) {
  while (*open == 0) {
  }
  __threadfence_system();
  *out = *in;
}

SCENE(opens_a_gate) {
  int *open = pinned<int>(1), *data = pinned<int>(64), *device = nullptr;
  cudaMalloc(&device, sizeof(int));
  const cudaStream_t stream = new_stream();
  gate<<<1, 1, 0, stream>>>(open, data, data + 32);
  cudaMemcpyAsync(device, data + 16, sizeof(int), cudaMemcpyDefault, stream);
  data[0] = 5;
  data[16] = 6;
  *static_cast<volatile int*>(open) = 1;
  cudaStreamSynchronize(stream);
  printf("%d", data[32]);
}

SCENE(writes_after_it_opens_a_gate) {
  int *open = pinned<int>(1), *data = pinned<int>(64), *device = nullptr;
  cudaMalloc(&device, sizeof(int));
  const cudaStream_t stream = new_stream();
  gate<<<1, 1, 0, stream>>>(open, data, data + 32);
  cudaMemcpyAsync(device, data + 16, sizeof(int), cudaMemcpyDefault, stream);
  *static_cast<volatile int*>(open) = 1;
  data[16] = 6;  // here
  cudaStreamSynchronize(stream);
}

__global__ void take(const int* in, int* out) { *out = *in; }

SCENE(changes_a_word_that_a_kernel_reads) {
  int* const data = pinned<int>(64);
  take<<<1, 1>>>(data, data + 32);
  data[0] = 1;  // here
  cudaDeviceSynchronize();
}

}  // namespace flags
