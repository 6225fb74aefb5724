// The forms of calls that `--default-stream per-thread` makes a program use. Each is the ordinary
// call, with another meaning for the null stream.
#include "sim/runtime/runtime.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

extern "C" cudaError_t __cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);

namespace {

template <auto function, typename... Parameters>
cudaError_t per_thread(Parameters... arguments) {
  overlab::sim::null_stream_is_per_thread = true;
  const cudaError_t result = function(arguments...);
  overlab::sim::null_stream_is_per_thread = false;
  return result;
}

}  // namespace

// An indirect function gives a template's instance a C name, with no need to list its parameters.
#define PER_THREAD(function, name)                                            \
  extern "C" {                                                                \
  static decltype(&function) choose_##name() { return per_thread<function>; } \
  [[gnu::ifunc("choose_" #name)]] decltype(function) name;                    \
  }

#include "per_thread_functions.inc"
