// Laps are joined in two passes. The first looks at the turns of one loop, which are either pieces
// of a job or repeats of it. The second looks at whole loops, since only a loop's totals can show
// that it does the same job as other code did before.
#include "judge/phases/cuts.h"

#include <unordered_set>

namespace overlab::analysis {
namespace {

/// A sweep's sizes differ by at least this factor, and a job's even pieces by less.
constexpr double sweep_step = 1.02;
/// No host fills memory at more bytes in a nanosecond.
constexpr std::uint64_t fastest_refill = 100;
/// A warm-up takes less than this share of the work behind it.
constexpr double little_work = 0.1;

bool is_larger(const Stretch& one, const Stretch& other) {
  return static_cast<double>(one.uploaded) >= sweep_step * static_cast<double>(other.uploaded) &&
         one.uploaded >= least_data;
}

bool upload_as_much(const Stretch& one, const Stretch& other) {
  const auto [less, more] = std::minmax(one.uploaded, other.uploaded);
  return more - less <= more / 100;
}

bool share_a_kernel(const Stretch& before, const Stretch& next) {
  return std::ranges::any_of(next.kernel_names,
                             [&](Id name) { return before.kernel_names.contains(name); });
}

/// Most of the host bytes of one of them go up in both, and are not known to have changed.
bool uploads_again(const Stretch& before, const Stretch& next) {
  const std::uint64_t common = before.sources.common(next.sources);
  const bool is_only_a_table = common < before.sources.size() / 256;
  return common >= least_data && next.source_state != SourceState::changed &&
         2 * common >= std::min(before.sources.size(), next.sources.size()) && !is_only_a_table;
}

bool takes_up_results(const Stretch& before, const Stretch& next) {
  return before.results.common(next.sources) > 0;
}

class Cutter {
 public:
  Cutter(const Window& whole, const Timers& timers) : whole_(whole), timers_(timers) {
    for (const Call& call : whole.trace.calls) {
      if (call.kind == CallKind::allocate || call.kind == CallKind::allocate_async) {
        allocations_.insert(call.address);
      }
    }
    for (const Operation& operation : whole.trace.operations) {
      if (operation.kind == OperationKind::upload && operation.call != none &&
          source_state(whole.trace.calls[operation.call]) == SourceState::updated) {
        updating_steps_.insert(step_of(operation));
      }
    }
  }

  std::deque<Go> cut() && {
    for_each_lap(whole_, timers_, [&](Stretch lap) { take_lap(std::move(lap)); });
    if (loop_.first_work != none) take_loop();
    return std::move(goes_);
  }

 private:
  void take_lap(Stretch lap) {
    const bool alike = is_alike(last_lap_, lap);
    const bool advances =
        takes_next_piece(last_lap_, lap) && (alike || !uploads_again(last_lap_, lap));
    if (loop_.first_work == none) {
      loop_ = {lap};
    } else if (advances || (alike && !repeats_job(last_lap_, loop_, lap))) {
      loop_.stops_between_pieces =
          loop_.stops_between_pieces || advances || may_be_staged(last_lap_, lap);
      loop_.add(lap);
    } else {
      take_loop();
      loop_ = {lap};
      loop_is_repeat_ = alike;
    }
    last_lap_ = std::move(lap);
  }

  void take_loop() {
    if (!goes_.empty() && !loop_is_repeat_) {
      Go& go = goes_.back();
      go.is_warm_up = is_warm_up(go, loop_);
      if (!go.is_warm_up && !starts_again(go, loop_)) {
        go.stops_between_pieces |= loop_.stops_between_pieces ||
                                   (reuses_code(go, loop_) && may_be_staged(last_loop_, loop_));
        go.add(loop_);
        last_loop_ = std::move(loop_);
        return;
      }
    }
    goes_.push_back(loop_);
    last_loop_ = std::move(loop_);
  }

  static bool is_alike(const Stretch& one, const Stretch& other) {
    return one.operations() == other.operations() && one.steps == other.steps;
  }

  static bool reuses_code(const Stretch& before, const Stretch& next) {
    return std::ranges::all_of(next.steps, [&](Step step) { return before.steps.contains(step); });
  }

  /// It uploads the same host bytes, which were not seen to change, and the host had too little
  /// time of its own to refill them.
  bool was_left_alone(const Stretch& before, const Stretch& next) const {
    if (before.sources.common(next.sources) == 0 || next.source_state == SourceState::changed) {
      return false;
    }
    const std::vector<Call>& calls = whole_.trace.calls;
    Nanos own_time = 0;
    for (Id call = before.first_work; call < next.first_work; ++call) {
      own_time += std::max<Nanos>(calls[call + 1].start - calls[call].end, 0);
    }
    return static_cast<std::uint64_t>(own_time) < next.sources.size() / fastest_refill;
  }

  /// The host works on an array between its trips to the device. One stream's asynchronous copies
  /// look just the same when pieces take turns in a staging buffer, so they count only if the host
  /// was seen to work in place.
  bool is_next_step(const Stretch& before, const Stretch& next) const {
    if (next.queues_copies) {
      const auto updates = [&](Step step) { return next.steps.contains(step); };
      return takes_up_results(before, next) &&
             (next.is_pipeline() || std::ranges::any_of(updating_steps_, updates));
    }
    return takes_up_results(before, next) ||
           (!next.pins_sources && before.sources.common(next.sources) > 0);
  }

  /// Each brings data of its own, perhaps through the same buffers, and needs none of the other's.
  bool may_be_staged(const Stretch& before, const Stretch& next) const {
    return next.kernels > 0 && next.uploaded >= least_data &&
           before.reads_results < next.first_work && !is_next_step(before, next) &&
           !was_left_alone(before, next);
  }

  /// It copies the bytes that lie next to those of the lap before, in the same buffer.
  bool takes_next_piece(const Stretch& before, const Stretch& next) const {
    for (const auto side : {&Stretch::sources, &Stretch::results, &Stretch::targets}) {
      const ByteSet& done = before.*side;
      for (const auto& [begin, end] : next.*side) {
        if (end - begin < least_data) continue;
        const bool follows = done.contains(begin - 1) && !done.contains(end - 1);
        const bool precedes = done.contains(end) && !done.contains(begin);
        if ((follows && !allocations_.contains(begin)) || (precedes && !allocations_.contains(end)))
          return true;
      }
    }
    return false;
  }

  bool timed_apart(const Stretch& before, const Stretch& next) const {
    return are_timed_apart(timers_, before.last_work, next.first_work);
  }

  /// For code that has run before, as `last`, which is the end of `all`.
  bool repeats_job(const Stretch& last, const Stretch& all, const Stretch& next) const {
    if (!whole_.trace.has_addresses || last.reads_results >= next.first_work) return false;
    const bool timed = timed_apart(last, next);
    const bool again = uploads_again(all, next);
    const bool grows = next.is_whole() && is_larger(next, last);
    const bool shrinks = next.is_whole() && is_larger(last, next);
    if (next.has_many_pieces() && !takes_up_results(last, next)) return true;
    if (next.is_pipeline()) return timed || again || grows || shrinks;
    if (!next.is_whole()) return false;
    // On one stream, a staging buffer that is refilled with constant data looks like a repeat.
    const bool left_alone = was_left_alone(last, next);
    // Pieces take turns among streams, and repeats do not.
    const bool seems_again =
        again && (last.streams == next.streams || next.source_state == SourceState::unchanged);
    if (timed) return seems_again || left_alone || grows || shrinks;
    return (again && (left_alone || next.source_state == SourceState::unchanged)) ||
           (grows && all.first_work == last.first_work);
  }

  /// Nothing uses what it made, and it is small or is done again.
  bool is_warm_up(const Go& go, const Stretch& next) const {
    const bool launches_each_once = go.kernels == go.kernel_names.size();
    if (!whole_.trace.has_addresses && (go.downloads > 0 || !launches_each_once)) return false;
    if (go.kernels == 0 || go.likely_reads_results >= next.first_work) return false;
    const bool same_kernel = share_a_kernel(go, next);
    if (static_cast<double>(go.duration) < little_work * static_cast<double>(next.duration)) {
      return same_kernel || (go.downloads == 0 && go.overwrites_results >= next.first_work);
    }
    if (!whole_.trace.has_addresses)
      return same_kernel && go.uploads == 0 && next.is_whole() && !reuses_code(go, next);
    return same_kernel && go.downloads == 0 && launches_each_once &&
           go.overwrites_results >= next.first_work && go.reads_inputs < next.first_work &&
           !reuses_code(go, next);
  }

  /// Without addresses no flow is seen, and a program's steps look just like repeats of it. So it
  /// takes the same job in other pieces, or on other streams.
  bool seems_to_start_again(const Go& go, const Go& next) const {
    const bool other_streams = go.streams.size() != next.streams.size();
    if (!share_a_kernel(go, next) || !(other_streams || go.uploads != next.uploads)) return false;
    if (timed_apart(go, next)) return other_streams || (go.is_whole() && next.is_whole());
    return go.is_whole() && next.is_whole() && other_streams && upload_as_much(go, next);
  }

  bool starts_again(const Go& go, const Go& next) const {
    if (!whole_.trace.has_addresses) return seems_to_start_again(go, next);
    if (reuses_code(go, next) && !next.is_pipeline() && !next.stops_between_pieces) {
      return repeats_job(last_loop_, go, next);
    }
    const bool timed = timed_apart(go, next);
    const bool again = uploads_again(go, next);
    const bool same_kernel = share_a_kernel(go, next);
    const bool is_used = go.likely_reads_results >= next.first_work;
    if (go.reads_results >= next.first_work) {
      // A table that the first one made, or a buffer that was not reset, does not make them one.
      const bool other_order = go.streams.size() != next.streams.size();
      return (same_kernel && timed && other_order) || (again && (same_kernel || timed));
    }
    if (again && next.kernels > 0) return true;
    if (!go.is_whole() || !next.is_whole()) {
      const bool other_order = same_kernel && go.streams.size() != next.streams.size();
      if (timed) return other_order || (!is_used && go.reads_inputs < next.first_work);
      return other_order && !is_used && go.kernels == next.kernels && go.kernels > 1;
    }
    const bool at_timer = timers_.starts_within(go.last_work, next.first_work) ||
                          timers_.stops_within(go.last_work, next.first_work);
    if (timed || (at_timer && same_kernel)) return true;
    // The same amount of data in other pieces or in another way; or other code, and one of the two
    // is a pipeline.
    const bool has_pipeline = go.is_pipeline() || next.is_pipeline() || next.has_many_pieces();
    if (go.uploads == next.uploads) {
      const bool other_way = !reuses_code(go, next) || go.streams.size() != next.streams.size() ||
                             go.stops_between_pieces != next.stops_between_pieces;
      return has_pipeline && same_kernel && other_way && upload_as_much(go, next) &&
             !takes_up_results(go, next);
    }
    return upload_as_much(go, next) ||
           (has_pipeline && !reuses_code(go, next) && (same_kernel || !is_used));
  }

  const Window& whole_;
  const Timers& timers_;
  std::unordered_set<std::uint64_t> allocations_;  ///< where each begins
  std::set<Step> updating_steps_;  ///< uploads of results that the host has changed in place
  Stretch last_lap_;
  Go loop_;
  bool loop_is_repeat_ = false;
  Stretch last_loop_;
  std::deque<Go> goes_;
};

}  // namespace

std::deque<Go> cut_into_goes(const Window& whole, const Timers& timers) {
  return Cutter(whole, timers).cut();
}

}  // namespace overlab::analysis
