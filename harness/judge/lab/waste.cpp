#include <fmt/core.h>

#include <set>

#include "judge/cost/replay.h"
#include "judge/lab/lab.h"
#include "judge/lab/overlap.h"

namespace overlab::analysis {
namespace {

using model::Cause;

/// Below this share of the ideal time a line is not worth a note.
constexpr double least_noted = 0.02;
/// A stage that does this multiple of its work is being repeated.
constexpr double repeated = 1.5;
/// A device with less than this part of its due is left idle.
constexpr double fair_share = 0.85;

struct Priced {
  Line line;
  Finding finding;
  Id suspect = none;  ///< `none` for the reuse of buffers
  Nanos cost = 0;
};

/// A cost is shown beside the round's span, so on a GPU it is given as the same share of that span
/// as it has of the model's. Verdicts never depend on this.
double stretch_of(const Round& round, Nanos model_span) {
  if (!round.trace.measured() || !round.measured || model_span == 0) return 1;
  return to_ms(round.measured->span) / to_ms(model_span);
}

class Judge {
 public:
  Judge(const Round& round, const Thresholds& thresholds, Findings& findings)
      : round_(round),
        thresholds_(thresholds),
        findings_(findings),
        ideal_(nominal_ideal(round.job)),
        suspects_(round.window, findings),
        pace_(Pace::nominal(round.window, round.is_lab_work)),
        replay_(round.window, suspects_, pace_),
        flows_(replay_.span(Baseline::flows)),
        needs_(replay_.span(Baseline::needs)),
        whole_(replay_.whole_span()),
        stretch_(stretch_of(round, whole_)) {}

  double judge(bool explain_rest) {
    for (Id id = 0; id < suspects_.list.size(); ++id) price_suspect(id);
    price_reuse();
    if (explain_rest && !is_enough(flows_)) {
      explain_pieces();
    } else if (explain_rest && !is_enough(whole_) && !has_error() && !has_race()) {
      blame_several();
    }
    // Where a pointer is wrong, work that is meant to be a chain only seems independent.
    const bool flows_broken = findings_.has_error(Code::work_skipped);
    for (Priced& entry : priced_) {
      if (flows_broken && entry.finding.code == Code::false_dependency) continue;
      if (entry.finding.severity != Severity::note || share(entry.cost) >= least_noted) {
        findings_.add(entry.line, std::move(entry.finding));
      }
    }
    return ideal_.overlap(whole_);
  }

 private:
  double share(Nanos cost) const { return to_ms(cost) / to_ms(std::max<Nanos>(ideal_.span, 1)); }

  bool is_enough(Nanos span) const {
    return !ideal_.can_overlap() || ideal_.overlap(span) >= thresholds_.model_overlap;
  }

  bool has_error() const {
    return std::ranges::any_of(
        priced_, [](const Priced& entry) { return entry.finding.severity == Severity::error; });
  }

  /// The replay puts in the order that a race lacks, and no line is to blame for what that costs.
  bool has_race() const { return !std::ranges::all_of(round_.window.needs, &Need::met); }

  void keep(Line line, Finding finding, Id suspect, Nanos cost, bool is_error) {
    finding.severity = is_error ? Severity::error : Severity::note;
    finding.cost_ms = stretch_ * to_ms(cost);
    priced_.push_back({line, std::move(finding), suspect, cost});
  }

  bool slows_lab_data(Id suspect) const {
    for (Id node = 0; node < round_.window.size(); ++node) {
      if (suspects_.slowed[node] == suspect && round_.is_lab_work[node]) return true;
    }
    return false;
  }

  void price_suspect(Id id) {
    const Suspect& suspect = suspects_.list[id];
    const Nanos cost = std::max<Nanos>(replay_.span(Baseline::needs, {id}) - needs_, 0);
    const bool lenient = suspect.is_chain() || (suspect.cause == Cause::wait && suspect.frees_slot);
    const bool always = (suspect.cause == Cause::implicit_wait && suspect.awaits_earlier_work) ||
                        (suspect.cause == Cause::pageable_wait && slows_lab_data(id));
    const bool is_error =
        share(cost) >= (lenient ? thresholds_.chain_cost : thresholds_.wait_cost) ||
        (always && thresholds_.model_overlap > 0);
    keep(suspect.line, describe(round_.window, suspect, findings_), id, cost, is_error);
  }

  /// A buffer that is reused needs an order that separate buffers would not. Where that order is
  /// missing, the finding is the race.
  void price_reuse() {
    const Window& window = round_.window;
    const auto reuses = [&](const Need& need) {
      return need.met && !need.flow && round_.is_lab_work[need.first] &&
             round_.is_lab_work[need.second];
    };
    const auto first = std::ranges::find_if(window.needs, reuses);
    if (first == window.needs.end() || needs_ <= flows_) return;
    const Id site = window.site_of(first->second);
    Finding finding = findings_.at(site, Code::false_dependency, Severity::note);
    finding.message = fmt::format(
        "this {} reuses a buffer, so it cannot start until an earlier chunk is done with it",
        describe(round_.trace, *window.operation_of(first->second)));
    finding.help = "give each chunk its own part of the buffer, or take turns among several";
    std::set<Id> operations;
    for (const Need& need : window.needs) {
      if (reuses(need) && window.site_of(need.second) == site) {
        operations.insert(window.graph.nodes[need.second].operation);
      }
    }
    finding.count = operations.size();
    for (const Id operation : operations) mark(finding.operations, operation);
    const Nanos cost = needs_ - flows_;
    keep(findings_.line_of(site, none), std::move(finding), none, cost,
         share(cost) >= thresholds_.chain_cost);
  }

  /// No line is an error alone. Takes away the dearest until the rest would pass.
  void blame_several() {
    std::vector<Id> rest;
    for (Id id = 0; id < suspects_.list.size(); ++id) rest.push_back(id);
    Baseline baseline = Baseline::needs;
    const auto without = [&](const Priced& entry) {
      std::vector<Id> others = rest;
      std::erase(others, entry.suspect);
      return replay_.span(entry.suspect == none ? Baseline::flows : baseline, others);
    };
    for (Nanos span = whole_; !is_enough(span);) {
      Priced* dearest = nullptr;
      std::pair<Nanos, Nanos> best;
      for (Priced& entry : priced_) {
        if (entry.finding.severity == Severity::error) continue;
        const std::pair<Nanos, Nanos> outcome(without(entry), -entry.cost);
        if (dearest == nullptr || outcome < best)
          std::tie(dearest, best) = std::pair(&entry, outcome);
      }
      if (dearest == nullptr) return;
      dearest->finding.severity = Severity::error;
      dearest->finding.cost_ms = stretch_ * to_ms(std::max(dearest->cost, span - best.first));
      dearest->finding.detail = fmt::format(
          "It is cheap alone, but with the rest it leaves an overlap of {:.2f}; {:.2f} is needed.",
          ideal_.overlap(span), thresholds_.model_overlap);
      if (dearest->suspect == none) baseline = Baseline::flows;
      std::erase(rest, dearest->suspect);
      span = best.first;
    }
  }

  /// All that ran of a stage, whether or not it reached the output, as a multiple of the plan.
  double passes_of(const Stage& stage) const {
    double planned = 0, done = 0;
    for (const PlanStep& step : round_.job.plan) {
      if (stage_of(step) == stage) planned += static_cast<double>(step.amount);
    }
    for (Id node = 0; node < round_.window.size(); ++node) {
      const Operation* operation = round_.window.operation_of(node);
      if (operation != nullptr && stage_of(round_.trace, *operation) == stage) {
        done += static_cast<double>(operation->amount);
      }
    }
    return planned > 0 ? done / planned : 0;
  }

  /// Names a device that gets much less of the kernels' work than the plan gives it, if one does.
  std::string uneven_split() const {
    std::map<Id, Nanos> planned, given;
    Nanos all_planned = 1, all_given = 1;
    for (const PlanStep& step : round_.job.plan) {
      if (step.kind != OperationKind::kernel) continue;
      planned[step.device] += step.nominal;
      all_planned += step.nominal;
    }
    for (const Id id : round_.lab_operations()) {
      const Operation& operation = round_.trace.operations[id];
      if (operation.kind != OperationKind::kernel) continue;
      given[operation.device] += operation.nominal;
      all_given += operation.nominal;
    }
    for (const auto& [device, time] : planned) {
      const double due = to_ms(time) / to_ms(all_planned);
      const double got = to_ms(given[device]) / to_ms(all_given);
      if (got == 0) return fmt::format("device {} gets none of the work", device);
      if (got < fair_share * due) {
        return fmt::format("the split is uneven: device {} gets only {:.0f}% of the work", device,
                           100 * got);
      }
    }
    return "";
  }

  /// Even with every needless edge gone the work would not overlap: it is cut or issued badly.
  void explain_pieces() {
    std::map<Stage, std::size_t> planned;
    for (const PlanStep& step : round_.job.plan) ++planned[stage_of(step)];

    // The stage whose count or amount is furthest from the plan's; a kernel before a copy.
    const Contribution* odd = nullptr;
    std::size_t wanted = 1;
    std::size_t in_a_row = 1;
    double furthest = 0;
    for (const auto& [stage, contribution] : round_.stages) {
      if (!planned.contains(stage)) continue;
      const double ratio = static_cast<double>(contribution.nodes.size()) / planned[stage];
      const double distance = std::max({ratio, 1 / ratio, passes_of(stage)});
      if (distance <= furthest) continue;
      furthest = distance;
      odd = &contribution;
      in_a_row = planned_passes(round_.job, stage);
      wanted = planned[stage] / in_a_row;
    }
    if (odd == nullptr) return;

    const Id node = odd->nodes.front();
    const Id site = round_.window.site_of(node);
    const std::size_t pieces = std::max<std::size_t>(odd->nodes.size() / in_a_row, 1);
    const std::string often = times(pieces) + (in_a_row > 1 ? " in each pass" : "");
    const Operation& first = *round_.window.operation_of(node);
    const std::string what = describe(round_.trace, first);
    Finding finding = findings_.at(site, Code::wrong_technique, Severity::error);
    const auto good = good_pieces(round_.job);
    const std::string enough =
        good ? fmt::format("{} to {}", good->first, good->second) : fmt::format("about {}", wanted);
    if (const std::string uneven = uneven_split(); !uneven.empty()) {
      finding.message = uneven;
      finding.help = "share the work evenly among the devices";
    } else if (pieces < wanted) {
      finding.message =
          fmt::format("this {} runs {}: too few pieces for the stages to overlap", what, often);
      finding.help = fmt::format("cut every stage into {} pieces", enough);
    } else if (const double passes = passes_of(stage_of(round_.trace, first)); passes >= repeated) {
      finding.message =
          fmt::format("the {} is given {:.2g} times the work that the job has", what, passes);
      finding.help = "do each part of the work once in a run";
    } else if (pieces > 2 * wanted) {
      finding.message = fmt::format(
          "this {} runs {}: the host cannot submit such small pieces as fast as they finish", what,
          often);
      finding.help = fmt::format("use fewer and larger pieces: {} in all", enough);
    } else if (has_race()) {
      return;
    } else {
      finding.message = "the work does not overlap, even with no wait or shared stream in its way";
      finding.help = "cut it evenly, do each part once, and submit first what the rest waits for";
    }
    finding.count = odd->nodes.size();
    finding.cost_ms = stretch_ * to_ms(flows_ - ideal_.span);
    findings_.add(findings_.line_of(site, none), std::move(finding));
  }

  const Round& round_;
  const Thresholds& thresholds_;
  Findings& findings_;
  const Ideal ideal_;
  const Suspects suspects_;
  const Pace pace_;
  const Replay replay_;
  const Nanos flows_;
  const Nanos needs_;
  const Nanos whole_;
  const double stretch_;
  std::vector<Priced> priced_;
};

/// Allocating only takes the host's time, and how long depends on the machine.
void warn_of_allocations(const Round& round, Findings& findings) {
  const std::vector<Id> work = round.lab_operations();
  if (work.empty()) return;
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

}  // namespace

double find_waste(const Round& round, const Thresholds& thresholds, bool explain_rest,
                  Findings& findings) {
  warn_of_allocations(round, findings);
  return Judge(round, thresholds, findings).judge(explain_rest);
}

}  // namespace overlab::analysis
