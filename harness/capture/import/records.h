#pragma once

#include <optional>
#include <unordered_map>

#include "model/format/input.h"
#include "model/trace/trace.h"

// Other profilers save CUPTI's activity records much as they got them. Each reader gathers those
// under the profiler's own numbers and times, and `assemble` joins them into a Trace.
namespace overlab::import {

/// A profiler's number for a process, thread, context, stream, event or call.
using Number = std::int64_t;
inline constexpr Number absent = -1;

struct CallRecord {
  Number process = 0;
  Number thread = 0;
  Number correlation = absent;
  Nanos start = 0;
  Nanos end = 0;
  Id name = none;
  Id site = none;
  std::optional<int> result;  ///< CUDA's error code
};

/// Which call a record of the device belongs to, and where it ran.
struct Place {
  Number process = 0;  ///< `absent` where the profile does not say
  Number correlation = absent;
  Number context = absent;
  Number stream = absent;
};

struct OperationRecord {
  Place place;
  Nanos start = 0;
  Nanos end = 0;
  std::uint64_t bytes = 0;
  Number device = 0;
  Id name = none;
  OperationKind kind = OperationKind::kernel;
  Memory host_memory = Memory::unknown;
  bool narrow = false;
  bool timed = true;
};

/// The arguments of a call that records an event or waits for something.
struct SyncRecord {
  Place place;
  Number event = absent;
  /// PyTorch names the record that a wait bound to, and not the event.
  Number record_correlation = absent;
  Number record_stream = absent;
};

/// A stretch of time that the program named.
struct RangeRecord {
  Nanos start = 0;
  Nanos end = 0;
  std::string name;
};

struct StreamRecord {
  StreamKind kind = StreamKind::unknown;
  int priority = 0;
};

class Records {
 public:
  /// Holds the origin, names, sites, migrations and limits; `assemble` fills in the rest.
  Trace trace;
  std::vector<CallRecord> calls;
  std::vector<OperationRecord> operations;
  std::vector<SyncRecord> syncs;
  std::vector<RangeRecord> ranges;
  std::map<std::pair<Number, Number>, StreamRecord> streams;  ///< by process and stream
  std::map<Number, Device> devices;

  /// The name's place in `trace.names`.
  Id intern(const std::string& name) {
    const auto [entry, added] = ids_.try_emplace(name, trace.names.size());
    if (added) trace.names.push_back(name);
    return entry->second;
  }

 private:
  std::unordered_map<std::string, Id> ids_;
};

/// Times are clamped to this, so that a start plus a duration cannot overflow.
inline constexpr Nanos latest_time = 4'000'000'000'000'000'000;

inline std::pair<Number, Number> call_key(const Place& place) {
  return {place.process, place.correlation};
}

/// Makes records safe to join. Times count from the first; those that cannot be right are dropped
/// and counted. Records get the process that they lack. Calls are put in the order of their starts,
/// without the driver calls nested in them, and operations and syncs in the order of `call_key`.
void tidy(Records& records);

Trace assemble(Records records);

/// Reads what `nsys export --type sqlite` writes. An export also holds its user's environment,
/// so only the CUDA tables are read, and only the strings that they name.
Trace read_nsight(const fs::path& path, const std::string& origin);

/// Reads the Trace Event JSON that PyTorch's profiler (Kineto) writes. Gives nothing when the
/// document turns out to be one of our own traces with its keys in another order.
std::optional<Trace> read_pytorch(Input& input);

}  // namespace overlab::import
