// Order, time and the process.
#include <omp.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "scene.h"

constexpr int many = 1 << 18;

__global__ void greet(int number) { printf("kernel %d, ", twice(number)); }

SCENE(printing) {
  greet<<<1, 1>>>(1);
  printf("launched, ");
  cudaDeviceSynchronize();
  printf("waited");
}

SCENE(missing_wait) {
  int* data = managed<int>(many);
  int* copied = nullptr;
  cudaMallocHost(&copied, sizeof(int));
  *copied = 0;
  const cudaStream_t first = new_stream();
  const cudaStream_t second = new_stream();
  add<<<1, 1, 0, first>>>(data, 1, 5);
  cudaMemcpyAsync(copied, data, sizeof(int), cudaMemcpyDefault, first);
  printf("%d ", data[0]);
  for (int i = 0; i < 9; ++i) add<<<many / 256, 256, 0, second>>>(data + 1, many - 1, 1);
  cudaStreamSynchronize(second);
  printf("%d ", *copied);
  cudaStreamSynchronize(first);
  printf("%d", *copied);
}

SCENE(behind_a_host_function) {
  int* data = managed<int>(1);
  for (int i = 0; i < 3; ++i) {
    cudaLaunchHostFunc(
        nullptr, [](void* value) { *static_cast<int*>(value) *= 10; }, data);
    add<<<1, 1>>>(data, 1, i + 1);
  }
  cudaDeviceSynchronize();
  printf("%d", *data);
}

SCENE(graph) {
  int* data = managed<int>(64);
  const cudaStream_t stream = new_stream();
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, 64, 0, stream>>>(data + 8, 16, 3);
  cudaStreamEndCapture(stream, &captured);
  cudaGraphInstantiate(&executable, captured);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  printf("%d", data[8]);
}

__global__ void nap(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

/// Prints what events, std::chrono, clock and OpenMP make of a kernel, and then of a sleep as well.
SCENE(timers) {
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  const auto start = std::chrono::steady_clock::now();
  const clock_t ticks = clock();
  const double seconds = omp_get_wtime();
  cudaEventRecord(events[0]);
  nap<<<1, 1>>>(30'000'000'000);
  cudaEventRecord(events[1]);
  cudaEventSynchronize(events[1]);
  float ms = 0;
  cudaEventElapsedTime(&ms, events[0], events[1]);
  printf("%.0f %.0f ", ms / 1000, static_cast<double>(clock() - ticks) / CLOCKS_PER_SEC);
  std::this_thread::sleep_for(std::chrono::seconds(100));
  const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - start;
  printf("%.0f %.0f", passed.count(), omp_get_wtime() - seconds);
}

/// The same for the C library's other timers.
SCENE(rare_timers) {
  const auto read = [] {
    timespec date{};
    rusage used{};
    tms ticks{};
    timespec_get(&date, TIME_UTC);
    getrusage(RUSAGE_SELF, &used);
    const double tick = 1.0 / sysconf(_SC_CLK_TCK);
    const double elapsed = times(&ticks) * tick;
    return std::array{date.tv_sec + date.tv_nsec * 1e-9,
                      used.ru_utime.tv_sec + used.ru_utime.tv_usec * 1e-6, elapsed,
                      ticks.tms_utime * tick};
  };
  const auto before = read();
  nap<<<1, 1>>>(30'000'000'000);
  cudaDeviceSynchronize();
  const auto after = read();
  for (int i = 0; i < 4; ++i) printf("%.0f ", after[i] - before[i]);
}

SCENE(long_queue) {
  int* data = managed<int>(1024);
  for (int i = 0; i < 1000; ++i) add<<<4, 256>>>(data, 1024, 1);
  cudaDeviceSynchronize();
  printf("%d", *data);
}

SCENE(long_loop) {
  int* data = managed<int>(1024);
  for (int i = 0; i < 1000; ++i) {
    add<<<4, 256>>>(data, 1024, 1);
    cudaDeviceSynchronize();
  }
  printf("%d", *data);
}

SCENE(one_block) {
  add<<<1, 1024>>>(managed<int>(1024), 1024, 1);
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
}

SCENE(many_blocks) {
  add<<<256, 4>>>(managed<int>(1024), 1024, 1);
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
}

SCENE(openmp) {
  int* data = managed<int>(4);
  const double start = omp_get_wtime();
  for (int region = 0; region < 2; ++region) {
#pragma omp parallel num_threads(4)
    {
      if (omp_get_thread_num() == region + 1) nap<<<1, 1>>>(1'500'000'000);
      add<<<1, 1>>>(data + omp_get_thread_num(), 1, 1);
      cudaStreamSynchronize(nullptr);
    }
  }
  printf("%d %.0f", data[0] + data[1] + data[2] + data[3], omp_get_wtime() - start);
}

struct Lasting {
  int* data = managed<int>(1);

  ~Lasting() {
    add<<<1, 1>>>(data, 1, 1);
    cudaDeviceSynchronize();
    printf("%d", *data);
  }
};

SCENE(process) {
  static const Lasting lasting;
  add<<<1, 1>>>(lasting.data, 1, 1);
  if (std::system("printf 'child, '") != 0) return;
  if (fork() == 0) _exit(cudaFree(nullptr) == cudaSuccess);
  int status = 1;
  wait(&status);
  printf("%d, ", status);
}

SCENE(never_awaited) { add<<<many / 256, 256>>>(managed<int>(many), many, 1); }

SCENE(endless) {
  cudaFree(nullptr);
  while (true) usleep(1);
}
