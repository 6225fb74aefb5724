#pragma once

#include <string>
#include <string_view>

#include "base/files.h"

// A recipe often names the place where its author's toolkit was, such as /usr/local/cuda-10.1.
namespace overlab::project {

/// The folder of the first `FOLDER/bin/nvcc` in a build's output that is not there; else empty.
std::string missing_toolkit_in(std::string_view output);

/// The recipe with `toolkit` wherever it has the folder `missing`.
std::string with_toolkit(std::string_view recipe, std::string_view missing,
                         const fs::path& toolkit);

}  // namespace overlab::project
