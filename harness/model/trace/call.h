#pragma once

#include "model/trace/ids.h"

namespace overlab {

/// What a call means for order. The rules themselves are in model/order.cpp.
enum class CallKind : std::uint8_t {
  other,           ///< no effect on order; also every call made into a capture
  submit,          ///< queues its operations on `stream`: a launch, an async copy, any memset
  blocking_copy,   ///< a copy without Async in its name
  graph_launch,    ///< queues its operations on `stream`, ordered by their `after` lists
  host_work,       ///< runs its one operation on the calling thread
  event_record,    ///< records `event` on `stream`
  stream_wait,     ///< makes `stream` wait for `event`
  device_sync,     ///< waits for `device`; a device reset too
  stream_sync,     ///< waits for `stream`
  event_sync,      ///< waits for `event`
  stream_query,    ///< asks after `stream`; Outcome::not_ready unless it had finished
  event_query,     ///< asks after `event`; reading an elapsed time is one, for its later event
  allocate,        ///< makes [address, address + size) of `memory`; registering too
  release,         ///< frees or unregisters that range; size 0 when the pointer was null
  allocate_async,  ///< the same, in the order of `stream`
  release_async,
  stream_create,
  stream_destroy,
  event_create,
  event_destroy,
  capture_begin,
  capture_end,        ///< `event` numbers the graph that it made
  graph_instantiate,  ///< `event` numbers the executable graph, as it does in graph_launch
  graph_destroy,      ///< `event` numbers the graph or the executable graph
  sleep,              ///< the host slept
  device_record,      ///< records `event` behind all work on `device`
  device_wait,        ///< makes all later work on `device` wait for `event`
  event_export,       ///< gives other processes a handle for `event`; `size` is its digest
  event_import,       ///< makes `event` from a handle with digest `size`, or 0 for another API's
  /// Follows a launch that recorded `event` as it began. Kernels behind a wait for the event can
  /// wait for the launch's end too, from inside.
  dependency_record,
};

enum class Outcome : std::uint8_t { ok, not_ready, failed };

enum class Memory : std::uint8_t { unknown, pageable, pinned, device, managed };

/// One call that the host made. Calls are stored in the order in which they began.
struct Call {
  CallKind kind = CallKind::other;
  Outcome outcome = Outcome::ok;
  Memory memory = Memory::unknown;
  bool captured = false;          ///< it added to a graph instead of running
  bool escaped_capture = false;   ///< it ran at once, on a thread that was capturing other streams
  bool in_host_function = false;  ///< made from inside a stream's host function
  bool lazy_load = false;         ///< a kernel's first launch, which had to load it
  Id name = none;                 ///< in Trace::names: "cudaMemcpyAsync"
  Id error = none;                ///< in Trace::names: "cudaErrorInvalidValue"
  Id site = none;
  Id process = 0;
  Id thread = 0;  ///< threads are numbered from 0, across processes, and never reused
  Id device = 0;  ///< the thread's current device, or that of the memory released
  Id stream = none;
  Id event = none;        ///< events are numbered from 0, across processes, and never reused
  Id other_event = none;  ///< the earlier of an elapsed time's two events
  Id first_operation = 0;
  Id operation_count = 0;
  /// The first call, by any thread, that began after this one returned; `none` is the next call.
  Id returned_before = none;
  /// An operation that the thread waited for after this call, by a flag or a future of its own.
  Id then_awaited = none;
  /// How many calls this row stands for: a polling loop's unanswered queries are folded.
  std::uint32_t repeats = 1;
  std::uint32_t flags = 0;  ///< the flags argument of a create call, as CUDA defines them
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Nanos start = 0;
  Nanos end = 0;
};

}  // namespace overlab
