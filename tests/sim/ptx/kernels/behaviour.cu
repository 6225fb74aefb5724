// Kernels for what a GPU cannot be asked: footprints, faults, hangs, virtual time and budgets. A
// test finds a line by the comment at its end.
#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>

#include "common.cuh"

extern "C" {

__global__ void copy_strided(const int* in, int* out, int stride) {
  out[thread_number() * stride] = in[thread_number()];  // copy
}
__global__ void mixed_widths(char* bytes) {
  if (threadIdx.x == 0) bytes[70001] = bytes[3];
  reinterpret_cast<short*>(bytes)[100 + threadIdx.x] = 1;
  atomicAdd(reinterpret_cast<int*>(bytes) + 1000, 1);
}
__global__ void follow(int** pointer) { **pointer = 7; }
__global__ void add_at(int* values, int index) {
  atomicAdd(values + index, 1);  // atomic
}
__global__ void shared_at(int* out, int index) {
  __shared__ int values[32];
  values[static_cast<int>(threadIdx.x) + index] = 1;  // shared
  __syncthreads();
  *out = values[0];
}
__global__ void local_at(int* out, int index) {
  int values[10];
  for (int i = 0; i < 10; ++i) values[i] = out[i];
  *out = values[index];
}
__constant__ int constants[4];
__global__ void constant_at(int* out, int index) { *out = constants[index]; }
__global__ void uninitialised(int* out) {
  __shared__ volatile int values[32];
  out[thread_number()] = values[threadIdx.x];
  values[threadIdx.x] = 9;
}

__global__ void assert_below(int limit) {
  if (threadIdx.x == 0) printf("block %d\n", blockIdx.x);
  assert(thread_number() < limit);  // assert
}
__device__ __noinline__ int descend(int* out, int depth) {
  return out[descend(out, depth + 1) & 1];
}
__global__ void bottomless(int* out) { *out = descend(out, 0); }
__global__ void call_pointer(void (*function)()) { function(); }
__global__ void free_twice() {
  void* volatile bytes = malloc(8);
  free(bytes);
  free(bytes);
}
__global__ void use_after_free() {
  volatile int* value = static_cast<int*>(malloc(4));
  *value = 1;
  free(const_cast<int*>(value));
  *value = 2;
}
__global__ void sync_grid(int* out) {
  out[thread_number()] = 1;
  cooperative_groups::this_grid().sync();
  out[gridDim.x * blockDim.x + thread_number()] = out[gridDim.x * blockDim.x - 1 - thread_number()];
}

__global__ void wait_for_flag(volatile int* flag) {
  while (*flag == 0) __nanosleep(100);  // flag
}
__global__ void wait_with_barriers(volatile int* flag) {
  __shared__ int seen;
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = *flag;
    __syncthreads();
  } while (seen == 0);
}
__global__ void last_block_sets_flag(volatile int* flag) {
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  while (*flag == 0) atomicAdd(const_cast<int*>(flag) + 1, 1);
}
__global__ void never_unlock(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // lock
}
__global__ void endless(int* out, int step) {
  int i = 0;
  while (i != 7) i = (i + step) & 6;
  *out = i;
  asm volatile("again: bra again;");
}
__global__ void half_a_shuffle(int* out, int lanes) {
  int value = threadIdx.x;
  if (threadIdx.x < lanes) value += __shfl_down_sync(all_lanes, value, 8);  // shuffle
  __syncthreads();
  out[threadIdx.x] = value;
}

__global__ void wait_cycles(long long* out, long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) continue;
  out[0] = start;
  out[1] = clock64();
}
__global__ void wait_or_time_out(volatile int* flag, long long cycles) {
  const long long start = clock64();
  if (blockIdx.x == 1) *flag = 1;
  while (*flag == 0 && clock64() - start < cycles) continue;
  flag[1 + blockIdx.x] = *flag;
}
__global__ void time_own_work(long long* out, int turns) {
  long long spent = 0;
  for (int turn = 0; turn < turns; ++turn) spent += -clock64() + clock64();
  *out = spent;
}
__global__ void sleep_for(int turns) {
  for (int turn = 0; turn < turns; ++turn) __nanosleep(1000);
}

/// Only the first `busy_blocks` work.
__global__ void work(float* out, int turns, int busy_blocks) {
  float value = threadIdx.x;
  for (int turn = 0; turn < (blockIdx.x < busy_blocks ? turns : 0); ++turn)
    value = value * 0.5F + 1;
  if (value < 0) *out = value;
}

__global__ void scale(float* values) { values[thread_number()] = values[thread_number()] * 3 + 1; }
__global__ void sum_floats(float* values) { atomicAdd(values, 1.0F / (thread_number() + 1)); }
__global__ void hand_out_slots(int* slots) { slots[1 + atomicAdd(slots, 1)] = thread_number(); }
__global__ void print_some(int*) {
  if (thread_number() % 9973 == 0) printf("%u\n", thread_number());
}
/// The first blocks, which run in order anyway, do not race.
__global__ void race_late(int* values) {
  values[thread_number()] += 1;
  if (blockIdx.x > gridDim.x / 2) values[gridDim.x * blockDim.x] += blockIdx.x;
}
__global__ void read_sum_late(int* values) {
  if (threadIdx.x == 0) atomicAdd(values, 1);
  values[1 + thread_number()] = blockIdx.x > gridDim.x / 2 ? values[0] : 5;
}
}
