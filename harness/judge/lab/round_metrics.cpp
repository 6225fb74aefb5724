#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

/// The latency of an urgent result that shares a round with bulk work.
std::optional<double> first_output_ms(const Scope& round) {
  std::map<const LabBuffer*, Nanos> complete;
  for (const Id id : round.counted_operations()) {
    const Operation& operation = round.trace.operations[id];
    if (!operation.timed) return std::nullopt;
    for (const Access& access : operation.accesses) {
      for (const LabBuffer& buffer : round.phase.buffers) {
        if (buffer.output && access.writes() && access.address - buffer.address < buffer.size) {
          complete[&buffer] = std::max(complete[&buffer], operation.end - round.phase.start);
        }
      }
    }
  }
  if (complete.size() < 2) return std::nullopt;
  return to_ms(std::ranges::min_element(complete, {}, [](auto& it) { return it.second; })->second);
}

}  // namespace

void add_round_metrics(const Scope& round, Analysis& result) {
  const Trace& trace = round.trace;
  result.metrics.overlap = 0;
  result.metrics.reports = round.phase.reports;
  if (const auto& measured = round.measured) {
    result.metrics.span_ms = to_ms(measured->span);
    result.metrics.overlap = measured->overlap;
    result.metrics.ideal_ms = to_ms(std::min(measured->ideal.span, measured->span));
    result.timeline.ideal = measured->ideal.bars;
  }
  result.metrics.run_ms = to_ms(round.phase.end - round.phase.start);
  Nanos submitting = 0;
  for (Id id = round.window.first_call; id < round.window.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (call.kind != CallKind::host_work && call.kind != CallKind::sleep &&
        !std::ranges::binary_search(result.timeline.host_waits, id)) {
      submitting += call.end - call.start;
    }
  }
  result.metrics.submit_ms = to_ms(submitting);
  result.metrics.first_output_ms = first_output_ms(round);
  if (round.job.full) result.chunk_curve = chunk_curve(round.job);

  // Where a lab lets waits cost more than the whole ideal time, that time is no aim to show.
  const Thresholds& thresholds = round.policy.thresholds;
  if (thresholds.model_overlap <= 0 && thresholds.wait_cost > 1) {
    result.metrics.ideal_ms.reset();
    result.timeline.ideal.clear();
  }
}

}  // namespace overlab::analysis
