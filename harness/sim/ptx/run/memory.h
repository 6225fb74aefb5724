#pragma once

#include <array>
#include <deque>
#include <map>

#include "sim/ptx/run/bitmap.h"

namespace overlab::ptx {

class Backup;
struct Grid;

/// An allocation, and the bytes of it that one core has touched.
struct View : Allocation {
  /// By Access.
  std::array<Bitmap, 3> marks;

  bool holds(u64 start, u64 count) const {
    return start - address < size && count <= end() - start;
  }
  u64 end() const { return address + size; }
  Bitmap& marked(Access access) { return marks[static_cast<std::size_t>(access)]; }
  const Bitmap& marked(Access access) const { return marks[static_cast<std::size_t>(access)]; }
};

/// Global memory as one core sees it.
class Memory {
 public:
  static constexpr u32 hints = 64;

  /// With a backup, each page is saved to it before it is first written.
  Memory(Grid& grid, Backup* backup);
  Memory(const Memory&) = delete;

  /// Null unless one allocation holds all the bytes. Steps with the same hint share a cache entry.
  View* find(u64 address, u64 bytes, u8 hint) {
    View* view = recent_[hint];
    return view->holds(address, bytes) ? view : look_up(address, bytes, hint);
  }
  /// Must come before the access itself.
  void mark(View& view, Access access, u64 address, u64 bytes) {
    if (!view.marked(access).try_mark(address - view.address, bytes)) {
      mark_new(view, access, address - view.address, bytes);
    }
  }
  /// For accesses that are aligned to their size, by offset.
  void mark_each(View& view, Access access, std::span<const u64> offsets, u32 bytes) {
    Bitmap& marks = view.marked(access);
    for (const u64 offset : offsets) {
      if (!marks.try_mark_aligned(offset, bytes)) mark_new(view, access, offset, bytes);
    }
  }
  /// After a device `free`. What was touched there stays in the footprint.
  void forget(u64 address);

  /// Whether either wrote a byte that the other read or wrote.
  bool collides(const Memory& other) const;
  /// Whether a byte got both an atomic update and an ordinary access.
  bool mixes_atomics() const;
  /// Takes over the other's marks.
  void absorb(Memory& other);
  /// Puts back every byte that is marked as written.
  void restore(const Backup& backup) const;

  std::vector<Touched> footprint() const;

 private:
  [[gnu::noinline]] View* look_up(u64 address, u64 bytes, u8 hint);
  [[gnu::noinline]] void mark_new(View& view, Access access, u64 offset, u64 bytes);
  View& view_of(const Allocation& allocation);

  Grid& grid_;
  Backup* backup_;
  std::deque<View> views_;
  /// Those that have not been freed, by address.
  std::map<u64, View*> live_;
  View nothing_;
  std::array<View*, hints> recent_;
};

}  // namespace overlab::ptx
