#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "model/trace/site.h"

// Tells the user's code from what it is built on.
namespace overlab::lines {

/// overlab, CUDA's own libraries and the system's.
bool is_system_module(const fs::path& module);

/// The headers of the toolkit, Thrust and the standard library, and what nvcc generates.
bool is_library_file(const fs::path& file);

/// The same for a function that is known only by its symbol.
bool is_library_function(std::string_view function);

/// For a frame of cuBLAS, Thrust and the like, the name that its user knows it by: "cublasDnrm2",
/// "thrust::reduce", "PyTorch". Empty for any other frame.
std::string library_of(const Frame& frame);

/// Drops the host functions that nvcc makes to launch a kernel. The outermost bears the kernel's
/// name and the line of its definition, so it looks like the user's.
void drop_launch_stubs(std::vector<Frame>& frames);

}  // namespace overlab::lines
