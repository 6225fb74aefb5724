#pragma once

// Every kernel that is compared with a GPU takes 4,096 random words, and fills some of `out`.
#define COMPARED(name) extern "C" __global__ void name(const unsigned* in, unsigned long long* out)

constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ inline unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }
