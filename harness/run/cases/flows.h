#pragma once

#include <set>
#include <vector>

#include "model/trace/trace.h"

// Where each operation's bytes came from, taking the operations in the order of their calls.
namespace overlab::cases {

/// A run of the host's memory that an operation read or wrote: a copy's, or a kernel's if the
/// memory is managed or mapped.
struct Piece {
  Id operation = none;
  ByteRange bytes;
  Id allocation = none;  ///< the call that made or pinned the memory; `none` if it is pageable
};

struct Flow {
  struct Source {
    Id operation = none;
    std::uint64_t bytes = 0;
  };

  std::vector<Source> sources;  ///< the operations whose results it read
  std::vector<Piece> inputs;    ///< what it read that only the host had written
  std::vector<Piece> outputs;   ///< what it wrote for the host
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  std::uint64_t unwritten = 0;  ///< device bytes that it read, and that nothing had written
  Id waits_before = 0;          ///< how often the host had waited, or had a function queued
};

/// By operation.
using Flows = std::vector<Flow>;

Flows find_flows(const Trace& trace);

/// The operations that write anything for the host.
std::set<Id> all_deliveries(const Flows& flows);

/// False for a copy in three dimensions whose footprint is only its first slice.
bool has_whole_footprint(const Operation& operation);

}  // namespace overlab::cases
