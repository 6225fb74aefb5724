#pragma once

#include <map>

#include "model/trace/access.h"

namespace overlab::model {

/// Finds the allocation that holds an address. An `Entry` has an `address` and a `size`.
template <typename Entry>
class AllocationTable {
 public:
  /// Replaces whatever it overlaps.
  void add(const Entry& entry) {
    if (const Entry* stale = find(entry.address)) remove(stale->address);
    entries_.erase(entries_.lower_bound(entry.address),
                   entries_.lower_bound(entry.address + entry.size));
    entries_[entry.address] = entry;
  }

  void remove(std::uint64_t address) { entries_.erase(address); }

  void remove_if(auto holds) {
    std::erase_if(entries_, [&](const auto& item) { return holds(item.second); });
  }

  /// The one that holds this byte, or null.
  const Entry* find(std::uint64_t address) const {
    const auto after = entries_.upper_bound(address);
    if (after == entries_.begin()) return nullptr;
    const Entry& entry = std::prev(after)->second;
    return address - entry.address < entry.size ? &entry : nullptr;
  }

  /// The one that holds all of these bytes, or null.
  const Entry* find(ByteRange bytes) const {
    const Entry* entry = find(bytes.begin);
    return entry != nullptr && bytes.end - entry->address <= entry->size ? entry : nullptr;
  }

  /// The first that begins at this address or after it, or null.
  const Entry* first_from(std::uint64_t address) const {
    const auto found = entries_.lower_bound(address);
    return found == entries_.end() ? nullptr : &found->second;
  }

  /// The last that begins before this address, or null.
  const Entry* last_before(std::uint64_t address) const {
    const auto found = entries_.lower_bound(address);
    return found == entries_.begin() ? nullptr : &std::prev(found)->second;
  }

  /// Pairs of an address and its entry, in order.
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::map<std::uint64_t, Entry> entries_;
};

}  // namespace overlab::model
