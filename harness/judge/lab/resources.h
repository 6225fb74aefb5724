#pragma once

#include <vector>

#include "judge/scope.h"

namespace overlab::analysis {

/// What a program made and released over all its phases.
struct Resources {
  struct Peak {
    std::uint64_t bytes = 0;
    Id site = none;  ///< of the largest allocation
  };

  std::vector<Id> leaked;  ///< the calls that made what was never released
  Peak pinned;
  Peak device;
};

Resources count_resources(const Inquiry& inquiry);

/// The call that allocated the memory of one of an operation's accesses, or null.
const Call* allocation_of(const Trace& trace, const Operation& operation, const Access& access);

/// The call that allocated memory on another device which this kernel touches, or null.
const Call* remote_allocation(const Trace& trace, const Operation& kernel);

}  // namespace overlab::analysis
