#include "run/project/closed_libraries.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "capture/lines/module.h"

namespace overlab::project {
namespace {

constexpr ClosedLibrary closed_libraries[] = {{"cuBLAS", "cublas", "cublas"},
                                              {"cuFFT", "cufft", "cufft"},
                                              {"cuSPARSE", "cusparse", "cusparse"},
                                              {"cuSOLVER", "cusolver", "cusolver"},
                                              {"cuDNN", "cudnn", "cudnn"},
                                              {"cuTENSOR", "cutensor", "cutensor"},
                                              {"NCCL", "nccl", "nccl"},
                                              {"NPP", "nppi", "npp"},
                                              {"NPP", "npps", "npp"},
                                              {"nvJPEG", "nvjpeg", "nvjpeg"},
                                              {"NVRTC", "nvrtc", "nvrtc"},
                                              {"NVML", "nvml", "nvidia-ml"},
                                              {"cuRAND's host API", "curand", "curand"},
                                              {"CUDA's driver API", "cu", "cuda"}};

/// Functions that show a library which was linked statically, and so is not imported.
constexpr std::string_view entry_points[] = {
    "cublasCreate_v2",  "cufftCreate", "cufftPlan1d",          "cusparseCreate",
    "cusolverDnCreate", "cudnnCreate", "curandCreateGenerator"};

/// What stands after `before` in the text, up to the first of `ends`; empty if it is not there.
std::string_view word_after(std::string_view text, std::string_view before, std::string_view ends) {
  const std::size_t start = text.find(before);
  if (start == text.npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find_first_of(ends));
}

}  // namespace

const ClosedLibrary* closed_library_of(std::string_view function) {
  for (const ClosedLibrary& library : closed_libraries) {
    const std::size_t length = library.prefix.size();
    if (function.size() > length && function.starts_with(library.prefix) &&
        std::isupper(static_cast<unsigned char>(function[length])) != 0) {
      return &library;
    }
  }
  return nullptr;
}

const ClosedLibrary* closed_library_with(std::string_view header) {
  for (const ClosedLibrary& library : closed_libraries) {
    const std::string name(library.file);
    if (name == "cuda") continue;  // many programs include cuda.h and use none of it
    if (header == name + ".h" || header == name + "_v2.h") return &library;
  }
  return nullptr;
}

const ClosedLibrary* closed_library_missed_by(std::string_view error) {
  // A name with a bracket is a C++ function, and so the user's own.
  const std::string_view function = word_after(error, "undefined reference to `", "'");
  if (!function.empty()) return contains(function, "(") ? nullptr : closed_library_of(function);
  const std::string_view linked = word_after(error, "cannot find -l", ": ");
  const bool lacks_header = error.ends_with(".h: No such file or directory");
  for (const ClosedLibrary& library : closed_libraries) {
    const bool is_driver = library.file == "cuda";
    // cuRAND's other headers are its device functions, which the simulator runs.
    const bool is_header = library.file == "curand" ? error.starts_with("curand.h")
                                                    : !is_driver && error.starts_with(library.file);
    const bool is_library = is_driver ? linked == library.file : linked.starts_with(library.file);
    if (is_library || (lacks_header && is_header)) return &library;
  }
  return nullptr;
}

std::pair<const ClosedLibrary*, std::string> closed_library_used_in(const fs::path& folder) {
  std::set<std::string> functions;
  std::set<std::string> own;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const lines::Module module(file.path());
    lines::DynamicSymbols symbols = module.dynamic_symbols();
    functions.merge(symbols.imported);
    own.merge(symbols.defined);
    for (const std::string_view name : entry_points) {
      if (module.defines(name)) return {closed_library_of(name), std::string(name)};
    }
  }
  for (const std::string& function : functions) {
    const ClosedLibrary* library = closed_library_of(function);
    if (library != nullptr && !own.contains(function)) return {library, function};
  }
  return {};
}

}  // namespace overlab::project
