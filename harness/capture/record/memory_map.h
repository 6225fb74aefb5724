#pragma once

#include <map>
#include <set>

#include "capture/record/request.h"
#include "model/allocation_table.h"

namespace overlab::record {

/// Whether this process has all of these bytes.
bool is_mapped(const Access& access);

/// Whether these bytes, which the host can read, begin a block that malloc gave pages of its own.
bool is_mapped_by_malloc(const Allocation& allocation);

/// Whether they are a variable of the program's, or of a library's.
bool is_static(const Allocation& allocation);

/// Brings a wild pointer into the range of addresses that a trace can hold.
std::uint64_t bounded_address(std::uint64_t address);

/// The memory that CUDA knows of, and what follows from it for an operation's bytes.
class MemoryMap {
 public:
  struct Entry : Allocation {
    std::uint64_t serial = 0;  ///< tells an allocation from a later one at the same address
    bool variable = false;     ///< a device variable or a second mapping: nobody allocated it
  };

  /// Replaces whatever it overlaps.
  void add(const Allocation& allocation, bool variable = false);
  /// Does nothing when another thread has been given the address meanwhile.
  void remove(const Entry& entry);
  void reset_device(Id device);
  void add_symbol(const void* symbol, std::uint64_t address, std::uint64_t size, Id device);
  void enable_peer(Id device, Id peer) { peers_.emplace(device, peer); }

  const Entry* find(std::uint64_t address) const { return entries_.find(address); }
  /// The first that begins at this address or after it.
  const Entry* first_from(std::uint64_t address) const { return entries_.first_from(address); }
  std::vector<Allocation> all() const;
  /// Where each managed or mapped buffer begins.
  const std::set<std::uint64_t>& shared_with_kernels() const { return shared_; }

  Operation copy(const Request& request) const;
  Operation fill(const Request& request) const;
  /// Drops empty accesses, and says what memory the others touch.
  void locate(std::vector<Access>& accesses) const;
  /// Whether a declared kernel touches bytes that its device may not.
  bool faults(const Operation& operation) const;

 private:
  Access access(const Side& side, const Request& request, AccessKind kind) const;
  /// The device that a peer copy names for this side, or else that of its allocation.
  Id device_of(const Side& side) const;

  model::AllocationTable<Entry> entries_;
  std::set<std::uint64_t> shared_;
  std::map<std::uint64_t, std::uint64_t> symbols_;
  std::set<std::pair<Id, Id>> peers_;
  std::uint64_t serial_ = 0;
};

}  // namespace overlab::record
