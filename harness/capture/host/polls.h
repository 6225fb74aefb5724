#pragma once

#include <ctime>

#include "capture/host/faults.h"

namespace overlab::host {

/// A thread's reads of one busy address. If it reads again and again, and leaves off as the bytes
/// change, it was waiting for a flag.
class Poll {
 public:
  Poll() = default;
  /// For the calling thread. Its first few reads are to get `old_value`, if there is one.
  Poll(const Fault& first, std::optional<std::uint64_t> old_value);

  bool is_own() const { return reads_ > 0 && thread_ == pthread_self(); }
  bool is_continued_by(const Fault& fault) const {
    return !fault.write && is_own() && fault.address == first_.address;
  }
  std::uint32_t reads() const { return reads_; }
  ByteRange first_byte() const { return {first_.address, first_.address + 1}; }
  pthread_t thread() const { return thread_; }

  /// The calling thread reads. The page must be open. Returns the old value, if it is to get that.
  std::optional<std::uint64_t> note_read(const Fault& fault);
  void forget_old_value() { old_value_.reset(); }
  /// These pages have been opened, so reads of them go unseen for now.
  void note_opening(ByteRange pages);
  /// Whether the thread may have read on unseen, so that `look_again` is due.
  bool went_on_unseen() const { return went_on_unseen_; }
  /// The page must be open.
  void look_again();

  bool loops() const { return loops_; }
  bool has_changed() const { return changed_unseen_ || reads_since_change_ < reads_; }
  bool was_a_wait() const;

 private:
  std::uint64_t value_now() const;

  pthread_t thread_{};
  clockid_t clock_{};
  Fault first_;
  std::optional<std::uint64_t> old_value_;
  std::uint64_t value_ = 0;
  std::uint32_t reads_ = 0;
  std::uint32_t reads_since_change_ = 0;
  Nanos last_read_ = 0;  ///< in the thread's CPU time
  bool loops_ = false;
  bool went_on_unseen_ = false;
  bool changed_unseen_ = false;
};

}  // namespace overlab::host
