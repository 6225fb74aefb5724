#pragma once

#include <cuda_runtime_api.h>

// CUDA 12.3 gave a graph's edges data, and the calls that take edges a second form. CUDA 13 kept
// only that form, under the first one's name. The simulator defines the newest form of each call,
// and api_cuda_12.cpp passes the older ones on to it.
#if CUDART_VERSION >= 13000
#define NEWEST(name, suffix) name
#else
#define NEWEST(name, suffix) name##suffix
#endif

#if CUDART_VERSION < 12030
struct cudaGraphEdgeData {
  unsigned char from_port;
  unsigned char to_port;
  unsigned char type;
  unsigned char reserved[5];
};

inline constexpr int cudaGraphKernelNodePortProgrammatic = 1;
inline constexpr int cudaGraphKernelNodePortLaunchCompletion = 2;
inline constexpr int cudaGraphDependencyTypeProgrammatic = 1;
inline constexpr auto cudaErrorLossyQuery = static_cast<cudaError_t>(402);

cudaError_t cudaGraphGetEdges_v2(cudaGraph_t, cudaGraphNode_t*, cudaGraphNode_t*,
                                 cudaGraphEdgeData*, size_t*);
cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*,
                                            size_t*);
cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*,
                                              size_t*);
cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t, const cudaGraphNode_t*, const cudaGraphNode_t*,
                                        const cudaGraphEdgeData*, size_t);
cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t, const cudaGraphNode_t*,
                                           const cudaGraphNode_t*, const cudaGraphEdgeData*,
                                           size_t);
cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*,
                                        cudaGraph_t*, const cudaGraphNode_t**,
                                        const cudaGraphEdgeData**, size_t*);
cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t, cudaGraphNode_t*,
                                                   const cudaGraphEdgeData*, size_t, unsigned);
#endif
