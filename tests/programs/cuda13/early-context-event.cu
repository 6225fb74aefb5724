// An event is recorded for a whole context before the upload that it should cover. Before that, a
// context and a green context record and await events in ways that are right.
// nvcc: -lcuda
#include <cuda.h>

#include "../common.h"

CUgreenCtx new_green_context() {
  CUdevResource whole, part;
  unsigned parts = 1;
  CUdevResourceDesc description;
  CUgreenCtx green;
  cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM);
  cuDevSmResourceSplitByCount(&part, &parts, &whole, nullptr, 0, 16);
  cuDevResourceGenerateDesc(&description, &part, 1);
  cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  return green;
}

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  float *in = pinned(), *out = pinned(3), *data = on_device(3);
  cudaStream_t a = new_stream(), b = new_stream(), in_green;
  cudaEvent_t events[] = {new_event(), new_event(), new_event(), new_event()};
  CUcontext context;
  cuCtxGetCurrent(&context);
  CUgreenCtx green = new_green_context();
  cuGreenCtxStreamCreate(&in_green, green, CU_STREAM_NON_BLOCKING, 0);

  cudaMemcpyAsync(data, in, bytes, cudaMemcpyHostToDevice, a);
  cudaEventRecord(events[0], a);
  cuCtxWaitEvent(context, events[0]);
  cudaMemcpyAsync(out, data, bytes, cudaMemcpyDeviceToHost, b);

  cudaEventRecord(events[1], b);
  cuGreenCtxWaitEvent(green, events[1]);
  cudaMemcpyAsync(data + n, out, bytes, cudaMemcpyHostToDevice, in_green);
  cuGreenCtxRecordEvent(green, events[2]);
  cudaStreamWaitEvent(b, events[2]);
  cudaMemcpyAsync(out + n, data + n, bytes, cudaMemcpyDeviceToHost, b);

  float *last = data + 2 * n, *result = out + 2 * n;
  if (!fixed) cuCtxRecordEvent(context, events[3]);
  cudaMemcpyAsync(last, in, bytes, cudaMemcpyHostToDevice, a);
  if (fixed) cuCtxRecordEvent(context, events[3]);
  cudaStreamWaitEvent(b, events[3]);
  cudaMemcpyAsync(result, last, bytes, cudaMemcpyDeviceToHost, b);  // expect: error race
  cudaDeviceSynchronize();
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
