// For clangd only: what nvcc supplies by itself. Clang's own version of this fails on any toolkit
// that is newer than clang.
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;
template <class A, class B>
__host__ __device__ auto min(A a, B b) -> decltype(a + b);
template <class A, class B>
__host__ __device__ auto max(A a, B b) -> decltype(a + b);

// <<<...>>> calls one of these, by the toolkit's version.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
