#pragma once

#include <array>
#include <unordered_map>

#include "capture/record/state.h"
#include "model/range_map.h"

namespace overlab::record {

/// When something ran on the device: one of CUPTI's activity records, as plain data.
struct Timing {
  enum class Kind : std::uint8_t { kernel, copy, memset };

  Kind kind = Kind::kernel;
  std::uint32_t correlation = 0;  ///< shared with the call that caused it
  std::uint64_t node = 0;         ///< the tag of its graph node, or 0
  std::uint64_t bytes = 0;
  std::string_view symbol;
  Nanos start = 0;
  Nanos end = 0;
  std::uint64_t copies = 1;  ///< neighbours in a batch may share one record
};

/// A migration as CUPTI records it.
struct PagesMoved {
  Migration migration;
  std::uint64_t address = 0;
};

/// Gives operations their times. Records arrive in any order. Use it under the recorder's lock.
class Timings {
 public:
  explicit Timings(Recorder::State& state) : state_(state) {}

  /// `symbol` is that of a launch's kernel, if it is known.
  void expect(std::uint32_t correlation, Recorder::State::Result result, std::string_view symbol);
  /// A record whose call has not returned yet gets one more try, with the next batch.
  void apply(std::vector<Timing> batch);
  /// Pages that a prefetch moved give it its times and its amount. The rest are migrations.
  void apply_migrations(std::vector<PagesMoved> batch);

 private:
  struct Expected {
    Recorder::State::Result result;
    std::size_t symbol_hash = 0;
    Id timed_copies = 0;  ///< of a batch: how many at its start have their times
  };

  bool place(const Timing& timing);
  bool place(const PagesMoved& moved);
  void place_in_batch(Expected& expected, const Timing& timing);
  void give_times(Id id, Nanos start, Nanos end);
  Id find_in_call(const Expected& expected, const Timing& timing) const;
  Id find_in_graph(const Expected& expected, const Timing& timing);

  Recorder::State& state_;
  std::unordered_map<std::uint32_t, Expected> expected_;
  std::vector<Timing> early_;
  /// To the host and to a device: the operations that prefetched each byte, in order.
  std::array<model::RangeMap<std::vector<Id>>, 2> prefetches_;
  /// Which operations bear each tag, in the graph that was asked about last.
  const FlatGraph* indexed_ = nullptr;
  std::unordered_multimap<std::uint64_t, Id> by_tag_;
};

}  // namespace overlab::record
