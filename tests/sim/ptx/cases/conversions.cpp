#include "sim/ptx/cases/forms.h"

namespace overlab::ptx::test {

std::vector<Forms> conversion_forms() {
  const std::string to_whole = "<.rni|.rzi|.rmi|.rpi>";
  const std::string any_integer = "<s8|u8|s16|u16|s32|u32|s64|u64>";
  return {
      {"cvt." + any_integer + ".$", any_integer + " = $", "s8 u8 " + integers},
      {"cvt.sat.<s8|u8|s16|u16>.$", "b32 = $", "s32 u32 s64 u64"},
      {"cvt.sat.<s32|u32>.$", "b32 = $", "s64 u64"},
      {"cvt.sat.u32.s32 d0, a0; cvt.sat.s32.u32 d1, a0; cvt.sat.u64.s32 d2, a0;",
       "b32 b32 b64 = s32"},
      {"cvt.sat.<s8|u8>.$", "b32 = $", "s16 u16"},
      {"cvt.sat.$", "b32 = b16", "s8.u8 u8.s8 s16.u16 u16.s8 u16.s16 u32.s8 u32.s16"},
      {"cvt.sat.$", "b64 = b64", "s64.u64 u64.s8 u64.s16 u64.s64"},
      {"cvt.<s8|u8|s16|u16|s32|u32>.u64", "b64 = u64"},
      {"cvt" + rounding + "<|.sat>.$." + any_integer, "$ = " + any_integer, "f16 f32 f64"},
      {"cvt" + rounding + ".ftz<|.sat>.f32." + any_integer, "f32 = " + any_integer},
      {"cvt" + rounding + ".bf16.$", "bf16 = $", integers},
      {"cvt" + to_whole + "<|.sat>." + any_integer + ".$", any_integer + " = $", "f16 f32 f64"},
      {"cvt" + to_whole + ".$.bf16", "$ = bf16", integers},
      {"cvt" + to_whole + ".ftz<|.sat>." + any_integer + ".f32", any_integer + " = f32"},
      {"cvt" + to_whole + ".$.$", "$ = $", "f16 bf16 f32 f64"},
      {"cvt<|.rni|.rzi|.rmi|.rpi><.ftz|.sat|.ftz.sat>.f32.f32", "f32 = f32"},
      {"cvt<|.rni|.rzi|.rmi|.rpi>.sat.$.$", "$ = $", "f16 f64"},
      {"cvt.$.$", "$ = $", "f16 bf16 f32 f64", 0, 0, true},
      {"cvt" + optional_rounding + ".f16.bf16", "f16 = bf16", "-", 0, 0, true},
      {"cvt" + optional_rounding + ".bf16.f16", "bf16 = f16", "-", 0, 0, true},
      {"cvt<.ftz|.sat|.ftz.sat>.f32.f16", "f32 = f16", "-", 0, 0, true},
      {"cvt" + optional_rounding + ".ftz.f32.bf16", "f32 = bf16", "-", 0, 0, true},
      {"cvt" + rounding + ".$.bf16", "$ = bf16", "f32 f64", 0, 0, true},
      {"cvt.sat.f64.f16", "f64 = f16"},
      {"cvt" + rounding + "<.ftz|.sat|.ftz.sat>.f16.f32", "f16 = f32"},
      {"cvt" + rounding + ".ftz.bf16.f32", "bf16 = f32"},
      {"cvt" + rounding + ".sat.f16.f64", "f16 = f64"},
      {"cvt<|.ftz|.sat|.ftz.sat>.f64.f32", "f64 = f32"},
      {"cvt.<f32|f64>.$", "<f32|f64> = $", "f16 bf16", 0, 0, true},
      {"cvt" + rounding + "<|.ftz|.sat|.ftz.sat>.f32.f64", "f32 = f64", "-", 0, 0, true},
      {"cvt" + rounding + ".$.f32", "$ = f32", "f16 bf16"},
      {"cvt" + rounding + ".$.f64", "$ = f64", "f16 bf16", 0, 0, true},
      {"cvt<.rn|.rz>.relu.$.f32", "$ = f32", "f16 bf16"},
      {"cvt<.rn|.rz><|.relu>.$.f32", "$ = f32 f32", "f16x2 bf16x2"},
      {"cvt.rna.tf32.f32", "f32 = f32", "-", 0, 0, true},
  };
}

std::vector<Forms> comparison_forms() {
  const std::string float_relation = "<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>";
  return {
      {"setp.<eq|ne|lt|le|gt|ge>.$", "pred = $ $", integers},
      {"setp.<lo|ls|hi|hs>.$", "pred = $ $", "u16 u32 u64"},
      {"setp.<eq|ne>.$", "pred = $ $", untyped},
      {"setp." + float_relation + ".$", "pred = $ $", "f16 bf16 f32 f64"},
      {"setp." + float_relation + ".ftz.$", "pred = $ $", "f16 f32"},
      {"setp." + float_relation + ".$ d0|d1, a0, a1;", "pred pred = $ $", "f16x2 bf16x2"},
      {"setp." + float_relation + ".ftz.f16x2 d0|d1, a0, a1;", "pred pred = f16x2 f16x2"},
      {"setp.lt.<and|or|xor>.$ d0|d1, a0, a1, <|!>a2;", "pred pred = $ $ pred",
       integers + " f32 f64 f16x2 bf16x2"},
      {"setp.lt.<and|or|xor>.$", "pred = $ $ pred", "f16 bf16"},
      {"set.<eq|lt>.<u32|s32|f32>.$", "b32 = $ $", integers + " f32 f64"},
      {"set.<eq|lt>.<f16|bf16>.$", "b16 = $ $", integers + " f32 f64"},
      {"set.ne.<u32|s32|f32>.$", "b32 = $ $", untyped},
      {"set.ne.<f16|bf16>.$", "b16 = $ $", untyped},
      {"set.<lo|ls|hi|hs>.u32.u32", "b32 = u32 u32"},
      {"set." + float_relation + ".ftz.<u32|s32|f32>.f32", "b32 = f32 f32"},
      {"set." + float_relation + "<|.ftz>.f16.f32", "f16 = f32 f32"},
      {"set.<eq|leu>.<s16|u16>.$", "b16 = $ $", "f16 bf16"},
      {"set.<eq|leu>.bf16.$", "bf16 = $ $", "f16 bf16"},
      {"set.<eq|leu>.ftz.<s16|u16|f16>.f16", "b16 = f16 f16"},
      {"set.<eq|leu>.ftz.<s32|u32>.$", "b32 = $ $", "f16 f16x2"},
      {"set.<eq|leu>.ftz.f16x2.f16x2", "f16x2 = f16x2 f16x2"},
      {"set.gt.<and|or|xor>.$.$", "$ = $ $ pred", "s32 f16 f16x2 bf16x2"},
      {"set.gt.<and|or|xor>.f32.f32", "f32 = f32 f32 pred"},
      {"set.<eq|leu>.$.$", "$ = $ $", "f16 f16x2 bf16x2"},
      {"set.<eq|leu>.<u32|s32>.$", "u32 = $ $", "f16 f16x2 bf16 bf16x2"},
      {"selp.$", "$ = $ $ pred", untyped + " f32 f64 " + integers},
      {"slct.$.<s32|f32>", "$ = $ $ <s32|f32>", untyped + " f32 f64 " + integers},
      {"slct.ftz.$.f32", "$ = $ $ f32", untyped + " f32 f64 " + integers},
      {"mov.b32 d0, a0; @<|!>a2 add.s32 d0, a0, a1;", "s32 = s32 s32 pred"},
  };
}

}  // namespace overlab::ptx::test
