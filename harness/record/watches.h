#pragma once

#include <array>
#include <deque>

#include "record/work.h"

namespace overlab::record {

/// Notices the host writing to pinned memory that an upload reads. Plain stores make no call, so
/// the only way to see them is to look.
class Watches {
 public:
  void enable(bool on);
  /// Starts watching an upload's source, and stops watching what any operation writes.
  void observe(const Operation& operation);
  void forget(std::uint64_t address, std::uint64_t end);

  /// A host function may write anywhere, in its stream's order, so nothing is watched across one.
  void host_function_begins();
  void host_function_ends() { --host_functions_; }

  /// The parts that changed, as writes. Their sources are watched no longer.
  std::vector<Access> changes();

 private:
  static constexpr std::size_t samples = 64;
  /// Every call looks at every watch, so only the latest are kept.
  static constexpr std::size_t most_watches = 48;

  using Samples = std::array<std::uint32_t, samples>;
  struct Watch {
    Access source;
    Samples seen;
  };

  static std::uint64_t sample_address(const Access& source, std::size_t index);
  static Samples sample(const Access& source);

  bool on_ = false;
  int host_functions_ = 0;
  std::deque<Watch> watches_;
  /// Pinned memory that the device was told to write, which may change at any moment.
  std::vector<Access> device_writes_;
};

}  // namespace overlab::record
