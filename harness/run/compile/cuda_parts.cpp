#include "run/compile/cuda_parts.h"

#include <algorithm>
#include <functional>
#include <string>

#include "base/error.h"
#include "base/layout.h"
#include "base/lists.h"
#include "base/text.h"

namespace overlab::compile {
namespace {

constexpr std::string_view parts_prefix = "cuda-";

fs::path parts_named_for(const Toolkit& toolkit) {
  return layout::lib_dir() / (std::string(parts_prefix) + std::to_string(toolkit.version / 1000));
}

}  // namespace

std::vector<fs::path> all_cuda_parts() {
  std::vector<fs::path> folders = those(entries_of(layout::lib_dir()), [](const fs::path& entry) {
    return entry.filename().string().starts_with(parts_prefix);
  });
  std::ranges::sort(folders, std::greater());
  return folders;
}

bool has_cuda_parts(const Toolkit& toolkit) { return fs::exists(parts_named_for(toolkit)); }

fs::path cuda_parts(const Toolkit& toolkit) {
  if (has_cuda_parts(toolkit)) return parts_named_for(toolkit);
  const std::vector<fs::path> folders = all_cuda_parts();
  if (folders.empty()) {
    throw MachineError("{} has no runners; build or install overlab again", layout::lib_dir());
  }
  if (toolkit.version == 0) {
    if (folders.size() == 1) return folders.front();
    throw MachineError(
        "{} has no headers beside it that tell its CUDA version; set CUDA_HOME to its toolkit",
        toolkit.nvcc);
  }
  const std::string served = join(folders, " and ", [](const fs::path& folder) {
    return folder.filename().string().substr(parts_prefix.size());
  });
  throw MachineError(
      "{} is CUDA {}, and this overlab was built for CUDA {}; set CUDA_HOME to such a toolkit{}",
      toolkit.nvcc, toolkit.version / 1000, served,
      toolkit.version >= 12000 ? ", or build overlab with this one" : "");
}

}  // namespace overlab::compile
