#pragma once

#include <vector>

#include "capture/exact/regions.h"
#include "capture/exact/table.h"

namespace overlab::exact {

/// The bytes of one page that a launch touched in one way.
struct Page {
  AccessKind kind = AccessKind::read;
  ByteRange extent;
  std::vector<std::uint64_t> bits;  ///< one for each byte of the extent; empty when all are touched
};

struct Footprint {
  std::vector<Access> accesses;  ///< each lies within one region
  std::vector<Id> variables;     ///< those that were touched
  /// It wrote to bytes of no region, which are left out. CUDA's own memory is among them, such as
  /// the device's heap, where kernels take turns in ways that no call shows.
  bool wrote_elsewhere = false;
};

/// Pages may come in any order, and more than once. Takes time by their number.
Footprint footprint_of(std::vector<Page> pages, const Regions& regions, std::uint64_t version);

}  // namespace overlab::exact
