// Every form of instruction that the engine computes, apart from those that `kernels/` and
// textures.cpp cover. After a change here, record again: docs/kernels.md says how.
#include "sim/ptx/cases/form.h"

namespace overlab::ptx::test {
namespace {

const std::string integers = "s16 u16 s32 u32 s64 u64";
const std::string untyped = "b16 b32 b64";
const std::string rounding = "<.rn|.rz|.rm|.rp>";
const std::string to_whole = "<.rni|.rzi|.rmi|.rpi>";
const std::string any_integer = "<s8|u8|s16|u16|s32|u32|s64|u64>";
const std::string float_relation = "<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>";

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
  };
}

std::vector<Forms> float_forms() {
  const std::string optional_rounding = "<|.rn|.rz|.rm|.rp>";
  return {
      {"<add|sub|mul>" + optional_rounding + "<|.ftz><|.sat>.f32", "f32 = f32 f32"},
      {"<add|sub|mul>" + optional_rounding + ".f64", "f64 = f64 f64"},
      {"<fma|mad>" + rounding + ".$", "$ = $ $ $", "f32 f64"},
      {"fma" + rounding + "<.ftz|.sat|.ftz.sat>.f32", "f32 = f32 f32 f32"},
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
      {"<add|sub|mul>.rn.$", "$ = $ $", "bf16 bf16x2"},
      {"fma.rn<|.ftz><|.sat|.relu>.$", "$ = $ $ $", "f16 f16x2"},
      {"fma.rn<|.relu>.$", "$ = $ $ $", "bf16 bf16x2"},
      {"<neg|abs><|.ftz>.$", "$ = $", "f16 f16x2"},
      {"<neg|abs>.$", "$ = $", "bf16 bf16x2"},
      {"<min|max><|.NaN>.$", "$ = $ $", "f16 f16x2 bf16 bf16x2"},
      {".reg .b16 t; mul.$ t, a0, a1; <add|sub>.$ d0, t, a2;", "$ = $ $ $", "f16 bf16"},
      {".reg .b32 t; mul.$ t, a0, a1; sub.$ d0, a2, t;", "$ = $ $ $", "f16x2 bf16x2"},
      {"<ex2|tanh>.approx.$", "$ = $", "f16 f16x2", 2e-3, 1e-7},
      {"<ex2.approx.ftz|tanh.approx>.$", "$ = $", "bf16 bf16x2", 1.6e-2, 2e-38},
  };
}

std::vector<Forms> conversion_forms() {
  return {
      {"cvt." + any_integer + ".$", any_integer + " = $", "s8 u8 " + integers},
      {"cvt.sat.<s8|u8|s16|u16>.$", "b32 = $", "s32 u32 s64 u64"},
      {"cvt.sat.<s32|u32>.$", "b32 = $", "s64 u64"},
      {"cvt.sat.u32.s32 d0, a0; cvt.sat.s32.u32 d1, a0; cvt.sat.u64.s32 d2, a0;",
       "b32 b32 b64 = s32"},
      {"cvt.<s8|u8|s16|u16|s32|u32>.u64", "b64 = u64"},
      {"cvt" + rounding + ".$." + any_integer, "$ = " + any_integer, "f16 f32 f64"},
      {"cvt" + rounding + ".bf16.$", "bf16 = $", integers},
      {"cvt" + to_whole + "." + any_integer + ".$", any_integer + " = $", "f16 f32 f64"},
      {"cvt" + to_whole + ".$.bf16", "$ = bf16", integers},
      {"cvt" + to_whole + ".ftz.s32.f32", "s32 = f32"},
      {"cvt" + to_whole + ".$.$", "$ = $", "f16 bf16 f32 f64"},
      {"cvt<.ftz|.sat|.ftz.sat|.rmi.ftz|.rpi.sat>.f32.f32", "f32 = f32"},
      {"cvt<|.ftz|.sat>.f64.f32", "f64 = f32"},
      {"cvt.<f32|f64>.$", "<f32|f64> = $", "f16 bf16", 0, 0, true},
      {"cvt" + rounding + "<|.ftz|.sat>.f32.f64", "f32 = f64", "-", 0, 0, true},
      {"cvt" + rounding + ".$.f32", "$ = f32", "f16 bf16"},
      {"cvt" + rounding + ".$.f64", "$ = f64", "f16 bf16", 0, 0, true},
      {"cvt<.rn|.rz>.relu.$.f32", "$ = f32", "f16 bf16"},
      {"cvt<.rn|.rz><|.relu>.$.f32", "$ = f32 f32", "f16x2 bf16x2"},
      {"cvt.rna.tf32.f32", "f32 = f32", "-", 0, 0, true},
  };
}

std::vector<Forms> comparison_forms() {
  return {
      {"setp.<eq|ne|lt|le|gt|ge>.$", "pred = $ $", integers},
      {"setp.<lo|ls|hi|hs>.$", "pred = $ $", "u16 u32 u64"},
      {"setp.<eq|ne>.$", "pred = $ $", untyped},
      {"setp." + float_relation + ".$", "pred = $ $", "f16 bf16 f32 f64"},
      {"setp.<eq|lt|geu>.ftz.$", "pred = $ $", "f16 f32"},
      {"setp.<eq|ltu>.$ d0|d1, a0, a1;", "pred pred = $ $", "f16x2 bf16x2"},
      {"setp.lt.<and|or|xor>.$ d0|d1, a0, a1, <|!>a2;", "pred pred = $ $ pred", "s32 f32"},
      {"set.<eq|lt>.<u32|s32|f32>.$", "b32 = $ $", "s16 u32 s64 f32 f64"},
      {"set.gt.<and|or|xor>.f32.f32", "f32 = f32 f32 pred"},
      {"set.<eq|leu>.$.$", "$ = $ $", "f16 f16x2 bf16x2"},
      {"set.<eq|leu>.u32.$", "u32 = $ $", "f16 f16x2 bf16 bf16x2"},
      {"selp.$", "$ = $ $ pred", untyped + " f32 f64"},
      {"slct.$.<s32|f32>", "$ = $ $ <s32|f32>", untyped},
      {"slct.ftz.b32.f32", "b32 = b32 b32 f32"},
      {"mov.b32 d0, a0; @<|!>a2 add.s32 d0, a0, a1;", "s32 = s32 s32 pred"},
  };
}

std::vector<Forms> memory_forms() {
  const std::string space = "<global|shared|local>";
  const std::string place = " [in_" + space + "]";
  // An atomic between a store of the old value and a load of the new one.
  const auto around = [](const std::string& statement, const std::string& size) {
    const std::string where = "<global|shared>.b" + size;
    return "st." + where + " [in_<global|shared>], a0; " + statement + " ld." + where +
           " d1, [in_<global|shared>];";
  };
  const auto atomic = [&](const std::string& operation, const std::string& size) {
    return around("atom.<global|shared>." + operation + " d0, [in_<global|shared>], a1;", size);
  };
  const auto reduction = [&](const std::string& operation, const std::string& size) {
    return around(
        "red.<global|shared>." + operation + " [in_<global|shared>], a1; mov.b" + size + " d0, 0;",
        size);
  };
  return {
      {"st." + space + ".b64" + place + ", a0; ld." + space + ".$ d0," + place + ";", "b64 = b64",
       "s8 u8 s16 u16 s32 u32 u64"},
      {"st." + space + ".b64" + place + ", 0; st." + space + ".$" + place + ", a0; ld." + space +
           ".b64 d0," + place + ";",
       "b64 = b64", "u8 u16 u32"},
      {"st." + space + ".v4.$" + place + ", {a0, a1, a2, a0}; ld." + space +
           ".v4.$ {d2, d0, d1, d3}," + place + ";",
       "$ $ $ $ = $ $ $", "s8 u16 b32"},
      {"st." + space + ".v2.$" + place + ", {a0, a1}; ld." + space + ".v2.$ {d1, d0}," + place +
           ";",
       "$ $ = $ $", "u8 b32 b64"},
      {"cvta." + space + ".u64 offset, in_" + space + "; st.b32 [offset+4], a0; ld." + space +
           ".b32 d0, [in_" + space +
           "+4]; isspacep.shared d1, offset; isspacep.local d2, offset; isspacep.global d3, "
           "offset;",
       "b32 pred pred pred = b32"},
      {atomic("<add|min|max>.$", "32"), "$ $ = $ $", "s32 u32"},
      {atomic("<inc.u32|dec.u32|and.b32|or.b32|xor.b32|exch.b32>", "32"), "u32 u32 = u32 u32"},
      {atomic("<add.u64|min.u64|max.u64|min.s64|max.s64|and.b64|or.b64|xor.b64|exch.b64>", "64"),
       "u64 u64 = u64 u64"},
      {atomic("add.f32", "32"), "f32 f32 = f32 f32"},
      {atomic("add.f64", "64"), "f64 f64 = f64 f64"},
      {atomic("add.noftz.$", "16"), "$ $ = $ $", "f16 bf16"},
      {atomic("add.noftz.$", "32"), "$ $ = $ $", "f16x2 bf16x2"},
      {around("atom.<global|shared>.cas.b$ d0, [in_<global|shared>], a1, a2;", "$"),
       "b$ b$ = b$ b$ b$", "16 32 64"},
      {reduction("add.$", "32"), "$ $ = $ $", "u32 f32"},
  };
}

std::vector<Forms> warp_forms() {
  // Each quarter of the warp by itself.
  const std::string quarter = "and.b32 word, thread, 24; shl.b32 word, 255, word; ";
  return {
      {"shfl.sync.<up|down|bfly|idx>.b32 d0|d1, a0, a1, <0|31|0x1800|0x181F|0x1C1F|15>, -1;",
       "b32 pred = b32 small"},
      {"vote.sync.<all|any|uni>.pred d0, <|!>a0, -1;", "pred = pred"},
      {"vote.sync.ballot.b32 d0, <|!>a0, -1;", "b32 = pred"},
      {quarter + "vote.sync.<all|any|uni>.pred d0, a0, word;", "pred = pred"},
      {quarter + "vote.sync.ballot.b32 d0, a0, word;", "b32 = pred"},
      {"match.any.sync.$ d0, a0, -1;", "b32 = $", "b32 b64"},
      {"match.all.sync.$ d0|d1, a1, -1;", "b32 pred = $ $", "b32 b64"},
      {"redux.sync.<add|min|max>.$ d0, a0, -1;", "$ = $", "s32 u32"},
      {quarter + "redux.sync.<and|or|xor>.b32 d0, a0, word;", "b32 = b32"},
  };
}

}  // namespace

std::vector<Case> form_cases() {
  std::vector<Case> all;
  for (const auto family : {integer_forms, bit_forms, float_forms, half_forms, conversion_forms,
                            comparison_forms, memory_forms, warp_forms}) {
    for (const Forms& forms : family()) {
      for (Case& one : cases_of(forms)) all.push_back(std::move(one));
    }
  }
  return all;
}

}  // namespace overlab::ptx::test
