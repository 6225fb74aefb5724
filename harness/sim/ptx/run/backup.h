#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "sim/ptx/run/bitmap.h"

namespace overlab::ptx {

/// What pages of global memory held before a wave of blocks wrote to them.
class Backup {
 public:
  /// Any thread may call it. Only the first call for a page copies, and the others wait for that.
  void save(const Allocation& allocation, u64 page);
  void restore(const Allocation& allocation, const Bitmap& written) const;
  /// Forgets the pages, and keeps their memory for the next wave.
  void clear();

 private:
  using Buffer = std::unique_ptr<std::array<std::byte, Bitmap::page_bytes>>;

  struct Page {
    std::once_flag saving;
    /// Null if it held zeros, as fresh output buffers do.
    Buffer bytes;
  };

  Buffer take_buffer();

  /// Guards the two containers, but is not held during a copy.
  std::mutex mutex_;
  /// By address.
  std::map<u64, Page> pages_;
  std::vector<Buffer> spare_;
};

}  // namespace overlab::ptx
