#include "run/compile/toolkit.h"

#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "run/compile/cuda_parts.h"

namespace overlab::compile {
namespace {

/// Where share/overlab/get-nvcc puts one.
fs::path fetched_toolkit() {
  const fs::path data = environment_value("XDG_DATA_HOME");
  const fs::path home = environment_value("HOME", "/");
  return (data.empty() ? home / ".local/share" : data) / "overlab/cuda";
}

std::vector<fs::path> candidates() {
  if (const std::string chosen = environment_value("OVERLAB_NVCC"); !chosen.empty())
    return {chosen};
  std::vector<fs::path> paths;
  for (const std::string& dir : split(environment_value("PATH"), ':')) {
    if (!dir.empty()) paths.push_back(fs::path(dir) / "nvcc");
  }
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const fs::path root = environment_value(name); !root.empty())
      paths.push_back(root / "bin/nvcc");
  }
  paths.insert(paths.end(),
               {OVERLAB_BUILD_NVCC, "/usr/local/cuda/bin/nvcc", fetched_toolkit() / "bin/nvcc"});
  return paths;
}

int read_version(const fs::path& include_dir) {
  const std::string header = read_file(include_dir / "cuda_runtime_api.h");
  constexpr std::string_view definition = "#define CUDART_VERSION";
  const std::size_t at = header.find(definition);
  return at == std::string::npos ? 0 : std::atoi(header.c_str() + at + definition.size());
}

/// A conda environment's nvcc is meant for the environment's own compiler, and is told so only
/// when the environment is activated.
fs::path conda_compiler(const fs::path& root) {
  const bool told = !environment_value("NVCC_CCBIN").empty() ||
                    environment_value("NVCC_PREPEND_FLAGS").find("ccbin") != std::string::npos;
  if (told || !fs::exists(root / "conda-meta")) return {};
  for (const fs::path& program : entries_of(root / "bin")) {
    if (program.string().ends_with("-conda-linux-gnu-g++")) return program;
  }
  return {};
}

Toolkit describe(const fs::path& nvcc) {
  Toolkit toolkit{.nvcc = nvcc, .root = nvcc.parent_path().parent_path()};
  std::vector<fs::path> bases = entries_of(toolkit.root / "targets");
  bases.insert(bases.end(), {toolkit.root, toolkit.root / "extras/CUPTI"});
  for (const fs::path& base : bases) {
    if (toolkit.include_dir.empty() && fs::exists(base / "include/cuda_runtime_api.h")) {
      toolkit.include_dir = base / "include";
      toolkit.version = read_version(toolkit.include_dir);
    }
    for (const char* name : {"lib64", "lib"}) {
      std::error_code missing;
      const fs::path dir = fs::canonical(base / name, missing);
      // The loader searches /usr's own folders already.
      if (!missing && base != "/usr" && std::ranges::count(toolkit.library_dirs, dir) == 0) {
        toolkit.library_dirs.push_back(dir);
      }
    }
  }
  toolkit.host_compiler = conda_compiler(toolkit.root);
  return toolkit;
}

}  // namespace

std::optional<Toolkit> find_toolkit() {
  std::optional<Toolkit> last_resort;
  for (const fs::path& candidate : candidates()) {
    std::error_code missing;
    const fs::path nvcc = fs::canonical(candidate, missing);
    // ccache poses as nvcc through a link.
    if (missing || nvcc.filename() == "ccache" || !fs::is_regular_file(nvcc)) continue;
    if (::access(nvcc.c_str(), X_OK) != 0) continue;
    const Toolkit toolkit = describe(nvcc);
    if (has_cuda_parts(toolkit)) return toolkit;
    // This is another CUDA's, or a script that calls nvcc and does not say where the libraries are.
    if (!last_resort) last_resort = toolkit;
  }
  return last_resort;
}

Toolkit require_toolkit() {
  if (std::optional<Toolkit> toolkit = find_toolkit()) return *toolkit;
  if (const std::string chosen = environment_value("OVERLAB_NVCC"); !chosen.empty())
    throw MachineError("OVERLAB_NVCC is {}, which is not a program", chosen);
  throw MachineError(
      "there is no nvcc on PATH, in CUDA_HOME or in /usr/local/cuda. It needs no GPU. Install the "
      "CUDA Toolkit 12 or 13, or set CUDA_HOME to where it is, or fetch one without root by "
      "running "
      "{}",
      layout::share_dir() / "get-nvcc");
}

}  // namespace overlab::compile
