#include <algorithm>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

void decode_logic(Instruction& i) {
  const Type type = i.take_type();
  const bool wide = type.wide();
  const Operation operation =
      i.name() == "and"  ? by_width<u32, u64>(wide, [](auto a, auto b) { return a & b; })
      : i.name() == "or" ? by_width<u32, u64>(wide, [](auto a, auto b) { return a | b; })
                         : by_width<u32, u64>(wide, [](auto a, auto b) { return a ^ b; });
  const Role role = type == pred_type ? Role::logic : Role::pure;
  i.write(i.code.apply(operation, i.read(1, type), i.read(2, type), {}, role));
}

void decode_not(Instruction& i) { i.write(i.code.invert(i.read(1, i.take_type()))); }

/// Unlike in C++, a shift by the width or more is defined.
void decode_shift(Instruction& i) {
  const Type type = i.take_type();
  const bool left = i.name() == "shl";
  Operation operation;
  if (left) {
    operation = by_width<u32, u64>(type.wide(), [](auto a, auto n) {
      return (a << n % (8 * sizeof a)) & -decltype(a){n < 8 * sizeof a};
    });
  } else if (type.is_signed()) {
    operation = type.wide() ? lanewise([](s64 a, u64 n) { return a >> std::min<u64>(n, 63); })
                            : lanewise([](s32 a, u32 n) { return a >> std::min<u32>(n, 31); });
  } else {
    operation = by_width<u32, u64>(type.wide(), [](auto a, auto n) {
      return (a >> n % (8 * sizeof a)) & -decltype(a){n < 8 * sizeof a};
    });
  }
  const bool literal_count = i.argument(2).kind == Argument::number && !i.argument(2).negated;
  const Value count = i.read(2, literal_count && type.wide() ? b64_type : b32_type);
  i.write(i.code.apply(operation, left ? i.read(1, type) : i.read_extended(1, type), count));
}

void decode_funnel_shift(Instruction& i) {
  const bool left = i.take_one({"r", "l"}) != 0;
  const bool clamp = i.take_one({"wrap", "clamp"}) != 0;
  const Type type = i.take_type();
  const Value count = i.code.apply(clamp ? lanewise([](u32 n) { return std::min(n, 32U); })
                                         : lanewise([](u32 n) { return n % 32; }),
                                   i.read(3, type));
  const Operation operation =
      left ? lanewise([](u32 a, u32 b, u32 n) -> u32 { return (u64{b} << 32 | a) << n % 64 >> 32; })
           : lanewise([](u32 a, u32 b, u32 n) -> u32 { return (u64{b} << 32 | a) >> n % 64; });
  i.write(i.code.apply(operation, i.read(1, type), i.read(2, type), count));
}

u64 logical_not(const Inputs& in, const Mode& mode) { return extend(in.a, mode.type) == 0; }
u64 count_ones(const Inputs& in, const Mode&) { return std::popcount(in.a); }
u64 leading_zeros(const Inputs& in, const Mode& mode) {
  return mode.type.bits - std::bit_width(in.a);
}

u64 find_top_bit(const Inputs& in, const Mode& mode) {
  const u64 value = extend(in.a, mode.type);
  const bool negative = mode.type.is_signed() && static_cast<s64>(value) < 0;
  const u32 width = std::bit_width(negative ? ~value : value);
  if (width == 0) return ~u32{0};
  return mode.variant != 0 ? mode.type.bits - width : width - 1;
}

u64 reverse_bits(const Inputs& in, const Mode& mode) {
  u64 bits = __builtin_bswap64(in.a);
  bits = (bits & 0x0F0F0F0F0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0F);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
  return bits >> (64 - mode.type.bits);
}

u64 extract_field(const Inputs& in, const Mode& mode) {
  const u32 bits = mode.type.bits;
  const u32 start = in.b & 0xFF;
  const u32 length = in.c & 0xFF;
  if (length == 0) return 0;
  const u32 end = std::min(start + length, bits);
  const bool negative = mode.type.is_signed() && (in.a >> (end - 1) & 1) != 0;
  const u64 kept = start < bits ? low_bits(end - start) : 0;
  return (in.a >> start % 64 & kept) | (negative ? ~kept : 0);
}

u64 insert_field(const Inputs& in, const Mode&) {
  const u32 start = in.c & 0xFF;
  if (start >= 64) return in.b;
  const u64 field = low_bits(in.d & 0xFF) << start;
  return (in.a << start & field) | (in.b & ~field);
}

/// `variant` is 1 for `.clamp` and 0 for `.wrap`.
u32 bit_count(u64 operand, const Mode& mode) {
  return mode.variant != 0 ? std::min<u64>(operand, 32) : operand % 32;
}

u64 make_mask(const Inputs& in, const Mode& mode) {
  return low_bits(bit_count(in.b, mode)) << bit_count(in.a, mode);
}

u64 extend_field(const Inputs& in, const Mode& mode) {
  const u32 bits = bit_count(in.b, mode);
  return bits == 0 ? 0 : extend(in.a, {mode.type.kind, static_cast<u8>(bits)});
}

u64 look_up_logic(const Inputs& in, const Mode&) {
  u64 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    if ((in.d >> row & 1) == 0) continue;
    result |= (row & 4 ? in.a : ~in.a) & (row & 2 ? in.b : ~in.b) & (row & 1 ? in.c : ~in.c);
  }
  return result;
}

u64 permute_bytes(const Inputs& in, const Mode& mode) {
  // What each mode, after the default, makes of the selectors 0 to 3.
  static constexpr u16 selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const u64 control = mode.variant == 0 ? in.c : selectors[mode.variant - 1][in.c % 4];
  const u64 bytes = in.b << 32 | in.a;
  u64 result = 0;
  for (u32 k = 0; k < 4; ++k) {
    const u64 selector = control >> 4 * k;
    const u8 byte = bytes >> selector % 8 * 8;
    result |= u64{(selector & 8) != 0 ? static_cast<u8>(-(byte >> 7)) : byte} << 8 * k;
  }
  return result;
}

u64 find_nth_set(const Inputs& in, const Mode&) {
  const s64 offset = sign_extend(in.c, 32);
  if (offset == 0) return in.b < 32 && (in.a >> in.b & 1) != 0 ? in.b : ~u32{0};
  s64 left = std::abs(offset);
  for (u64 bit = in.b; bit<32; bit += offset> 0 ? 1 : -1) {
    if ((in.a >> bit & 1) != 0 && --left == 0) return bit;
  }
  return ~u32{0};
}

/// For an instruction whose first `typed` sources have its type, and whose others have 32 bits.
void decode_with(Instruction& i, LaneFunction function, u32 typed, u8 variant = 0,
                 bool typed_result = true) {
  const Type type = i.take_type();
  std::array<Value, 4> in;
  for (u32 k = 0; k < in.size() && k + 1 < i.argument_count(); ++k) {
    in[k] = i.read(k + 1, k < typed ? type : b32_type);
  }
  i.write(i.code.each_lane(function, {.type = type, .variant = variant},
                           typed_result && type.wide(), in[0], in[1], in[2], in[3]));
}

}  // namespace

void add_bits(Decoders& decoders) {
  auto& table = decoders.any_type;
  table["and"] = table["or"] = table["xor"] = decode_logic;
  table["not"] = decode_not;
  table["shl"] = table["shr"] = decode_shift;
  table["shf"] = decode_funnel_shift;
  table["cnot"] = [](Instruction& i) { decode_with(i, logical_not, 1); };
  table["popc"] = [](Instruction& i) { decode_with(i, count_ones, 1, 0, false); };
  table["clz"] = [](Instruction& i) { decode_with(i, leading_zeros, 1, 0, false); };
  table["bfind"] = [](Instruction& i) {
    decode_with(i, find_top_bit, 1, i.take("shiftamt"), false);
  };
  table["brev"] = [](Instruction& i) { decode_with(i, reverse_bits, 1); };
  table["bfe"] = [](Instruction& i) { decode_with(i, extract_field, 1); };
  table["bfi"] = [](Instruction& i) { decode_with(i, insert_field, 2); };
  table["fns"] = [](Instruction& i) { decode_with(i, find_nth_set, 0); };
  table["lop3"] = [](Instruction& i) { decode_with(i, look_up_logic, 0); };
  table["bmsk"] = [](Instruction& i) {
    decode_with(i, make_mask, 0, i.take_one({"wrap", "clamp"}));
  };
  table["szext"] = [](Instruction& i) {
    decode_with(i, extend_field, 0, i.take_one({"wrap", "clamp"}));
  };
  table["prmt"] = [](Instruction& i) {
    const auto mode = i.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    decode_with(i, permute_bytes, 0, mode ? *mode + 1 : 0);
  };
}

}  // namespace overlab::ptx
