#include <fmt/core.h>

#include <algorithm>

#include "judge/lab/lab.h"
#include "judge/lab/resources.h"
#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

/// Every lab fits a small GPU many times over, so memory that runs out below this was taken by
/// someone else.
constexpr std::uint64_t fair_memory = std::uint64_t{2} << 30;
/// A solution that dies this soon after a failed call died of it.
constexpr Id calls_to_blame = 3;

std::string machine_fault(const Trace& trace) {
  std::uint64_t held = 0;
  for (const Call& call : trace.calls) {
    const bool allocates = call.kind == CallKind::allocate || call.kind == CallKind::allocate_async;
    const bool releases = call.kind == CallKind::release || call.kind == CallKind::release_async;
    if (call.outcome == Outcome::failed) {
      const std::string_view error = trace.name(call.error);
      const bool starved = error == "cudaErrorMemoryAllocation" && held + call.size < fair_memory &&
                           trace.measured() && (!allocates || call.size > 0);
      if (!starved && machine_fix(error).empty()) return "";
      return fmt::format("{} failed with {}, which comes from the machine and not the solution",
                         trace.name(call.name), error);
    }
    if (allocates) held += call.size;
    if (releases) held -= std::min(held, call.size);
  }
  return "";
}

bool died_of_an_error(const Trace& trace) {
  if (first_stale_use(trace).use != none) return true;
  const std::size_t recent = std::min<std::size_t>(calls_to_blame, trace.calls.size());
  return std::ranges::any_of(std::span(trace.calls).last(recent),
                             [](const Call& call) { return call.outcome == Outcome::failed; });
}

/// The stack of a crash in a host function passes through none of the solution's entry points.
bool may_be_in_host_function(const Trace& trace, const Failure& crash) {
  const auto is_entry = [&](const Frame& frame) {
    return trace.lab->entry_points.contains(frame.function.substr(0, frame.function.find('(')));
  };
  return !crash.site.frames.empty() && std::ranges::none_of(crash.site.frames, is_entry) &&
         std::ranges::count(trace.operations, OperationKind::host_function, &Operation::kind) > 0;
}

Finding describe_failure(const Trace& trace, const Failure& failure) {
  Finding finding = Findings::of(failure);
  if (finding.line == 0) finding.file = trace.lab->solution;
  if (failure.kind == Failure::Kind::crash && may_be_in_host_function(trace, failure)) {
    finding.help +=
        ". A host function's argument must stay where it is until the function has run: a local "
        "variable ends, and a vector moves its elements when it grows";
  }
  return finding;
}

}  // namespace

void find_machine_fault(const Inquiry& inquiry, Findings& findings) {
  findings.leave_unjudged(machine_fault(inquiry.trace));
}

void find_stray_access(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  const auto fault = std::ranges::find_if(trace.operations, &Operation::faults);
  if (fault == trace.operations.end() || trace.fault || !findings.unjudged().empty()) return;
  Finding finding = findings.at(fault->site, Code::cuda_error, Severity::error);
  finding.message =
      fmt::format("this {} touches memory outside its allocations: an illegal address",
                  describe(trace, *fault));
  finding.help =
      "pass pointers to live memory of the kernel's own device, and a count that keeps each of "
      "them inside its buffer";
  if (const Call* remote = remote_allocation(trace, *fault)) {
    finding.message =
        fmt::format("this {} runs on device {} and touches memory of device {}: an illegal address",
                    describe(trace, *fault), fault->device, remote->device);
    finding.help =
        fmt::format("call cudaSetDevice({}) before allocating its buffer", fault->device);
    finding.related.push_back(findings.related(remote->site, "the memory is allocated here"));
  }
  mark(finding.operations, fault - trace.operations.begin());
  findings.add(findings.line_of(fault->site, none), std::move(finding));
}

void find_failures(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (!findings.unjudged().empty() || has_stray_access(trace)) return;
  Id number = 0;
  for (const Failure& failure : trace.lab->failures) {
    if (failure.kind == Failure::Kind::unsupported || failure.kind == Failure::Kind::machine) {
      findings.leave_unjudged(failure.help.empty() ? failure.message
                                                   : failure.message + "; " + failure.help);
    } else if (!(failure.kind == Failure::Kind::crash && findings.has_error(Code::cuda_error) &&
                 died_of_an_error(trace))) {
      findings.add({none - 1, number++}, describe_failure(trace, failure));
    }
  }
}

}  // namespace overlab::analysis
