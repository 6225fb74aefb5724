#include "sim/ptx/cases/forms.h"

namespace overlab::ptx::test {

std::vector<Forms> integer_forms() {
  return {
      {"<add|sub|mul.lo|mul.hi|min|max|div|rem>.$", "$ = $ $", integers},
      {"<add.sat|sub.sat|min.relu|max.relu>.s32", "s32 = s32 s32"},
      {"<mad.lo|mad.hi|sad>.$", "$ = $ $ $", integers},
      {"mul.wide.$16", "$32 = $16 $16", "s u"},
      {"mul.wide.$32", "$64 = $32 $32", "s u"},
      {"mad.wide.$16", "$32 = $16 $16 $32", "s u"},
      {"mad.wide.$32", "$64 = $32 $32 $64", "s u"},
      {"mul24<.lo|.hi>.$", "$ = $ $", "s32 u32"},
      {"mad24<.lo|.hi>.$", "$ = $ $ $", "s32 u32"},
      {"<mad|mad24>.hi.sat.s32", "s32 = s32 s32 s32"},
      {"<abs|neg>.$", "$ = $", "s16 s32 s64"},
      {"<add|sub>.cc.$ d0, a0, a1; <add|sub>c.cc.$ d1, a1, a2; <add|sub>c.$ d2, 0, 0;",
       "$ $ $ = $ $ $", "s32 u32 s64 u64"},
      {"sub.cc.$ d0, a0, a1; addc.cc.$ d1, a1, a2; subc.$ d2, a0, a2;", "$ $ $ = $ $ $", "u32 u64"},
      {"mad.lo.cc.$ d0, a0, a1, a2; madc.hi.cc.$ d1, a0, a1, a2; addc.$ d2, 0, 0;", "$ $ $ = $ $ $",
       "s32 u32 s64 u64"},
      {"<dp4a|dp2a.lo|dp2a.hi>.<s32|u32>.$", "s32 = s32 s32 s32", "s32 u32"},
      {"vabsdiff<2|4>.$.$.$<|.sat|.add>", "$ = $ $ $", "s32 u32"},
      {"vabsdiff<2|4>.<s32|u32>.$<|.sat|.add>", "b32 = b32 b32 b32", "s32.u32 u32.s32"},
      {"vabsdiff<2|4>.$<|.sat|.add>", "b32 = b32 b32 b32", "s32.u32.u32 u32.s32.s32"},
      {"mad.hi.cc.$ d0, a0, a1, a2; madc.lo.cc.$ d1, a0, a1, a2; madc<.lo|.hi>.$ d2, a1, a2, a0;",
       "$ $ $ = $ $ $", "s32 u32 s64 u64"},
  };
}

std::vector<Forms> bit_forms() {
  return {
      {"<and|or|xor>.$", "$ = $ $", untyped + " pred"},
      {"<not|mov>.$", "$ = $", untyped + " pred"},
      {"cnot.$", "$ = $", untyped},
      {"shl.$", "$ = $ <small|u32>", untyped},
      {"shr.$", "$ = $ <small|u32>", integers + " " + untyped},
      {"shf<.l|.r><.wrap|.clamp>.b32", "b32 = b32 b32 small"},
      {"<popc|clz>.$", "u32 = $", "b32 b64"},
      {"bfind<|.shiftamt>.$", "u32 = $", "s32 u32 s64 u64"},
      {"brev.$", "$ = $", "b32 b64"},
      {"bfe.$", "$ = $ small small", "s32 u32 s64 u64"},
      {"bfi.$", "$ = $ $ small small", "b32 b64"},
      {"bmsk<.wrap|.clamp>.b32", "b32 = small small"},
      {"szext<.wrap|.clamp>.$", "$ = $ small", "s32 u32"},
      {"and.b32 a1, a1, 31; sub.s32 a2, a2, 8; fns.b32 d0, a0, a1, a2;", "b32 = b32 small index"},
      {"lop3.b32 d0, a0, a1, a2, <0x96|0xE8|0x1B|0xCA>;", "b32 = b32 b32 b32"},
      {"prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16>", "b32 = b32 b32 random"},
      {"mov.b64 d0, {a0, a1}; mov.b64 {d1, d2}, a2;", "b64 b32 b32 = b32 b32 b64"},
      {"mov.b32 d0, {a0, a1}; mov.b32 {d1, d2}, a2;", "b32 b16 b16 = b16 b16 b32"},
      {"mov.b64 d0, {a0, a1, a1, a0}; mov.b64 {_, d1, _, d2}, a2;", "b64 b16 b16 = b16 b16 b64"},
      {"mov.u32 d0, %<laneid|lanemask_eq|lanemask_lt|lanemask_le|lanemask_gt|lanemask_ge>;",
       "u32 = u32"},
      {"mov.$", "$ = $", integers + " f32 f64"},
      {"mov.u32 d0, <WARP_SZ|%nwarpid|%dynamic_smem_size>;", "u32 = u32"},
  };
}

std::vector<Forms> float_forms() {
  return {
      {"<add|sub|mul>" + optional_rounding + "<|.ftz><|.sat>.f32", "f32 = f32 f32"},
      {"<add|sub|mul>" + optional_rounding + ".f64", "f64 = f64 f64"},
      {"<fma|mad>" + rounding + ".$", "$ = $ $ $", "f32 f64"},
      {"<fma|mad>" + rounding + "<.ftz|.sat|.ftz.sat>.f32", "f32 = f32 f32 f32"},
      {"div" + rounding + "<|.ftz>.f32", "f32 = f32 f32"},
      {"div" + rounding + ".f64", "f64 = f64 f64"},
      {"<rcp|sqrt>" + rounding + "<|.ftz>.f32", "f32 = f32"},
      {"<rcp|sqrt>" + rounding + ".f64", "f64 = f64"},
      {"<min|max><|.ftz><|.NaN>.f32", "f32 = f32 f32"},
      {"<min|max>.f64", "f64 = f64 f64"},
      {"<abs|neg><|.ftz>.f32", "f32 = f32"},
      {"<abs|neg>.f64", "f64 = f64"},
      {"copysign.$", "$ = $ $", "f32 f64"},
      {"testp.<finite|infinite|number|notanumber|normal|subnormal>.$", "pred = $", "f32 f64"},
      // What ptxas fuses.
      {".reg .$ t; mul.$ t, a0, a1; <add|sub>.$ d0, t, a2;", "$ = $ $ $", "f32 f64"},
      {".reg .$ t; mul.$ t, a0, a1; <add|sub>.$ d0, a2, t;", "$ = $ $ $", "f32 f64"},
      {".reg .$ t, u; mul.$ t, a0, a1; mul.$ u, a1, a2; <add|sub>.$ d0, t, u;", "$ = $ $ $",
       "f32 f64"},
      {".reg .$ t; mul.rn.$ t, a0, a1; add.$ d0, t, a2;", "$ = $ $ $", "f32 f64"},
      {".reg .f32 t; mul.ftz.f32 t, a0, a1; add.ftz.f32 d0, t, a2;", "f32 = f32 f32 f32"},
      {"mul.$ d1, a0, a1; add.$ d0, d1, a2;", "$ $ = $ $ $", "f32 f64"},
      {".reg .$ t; mul.$ t, a0, a1; add.$ d0, t, a2; sub.$ d1, t, a2;", "$ $ = $ $ $", "f32 f64"},

      {"div<.approx|.full><|.ftz>.f32", "f32 = f32 f32", "-", 3e-7, 3e-45},
      {"<rcp|sqrt|rsqrt|ex2>.approx<|.ftz>.f32", "f32 = f32", "-", 3e-7, 3e-45},
      {"lg2.approx<|.ftz>.f32", "f32 = f32", "-", 3e-7, 3e-7},
      {"<sin|cos>.approx<|.ftz>.f32", "f32 = position", "-", 0, 4e-6},
      {"tanh.approx.f32", "f32 = f32", "-", 5e-4},
      {"rsqrt.approx.f64", "f64 = f64", "-", 1e-15},
      {"<rcp|rsqrt>.approx.ftz.f64", "f64 = f64", "-", 2e-6},
  };
}

std::vector<Forms> half_forms() {
  return {
      {"<add|sub|mul><|.rn><|.ftz><|.sat>.$", "$ = $ $", "f16 f16x2"},
      {"<add|sub|mul><|.rn>.$", "$ = $ $", "bf16 bf16x2"},
      {"fma.rn<|.ftz><|.sat|.relu>.$", "$ = $ $ $", "f16 f16x2"},
      {"fma.rn<|.relu>.$", "$ = $ $ $", "bf16 bf16x2"},
      {"<neg|abs><|.ftz>.$", "$ = $", "f16 f16x2"},
      {"<neg|abs>.$", "$ = $", "bf16 bf16x2"},
      {"<min|max><|.NaN>.$", "$ = $ $", "f16 f16x2 bf16 bf16x2"},
      {"<min|max>.ftz<|.NaN>.$", "$ = $ $", "f16 f16x2"},
      {".reg .b16 t; mul.$ t, a0, a1; <add|sub>.$ d0, t, a2;", "$ = $ $ $", "f16 bf16"},
      {".reg .b32 t; mul.$ t, a0, a1; sub.$ d0, a2, t;", "$ = $ $ $", "f16x2 bf16x2"},
      {"<ex2|tanh>.approx.$", "$ = $", "f16 f16x2", 2e-3, 1e-7},
      {"<ex2.approx.ftz|tanh.approx>.$", "$ = $", "bf16 bf16x2", 1.6e-2, 2e-38},
  };
}

}  // namespace overlab::ptx::test
