// Tensor cores: `wmma`, `mma` and `ldmatrix`. They have more operands than a step holds, so steps
// before and after move a fragment's registers to and from rows of the core. Sums are made in
// double precision and rounded once; PTX does not say how a GPU rounds them.
#include <algorithm>
#include <cstring>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx {
namespace {

enum Matrix : u8 { matrix_a, matrix_b, matrix_c, matrix_d };
constexpr u32 fragment_registers = 8;

struct MatrixShape {
  std::string_view name;
  u32 m, n, k;

  u32 rows(Matrix matrix) const { return matrix == matrix_b ? k : m; }
  u32 columns(Matrix matrix) const { return matrix == matrix_a ? k : n; }
  /// `mma` defines which lane holds what, and `wmma` leaves that to us.
  bool is_mma() const { return m == 16 && n == 8; }
};
constexpr MatrixShape matrix_shapes[] = {{"m16n16k16", 16, 16, 16}, {"m32n8k16", 32, 8, 16},
                                         {"m8n32k16", 8, 32, 16},   {"m16n16k8", 16, 16, 8},
                                         {"m16n8k8", 16, 8, 8},     {"m16n8k16", 16, 8, 16},
                                         {"m16n8k32", 16, 8, 32}};

/// A matrix, spread over the lanes' registers. A step's `offset` is the index of its shape.
class Fragment {
 public:
  Fragment(const Step& step, Core& core, Matrix matrix, Type type)
      : core_(core), shape_(matrix_shapes[step.offset]), matrix_(matrix), type_(type) {
    if (core.mask != all_lanes) {
      core.fail({Failure::Kind::unsupported, "a matrix instruction in part of a warp"}, step,
                first_lane(core.mask));
    }
  }

  /// Calls `visit(row, column, lane, bytes)` for each element.
  template <class Visit>
  void for_each(Visit visit) const {
    const u32 columns = shape_.columns(matrix_);
    const u32 per_lane = shape_.rows(matrix_) * columns / warp_size;
    const u32 per_register = 4 / type_.bytes();
    for (u32 lane = 0; lane < warp_size; ++lane) {
      for (u32 i = 0; i < std::min(per_lane, fragment_registers * per_register); ++i) {
        const u32 reg = i / per_register;
        const u32 along = lane % 4 * per_register + i % per_register;
        std::pair<u32, u32> at = {(lane * per_lane + i) / columns, (lane * per_lane + i) % columns};
        if (shape_.is_mma()) {
          at = matrix_ == matrix_a
                   ? std::pair(lane / 4 + reg % 2 * 8, along + reg / 2 * 4 * per_register)
               : matrix_ == matrix_b ? std::pair(along + reg * 4 * per_register, lane / 4)
                                     : std::pair(lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2);
        }
        auto* bytes = reinterpret_cast<std::byte*>(
            &core_.matrices[matrix_ * fragment_registers + reg].lanes[lane]);
        visit(at.first % 32, at.second % 32, lane,
              bytes + std::size_t{i % per_register} * type_.bytes());
      }
    }
  }

  using Values = std::array<std::array<f64, 32>, 32>;
  Values values() const {
    Values all = {};
    for_each([&](u32 row, u32 column, u32, const std::byte* bytes) {
      u64 bits = 0;
      std::memcpy(&bits, bytes, type_.bytes());
      if (matrix_ < matrix_c && type_ == f32_type) bits &= 0xFFFFE000;  // tf32
      all[row][column] =
          type_.is_float() ? to_double(bits, type_) : static_cast<s64>(extend(bits, type_));
    });
    return all;
  }

 private:
  Core& core_;
  const MatrixShape& shape_;
  Matrix matrix_;
  Type type_;
};

void run_matrix_product(const Step& step, Core& core, void*) {
  const Type type = step.mode.type;
  const auto a = Fragment(step, core, matrix_a, step.mode.source_type).values();
  const auto b = Fragment(step, core, matrix_b, step.mode.source_type).values();
  const auto c = Fragment(step, core, matrix_c, type).values();
  Fragment(step, core, matrix_d, type).for_each([&](u32 row, u32 column, u32, std::byte* bytes) {
    f64 sum = c[row][column];
    for (u32 k = 0; k < matrix_shapes[step.offset].k; ++k) sum += a[row][k] * b[k][column];
    const u64 bits = type.is_float() ? from_double(sum, type) : static_cast<s64>(sum);
    std::memcpy(bytes, &bits, type.bytes());
  });
  core.instructions += 1000;
}

/// `in[0]` is a generic address, `in[1]` the stride, and `count` is 1 for columns that are
/// contiguous.
void run_matrix_transfer(const Step& step, Core& core, void*) {
  const auto matrix = static_cast<Matrix>(step.mode.variant);
  const Access access = matrix == matrix_d ? Access::write : Access::read;
  const u32 size = step.mode.type.bytes();
  u64 moved = 0;
  Fragment(step, core, matrix, step.mode.type)
      .for_each([&](u32 row, u32 column, u32 lane, std::byte* held) {
        if (step.count == 1) std::swap(row, column);
        const u64 address =
            core.get(step.in[0], lane) + (row * core.get(step.in[1], lane) + column) * size;
        std::byte* stored = locate_bytes(step, core, lane, address, size, access);
        std::memcpy(access == Access::read ? held : stored, access == Access::read ? stored : held,
                    size);
        moved += space_of(address) == Space::global ? size : 0;
      });
  add_sectors(core, access, moved / sector_bytes);
  core.instructions += 200;
}

/// Lane `8 * q + r` has the address of row `r` of matrix `q`.
void run_ldmatrix(const Step& step, Core& core, void*) {
  const bool transposed = step.mode.variant != 0;
  for (u32 q = 0; q < step.count; ++q) {
    std::array<std::array<u16, 8>, 8> rows;
    for (u32 r = 0; r < 8; ++r) {
      const u64 address = core.get(step.in[0], 8 * q + r);
      std::memcpy(&rows[r], locate_bytes(step, core, 8 * q + r, address, 16, Access::read), 16);
    }
    const auto at = [&](u32 r, u32 c) -> u32 { return transposed ? rows[c][r] : rows[r][c]; };
    for (u32 lane = 0; lane < warp_size; ++lane) {
      core.matrices[q].lanes[lane] = at(lane / 4, lane % 4 * 2) | at(lane / 4, lane % 4 * 2 + 1)
                                                                      << 16;
    }
  }
  core.counters.shared_accesses += step.count;
}

const std::vector<Argument>& fragment_argument(Instruction& i, std::size_t index) {
  const std::vector<Argument>& parts = i.argument(index).parts;
  if (parts.empty() || parts.size() > fragment_registers) throw Unsupported();
  return parts;
}

void give_fragment(Instruction& i, std::size_t index, Matrix matrix) {
  const Handler give = [](const Step& step, Core& core, void*) {
    core.matrices[step.offset] = *core.row<Row>(step.in[0]);
  };
  u64 row = u64{matrix} * fragment_registers;
  for (const Argument& part : fragment_argument(i, index)) {
    i.code.add({.run = {give}, .in = {i.read(part, b32_type)}, .offset = row++});
  }
}

void take_fragment(Instruction& i, Matrix matrix) {
  const Handler take = [](const Step& step, Core& core, void* out) {
    *static_cast<Row*>(out) = core.matrices[step.offset];
  };
  u64 row = u64{matrix} * fragment_registers;
  for (const Argument& part : fragment_argument(i, 0)) {
    const Value value = i.code.new_register(false);
    i.code.add(
        {.run = {take}, .overwrites = true, .role = Role::pure, .out = {value}, .offset = row++});
    i.write(part, value);
  }
}

u64 take_shape(Instruction& i) {
  i.ignore({"sync", "aligned"});
  i.unit = Unit::tensor;
  for (u64 index = 0; index < std::size(matrix_shapes); ++index) {
    if (i.take(matrix_shapes[index].name)) return index;
  }
  throw Unsupported();
}

Type take_element_type(Instruction& i) {
  const Type type = i.take("tf32") ? f32_type : i.take_type();
  if (type.wide() || type.pair) throw Unsupported();
  return type;
}

Value generic_address(Instruction& i, const Argument& argument) {
  Step step = {.space = take_space(i)};
  set_address(step, i, argument);
  const Value address = i.code.sum(step.in[0], i.code.literal(step.offset, step.in[0].wide));
  return i.code.sum(i.code.resize(address, true), i.code.literal(window_of(step.space), true));
}

void decode_matrix_product(Instruction& i) {
  Step step = {.run = {run_matrix_product}, .offset = take_shape(i)};
  i.ignore({"row", "col"});
  // The types are those of D, A, B and C. For halves, `wmma` leaves out A's and B's.
  const bool tf32 = i.take("tf32") && i.take("tf32");
  std::vector<Type> types;
  while (!i.all_taken()) types.push_back(take_element_type(i));
  if (types.size() == 2)
    types.insert(types.begin() + 1, 2, tf32 ? f32_type : Type{Type::floating, 16});
  if (types.size() != 4 || types[0] != types[3] || types[1] != types[2]) throw Unsupported();
  const bool whole = types[0] == s32_type && types[1].bits == 8;
  if (!whole && !(types[0].is_float() && types[1].is_float())) throw Unsupported();
  step.mode = {.type = types[0], .source_type = types[1]};
  for (const Matrix matrix : {matrix_a, matrix_b, matrix_c}) give_fragment(i, 1 + matrix, matrix);
  i.add_guarded(step);
  take_fragment(i, matrix_d);
}

void decode_wmma(Instruction& i) {
  if (i.take_one({"mma", "load", "store"}) == 0) return decode_matrix_product(i);
  const auto matrix = static_cast<Matrix>(i.take_one({"a", "b", "c", "d"}));
  Step step = {.run = {run_matrix_transfer},
               .offset = take_shape(i),
               .count = i.take_one({"row", "col"}),
               .mode = {.type = take_element_type(i), .variant = matrix}};
  i.unit = Unit::memory;
  step.in = {generic_address(i, i.argument(matrix == matrix_d ? 0 : 1)), i.read(2, b32_type)};
  if (matrix == matrix_d) give_fragment(i, 1, matrix);
  i.add_guarded(step);
  if (matrix != matrix_d) take_fragment(i, matrix);
}

void decode_ldmatrix(Instruction& i) {
  i.ignore({"sync", "aligned", "m8n8", "b16"});
  i.unit = Unit::memory;
  i.add_guarded({.run = {run_ldmatrix},
                 .in = {generic_address(i, i.argument(1))},
                 .count = static_cast<u8>(1 << i.take_one({"x1", "x2", "x4"})),
                 .mode = {.variant = i.take("trans")}});
  take_fragment(i, matrix_a);
}

}  // namespace

void add_matrices(Decoders& decoders) {
  decoders.any_type["wmma"] = decode_wmma;
  decoders.any_type["mma"] = decode_matrix_product;
  decoders.any_type["ldmatrix"] = decode_ldmatrix;
}

}  // namespace overlab::ptx
