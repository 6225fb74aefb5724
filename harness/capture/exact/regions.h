#pragma once

#include <deque>
#include <vector>

#include "model/allocation_table.h"

namespace overlab::exact {

/// An allocation or a variable, or what is left of one.
struct Region {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Memory memory = Memory::unknown;
  Id variable = none;
  std::uint64_t added = 0;  ///< the first version that has it

  std::uint64_t end() const { return address + size; }
};

/// What each address belonged to when a kernel was launched. Its bytes arrive later, when the
/// program may have freed that memory and been given it again. Freed memory stays until then, since
/// a kernel that uses it is a mistake to be found.
class Regions {
 public:
  /// Takes the place of what it overlaps, in a new version.
  void add(Region region);
  std::uint64_t version() const { return version_; }
  /// Those that the range met in that version.
  std::vector<Region> within(ByteRange range, std::uint64_t version) const;
  /// No earlier version will be asked for.
  void forget_before(std::uint64_t version);

 private:
  struct Replaced {
    Region region;
    std::uint64_t replaced = 0;
  };

  std::vector<Region> current_within(ByteRange range) const;

  model::AllocationTable<Region> current_;
  std::deque<Replaced> replaced_;
  std::uint64_t version_ = 0;
};

}  // namespace overlab::exact
