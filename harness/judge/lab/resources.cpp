#include "judge/lab/resources.h"

#include <fmt/core.h>

#include "judge/lab/lab.h"
#include "judge/rules/by_line.h"
#include "model/calls.h"

namespace overlab::analysis {
namespace {

enum class Sort { memory, stream, event, graph };

struct Usage {
  std::uint64_t held = 0;
  std::uint64_t largest = 0;

  void take(const Call& call, Resources::Peak& peak) {
    held += call.size;
    peak.bytes = std::max(peak.bytes, held);
    if (call.size > largest) std::tie(largest, peak.site) = std::pair(call.size, call.site);
  }
};

std::string_view undo(const Trace& trace, const Call& call) {
  const std::string_view name = trace.name(call.name);
  switch (call.kind) {
    case CallKind::stream_create:
      return "cudaStreamDestroy";
    case CallKind::event_create:
      return "cudaEventDestroy";
    case CallKind::capture_end:
      return "cudaGraphDestroy";
    case CallKind::graph_instantiate:
      return "cudaGraphExecDestroy";
    case CallKind::allocate_async:
      return "cudaFreeAsync";
    default:
      if (name.find("Register") != std::string_view::npos) return "cudaHostUnregister";
      return call.memory == Memory::pinned ? "cudaFreeHost" : "cudaFree";
  }
}

}  // namespace

Resources count_resources(const Inquiry& inquiry) {
  const Trace& trace = inquiry.trace;
  Resources resources;
  std::map<std::pair<Sort, std::uint64_t>, Id> live;
  Usage pinned;
  const auto give_back = [&](const Call& made) {
    if (made.memory == Memory::pinned) pinned.held -= made.size;
  };
  for (const Phase& phase : inquiry.run.phases) {
    if (phase.kind == PhaseKind::control) continue;
    for (Id id = phase.first_call; id < phase.end_call; ++id) {
      const Call& call = trace.calls[id];
      if (call.outcome != Outcome::ok || call.captured) continue;
      switch (call.kind) {
        case CallKind::allocate:
        case CallKind::allocate_async:
          if (call.size == 0) break;
          live[{Sort::memory, call.address}] = id;
          if (call.memory == Memory::pinned) pinned.take(call, resources.pinned);
          break;
        case CallKind::release:
        case CallKind::release_async:
          if (const auto made = live.extract({Sort::memory, call.address})) {
            give_back(trace.calls[made.mapped()]);
          }
          break;
        case CallKind::stream_create:
          live[{Sort::stream, call.stream}] = id;
          break;
        case CallKind::stream_destroy:
          live.erase({Sort::stream, call.stream});
          break;
        case CallKind::event_create:
          live[{Sort::event, call.event}] = id;
          break;
        case CallKind::event_destroy:
          live.erase({Sort::event, call.event});
          break;
        case CallKind::capture_end:
        case CallKind::graph_instantiate:
          if (call.event != none) live[{Sort::graph, call.event}] = id;
          break;
        case CallKind::graph_destroy:
          live.erase({Sort::graph, call.event});
          break;
        case CallKind::device_sync:
          if (trace.name(call.name) != "cudaDeviceReset") break;
          std::erase_if(live, [&](const auto& entry) {
            const Call& made = trace.calls[entry.second];
            if (made.device == call.device) give_back(made);
            return made.device == call.device;
          });
          break;
        default:
          break;
      }
    }
  }
  for (const auto& [handle, id] : live) resources.leaked.push_back(id);
  std::ranges::sort(resources.leaked);
  return resources;
}

const Call* remote_allocation(const Trace& trace, const Operation& kernel) {
  if (kernel.is_guessed()) return nullptr;
  for (const Access& access : kernel.accesses) {
    if (access.memory != Memory::device) continue;
    const Call* allocation = model::lifetime_of(trace, kernel.call, access.address).allocation;
    if (allocation != nullptr && allocation->device != kernel.device) return allocation;
  }
  return nullptr;
}

void find_allocations_amid_work(const Scope& round, Findings& findings) {
  const std::vector<Id> work = round.counted_operations();
  if (work.empty() || !round.job.full) return;
  const Trace& trace = round.trace;
  const Id last = trace.operations[work.back()].call;
  for (Id id = trace.operations[work.front()].call; id < last; ++id) {
    const Call& call = trace.calls[id];
    if (call.kind != CallKind::allocate || call.outcome != Outcome::ok) continue;
    Finding finding = findings.at(call.site, Code::implicit_sync, Severity::warning);
    finding.message = fmt::format("{} keeps the host busy while the device waits for more work",
                                  trace.name(call.name));
    finding.help = "allocate in setup, or use cudaMallocAsync";
    mark(finding.calls, id);
    findings.add(findings.line_of(call), std::move(finding));
  }
}

void find_registered_frees(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  ByLine found(trace, findings);
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    if (call.kind != CallKind::host_work || trace.name(call.name) != free_of_registered) continue;
    found.note(id, Code::leak, Severity::error, [&](Finding& finding) {
      finding.message =
          "this frees memory that is still registered, so CUDA keeps pages that are no longer "
          "yours";
      finding.help = "call cudaHostUnregister first, and free the memory after it";
    });
  }
  std::move(found).report();
}

void find_leaks(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (!inquiry.reached_its_end || findings.has_error(Code::cuda_error)) return;
  ByLine found(trace, findings);
  for (const Id id : count_resources(inquiry).leaked) {
    const Call& call = trace.calls[id];
    found.note(id, Code::leak, Severity::warning, [&](Finding& finding) {
      finding.message = fmt::format("what {} makes here is never released", trace.name(call.name));
      finding.help = fmt::format("release it with {} by the end of teardown", undo(trace, call));
    });
  }
  std::move(found).report();
}

}  // namespace overlab::analysis
