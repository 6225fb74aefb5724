#include "sim/ptx/instructions/addresses.h"

#include <utility>

#include "sim/ptx/instructions/attempt.h"

namespace overlab::ptx {
namespace {

/// What the lanes of one access reached.
struct Reached {
  bool global = false;
  bool shared = false;
  bool local = false;
};

/// A lane in the same sector as the one before it is free.
void count_sectors(Core& core, Access access, const Pointers& pointers, const u64* addresses,
                   u64 offset, Mask lanes) {
  u64 sectors = 0;
  u64 previous = ~u64{0};
  for (const u32 lane : Lanes(lanes)) {
    __builtin_prefetch(pointers[lane]);
    const u64 sector = (addresses[lane] + offset) / sector_bytes;
    sectors += sector != std::exchange(previous, sector);
  }
  add_sectors(core, access, sectors);
}

/// The usual scattered access. Its loops are short, so that their cache misses overlap.
bool locate_in_one_allocation(const Step& step, Core& core, Access access, Pointers& pointers) {
  const u64* addresses = core.row<u64>(step.in[0]);
  const u32 bytes = step.bytes();
  const u64 first = addresses[first_lane(core.mask)] + step.offset;
  View* view = first < first_reserved_address ? core.memory.find(first, bytes, step.hint) : nullptr;
  if (view == nullptr || (access != Access::read && !view->writable)) return false;

  std::array<u64, warp_size> offsets;
  u32 count = 0;
  u64 farthest = 0;
  u64 any_bits = view->address;
  for (const u32 lane : Lanes(core.mask)) {
    const u64 offset = offsets[count++] = addresses[lane] + step.offset - view->address;
    farthest = std::max(farthest, offset);
    any_bits |= offset;
  }
  if (farthest > view->size - bytes || (any_bits & (bytes - 1)) != 0) return false;
  count = 0;
  for (const u32 lane : Lanes(core.mask)) pointers[lane] = view->bytes + offsets[count++];
  count_sectors(core, access, pointers, addresses, step.offset, core.mask);
  core.memory.mark_each(*view, access, std::span(offsets).first(count), bytes);
  return true;
}

Reached locate_each(const Step& step, Core& core, Access access, Pointers& pointers) {
  const u32 bytes = step.bytes();
  const u64 window = window_of(step.space);
  Reached reached;
  Mask global_lanes = 0;
  for (const u32 lane : Lanes(core.mask)) {
    const u64 address = window != 0
                            ? window + static_cast<s32>(core.row(step.in[0])[lane] + step.offset)
                            : core.row<u64>(step.in[0])[lane] + step.offset;
    const Attempt attempt = {step, core, lane, address, bytes, access};
    if ((address & (bytes - 1)) != 0) attempt.fail_misaligned();
    const Space space = space_of(address);
    pointers[lane] = space == Space::global ? attempt.in_global() : attempt.on_chip(space);
    global_lanes |= Mask{space == Space::global} << lane;
    reached.shared |= space == Space::shared;
    reached.local |= space == Space::local;
  }
  reached.global = global_lanes != 0;
  count_sectors(core, access, pointers, core.row<u64>(step.in[0]), step.offset, global_lanes);
  return reached;
}

/// The usual access of shared or local memory, in which no lane faults.
bool locate_on_chip(const Step& step, Core& core, Pointers& pointers) {
  const bool shared = step.space == Space::shared;
  const u32* addresses = core.row(step.in[0]);
  u32 farthest = 0;
  u32 any_bits = 0;
  for (const u32 lane : Lanes(core.mask)) {
    const u32 offset = addresses[lane] + step.offset;
    farthest = std::max(farthest, offset);
    any_bits |= offset;
  }
  const u64 size = shared ? core.shared.size() : core.frame->stack_end;
  if (u64{farthest} + step.bytes() > size || (any_bits & (step.bytes() - 1)) != 0) return false;
  std::byte* start = shared ? core.shared.data() : core.warp->local(0);
  const std::size_t lane_stride = shared ? 0 : core.warp->local(1) - start;
  for (const u32 lane : Lanes(core.mask)) {
    pointers[lane] = start + lane * lane_stride + static_cast<u32>(addresses[lane] + step.offset);
  }
  return true;
}

/// Takes the first two lanes to show how far apart all are.
u32 bank_passes_of(const Pointers& pointers, Mask mask) {
  const Mask others = mask & (mask - 1);
  if (others == 0) return 1;
  const auto address = [&](Mask lanes) {
    return reinterpret_cast<std::uintptr_t>(pointers[first_lane(lanes)]);
  };
  return bank_passes(address(others) - address(mask), std::popcount(mask));
}

}  // namespace

u64 window_of(Space space) {
  if (space == Space::shared) return shared_window;
  if (space == Space::local) return local_window;
  return space == Space::parameter ? parameter_window : 0;
}

Space space_of(u64 address) {
  // A little below a window is a negative index into it.
  const u64 window = (address + (u64{1} << 39)) & ~low_bits(40);
  if (window == shared_window) return Space::shared;
  if (window == local_window) return Space::local;
  return window == parameter_window ? Space::parameter : Space::global;
}

void locate(const Step& step, Core& core, Access access, Pointers& pointers) {
  Reached reached = {step.in[0].wide, step.space == Space::shared, step.space == Space::local};
  const bool done = reached.global
                        ? locate_in_one_allocation(step, core, access, pointers)
                        : (reached.shared || reached.local) && locate_on_chip(step, core, pointers);
  if (!done) reached = locate_each(step, core, access, pointers);

  if (reached.shared) core.counters.shared_accesses += bank_passes_of(pointers, core.mask);
  core.counters.local_accesses += reached.local && step.unit != Unit::none;
  if (!reached.global && !reached.shared) return;
  if (access == Access::write) note_change(core, reached.global);
  if (step.polls) core.warp->events |= Warp::polled;
  if (step.polls && reached.global) {
    core.warp->events |= Warp::polled_global;
    core.warp->polled_address = core.row<u64>(step.in[0])[first_lane(core.mask)] + step.offset;
  }
}

std::byte* locate_bytes(const Step& step, Core& core, u32 lane, u64 address, u32 bytes,
                        Access access) {
  const Attempt attempt = {step, core, lane, address, bytes, access};
  const Space space = space_of(address);
  if (access == Access::write) note_change(core, space == Space::global);
  return space == Space::global ? attempt.in_global() : attempt.on_chip(space);
}

}  // namespace overlab::ptx
