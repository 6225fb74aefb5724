#include "sim/ptx/read/types.h"

#include <charconv>
#include <string>

#include "base/error.h"

namespace overlab::ptx {
namespace {

template <class Number, class... Base>
Number whole_number(std::string_view digits, Base... base) {
  Number value = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value, base...);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    throw InputError("PTX has '" + std::string(digits.substr(0, 40)) + "' where a number belongs");
  }
  return value;
}

/// A floating-point literal is a double unless the type says otherwise.
u64 float_literal(f64 value, Type type) {
  return type.wide() ? bits_of(value) : bits_of(static_cast<f32>(value));
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return pred_type;
  Type type;
  type.pair = name.ends_with("x2");
  if (type.pair) name.remove_suffix(2);
  if (name == "bf16") return Type{Type::bfloat, 16, type.pair};
  if (name.empty()) return std::nullopt;

  const std::size_t kind = std::string_view("busf").find(name.front());
  if (kind == name.npos) return std::nullopt;
  type.kind = static_cast<Type::Kind>(kind);
  name.remove_prefix(1);
  type.bits = name == "8" ? 8 : name == "16" ? 16 : name == "32" ? 32 : name == "64" ? 64 : 0;
  if (type.bits == 0 || (type.is_float() && type.bits == 8)) return std::nullopt;
  if (type.pair && !type.is_half()) return std::nullopt;
  return type;
}

u64 literal_bits(std::string_view literal, bool minus, Type type) {
  const char prefix = literal.size() > 2 && literal[0] == '0' ? literal[1] | 0x20 : '\0';
  if (prefix == 'f') {
    const u32 bits = whole_number<u32>(literal.substr(2), 16) ^ (minus ? 1U << 31 : 0);
    return type == f64_type ? bits_of(f64{as_f32(bits)}) : bits;
  }
  if (prefix == 'd' || (prefix != 'x' && literal.find_first_of(".eE") != literal.npos)) {
    const f64 value = prefix == 'd' ? as_f64(whole_number<u64>(literal.substr(2), 16))
                                    : whole_number<f64>(literal);
    return float_literal(minus ? -value : value, type);
  }

  if (literal.ends_with('U')) literal.remove_suffix(1);
  u64 value = prefix == 'x'   ? whole_number<u64>(literal.substr(2), 16)
              : prefix == 'b' ? whole_number<u64>(literal.substr(2), 2)
                              : whole_number<u64>(literal, literal.starts_with('0') ? 8 : 10);
  if (minus) value = -value;
  if (type == pred_type) return value != 0 ? ~u32{0} : 0;
  if (type == f32_type || type == f64_type) {
    return float_literal(static_cast<f64>(static_cast<s64>(value)), type);
  }
  return value;
}

}  // namespace overlab::ptx
