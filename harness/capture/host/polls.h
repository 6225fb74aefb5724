#pragma once

#include <ctime>

#include "capture/host/faults.h"

namespace overlab::host {

/// A thread's reads, in a row, of one busy address. If it reads again and again, and leaves off as
/// the bytes change, it was waiting for a flag.
class Poll {
 public:
  bool is_own() const { return reads_ > 0 && thread_ == pthread_self(); }
  bool is_continued_by(const Fault& fault) const {
    return !fault.write && reads_ > 0 && fault.address == first_.address;
  }
  std::uint32_t reads() const { return reads_; }
  std::uint64_t address() const { return first_.address; }
  pthread_t thread() const { return thread_; }

  /// The calling thread reads. The page must be open.
  void note_read(const Fault& fault);
  /// Another thread has opened these pages, so reads of them go unseen for now.
  void note_opening(ByteRange pages);

  bool may_be_a_wait() const { return loops_; }
  bool was_a_wait(bool page_is_open) const;

 private:
  pthread_t thread_{};
  clockid_t clock_{};
  Fault first_;
  std::uint64_t value_ = 0;
  std::uint32_t reads_ = 0;
  std::uint32_t reads_since_change_ = 0;
  Nanos last_read_ = 0;  ///< in the thread's CPU time
  bool loops_ = false;
  bool went_on_unseen_ = false;
};

}  // namespace overlab::host
