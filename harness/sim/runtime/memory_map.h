#pragma once

#include <map>
#include <set>

#include "model/allocation_table.h"
#include "sim/runtime/arena.h"

namespace overlab::sim {

/// A range that CUDA knows about.
struct Block {
  enum class Origin : std::uint8_t { allocated, pool, graph, registered, variable };

  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Memory memory = Memory::device;
  Origin origin = Origin::allocated;
  int device = 0;
  unsigned flags = 0;

  bool is_allocated() const { return origin != Origin::registered && origin != Origin::variable; }
};

/// All device, pinned and managed memory.
///
/// Device memory has two addresses. The program is given one that faults when the host touches it;
/// the bytes lie a fixed distance away.
class MemoryMap {
 public:
  /// Finds room for the block and returns its address, which stays unknown to `find` until the
  /// block is added. Refuses when memory is short.
  std::uint64_t reserve(const Block& block);
  /// Gives a removed block's room back. `idle` says that no queued work can still touch it.
  void unreserve(const Block& block, bool idle);
  /// Whether a reserved block counts against its device's memory.
  void count_as_used(const Block& block, bool used);

  void add(const Block& block) { blocks_.add(block); }
  void remove(std::uint64_t address);

  /// How many blocks have been removed so far.
  std::uint64_t removals() const { return forgotten_ + removed_.size(); }
  /// A block that held this byte, and was removed when there had been that many or more.
  const Block* removed_since(std::uint64_t removals, std::uint64_t address) const;
  /// The nearest blocks on either side of the address, and all that were removed since.
  std::vector<const Block*> around(std::uint64_t address, std::uint64_t removals) const;
  /// No work may be queued.
  void forget_removed();

  /// The block that holds this byte, or null for pageable memory.
  const Block* find(std::uint64_t address) const { return blocks_.find(address); }
  /// The block that holds all of these bytes, or null.
  const Block* find(ByteRange bytes) const { return blocks_.find(bytes); }
  /// The block that an allocating call returned this address for. Refuses any other address.
  const Block& allocated_at(std::uint64_t address) const;
  /// Whether the address is of the kind that device memory has, be it allocated or not.
  bool is_on_device(std::uint64_t address) const { return device_view_.holds(address); }
  /// Whether the byte was registered as one that the device only reads.
  bool is_read_only(std::uint64_t address) const;
  bool overlaps(std::uint64_t address, std::uint64_t size) const;
  std::vector<Block> blocks_of(int device) const;
  std::uint64_t used_on(int device) const;

  /// Where the host finds the byte at this address.
  std::byte* bytes_at(std::uint64_t address) const;

  /// Whether a kernel on this device may touch the bytes.
  bool reachable(const Access& access, int device) const;
  bool reachable(const Block& block, int device) const;

  /// Pairs of a device and another whose memory it may touch.
  std::set<std::pair<int, int>> peers;

 private:
  Reservation device_view_;
  Arena device_bytes_;
  Arena host_bytes_;
  model::AllocationTable<Block> blocks_;
  std::vector<Block> removed_;
  std::uint64_t forgotten_ = 0;
  std::map<int, std::uint64_t> used_;  ///< by device; -1 is the host
};

}  // namespace overlab::sim
