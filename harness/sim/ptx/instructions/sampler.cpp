// Follows "Texture Fetching" in the CUDA C++ Programming Guide.
#include "sim/ptx/instructions/sampler.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx {

Texture::AddressMode Sampler::address_mode(u32 axis) const {
  using enum Texture::AddressMode;
  if (texture_.linear_memory) return border;
  const Texture::AddressMode mode = texture_.address_modes[axis];
  return mode == border || texture_.normalised_coordinates ? mode : clamp;
}

f64 Sampler::position(f32 coordinate, u32 axis) const {
  constexpr f64 farthest = 0x1p40;
  const f64 scale = texture_.normalised_coordinates ? texture_.size[axis] : 1;
  return std::isnan(coordinate) ? 0 : std::clamp(coordinate * scale, -farthest, farthest);
}

std::pair<s64, f64> Sampler::neighbours(f32 coordinate, u32 axis) const {
  // The weight has eight bits.
  const auto fixed = static_cast<s64>(std::floor((position(coordinate, axis) - 0.5) * 256 + 0.5));
  return {fixed >> 8, (fixed & 255) / 256.0};
}

u32 Sampler::convert(u64 bits) const {
  const auto width = static_cast<u8>(8 * texture_.channel_bytes);
  if (texture_.channel == Texture::Channel::floating) {
    return width == 16 ? from_double(to_double(bits, {Type::floating, 16}), f32_type) : bits;
  }
  const bool is_signed = texture_.channel == Texture::Channel::signed_integer;
  const s64 value = is_signed ? sign_extend(bits, width) : bits;
  if (!texture_.normalised_reads) return value;
  return bits_of(std::max(static_cast<f32>(value) / low_bits(width - is_signed), -1.0F));
}

Texel Sampler::fetch(TexelIndex index) const {
  Texel texel = {};
  for (u32 axis = 0; axis < 3; ++axis) {
    const s64 size = std::max(texture_.size[axis], 1U);
    s64& at = index[axis];
    if (at >= 0 && at < size) continue;
    const s64 in_two_sizes = (at % (2 * size) + 2 * size) % (2 * size);
    switch (address_mode(axis)) {
      case Texture::AddressMode::wrap:
        at = in_two_sizes % size;
        break;
      case Texture::AddressMode::mirror:
        at = std::min(in_two_sizes, 2 * size - 1 - in_two_sizes);
        break;
      case Texture::AddressMode::clamp:
        at = std::clamp<s64>(at, 0, size - 1);
        break;
      case Texture::AddressMode::border:
        if (!texture_.linear_memory) {
          std::memcpy(texel.data(), texture_.border.data(), texture_.channels * sizeof(f32));
        }
        return texel;
    }
  }
  const u32 bytes = texture_.channels * texture_.channel_bytes;
  const u64 address = texture_.address + index[0] * bytes + index[1] * texture_.row_bytes +
                      index[2] * texture_.slice_bytes;
  const std::byte* stored = locate_bytes(step_, core_, lane_, address, bytes, Access::read);
  for (u32 channel = 0; channel < texture_.channels; ++channel) {
    u64 bits = 0;
    std::memcpy(&bits, stored + std::size_t{channel} * texture_.channel_bytes,
                texture_.channel_bytes);
    texel[channel] = convert(bits);
  }
  return texel;
}

Texel Sampler::sample(const std::array<f32, 3>& coordinates, u32 dimensions,
                      TexelIndex origin) const {
  if (!texture_.linear_filter || texture_.linear_memory) {
    for (u32 axis = 0; axis < dimensions; ++axis) {
      origin[axis] = std::floor(position(coordinates[axis], axis));
    }
    return fetch(origin);
  }
  // To a GPU, one row is a picture that it samples at y = 0, so half of it can be border.
  dimensions = std::max(dimensions, 2U);
  std::array<f64, 3> upper_weights = {};
  for (u32 axis = 0; axis < dimensions; ++axis) {
    std::tie(origin[axis], upper_weights[axis]) = neighbours(coordinates[axis], axis);
  }
  std::array<f64, 4> sums = {};
  for (u32 corner = 0; corner < 1U << dimensions; ++corner) {
    TexelIndex index = origin;
    f64 weight = 1;
    for (u32 axis = 0; axis < dimensions; ++axis) {
      const bool upper = (corner >> axis & 1) != 0;
      index[axis] += upper;
      weight *= upper ? upper_weights[axis] : 1 - upper_weights[axis];
    }
    if (weight == 0) continue;
    const Texel texel = fetch(index);
    for (u32 channel = 0; channel < 4; ++channel) sums[channel] += weight * as_f32(texel[channel]);
  }
  Texel blend;
  std::ranges::transform(sums, blend.begin(), [](f64 sum) { return from_double(sum, f32_type); });
  return blend;
}

Texel Sampler::gather(const std::array<f32, 3>& coordinates, u32 channel, TexelIndex origin) const {
  const s64 x = neighbours(coordinates[0], 0).first;
  const s64 y = neighbours(coordinates[1], 1).first;
  const auto at = [&](s64 column, s64 row) { return fetch({column, row, origin[2]})[channel]; };
  return {at(x, y + 1), at(x + 1, y + 1), at(x + 1, y), at(x, y)};
}

}  // namespace overlab::ptx
