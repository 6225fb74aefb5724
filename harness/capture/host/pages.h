#pragma once

#include <unistd.h>

#include <array>

#include "capture/host/guard.h"
#include "model/range_map.h"

namespace overlab::host {

/// The whole pages that hold these bytes.
inline ByteRange pages_of(ByteRange bytes) {
  const std::uint64_t size = getpagesize();
  return {bytes.begin / size * size, (bytes.end + size - 1) / size * size};
}

/// The whole pages that lie within these bytes.
inline ByteRange pages_within(ByteRange bytes) {
  const std::uint64_t size = getpagesize();
  const std::uint64_t begin = (bytes.begin + size - 1) / size * size;
  return {begin, std::max(begin, bytes.end / size * size)};
}

/// Keeps each page as closed as its busiest byte needs. Only `set` allocates, so the rest may be
/// called in a signal handler. Not thread-safe.
class Pages {
 public:
  void set(ByteRange bytes, Busy busy);
  std::pair<ByteRange, const Busy&> busy_at(std::uint64_t address) const {
    return bytes_.at(address);
  }
  /// The run of pages around the address that are protected alike. Empty if they are open.
  ByteRange closed_around(std::uint64_t address) const;

  /// Lets the host read the bytes' pages, and perhaps write them, until `close_again`.
  void open(ByteRange bytes, bool for_writing);
  void close_again();
  /// The same for a moment, until `close` of those bytes.
  void open_briefly(ByteRange bytes) { protect(pages_of(bytes), Use::none); }
  void close(ByteRange bytes);

  /// Keeps the bytes' pages open whatever happens, for a system call. Returns a loan's number.
  std::size_t lend(ByteRange bytes);
  void take_back(std::size_t loan);
  /// False when there are too many such loans.
  bool lend_for_good(ByteRange bytes);

  /// For good.
  void open_all();
  bool has_failed() const { return failed_; }
  /// Counts the changes, so that a fault on a page that has been opened since can be told.
  std::uint64_t version() const { return version_; }

 private:
  Use busiest_in(ByteRange page) const;
  void want(ByteRange pages, Use use);
  void protect(ByteRange pages, Use use, std::size_t first_loan = 0);

  model::RangeMap<Busy> bytes_;
  model::RangeMap<Use> wanted_;
  std::array<ByteRange, 64> opened_{};
  std::size_t opened_count_ = 0;
  std::array<ByteRange, 256> loans_{};  ///< an empty one is free
  std::size_t loan_count_ = 0;          ///< none from here on is in use
  std::uint64_t version_ = 0;
  bool stopped_ = false;
  bool failed_ = false;
};

}  // namespace overlab::host
