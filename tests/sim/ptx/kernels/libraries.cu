// What the toolkit's headers turn into.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>
#include <curand_kernel.h>
#include <mma.h>

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "common.cuh"

// cuda::barrier belongs in shared memory, where no constructor runs.
#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

template <class T>
__device__ void maths(const unsigned* in, unsigned long long* out) {
  const T x = in[threadIdx.x] * T(0x1p-32);
  const T values[] = {
      sin(x * 1000),  cos(x * T(1e9)), tan(x),   exp(x * 20),       log(x),
      pow(x, T(2.7)), sqrt(x),         rsqrt(x), cbrt(x),           atan2(x, -x * x),
      asin(x),        tanh(x),         erf(x),   lgamma(x * 9 + 3), fmod(x * 100, T(7)),
      hypot(x, T(3))};
  for (unsigned k = 0; k < 16; ++k) out[threadIdx.x * 16 + k] = __double_as_longlong(values[k]);
}

COMPARED(single_maths) { maths<float>(in, out); }
COMPARED(double_maths) { maths<double>(in, out); }

COMPARED(halves) {
  const unsigned i = thread_number();
  const __half2 a = __floats2half2_rn(in[i] * 0x1p-28F, in[i + 1] * -0x1p-31F);
  const __half2 b = __hmax2(__hfma2(a, a, __lowhigh2highlow(a)), __habs2(a));
  const __nv_bfloat16 c = __hmul(__float2bfloat16(__low2float(b)), __int2bfloat16_rn(i));
  out[i] = __half_as_ushort(__high2half(b)) * 65536ULL + __bfloat16_as_ushort(c);
}

COMPARED(packed_integers) {
  const unsigned i = thread_number();
  const unsigned a = in[i], b = in[i + 1];
  out[4 * i] = __vaddus4(a, b) + 3ULL * __vsubss2(a, b) + 5ULL * __vmaxs4(a, b);
  out[4 * i + 1] = __vabsdiffu4(a, b) + 3ULL * __vsads4(a, b) + 5ULL * __vavgu2(a, b);
  out[4 * i + 2] = __vcmpgtu4(a, b) + 3ULL * __vsadu2(a, b) + 5ULL * __vabsdiffs2(a, b);
  out[4 * i + 3] = (static_cast<unsigned __int128>(a) << 70 | b) / (b | 1) % 1000003;
}

COMPARED(random_numbers) {
  const unsigned i = thread_number();
  curandState xorwow;
  curandStatePhilox4_32_10_t philox;
  curand_init(1234, i, 5, &xorwow);
  curand_init(99, i, 0, &philox);
  out[2 * i] = curand(&xorwow) * 0x100000000ULL + curand(&philox);
  out[2 * i + 1] =
      curand_uniform(&xorwow) * 1000 + static_cast<int>(curand_normal(&philox) * 8 + 100) * 1000;
}

COMPARED(block_sort_and_scan) {
  using Sort = cub::BlockRadixSort<unsigned, 128, 2>;
  using Scan = cub::BlockScan<unsigned, 128>;
  __shared__ Sort::TempStorage sorting;
  __shared__ Scan::TempStorage scanning;
  const unsigned i = thread_number();
  unsigned keys[2] = {in[2 * i], in[2 * i + 1]};
  Sort(sorting).Sort(keys);
  Scan(scanning).InclusiveSum(keys, keys);
  out[i] = keys[0] * 0x100000000ULL + keys[1];
}

/// Small whole numbers, so that the order of the sums does not matter.
template <int m, int n, class ALayout, class BLayout, class Sum>
__device__ void multiply_tiles(const unsigned* in, unsigned long long* out,
                               nvcuda::wmma::layout_t layout) {
  namespace wmma = nvcuda::wmma;
  __shared__ __align__(32) __half a[32 * 32], b[32 * 32];
  __shared__ __align__(32) Sum c[32 * 32];
  for (unsigned k = threadIdx.x; k < 32 * 32; k += 32) {
    a[k] = static_cast<int>(in[k] % 7) - 3;
    b[k] = static_cast<int>(in[k + 1024] % 5);
    c[k] = static_cast<int>(k % 9);
  }
  __syncwarp();
  wmma::fragment<wmma::matrix_a, m, n, 16, __half, ALayout> left;
  wmma::fragment<wmma::matrix_b, m, n, 16, __half, BLayout> right;
  wmma::fragment<wmma::accumulator, m, n, 16, Sum> sum;
  wmma::load_matrix_sync(left, a, 32);
  wmma::load_matrix_sync(right, b, 32);
  wmma::load_matrix_sync(sum, c, 32, wmma::mem_row_major);
  wmma::mma_sync(sum, left, right, sum);
  for (int k = 0; k < sum.num_elements; ++k) sum.x[k] += sum.x[k];
  wmma::store_matrix_sync(c, sum, 32, layout);
  __syncwarp();
  for (unsigned k = threadIdx.x; k < 32 * 32; k += 32) out[k] = static_cast<int>(c[k]);
}

COMPARED(matrix_tiles) {
  using namespace nvcuda::wmma;
  multiply_tiles<16, 16, row_major, col_major, float>(in, out, mem_row_major);
  multiply_tiles<32, 8, col_major, row_major, float>(in, out + 1024, mem_col_major);
  multiply_tiles<8, 32, row_major, row_major, __half>(in, out + 2048, mem_row_major);
}

COMPARED(matrix_registers) {
  __shared__ __align__(16) __half tiles[48][8];
  const unsigned t = threadIdx.x;
  for (unsigned k = t; k < 48 * 8; k += 32) tiles[k / 8][k % 8] = static_cast<int>(in[k] % 9) - 4;
  __syncwarp();
  unsigned a[4], b[2];
  float sums[4] = {1, 2, 3, static_cast<float>(t)};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "l"(tiles[t])
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];"
               : "=r"(b[0]), "=r"(b[1])
               : "l"(tiles[32 + t % 16])
               : "memory");
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%8}, "
      "{%0, %1, %2, %3};"
#endif
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  for (unsigned k = 0; k < 4; ++k) out[4 * t + k] = static_cast<int>(sums[k]);
}

COMPARED(pipelined_copy) {
  __shared__ uint4 staged[64];
  const unsigned t = threadIdx.x;
  __pipeline_memcpy_async(&staged[t], in + 4 * thread_number(), sizeof(uint4), 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[thread_number()] = staged[63 - t].x + 3ULL * staged[63 - t].z + staged[t].w;
}

COMPARED(tiles_of_several_warps) {
  __shared__ cg::block_tile_memory<256> scratch;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(scratch));
  const unsigned i = thread_number();
  out[i] = cg::reduce(tile, in[i] % 1000, cg::plus<unsigned>());
  out[i] += 1000000ULL * tile.shfl(in[i] % 1000, 40);
}

COMPARED(split_barriers) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ unsigned values[96];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned t = threadIdx.x;
  if (t == 0) init(&barrier, 96);
  block.sync();
  cuda::memcpy_async(block, values, in + 96 * blockIdx.x, sizeof values, barrier);
  barrier.arrive_and_wait();
  if (t >= 50) return barrier.arrive_and_drop();
  for (unsigned turn = 0; turn < 5; ++turn) {
    const unsigned other = values[(t * 7 + turn) % 96];
    barrier.wait(barrier.arrive());
    values[t] += other;
    barrier.arrive_and_wait();
  }
  out[thread_number()] = values[49 - t];
}

COMPARED(staged_pipeline) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ unsigned stages[2][64];
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (unsigned turn = 0; turn <= 6; ++turn) {
    if (turn < 6) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[turn % 2], in + 64 * turn, sizeof stages[0], pipeline);
      pipeline.producer_commit();
    }
    if (turn == 0) continue;
    pipeline.consumer_wait();
    out[thread_number()] = 3 * out[thread_number()] + stages[(turn - 1) % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
}
