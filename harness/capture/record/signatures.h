#pragma once

#include <array>
#include <span>

#include "capture/record/fields.h"

namespace overlab::record {

/// Functions that take the same arguments to the same end.
struct Signature {
  std::string_view names;  ///< separated by spaces
  Verb verb = Verb::other;
  std::array<Field, 11> fields{};  ///< those after the last that matters are left out
};

std::span<const Signature> signatures();

}  // namespace overlab::record
