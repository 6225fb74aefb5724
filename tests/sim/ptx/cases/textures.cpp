#include <fmt/core.h>

#include <random>

#include "base/text.h"
#include "sim/ptx/cases/form.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx::test {
namespace {

using Kind = CaseTexture::Kind;
using Channel = Texture::Channel;

/// 16 by 8 by 4 texels, or as many dimensions of that as are asked for. Floats are from 0 to 1.
CaseTexture texture_of(Kind kind, u32 dimensions, Channel channel = Channel::floating,
                       u32 channel_bytes = 4, u32 channels = 1) {
  CaseTexture made = {kind, dimensions};
  Texture& texture = made.texture;
  texture = {.size = {16, dimensions > 1 ? 8U : 1U, dimensions > 2 || made.has_layers() ? 4U : 1U},
             .row_bytes = u64{16} * channels * channel_bytes,
             .linear_memory = kind == Kind::linear,
             .channel = channel,
             .channels = channels,
             .channel_bytes = channel_bytes};
  texture.slice_bytes = texture.row_bytes * texture.size[1];
  std::mt19937 random(2);
  while (made.bytes.size() < texture.slice_bytes * texture.size[2]) {
    u64 bits = random();
    if (channel == Channel::floating) {
      bits = from_double(bits * 0x1p-32, {Type::floating, static_cast<u8>(8 * channel_bytes)});
    }
    for (u32 byte = 0; byte < channel_bytes; ++byte) made.bytes.push_back(bits >> 8 * byte);
  }
  return made;
}

class TextureCases {
 public:
  std::vector<Case> all;

  void add(const std::string& about, const CaseTexture& texture, Forms forms) {
    // A weight has 8 bits, and the guide does not say how a GPU rounds one.
    if (texture.texture.linear_filter) forms.absolute_error = 0.012;
    for (Case& one : cases_of(forms)) {
      one.name = about + ": " + one.name;
      one.texture = texture;
      all.push_back(std::move(one));
    }
  }

  void add_sampling(u32 dimensions, u32 mode, bool normalised, bool filtered) {
    const std::array<std::string, 4> modes = {"wrap", "clamp", "mirror", "border"};
    const std::array<std::string, 3> coordinates = {"a0", "a0, a1", "a0, a1, a2, a2"};
    CaseTexture made = texture_of(Kind::array, dimensions);
    made.texture.address_modes.fill(static_cast<Texture::AddressMode>(mode));
    made.texture.border = {0.25F};
    made.texture.normalised_coordinates = normalised;
    made.texture.linear_filter = filtered;
    add(modes[mode] + (normalised ? ", normalised" : "") + (filtered ? ", filtered" : ""), made,
        {".reg .f32 t; tex." + std::to_string(dimensions) +
             "d.v4.f32.f32 {d0, t, word, block}, [object, {" + coordinates[dimensions - 1] + "}];",
         "f32 = $ $ $", normalised ? "unit" : "position"});
  }

  void add_format(const std::string& type, Channel channel, u32 bytes) {
    const std::string result = channel == Channel::floating ? "f32" : type.substr(0, 1) + "32";
    add(type + " in linear memory", texture_of(Kind::linear, 1, channel, bytes, 4),
        {"tex.1d.v4.$.s32 {d0, d1, d2, d3}, [object, {a0}];", "$ $ $ $ = index", result});
    const std::string read = "tex.2d.v4.$.f32 {d0, d1, word, block}, [object, {a0, a1}];";
    CaseTexture pitched = texture_of(Kind::pitched, 2, channel, bytes, 2);
    add(type + ", pitched", pitched, {read, "$ $ = position position", result});
    if (channel == Channel::floating || bytes == 4) return;
    pitched.texture.normalised_reads = true;
    add(type + " as a fraction", pitched, {read, "$ $ = position position", "f32", 2e-7});
    pitched.texture.linear_filter = true;
    add(type + " as a fraction, filtered", pitched, {read, "$ $ = position position", "f32"});
  }

  /// `point` has the coordinates `a0` and `a1`, and `a2` for z or the layer.
  void add_levels(const std::string& geometry, const CaseTexture& texture,
                  const std::string& point) {
    const std::string slope = texture.dimensions == 1 ? "{0f00000000}"
                              : texture.dimensions == 2
                                  ? "{0f00000000, 0f00000000}"
                                  : "{0f00000000, 0f00000000, 0f00000000, 0f00000000}";
    const std::string before = texture.has_layers() ? "and.b32 a2, a2, 7; " : "";
    const std::string read = geometry + ".v4.f32.f32 {d0, d1, d2, d3}, [object, {" + point + "}], ";
    const std::string operands = "f32 f32 f32 f32 = position position position";
    add("no mipmaps", texture, {before + "tex.level." + read + "0f40000000;", operands});
    add("no mipmaps", texture,
        {before + "tex.grad." + read + slope + ", " + slope + ";", operands});
  }

  /// Reads in and around a surface whose texels are `count` values of `bytes` each. Then a thread
  /// for each texel writes it, and reads it back.
  void add_surface(const std::string& geometry, const std::string& point, u32 bytes, u32 count) {
    const u32 channel_bytes = std::min(bytes, 4U);
    const CaseTexture surface = texture_of(
        geometry[0] == 'a' ? Kind::layered_surface : Kind::surface, geometry.end()[-2] - '0',
        Channel::unsigned_integer, channel_bytes, bytes * count / channel_bytes);
    const std::string type = "b" + std::to_string(8 * bytes);
    const std::string form =
        fmt::format("b.{}{}.{}", geometry, count > 1 ? fmt::format(".v{}", count) : "", type);
    const std::string results = std::string("d0, d1, d2, d3").substr(0, 4 * count - 2);
    const std::string values = std::string("a0, a1, a2, a0").substr(0, 4 * count - 2);
    const std::string result_types = join(std::vector<std::string>(count, type), " ");
    const std::string place = "[object, {" + point + "}]";
    add("surface", surface,
        {fmt::format(".reg .b32 x, y, z; mul.lo.s32 x, a0, {}; mov.b32 y, a1; and.b32 z, a2, 7; "
                     "suld.{}<.clamp|.zero> {{{}}}, {};",
                     bytes * count, form, results, place),
         result_types + " = index index index"});
    const auto [width, height, depth] = surface.texture.size;
    add("surface", surface,
        {fmt::format(
             ".reg .b32 x, y, z; .reg .pred past; setp.ge.u32 past, thread, {}; @past exit; "
             "and.b32 x, thread, 15; mul.lo.s32 x, x, {}; shr.u32 y, thread, 4; "
             "div.u32 z, y, {}; rem.u32 y, y, {}; sust.{}<.trap|.clamp|.zero> {}, {{{}}}; "
             "membar.gl; suld.{}.trap {{{}}}, {};",
             width * height * depth, bytes * count, height, height, form, place, values, form,
             results, place),
         result_types + " = $ $ $", type});
  }
};

}  // namespace

std::vector<Case> texture_cases() {
  TextureCases cases;
  for (u32 dimensions = 1; dimensions <= 3; ++dimensions) {
    for (u32 choice = 0; choice < 16; ++choice) {
      cases.add_sampling(dimensions, choice % 4, (choice & 4) != 0, (choice & 8) != 0);
    }
  }
  for (const u32 bytes : {1, 2, 4}) {
    const std::string bits = std::to_string(8 * bytes);
    cases.add_format("s" + bits, Channel::signed_integer, bytes);
    cases.add_format("u" + bits, Channel::unsigned_integer, bytes);
    if (bytes > 1) cases.add_format("f" + bits, Channel::floating, bytes);
  }

  const std::string four = "f32 f32 f32 f32 = position position small";
  const auto rgba = [](Kind kind, u32 dimensions) {
    return texture_of(kind, dimensions, Channel::floating, 4, 4);
  };
  cases.add(
      "array", rgba(Kind::array, 2),
      {"<tld4.r|tld4.g|tld4.b|tld4.a>.2d.v4.f32.f32 {d0, d1, d2, d3}, [object, {a0, a1}];", four});
  cases.add("array", rgba(Kind::array, 2),
            {"tex.level.2d.v4.f32.f32 {d0, d1, d2, d3}, [object, {a0, a1}], 0f00000000;", four});
  cases.add("layers", rgba(Kind::layered, 1),
            {"and.b32 a2, a2, 7; tex.a1d.v4.f32.f32 {d0, d1, d2, d3}, [object, {a2, a0}];", four});
  cases.add("layers", rgba(Kind::layered, 2),
            {"and.b32 a2, a2, 7; tex.a2d.v4.f32.f32 {d0, d1, d2, d3}, [object, {a2, a0, a1, a1}];",
             four});
  cases.add_levels("1d", rgba(Kind::array, 1), "a0");
  cases.add_levels("2d", rgba(Kind::array, 2), "a0, a1");
  cases.add_levels("3d", rgba(Kind::array, 3), "a0, a1, a2, a2");
  cases.add_levels("a1d", rgba(Kind::layered, 1), "a2, a0");
  cases.add_levels("a2d", rgba(Kind::layered, 2), "a2, a0, a1, a1");
  cases.add("whole numbers", texture_of(Kind::array, 2, Channel::unsigned_integer, 4, 4),
            {"<tld4.g|tex>.2d.v4.$.f32 {d0, d1, d2, d3}, [object, {a0, a1}];",
             "$ $ $ $ = position position", "s32 u32"});
  cases.add("one channel", texture_of(Kind::array, 2),
            {"tex.2d.v4.f32.f32 {d0, d1, d2, d3}, [object, {a0, a1}];", four});
  return std::move(cases.all);
}

std::vector<Case> surface_cases() {
  TextureCases cases;
  const std::pair<std::string, std::string> geometries[] = {
      {"1d", "x"}, {"2d", "x, y"}, {"3d", "x, y, z, z"}, {"a1d", "z, x"}, {"a2d", "z, x, y, y"}};
  for (const auto& [geometry, point] : geometries) {
    for (const u32 bytes : {1, 2, 4, 8}) {
      for (u32 count = 1; count <= 4 && bytes * count <= 16; count *= 2) {
        cases.add_surface(geometry, point, bytes, count);
      }
    }
  }
  cases.add("surface", texture_of(Kind::surface, 2, Channel::unsigned_integer),
            {"shl.b32 a0, a0, 2; suld.b.2d.b32<.clamp|.zero> {d0}, [object, {a0, a1}];",
             "b32 = index index"});
  cases.add("surface", texture_of(Kind::surface, 3, Channel::unsigned_integer, 1, 4),
            {"shl.b32 a0, a0, 2; suld.b.3d.v4.b8<.clamp|.zero> {d0, d1, d2, d3}, [object, {a0, a1, "
             "a2, a2}];",
             "u8 u8 u8 u8 = index index index"});
  // The first block's threads each write a texel, and then read it.
  cases.add("surface", texture_of(Kind::surface, 2, Channel::unsigned_integer),
            {".reg .b32 x, y; and.b32 x, thread, 15; shl.b32 x, x, 2; shr.u32 y, thread, 4; "
             "sust.b.2d.b32.zero [object, {x, y}], {a0}; membar.gl; suld.b.2d.b32.zero {d0}, "
             "[object, {x, y}];",
             "b32 = b32"});
  return std::move(cases.all);
}

}  // namespace overlab::ptx::test
