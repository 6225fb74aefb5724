#pragma once

#include <cstddef>
#include <vector>

#include "model/allocation_table.h"
#include "sim/ptx/host.h"

namespace overlab::sim {

/// Stands for the parts of a finished program's memory, on the host or a device, that a replay
/// uses.
class ReplayMemory {
 public:
  /// The ranges may overlap. They are poisoned. Throws MachineError.
  explicit ReplayMemory(std::vector<ByteRange> ranges);

  /// The range must lie within those that were given.
  std::byte* bytes_at(std::uint64_t address) const;

 private:
  model::AllocationTable<ptx::Allocation> regions_;
};

}  // namespace overlab::sim
