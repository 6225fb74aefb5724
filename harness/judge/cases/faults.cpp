#include <fmt/core.h>

#include "judge/cases/cases.h"
#include "judge/facts/managed_facts.h"

namespace overlab::analysis {
namespace {

/// Less than this, such as a flag or a sum, is not worth a prefetch.
constexpr double least_faulted_bytes = 256 << 10;

}  // namespace

bool find_faults(const Scope& pass, Severity severity, Findings& findings) {
  const Fact faulted = kernel_faults(pass);
  if (faulted.value > least_faulted_bytes) {
    Finding finding = findings.at(faulted.site, Code::page_migration, severity);
    finding.message = fmt::format(
        "this kernel faults on {:.3g} MB of managed memory that no prefetch has brought before it "
        "starts",
        faulted.value / 1e6);
    finding.help =
        "prefetch what each launch reads, and what it writes, to the device with "
        "cudaMemPrefetchAsync: after the host's last use, before the launch, and on its stream";
    findings.add(findings.line_of(faulted.site, none), std::move(finding));
  }
  const Fact unfetched = unfetched_results(pass);
  if (unfetched.value > least_faulted_bytes) {
    Finding finding = findings.at(unfetched.site, Code::page_migration, severity);
    finding.message = fmt::format(
        "{:.3g} MB of this kernel's results stay on the device until the host faults on them",
        unfetched.value / 1e6);
    finding.detail = unfetched.detail;
    finding.help =
        "prefetch each launch's results to the host with cudaMemPrefetchAsync: after the launch, "
        "and on its stream";
    Line line = findings.line_of(unfetched.site, none);
    line.second = none - 1;  // so that one line can have both findings
    findings.add(line, std::move(finding));
  }
  return std::max(faulted.value, unfetched.value) > least_faulted_bytes;
}

}  // namespace overlab::analysis
