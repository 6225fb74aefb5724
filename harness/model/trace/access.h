#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "model/trace/call.h"

namespace overlab {

/// The bytes from `begin` up to, and without, `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
};

/// Bytes that are both read and written take two accesses. Two atomic updates never race.
enum class AccessKind : std::uint8_t { read, write, atomic };

/// A bit for each row of a scattered access, set where it is touched. A trace has millions of
/// accesses and few are scattered, so an empty mask takes only a pointer's room.
class RowMask {
 public:
  RowMask() = default;
  explicit RowMask(std::span<const std::uint64_t> words) {
    if (!words.empty()) words_ = std::make_unique<Words>(words.begin(), words.end());
  }
  RowMask(const RowMask& other) : RowMask(other.words()) {}
  RowMask(RowMask&&) noexcept = default;
  RowMask& operator=(const RowMask& other) { return *this = RowMask(other); }
  RowMask& operator=(RowMask&&) noexcept = default;

  bool empty() const { return words_ == nullptr; }
  std::span<const std::uint64_t> words() const {
    return empty() ? std::span<const std::uint64_t>() : *words_;
  }
  bool operator==(const RowMask& other) const { return std::ranges::equal(words(), other.words()); }

 private:
  using Words = std::vector<std::uint64_t>;
  std::unique_ptr<Words> words_;
};

/// `rows` runs of `size` bytes, `pitch` bytes apart.
struct Access {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t pitch = 0;
  std::uint32_t rows = 1;
  Memory memory = Memory::unknown;
  AccessKind kind = AccessKind::read;
  /// Of a kernel that is given a pointer into this buffer: the size of what that points to, or 1
  /// if the type does not tell. Else 0.
  std::uint8_t element = 0;
  RowMask mask;  ///< empty when every row is touched

  bool writes() const { return kind != AccessKind::read; }

  /// One past the last row's last byte. A wild size gives the highest address, and does not wrap.
  std::uint64_t end() const {
    std::uint64_t end = 0;
    const bool wraps = __builtin_mul_overflow(rows - 1, pitch, &end) ||
                       __builtin_add_overflow(end, size, &end) ||
                       __builtin_add_overflow(end, address, &end);
    return wraps ? std::numeric_limits<std::uint64_t>::max() : end;
  }

  /// From the first byte to the last, with the gaps.
  ByteRange extent() const { return {address, end()}; }

  bool operator==(const Access&) const = default;
};

/// How an operation's accesses, its *footprint*, are known.
enum class Provenance : std::uint8_t {
  arguments,  ///< its call names the bytes, as a copy does
  declared,   ///< a lab's kernel or host function states them, and its duration too
  measured,   ///< they were watched while it ran
  /// A kernel may touch everything from each pointer that it is given to the end of that
  /// allocation. It is taken to read all of it, and to write what is not known to be const.
  guessed,
};

}  // namespace overlab
