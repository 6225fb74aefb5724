#pragma once

#include <functional>
#include <set>
#include <vector>

#include "capture/record/recorder.h"
#include "model/range_map.h"

namespace overlab::record {

/// Where the simulator's managed memory is: on the host at first, and then with whoever last used
/// it or had it prefetched. The watch on the host tells it of the host's use. It counts bytes and
/// not pages, so that two pieces which share a page do not take it from each other.
///
/// A simulated kernel runs long after its launch, so moves are kept in the order of their calls,
/// and a kernel looks back to its own place among them. Each function takes the recorder's lock.
class Residency {
 public:
  enum class Advice : std::uint8_t {
    stays,        ///< kernels reach it where it is
    read_mostly,  ///< the host's reads leave the device its copy
  };

  explicit Residency(Recorder::State& state) : state_(state) {}

  /// The operation is queued on idle devices, so all before it have run.
  void settle(Id operation);
  /// A prefetch has been queued. Returns the bytes that it moves, which become its amount.
  std::uint64_t prefetch(Id operation);
  /// A prefetch, a copy or a memset has taken effect.
  void carried_out(Id operation);
  /// A kernel that began at `start` has run. Returns how long it waited for its pages.
  Nanos fault_in(Id kernel, Nanos start);
  void host_uses(ByteRange bytes, bool writes);

  void advise(ByteRange bytes, Advice advice, bool holds);
  /// The bytes have been freed, or allocated anew.
  void forget(ByteRange bytes);

  /// Calls `visit` for the runs of these bytes that are on a device.
  void for_each_away(ByteRange bytes, const std::function<void(ByteRange)>& visit) const;

 private:
  struct Move {
    Id from = 0;  ///< the first operation that finds the bytes there
    Id device = none;
    Id prefetch = none;

    bool operator==(const Move&) const = default;
  };
  struct Whereabouts {
    std::vector<Move> moves{Move{}};  ///< in order; `none` for a device is the host
    bool stays = false;
    bool read_mostly = false;

    Id device() const { return moves.back().device; }
    bool operator==(const Whereabouts&) const = default;
  };

  bool are_there(const Whereabouts& pages, Id device, Id operation) const;
  void add_move(Whereabouts& pages, const Move& move) const;
  /// Brings the bytes to the operation's device, and returns how many were not there.
  std::uint64_t take(Id operation, ByteRange bytes);
  void changed(ByteRange bytes);
  void add_migrations(Migration whole);

  Recorder::State& state_;
  model::RangeMap<Whereabouts> bytes_;
  std::set<Id> under_way_;  ///< prefetches
  Id settled_ = 0;
  Nanos host_faults_end_ = 0;
};

}  // namespace overlab::record
