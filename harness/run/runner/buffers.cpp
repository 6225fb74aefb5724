#include "run/runner/buffers.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/error.h"
#include "model/footprint.h"
#include "run/runner/device_scope.h"
#include "run/runner/ending.h"
#include "run/runner/ranges.h"

namespace overlab::runner {
namespace {

/// Pageable memory is left out: nothing says whether it still belongs to the solution.
std::vector<Range> written_ranges(const Trace& trace, const Phase& phase) {
  std::vector<Range> ranges;
  for (Id id = phase.first_call; id < phase.end_call; ++id) {
    const Call& call = trace.calls[id];
    for (Id offset = 0; offset < call.operation_count; ++offset) {
      const Operation& operation = trace.operations[call.first_operation + offset];
      // A runner on a GPU does not know what the solution's own kernels write.
      const bool runs_code = operation.kind == OperationKind::kernel || on_host(operation.kind);
      if (runs_code && !operation.is_declared()) continue;
      for (const Access& access : operation.accesses) {
        if (!access.writes() || access.memory == Memory::pageable) continue;
        // The gaps between a 2D copy's rows are not its to poison, and rows can be many.
        const bool dense = model::most_runs(access) == 1;
        const std::uint64_t end = dense ? access.end() : access.address + access.size;
        ranges.push_back({access.address, end, access.memory});
      }
    }
  }
  return merged(std::move(ranges));
}

}  // namespace

JobBuffers::JobBuffers(const lab::JobInfo& info, record::Recorder& recorder)
    : info_(info), recorder_(recorder), value_(info), owned_(info) {
  for (const lab::BufferInfo& buffer : info.buffers) {
    void* address = nullptr;
    if (buffer.owner == lab::Owner::driver_pageable) address = std::malloc(buffer.bytes());
    if (buffer.owner == lab::Owner::driver_pinned) {
      cudaHostAlloc(&address, buffer.bytes(), cudaHostAllocPortable);
    }
    if (buffer.owner != lab::Owner::solution && address == nullptr) {
      throw MachineError(fmt::format("there is no memory for job.{}", buffer.name));
    }
    value_.set_address(buffer, address);
    owned_.set_address(buffer, address);
  }
}

JobBuffers::~JobBuffers() {
  for (const lab::BufferInfo& buffer : info_.buffers) {
    if (buffer.owner == lab::Owner::driver_pageable) std::free(owned_.address(buffer));
    if (buffer.owner == lab::Owner::driver_pinned) cudaFreeHost(owned_.address(buffer));
  }
}

std::vector<LabBuffer> JobBuffers::describe() {
  std::vector<LabBuffer> buffers;
  for (const lab::BufferInfo& buffer : info_.buffers) {
    const std::uint64_t address = record::address_of(value_.address(buffer));
    const auto allocation = recorder_.find_allocation(address);
    buffers.push_back({buffer.name, address, buffer.bytes(), buffer.output,
                       allocation ? allocation->memory : Memory::pageable});
  }
  return buffers;
}

void JobBuffers::require_usable() {
  for (const lab::BufferInfo& buffer : info_.buffers) {
    const auto refuse = [&](const std::string& problem) {
      fail(Failure::Kind::crash, fmt::format("setup left job.{} {}", buffer.name, problem),
           buffer.owner == lab::Owner::solution
               ? fmt::format("point it at {} bytes of host memory when {}", buffer.bytes(),
                             info_.label)
               : "the lab allocates this buffer; leave its pointer as it is");
    };
    const void* pointer = value_.address(buffer);
    if (pointer == nullptr) refuse("null");
    if (buffer.owner != lab::Owner::solution && pointer != owned_.address(buffer)) {
      refuse("pointing somewhere else");
    }
    const std::uint64_t address = record::address_of(pointer);
    const auto allocation = recorder_.find_allocation(address);
    if (!allocation || allocation->registered) continue;
    if (allocation->memory == Memory::device) {
      refuse("pointing at device memory, which the host cannot use");
    }
    if (const std::uint64_t room = allocation->end() - address; room < buffer.bytes()) {
      refuse(fmt::format("with room for {} bytes, and it needs {}", room, buffer.bytes()));
    }
  }
}

void JobBuffers::poison(const Phase& last_round) {
  const std::vector<Range> ranges = written_ranges(*recorder_.lock(), last_round);
  const std::vector<LabBuffer> buffers = describe();
  constexpr int byte = lab::poisoned_bits & 0xff;
  for (const record::Allocation& allocation : recorder_.allocations()) {
    for (const Range& range : ranges) {
      const std::uint64_t begin = std::max(range.begin, allocation.address);
      const std::uint64_t end = std::min(range.end, allocation.end());
      const auto refilled_anyway = [&](const LabBuffer& buffer) {
        return buffer.address <= begin && end <= buffer.address + buffer.size;
      };
      if (begin >= end || std::ranges::any_of(buffers, refilled_anyway)) continue;
      void* pointer = reinterpret_cast<void*>(begin);
      if (allocation.memory == Memory::device || allocation.memory == Memory::managed) {
        const DeviceScope scope(allocation.device);
        cudaMemset(pointer, byte, end - begin);
      } else if (!allocation.registered) {  // registered memory may have been freed since
        std::memset(pointer, byte, end - begin);
      }
    }
  }
}

void JobBuffers::prepare(const lab::Round& round) {
  const Blame blame("while the lab filled the job's buffers");
  round.prepare(info_, value_);
}

void JobBuffers::copy_outputs(std::byte* destination) {
  const Blame blame("while the lab read the job's output");
  for (const lab::BufferInfo& buffer : info_.buffers) {
    if (!buffer.output) continue;
    std::memcpy(destination, value_.address(buffer), buffer.bytes());
    destination += buffer.padded_bytes();
  }
}

}  // namespace overlab::runner
