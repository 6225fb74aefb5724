#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::compile {

/// A CUDA Toolkit, known from its files alone, so that finding it starts no process.
struct Toolkit {
  fs::path nvcc;
  fs::path root;         ///< holds bin/nvcc
  fs::path include_dir;  ///< holds cuda_runtime.h; empty if none was found
  /// Those of lib64, lib, targets/*/lib and extras/CUPTI that exist: for LD_LIBRARY_PATH.
  std::vector<fs::path> library_dirs;
  int version = 0;  ///< as CUDART_VERSION: 13000 is 13.0; 0 if unknown
  /// The compiler that nvcc is to use, where its default would not do; else empty.
  fs::path host_compiler;
};

/// Looks at $OVERLAB_NVCC, PATH, $CUDA_HOME, $CUDA_PATH, $CONDA_PREFIX, the toolkit that overlab
/// was built with, /usr/local/cuda, and where get-nvcc puts one. It takes the first that this
/// overlab has runners for, or else the first.
std::optional<Toolkit> find_toolkit();

/// The same, but throws MachineError, saying how to get one.
Toolkit require_toolkit();

inline constexpr const char* how_to_get_cupti =
    "install cuda-cupti (NVIDIA's packages or conda-forge) or libcupti-dev (Debian, Ubuntu)";

}  // namespace overlab::compile
