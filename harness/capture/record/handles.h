#pragma once

#include <map>
#include <unordered_map>

#include "capture/record/work.h"
#include "model/trace/trace.h"

namespace overlab::record {

/// Which stream or event each handle stands for. CUDA reuses handles, and ids are never reused.
class Handles {
 public:
  explicit Handles(std::vector<Stream>& streams) : streams_(streams) {}

  /// Turns the null stream into cudaStreamLegacy or cudaStreamPerThread.
  static Handle spelt_out(Handle stream, bool per_thread);

  /// `none` unless it is alive. `stream` is spelt out; `thread` is any number unique to a thread.
  Id stream(Handle stream, Id device, std::uint64_t thread);
  /// The stream that this handle stood for until it was destroyed, or `none`.
  Id destroyed_stream(Handle stream) const;
  Id add_stream(Handle handle, const Stream& stream);
  /// Does nothing when another thread has been given the handle meanwhile.
  void destroy_stream(Handle handle, Id id);
  /// A stream's priority, which an attribute may have changed since its creation.
  int priority(Id stream) const;
  void set_priority(Id stream, int priority) { priorities_[stream] = priority; }

  Id event(Handle event) const;
  /// The event that this handle stood for until it was destroyed, or `none`.
  Id destroyed_event(Handle event) const;
  Id add_event(Handle handle);
  void destroy_event(Handle handle, Id id);
  void note_record(Id event) {
    if (event != none) last_record_[event] = ++records_;
  }
  /// Two events in the order of their latest records.
  std::pair<Id, Id> in_order(Id first, Id second) const;

  void reset_device(Id device);

 private:
  struct Created {
    Id id = none;
    bool destroyed = false;
  };

  std::vector<Stream>& streams_;
  std::unordered_map<Handle, Created> created_;
  std::map<std::pair<Id, std::uint64_t>, Id> built_in_;  ///< by device and thread; 0 for legacy
  std::unordered_map<Id, int> priorities_;
  std::unordered_map<Handle, Created> events_;
  std::vector<std::uint64_t> last_record_;
  std::uint64_t records_ = 0;
};

}  // namespace overlab::record
