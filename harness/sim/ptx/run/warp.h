#pragma once

#include <vector>

#include "sim/ptx/run/core.h"

namespace overlab::ptx {

/// A warp's own virtual time since its block began, in cycles.
struct WarpTime {
  u64 busy = 0;
  u64 asleep = 0;

  u64 total() const { return busy + asleep; }
};

/// What a warp brings to a barrier.
struct Arrival {
  u32 barrier = 0;
  /// How many threads it waits for; 0 for all that have not exited.
  u32 threads = 0;
  BarrierKind kind = BarrierKind::sync;
  u32 lanes = 0;
  u32 true_lanes = 0;
};

/// Up to 32 threads. warp.cpp runs them, calls.cpp has their calls, syncs.cpp the points at which
/// they wait for each other, and spins.cpp the loops in which they wait for something else.
class Warp {
 public:
  enum class Status { done, at_barrier, yielded };

  /// What has happened since the last look at a loop.
  enum Event : u32 { polled = 1, polled_global = 2, changed = 4, changed_global = 8 };

  /// Temporary rows in which a warp sync collects its operands from lanes that are apart.
  static constexpr u32 gathering_rows = 24;

  explicit Warp(u32 index) : index_(index) {}

  /// Readies it for a new block.
  void reset();
  /// Runs until every lane has exited, has reached a barrier or has had its turn in a spin.
  Status run(Core& core);
  /// After `at_barrier`.
  Arrival arrival(Core& core) const;
  void pass_barrier(Core& core, u32 result);
  /// Of its registers, its local memory and where its lanes are.
  u64 hash() const;
  /// Fails at the place where its first lanes are.
  [[noreturn]] void fail_here(Core& core, Failure failure);

  u32 index() const { return index_; }
  std::byte* local(u32 lane) { return local_.data() + std::size_t{lane} * local_stride_; }

  WarpTime time;
  u32 events = 0;
  u64 clock_reads = 0;
  /// The last global address that it polled.
  u64 polled_address = 0;

 private:
  /// Lanes that are at the same place.
  struct Group {
    enum State : u8 { ready, resting, at_sync, at_barrier };

    Frame* frame = nullptr;
    u32 segment = 0;
    Mask mask = 0;
    State state = ready;

    const Segment& code() const { return frame->function->code.segments[segment]; }
  };

  Frame& start(Core& core);
  void park(const Group& group);
  bool pick(Group& group, u32& horizon);
  template <bool avx2>
  void run_lanes(Core& core, Frame& frame, u32 first, Mask lanes, u32 horizon);
  OVERLAB_AVX2 void run_lanes_with_avx2(Core& core, Frame& frame, u32 first, Mask lanes,
                                        u32 horizon);
  [[gnu::noinline]] void go_to(Core& core, Group group, u32 segment);
  [[gnu::noinline]] void branch_by_index(Core& core, const Group& group);

  [[gnu::noinline]] void call(Core& core, const Group& group);
  void enter_function(Core& core, const Group& group, u64 address);
  [[gnu::noinline]] void return_from(Core& core, const Group& group);
  [[gnu::noinline]] void exit(Core& core, const Group& group);
  void reserve_stack(u32 bytes);
  void copy_slots(Mask lanes, u32 from_base, const std::vector<Slot>& from, u32 to_base,
                  const std::vector<Slot>& to);

  /// The lanes that a group at a warp sync waits for, its own included.
  Mask members(Core& core, const Group& group) const;
  [[gnu::noinline]] void wait_at_sync(Core& core, Group group);
  bool try_sync(Core& core, Mask lanes);
  bool try_any_sync(Core& core);

  /// At a loop's backward edge: whether the lanes should let others run.
  bool should_rest(Core& core) { return --turns_left_ == 0 && look_at_loop(core); }
  [[gnu::noinline]] bool look_at_loop(Core& core);
  [[gnu::noinline]] void wait_on_clock(const Segment& segment, bool leaves);

  u32 index_;
  bool started_ = false;
  Mask live_ = 0;
  std::vector<Group> groups_;
  /// Each lane's stack, `local_stride_` apart.
  std::vector<std::byte> local_;
  u32 local_stride_ = 0;

  static constexpr u32 turns_between_looks = 8;
  u32 turns_left_ = turns_between_looks;
  struct Looks {
    u64 count = 0;
    u32 polled_in_a_row = 0;
    bool spinning = false;
    u64 hash = 0;
  } looks_;
  struct ClockLoop {
    const Segment* segment = nullptr;
    u64 start = 0;
    u64 turns = 0;
  } clock_loop_;
};

/// Folds bytes, a multiple of 8 of them, into a hash.
u64 hash_bytes(u64 hash, std::span<const std::byte> bytes);

}  // namespace overlab::ptx
