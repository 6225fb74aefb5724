// Texture and surface objects. In a step, `in[0]` is the handle, `in[1]` to `in[3]` are x, y and z
// or the layer, and a surface's values follow.
#include <algorithm>
#include <cstring>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/sampler.h"

namespace overlab::ptx {
namespace {

constexpr std::size_t first_surface_value = 4;

/// How the step's `offset` holds its geometry.
constexpr u64 dimension_bits = 3;
constexpr u64 layered = 4;

const Texture& find_object(const Step& step, Core& core, u32 lane, bool surface) {
  const u64 handle = core.get(step.in[0], lane);
  std::optional<Texture>& object = core.textures[{handle, surface}];
  if (!object) {
    const std::lock_guard lock(core.grid.host_mutex);
    object = surface ? core.grid.host.surface(handle) : core.grid.host.texture(handle);
  }
  if (!object) {
    const std::string kind = surface ? "surface" : "texture";
    core.fail({Failure::Kind::out_of_bounds, "uses a " + kind + " object that does not exist"},
              step, lane);
  }
  return *object;
}

TexelIndex whole_coordinates(const Step& step, const Core& core, u32 lane) {
  const auto at = [&](std::size_t input) { return core.row<s32>(step.in[input])[lane]; };
  return {at(1), at(2), at(3)};
}

/// `variant` is 0 for `tex`, and for `tld4` one more than its channel.
void run_texture(const Step& step, Core& core, void*) {
  core.charge_for_every(1);
  u64 bytes = 0;
  for (const u32 lane : Lanes(core.mask)) {
    const Texture& texture = find_object(step, core, lane, false);
    const Sampler sampler(step, core, lane, texture);
    TexelIndex index = whole_coordinates(step, core, lane);
    const std::array<f32, 3> point = {as_f32(index[0]), as_f32(index[1]), as_f32(index[2])};
    if ((step.offset & layered) != 0) index[2] = std::min<u32>(index[2], texture.size[2] - 1);
    const Texel texel = !step.mode.source_type.is_float() ? sampler.fetch(index)
                        : step.mode.variant != 0
                            ? sampler.gather(point, step.mode.variant - 1, index)
                            : sampler.sample(point, step.offset & dimension_bits, index);
    for (u32 k = 0; k < texel.size(); ++k) core.set(step.out[k], lane, texel[k]);
    bytes += u64{texture.channels} * texture.channel_bytes;
  }
  core.counters.sectors_read += round_up(bytes, sector_bytes) / sector_bytes;
}

enum class Outside : u8 { trap, clamp, zero };

/// Null for an access that is dropped. A surface's x is in bytes.
std::byte* locate_in_surface(const Step& step, Core& core, u32 lane, Access access) {
  const Texture& surface = find_object(step, core, lane, true);
  const s64 bytes = step.bytes();
  const s64 row = s64{surface.size[0]} * surface.channels * surface.channel_bytes;
  const TexelIndex last = {row / bytes * bytes - bytes, s64{surface.size[1]} - 1,
                           s64{surface.size[2]} - 1};
  TexelIndex index = whole_coordinates(step, core, lane);
  if (index[0] % bytes != 0) {
    core.fail({Failure::Kind::misaligned,
               "uses a surface at an x, which is in bytes, that is not a multiple of " +
                   std::to_string(bytes)},
              step, lane);
  }
  for (u32 axis = 0; axis < 3; ++axis) {
    if (index[axis] >= 0 && index[axis] <= last[axis]) continue;
    const auto outside = static_cast<Outside>(step.mode.variant);
    if (outside == Outside::zero) return nullptr;
    if (outside == Outside::trap) {
      core.fail({Failure::Kind::out_of_bounds, "uses a surface outside its bounds"}, step, lane);
    }
    index[axis] = index[axis] < 0 ? 0 : last[axis];
  }
  const u64 address =
      surface.address + index[0] + index[1] * surface.row_bytes + index[2] * surface.slice_bytes;
  return locate_bytes(step, core, lane, address, bytes, access);
}

void run_surface(const Step& step, Core& core, void*) {
  core.charge_for_every(2);
  const Access access = step.out[0] ? Access::read : Access::write;
  const std::size_t size = step.mode.type.bytes();
  for (const u32 lane : Lanes(core.mask)) {
    std::byte* bytes = locate_in_surface(step, core, lane, access);
    for (u32 k = 0; k < step.count; ++k) {
      u64 value = core.get(step.in[first_surface_value + k], lane);
      if (bytes != nullptr && access == Access::write) std::memcpy(bytes + k * size, &value, size);
      if (bytes != nullptr && access == Access::read) std::memcpy(&value, bytes + k * size, size);
      if (access == Access::read) core.set(step.out[k], lane, value);
    }
  }
  add_sectors(core, access,
              round_up(u64{step.bytes()} * std::popcount(core.mask), sector_bytes) / sector_bytes);
}

/// Reads the geometry, and an argument such as `[handle, {x, y}]`.
void set_coordinates(Step& step, Instruction& i, const Argument& argument, Type type) {
  const u8 geometry = i.take_one({"1d", "2d", "3d", "a1d", "a2d"});
  const bool has_layer = geometry >= 3;
  const u32 dimensions = geometry % 3 + 1;
  if (argument.parts.size() != 2) throw Unsupported();
  const Argument& list = argument.parts[1];
  const auto given = list.kind == Argument::list ? std::span(list.parts) : std::span(&list, 1);
  if (given.size() < dimensions + has_layer) throw Unsupported();
  step.offset = dimensions | (has_layer ? layered : 0);
  step.in[0] = i.read(argument.parts[0], b64_type);
  for (u32 axis = 0; axis < dimensions; ++axis)
    step.in[1 + axis] = i.read(given[has_layer + axis], type);
  if (has_layer) step.in[3] = i.read(given[0], b32_type);
  i.unit = Unit::texture;
}

void add_with_results(Instruction& i, Step& step) {
  const std::span<const Argument> targets = i.elements(0, step.count);
  for (u32 k = 0; k < step.count; ++k) step.out[k] = i.code.new_register(step.mode.type.wide());
  i.add_guarded(step);
  for (u32 k = 0; k < step.count; ++k) i.write(targets[k], step.out[k]);
}

void decode_texture(Instruction& i) {
  Step step = {.run = {run_texture}, .role = Role::load, .count = 4};
  if (i.name() == "tld4") step.mode.variant = 1 + i.take_one({"r", "g", "b", "a"});
  step.mode.type = i.take_type();
  step.mode.source_type = i.take_type();
  // With no mipmaps, a level or a gradient changes nothing. An offset would.
  const std::size_t level_arguments = i.take("level") ? 1 : i.take("grad") ? 2 : 0;
  if (!i.take("v4") || step.mode.type.bits != 32 || step.mode.source_type.bits != 32 ||
      i.argument_count() != 2 + level_arguments) {
    throw Unsupported();
  }
  // CUDA C++ gathers only from plain pictures, and has whole coordinates only for linear memory.
  if ((i.name() == "tld4" && !i.has("2d")) || (!step.mode.source_type.is_float() && !i.has("1d"))) {
    throw Unsupported();
  }
  set_coordinates(step, i, i.argument(1), step.mode.source_type);
  add_with_results(i, step);
}

void decode_surface(Instruction& i) {
  const bool loads = i.name() == "suld";
  i.take_one({"b"});
  take_ordering(i);
  Step step = {.run = {run_surface}, .count = i.take_vector_size()};
  step.mode = {.type = i.take_type(), .variant = i.take_one({"trap", "clamp", "zero"})};
  set_coordinates(step, i, i.argument(loads), b32_type);
  if (loads) return add_with_results(i, step);
  const std::span<const Argument> sources = i.elements(1, step.count);
  for (u32 k = 0; k < step.count; ++k)
    step.in[first_surface_value + k] = i.read(sources[k], step.mode.type);
  i.add_guarded(step);
}

}  // namespace

void add_textures(Decoders& decoders) {
  decoders.any_type["tex"] = decoders.any_type["tld4"] = decode_texture;
  decoders.any_type["suld"] = decoders.any_type["sust"] = decode_surface;
}

}  // namespace overlab::ptx
