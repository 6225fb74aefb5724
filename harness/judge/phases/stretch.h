#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "judge/order/window.h"
#include "judge/phases/byte_set.h"
#include "judge/phases/timers.h"
#include "model/trace/source_state.h"

namespace overlab::analysis {

/// An upload of less is a parameter, and not a job's data.
inline constexpr std::uint64_t least_data = 4096;

/// What makes an operation the same step of the code as another.
using Step = std::tuple<Id, OperationKind, Id>;
inline Step step_of(const Operation& one) { return {one.site, one.kind, one.name}; }

/// How long an operation took or, where it has no times, would take on the model device.
Nanos duration_of(const Operation& operation);

/// A summary of some consecutive work on the device. Memsets only prepare for it, and count for
/// nothing but their place.
struct Stretch {
  void add(const Stretch& next);
  void add(const Trace& trace, const Operation& operation);

  /// It takes data up, works on it and brings results down.
  bool is_whole() const { return uploads > 0 && kernels > 0 && downloads > 0; }
  /// It is a loop over pieces, on several streams or on the branches of a graph.
  bool is_pipeline() const {
    return (streams.size() > 1 || branches) && operations() >= 2 * steps.size();
  }
  /// It takes enough pieces up and down to be a whole job, on any number of streams.
  bool has_many_pieces() const {
    return std::min({uploads, kernels, downloads}) >= 4 && operations() >= 4 * steps.size() &&
           2 * sources.size() > uploaded;
  }
  std::size_t operations() const { return uploads + kernels + downloads; }

  Id first_call = none;
  Id first_work = none;  ///< the call of its first operation that is no memset
  Id last_work = none;
  std::size_t uploads = 0, kernels = 0, downloads = 0;
  std::uint64_t uploaded = 0, downloaded = 0;
  Nanos duration = 0;  ///< the sum of its operations'
  std::set<Step> steps;
  std::set<Id> streams;
  bool branches = false;
  bool queues_copies = false;  ///< one of its copies was asked to be asynchronous
  bool pins_sources = false;
  std::set<Id> kernel_names;
  ByteSet sources, results;  ///< the host's side of its uploads and of its downloads
  ByteSet targets;           ///< the device's side of its uploads
  /// Of its first upload of data that has one: `changed` if any has changed.
  SourceState source_state = SourceState::unknown;

  // The last call whose work does this to its bytes; 0 when there is none.
  Id reads_results = 0;         ///< what its kernels wrote
  Id likely_reads_results = 0;  ///< the same, or by a guess that has more than one name behind it
  Id reads_inputs = 0;          ///< what it uploaded
  Id overwrites_results = 0;
};

/// Cuts a program's work wherever it might start again: the host knows that the device is idle,
/// and the work so far is followed by an upload, or by a kernel that does not build on it.
void for_each_lap(const Window& whole, const Timers& timers,
                  const std::function<void(Stretch)>& visit);

/// Whether one timer stops and another starts between the two.
bool are_timed_apart(const Timers& timers, Id last_work, Id next_work);

}  // namespace overlab::analysis
