#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace overlab::sim {

/// A range of addresses that faults until parts of it are opened.
class Reservation {
 public:
  static constexpr std::size_t size = std::size_t{128} << 30;

  Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  std::uint64_t base() const { return base_; }
  bool holds(std::uint64_t address) const { return address - base_ < size; }

 private:
  void* mapping_;
  std::uint64_t base_;
};

/// Hands out blocks on huge pages, and keeps freed ones for the next request of their size: page
/// faults would otherwise cost more than the copies.
///
/// Zeroes lie before each block, so free() refuses one, as it does CUDA's pinned memory.
class Arena {
 public:
  /// 0 when there is no room.
  std::uint64_t allocate(std::size_t size);
  /// With `seal`, a large block faults until it is handed out again, as CUDA's would.
  void release(std::uint64_t address, std::size_t size, bool seal);

  std::uint64_t base() const { return range_.base(); }

 private:
  Reservation range_;
  std::uint64_t next_ = range_.base();
  std::uint64_t open_until_ = range_.base();
  std::unordered_map<std::size_t, std::vector<std::uint64_t>> freed_;
};

}  // namespace overlab::sim
