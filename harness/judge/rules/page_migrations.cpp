#include <fmt/core.h>

#include "base/text.h"
#include "judge/rules/rules.h"
#include "judge/timeline.h"

namespace overlab::analysis {
namespace {

/// The migrations that one line's kernels waited for, or those that the host did after them.
struct Faults {
  const Operation* kernel = nullptr;
  std::vector<std::pair<Nanos, Nanos>> times;
  std::uint64_t bytes = 0;
};

std::vector<const Operation*> kernels_by_start(const Trace& trace) {
  std::vector<const Operation*> kernels;
  for (const Operation& one : trace.operations) {
    if (one.kind == OperationKind::kernel && one.timed && one.call != none) kernels.push_back(&one);
  }
  std::ranges::stable_sort(kernels, {}, &Operation::start);
  return kernels;
}

Finding describe_faults(const Trace& trace, const Faults& faults, bool to_device,
                        const Findings& findings) {
  const Operation* kernel = faults.kernel;
  Finding finding =
      findings.at(kernel != nullptr ? kernel->site : none, Code::page_migration, Severity::note);
  const std::string pages =
      fmt::format("{:.3g} MB of managed memory, in {}", static_cast<double>(faults.bytes) / 1e6,
                  count_of(faults.times.size(), "migration"));
  if (to_device) {
    finding.message =
        fmt::format("{} faults on {}, and waits for each",
                    kernel != nullptr ? describe(trace, *kernel) : "the device", pages);
    finding.help =
        "prefetch the data before the launch, with cudaMemPrefetchAsync on the kernel's stream";
  } else {
    finding.message =
        fmt::format("{}the host faults on {}",
                    kernel != nullptr ? "after " + describe(trace, *kernel) + ", " : "", pages);
    finding.help = "prefetch the results to the host with cudaMemPrefetchAsync, before the wait";
  }
  finding.count = faults.times.size();
  if (kernel != nullptr) {
    mark(finding.calls, kernel->call);
    mark(finding.operations, static_cast<Id>(kernel - trace.operations.data()));
  }
  return finding;
}

/// A fault takes far longer than its transfer, so this tells more than the time spent moving pages.
bool last_most_of_the_kernel(const Faults& faults) {
  if (faults.kernel == nullptr) return false;
  const Operation& kernel = *faults.kernel;
  Nanos last = kernel.start;
  for (const auto& [start, end] : faults.times) {
    if (end <= kernel.end) last = std::max(last, end);
  }
  return 2 * (last - kernel.start) > kernel.end - kernel.start;
}

}  // namespace

void find_page_migrations(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (trace.migrations.empty() || inquiry.phases.priced.empty()) return;
  // A graded program's faults are found in the pass that is judged.
  if (inquiry.policy.graded && !trace.case_run->passes.empty()) return;
  const std::vector<ProgramPhase>& phases = inquiry.phases.list;
  const std::vector<const Operation*> kernels = kernels_by_start(trace);
  std::map<std::pair<Line, bool>, Faults> by_line;
  for (const Migration& migration : trace.migrations) {
    if (migration.prefetched) continue;
    // The kernel that faults, or whose results the host reads, is the last to have started.
    const auto next = std::ranges::upper_bound(kernels, migration.end, {}, &Operation::start);
    const Operation* kernel = next == kernels.begin() ? nullptr : next[-1];
    if (kernel != nullptr && phase_of(phases, kernel->call).role == PhaseRole::baseline) continue;
    Line line = kernel != nullptr ? findings.line_of(kernel->site, kernel->name) : Line{none, none};
    if (!migration.to_device) line.second = none - 1;  // so that one line can have both findings
    Faults& faults = by_line[{line, migration.to_device}];
    if (faults.kernel == nullptr) faults.kernel = kernel;
    faults.times.emplace_back(migration.start, migration.end);
    faults.bytes += migration.bytes;
  }

  const Pricing& pricing = inquiry.policy.pricing;
  const double span_ms = phases[inquiry.phases.priced.front()].metrics.span_ms;
  for (const auto& [key, faults] : by_line) {
    Finding finding = describe_faults(trace, faults, key.second, findings);
    const Nanos cost = busy_time(faults.times);
    finding.cost_ms = to_ms(cost);
    const bool is_dear = to_ms(cost) >= pricing.wait_cost * span_ms ||
                         (key.second && last_most_of_the_kernel(faults));
    if (cost >= pricing.least_cost && is_dear) finding.severity = Severity::warning;
    findings.add(key.first, std::move(finding));
  }
}

}  // namespace overlab::analysis
