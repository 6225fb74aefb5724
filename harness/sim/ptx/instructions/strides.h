// The quick way to locate an access: when each half of a warp steps evenly through memory, there is
// one check and one mark for each half. Halves, because the rows of a 16 by 16 block are. Whatever
// does not fit, a fault included, is left to `locate`.
#pragma once

#include "sim/ptx/instructions/addresses.h"

namespace overlab::ptx {

inline constexpr u32 half_warp = warp_size / 2;

/// Lane `i` of half `h` is at `starts[h] + i * stride`.
struct Strided {
  std::array<std::byte*, 2> starts;
  u32 stride;
};

template <class Address>
[[gnu::always_inline]] inline bool steps_evenly(const Address* addresses, u32 stride) {
  Address differs = 0;
  OVERLAB_INDEPENDENT
  for (u32 lane = 0; lane < half_warp; ++lane) {
    const Address distance = lane * stride;
    differs |= (addresses[lane] - distance) ^ addresses[0];
    differs |= (addresses[half_warp + lane] - distance) ^ addresses[half_warp];
  }
  return differs == 0;
}

[[gnu::always_inline]] inline bool locate_strided_shared(const Step& step, Core& core,
                                                         Access access, u32 bytes, Strided& found) {
  const u32* addresses = core.row(step.in[0]);
  const u32 stride = addresses[1] - addresses[0];
  const u32 first = addresses[0] + step.offset;
  const u32 second = addresses[half_warp] + step.offset;
  const u64 end = std::max(first, second) + u64{stride} * (half_warp - 1) + bytes;
  if (((first | second | stride) & (bytes - 1)) != 0 || end > core.shared.size() ||
      !steps_evenly(addresses, stride)) {
    return false;
  }
  found = {{&core.shared[first], &core.shared[second]}, stride};
  core.counters.shared_accesses += bank_passes(stride, warp_size);
  if (access == Access::write) note_change(core, false);
  return true;
}

[[gnu::always_inline]] inline void note_range(Core& core, View& view, Access access, u64 start,
                                              u32 length) {
  core.memory.mark(view, access, start, length);
  add_sectors(core, access, (start % sector_bytes + length + sector_bytes - 1) / sector_bytes);
}

/// `stride` is 0 or `bytes`.
[[gnu::always_inline]] inline bool locate_strided_global(const Step& step, Core& core,
                                                         Access access, u32 bytes, u32 stride,
                                                         Strided& found) {
  const u64* addresses = core.row<u64>(step.in[0]);
  const u64 first = addresses[0] + step.offset;
  const u64 second = addresses[half_warp] + step.offset;
  const u32 length = stride * (half_warp - 1) + bytes;
  if (((first | second) & (bytes - 1)) != 0 || first >= first_reserved_address ||
      !steps_evenly(addresses, stride)) {
    return false;
  }
  View* view = core.memory.find(first, length, step.hint);
  if (view == nullptr || !view->holds(second, length)) return false;
  if (access == Access::write && !view->writable) return false;
  found = {{view->bytes + (first - view->address), view->bytes + (second - view->address)}, stride};

  if (second - first <= length) {
    note_range(core, *view, access, first, second - first + length);
  } else {
    note_range(core, *view, access, first, length);
    note_range(core, *view, access, second, length);
  }
  if (access == Access::write) note_change(core, true);
  // A later warp most likely goes on from here, and the host's own prefetcher cannot tell.
  const u32 ahead = second - first == length ? 1024 : 128;
  for (const std::byte* start : found.starts) {
    __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(start) + ahead));
  }
  return true;
}

/// `bytes` is `step.bytes()`, which the caller may know when it is compiled.
[[gnu::always_inline]] inline bool locate_strided(const Step& step, Core& core, Access access,
                                                  u32 bytes, Strided& found) {
  if (core.mask != all_lanes || step.polls) return false;
  if (step.space == Space::shared) return locate_strided_shared(step, core, access, bytes, found);
  if (!step.in[0].wide) return false;
  // Two calls, so that each is compiled for its own stride.
  const u64* addresses = core.row<u64>(step.in[0]);
  if (addresses[1] == addresses[0])
    return locate_strided_global(step, core, access, bytes, 0, found);
  return locate_strided_global(step, core, access, bytes, bytes, found);
}

}  // namespace overlab::ptx
