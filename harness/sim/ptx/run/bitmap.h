#pragma once

#include <algorithm>
#include <vector>

#include "sim/ptx/launch.h"
#include "sim/ptx/read/types.h"

namespace overlab::ptx {

/// A set of bytes of one allocation, by offset. It is kept in pages that are made when first
/// marked. A page has a bit for every four bytes, until a narrower access needs one for each.
class Bitmap {
 public:
  static constexpr u64 page_bytes = 64 << 10;

  explicit Bitmap(u64 size = 0) : size_(size) {}

  bool empty() const { return pages_.empty(); }

  /// The quick way, for a page that exists and needs no finer bits. False if it did nothing.
  bool try_mark(u64 offset, u64 size) {
    const u64 index = offset / page_bytes;
    const u64 start = offset % page_bytes;
    if (index >= pages_.size() || start + size > page_bytes) return false;
    Page& page = pages_[index];
    if (page.words.empty()) return false;
    if (page.shift == 0) [[unlikely]] {
      page.set(start, size);
      return true;
    }
    if ((start | size) % 4 != 0) return false;
    page.set(start / 4, size / 4);
    return true;
  }
  /// Quicker still, for at most 64 bytes at a multiple of their size.
  bool try_mark_aligned(u64 offset, u32 size) {
    if (offset / page_bytes >= pages_.size()) return false;
    Page& page = pages_[offset / page_bytes];
    const u32 count = size >> page.shift;
    if (page.words.empty() || count == 0) return false;
    const u64 bit = offset % page_bytes >> page.shift;
    page.words[bit / 64] |= ~u64{0} >> (64 - count) << bit % 64;
    return true;
  }
  void mark(u64 offset, u64 size);

  bool overlaps(const Bitmap& other) const;
  /// Adds the other's bytes, and empties it.
  void absorb(Bitmap& other);
  /// Copies the bytes of one page that are in the set. Both pointers are to the page's start, and a
  /// null `from` is a page of zeros.
  void copy_marked(u64 page, const std::byte* from, std::byte* to) const;

  /// For an allocation at `address`. The set must not be empty.
  Touched touched(u64 address, Access access) const;

 private:
  struct Page {
    std::vector<u64> words;
    /// A bit stands for `1 << shift` bytes.
    u32 shift = 2;

    void set(u64 first, u64 count) {
      u64* word = &words[first / 64];
      first %= 64;
      if (first + count > 64) [[unlikely]]
        return set_across(word, first, count);
      *word |= ~u64{0} >> (64 - count) << first;
    }
    [[gnu::noinline]] static void set_across(u64* word, u64 first, u64 count);
    bool has(u64 bit) const { return (words[bit / 64] >> bit % 64 & 1) != 0; }
    /// With a bit for each byte.
    Page refined() const;
  };

  u64 size_;
  std::vector<Page> pages_;
};

}  // namespace overlab::ptx
