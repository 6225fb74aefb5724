#include "judge/cost/pricing.h"

#include <algorithm>
#include <numeric>

#include "judge/cost/pricer.h"
#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

using Excuse = Circumstances::Excuse;

/// Streams and events may order bytes that are not seen, and then they stay while a wait is priced.
Baseline baseline_for_waits(const Scope& scope) {
  return scope.policy.has_plan || has_known_bytes(scope) ? Baseline::needs : Baseline::device_order;
}

/// Gives each line its cost and its severity.
class Assessor {
 public:
  Assessor(Replay& replay, const Findings& findings)
      : replay_(replay), findings_(findings), pricer_(replay, findings) {
    for (Id id = 0; id < circumstances_.size(); ++id) {
      replay.kept[id] = circumstances_[id].excuse != Excuse::none;
    }
  }

  PricedLine assess(Id id, bool is_priced) {
    const CandidateLine& line = replay_.candidates.list[id];
    const Circumstances& about = circumstances_[id];
    PricedLine result{line.line, describe(scope_, line, about, findings_), id};
    const Price price =
        is_priced ? pricer_.price(id, line.is_chain() ? Baseline::needs : baseline_) : Price{};
    result.cost = price.cost;
    result.severity =
        line.is_chain() ? chain_severity(price, about) : severity_of(line, price, about);

    if (is_priced && pricing_.weighs_overlap && scope_.trace.has_addresses && !line.is_chain() &&
        !about.routine && about.excuse == Excuse::none) {
      weigh_bare_price(line, about, result);
    }
    if (is_priced) result.finding.cost_ms = scale_ * to_ms(result.cost);
    if (about.hidden_wait && !about.routine) add_stall(line, about, result);
    return result;
  }

  /// Where a program's pieces take turns in one buffer, no stream or wait is to blame.
  std::optional<PricedLine> assess_reuse() {
    if (scope_.is_long() || !is_in_pieces(scope_)) return std::nullopt;
    const Nanos flows = replay_.span(Baseline::flows);
    const Replay::Outcome with = replay_.run(Baseline::needs);
    auto reuse = price_reuse(replay_, flows, with.span, findings_);
    if (!reuse) return reuse;
    const Price price{reuse->cost, to_ms(reuse->cost) / to_ms(std::max<Nanos>(flows, 1)),
                      reuse->cost > with.in_a_row - with.span};
    reuse->severity = chain_severity(price, {.surely_needless = true});
    return reuse;
  }

  static bool is_dear(std::optional<Severity> severity) {
    return severity && *severity != Severity::note;
  }

 private:
  double share_of(const Price& price) const {
    return price.cost >= pricing_.least_cost ? price.share : 0;
  }

  static bool waits_for_slot(const CandidateLine& line, const Circumstances& about) {
    return line.cause == model::Cause::wait && (line.frees_slot || about.reuses_buffer);
  }

  bool outweighs_overlap(const Price& price) const {
    return !pricing_.weighs_overlap || price.is_decisive;
  }

  std::optional<Severity> chain_severity(const Price& price, const Circumstances& about) const {
    const std::optional<Severity> severity = severity_of_chain(share_of(price), pricing_);
    if (!severity || (about.surely_needless && outweighs_overlap(price))) return severity;
    return Severity::note;
  }

  std::optional<Severity> severity_of(const CandidateLine& line, const Price& price,
                                      const Circumstances& about) const {
    if (about.routine) return std::nullopt;
    const double share = share_of(price);
    const bool for_slot = waits_for_slot(line, about);
    // A wait after each repeat of one piece of work keeps nothing apart, and costs only its
    // latency.
    const bool is_latency =
        about.same_work && price.cost < pricing_.least_cost * std::ssize(line.calls);
    const bool is_excused =
        about.excuse != Excuse::none || is_latency || (for_slot && !outweighs_overlap(price));
    if (share >= (for_slot ? pricing_.slot_cost : pricing_.wait_cost) && !is_excused) {
      return about.may_be_needed ? Severity::warning : Severity::error;
    }
    if (share < pricing_.note_cost) return std::nullopt;
    return about.frees_often ? Severity::warning : Severity::note;
  }

  /// A shared stream or buffer, pageable memory or a busy host can hide what a wait does to the
  /// device's work. Or the wait may only keep the host from work of its own, which may be meant.
  void weigh_bare_price(const CandidateLine& line, const Circumstances& about, PricedLine& result) {
    if (line.cause == model::Cause::pageable_wait || line.cause == model::Cause::lazy_load) return;
    const bool has_streams = scope_.part != nullptr && scope_.part->streams > 1;
    const Price bare = pricer_.price(result.candidate, Baseline::bare);
    if (is_dear(result.severity)) {
      // The ring itself overlaps, and only the host's own work leaves gaps in it.
      if (waits_for_slot(line, about) && !bare.is_decisive) {
        result.severity = Severity::note;
        return;
      }
      if (bare.share >= pricing_.wait_cost || about.frees_often) return;
      const bool means_to_overlap = line.calls.size() > 1 && (has_streams || about.between_pieces);
      result.severity = means_to_overlap ? Severity::warning : Severity::note;
    } else if (bare.share >= pricing_.chain_cost && bare.is_decisive && !about.same_work) {
      // Slow copies or a slow host must not make a milder finding of the same calls.
      const bool is_needless = has_streams && !about.may_be_needed && !about.reuses_buffer;
      const bool matters =
          (about.between_pieces || is_needless) && bare.cost >= pricing_.least_cost;
      if (!matters && !has_streams) return;
      result.cost = std::max(result.cost, bare.cost);
      const Severity dear = is_needless ? Severity::error : Severity::warning;
      result.severity = matters ? dear : Severity::note;
      result.explains = true;
    }
  }

  /// A wait that nobody asked for costs the host's time, whether or not the device would gain.
  void add_stall(const CandidateLine& line, const Circumstances& about, PricedLine& result) const {
    const double span_ms = scope_.part != nullptr ? scope_.part->metrics.span_ms : 0;
    // Several threads can be held at once.
    const Nanos held =
        span_ms > 0 ? std::min(about.held, static_cast<Nanos>(span_ms * millisecond)) : about.held;
    const Nanos cost = std::max(result.cost, held);
    if (held > 2 * result.cost) {
      result.finding.cost_ms = to_ms(held);
      result.finding.detail =
          "That is how long it holds up the host; mending it alone would save less.";
    }
    if (!pricing_.hidden_wait || result.severity == Severity::error) return;
    // Any first launch takes a while, so loading must cost as much as a wait has to.
    const bool loads = line.cause == model::Cause::lazy_load;
    const bool is_large_part =
        to_ms(cost) >= (loads ? pricing_.wait_cost : pricing_.note_cost) * span_ms;
    const bool is_long_each = !loads && cost >= pricing_.least_cost * std::ssize(line.calls);
    const bool is_felt = cost >= pricing_.least_cost && (is_large_part || is_long_each);
    if (is_felt && about.excuse != Excuse::timing) {
      result.severity = pricing_.hidden_wait;
    } else if (!result.severity && !loads && about.excuse == Excuse::none) {
      result.severity = Severity::note;
    }
  }

  Replay& replay_;
  const Findings& findings_;
  const Scope& scope_ = replay_.scope;
  const Pricing& pricing_ = scope_.policy.pricing;
  const std::vector<Circumstances> circumstances_ = circumstances_of(scope_, replay_.candidates);
  const Baseline baseline_ = baseline_for_waits(scope_);
  const double scale_ = shown_scale(replay_);
  Pricer pricer_;
};

/// At a trace's own times: waits before chains, and those that took the host longest first.
std::vector<Id> in_order_of_pricing(const Replay& replay) {
  const Trace& trace = replay.scope.trace;
  const std::vector<CandidateLine>& lines = replay.candidates.list;
  std::vector<Id> order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  if (replay.scope.policy.has_plan) return order;

  std::vector<Nanos> taken(lines.size());
  for (const Id id : order) {
    for (const Id call : lines[id].calls)
      taken[id] += trace.calls[call].end - trace.calls[call].start;
  }
  std::erase_if(order, [&](Id id) { return lines[id].is_chain() && !trace.has_addresses; });
  std::ranges::stable_sort(order, {},
                           [&](Id id) { return std::pair(lines[id].is_chain(), -taken[id]); });
  return order;
}

}  // namespace

void find_slow_lines(const Scope& scope, Findings& findings) {
  if (!scope.job.full) return;
  const Pricing& pricing = scope.policy.pricing;
  const std::size_t most = scope.is_long() ? pricing.most_lines_from_blocks : pricing.most_lines;
  Replay replay(scope, findings);
  Assessor assessor(replay, findings);
  std::vector<PricedLine> lines;
  for (const Id id : in_order_of_pricing(replay)) {
    lines.push_back(assessor.assess(id, lines.size() < most));
  }

  const auto any_line = [&](auto holds) { return std::ranges::any_of(lines, holds); };
  if (scope.policy.has_plan) {
    explain_shortfall(replay, lines, findings);
  } else if (!any_line([](const PricedLine& line) { return Assessor::is_dear(line.severity); })) {
    if (auto reuse = assessor.assess_reuse()) lines.push_back(std::move(*reuse));
    const auto explains = [&](const PricedLine& line) {
      const double large_ms = pricing.chain_cost * scope.part->metrics.span_ms;
      return line.explains || (line.severity && to_ms(line.cost) >= large_ms);
    };
    if (scope.part != nullptr && !any_line(explains)) explain_missing_overlap(replay, findings);
  }

  // Where a pointer is wrong, work that is meant to be a chain only seems independent.
  const bool flows_broken = findings.has_error(Code::work_skipped);
  for (PricedLine& line : lines) {
    if (!line.severity || (flows_broken && line.finding.code == Code::false_dependency)) continue;
    line.finding.severity = *line.severity;
    findings.add(line.line, std::move(line.finding));
  }
}

std::optional<Severity> severity_of_chain(double share, const Pricing& pricing) {
  if (share >= pricing.chain_cost) return pricing.dear_chain;
  return share >= pricing.chain_note_cost ? std::optional(Severity::note) : std::nullopt;
}

double shown_scale(const Replay& replay) {
  const Scope& scope = replay.scope;
  if (!scope.trace.measured() || !scope.measured) return 1;
  const Nanos replayed = replay.whole_span();
  return replayed == 0 ? 1 : to_ms(scope.measured->span) / to_ms(replayed);
}

double model_overlap(const Scope& scope) {
  // Work in fewer pieces than the plan's saves their latencies, which is not overlap.
  const Replay::Outcome whole = Replay(scope, Findings(scope.trace)).as_written();
  return whole.span >= whole.in_a_row ? 0 : nominal_ideal(scope.job).overlap(whole.span);
}

std::vector<IdealBar> ideal_schedule(const Scope& scope) {
  std::vector<IdealBar> bars;
  if (scope.is_long()) return bars;
  const bool is_bare = has_known_bytes(scope) || is_in_pieces(scope);
  Replay(scope, Findings(scope.trace))
      .run(is_bare ? Baseline::needs : Baseline::device_order, {}, &bars);
  return bars;
}

}  // namespace overlab::analysis
