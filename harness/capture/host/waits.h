#pragma once

#include <array>

#include "capture/host/old_values.h"
#include "capture/host/pages.h"
#include "capture/host/polls.h"
#include "capture/host/touches.h"

namespace overlab::host {

/// Tells the reads of busy bytes that wait for a flag from those that come too soon. It allocates
/// nothing. Not thread-safe.
class Waits {
 public:
  Waits(Pages& pages, Touches& touches) : pages_(pages), touches_(touches) {}

  void keep_old_values(ByteRange bytes);
  void forget_old_values(ByteRange bytes);

  /// The calling thread's earlier reads of this address, or null.
  Poll* continued_by(const Fault& fault);
  /// Whether the calling thread reads so few addresses that they may be flags, polled in turn.
  bool may_follow_another() const;
  /// `is_known`: work is sure to write these bytes.
  Poll& begin(const Fault& fault, bool is_known);
  /// Pages have been opened by the calling thread, or for it.
  void note_opening(ByteRange pages, bool own_reads_too);

  /// Sees whether the bytes have changed since the thread was last seen to read them.
  void look_again(Poll& poll);
  /// Notes the waits that have ended, since the program has gone on to something else.
  void settle();
  /// The same, and the calling thread's other reads were no wait.
  void end_own();

  /// Reads that may yet be stepped over, among those that turn out to be no wait.
  std::int64_t steps_left = 100'000;

 private:
  void end_wait_of(pthread_t thread);

  Pages& pages_;
  Touches& touches_;
  OldValues old_values_;
  std::array<Poll, 96> polls_;
};

}  // namespace overlab::host
