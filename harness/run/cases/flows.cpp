#include "run/cases/flows.h"

#include <map>

#include "model/allocation_table.h"
#include "model/footprint.h"
#include "model/range_map.h"

namespace overlab::cases {
namespace {

/// A kernel's access with more runs than this is followed as if it had no gaps.
constexpr std::uint32_t most_kernel_runs = 4096;

bool lets_the_host_look(const Trace& trace, const Call& call) {
  for (Id id = call.first_operation; id < call.first_operation + call.operation_count; ++id) {
    const Operation& operation = trace.operations[id];
    if (operation.kind == OperationKind::host_function) return true;
    if (is_transfer(operation.kind) && operation.host_memory == Memory::pageable) return true;
  }
  switch (call.kind) {
    case CallKind::blocking_copy:
    case CallKind::device_sync:
    case CallKind::stream_sync:
    case CallKind::event_sync:
    case CallKind::stream_query:
    case CallKind::event_query:
      return call.outcome == Outcome::ok;
    default:
      return false;
  }
}

class FlowFinder {
 public:
  explicit FlowFinder(const Trace& trace) : trace_(trace), flows_(trace.operations.size()) {}

  Flows find() && {
    Id waits = 0;
    for (Id row = 0; row < trace_.calls.size(); ++row) {
      const Call& call = trace_.calls[row];
      if (call.kind == CallKind::allocate || call.kind == CallKind::allocate_async) allocate(row);
      if (call.kind == CallKind::release) allocations_.remove(call.address);
      for (Id id = call.first_operation; id < call.first_operation + call.operation_count; ++id) {
        flows_[id].waits_before = waits;
        if (!on_host(trace_.operations[id].kind)) follow(id);
      }
      waits += lets_the_host_look(trace_, call) ? 1 : 0;
    }
    drop_intermediate_results();
    return std::move(flows_);
  }

 private:
  struct HostAllocation {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    Id call = none;
  };
  struct Writer {
    Id operation = none;
  };

  void allocate(Id row) {
    const Call& call = trace_.calls[row];
    if (call.outcome != Outcome::ok || call.size == 0) return;
    writers_.assign({call.address, call.address + call.size}, {});
    if (call.memory != Memory::device) allocations_.add({call.address, call.size, row});
  }

  static bool is_approximate(const Operation& operation, const Access& access) {
    return operation.kind == OperationKind::kernel &&
           (operation.is_guessed() || model::most_runs(access) > most_kernel_runs);
  }

  static void for_each_range(const Operation& operation, const Access& access, const auto& visit) {
    if (is_approximate(operation, access)) return visit(access.extent());
    model::for_each_run(access, visit);
  }

  void follow(Id id) {
    const Operation& operation = trace_.operations[id];
    std::map<Id, std::uint64_t> sources;
    for (const Access& access : operation.accesses) {
      // A write with gaps keeps what was in them, which is as good as reading it.
      if (access.kind == AccessKind::write && !is_approximate(operation, access)) continue;
      for_each_range(operation, access, [&](ByteRange range) { read(id, access, range, sources); });
    }
    for (const auto& [source, bytes] : sources) flows_[id].sources.push_back({source, bytes});
    for (const Access& access : operation.accesses) {
      if (!access.writes()) continue;
      for_each_range(operation, access, [&](ByteRange range) { write(id, access, range); });
    }
  }

  void read(Id id, const Access& access, ByteRange range, std::map<Id, std::uint64_t>& sources) {
    Flow& flow = flows_[id];
    const bool is_read = access.kind != AccessKind::write;
    if (is_read) flow.read += range.size();
    writers_.visit(range, [&](ByteRange run, Writer writer) {
      if (writer.operation != none) {
        sources[writer.operation] += run.size();
      } else if (is_read && access.memory != Memory::device) {
        add_piece(flow.inputs, id, run);
      } else if (is_read && !is_variable(run) && !is_approximate(trace_.operations[id], access)) {
        flow.unwritten += run.size();
      }
    });
  }

  /// What a copy or a memset leaves in the host's memory is the host's, which may change it unseen.
  void write(Id id, const Access& access, ByteRange range) {
    const Operation& operation = trace_.operations[id];
    const bool is_kernel = operation.kind == OperationKind::kernel;
    const bool is_the_hosts = access.memory != Memory::device;
    const bool stays_the_devices =
        !is_the_hosts || is_kernel ||
        (access.memory == Memory::managed && operation.kind != OperationKind::memset);
    flows_[id].written += range.size();
    writers_.assign(range, {stays_the_devices ? id : none});
    if (is_the_hosts && operation.kind != OperationKind::memset) {
      add_piece(flows_[id].outputs, id, range);
    }
  }

  bool is_variable(ByteRange run) const {
    return std::ranges::any_of(trace_.variables, [&](const Variable& variable) {
      return run.begin - variable.address < variable.size;
    });
  }

  void add_piece(std::vector<Piece>& pieces, Id id, ByteRange range) const {
    const HostAllocation* const allocation = allocations_.find(range.begin);
    const Id made_by = allocation != nullptr ? allocation->call : none;
    if (!pieces.empty() && pieces.back().bytes.end == range.begin &&
        pieces.back().allocation == made_by) {
      pieces.back().bytes.end = range.end;
    } else {
      pieces.push_back({id, range, made_by});
    }
  }

  /// Managed bytes that all went on to another operation were not meant for the host.
  void drop_intermediate_results() {
    std::vector<std::uint64_t> passed_on(flows_.size());
    for (const Flow& flow : flows_) {
      for (const Flow::Source& source : flow.sources) passed_on[source.operation] += source.bytes;
    }
    for (Id id = 0; id < flows_.size(); ++id) {
      if (passed_on[id] >= flows_[id].written) flows_[id].outputs.clear();
    }
  }

  const Trace& trace_;
  Flows flows_;
  model::RangeMap<Writer> writers_;
  model::AllocationTable<HostAllocation> allocations_;
};

}  // namespace

Flows find_flows(const Trace& trace) { return FlowFinder(trace).find(); }

std::set<Id> all_deliveries(const Flows& flows) {
  std::set<Id> all;
  for (Id id = 0; id < flows.size(); ++id) {
    if (!flows[id].outputs.empty()) all.insert(id);
  }
  return all;
}

bool has_whole_footprint(const Operation& operation) {
  if (operation.kind == OperationKind::kernel || operation.accesses.empty()) return true;
  return std::ranges::all_of(operation.accesses, [&](const Access& access) {
    return access.size * access.rows == operation.amount;
  });
}

}  // namespace overlab::cases
