// Threads that work together: in a warp, in a block and across the grid.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "common.cuh"

namespace cg = cooperative_groups;

COMPARED(warp_synchronous_sum) {
  __shared__ volatile unsigned sums[256];
  const unsigned t = threadIdx.x;
  sums[t] = in[thread_number()];
  for (unsigned half = blockDim.x / 2; half >= 32; half /= 2) {
    __syncthreads();
    if (t < half) sums[t] += sums[t + half];
  }
  for (unsigned half = 16; half > 0; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

COMPARED(tiled_product) {
  __shared__ float a[16][16], b[16][16];
  const unsigned row = blockIdx.y * 16 + threadIdx.y;
  const unsigned column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (unsigned tile = 0; tile < 32; tile += 16) {
    a[threadIdx.y][threadIdx.x] = in[row * 32 + tile + threadIdx.x] * 0x1p-30F;
    b[threadIdx.y][threadIdx.x] = in[1024 + (tile + threadIdx.y) * 32 + column] % 8;
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) sum = fmaf(a[threadIdx.y][k], b[k][threadIdx.x], sum);
    __syncthreads();
  }
  out[row * 32 + column] = __float_as_uint(sum);
}

COMPARED(barrier_votes) {
  const unsigned i = thread_number();
  out[i] = __syncthreads_count(in[i] % 3 == 0) * 100 + __syncthreads_and(in[i] % 128 != 0) * 10 +
           __syncthreads_or(in[i] % 128 == 1);
}

COMPARED(barrier_after_exits) {
  __shared__ unsigned values[128];
  if (threadIdx.x >= 45) return;
  values[threadIdx.x] = in[thread_number()];
  __syncthreads();
  out[thread_number()] = values[44 - threadIdx.x];
}

COMPARED(named_barriers) {
  __shared__ unsigned handed[32];
  const unsigned lane = threadIdx.x % 32;
  if (threadIdx.x >= 64) {
    handed[lane] = in[lane];
    asm volatile("bar.arrive 3, 64;" ::: "memory");
  } else if (threadIdx.x < 32) {
    asm volatile("bar.sync 3, 64;" ::: "memory");
    out[lane] = handed[31 - lane];
  }
}

__device__ __noinline__ unsigned from_across(unsigned value) {
  return __shfl_xor_sync(all_lanes, value, 1);
}

COMPARED(shuffles_apart) {
  const unsigned i = thread_number();
  if (i % 2 == 0) {
    out[i] = from_across(in[i]) + 1;
  } else {
    out[i] = 3ULL * from_across(in[i] / 2);
  }
  const unsigned chosen = __ballot_sync(all_lanes, in[i] % 2 == 0);
  if (in[i] % 2 == 0) out[i] += __shfl_sync(chosen, in[i], __ffs(chosen) - 1);
}

COMPARED(shuffle_in_short_warp) {
  unsigned sum = in[threadIdx.x];
  for (unsigned offset = 16; offset > 0; offset /= 2)
    sum += __shfl_down_sync(all_lanes, sum, offset);
  out[threadIdx.x] = sum;
}

COMPARED(groups) {
  const unsigned i = thread_number();
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  out[i] = cg::reduce(tile, in[i] % 100, cg::plus<unsigned>()) + tile.ballot(in[i] % 2) * 1000;
  block.sync();
  const cg::coalesced_group alike =
      cg::labeled_partition(cg::tiled_partition<32>(block), in[i] % 3);
  out[i] += (alike.size() * 32ULL + alike.thread_rank()) << 32;
}

COMPARED(grid_sync) {
  const cg::grid_group grid = cg::this_grid();
  const unsigned i = grid.thread_rank();
  unsigned long long value = in[i];
  for (unsigned turn = 0; turn < 3; ++turn) {
    out[i] = value;
    grid.sync();
    value += 3 * out[(i + 77) % grid.size()];
    grid.sync();
  }
  out[i] = value;
}

COMPARED(spin_lock) {
  while (atomicCAS(&out[0], 0, 1) != 0) {
  }
  __threadfence();
  static_cast<volatile unsigned long long*>(out)[1] += in[thread_number()];
  __threadfence();
  atomicExch(&out[0], 0);
}

/// Each lane waits for the one above it, and each block's last for the next block's first.
COMPARED(backward_chain) {
  volatile unsigned long long* links = out;
  const unsigned i = thread_number();
  const bool last = i + 1 == gridDim.x * blockDim.x;
  while (!last && links[i + 1] == 0) __nanosleep(20);
  links[i] = links[i + 1] + in[i] % 10 + 1;
}

COMPARED(histogram) {
  __shared__ unsigned bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[thread_number()] % 16], 1);
  atomicMax(&out[16], in[thread_number()]);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
