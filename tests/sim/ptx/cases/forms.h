#pragma once

#include "sim/ptx/cases/form.h"

/// Every form of instruction that the engine computes, apart from those that `kernels/`,
/// matrices.cpp and textures.cpp cover. Record after adding one: docs/kernels.md says how.
namespace overlab::ptx::test {

inline const std::string integers = "s16 u16 s32 u32 s64 u64";
inline const std::string untyped = "b16 b32 b64";
inline const std::string rounding = "<.rn|.rz|.rm|.rp>";
inline const std::string optional_rounding = "<|.rn|.rz|.rm|.rp>";

std::vector<Forms> integer_forms();
std::vector<Forms> bit_forms();
std::vector<Forms> float_forms();
std::vector<Forms> half_forms();
std::vector<Forms> conversion_forms();
std::vector<Forms> comparison_forms();
std::vector<Forms> memory_forms();
std::vector<Forms> ordering_forms();
std::vector<Forms> async_copy_forms();
std::vector<Forms> mbarrier_forms();
std::vector<Forms> warp_forms();

}  // namespace overlab::ptx::test
