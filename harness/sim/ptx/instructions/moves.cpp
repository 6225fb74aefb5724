#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

/// The type of each of the values in braces that together make one of `whole`.
Type part_type(Type whole, const Argument& list) {
  const std::size_t count = list.parts.size();
  if ((count != 1 && count != 2 && count != 4) || whole.bytes() < count) throw Unsupported();
  return {Type::untyped, static_cast<u8>(8 * whole.bytes() / count)};
}

void decode_pack(Instruction& i, Type type) {
  const std::vector<Argument>& parts = i.argument(1).parts;
  const Type part = part_type(type, i.argument(1));
  const Operation append =
      type.wide()
          ? lanewise([](u64 all, u32 next, u64 shift) { return all | u64{next} << shift % 64; })
          : lanewise([](u32 all, u32 next, u32 shift) { return all | next << shift % 32; });
  Value all = i.code.extend(i.read(parts[0], part), part);
  for (std::size_t k = 1; k < parts.size(); ++k) {
    const Value next = i.code.extend(i.read(parts[k], part), part);
    all = i.code.apply(append, all, next, i.code.literal(k * part.bits, type.wide()));
  }
  i.write(all);
}

void decode_unpack(Instruction& i, Type type) {
  const std::vector<Argument>& parts = i.argument(0).parts;
  const Type part = part_type(type, i.argument(0));
  const Operation extract =
      type.wide() ? lanewise([](u64 all, u64 shift) { return static_cast<u32>(all >> shift % 64); })
                  : lanewise([](u32 all, u32 shift) { return all >> shift % 32; });
  const Value all = i.read(1, type);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Value shift = i.code.literal(k * part.bits, type.wide());
    i.write(parts[k], parts.size() == 1 ? all : i.code.apply(extract, all, shift));
  }
}

void decode_mov(Instruction& i) {
  const Type type = i.take_type();
  i.unit = Unit::none;
  if (i.argument(0).kind == Argument::list) return decode_unpack(i, type);
  if (i.argument(1).kind == Argument::list) return decode_pack(i, type);
  i.write(i.read(1, type));
}

void decode_cvta(Instruction& i) {
  const bool to_space = i.take("to");
  const u64 window = window_of(take_space(i));
  const Value address = i.read(1, i.take_type());
  i.unit = Unit::none;
  if (window == 0 || !address.wide) return i.write(address);
  i.write(i.code.sum(address, i.code.literal(to_space ? -window : window, true)));
}

void decode_isspacep(Instruction& i) {
  const Space space = take_space(i);
  // Constant memory is global memory here, and nothing tells them apart.
  if (space == Space::constant || space == Space::generic) throw Unsupported();
  const LaneFunction lies_in = [](const Inputs& in, const Mode& mode) -> u64 {
    return truth(space_of(in.a) == static_cast<Space>(mode.variant));
  };
  i.write(
      i.code.each_lane(lies_in, {.variant = static_cast<u8>(space)}, false, i.read(1, b64_type)));
}

}  // namespace

void add_moves(Decoders& decoders) {
  decoders.any_type["mov"] = decode_mov;
  decoders.any_type["cvta"] = decode_cvta;
  decoders.any_type["isspacep"] = decode_isspacep;
}

}  // namespace overlab::ptx
