#pragma once

#include <vector>

#include "model/trace/access.h"

namespace overlab {

enum class OperationKind : std::uint8_t {
  kernel,
  upload,
  download,
  device_copy,  ///< within a device or between two
  host_copy,    ///< host to host, by a CUDA call
  memset,
  host_function,  ///< queued on a stream, run by CUDA's thread
  host_work,      ///< a lab's host function, or a memcpy, on the solution's own thread
};

/// When a copy of a batch reads its source: cudaMemcpySrcAccessOrder, with the same numbers.
enum class SourceOrder : std::uint8_t { unbatched, stream, during_call, any };

/// In place of an operation's priority: it has the one that its stream was created with.
inline constexpr int stream_priority = 1 << 30;

/// One piece of work that a call set going.
struct Operation {
  OperationKind kind = OperationKind::kernel;
  /// The host side of a copy, or what a memset fills; known even when addresses are not.
  Memory host_memory = Memory::unknown;
  Provenance provenance = Provenance::arguments;
  bool timed = false;   ///< `start` and `end` are known
  bool narrow = false;  ///< a kernel that leaves room for others beside it
  bool faults = false;  ///< a lab's kernel that strays outside its memory, or Trace::fault's
  /// A simulated kernel with a volatile or atomic load, as a wait for a flag needs.
  bool polls = false;
  /// A pinned source that the host changed, seen by looking rather than by a call. It is the
  /// operation of a host_work call placed where the change was noticed, and has no site.
  bool noticed = false;
  SourceOrder source_order = SourceOrder::unbatched;
  Id name = none;    ///< in Trace::names: a kernel's or host function's name
  Id call = none;    ///< `none` when an imported trace lacks it
  Id site = none;    ///< its call's site, or the line that put it in a graph
  Id stream = none;  ///< `none` for host_work
  Id device = 0;
  Id source_device = none;  ///< of a peer copy; `none` when it is not known
  Id target_device = none;
  int priority = stream_priority;  ///< from an attribute; read it with Trace::priority_of
  std::uint64_t amount = 0;  ///< bytes of a copy or memset; elements that declared work processes
  Nanos nominal = 0;         ///< how long a lab's or a simulated kernel lasts on the model device
  Nanos start = 0;
  Nanos end = 0;
  std::vector<Access> accesses;  ///< a copy has two: its source, then its destination
  std::vector<Id> after;         ///< in a graph launch: earlier operations that this one follows

  bool is_declared() const { return provenance == Provenance::declared; }
  bool is_guessed() const { return provenance == Provenance::guessed; }
};

inline bool is_transfer(OperationKind kind) {
  return kind == OperationKind::upload || kind == OperationKind::download;
}

/// A load, a store or a wait of the host's own, which makes no call.
inline bool is_host_access(const Operation& operation) {
  return operation.kind == OperationKind::host_work && operation.provenance == Provenance::measured;
}

inline bool on_host(OperationKind kind) {
  return kind == OperationKind::host_function || kind == OperationKind::host_work;
}

}  // namespace overlab
