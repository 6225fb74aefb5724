// Kernels whose bytes do not depend on scheduling, in every kind of memory and launched in every
// way. The simulator and a GPU must measure the same bytes for each.
#include <cuda_runtime.h>

#include <cstdio>
#include <thread>

constexpr int count = 100'003;
constexpr int threads = 256;
constexpr int blocks = (count + threads - 1) / threads;

__device__ int total;
__device__ float weights[64];
__managed__ int visits[8];

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void saxpy(int n, const float* x, float* y) {
  const int i = thread_index();
  if (i < n) y[i] += 2 * x[i];
}

__global__ void every_nth_byte(int n, int step, char* bytes) {
  const int i = thread_index() * step;
  if (i < n) bytes[i] = 1;
}

__global__ void copy_vectors(int n, const float4* from, float4* to) {
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) to[i] = from[i];
}

__global__ void blur(int n, const float* from, float* to) {
  const int i = thread_index();
  if (i < n) to[i] = from[i - 1] + from[i] + from[i + 1];
}

__global__ void scatter(int n, const short* from, double* to) {
  const unsigned i = thread_index();
  if (i < 5000) to[i * 2654435761U % n] = from[i * i % n];
}

__global__ void histogram(int n, int* bins, unsigned long long* largest) {
  const int i = thread_index();
  if (i >= n) return;
  atomicAdd(&bins[i % 100 * 3], 1);
  if (i % 1000 == 0) atomicCAS(largest, atomicMax(largest + 1, i), i);
}

/// Multiplies the top left corners of matrices whose rows are `pitch` apart.
__global__ void multiply_corners(int size, int pitch, const float* a, const float* b, float* c) {
  __shared__ float tile[16][16];
  const int row = blockIdx.y * 16 + threadIdx.y;
  const int column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int first = 0; first < size; first += 16) {
    tile[threadIdx.y][threadIdx.x] = a[row * pitch + first + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile[threadIdx.y][k] * b[(first + k) * pitch + column];
    __syncthreads();
  }
  c[row * pitch + column] = sum;
}

__global__ void through_table(float* const* rows) { rows[blockIdx.x][threadIdx.x] = 1; }

__global__ void use_variables(float* out) {
  out[threadIdx.x] = weights[8 + threadIdx.x];
  atomicAdd(&total, 1);
  if (threadIdx.x < 3) visits[threadIdx.x] = 1;
}

/// The pointer is to shared, local or global memory, as only the running kernel knows.
__global__ void generic_pointer(int turn, int* global) {
  __shared__ int shared[32];
  int local[32];
  int* const places[] = {shared, local, global};
  volatile int* place = places[(threadIdx.x + turn) % 3];
  place[threadIdx.x] = 1;
}

__global__ void touch_nothing() {}

template <typename Type>
Type* zeros(size_t n) {
  Type* data = nullptr;
  cudaMalloc(&data, n * sizeof(Type));
  cudaMemset(data, 0, n * sizeof(Type));
  return data;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  return stream;
}

void patterns(float* x, float* y) {
  saxpy<<<blocks, threads>>>(count, x, y);
  char* bytes = zeros<char>(40 << 20);
  every_nth_byte<<<blocks, threads>>>(count, 2, bytes + 1);
  every_nth_byte<<<1, 16>>>(39 << 20, (3 << 20) + 1, bytes);
  copy_vectors<<<4, threads>>>(count / 4, reinterpret_cast<float4*>(x),
                               reinterpret_cast<float4*>(y));
  blur<<<blocks, threads>>>(5000, x + 5000, y + 5000);
  short* shorts = zeros<short>(20'011);
  double* doubles = zeros<double>(20'011);
  scatter<<<blocks, threads>>>(20'011, shorts, doubles);
  int* bins = zeros<int>(300);
  auto* largest = zeros<unsigned long long>(2);
  histogram<<<blocks, threads>>>(count, bins, largest);
  multiply_corners<<<dim3(4, 4), dim3(16, 16)>>>(64, 100, x, x + 50'000, y);
  generic_pointer<<<1, 32>>>(1, bins);
  touch_nothing<<<1, 1>>>();
}

void kinds_of_memory(float* x, float* y) {
  float* const rows[] = {x + 7, y + 1000, zeros<float>(128), zeros<float>(128)};
  float** table = zeros<float*>(4);
  cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
  through_table<<<4, 128>>>(table);

  const float some[4] = {};
  cudaMemcpyToSymbol(weights, some, sizeof some, 32);
  use_variables<<<1, 32>>>(y);

  float* pinned = nullptr;
  float* managed = nullptr;
  cudaMallocHost(&pinned, 4000);
  cudaMallocManaged(&managed, 4000);
  saxpy<<<4, threads>>>(999, pinned, managed);

  // The second may be given the first one's address while its kernel is still to run.
  const cudaStream_t stream = new_stream();
  for (const int n : {3000, 2000}) {
    float* pooled = nullptr;
    cudaMallocAsync(&pooled, n * sizeof(float), stream);
    saxpy<<<blocks, threads, 0, stream>>>(n, x, pooled);
    cudaFreeAsync(pooled, stream);
  }
  cudaDeviceSynchronize();
}

void streams_and_threads(float* x, float* y) {
  for (int chunk = 0; chunk < 4; ++chunk) {
    saxpy<<<blocks, threads, 0, new_stream()>>>(25'000, x + chunk * 25'000, y + chunk * 25'000);
  }
  cudaDeviceSynchronize();
  std::thread([=] {
    saxpy<<<1, threads, 0, cudaStreamPerThread>>>(77, x, y);
    cudaStreamSynchronize(cudaStreamPerThread);
  }).join();
}

/// Two branches of one kernel, which differ only in their pointers.
cudaGraph_t capture_branches(float* x, float* y, cudaStream_t main) {
  const cudaStream_t side = new_stream();
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(x, 0, 4000, main);
  cudaEventRecord(event, main);
  cudaStreamWaitEvent(side, event);
  for (int step = 0; step < 2; ++step) {
    saxpy<<<1, threads, 0, side>>>(100, x + 100 * step, y + 100 * step);
    saxpy<<<1, threads, 0, main>>>(100, x + 500 + 100 * step, y + 500 + 100 * step);
  }
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(main, event);
  blur<<<1, threads, 0, main>>>(200, y + 1, x + 2000);
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(main, &graph);
  return graph;
}

void captured_graphs(float* x, float* y) {
  const cudaStream_t stream = new_stream();
  const cudaGraph_t graph = capture_branches(x, y, stream);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphDestroy(graph);
  cudaGraphLaunch(executable, stream);
  cudaGraphLaunch(executable, new_stream());
  cudaDeviceSynchronize();

  cudaGraphExecUpdateResultInfo result{};
  cudaGraphExecUpdate(executable, capture_branches(x + 10'000, y + 20'000, stream), &result);
  cudaGraphLaunch(executable, stream);
  cudaDeviceSynchronize();
}

void built_graph(float* x, float* y) {
  int n = 0;
  float* target = nullptr;
  void* arguments[] = {&n, &x, &target};
  cudaKernelNodeParams params{};
  params.func = reinterpret_cast<void*>(saxpy);
  params.gridDim = 1;
  params.blockDim = threads;
  params.kernelParams = arguments;

  cudaGraph_t graph = nullptr;
  cudaGraph_t child = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&child, 0);
  cudaGraphNode_t nodes[5] = {};
  for (int index = 0; index < 4; ++index) {
    n = 10 + index;
    target = y + 1000 * index;
    cudaGraphAddKernelNode(&nodes[index], index < 3 ? graph : child, nullptr, 0, &params);
  }
  // The first node that was made runs last.
  cudaGraphAddChildGraphNode(&nodes[4], graph, &nodes[2], 1, child);
#if CUDART_VERSION >= 13000
  cudaGraphAddDependencies(graph, &nodes[4], &nodes[0], nullptr, 1);
#else
  cudaGraphAddDependencies(graph, &nodes[4], &nodes[0], 1);
#endif

  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, nullptr);
  n = 50;
  target = y + 9000;
  cudaGraphExecKernelNodeSetParams(executable, nodes[1], &params);
  cudaGraphNodeSetEnabled(executable, nodes[2], 0);
  cudaGraphLaunch(executable, nullptr);
  cudaDeviceSynchronize();
}

int main() {
  float* x = zeros<float>(count);
  float* y = zeros<float>(count);
  for (const auto scene :
       {patterns, kinds_of_memory, streams_and_threads, captured_graphs, built_graph}) {
    scene(x, y);
  }
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  return cudaGetLastError();
}
