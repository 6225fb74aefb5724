// The host's own reads and writes. A scene with a line marked "here" is wrong there, and the others
// are right.
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

#include "scene.h"

namespace {

/// The two halves of `host` meet inside a page. The first has arrived, and the second is in flight.
struct Halves {
  static constexpr int half = 100'100;
  static constexpr size_t bytes = half * sizeof(int);

  explicit Halves(int* memory = pinned<int>(2 * half)) : host(memory) {
    cudaMalloc(&device, 2 * bytes);
    cudaMemset(device, 0, 2 * bytes);
    cudaDeviceSynchronize();
    for (int k = 0; k < 2; ++k) {
      streams[k] = new_stream();
      add<<<half / 100, 100, 0, streams[k]>>>(device + k * half, half, k + 1);
      cudaMemcpyAsync(host + k * half, device + k * half, bytes, cudaMemcpyDefault, streams[k]);
    }
    cudaStreamSynchronize(streams[0]);
  }
  ~Halves() { cudaDeviceSynchronize(); }

  volatile int& last_arrived() const { return host[half - 1]; }

  int* host = nullptr;
  int* device = nullptr;
  cudaStream_t streams[2] = {};
};

constexpr int half = Halves::half;

}  // namespace

SCENE(reads_too_soon) {
  const Halves halves;
  long sum = 0;
  for (int i = 0; i < half; ++i) sum += halves.host[i];
  printf("%ld", sum + 0L * *static_cast<volatile int*>(&halves.host[half]));  // here
}

SCENE(loops_too_far) {
  const Halves halves;
  long sum = 0;
  for (int i = 0; i < 2 * half; ++i) sum += halves.host[i];  // here
  printf("%d", sum >= half);
}

SCENE(copies_too_soon) {
  const Halves halves;
  std::vector<int> kept(half);
  memcpy(kept.data(), halves.host + half, Halves::bytes);  // here
}

SCENE(saves_too_soon) {
  const Halves halves;
  FILE* file = tmpfile();
  printf("%zu", fwrite(halves.host, sizeof(int), 2 * half, file));  // here
}

SCENE(prints_too_soon) {
  const Halves halves;
  fprintf(stderr, "[%.4s]", reinterpret_cast<char*>(halves.host + half + 5000));  // here
}

SCENE(reads_registered_too_soon) {
  std::vector<int> memory(2 * half);
  cudaHostRegister(memory.data(), 2 * Halves::bytes, 0);
  const Halves halves(memory.data());
  fprintf(stderr, "%d", memory.back());  // here
}

SCENE(reads_on_another_thread) {
  const Halves halves;
  std::thread([&] { fprintf(stderr, "%d", halves.host[half + 1]); }).join();  // here
}

SCENE(reads_and_aborts) {
  const Halves halves;
  if (halves.host[half] != -1) exit(1);  // here
}

SCENE(refills_too_soon) {
  int* const staging = pinned<int>(64);
  int* device = nullptr;
  cudaMalloc(&device, 4 * 256);
  const cudaStream_t stream = new_stream();
  for (int chunk = 0; chunk < 4; ++chunk) {
    for (int i = 0; i < 64; ++i) staging[i] = 7;  // here
    cudaMemcpyAsync(device + chunk * 64, staging, 256, cudaMemcpyDefault, stream);
  }
  cudaStreamSynchronize(stream);
}

SCENE(reads_a_kernels_own_write_too_soon) {
  int* const data = pinned<int>(64);
  add<<<1, 32>>>(data, 32, 1);
  fprintf(stderr, "%d", data[40]);
  fprintf(stderr, "%d", data[3]);  // here
  cudaDeviceSynchronize();
}

SCENE(divides_by_what_has_not_come) {
  const Halves halves;
  long sum = 0;
  for (int i = 0; i < 50; ++i)
    sum += i / (1 + *static_cast<volatile int*>(&halves.host[half]));  // here
  fprintf(stderr, "%ld", sum);
}

SCENE(reads_a_result_twice_and_works_on) {
  const Halves halves;
  const volatile int* const result = halves.host + half;
  if (*result != 2) fprintf(stderr, "%d", *result);  // here
  usleep(100'000);
}

SCENE(reads_a_small_static_array_too_soon) {
  static int small[100];
  int* device = nullptr;
  cudaMalloc(&device, sizeof small);
  cudaHostRegister(small, sizeof small, 0);
  cudaMemcpyAsync(small, device, sizeof small, cudaMemcpyDefault, new_stream());
  fprintf(stderr, "%d", small[0]);  // here
  cudaDeviceSynchronize();
}

SCENE(loops_into_a_kernels_part_of_a_page) {
  int* const data = managed<int>(256);
  add<<<1, 32>>>(data + 128, 32, 1);
  long sum = 0;
  for (int i = 0; i < 256; ++i) sum += data[i];  // here
  fprintf(stderr, "%ld", sum);
  cudaDeviceSynchronize();
}

SCENE(uploads_beside_the_host_function_that_fills) {
  int* const host = pinned<int>(64);
  int* device = nullptr;
  cudaMalloc(&device, 256);
  const cudaStream_t one = new_stream(), other = new_stream();
  cudaLaunchHostFunc(
      one, [](void* data) { *static_cast<int*>(data) = 1; }, host);
  cudaMemcpyAsync(device, host, 256, cudaMemcpyDefault, other);  // here
  cudaStreamSynchronize(one);
  cudaStreamSynchronize(other);
}

__managed__ int managed_total;
__global__ void count_threads() { atomicAdd(&managed_total, 1); }

SCENE(reads_a_managed_variable_too_soon) {
  count_threads<<<2, 32>>>();
  fprintf(stderr, "%d", managed_total);  // here
  cudaDeviceSynchronize();
}

SCENE(fills_pageable_memory_in_a_host_function) {
  static int pageable[256];
  int* device = nullptr;
  cudaMalloc(&device, sizeof pageable);
  const cudaStream_t stream = new_stream();
  const auto fill = [](void*) {
    usleep(10'000);
    memset(pageable, 1, sizeof pageable);
  };
  cudaLaunchHostFunc(stream, fill, nullptr);
  cudaMemcpyAsync(device, pageable, sizeof pageable, cudaMemcpyDefault, stream);  // here
  cudaStreamSynchronize(stream);
}

SCENE(fills_managed_memory_ahead_of_its_kernels) {
  constexpr int each = 50'001;
  int* const data = managed<int>(4 * each);
  for (int chunk = 0; chunk < 4; ++chunk) {
    for (int i = 0; i < each; ++i) data[chunk * each + i] = chunk;
    add<<<each / 128 + 1, 128, 0, new_stream()>>>(data + chunk * each, each, 1);
  }
  cudaDeviceSynchronize();
  printf("%d %d", data[each - 1], data[4 * each - 1]);
}

SCENE(reads_what_is_being_uploaded) {
  int* const host = pinned<int>(4096);
  int* device = nullptr;
  cudaMalloc(&device, 4096 * sizeof(int));
  host[9] = 5;
  cudaMemcpyAsync(device, host, 4096 * sizeof(int), cudaMemcpyDefault, new_stream());
  printf("%d", host[9]);
  cudaDeviceSynchronize();
}

SCENE(makes_system_calls_beside_work) {
  const Halves halves;
  FILE* const file = tmpfile();
  const int number = fileno(file);
  printf("%zu ", fwrite(halves.host, sizeof(int), half, file));
  fflush(file);
  printf("%zd ", write(number, halves.host + half - 2, 8));
  printf("%zd ", pread(number, halves.host + half - 2, 8, 0));
  rewind(file);
  printf("%zu ", fread(halves.host, sizeof(int), half, file));
  std::ofstream stream("/dev/null");
  stream.write(reinterpret_cast<char*>(halves.host), Halves::bytes).flush();
  printf("%d %d", stream.good(), halves.last_arrived());
}

SCENE(reads_less_than_there_is_room_for) {
  const Halves halves;
  FILE* const file = tmpfile();
  fputs("abcd", file);
  rewind(file);
  printf("%zu", fread(halves.host + half - 1, 1, 4000, file));
}

SCENE(keeps_a_semaphore_beside_its_result) {
  const Halves halves;
  const auto arrived = reinterpret_cast<sem_t*>(halves.host + half - 16);
  sem_init(arrived, 0, 0);
  cudaLaunchHostFunc(
      halves.streams[1], [](void* it) { sem_post(static_cast<sem_t*>(it)); }, arrived);
  sem_wait(arrived);
  printf("%d", halves.host[half]);
}

SCENE(handles_its_own_signals) {
  static sigjmp_buf back;
  static const Halves* shared = nullptr;
  static volatile int seen = 0;
  const Halves halves;
  shared = &halves;
  struct sigaction action = {};
  sigfillset(&action.sa_mask);
  action.sa_handler = [](int) { seen = shared->last_arrived(); };
  sigaction(SIGUSR1, &action, nullptr);
  signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
  raise(SIGUSR1);
  printf("%d %d ", seen, halves.last_arrived());
  void* const closed = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (sigsetjmp(back, 1) == 0)
    seen = *static_cast<volatile int*>(closed);
  else
    printf("caught");
}

SCENE(works_beside_it_on_threads) {
  const Halves halves;
  std::atomic<long> sum = 0;
  std::vector<std::thread> threads;
  for (int k = 0; k < 4; ++k) {
    threads.emplace_back([&] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (int i = half - 1000; i < half; ++i) sum += halves.host[i];
    });
  }
  for (std::thread& thread : threads) thread.join();
  printf("%ld", sum.load());
}

SCENE(hands_a_buffer_to_host_functions) {
  static int* host = pinned<int>(2000);
  static std::atomic<bool> done = false;
  int* device = nullptr;
  cudaMalloc(&device, 4000);
  const cudaStream_t stream = new_stream();
  const auto produce = [](void*) {
    const int zeros = open("/dev/zero", O_RDONLY);
    printf("%zd ", read(zeros, host, 4000));
    host[999] = 20;
  };
  cudaLaunchHostFunc(stream, produce, nullptr);
  cudaMemcpyAsync(device, host, 4000, cudaMemcpyDefault, stream);
  add<<<10, 100, 0, stream>>>(device, 1000, 1);
  cudaMemcpyAsync(host + 1000, device, 4000, cudaMemcpyDefault, stream);
  cudaLaunchHostFunc(
      stream, [](void*) { done = true; }, nullptr);
  while (!done) usleep(100);
  printf("%d", host[1999]);
}

SCENE(polls_an_event) {
  const Halves halves;
  cudaEvent_t arrived = nullptr;
  cudaEventCreate(&arrived);
  cudaEventRecord(arrived, halves.streams[1]);
  while (cudaEventQuery(arrived) == cudaErrorNotReady) {
  }
  printf("%d", halves.host[half]);
}

SCENE(polls_a_flag_that_a_copy_sets) {
  const Halves halves;
  volatile int* const flag = pinned<int>(1);
  cudaMemcpyAsync(const_cast<int*>(flag), halves.device + half, 4, cudaMemcpyDefault,
                  halves.streams[1]);
  while (*flag == 0) {
  }
  printf("%d", halves.host[2 * half - 1]);
}
