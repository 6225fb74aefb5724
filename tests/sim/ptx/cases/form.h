#pragma once

#include "sim/ptx/cases/case.h"

namespace overlab::ptx::test {

/// Some forms of one instruction. Each becomes a kernel in which a thread runs it on one input.
struct Forms {
  /// An opcode, or whole statements on the results `d0`.. and the sources `a0`... `<a|b>` stands
  /// for a form with each choice, and `$` for each of `types`. The addresses `in_global`,
  /// `in_shared` and `in_local` are of 16 bytes that the thread has to itself, and `object` is a
  /// texture's handle.
  std::string text;
  /// The results, `=`, and the sources, each a type or `$`. A source may also be `random` bits;
  /// `small`, for a count of bits; `unit`, for a float near the range from 0 to 1; `position`, for
  /// one near the range from 0 to 16; `index`, for a whole number near that; or `coarse_` and a
  /// type of float, for values of three digits between 1 and 2 in size.
  std::string operands;
  std::string types = "-";
  /// If either is not 0, how far a result may be from the GPU's.
  f64 relative_error = 0;
  f64 absolute_error = 0;
  /// PTX does not say which NaN it gives. That is so of every operation on doubles.
  bool any_nan = false;
};

std::vector<Case> cases_of(const Forms& forms);

/// Values for source number `position`, of a kind that Forms names: every pair of edge values for
/// the first two sources, and then random ones.
std::vector<u64> source_values(const std::string& kind, std::size_t position, std::size_t count);

}  // namespace overlab::ptx::test
