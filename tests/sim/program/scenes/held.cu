// Device memory that cudaMalloc does not make. Each scene holds 4 MiB at its peak.
#include "scene.h"

SCENE(arrays_held) {
  const cudaChannelFormatDesc wide = cudaCreateChannelDesc<float2>();
  const cudaChannelFormatDesc narrow = cudaCreateChannelDesc<unsigned char>();
  cudaArray_t image = nullptr;
  cudaArray_t line = nullptr;
  cudaArray_t volume = nullptr;
  cudaMallocArray(&image, &wide, 1024, 384);
  cudaFreeArray(image);
  cudaMallocArray(&image, &wide, 1024, 255);
  cudaMallocArray(&line, &wide, 1024);
  cudaMalloc3DArray(&volume, &narrow, {128, 128, 128});
  cudaFreeArray(nullptr);
}

SCENE(nodes_held) {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t last = nullptr;
  const auto allocate = [&](size_t mebibytes) {
    cudaMemAllocNodeParams what{};
    what.poolProps.allocType = cudaMemAllocationTypePinned;
    what.poolProps.location = {cudaMemLocationTypeDevice, 0};
    what.bytesize = mebibytes << 20;
    const cudaGraphNode_t before = last;
    cudaGraphAddMemAllocNode(&last, graph, &before, before != nullptr ? 1 : 0, &what);
    return what.dptr;
  };
  void* const first = allocate(3);
  const cudaGraphNode_t made = last;
  cudaGraphAddMemFreeNode(&last, graph, &made, 1, first);
  allocate(2);
  allocate(2);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
  cudaDeviceSynchronize();
}
