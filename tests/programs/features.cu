// One small program for each way of reaching CUDA or of ending, chosen by the first argument.
// nvcc: -cudart shared
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "common.h"

struct View {
  int length;
  float* data;
};

__global__ void pause_for(int microseconds) { stay_busy(microseconds); }
__global__ void touch_view(View view) { view.data[0] = view.length; }
extern "C" __global__ void touch_plain(int length, float* data) { data[0] = length; }

__global__ void scale_at(float* base, int offset) {
  stay_busy(30);
  base[offset + blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

/// Every chunk's kernel is given the same base pointer.
void offsets() {
  float *host = pinned(chunks), *device = on_device(chunks);
  cudaStream_t streams[chunks];
  for (cudaStream_t& stream : streams) stream = new_stream();
  for (int c = 0; c < chunks; ++c) {
    cudaMemcpyAsync(device + c * n, host + c * n, bytes, cudaMemcpyDefault, streams[c]);
    scale_at<<<blocks, threads, 0, streams[c]>>>(device, c * n);
    cudaMemcpyAsync(host + c * n, device + c * n, bytes, cudaMemcpyDefault, streams[c]);
  }
  for (cudaStream_t stream : streams) {
    while (cudaStreamQuery(stream) == cudaErrorNotReady) {
    }
  }
}

void arguments() {
  float* data = on_device();
  scale<<<1, threads>>>(data, data + 1024);
  touch_view<<<1, 1>>>({1, data + 2});
  touch_plain<<<1, 1>>>(1, data + 3);
  cudaDeviceSynchronize();
}

void nap(void*) { usleep(2000); }

/// The kernels' lengths tell whether each node got its own times.
void graphs() {
  float *host = pinned(), *device = on_device();
  cudaStream_t origin = new_stream(), side = new_stream();
  cudaEvent_t event = new_event();
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, origin);
  cudaEventRecord(event, origin);
  cudaStreamWaitEvent(side, event);
  pause_for<<<1, 1, 0, origin>>>(1000);
  pause_for<<<1, 1, 0, origin>>>(3000);
  pause_for<<<1, 1, 0, side>>>(2000);
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(origin, event);
  cudaMemsetAsync(device, 0, bytes, origin);
  cudaLaunchHostFunc(origin, nap, nullptr);
  cudaGraph_t graph;
  cudaStreamEndCapture(origin, &graph);

  int microseconds = 4000;
  void* values[] = {&microseconds};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(pause_for), 1, 1, 0, values};
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, origin);
  cudaGraphExecUpdateResultInfo update;
  cudaGraphExecUpdate(executable, graph, &update);
  cudaGraphLaunch(executable, origin);
  cudaStreamAddCallback(
      origin, [](cudaStream_t, cudaError_t, void*) { nap(nullptr); }, nullptr, 0);
  cudaStreamSynchronize(origin);
}

void children() {
  if (fork() == 0) return offsets();
  offsets();
  wait(nullptr);
}

void crash() {
  arguments();
  *static_cast<volatile int*>(nullptr) = 1;  // expect: error crash
}

void killed() {
  arguments();
  std::raise(SIGKILL);
}

void reset() {
  pause_for<<<1, 1>>>(1000);
  cudaDeviceReset();
  pause_for<<<1, 1>>>(1000);
  cudaDeviceSynchronize();
}

void launches() {
  float* data = on_device();
  cudaStream_t stream = new_stream();
  for (int i = 0; i < 100000; ++i) touch_plain<<<1, 1, 0, stream>>>(i, data);
  cudaStreamSynchronize(stream);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> features{
      {"offsets", offsets}, {"arguments", arguments}, {"graphs", graphs}, {"children", children},
      {"crash", crash},     {"killed", killed},       {"reset", reset},   {"launches", launches}};
  if (argc != 2 || features.count(argv[1]) == 0) return 2;
  features.at(argv[1])();
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
