// Tensor cores. PTX does not say how their sums are rounded, so the inputs keep every sum exact.
#include <fmt/core.h>

#include "base/text.h"
#include "sim/ptx/cases/form.h"

namespace overlab::ptx::test {
namespace {

struct Product {
  u32 m, n, k;
  std::string factor;
  std::string sum;

  std::string shape() const { return fmt::format("m{}n{}k{}", m, n, k); }
  std::string types() const { return fmt::format("{0}.{1}.{1}.{0}", sum, factor); }
};

u32 registers_for(u32 elements, const std::string& type) {
  const u32 bytes = type == "tf32" ? 4 : type_named(type).value().bytes();
  return elements * bytes / 128;
}

std::string source_of(const std::string& type) {
  return contains(type, "f") ? "coarse_" + type : "random";
}

/// As in `{a2, a3}`.
std::string register_list(const std::string& prefix, u32 first, u32 count) {
  std::vector<std::string> names;
  for (u32 i = first; i < first + count; ++i) names.push_back(prefix + std::to_string(i));
  return "{" + join(names, ", ") + "}";
}

std::string repeated(const std::string& kind, u32 count) {
  return " " + join(std::vector<std::string>(count, kind), " ");
}

Case named(const std::string& name, const Forms& forms) {
  Case made = cases_of(forms).at(0);
  made.name = name;
  return made;
}

Case mma_case(const Product& product) {
  const u32 a = registers_for(product.m * product.k, product.factor);
  const u32 b = registers_for(product.k * product.n, product.factor);
  const u32 c = registers_for(product.m * product.n, product.sum);
  const std::string opcode = "mma.sync.aligned." + product.shape() + ".row.col." + product.types();
  return named(opcode, {fmt::format("{} {}, {}, {}, {};", opcode, register_list("d", 0, c),
                                    register_list("a", 0, a), register_list("a", a, b),
                                    register_list("a", a + b, c)),
                        repeated("b32", c) + " =" + repeated(source_of(product.factor), a + b) +
                            repeated(source_of(product.sum), c)});
}

/// Loads three tiles from the sources, and stores the result. A result fills the bytes that two
/// warps have to themselves, so every other warp rests.
Case wmma_case(const Product& product, const std::string& left, const std::string& right) {
  const bool halves = product.factor == "f16";
  const auto factor = [&](const std::string& prefix, u32 elements) {
    return register_list(prefix, 0, halves ? 8 : registers_for(elements, product.factor));
  };
  const std::string opcode =
      fmt::format("wmma.mma.sync.aligned.{}.{}.{}.{}", left, right, product.shape(),
                  halves ? product.sum + "." + product.sum : product.types());
  const std::string text = fmt::format(
      R"(.reg .b32 x0, x1, x2, x3, x4, x5, x6, x7, y0, y1, y2, y3, y4, y5, y6, y7;
      .reg .b32 z0, z1, z2, z3, z4, z5, z6, z7; .reg .pred rests;
      mov.b32 d0, 0; and.b32 word, thread, 32; setp.ne.b32 rests, word, 0; @rests bra done;
      ld.param.u64 from, [input]; mad.wide.u32 from, block, 256, from;
      mov.u32 word, %laneid; mad.wide.s32 in_global, word, -16, in_global;
      wmma.load.a.sync.aligned.{left}.{shape}.global.{factor} {a}, [from], 32;
      wmma.load.b.sync.aligned.{right}.{shape}.{factor} {b}, [from+8192], 32;
      wmma.load.c.sync.aligned.{right}.{shape}.global.{sum} {c}, [from+24576], 32;
      {opcode} {c}, {a}, {b}, {c};
      wmma.store.d.sync.aligned.{left}.{shape}.global.{sum} [in_global], {c}, {stride};
      done:)",
      fmt::arg("left", left), fmt::arg("right", right), fmt::arg("shape", product.shape()),
      fmt::arg("factor", product.factor), fmt::arg("sum", product.sum), fmt::arg("opcode", opcode),
      fmt::arg("a", factor("x", product.m * product.k)),
      fmt::arg("b", factor("y", product.k * product.n)),
      fmt::arg("c", register_list("z", 0, registers_for(product.m * product.n, product.sum))),
      fmt::arg("stride", left == "row" ? product.n : product.m));
  return named(opcode, {text, "b32 = " + source_of(product.factor) + " " + source_of(product.sum)});
}

std::vector<Case> ldmatrix_cases(u32 count) {
  return cases_of(
      {fmt::format("st.shared.v2.b64 [in_shared], {{a0, a1}}; bar.sync 0; "
                   "ldmatrix.sync.aligned.m8n8.x{}<|.trans>.shared.b16 {}, [in_shared];",
                   count, register_list("d", 0, count)),
       repeated("b32", count) + " = b64 b64"});
}

}  // namespace

std::vector<Case> matrix_cases() {
  std::vector<Case> all = {mma_case({16, 8, 8, "tf32", "f32"})};
  std::vector<Product> tiles = {{16, 16, 8, "tf32", "f32"}};
  const std::pair<std::string, std::string> types[] = {
      {"f16", "f16"}, {"f16", "f32"}, {"bf16", "f32"}, {"s8", "s32"}, {"u8", "s32"}};
  for (const auto& [factor, sum] : types) {
    all.push_back(mma_case({16, 8, 16, factor, sum}));
    all.push_back(mma_case({16, 8, sum == "s32" ? 32U : 8U, factor, sum}));
    for (const u32 m : {8, 16, 32}) tiles.push_back({m, 256 / m, 16, factor, sum});
  }
  for (const Product& product : tiles) {
    for (const std::string left : {"row", "col"}) {
      for (const std::string right : {"row", "col"}) all.push_back(wmma_case(product, left, right));
    }
  }
  for (const u32 count : {1, 2, 4}) {
    for (Case& one : ldmatrix_cases(count)) all.push_back(std::move(one));
  }
  return all;
}

}  // namespace overlab::ptx::test
