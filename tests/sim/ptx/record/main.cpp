// Runs every case on a GPU, through the driver API, and writes the lines of recorded.txt. Given a
// folder, it also saves each case's whole output there, for finding where the engine differs.
#include <cuda.h>

#include <cstdio>
#include <fstream>
#include <iostream>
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
  const unsigned flags = made.kind == Kind::layered   ? CUDA_ARRAY3D_LAYERED
                         : made.kind == Kind::surface ? CUDA_ARRAY3D_SURFACE_LDST
                         : made.dimensions == 2       ? CUDA_ARRAY3D_TEXTURE_GATHER
                                                      : 0;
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
  if (made.kind == CaseTexture::Kind::surface) {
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

int record(const fs::path& recording, const std::optional<fs::path>& outputs) {
  const TempDir folder;
  const fs::path printed = folder.path() / "printed";
  if (std::freopen(printed.c_str(), "w", stdout) == nullptr) return 1;
  CUcontext context = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));

  std::ofstream lines(recording);
  int failures = 0;
  for (const auto cases : {form_cases, texture_cases, kernel_cases}) {
    for (const Case& tried : cases()) try {
        const Outcome outcome = run_on_gpu(tried, printed);
        lines << tried.name << '\t' << summary(tried, outcome) << std::endl;
        if (!outputs) continue;
        const std::string words(reinterpret_cast<const char*>(outcome.output.data()),
                                outcome.output.size() * sizeof(u64));
        std::ofstream(*outputs / sha256(tried.name)) << words << outcome.printed;
      } catch (const std::runtime_error& error) {
        std::cerr << tried.name << ": " << error.what() << '\n';
        ++failures;
      }
  }
  return failures > 0 ? 1 : 0;
}

}  // namespace
}  // namespace overlab::ptx::test

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: record_ptx RECORDING [FOLDER]\n";
    return 2;
  }
  return overlab::ptx::test::record(argv[1], argc == 3 ? std::optional(argv[2]) : std::nullopt);
}
