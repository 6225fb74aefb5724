#include "run/compile/outdated.h"

#include <fmt/core.h>

#include <utility>

#include "base/files.h"
#include "base/text.h"

namespace overlab::compile {
namespace {

/// Members that CUDA 13 took out of cudaDeviceProp, and the attribute that has the same value.
constexpr std::pair<std::string_view, std::string_view> dropped_properties[] = {
    {"clockRate", "cudaDevAttrClockRate"},
    {"computeMode", "cudaDevAttrComputeMode"},
    {"deviceOverlap", "cudaDevAttrGpuOverlap"},
    {"kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"},
    {"maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth"},
    {"memoryClockRate", "cudaDevAttrMemoryClockRate"},
    {"singleToDoublePrecisionPerfRatio", "cudaDevAttrSingleToDoublePrecisionPerfRatio"}};

constexpr std::pair<std::string_view, std::string_view> renamed_functions[] = {
    {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"}};

constexpr std::string_view unmasked_warp_functions[] = {
    "__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__any", "__all", "__ballot"};

/// Whether the word stands between quotes of any kind, as compilers put a name.
bool quotes(std::string_view message, std::string_view word) {
  const auto is_quote = [](char letter) {
    return letter == '"' || letter == '\'' || static_cast<unsigned char>(letter) > 127;
  };
  for (std::size_t at = 1; (at = message.find(word, at)) != message.npos; ++at) {
    const std::size_t end = at + word.size();
    if (end < message.size() && is_quote(message[at - 1]) && is_quote(message[end])) return true;
  }
  return false;
}

std::string header_advice(std::string_view message) {
  if (!message.ends_with(": No such file or directory")) return "";
  const std::string header = fs::path(message.substr(0, message.find(':'))).filename();
  if (header.starts_with("helper_")) {
    return fmt::format(
        "{} is not part of CUDA; copy it and the headers beside it from the folder Common of "
        "github.com/NVIDIA/cuda-samples",
        header);
  }
  if (header.starts_with("cutil")) {
    return "cutil left with CUDA 5; check calls with cudaGetErrorString, and time them with events";
  }
  if (header.starts_with("nvToolsExt")) {
    return fmt::format("include <nvtx3/{}>, which needs no library", header);
  }
  return "";
}

}  // namespace

std::string outdated_advice(std::string_view message, std::string_view output) {
  for (const auto& [member, attribute] : dropped_properties) {
    if (!quotes(message, member) || !contains(message, "cudaDeviceProp")) continue;
    return fmt::format(
        "CUDA 13 dropped {}; read it with cudaDeviceGetAttribute(&value, {}, device)", member,
        attribute);
  }
  for (const auto& [old, current] : renamed_functions) {
    if (quotes(message, old)) return fmt::format("CUDA 13 dropped {}; call {}", old, current);
  }
  for (const std::string_view name : unmasked_warp_functions) {
    if (!quotes(message, name)) continue;
    return fmt::format("today's GPUs need the lanes named: call {}_sync(0xffffffff, ...)", name);
  }

  if (contains(message, "cudaMemLocation") || contains(message, "cudaMemPrefetchAsync")) {
    if (output.find("cudaMemPrefetchAsync") < output.find("cudaMemAdvise")) {
      return "since CUDA 13 the call is cudaMemPrefetchAsync(data, bytes, "
             "{cudaMemLocationTypeDevice, device}, 0, stream); for the CPU write "
             "{cudaMemLocationTypeHost}";
    }
    if (contains(output, "cudaMemAdvise")) {
      return "since CUDA 13 the call is cudaMemAdvise(data, bytes, advice, "
             "{cudaMemLocationTypeDevice, device}); for the CPU write {cudaMemLocationTypeHost}";
    }
  }
  if (message == "texture is not a template" || contains(message, "cudaBindTexture")) {
    return "CUDA 12 dropped texture references; make a texture object with "
           "cudaCreateTextureObject, and pass it to the kernel";
  }
  if (contains(message, "cannot find -lnvToolsExt")) {
    return "leave -lnvToolsExt out; <nvtx3/nvToolsExt.h> needs no library";
  }
  return header_advice(message);
}

}  // namespace overlab::compile
