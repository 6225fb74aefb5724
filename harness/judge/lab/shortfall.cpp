#include <fmt/core.h>

#include "judge/lab/lab.h"
#include "model/host_waits.h"

namespace overlab::analysis {
namespace {

/// A stage that does this multiple of its work is being repeated.
constexpr double repeated = 1.5;
/// A device with less than this part of its due is left idle.
constexpr double fair_share = 0.85;

class Explainer {
 public:
  Explainer(const Replay& replay, std::vector<PricedLine>& lines, Findings& findings)
      : replay_(replay), lines_(lines), findings_(findings) {}

  void explain() {
    add_reuse();
    // A delay releases all streams at once, so a solution that takes chunks as they land takes them
    // in an order that says nothing of its overlap.
    if (round_.phase.kind == PhaseKind::delayed || skips_work(round_)) return;
    // A whole program's race may chain its pieces, and then their size is not to blame.
    if (round_.trace.case_run && has_race()) return;
    if (!is_enough(flows_)) {
      if (!blame_sleep()) explain_pieces();
    } else if (!is_enough(whole_) && !has_error() && !has_race()) {
      blame_several();
    }
  }

 private:
  bool is_enough(Nanos span) const {
    return !ideal_.can_overlap() || ideal_.overlap(span) >= round_.policy.thresholds.model_overlap;
  }

  bool has_error() const {
    return std::ranges::count(lines_, std::optional(Severity::error), &PricedLine::severity) > 0;
  }

  /// The replay puts in the order that a race lacks, and no line is to blame for what that costs.
  bool has_race() const { return !std::ranges::all_of(round_.window.needs, &Need::met); }

  /// Returns whether the host's sleeps are long enough to matter.
  bool blame_sleep() {
    const auto calls =
        std::span(round_.trace.calls)
            .subspan(round_.phase.first_call, round_.phase.end_call - round_.phase.first_call);
    Nanos slept = 0;
    for (const Call& call : calls) slept += model::time_slept(call);
    if (2 * slept < flows_ - ideal_.span || slept == 0) return false;
    const Id site = std::ranges::max(calls, {}, model::time_slept).site;
    Finding finding = findings_.at(site, Code::early_sync, Severity::error);
    finding.message = "the host sleeps here, and holds back work that could have started";
    finding.help = "submit all the work without a pause, and then wait for it once";
    findings_.add(findings_.line_of(site, none), std::move(finding));
    return true;
  }

  void add_reuse() {
    std::optional<PricedLine> reuse = price_reuse(replay_, flows_, needs_, findings_);
    if (!reuse) return;
    const double share = to_ms(reuse->cost) / to_ms(std::max<Nanos>(ideal_.span, 1));
    reuse->severity = severity_of_chain(share, round_.policy.pricing);
    lines_.push_back(std::move(*reuse));
  }

  /// No line is an error alone. Takes away the dearest until the rest would pass.
  void blame_several() {
    std::vector<Id> rest;
    for (Id id = 0; id < replay_.candidates.list.size(); ++id) rest.push_back(id);
    Baseline baseline = Baseline::needs;
    const auto without = [&](const PricedLine& entry) {
      std::vector<Id> others = rest;
      std::erase(others, entry.candidate);
      return replay_.span(entry.candidate == none ? Baseline::flows : baseline, others);
    };
    for (Nanos span = whole_; !is_enough(span);) {
      PricedLine* dearest = nullptr;
      std::pair<Nanos, Nanos> best;
      for (PricedLine& entry : lines_) {
        if (entry.severity == Severity::error) continue;
        const std::pair<Nanos, Nanos> outcome(without(entry), -entry.cost);
        if (dearest == nullptr || outcome < best)
          std::tie(dearest, best) = std::pair(&entry, outcome);
      }
      if (dearest == nullptr) return;
      dearest->severity = Severity::error;
      dearest->finding.cost_ms = scale_ * to_ms(std::max(dearest->cost, span - best.first));
      dearest->finding.detail = fmt::format(
          "It is cheap alone, but with the rest it leaves an overlap of {:.2f}; {:.2f} is needed.",
          ideal_.overlap(span), round_.policy.thresholds.model_overlap);
      if (dearest->candidate == none) baseline = Baseline::flows;
      std::erase(rest, dearest->candidate);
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
    for (const Id id : round_.counted_operations()) {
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
    std::pair<bool, double> furthest;
    for (const auto& [stage, contribution] : round_.stages) {
      if (!planned.contains(stage)) continue;
      const double ratio = static_cast<double>(contribution.nodes.size()) / planned[stage];
      const double distance = std::max({ratio, 1 / ratio, passes_of(stage)});
      // A whole program may have many pieces of one stage, since it may have many arrays.
      const std::pair oddness(round_.trace.case_run && ratio < 1, distance);
      if (oddness <= furthest) continue;
      furthest = oddness;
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
    finding.cost_ms = scale_ * to_ms(flows_ - ideal_.span);
    findings_.add(findings_.line_of(site, none), std::move(finding));
  }

  const Replay& replay_;
  std::vector<PricedLine>& lines_;
  Findings& findings_;
  const Scope& round_ = replay_.scope;
  const Ideal ideal_ = nominal_ideal(round_.job);
  const Nanos flows_ = replay_.span(Baseline::flows);
  const Nanos needs_ = replay_.span(Baseline::needs);
  const Nanos whole_ = replay_.whole_span();
  const double scale_ = shown_scale(replay_);
};

}  // namespace

void explain_shortfall(const Replay& replay, std::vector<PricedLine>& lines, Findings& findings) {
  Explainer(replay, lines, findings).explain();
}

}  // namespace overlab::analysis
