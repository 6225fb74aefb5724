#pragma once

#include <string>
#include <string_view>
#include <vector>

// How the arguments of a build's compilers and linker are changed, so that any build gives a
// program with source lines, PTX and the shared CUDA runtime.
namespace overlab::project {

using Words = std::vector<std::string>;

enum class Tool { other, nvcc, host_compiler, linker };

/// By the name of its file, such as "x86_64-linux-gnu-g++-12".
Tool tool_named(std::string_view name);

/// Architectures are numbers: 90 is compute capability 9.0.
struct Architectures {
  int oldest = 0;  ///< that this nvcc compiles for
  int gpu = 0;     ///< of the GPU that will run the program; 0 for none that this nvcc knows
};

/// Replaces the architectures that `words` name by one: the oldest of them that nvcc still has, as
/// both PTX and machine code.
Words nvcc_arguments(const Words& words, Architectures architectures);

/// `runtime_folder` holds libcudart.so; it is empty if that is in the system's own folders.
Words linker_arguments(const Words& words, const std::string& runtime_folder);

}  // namespace overlab::project
