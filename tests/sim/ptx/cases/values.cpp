#include <cmath>
#include <random>

#include "sim/ptx/cases/form.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx::test {
namespace {

constexpr std::size_t edge_count = 40;

u64 integer_edge(std::size_t index, u32 bits) {
  // Each power of two gives itself, one less, and the negatives of both.
  const std::array<u32, edge_count / 4> powers = {0,       1, 5, 7, 8, 15, 16, 24, bits / 2 - 1,
                                                  bits - 1};
  const u64 value = (u64{1} << powers[index / 4]) - index % 2;
  return index % 4 < 2 ? value : -value;
}

u64 float_edge(std::size_t index, Type type) {
  const u64 infinity = from_double(INFINITY, type);
  const u64 least_normal = infinity & -infinity;
  const u64 one = from_double(1, type);
  const std::array<u64, edge_count / 2> magnitudes = {0,
                                                      1,
                                                      least_normal - 1,
                                                      least_normal,
                                                      one - 1,
                                                      one,
                                                      one + 1,
                                                      infinity - 1,
                                                      infinity,
                                                      infinity + 1,
                                                      infinity + least_normal / 2,
                                                      from_double(0.5, type),
                                                      from_double(1.5, type),
                                                      from_double(2.5, type),
                                                      from_double(255.5, type),
                                                      from_double(65520, type),
                                                      from_double(0x1p-25, type),
                                                      from_double(0x1p31, type),
                                                      from_double(0x1p32, type),
                                                      from_double(0x1p63, type)};
  return magnitudes[index / 2] | u64{index % 2} << (type.bits - 1);
}

u64 random_value(std::mt19937_64& random, Type type) {
  const u64 bits = random();
  const u64 choice = random();
  if (choice % 4 == 0) return bits;
  if (!type.is_float()) return static_cast<s64>(bits) >> choice / 4 % 64;
  // Floats of like size, and with few digits, cancel and tie.
  const s64 digits = static_cast<s64>(bits) >> (choice % 4 == 1 ? 52 : 11);
  const int exponent = static_cast<int>(choice / 4 % 24) - (choice % 4 == 1 ? 20 : 64);
  return from_double(std::ldexp(digits, exponent), type);
}

/// Keeps a sign and two bits of fraction from each float. A tf32 also keeps the bits that it
/// ignores.
u64 coarse_value(u64 bits, std::string_view type) {
  if (type == "f16") return (bits & 0x8300830083008300) | 0x3C003C003C003C00;
  if (type == "bf16") return (bits & 0x8060806080608060) | 0x3F803F803F803F80;
  return (bits & (type == "tf32" ? 0x80601FFF80601FFF : 0x8060000080600000)) | 0x3F8000003F800000;
}

}  // namespace

std::vector<u64> source_values(const std::string& kind, std::size_t position, std::size_t count) {
  std::mt19937_64 random(position);
  const std::optional<Type> type = type_named(kind);
  const auto between = [&](f64 least, f64 most) {
    const f64 fraction = (random() >> 11) * 0x1p-53;
    return bits_of(static_cast<f32>(least + (most - least) * fraction));
  };
  const auto one_value = [&](std::size_t i) -> u64 {
    if (i >= edge_count * edge_count) return random_value(random, *type);
    const std::size_t edge = (position == 0   ? i
                              : position == 1 ? i / edge_count
                                              : random()) %
                             edge_count;
    return type->is_float() ? float_edge(edge, *type) : integer_edge(edge, type->bits);
  };

  std::vector<u64> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (kind == "random") {
      values[i] = random();
    } else if (kind.starts_with("coarse_")) {
      values[i] = coarse_value(random(), kind.substr(kind.find('_') + 1));
    } else if (kind == "small") {
      values[i] = random() % 72;
    } else if (kind == "index") {
      values[i] = random() % 24 - 4;
    } else if (kind == "unit") {
      values[i] = between(-1.25, 2.25);
    } else if (kind == "position") {
      values[i] = between(-3, 19);
    } else if (kind == "pred") {
      values[i] = random() % 2;
    } else if (type.value().pair) {
      values[i] = one_value(i) & 0xFFFF;
      values[i] |= one_value(count - 1 - i) << 16;
    } else {
      values[i] = one_value(i);
    }
  }
  return values;
}

}  // namespace overlab::ptx::test
