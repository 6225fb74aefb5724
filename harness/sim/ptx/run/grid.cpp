#include "sim/ptx/run/grid.h"

#include <algorithm>
#include <cstring>

#include "sim/ptx/run/lanes.h"

namespace overlab::ptx {
namespace {

Dim3 unflatten(u64 index, const Dim3& size) {
  return {static_cast<u32>(index % size[0]), static_cast<u32>(index / size[0] % size[1]),
          static_cast<u32>(index / size[0] / size[1])};
}

}  // namespace

Grid::Grid(const Program& of, const Kernel& kernel, const Launch& how, Host& around)
    : program(of),
      entry(of.entry(kernel)),
      launch(how),
      blocks(u64{how.grid[0]} * how.grid[1] * how.grid[2]),
      threads_per_block(how.block[0] * how.block[1] * how.block[2]),
      warps_per_block(round_up(threads_per_block, warp_size) / warp_size),
      shared_bytes(entry.dynamic_shared_offset + how.dynamic_shared_bytes),
      avx2(!how.portable && has_avx2()),
      thread_banks(std::size_t{warps_per_block} * thread_rows),
      host(around) {
  for (u32 thread = 0; thread < threads_per_block; ++thread) {
    const Dim3 index = thread_index(thread);
    const u32 lane = thread % warp_size;
    const u32 warp = thread / warp_size;
    const std::array<u32, thread_rows> values = {index[0], index[1],   index[2],        lane,
                                                 warp,     1U << lane, (1U << lane) - 1};
    Row* bank = &thread_banks[std::size_t{warp} * thread_rows];
    for (u32 row = 0; row < thread_rows; ++row) bank[row].lanes[lane] = values[row];
  }
}

Dim3 Grid::block_index(u64 block) const { return unflatten(block, launch.grid); }
Dim3 Grid::thread_index(u32 thread) const { return unflatten(thread, launch.block); }

std::optional<Allocation> Grid::allocation_near(u64 address) {
  if (address - grid_sync_window < grid_sync_.size()) {
    return Allocation{grid_sync_window, grid_sync_.size(), grid_sync_.data()};
  }
  const std::lock_guard lock(host_mutex);
  return host.allocation_near(address);
}

u32 Grid::value_of(LaunchValue value) const {
  const u64 grid_sync = launch.cooperative ? grid_sync_window : 0;
  const auto axis = static_cast<std::size_t>(value) % 3;
  switch (value) {
    case LaunchValue::ntid_x:
    case LaunchValue::ntid_y:
    case LaunchValue::ntid_z:
      return launch.block[axis];
    case LaunchValue::nctaid_x:
    case LaunchValue::nctaid_y:
    case LaunchValue::nctaid_z:
      return launch.grid[axis];
    case LaunchValue::multiprocessors:
      return launch.multiprocessors;
    case LaunchValue::dynamic_shared_bytes:
      return launch.dynamic_shared_bytes;
    case LaunchValue::reserved_shared_offset:
      return entry.reserved_shared_offset;
    case LaunchValue::grid_sync_high:
      return grid_sync >> 32;
    case LaunchValue::grid_sync_low:
      return static_cast<u32>(grid_sync);
  }
  return 0;
}

u64 Grid::value_of(const Constant& constant) const {
  u64 bits = 0;
  switch (constant.kind) {
    case Constant::literal:
      return constant.value;
    case Constant::variable:
      return launch.variables[constant.value];
    case Constant::shared: {
      const auto found = entry.shared_offsets.find(constant.value);
      return found != entry.shared_offsets.end() ? found->second : entry.dynamic_shared_offset;
    }
    case Constant::parameter:
      if (constant.value + constant.size <= launch.parameters.size()) {
        std::memcpy(&bits, &launch.parameters[constant.value], constant.size);
      }
      return bits;
    case Constant::launch_value:
      return value_of(static_cast<LaunchValue>(constant.value));
  }
  return bits;
}

std::vector<Row> Grid::constants(const Function& function) const {
  std::vector<Row> rows(function.constant_rows);
  Row* row = rows.data();
  for (const Constant& constant : function.constants) {
    if (constant.wide) {
      std::fill_n(reinterpret_cast<u64*>(row), warp_size, value_of(constant));
    } else {
      row->lanes.fill(value_of(constant));
    }
    row += constant.wide ? 2 : 1;
  }
  return rows;
}

}  // namespace overlab::ptx
