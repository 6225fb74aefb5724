#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace overlab::ptx {

// PTX's own names for its types.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using f32 = float;
using f64 = double;

struct Type {
  enum Kind : u8 { untyped, unsigned_integer, signed_integer, floating, bfloat, predicate };

  Kind kind = untyped;
  /// Of one value; a pair holds two in twice as many.
  u8 bits = 32;
  bool pair = false;

  u32 bytes() const { return pair ? bits / 4 : bits / 8; }
  bool wide() const { return bytes() == 8; }
  bool is_signed() const { return kind == signed_integer; }
  bool is_float() const { return kind == floating || kind == bfloat; }
  bool is_half() const { return is_float() && bits == 16; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type b32_type = {Type::untyped, 32};
inline constexpr Type b64_type = {Type::untyped, 64};
inline constexpr Type s32_type = {Type::signed_integer, 32};
inline constexpr Type f32_type = {Type::floating, 32};
inline constexpr Type f64_type = {Type::floating, 64};
inline constexpr Type pred_type = {Type::predicate, 32};

/// From a name without its dot, such as "f16x2".
std::optional<Type> type_named(std::string_view name);

/// The bits that a literal, such as "0x10", "1.5" or "0f3F800000", has in the type. Throws
/// InputError.
u64 literal_bits(std::string_view literal, bool minus, Type type);

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr s64 sign_extend(u64 value, u32 bits) {
  return static_cast<s64>(value << (64 - bits)) >> (64 - bits);
}
/// The low bits of `value` that an integer type has, extended as its sign says.
inline u64 extend(u64 value, Type type) {
  return type.is_signed() ? sign_extend(value, type.bits) : value & low_bits(type.bits);
}
constexpr u64 round_up(u64 value, u64 multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline f32 as_f32(u64 bits) { return std::bit_cast<f32>(static_cast<u32>(bits)); }
inline f64 as_f64(u64 bits) { return std::bit_cast<f64>(bits); }
inline u32 bits_of(f32 value) { return std::bit_cast<u32>(value); }
inline u64 bits_of(f64 value) { return std::bit_cast<u64>(value); }

}  // namespace overlab::ptx
