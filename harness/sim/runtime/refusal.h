#pragma once

#include <driver_types.h>

#include <string>

namespace overlab::sim {

/// Thrown inside a call, which then returns this error.
struct Refusal {
  cudaError_t error;
};

/// Thrown inside a call that a GPU could carry out and the simulator cannot.
struct Unsupported {
  std::string what;
  std::string advice;  ///< empty when there is none but to use a GPU
};

inline void require(bool holds, cudaError_t error = cudaErrorInvalidValue) {
  if (!holds) throw Refusal{error};
}

}  // namespace overlab::sim
