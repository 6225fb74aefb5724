// A launch on a stream that is not being captured runs at once, and is missing from the graph.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *host = pinned(), *data = on_device();
  cudaStream_t captured = new_stream(), other = new_stream();
  cudaStream_t kernels = fixed ? captured : other;

  cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(data, host, bytes, cudaMemcpyHostToDevice, captured);
  scale<<<blocks, threads, 0, kernels>>>(data, data);  // expect: warning wrong-technique
  cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, captured);
  cudaGraph_t graph;
  cudaStreamEndCapture(captured, &graph);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaDeviceSynchronize();

  for (int run = 0; run < 3; ++run) cudaGraphLaunch(executable, captured);
  cudaStreamSynchronize(captured);
}
