// A launch-completion event is taken to say that its kernel has ended; it says that it has begun.
// Before that, events and priorities are given by attributes in ways that are right.
// nvcc: -lcuda
#include <cuda.h>

#include "../common.h"

__global__ void produce(float* out) {
  stay_busy(2000);
  out[threadIdx.x] = 1;
}

__global__ void consume(const float* in, float* out) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  out[threadIdx.x] = in[threadIdx.x];
}

__global__ void urgent() {}

cudaLaunchAttribute when_begun(cudaEvent_t event) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeLaunchCompletionEvent};
  attribute.val.launchCompletionEvent.event = event;
  return attribute;
}

cudaLaunchAttribute programmatic(cudaEvent_t event, bool at_block_start) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticEvent};
  attribute.val.programmaticEvent = {event, 0, at_block_start};
  return attribute;
}

void launch_producer(cudaLaunchAttribute attribute, cudaStream_t stream, float* out) {
  const cudaLaunchConfig_t config{1, threads, 0, stream, &attribute, 1};
  cudaLaunchKernelEx(&config, produce, out);
}

void launch_producer_by_driver(cudaLaunchAttribute attribute, cudaStream_t stream, float* out) {
  CUfunction function;
  cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(produce));
  auto* attributes = reinterpret_cast<CUlaunchAttribute*>(&attribute);
  const CUlaunchConfig config{1, 1, 1, threads, 1, 1, 0, stream, attributes, 1};
  void* arguments[] = {&out};
  cuLaunchKernelEx(&config, function, arguments, nullptr);
}

/// Launches at the priorities 0, -1, the greatest, -2 and -2.
void priorities() {
  cudaStream_t stream = new_stream(), twin = new_stream();
  urgent<<<1, 1, 0, stream>>>();
  cudaLaunchAttribute attribute{cudaLaunchAttributePriority};
  const cudaLaunchConfig_t config{1, 1, 0, stream, &attribute, 1};
  for (const int priority : {-1, -99}) {
    attribute.val.priority = priority;
    cudaLaunchKernelEx(&config, urgent);
  }
  attribute.val.priority = -2;
  cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &attribute.val);
  urgent<<<1, 1, 0, stream>>>();
  cudaStreamCopyAttributes(twin, stream);
  urgent<<<1, 1, 0, twin>>>();
}

void right_events(cudaStream_t a, cudaStream_t b) {
  // The event covers what its stream did before the kernel.
  for (const auto launch : {launch_producer, launch_producer_by_driver}) {
    float* data = on_device();
    cudaEvent_t event = new_event();
    cudaMemsetAsync(data, 0, bytes, a);
    launch(when_begun(event), a, on_device());
    cudaStreamWaitEvent(b, event);
    consume<<<1, threads, 0, b>>>(data, on_device());
  }

  float* data = on_device();
  cudaEvent_t event = new_event();
  launch_producer(programmatic(event, true), a, data);
  cudaStreamWaitEvent(b, event);
  consume<<<1, threads, 0, b>>>(data, on_device());
}

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  cudaFuncAttributes loaded;
  cudaFuncGetAttributes(&loaded, produce);
  cudaFuncGetAttributes(&loaded, consume);
  float *host = pinned(), *data = on_device();
  cudaStream_t a = new_stream(), b = new_stream();
  priorities();
  right_events(a, b);

  cudaEvent_t event = new_event();
  launch_producer(fixed ? programmatic(event, false) : when_begun(event), a, data);
  cudaStreamWaitEvent(b, event);
  cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, b);  // expect: warning race
  cudaDeviceSynchronize();
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
