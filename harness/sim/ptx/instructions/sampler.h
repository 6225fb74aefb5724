#pragma once

#include "sim/ptx/run/core.h"

namespace overlab::ptx {

/// Four channels, each the bits of a float or an integer.
using Texel = std::array<u32, 4>;
using TexelIndex = std::array<s64, 3>;

/// One lane's reads of a texture.
class Sampler {
 public:
  Sampler(const Step& step, Core& core, u32 lane, const Texture& texture)
      : step_(step), core_(core), lane_(lane), texture_(texture) {}

  /// By whole coordinates, with no filtering.
  Texel fetch(TexelIndex index) const;
  /// At the first `dimensions` coordinates, in the layer that is the third of `origin`.
  Texel sample(const std::array<f32, 3>& coordinates, u32 dimensions, TexelIndex origin) const;
  /// One channel of the four texels that a linear filter would blend.
  Texel gather(const std::array<f32, 3>& coordinates, u32 channel, TexelIndex origin) const;

 private:
  Texture::AddressMode address_mode(u32 axis) const;
  /// In texels.
  f64 position(f32 coordinate, u32 axis) const;
  /// The texel below a position, and the weight of the one above it.
  std::pair<s64, f64> neighbours(f32 coordinate, u32 axis) const;
  u32 convert(u64 bits) const;

  const Step& step_;
  Core& core_;
  u32 lane_;
  const Texture& texture_;
};

}  // namespace overlab::ptx
