// usage: record_ptx RECORDING [FOLDER]
// Runs each case that the recording lacks on a GPU, through the driver API, and writes the
// recording again. Where the engine differs it prints the first such words, and saves the GPU's
// whole output in the folder.
#include <cuda.h>
#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>

#include "base/digest.h"
#include "base/files.h"
#include "sim/ptx/cases/case.h"

namespace overlab::ptx::test {
namespace {

void check(CUresult result) {
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  if (result != CUDA_SUCCESS) throw std::runtime_error(name);
}

CUdeviceptr upload(const void* bytes, std::size_t size) {
  CUdeviceptr address = 0;
  check(cuMemAlloc(&address, size));
  check(cuMemcpyHtoD(address, bytes, size));
  return address;
}

CUarray_format format_of(const Texture& texture) {
  const int size = std::countr_zero(texture.channel_bytes);
  if (texture.channel == Texture::Channel::floating) {
    return size == 1 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  }
  const bool is_signed = texture.channel == Texture::Channel::signed_integer;
  return static_cast<CUarray_format>(
      (is_signed ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8) + size);
}

CUDA_RESOURCE_DESC resource_of(const CaseTexture& made) {
  using Kind = CaseTexture::Kind;
  const Texture& texture = made.texture;
  const auto [width, height, depth] = texture.size;
  CUDA_RESOURCE_DESC resource = {};
  if (made.kind == Kind::linear) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {upload(made.bytes.data(), made.bytes.size()), format_of(texture),
                           texture.channels, made.bytes.size()};
    return resource;
  }
  if (made.kind == Kind::pitched) {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {upload(made.bytes.data(), made.bytes.size()),
                            format_of(texture),
                            texture.channels,
                            width,
                            height,
                            texture.row_bytes};
    return resource;
  }
  unsigned flags = made.has_layers() ? CUDA_ARRAY3D_LAYERED : 0;
  if (made.is_surface()) flags |= CUDA_ARRAY3D_SURFACE_LDST;
  if (made.kind == Kind::array && made.dimensions == 2) flags |= CUDA_ARRAY3D_TEXTURE_GATHER;
  const CUDA_ARRAY3D_DESCRIPTOR shape = {
      width, height > 1 ? height : 0, depth > 1 ? depth : 0, format_of(texture), texture.channels,
      flags};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  check(cuArray3DCreate(&resource.res.array.hArray, &shape));
  const CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                              .srcHost = made.bytes.data(),
                              .srcPitch = texture.row_bytes,
                              .srcHeight = height,
                              .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                              .dstArray = resource.res.array.hArray,
                              .WidthInBytes = texture.row_bytes,
                              .Height = height,
                              .Depth = depth};
  check(cuMemcpy3D(&copy));
  return resource;
}

unsigned long long object_of(const CaseTexture& made) {
  const Texture& texture = made.texture;
  const CUDA_RESOURCE_DESC resource = resource_of(made);
  unsigned long long handle = 0;
  if (made.is_surface()) {
    check(cuSurfObjectCreate(&handle, &resource));
    return handle;
  }
  CUDA_TEXTURE_DESC how = {};
  for (u32 axis = 0; axis < 3; ++axis) {
    how.addressMode[axis] = static_cast<CUaddress_mode>(texture.address_modes[axis]);
  }
  std::copy(texture.border.begin(), texture.border.end(), how.borderColor);
  if (texture.linear_filter) how.filterMode = CU_TR_FILTER_MODE_LINEAR;
  if (texture.normalised_coordinates) how.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (!texture.normalised_reads) how.flags |= CU_TRSF_READ_AS_INTEGER;
  check(cuTexObjectCreate(&handle, &resource, &how, nullptr));
  return handle;
}

/// The standard output must be the file `printed`.
Outcome run_on_gpu(const Case& tried, const fs::path& printed) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  check(cuModuleLoadData(&module, ptx_of(tried).c_str()));
  check(cuModuleGetFunction(&kernel, module, tried.kernel.c_str()));

  Outcome outcome = {std::vector<u64>(tried.output_words)};
  const std::size_t output_bytes = outcome.output.size() * sizeof(u64);
  const std::vector<u64> values = input_of(tried);
  CUdeviceptr input = upload(values.data(), values.size() * sizeof(u64));
  CUdeviceptr output = upload(outcome.output.data(), output_bytes);
  unsigned long long handle = tried.texture ? object_of(*tried.texture) : 0;
  void* arguments[] = {&input, &output, &handle};

  const std::size_t printed_before = fs::file_size(printed);
  const Launch& shape = tried.shape;
  check(cuLaunchCooperativeKernel(kernel, shape.grid[0], shape.grid[1], shape.grid[2],
                                  shape.block[0], shape.block[1], shape.block[2],
                                  shape.dynamic_shared_bytes, nullptr, arguments));
  check(cuMemcpyDtoH(outcome.output.data(), output, output_bytes));
  check(cuStreamSynchronize(nullptr));
  std::fflush(stdout);
  outcome.printed = read_file(printed).substr(printed_before);

  check(cuMemFree(input));
  check(cuMemFree(output));
  check(cuModuleUnload(module));
  return outcome;
}

void show_differences(const Case& tried, const Outcome& gpu, const Outcome& engine) {
  constexpr int most_shown = 4;
  const std::vector<u64> input = input_of(tried);
  int shown = 0;
  for (std::size_t word = 0; word < gpu.output.size() && shown < most_shown; ++word) {
    if (gpu.output[word] == engine.output[word]) continue;
    fmt::print(stderr, "  word {} is {:#x}, and the GPU's is {:#x}, from", word,
               engine.output[word], gpu.output[word]);
    for (std::size_t i = word % tried.source_count; i < input.size(); i += tried.source_count) {
      fmt::print(stderr, " {:#x}", input[i]);
    }
    fmt::print(stderr, "\n");
    ++shown;
  }
}

bool engine_agrees(const Case& tried, const Outcome& gpu, const std::optional<fs::path>& outputs) {
  const Outcome engine = run_in_engine(tried, false);
  const std::string why = difference(tried, summary(tried, engine), summary(tried, gpu));
  if (why.empty()) return true;
  fmt::print(stderr, "{}: {}\n", tried.name, why);
  show_differences(tried, gpu, engine);
  if (outputs) {
    const std::string words(reinterpret_cast<const char*>(gpu.output.data()),
                            gpu.output.size() * sizeof(u64));
    write_file(*outputs / sha256(tried.name), words + gpu.printed);
  }
  return false;
}

int record(const fs::path& recording, const std::optional<fs::path>& outputs) {
  const TempDir folder;
  const fs::path printed = folder.path() / "printed";
  if (std::freopen(printed.c_str(), "w", stdout) == nullptr) return 1;
  CUcontext context = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));

  const auto earlier = read_recording(fs::exists(recording) ? read_file(recording) : "");
  std::string lines;
  int failures = 0;
  for (const Case& tried : all_cases()) {
    if (const auto found = earlier.find(tried.name); found != earlier.end()) {
      lines += tried.name + '\t' + found->second + '\n';
      continue;
    }
    try {
      const Outcome outcome = run_on_gpu(tried, printed);
      lines += tried.name + '\t' + summary(tried, outcome) + '\n';
      if (!engine_agrees(tried, outcome, outputs)) ++failures;
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "{}: {}\n", tried.name, error.what());
      ++failures;
    }
  }
  write_file(recording, lines);
  fmt::print(stderr, "{} cases failed or differ\n", failures);
  return failures > 0 ? 1 : 0;
}

}  // namespace
}  // namespace overlab::ptx::test

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    fmt::print(stderr, "usage: record_ptx RECORDING [FOLDER]\n");
    return 2;
  }
  return overlab::ptx::test::record(argv[1], argc == 3 ? std::optional(argv[2]) : std::nullopt);
}
