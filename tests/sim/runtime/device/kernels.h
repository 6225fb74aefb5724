#pragma once

#include <cuda_runtime_api.h>

namespace overlab::test {

/// The one argument of the kernel `mix`, which waits, and then sets out[i] to in[i] * 3 + salt.
struct Mix {
  const unsigned* in = nullptr;
  unsigned* out = nullptr;
  int n = 0;
  unsigned salt = 0;
  long long wait_ns = 0;
};

/// These launch with <<< >>>, and so return no error.
void launch_mix(const Mix& mix, cudaStream_t stream);
void launch_mix(const Mix& mix, dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
/// A kernel that has no lab's definition. It sets the table's first element to 1.
void launch_stranger();

const void* mix_stub();

inline constexpr int table_size = 16;
/// A __device__ array of unsigned.
const void* table_symbol();

}  // namespace overlab::test
