#include <fmt/core.h>

#include <algorithm>

#include "judge/rules/rules.h"
#include "model/calls.h"

namespace overlab::analysis {
namespace {

using Kind = KernelFault::Kind;

std::string fault_message(const KernelFault& fault) {
  const std::string who = fmt::format("{} of the kernel {}", fault.thread, fault.kernel);
  if (fault.kind == Kind::assertion) return "this assertion fails in " + who;
  if (fault.kind == Kind::stuck) {
    return fmt::format("the kernel {} never ends: {} {}", fault.kernel, fault.thread, fault.what);
  }
  const std::string where = fault.variable.empty() ? "" : ", the variable " + fault.variable;
  return fmt::format("{} {}{}", who, fault.what, where);
}

const char* fault_help(Kind kind) {
  switch (kind) {
    case Kind::out_of_bounds:
      return "check each index against its count, that sizes are in bytes, and that the pointer is "
             "to live memory of the kernel's device; a GPU may let a small overrun pass unnoticed";
    case Kind::misaligned:
      return "an address must be a multiple of the size that is read or written there; check casts "
             "to a wider type";
    case Kind::assertion:
    case Kind::trap:
      return "that ends the kernel, and every later CUDA call fails";
    case Kind::stack_overflow:
      return "check that the recursion ends, and is not too deep";
    case Kind::stuck:
      break;
  }
  return "every thread must get to each barrier, and what a loop waits for must be set by a thread "
         "that can run";
}

/// The call that had freed the memory at which the kernel faults, or null.
const Call* release_behind(const Trace& trace, const Operation& kernel) {
  if (trace.fault->cause != KernelFault::Cause::freed || kernel.accesses.empty()) return nullptr;
  return model::lifetime_of(trace, kernel.call, kernel.accesses.front().address).release;
}

}  // namespace

void find_kernel_fault(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (!trace.fault || !findings.unjudged().empty()) return;
  const KernelFault& fault = *trace.fault;
  const Id site = trace.frame(fault.site) != nullptr ? fault.site : fault.launch_site;
  Finding finding = findings.at(site, fault.kind == Kind::stuck ? Code::timeout : Code::cuda_error,
                                Severity::error);
  finding.message = fault_message(fault);
  finding.help = fault_help(fault.kind);
  if (fault.cause == KernelFault::Cause::shared_memory) {
    finding.help =
        "check each index against the array's size; an `extern __shared__` array has as many bytes "
        "as the third number between <<< and >>> says";
  }
  if (site != fault.launch_site && trace.frame(fault.launch_site) != nullptr) {
    finding.related.push_back(findings.related(fault.launch_site, "launched here"));
  }
  if (trace.frame(fault.allocation_site) != nullptr) {
    finding.related.push_back(
        findings.related(fault.allocation_site, "the memory is allocated here"));
  }
  const auto kernel = std::ranges::find_if(trace.operations, &Operation::faults);
  const bool has_kernel = kernel != trace.operations.end();
  if (has_kernel) mark(finding.operations, kernel - trace.operations.begin());
  if (const Call* release = has_kernel ? release_behind(trace, *kernel) : nullptr) {
    const Call& launch = trace.calls[kernel->call];
    finding.help = help_for_freed_memory(launch);
    if (launch.kind == CallKind::graph_launch) {
      finding.related.push_back(findings.related(launch.site, "its graph is launched here"));
    }
    finding.related.push_back(findings.related(release->site, "freed here"));
  }
  findings.add(findings.line_of(site, none), std::move(finding));
}

}  // namespace overlab::analysis
