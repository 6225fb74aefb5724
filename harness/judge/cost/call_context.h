#pragma once

#include <vector>

#include "judge/scope.h"

namespace overlab::analysis {

/// With no plan to say which work matters, what the calls of a scope say of each other.
class CallContext {
 public:
  struct Facts {
    bool delivers = false;      ///< it awaits work that writes memory which the host can read
    bool frees_source = false;  ///< it awaits an upload from pinned memory that goes up again
    bool other_stream = false;  ///< it awaits work that was running on another stream
    bool real_work = false;     ///< it awaits more than memsets, and kernels that only warm up
    bool within_flow = false;   ///< later work builds on a kernel or a download before it
    bool beside_timer = false;  ///< a timer starts or stops between the work before and after it
    bool held_by_barrier = false, holds_barrier = false;
    Id last_operation = none;  ///< the latest to have been submitted, by this call or before
  };

  explicit CallContext(const Scope& scope);

  const Facts& of(Id call) const { return calls_[call - first_call_]; }
  bool is_last(Id call) const { return call >= last_work_; }
  /// Start-up fills buffers on one stream before any kernel; clean-up has no work behind it.
  bool is_routine(Id call) const;
  /// Work on other streams was in flight, and more came behind.
  bool stalls_other_streams(Id call, model::Cause cause) const;

 private:
  Facts& at(Id call) { return calls_[call - first_call_]; }
  void note_waits();
  void note_barriers(Id node);
  void note_flows();
  void note_neighbours();
  void share_purpose(Id first, Id end);
  bool was_running(Id join, Id call) const;

  const Scope& scope_;
  const Window& window_ = scope_.window;
  const Trace& trace_ = scope_.trace;
  const Id first_call_ = window_.first_call;
  std::vector<Facts> calls_;
  Id last_work_ = 0;
  Id first_kernel_ = none;
  Id second_stream_ = none;
};

}  // namespace overlab::analysis
