#pragma once

#include "model/footprint.h"
#include "model/trace/trace.h"

// What a trace says of managed memory. A prefetch is an upload or a download with no accesses,
// since it moves pages and changes no byte. Its call has its range.
namespace overlab::model {

/// The bytes that a prefetch names. Empty for any other operation.
inline ByteRange prefetch_range(const Trace& trace, const Operation& operation) {
  if (!is_transfer(operation.kind) || operation.host_memory != Memory::managed ||
      !operation.accesses.empty() || operation.call == none) {
    return {};
  }
  const Call& call = trace.calls[operation.call];
  return {call.address, call.address + call.size};
}

inline bool is_prefetch(const Trace& trace, const Operation& operation) {
  return prefetch_range(trace, operation).size() > 0;
}

/// Of a call that launched kernels on the simulator: the managed bytes that they faulted on.
inline std::uint64_t faulted_bytes(const Call& launch) { return launch.size; }

/// Calls `visit(ByteRange)` for the bytes whose pages an access to managed memory needs.
void for_each_managed_range(const Access& access, auto visit) {
  constexpr std::uint64_t page = 4096;
  if (access.memory != Memory::managed || access.size == 0) return;
  if (access.pitch <= page) return visit(access.extent());
  for_each_run(access, visit);
}

}  // namespace overlab::model
