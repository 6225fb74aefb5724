#pragma once

#include <string_view>

#include "judge/finding.h"

namespace overlab::workspace {

/// What `overlab explain` says of a finding. The examples are statements, at most 76 columns wide.
struct Explanation {
  std::string_view summary;
  std::string_view why;
  std::string_view wrong;
  std::string_view right;
};

Explanation explain(Code code);

}  // namespace overlab::workspace
