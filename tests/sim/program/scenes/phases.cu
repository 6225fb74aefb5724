// Programs that measure themselves, and look-alikes that only stop between their pieces.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "scene.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
static void nvtxRangePushA(const char*) {}
static void nvtxRangePop() {}
#endif

namespace phases {

constexpr int parts = 4, each = 1 << 19, n = parts * each;
constexpr size_t piece = each * sizeof(int);
constexpr auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;

__global__ void copy_all(const int4* in, int4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void advance(int* state) { state[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

int* on_device(int count) {
  int* data = nullptr;
  cudaMalloc(&data, count * sizeof(int));
  return data;
}

void launch(const int* in, int* out, int count, cudaStream_t stream) {
  copy_all<<<count / 1024, 256, 0, stream>>>(reinterpret_cast<const int4*>(in),
                                             reinterpret_cast<int4*>(out));
}

struct Job {
  explicit Job(bool varied = true) {
    if (varied) std::iota(in, in + n, 0);
    for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
  }

  static void submit(const int* from, int* device, int* to, int count, cudaStream_t stream) {
    cudaMemcpyAsync(device, from, count * sizeof(int), up, stream);  // upload
    launch(device, device, count, stream);
    cudaMemcpyAsync(to, device, count * sizeof(int), down, stream);
  }

  void submit_part(int part, int count, cudaStream_t stream) const {
    submit(in + part * count, device + part * count, out + part * count, count, stream);
  }

  void pipeline(int pieces) const {
    for (int part = 0; part < pieces; ++part) submit_part(part, n / pieces, streams[part]);
  }

  template <typename Work>
  void timed(Work work) const {
    cudaEventRecord(start, cudaStreamLegacy);
    work();
    cudaEventRecord(stop, cudaStreamLegacy);
    cudaEventSynchronize(stop);  // timer
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
  }

  void baseline(const int* from, int* to) const {
    cudaMemcpy(device, from, n * sizeof(int), up);
    launch(device, device, n, nullptr);
    cudaMemcpy(to, device, n * sizeof(int), down);
  }

  int *in = pinned<int>(n), *out = pinned<int>(n), *device = on_device(n);
  cudaStream_t streams[parts];
  cudaEvent_t start, stop;
};

void through_staging(bool varied, bool in_place, bool timed) {
  const Job job(varied);
  int* staging = pinned<int>(each);
  int* results = in_place ? staging : pinned<int>(each);
  for (int part = 0; part < parts; ++part) {
    std::memcpy(staging, job.in + part * each, piece);
    // Only the host's time shows that constants were refilled, and the simulator leaves out a
    // stretch as short as a fast machine's memcpy.
    for (volatile int turn = 0; !varied && turn < 1'000'000;) turn = turn + 1;
    const auto submit = [&] { Job::submit(staging, job.device, results, each, job.streams[0]); };
    if (timed) {
      job.timed(submit);
    } else {
      submit();
      cudaStreamSynchronize(job.streams[0]);  // wait
    }
    std::memcpy(job.out + part * each, results, piece);
  }
}

SCENE(timed_sweep) {
  const Job job(false);
  launch(job.device, job.device, 1024, cudaStreamLegacy);
  for (const int pieces : {1, 2, 4}) job.timed([&] { job.pipeline(pieces); });
}

SCENE(untimed_sweep) {
  const Job job(false);
  for (const int pieces : {1, 4, 4}) {
    job.pipeline(pieces);
    cudaDeviceSynchronize();
  }
}

SCENE(repeated_on_one_stream) {
  const Job job;
  for (int repeat = 0; repeat < 3; ++repeat) {
    job.pipeline(1);
    cudaDeviceSynchronize();
  }
}

SCENE(constants_repeated) {
  const Job job(false);
  job.timed([&] {
    for (int repeat = 0; repeat < 3; ++repeat) {
      job.pipeline(1);
      cudaStreamSynchronize(job.streams[0]);
    }
  });
}

SCENE(steps_through_the_host) {
  const Job job;
  for (int step = 0; step < 3; ++step) {
    for (int part = 0; part < parts; ++part) {
      int* data = job.in + part * each;
      Job::submit(data, job.device + part * each, data, each, job.streams[part]);
    }
    cudaDeviceSynchronize();
    job.in[0] += job.in[n - 1];
  }
}

SCENE(sweep_of_sizes) {
  const Job job;
  for (const int count : {n / 2, n / 4 * 3, n}) {
    int *data = pinned<int>(count), *device = on_device(count);
    std::iota(data, data + count, count);
    Job::submit(data, device, data, count, job.streams[0]);
    cudaDeviceSynchronize();
    cudaFree(device);
    cudaFreeHost(data);
  }
}

SCENE(named_baseline) {
  const Job job;
  static int pageable[n];
#ifdef NVTX_VERSION
  std::printf("with NVTX");
#endif
  nvtxRangePushA("serial");
  job.baseline(pageable, pageable);
  nvtxRangePop();
  nvtxRangePushA("streamed");
  job.pipeline(parts);
  cudaDeviceSynchronize();
  nvtxRangePop();
}

SCENE(baseline_then_stops) {
  const Job job;
  job.baseline(job.in, job.out);
  for (int part = 0; part < parts; ++part) {
    job.submit_part(part, each, job.streams[part]);
    cudaDeviceSynchronize();  // wait
  }
}

SCENE(small_pipeline_then_stops) {
  const Job job;
  for (int part = 0; part < parts; ++part) job.submit_part(part, each / 4, job.streams[part]);
  cudaDeviceSynchronize();
  for (int part = 0; part < parts; ++part) {
    job.submit_part(part, each, job.streams[part]);
    cudaDeviceSynchronize();  // wait
  }
}

SCENE(each_piece_timed) {
  const Job job;
  for (int part = 0; part < parts; ++part) {
    job.timed([&] { job.submit_part(part, each, job.streams[part]); });
  }
}

SCENE(staged) { through_staging(true, false, false); }
SCENE(staged_constants) { through_staging(false, false, false); }
SCENE(staged_in_place) { through_staging(true, true, false); }
SCENE(staged_and_timed) { through_staging(true, false, true); }

// The host refills these so quickly that only their bytes show it.
SCENE(small_pieces_staged_and_timed) {
  const Job job;
  const int count = each / 8;
  int* staging = pinned<int>(count);
  for (int part = 0; part < parts; ++part) {
    std::memcpy(staging, job.in + part * count, count * sizeof(int));
    job.timed([&] { Job::submit(staging, job.device, job.out, count, job.streams[0]); });
  }
}

SCENE(allocation_for_each) {
  const Job job;
  for (int part = 0; part < parts; ++part) {
    int* device = on_device(each);
    Job::submit(job.in + part * each, device, job.out + part * each, each, job.streams[part]);
    cudaFree(device);  // wait
  }
}

SCENE(one_stream) {
  const Job job;
  for (int part = 0; part < parts; ++part) job.submit_part(part, each, job.streams[0]);
  cudaDeviceSynchronize();
}

SCENE(one_stream_by_stage) {
  const Job job;
  const cudaStream_t stream = job.streams[0];
  for (int first = 0; first < n; first += each) {
    cudaMemcpyAsync(job.device + first, job.in + first, piece, up, stream);  // upload
  }
  for (int first = 0; first < n; first += each) {
    cudaMemcpyAsync(job.out + first, job.device + first, piece, down, stream);  // download
  }
  cudaDeviceSynchronize();
}

SCENE(one_buffer) {
  const Job job;
  for (int part = 0; part < parts; ++part) {
    Job::submit(job.in + part * each, job.device, job.out + part * each, each, job.streams[0]);
  }
  cudaDeviceSynchronize();
}

SCENE(ring_of_two) {
  const Job job;
  int* staging = pinned<int>(2 * each);
  for (int lap = 0; lap < 2 * parts; ++lap) {
    const int slot = lap % 2, part = lap % parts;
    cudaStreamSynchronize(job.streams[slot]);
    std::memcpy(staging + slot * each, job.in + part * each, piece);
    Job::submit(staging + slot * each, job.device + slot * each, job.out + part * each, each,
                job.streams[slot]);
  }
  cudaDeviceSynchronize();
}

// The host's own work on one lap is what stops the overlap, and not the wait.
SCENE(ring_with_a_slow_lap) {
  const Job job;
  for (int lap = 0; lap < 2 * parts; ++lap) {
    const int slot = lap % 2, part = lap % parts;
    cudaStreamSynchronize(job.streams[slot]);
    for (volatile int turn = 0; lap == parts && turn < 1'000'000;) turn = turn + 1;
    Job::submit(job.in + part * each, job.device + slot * each, job.out + part * each, each,
                job.streams[slot]);
  }
  cudaDeviceSynchronize();
}

SCENE(solver) {
  const Job job;
  cudaMemcpy(job.device, job.in, piece, up);
  for (int step = 0; step < 30; ++step) {
    advance<<<64, 256, 0, job.streams[0]>>>(job.device);
    cudaMemcpyAsync(job.out, job.device, sizeof(int), down, job.streams[0]);
    cudaStreamSynchronize(job.streams[0]);
    if (job.out[0] < 0) break;
  }
}

SCENE(solver_that_waits_for_each_kernel) {
  const Job job;
  cudaMemcpy(job.device, job.in, piece, up);
  int residual = 0;
  for (int step = 0; step < 30; ++step) {
    advance<<<64, 256>>>(job.device);
    cudaDeviceSynchronize();
    cudaMemcpy(&residual, job.device, sizeof(int), down);
  }
  cudaMemcpy(job.out, job.device, piece, down);
}

SCENE(steps_that_swap_halves) {
  const Job job;
  int *from = job.device, *to = job.device + 2 * each;
  for (int step = 0; step < 10; ++step) {
    launch(from, to + each, each, job.streams[0]);
    launch(from + each, to, each, job.streams[1]);
    cudaDeviceSynchronize();
    std::swap(from, to);
  }
}

SCENE(host_changes_the_array) {
  const Job job;
  for (int step = 0; step < 3; ++step) {
    job.baseline(job.in, job.in);
    std::reverse(job.in, job.in + n);
  }
}

template <typename Change>
void steps_on_one_stream(Change change) {
  const Job job;
  for (int step = 0; step < 4; ++step) {
    cudaMemcpyAsync(job.device, job.in, piece, up, job.streams[0]);
    advance<<<each / 256, 256, 0, job.streams[0]>>>(job.device);
    cudaMemcpyAsync(job.in, job.device, piece, down, job.streams[0]);
    cudaStreamSynchronize(job.streams[0]);  // wait
    change(job.in, job.out + step * each);
  }
}

SCENE(host_rewrites_a_pinned_array) {
  steps_on_one_stream([](int* data, int*) {
    for (int i = 0; i < each; ++i) data[i] = data[i] / 2 + i;
  });
}

SCENE(host_reverses_a_pinned_array) {
  steps_on_one_stream([](int* data, int*) { std::reverse(data, data + each); });
}

SCENE(host_sets_a_pinned_arrays_ends) {
  steps_on_one_stream([](int* data, int* kept) {
    std::copy_n(data, each, kept);
    data[0] = data[each - 1] = 0;
    data[1] += data[2];
  });
}

SCENE(staged_in_place_by_loops) {
  steps_on_one_stream([next = 0](int* data, int* kept) mutable {
    for (int i = 0; i < each; ++i) kept[i] = data[i];
    for (int i = 0; i < each; ++i) data[i] = ++next;
  });
}

SCENE(host_makes_the_next_input) {
  const Job job;
  static int input[n], output[n];
  for (int step = 0; step < 3; ++step) {
    job.baseline(input, output);
    std::transform(output, output + n, input, [](int value) { return value + 1; });
  }
}

SCENE(repeats_with_new_inputs) {
  const Job job;
  for (int repeat = 0; repeat < 2; ++repeat) {
    std::iota(job.in, job.in + n, repeat);
    job.baseline(job.in, job.out);
  }
  for (const int streams : {1, 4, 4}) {
    std::iota(job.in, job.in + n, job.in[7]);
    for (int part = 0; part < parts; ++part)
      job.submit_part(part, each, job.streams[part % streams]);
    cudaDeviceSynchronize();
  }
}

SCENE(pageable_pieces_then_pinned) {
  const Job job;
  static int pageable[n];
  for (int first = 0; first < n; first += each) {
    Job::submit(pageable + first, job.device + first, pageable + first, each, job.streams[0]);
  }
  cudaDeviceSynchronize();
  job.pipeline(parts);
  cudaDeviceSynchronize();
}

SCENE(timed_constants_on_streams_in_turn) {
  const Job job(false);
  for (const cudaStream_t stream : job.streams) {
    std::fill(job.in, job.in + each, 1);
    cudaEventRecord(job.start, stream);
    job.submit_part(0, each, stream);
    cudaEventRecord(job.stop, stream);
    cudaEventSynchronize(job.stop);  // wait
    float ms = 0;
    cudaEventElapsedTime(&ms, job.start, job.stop);
  }
}

SCENE(race_between_phases) {
  const Job job;
  job.timed([&] { job.pipeline(1); });
  job.timed([&] { job.pipeline(parts); });
  cudaMemsetAsync(job.device, 0, piece, new_stream());
  job.timed([&] { job.pipeline(parts); });
}

}  // namespace phases
