// Texture objects and surface objects.
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

using Texture = ptx::Texture;

Texture texture_of(const cudaChannelFormatDesc& format, std::uint64_t address, cudaExtent extent) {
  const std::size_t element = element_bytes_of(format);
  const auto side = [](std::size_t length) { return static_cast<std::uint32_t>(length); };
  const auto channel_bytes = static_cast<std::uint32_t>(format.x / 8);
  return {.address = address,
          .size = {side(extent.width), side(extent.height), side(extent.depth)},
          .row_bytes = extent.width * element,
          .slice_bytes = extent.width * element * extent.height,
          .channel = static_cast<Texture::Channel>(format.f),
          .channels = side(element / channel_bytes),
          .channel_bytes = channel_bytes};
}

std::uint64_t texture_address(Runtime& runtime, const void* pointer) {
  const std::uint64_t address = address_of(pointer);
  require(runtime.memory.find(address) != nullptr && address % limits::texture_alignment == 0);
  return address;
}

Texture texture_of(Runtime& runtime, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) {
    const Array& array = runtime.arrays.at(resource.res.array.array);
    return texture_of(array.format, array.address,
                      {array.extent.width, array.rows(), array.slices()});
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& [pointer, format, bytes] = resource.res.linear;
    const std::size_t width = bytes / element_bytes_of(format);
    require(width <= limits::linear_texture);
    Texture texture = texture_of(format, texture_address(runtime, pointer), {width, 1, 1});
    texture.linear_memory = true;
    return texture;
  }
  if (resource.resType == cudaResourceTypeMipmappedArray) throw Unsupported{"a mipmapped array"};
  require(resource.resType == cudaResourceTypePitch2D);
  const auto& [pointer, format, width, height, pitch] = resource.res.pitch2D;
  require(width - 1 < limits::texture_2d[0] && height - 1 < limits::texture_2d[1]);
  Texture texture = texture_of(format, texture_address(runtime, pointer), {width, height, 1});
  require(pitch >= texture.row_bytes && pitch % limits::texture_pitch_alignment == 0);
  texture.row_bytes = pitch;
  texture.slice_bytes = pitch * height;
  return texture;
}

void set_sampling(Texture& texture, const cudaTextureDesc& sampling) {
  if (sampling.sRGB != 0) throw Unsupported{"a texture in sRGB"};
  const bool is_float = texture.channel == Texture::Channel::floating;
  texture.normalised_reads = sampling.readMode == cudaReadModeNormalizedFloat && !is_float;
  require(!texture.normalised_reads || texture.channel_bytes < 4, cudaErrorInvalidNormSetting);
  if (texture.linear_memory) return;

  texture.linear_filter = sampling.filterMode == cudaFilterModeLinear;
  require(!texture.linear_filter || is_float || texture.normalised_reads,
          cudaErrorInvalidFilterSetting);
  texture.normalised_coordinates = sampling.normalizedCoords != 0;
  std::ranges::copy(sampling.borderColor, texture.border.begin());
  for (std::size_t axis = 0; axis < texture.address_modes.size(); ++axis) {
    const cudaTextureAddressMode mode = sampling.addressMode[axis];
    require(static_cast<unsigned>(mode) <= cudaAddressModeBorder);
    // Only normalised coordinates can wrap or mirror.
    if (texture.normalised_coordinates || mode == cudaAddressModeBorder) {
      texture.address_modes[axis] = static_cast<Texture::AddressMode>(mode);
    }
  }
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return serve(__func__, [&](Request& request) {
    if (view != nullptr) throw Unsupported{"a texture with a resource view"};
    Texture texture = texture_of(request.runtime, out(resource));
    set_sampling(texture, out(sampling));
    out(handle) = request.runtime.textures.add({texture, *resource, *sampling});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return serve(__func__, [&](Request& request) {
    if (handle != 0) request.runtime.textures.at(handle).destroyed = true;
  });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t handle) {
  return serve(__func__, [&](Request& request) {
    out(resource) = request.runtime.textures.at(handle).resource;
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t handle) {
  return serve(__func__, [&](Request& request) {
    out(sampling) = request.runtime.textures.at(handle).sampling;
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  return serve(__func__, [&](Request& request) {
    require(out(resource).resType == cudaResourceTypeArray);
    out(handle) = request.runtime.surfaces.add({texture_of(request.runtime, *resource), *resource});
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  return serve(__func__, [&](Request& request) {
    if (handle != 0) request.runtime.surfaces.at(handle).destroyed = true;
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t handle) {
  return serve(__func__, [&](Request& request) {
    out(resource) = request.runtime.surfaces.at(handle).resource;
  });
}
