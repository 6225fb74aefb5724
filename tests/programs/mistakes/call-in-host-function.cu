// A stream's host function may not call CUDA.
#include "../common.h"

struct Result {
  float* host;
  float* device;
  cudaStream_t stream;
  bool ready = false;
};

void download(const Result& r) {
  cudaMemcpyAsync(r.host, r.device, bytes, cudaMemcpyDeviceToHost,
                  r.stream);  // expect: error cuda-error
}

void download_now(void* result) { download(*static_cast<Result*>(result)); }

void mark_ready(void* result) { static_cast<Result*>(result)->ready = true; }

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  Result result{pinned(), on_device(), new_stream()};

  scale<<<blocks, threads, 0, result.stream>>>(result.device, result.device);
  if (fixed) download(result);
  cudaLaunchHostFunc(result.stream, fixed ? mark_ready : download_now, &result);
  cudaStreamSynchronize(result.stream);
}
