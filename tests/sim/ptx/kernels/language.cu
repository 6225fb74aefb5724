// C++ on the device: variables, calls, printf and the heap.
#include <cstdio>

#include "common.cuh"

__device__ int table[6] = {1, -2, 3};
__device__ int* third = &table[2];
__constant__ double weights[3] = {0.5, -1.25, 8};
struct __attribute__((packed)) Labelled {
  char tag;
  const char* text;
};
__device__ Labelled labelled = {'x', "label"};

COMPARED(variables) {
  const unsigned i = thread_number();
  static __device__ short own[2] = {-7, 9};
  out[i] = table[in[i] % 6] + *third * weights[in[i] % 3] * 4 + labelled.text[i % 5] + own[i % 2];
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

COMPARED(recursion) { out[thread_number()] = fibonacci(in[thread_number()] % 9); }

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual unsigned area() const = 0;
};
struct Square : Shape {
  __device__ explicit Square(unsigned length) : side(length) {}
  __device__ unsigned area() const override { return side * side; }
  unsigned side;
};
struct Line : Shape {
  __device__ unsigned area() const override { return 0; }
};

COMPARED(virtual_calls) {
  const unsigned i = thread_number();
  Shape* shape = in[i] % 3 == 0 ? static_cast<Shape*>(new Line) : new Square(in[i] % 1000);
  out[i] = shape->area();
  delete shape;
}

struct Triple {
  char small;
  double large;
  short items[5];
};
__device__ __noinline__ Triple rotate(Triple value, unsigned by) {
  value.items[by % 5] += value.small;
  value.large *= 2;
  return value;
}
__device__ __noinline__ Triple clear(Triple value, unsigned at) {
  value.items[at % 5] = 0;
  return value;
}
__device__ Triple (*changes[2])(Triple, unsigned) = {rotate, clear};

COMPARED(structs_by_value) {
  const unsigned i = thread_number();
  const Triple made =
      changes[in[i] % 2]({static_cast<char>(in[i] >> 8), 1.5 * i, {1, 2, 3, 4, 5}}, in[i] >> 1);
  out[i] = static_cast<long long>(made.large) * 1000 + made.items[i % 5];
}

COMPARED(local_arrays) {
  const unsigned i = thread_number();
  unsigned char sorted[13];
  for (unsigned k = 0; k < 13; ++k) {
    unsigned at = k;
    for (; at > 0 && sorted[at - 1] > in[i + k] % 256; --at) sorted[at] = sorted[at - 1];
    sorted[at] = in[i + k];
  }
  for (unsigned k = 0; k < 13; ++k) out[i] = out[i] * 31 + sorted[k];
}

__device__ __noinline__ void bump(unsigned* anywhere) { *anywhere += 1 + __isShared(anywhere); }

COMPARED(generic_pointers) {
  __shared__ unsigned fixed[64];
  extern __shared__ unsigned dynamic[];
  const unsigned i = thread_number();
  unsigned own = 10;
  fixed[threadIdx.x] = 20;
  dynamic[threadIdx.x] = 30;
  unsigned* places[] = {&own, &fixed[threadIdx.x], &dynamic[threadIdx.x],
                        reinterpret_cast<unsigned*>(&out[i])};
  bump(places[in[i] % 4]);
  out[i] += own * 100 + fixed[threadIdx.x] * 10000 + dynamic[threadIdx.x] * 1000000;
}

COMPARED(branches) {
  const unsigned i = thread_number();
  unsigned value = in[i];
  for (unsigned turn = 0; turn < in[i + 1] % 20; ++turn) {
    if (value % 11 == 0) continue;
    switch (value % 7) {
      case 0:
        value += 5;
        break;
      case 1:
        value ^= 0x55;
        break;
      case 2:
        value = value / 3 + turn;
        break;
      case 3:
        value *= 7;
        break;
      case 4:
        if (turn > 9) return;
        break;
      default:
        value >>= 1;
    }
  }
  out[i] = value;
}

COMPARED(printing) {
  printf("%2d %u %#x %-6hd| %c %s\n", threadIdx.x, in[threadIdx.x], in[0], -3, 'a' + threadIdx.x,
         "text");
  if (threadIdx.x != 0) return;
  printf("%lld %llu %ld %lx %o %X %+i %05d %%\n", -1LL << 40, ~0ULL, -5L, 1UL << 33, 8, 255, 4,
         -42);
  printf("%f %.2f %10.3e %g %G %a % f %#.0f\n", 1.5f, 2.345, 12345.678, 1e-5, 1e20, 0.75, 1.0, 3.0);
  printf("%f %f %lf\n", 0.0f / (in[0] & 0), -1.0f / (in[0] & 0), 1e300);
  printf("%p %p %8s|%-8s|%.2s|\n", static_cast<void*>(nullptr), reinterpret_cast<void*>(0x1234),
         "ab", "cd", "efgh");
  out[0] = printf("no arguments\n");
  out[1] = printf("%d and %d\n", 1, 2);
}

COMPARED(indices) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] =
      __ballot_sync(__activemask(), threadIdx.y == 1) * 100ULL + threadIdx.z + gridDim.z * warpSize;
}
