#pragma once

// A Makefile can name nvcc by any path and link with any compiler, so neither PATH nor a variable
// reaches every build. Instead a small library, the *hook*, is preloaded into each process of the
// build. It changes the arguments of the compilers and the linker, and logs each file that is read.
// These environment variables tell it what to do.
namespace overlab::project::hook {

inline constexpr const char* library_name = "liboverlab-build-hook.so";

/// A file that exists. The absolute name of each file that is read is added to it, with a NUL.
inline constexpr const char* log_variable = "OVERLAB_BUILD_LOG";
/// Added to the arguments of nvcc and of the host's compiler; each is ended by a newline.
inline constexpr const char* nvcc_flags_variable = "OVERLAB_BUILD_NVCC_FLAGS";
inline constexpr const char* host_flags_variable = "OVERLAB_BUILD_HOST_FLAGS";
/// Sources that are not to be compiled, by their real paths; each is ended by a newline.
inline constexpr const char* skipped_variable = "OVERLAB_BUILD_SKIPPED";
/// The two numbers of `Architectures`.
inline constexpr const char* oldest_variable = "OVERLAB_BUILD_OLDEST";
inline constexpr const char* gpu_variable = "OVERLAB_BUILD_GPU";
inline constexpr const char* runtime_variable = "OVERLAB_BUILD_RUNTIME";

}  // namespace overlab::project::hook
