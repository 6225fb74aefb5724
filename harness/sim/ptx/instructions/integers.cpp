#include <algorithm>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

__extension__ using u128 = unsigned __int128;

enum class Part : u8 { low, high, wide };

Value subtract(Builder& code, Value a, Value b) {
  return code.apply(by_width<u32, u64>(a.wide, [](auto x, auto y) { return x - y; }), a, b);
}

/// `a + b` or `a - b`, with the carry and the saturation that the instruction asks for. A GPU
/// subtracts by adding the complement, so its flag is set when there is no borrow. nvcc relies on
/// that.
void write_sum(Instruction& i, Type type, Value a, Value b, bool minus) {
  Builder& code = i.code;
  const bool carry_in = i.name().ends_with('c');
  const bool carry_out = i.take("cc");
  const Mode mode = {.type = type, .saturate = type == s32_type && i.take("sat")};
  if (!carry_in && !carry_out && !mode.saturate) {
    return i.write(minus ? subtract(code, a, b) : code.sum(a, b));
  }
  if (type.bits < 32 || (mode.saturate && (carry_in || carry_out))) throw Unsupported();
  if (minus) b = code.invert(b);
  const Value carry = carry_in ? code.carry : code.literal(minus);
  const LaneFunction adds = [](const Inputs& in, const Mode& m) -> u64 {
    const u64 exact = extend(in.a, m.type) + extend(in.b, m.type) + in.c;
    return m.saturate ? std::clamp<s64>(exact, INT32_MIN, INT32_MAX) : exact;
  };
  const LaneFunction carries = [](const Inputs& in, const Mode& m) -> u64 {
    return (u128{in.a} + in.b + in.c) >> m.type.bits;
  };
  const Value sum = code.each_lane(adds, mode, type.wide(), a, b, carry);
  if (carry_out) i.assign(code.carry, code.each_lane(carries, mode, false, a, b, carry));
  i.write(sum);
}

void decode_integer_add(Instruction& i) {
  const Type type = i.take_type();
  write_sum(i, type, i.read(1, type), i.read(2, type), i.name().starts_with("sub"));
}

Value product(Instruction& i, Type type, Part part) {
  Builder& code = i.code;
  const Value a = part == Part::low ? i.read(1, type) : i.read_extended(1, type);
  const Value b = part == Part::low ? i.read(2, type) : i.read_extended(2, type);
  if (part == Part::low || (part == Part::wide && type.bits == 16)) {
    return code.apply(by_width<u32, u64>(type.wide(), [](auto x, auto y) { return x * y; }), a, b);
  }
  if (type.bits == 32) {
    const Value whole =
        code.apply(type.is_signed() ? lanewise([](s32 x, s32 y) { return s64{x} * y; })
                                    : lanewise([](u32 x, u32 y) { return u64{x} * y; }),
                   a, b);
    if (part == Part::wide) return whole;
    return code.apply(lanewise([](u64 x) { return static_cast<u32>(x >> 32); }), whole);
  }
  return code.each_lane(
      [](const Inputs& in, const Mode& m) -> u64 {
        const auto widen = [&](u64 x) -> u128 {
          return m.type.is_signed() ? static_cast<u128>(sign_extend(x, m.type.bits)) : x;
        };
        return widen(in.a) * widen(in.b) >> m.type.bits;
      },
      {type}, type.wide(), a, b);
}

Value product_of_24_bits(Instruction& i, Type type, Part part) {
  return i.code.each_lane(
      [](const Inputs& in, const Mode& m) -> u64 {
        return extend(in.a, m.type) * extend(in.b, m.type) >> (m.variant != 0 ? 16 : 0);
      },
      {.type = {type.kind, 24}, .variant = part == Part::high}, false, i.read(1, type),
      i.read(2, type));
}

void decode_integer_multiply(Instruction& i) {
  const auto part = static_cast<Part>(i.take_one({"lo", "hi", "wide"}));
  const Type type = i.take_type();
  if (part == Part::wide && (type.wide() || i.name().ends_with("24"))) throw Unsupported();
  const bool adds = i.name().starts_with("mad");
  if (i.name() == "mad" && part == Part::low && type.bits <= 32 && i.all_taken()) {
    return i.write(i.code.apply(lanewise([](u32 a, u32 b, u32 c) { return a * b + c; }),
                                i.read(1, type), i.read(2, type), i.read(3, type)));
  }
  const Value result =
      i.name().ends_with("24") ? product_of_24_bits(i, type, part) : product(i, type, part);
  if (!adds) return i.write(result);
  const Type sum_type = {type.kind,
                         static_cast<u8>(part == Part::wide ? 2 * type.bits : type.bits)};
  write_sum(i, sum_type, result, i.read(3, sum_type), false);
}

/// A quotient by zero is all ones. A double holds any other of 32 bits exactly, and vectorises.
Value quotient(Builder& code, Type type, Value a, Value b) {
  if (type.wide()) {
    return code.each_lane(
        [](const Inputs& in, const Mode& m) -> u64 {
          if (in.b == 0) return ~u64{0};
          if (!m.type.is_signed()) return in.a / in.b;
          return in.b == ~u64{0} ? -in.a : static_cast<s64>(in.a) / static_cast<s64>(in.b);
        },
        {type}, true, a, b);
  }
  if (!type.is_signed()) {
    return code.apply(lanewise([](u32 x, u32 y) {
                        return static_cast<u32>(static_cast<f64>(x) / std::max(y, 1U)) |
                               truth(y == 0);
                      }),
                      a, b);
  }
  return code.apply(lanewise([](s32 x, s32 y) {
                      const u32 minus_one = truth(y == -1);  // which could overflow
                      const s32 divisor = (y & ~minus_one) | (y == 0 || y == -1);
                      const u32 result = static_cast<s32>(static_cast<f64>(x) / divisor);
                      return ((result ^ minus_one) - minus_one) | truth(y == 0);
                    }),
                    a, b);
}

void decode_integer_divide(Instruction& i) {
  const Type type = i.take_type();
  const Value a = i.read_extended(1, type);
  const Value b = i.read_extended(2, type);
  i.unit = type.wide() ? Unit::divide64 : Unit::divide32;
  const Value result = quotient(i.code, type, a, b);
  if (i.name() == "div") return i.write(result);
  const auto remainder = [](auto x, auto y, auto q) {
    return (x - q * y) | -static_cast<decltype(x)>(y == 0);
  };
  i.write(i.code.apply(by_width<u32, u64>(type.wide(), remainder), a, b, result));
}

Value extreme(Builder& code, Type type, bool most, Value a, Value b) {
  const Operation operation =
      most ? by_integer_type(type, [](auto x, auto y) { return x > y ? x : y; })
           : by_integer_type(type, [](auto x, auto y) { return x < y ? x : y; });
  return code.apply(operation, a, b);
}

void decode_integer_extreme(Instruction& i) {
  const Type type = i.take_type();
  const Value result =
      extreme(i.code, type, i.name() == "max", i.read_extended(1, type), i.read_extended(2, type));
  i.write(i.take("relu") ? extreme(i.code, type, true, result, i.code.literal(0)) : result);
}

void decode_integer_sign(Instruction& i) {
  const Type type = i.take_type();
  const Value a = i.read_extended(1, type);
  const Value negated = subtract(i.code, i.code.literal(0, type.wide()), a);
  i.write(i.name() == "neg" ? negated : extreme(i.code, type, true, a, negated));
}

void decode_sad(Instruction& i) {
  const Type type = i.take_type();
  const Value a = i.read_extended(1, type);
  const Value b = i.read_extended(2, type);
  const Value larger = extreme(i.code, type, true, a, b);
  const Value distance = subtract(i.code, larger, extreme(i.code, type, false, a, b));
  i.write(i.code.sum(distance, i.read(3, type)));
}

void decode_dot_product(Instruction& i) {
  const bool two = i.name() == "dp2a";
  Mode mode = {.variant = two ? i.take_one({"lo", "hi"}) : u8{0}};
  mode.type = {i.take_type().kind, static_cast<u8>(two ? 16 : 8)};
  mode.source_type = {i.take_type().kind, 8};
  i.write(i.code.each_lane(
      [](const Inputs& in, const Mode& m) {
        u64 sum = in.c;
        for (u32 k = 0; k * m.type.bits < 32; ++k) {
          sum += extend(in.a >> k * m.type.bits, m.type) *
                 extend(in.b >> (k + 2 * m.variant) * 8, m.source_type);
        }
        return sum;
      },
      mode, false, i.read(1, b32_type), i.read(2, b32_type), i.read(3, b32_type)));
}

/// What becomes of the differences.
enum class Packing : u8 { wrap, sum, saturate_signed, saturate_unsigned };

u64 packed_difference(const Inputs& in, const Mode& mode) {
  const auto packing = static_cast<Packing>(mode.variant);
  const u64 most = low_bits(mode.type.bits - (packing == Packing::saturate_signed));
  u64 result = packing == Packing::sum ? in.c : 0;
  for (u32 shift = 0; shift < 32; shift += mode.type.bits) {
    const s64 difference =
        extend(in.a >> shift, mode.type) - extend(in.b >> shift, mode.source_type);
    const u64 distance = std::abs(difference);
    if (packing == Packing::sum) {
      result += distance;
    } else {
      result |= (packing == Packing::wrap ? distance & most : std::min(distance, most)) << shift;
    }
  }
  return result;
}

/// The one video instruction that a GPU still has.
void decode_packed_difference(Instruction& i) {
  const u8 bits = i.name().ends_with('4') ? 8 : 16;
  const Packing saturated =
      i.take_type().is_signed() ? Packing::saturate_signed : Packing::saturate_unsigned;
  const Packing packing = i.take("add") ? Packing::sum : i.take("sat") ? saturated : Packing::wrap;
  const Mode mode = {.type = {i.take_type().kind, bits},
                     .source_type = {i.take_type().kind, bits},
                     .variant = static_cast<u8>(packing)};
  i.write(i.code.each_lane(packed_difference, mode, false, i.read(1, b32_type), i.read(2, b32_type),
                           i.read(3, b32_type)));
}

}  // namespace

void add_integers(Decoders& decoders) {
  auto& table = decoders.any_type;
  for (const auto name : {"add", "addc", "sub", "subc"}) table[name] = decode_integer_add;
  for (const auto name : {"mul", "mad", "madc", "mul24", "mad24"}) {
    table[name] = decode_integer_multiply;
  }
  table["div"] = table["rem"] = decode_integer_divide;
  table["min"] = table["max"] = decode_integer_extreme;
  table["abs"] = table["neg"] = decode_integer_sign;
  table["vabsdiff2"] = table["vabsdiff4"] = decode_packed_difference;
  table["sad"] = decode_sad;
  table["dp2a"] = table["dp4a"] = decode_dot_product;
}

}  // namespace overlab::ptx
