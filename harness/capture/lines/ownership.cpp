#include "capture/lines/ownership.h"

#include <algorithm>

namespace overlab::lines {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words words) {
  return std::any_of(words.begin(), words.end(), [&](auto word) { return text.starts_with(word); });
}

bool holds_any(std::string_view text, Words words) {
  return std::any_of(words.begin(), words.end(),
                     [&](auto word) { return text.find(word) != text.npos; });
}

/// "a::f" for "void a::f<int>(int*)".
std::string_view qualified_name(std::string_view function) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  const std::size_t hidden = function.find(anonymous);
  if (hidden != function.npos && hidden <= function.find_first_of("<(")) {
    function.remove_prefix(hidden + anonymous.size());
  }
  function = function.substr(0, function.find_first_of("<("));
  return function.substr(function.rfind(' ') + 1);
}

std::string plain_name(std::string_view function) {
  const std::string_view name = qualified_name(function);
  return std::string(name.substr(name.rfind(':') + 1));
}

}  // namespace

bool is_system_module(const fs::path& module) {
  return starts_with_any(module.filename().string(),
                         {"liboverlab-", "overlab-run-", "libcupti.", "libsanitizer-", "libcuda.",
                          "libcudart", "libc.so", "libc-", "libpthread", "libstdc++", "libgcc_s",
                          "libgomp", "ld-linux", "linux-vdso"});
}

bool is_library_file(const fs::path& file) {
  const std::string name = file.filename().string();
  if (holds_any(name, {".cudafe1.", "tmpxft_"})) return true;
  const fs::path extension = file.extension();
  if (extension == ".cu" || extension == ".cpp" || extension == ".c") return false;
  if (starts_with_any(name, {"cuda_runtime"}) ||
      holds_any(file.string(), {"/usr/include/", "/lib/gcc/", "/include/c++/", "/include/crt/",
                                "/cccl/", "/thrust/", "/cub/", "/cuda/std/", "/libcudacxx/"})) {
    return true;
  }
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / "cuda_runtime.h", ignored)) return true;
  }
  return false;
}

bool is_library_function(std::string_view function) {
  const std::string_view name = qualified_name(function);
  const bool api = name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z';
  return api || starts_with_any(name, {"__", "_start", "libcudart_",
                                       "std::", "thrust::", "cub::", "cuda::", "cudart::"});
}

std::string library_of(const Frame& frame) {
  const std::string name = plain_name(frame.function);
  if (frame.line > 0) {
    if (!is_library_file(frame.file)) return "";
    if (holds_any(frame.file, {"/thrust/"})) return "thrust::" + name;
    return holds_any(frame.file, {"/cub/"}) ? "cub::" + name : "";
  }
  if (starts_with_any(frame.module, {"libtorch", "libc10"})) return "PyTorch";
  const std::string_view qualified = qualified_name(frame.function);
  if (qualified.starts_with("thrust::")) return "thrust::" + name;
  if (qualified.starts_with("cub::")) return "cub::" + name;
  for (const std::string prefix :
       {"cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse", "cutensor", "nccl", "npp"}) {
    // A name alone tells it where the library is linked statically.
    if (frame.function == name && name.starts_with(prefix)) return name.substr(0, name.find("_v2"));
    if (frame.module.starts_with("lib" + prefix)) return "lib" + prefix;
  }
  return "";
}

void drop_launch_stubs(std::vector<Frame>& frames) {
  std::vector<Frame> kept;
  std::string stub;
  for (Frame& frame : frames) {
    const std::string name = plain_name(frame.function);
    if (starts_with_any(name, {"__device_stub_", "__wrapper__device_stub_"})) {
      stub = name;
      continue;
    }
    // An optimiser may have left the kernel's own frame out, so the names must agree.
    const bool is_kernel = !name.empty() && (stub == "__wrapper__device_stub_" + name ||
                                             holds_any(stub, {std::to_string(name.size()) + name}));
    stub.clear();
    if (!is_kernel) kept.push_back(std::move(frame));
  }
  frames = std::move(kept);
}

}  // namespace overlab::lines
