#pragma once

#include "sim/ptx/decode/instruction.h"
#include "sim/ptx/run/warp.h"

/// From a kernel's addresses to the host's bytes. Whatever locates an access also checks it, and
/// adds it to the footprint and the counters.
namespace overlab::ptx {

/// Generic if the instruction names none.
Space take_space(Instruction& instruction);
/// Sets `in[0]` and `offset` from an argument in brackets, given `space`. The address is wide in
/// global, constant and generic space, and narrow in the others.
void set_address(Step& step, Instruction& instruction, const Argument& argument);
/// Takes the modifiers about order and caching, and says whether another thread's write must show.
bool take_ordering(Instruction& instruction);

/// The generic address of a space's first byte.
u64 window_of(Space space);
/// Of a generic address. Constant memory counts as global.
Space space_of(u64 address);

using Pointers = std::array<std::byte*, warp_size>;

/// For each lane in the mask.
[[gnu::noinline]] void locate(const Step& step, Core& core, Access access, Pointers& pointers);
/// For bytes at a generic address, with no need to be aligned.
std::byte* locate_bytes(const Step& step, Core& core, u32 lane, u64 address, u32 bytes,
                        Access access);

inline void add_sectors(Core& core, Access access, u64 sectors) {
  if (access == Access::read) core.counters.sectors_read += sectors;
  if (access == Access::write) core.counters.sectors_written += sectors;
}

/// The turns that lanes take at shared memory's 32 banks, if they are `stride` bytes apart.
inline u32 bank_passes(u32 stride, u32 lanes) {
  constexpr u32 row_bytes = 128;
  if (stride <= 4) return 1;
  return std::max(lanes * std::min(stride & -stride, row_bytes) / row_bytes, 1U);
}

inline void note_change(Core& core, bool global) {
  core.warp->events |= global ? Warp::changed | Warp::changed_global : Warp::changed;
  core.changes += global;
}

}  // namespace overlab::ptx
