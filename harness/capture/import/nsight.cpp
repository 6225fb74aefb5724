#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "capture/import/api_names.h"
#include "capture/import/database.h"
#include "capture/import/records.h"

namespace overlab::import {
namespace {

/// A global id packs the machine, the process and, in its low 24 bits, the thread.
Number process_of(Number global) { return global == absent ? absent : (global >> 24) & 0xFFFFFF; }

Number id_in(const Row& row, int column) {
  const Number value = row.integer(column, absent);
  return value < 0 || value == Number{none} ? absent : value;
}

Nanos time_in(const Row& row, int column) {
  return std::clamp(row.integer(column, 0), -latest_time, latest_time);
}

int small_number(const Row& row, int column, int otherwise) {
  return static_cast<int>(std::clamp<Number>(row.integer(column, otherwise), -100'000, 100'000));
}

/// ENUM_CUDA_MEM_KIND, which is not CUPTI's numbering.
Memory memory_of(Number kind) {
  using enum Memory;
  constexpr Memory kinds[] = {pageable, pinned, device, device, managed, device, managed};
  return kind >= 0 && kind < std::ssize(kinds) ? kinds[kind] : unknown;
}

/// ENUM_CUDA_MEMCPY_OPER: pages of managed memory that go to a device, to the host, or between two.
constexpr Number pages_to_device = 11, pages_to_host = 12, pages_between_devices = 13;
/// ENUM_CUDA_UNIF_MEM_MIGRATION: the program asked for it.
constexpr Number migrated_by_user = 1;

/// ENUM_CUDA_MEMCPY_OPER: linear memory and arrays.
OperationKind direction_of(Number kind) {
  if (kind == 1 || kind == 3) return OperationKind::upload;
  if (kind == 2 || kind == 4) return OperationKind::download;
  return kind == 9 ? OperationKind::host_copy : OperationKind::device_copy;
}

StreamKind stream_kind_of(Number flag) {
  using enum StreamKind;
  constexpr StreamKind kinds[] = {unknown, blocking, non_blocking, legacy};
  return flag >= 0 && flag < std::ssize(kinds) ? kinds[flag] : unknown;
}

class NsightReader {
 public:
  NsightReader(const fs::path& path, const std::string& origin)
      : origin_(origin), in_(path, origin) {}

  Trace read() && {
    if (in_.has_table("StringTable"))
      throw InputError("{} is from nvprof; record the program again with nsys profile", origin_);
    if (!in_.has_table("StringIds") && !in_.has_table("CUPTI_ACTIVITY_KIND_KERNEL") &&
        !in_.has_table("CUPTI_ACTIVITY_KIND_MEMCPY")) {
      throw InputError("{} is an SQLite database, but not an Nsight Systems export", origin_);
    }
    read_devices();
    read_calls();
    read_operations();
    count_graphs();
    if (records_.calls.empty() && records_.operations.empty() && graphs_ == 0)
      throw InputError("{} holds no CUDA activity; record with nsys profile --trace=cuda", origin_);
    read_syncs();
    read_streams();
    read_ranges();
    state_limits();
    return assemble(std::move(records_));
  }

 private:
  Id name(Number string_id, bool of_call) {
    const auto [entry, added] = names_.try_emplace(string_id, none);
    if (!added) return entry->second;
    std::string text = "unnamed";
    in_.each_row(
        "StringIds", {"value"}, [&](const Row& row) { text = row.text(0); },
        fmt::format("id = {}", string_id));
    return entry->second = records_.intern(of_call ? without_version(text) : text);
  }

  void read_calls() {
    in_.each_row("CUPTI_ACTIVITY_KIND_RUNTIME",
                 {"globalTid", "correlationId", "start", "end", "nameId", "returnValue"},
                 [&](const Row& row) {
                   const Number thread = row.integer(0, 0);
                   records_.calls.push_back({.process = process_of(thread),
                                             .thread = thread,
                                             .correlation = id_in(row, 1),
                                             .start = time_in(row, 2),
                                             .end = time_in(row, 3),
                                             .name = name(row.integer(4, absent), true),
                                             .result = small_number(row, 5, 0)});
                 });
  }

  /// Calls `visit(row, place)`; the columns asked for keep their numbers.
  void each_placed(const std::string& kind, std::vector<std::string> columns, auto visit) {
    const int first = columns.size();
    columns.insert(columns.end(), {"globalPid", "correlationId", "contextId", "streamId"});
    in_.each_row("CUPTI_ACTIVITY_KIND_" + kind, columns, [&](const Row& row) {
      visit(row, Place{process_of(row.integer(first, absent)), id_in(row, first + 1),
                       id_in(row, first + 2), id_in(row, first + 3)});
    });
  }

  /// `describe(row, operation)` completes each one, and says whether it is an operation at all.
  void each_operation(const std::string& kind, std::vector<std::string> columns, auto describe) {
    const int first = columns.size();
    columns.insert(columns.end(), {"start", "end", "bytes", "deviceId"});
    each_placed(kind, columns, [&](const Row& row, const Place& place) {
      OperationRecord operation{.place = place,
                                .start = time_in(row, first),
                                .end = time_in(row, first + 1),
                                .bytes = static_cast<std::uint64_t>(row.integer(first + 2, 0)),
                                .device = row.integer(first + 3, 0)};
      const auto gpu = gpus_.find({place.process, operation.device});
      if (gpu != gpus_.end()) operation.device = gpu->second;
      if (describe(row, operation)) records_.operations.push_back(operation);
    });
  }

  int multiprocessors(Number device) {
    constexpr int typical = 64;  // for an export that was cut down to its CUDA tables
    const int known = records_.devices[device].multiprocessors;
    return known > 0 ? known : typical;
  }

  void read_operations() {
    each_operation(
        "KERNEL", {"shortName", "demangledName", "gridX", "gridY", "gridZ"},
        [&](const Row& row, OperationRecord& operation) {
          operation.name = name(row.integer(0, row.integer(1, absent)), false);
          const auto side = [&](int column) -> Number { return small_number(row, column, 1); };
          operation.narrow = side(2) * side(3) * side(4) < multiprocessors(operation.device);
          return true;
        });
    each_operation("MEMCPY", {"copyKind", "srcKind", "dstKind", "migrationCause"},
                   [&](const Row& row, OperationRecord& copy) { return read_copy(row, copy); });
    each_operation("MEMSET", {"memKind"}, [](const Row& row, OperationRecord& operation) {
      operation.kind = OperationKind::memset;
      operation.host_memory = memory_of(row.integer(0, absent));
      return true;
    });
  }

  /// False for a migration of managed memory, which is filed among the copies.
  bool read_copy(const Row& row, OperationRecord& copy) {
    const Number kind = row.integer(0, 0);
    if (kind == pages_to_device || kind == pages_to_host || kind == pages_between_devices) {
      records_.trace.migrations.push_back({.to_device = kind != pages_to_host,
                                           .prefetched = row.integer(3, 0) == migrated_by_user,
                                           .device = static_cast<Id>(copy.device),
                                           .bytes = copy.bytes,
                                           .start = copy.start,
                                           .end = copy.end});
      return false;
    }
    copy.kind = direction_of(kind);
    if (copy.kind == OperationKind::device_copy) return true;
    const int host_side = copy.kind == OperationKind::download ? 2 : 1;
    copy.host_memory = memory_of(row.integer(host_side, absent));
    return true;
  }

  /// Libraries name their own ranges in domains of their own, which are left out.
  void read_ranges() {
    in_.each_row("NVTX_EVENTS", {"start", "end", "text", "textId", "domainId"},
                 [&](const Row& row) {
                   const Number text = row.integer(3, absent);
                   if (row.integer(1, absent) == absent || row.integer(4, 0) != 0) return;
                   records_.ranges.push_back(
                       {time_in(row, 0), time_in(row, 1),
                        text == absent ? row.text(2) : records_.trace.names[name(text, false)]});
                 });
  }

  /// By default a graph's launch is one row, which says nothing of its kernels and copies.
  void count_graphs() {
    in_.each_row("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"start"}, [&](const Row&) { ++graphs_; });
  }

  void read_syncs() {
    for (const char* kind : {"SYNCHRONIZATION", "CUDA_EVENT"}) {
      each_placed(kind, {"eventId"}, [&](const Row& row, const Place& place) {
        records_.syncs.push_back({.place = place, .event = id_in(row, 0)});
      });
    }
  }

  void read_streams() {
    const auto stream = [&](const Row& row) -> StreamRecord& {
      return records_.streams[{row.integer(0, 0), row.integer(1, 0)}];
    };
    in_.each_row("TARGET_INFO_CUDA_STREAM", {"processId", "streamId", "flag", "priority"},
                 [&](const Row& row) {
                   // A negative priority may be stored as its unsigned twin.
                   const auto priority = static_cast<std::int32_t>(row.integer(3, 0));
                   stream(row) = {stream_kind_of(row.integer(2, 0)), priority};
                 });
    in_.each_row("TARGET_INFO_CUDA_NULL_STREAM", {"processId", "streamId"},
                 [&](const Row& row) { stream(row).kind = StreamKind::legacy; });
  }

  void read_devices() {
    in_.each_row("TARGET_INFO_GPU", {"id", "name", "smCount", "asyncEngines"}, [&](const Row& row) {
      records_.devices[row.integer(0, 0)] = {
          .name = row.text(1),
          .copy_engines = small_number(row, 3, Device().copy_engines),
          .multiprocessors = small_number(row, 2, 0)};
    });
    in_.each_row("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [&](const Row& row) {
      gpus_[{row.integer(0, absent), row.integer(1, absent)}] = row.integer(2, 0);
    });
  }

  void state_limits() {
    Trace& trace = records_.trace;
    trace.origin = Origin::nsight;
    trace.limits = {
        "An Nsight Systems export holds no addresses and no source lines, so races cannot be "
        "judged from it; overlab trace records both."};
    if (graphs_ > 0) {
      trace.limits.push_back(
          fmt::format("The work of {} is missing from the timeline and the figures; nsys profile "
                      "--cuda-graph-trace=node records it.",
                      count_of(graphs_, "graph run")));
    } else if (records_.operations.empty()) {
      trace.limits.emplace_back(
          "It holds calls but no kernels or copies: the device was not traced. That happens when "
          "Nsight Systems is older than the driver.");
    }
  }

  std::string origin_;
  Database in_;
  Records records_;
  std::size_t graphs_ = 0;
  std::unordered_map<Number, Id> names_;
  /// By process and its own number for the device, which CUDA_VISIBLE_DEVICES changes.
  std::map<std::pair<Number, Number>, Number> gpus_;
};

}  // namespace

Trace read_nsight(const fs::path& path, const std::string& origin) {
  return NsightReader(path, origin).read();
}

}  // namespace overlab::import
