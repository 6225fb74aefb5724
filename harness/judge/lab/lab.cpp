#include "judge/lab/lab.h"

#include <deque>

#include "judge/lab/overlap.h"
#include "judge/lab/own_waits.h"
#include "judge/rules/rules.h"
#include "judge/timeline.h"

namespace overlab::analysis {
namespace {

bool is_judged(const Phase& phase) {
  return phase.finished && (phase.kind == PhaseKind::plain || phase.kind == PhaseKind::timed ||
                            phase.kind == PhaseKind::delayed);
}

bool is_timed(const Round* round) {
  return round->job.full && round->phase.kind == PhaseKind::timed;
}

/// What else is amiss in such a round follows from the work that never ran.
bool lost_work(const Round& round) {
  for (Id id = round.window.first_call; id < round.window.end_call; ++id) {
    const Call& call = round.trace.calls[id];
    const bool submits = call.kind == CallKind::submit || call.kind == CallKind::blocking_copy ||
                         call.kind == CallKind::graph_launch;
    if (call.outcome == Outcome::failed &&
        (submits || round.trace.name(call.name).find("Launch") != std::string_view::npos ||
         round.trace.name(call.name).find("Memcpy") != std::string_view::npos ||
         is_sticky(round.trace.name(call.error)))) {
      return true;
    }
  }
  return false;
}

/// The round to show comes first, so that findings point into it: the best timed one.
std::vector<const Round*> in_order_of_interest(const std::deque<Round>& rounds) {
  std::vector<const Round*> order;
  for (const Round& round : rounds) order.push_back(&round);
  std::ranges::stable_sort(order, {}, [](const Round* round) {
    const bool ranked = is_timed(round) && round->measured;
    return std::tuple(!round->job.full, !is_timed(round), ranked ? -round->measured->overlap : 1,
                      ranked ? round->measured->span : 0);
  });
  return order;
}

/// The latency of an urgent result that shares a round with bulk work.
std::optional<double> first_output_ms(const Round& round) {
  std::map<const LabBuffer*, Nanos> complete;
  for (const Id id : round.lab_operations()) {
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

void show(const Round& round, Analysis& result) {
  const Trace& trace = round.trace;
  result.timeline = outline(round.window);
  std::vector<Id> all;
  for (const model::Node& node : round.window.graph.nodes) {
    if (node.operation == none) continue;
    all.push_back(node.operation);
    if (trace.operations[node.operation].timed)
      result.timeline.operations.push_back(node.operation);
  }
  result.metrics = measure(trace, all);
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
}

std::set<Probe::Kind> probes_wanted(const std::deque<Round>& rounds,
                                    const std::map<std::string, Fact>& facts) {
  std::set<Probe::Kind> wanted;
  for (const auto& [name, fact] : facts) {
    if (fact.lacks) wanted.insert(*fact.lacks);
  }
  if (std::ranges::any_of(rounds, may_wait_by_itself)) wanted.insert(Probe::Kind::slow_device);
  for (const Probe& probe : rounds.front().trace.lab->probes) wanted.erase(probe.kind);
  return wanted;
}

}  // namespace

Analysis analyze_lab(const Trace& trace, const Thresholds& thresholds,
                     const std::vector<std::string>& facts) {
  Analysis result{.metrics = {.measured = trace.measured()}};
  Findings findings(trace);
  result.unjudged = find_failures(trace, findings);

  std::deque<Round> rounds;
  for (const Phase& phase : trace.lab->phases) {
    if (is_judged(phase)) rounds.emplace_back(trace, phase);
  }
  const std::vector<const Round*> order = in_order_of_interest(rounds);
  if (!order.empty()) show(*order.front(), result);

  // A solution that was stopped gets that one finding; the rest can wait until it runs through.
  const bool stopped = std::ranges::any_of(trace.operations, &Operation::faults) ||
                       first_stale_use(trace).use != none || findings.has_error(Code::crash) ||
                       findings.has_error(Code::timeout);
  const std::map<Id, Id> records = first_records(trace);
  std::map<const Round*, double> model_overlaps;
  for (const Round* round : order) {
    if (stopped || lost_work(*round) || round->job.may_fail) continue;
    find_races(round->window, findings);
    find_early_reads(round->window, findings);
    find_early_releases(round->window, findings);
    find_empty_waits(round->window, records, findings);
    find_capture_escapes(trace, round->phase.first_call, round->phase.end_call, findings);
    find_unfinished_work(*round, findings);
    const bool complete = !find_skipped_work(*round, findings);
    // A delay releases all streams at once, so a solution that takes chunks as they land takes them
    // in an order that says nothing of its overlap.
    const bool typical = complete && round->phase.kind != PhaseKind::delayed;
    if (round->job.full) model_overlaps[round] = find_waste(*round, thresholds, typical, findings);
    if (result.unjudged.empty())
      result.unjudged = check_order_against_times(round->window, findings);
  }
  const std::vector<Phase>& phases = trace.lab->phases;
  for (const Phase& phase : phases) {
    if (stopped || phase.kind != PhaseKind::setup) continue;
    find_capture_escapes(trace, phase.first_call, phase.end_call, findings);
  }
  if (!stopped) {
    find_wrong_results(trace, findings);
    trace_back_to_capture_escape(trace, findings);
    for (const Round* round : order) trace_back_to_host_function(*round, findings);
    find_abandoned_waits(trace, findings);
    find_registered_frees(trace, findings);
  }
  if (!stopped && !phases.empty() && phases.back().kind == PhaseKind::teardown &&
      phases.back().finished && !findings.has_error(Code::cuda_error)) {
    find_leaks(trace, findings);
  }

  std::vector<const Round*> timed;
  std::ranges::copy_if(order, std::back_inserter(timed), is_timed);
  if (!timed.empty() && !stopped) {
    // The first run may still be setting things up. The second, which is delayed, is the last one
    // that both back ends make.
    const Round* second = timed.front();
    for (const Round& round : rounds) {
      if (round.job.full && round.phase.kind == PhaseKind::delayed) second = &round;
    }
    const Round& last = *std::find_if(rounds.rbegin(), rounds.rend(),
                                      [](const Round& round) { return round.job.full; });
    if (model_overlaps.contains(&last)) result.metrics.model_overlap = model_overlaps[&last];
    for (const std::string& fact : facts) {
      if (is_fact(fact)) result.facts[fact] = evaluate_fact(*second, model_overlaps[second], fact);
    }
    if (!findings.has_wrong_answer()) result.probes_wanted = probes_wanted(rounds, result.facts);
    if (result.unjudged.empty()) {
      result.confirmation = confirm_overlap(trace, timed, thresholds, findings, result.unjudged);
    }
  } else if (result.unjudged.empty() && !findings.has_error()) {
    result.unjudged = "no round at full size was recorded";
  }

  result.findings = std::move(findings).take();
  std::ranges::stable_sort(result.findings, {}, [](const Finding& finding) {
    return std::tie(finding.severity, finding.code, finding.file, finding.line);
  });
  return result;
}

}  // namespace overlab::analysis
