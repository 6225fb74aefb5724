#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/trace/trace.h"

namespace overlab {

/// A number that a rubric can set a bound on.
struct Fact {
  double value = 0;
  Id site = none;      ///< the line to show when the bound is broken
  std::string detail;  ///< the numbers behind the value, as a sentence
  /// The value is only an estimate from the calls, since the trace lacks this probe.
  std::optional<Probe::Kind> lacks;
  std::string message;  ///< said in place of the rubric's, where the value alone would mislead
};

struct FactInfo {
  std::string_view name;
  std::string_view meaning;
  /// What follows the name after a colon, if anything: "KERNEL" in `launches:KERNEL`.
  std::string_view argument;
};

/// Every fact that analysis can work out.
const std::vector<FactInfo>& fact_list();

/// Whether `fact` is a listed name, with an argument exactly if it takes one.
bool is_fact(std::string_view fact);

/// Whether it can be asked of a whole program's pass. The others rest on a driver's `run`, its
/// buffers, its host work or its probes.
bool suits_a_program(std::string_view fact);

}  // namespace overlab
