#pragma once

#include <unordered_map>

#include "capture/record/rows.h"

namespace overlab::record {

/// Finds the site of one thread's calls. Unwinding costs as much as a launch, so each stack is
/// remembered with the places of its return addresses: a later call at the same depth, with the
/// same addresses in those places, has the same stack.
class Sites {
 public:
  Id current(Rows& rows);

 private:
  struct Slot {
    const std::uintptr_t* place = nullptr;
    std::uintptr_t value = 0;
  };
  struct Known {
    std::vector<Slot> slots;
    Id site = none;
  };

  static bool still_holds(const Known& known);

  /// By depth, the latest first.
  std::unordered_map<const void*, std::vector<Known>> known_;
};

}  // namespace overlab::record
