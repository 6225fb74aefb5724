#pragma once

#include "capture/record/request.h"

namespace overlab::record {

/// One end of a copy: its bytes, and where the call says that they are.
struct End {
  Access access;
  Side::Place said = Side::Place::unsaid;
};

/// A copy of `amount` bytes, with its kind. The allocations decide that, except for managed memory,
/// which is where the call says, or else across the bus from the other end.
Operation copy_between(const End& source, const End& target, std::uint64_t amount);

}  // namespace overlab::record
