// Races between kernels and copies, each wrong at its line marked "here".
#include "scene.h"

namespace {

constexpr int each = 100'001, parts = 4, length = each * parts;

__global__ void shifted(const double* in, double* out, int first, int end, int shift) {
  const int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < end) out[i] = in[max(0, min(i + shift, length - 1))];
}

void in_segments(void (*launch)(double* in, double* out, int first, cudaStream_t)) {
  double* const host = pinned<double>(length);
  double *in = nullptr, *out = nullptr;
  cudaMalloc(&in, length * sizeof(double));
  cudaMalloc(&out, length * sizeof(double));  // the buffer
  for (int first = 0; first < length; first += each) {
    const cudaStream_t stream = new_stream();
    cudaMemcpyAsync(in + first, host + first, each * sizeof(double), cudaMemcpyDefault, stream);
    launch(in, out, first, stream);
    cudaMemcpyAsync(host + first, out + first, each * sizeof(double), cudaMemcpyDefault, stream);
  }
  cudaDeviceSynchronize();
}

constexpr int blocks = each / 128 + 1;

}  // namespace

SCENE(overruns_its_segment) {
  in_segments([](double* in, double* out, int first, cudaStream_t stream) {
    shifted<<<blocks, 128, 0, stream>>>(in, out, first, length, 0);  // here
  });
}

SCENE(reads_a_halo) {
  in_segments([](double* in, double* out, int first, cudaStream_t stream) {
    shifted<<<blocks, 128, 0, stream>>>(in, out, first, first + each, -2);  // here
  });
}

SCENE(keeps_to_its_segment) {
  in_segments([](double* in, double* out, int first, cudaStream_t stream) {
    shifted<<<blocks, 128, 0, stream>>>(in, out, first, first + each, 0);
  });
}

SCENE(needs_every_segment_and_waits_for_one) {
  in_segments([](double* in, double* out, int first, cudaStream_t stream) {
    if (first + each < length) return;
    shifted<<<1, 128, 0, stream>>>(in, out, first, length, -64);  // here
  });
}

SCENE(replays_a_graph_whose_pinned_buffer_was_replaced) {
  const cudaStream_t stream = new_stream();
  int *host = pinned<int>(32), *device = nullptr;
  cudaMalloc(&device, 128);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(device, host, 128, cudaMemcpyDefault, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaFreeHost(host);
  host = pinned<int>(32);
  cudaGraphInstantiate(&replay, graph);
  cudaGraphLaunch(replay, stream);  // here
  cudaStreamSynchronize(stream);
}

__device__ int tally;
__global__ void count_plainly() { tally += 1; }

SCENE(shares_a_counter) {
  for (int k = 0; k < 2; ++k) count_plainly<<<1, 1, 0, new_stream()>>>();  // here
  cudaDeviceSynchronize();
}

SCENE(uses_it_after_an_asynchronous_free) {
  const cudaStream_t stream = new_stream();
  int *data = nullptr, *keeps_the_pool = nullptr;
  cudaMallocAsync(&data, 128, stream);
  cudaMallocAsync(&keeps_the_pool, 128, stream);
  cudaFreeAsync(data, stream);
  add<<<1, 32, 0, stream>>>(data, 32, 1);  // here
  cudaStreamSynchronize(stream);
}

SCENE(uses_it_after_the_pool_has_served_another) {
  const cudaStream_t stream = new_stream();
  int *data = nullptr, *other = nullptr;
  cudaMallocAsync(&data, 128, stream);
  cudaFreeAsync(data, stream);
  cudaDeviceSynchronize();
  cudaMallocAsync(&other, 128, stream);  // on a GPU, the same address
  add<<<1, 32, 0, stream>>>(data, 32, 1);
  cudaStreamSynchronize(stream);
}

SCENE(allocates_and_frees_for_long) {
  const cudaStream_t stream = new_stream();
  size_t before = 0, after = 0, total = 0;
  cudaMemGetInfo(&before, &total);
  std::map<void*, int> uses;
  for (int turn = 0; turn < 500; ++turn) {
    void* data = nullptr;
    cudaMallocAsync(&data, turn % 2 == 0 ? 4096 : size_t{1} << 30, stream);
    ++uses[data];
    cudaFreeAsync(data, stream);
  }
  cudaDeviceSynchronize();
  cudaMemGetInfo(&after, &total);
  printf("%s addresses, %s returned", uses.size() < 40 ? "few" : "many",
         before == after ? "all" : "not all");
}

SCENE(replays_a_graph_whose_buffer_was_replaced) {
  const cudaStream_t stream = new_stream();
  int* data = nullptr;
  cudaMalloc(&data, 128);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, 32, 0, stream>>>(data, 32, 1);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph);
  cudaFree(data);
  cudaMalloc(&data, 128);           // most often the same address
  cudaGraphLaunch(replay, stream);  // here
  cudaStreamSynchronize(stream);
}
