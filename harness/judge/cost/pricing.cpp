// A line's cost is how much longer a replay takes with its edges than without. A long scope is
// priced from samples: each line is replayed in the block of calls where it is most frequent, and
// its cost is scaled by how often it occurs in all.
#include "judge/cost/pricing.h"

#include <algorithm>
#include <numeric>

#include "judge/cost/circumstances.h"
#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

struct Price {
  Nanos cost = 0;
  double share = 0;  ///< of the time that is possible
};

class Pricer {
 public:
  Pricer(const Replay& whole, const Findings& findings) : whole_(whole), findings_(findings) {}

  Price price(Id candidate) {
    if (!whole_.scope.is_long()) return price_in(whole_, candidate);
    const CandidateLine& line = whole_.candidates.list[candidate];
    std::map<Id, std::size_t> per_block;
    for (const Id call : line.calls) ++per_block[call / whole_.scope.policy.pricing.block_calls];
    const auto& [index, count] =
        *std::ranges::max_element(per_block, {}, [](const auto& entry) { return entry.second; });
    const Replay& sample = block(index);
    const auto& list = sample.candidates.list;
    const auto same = std::ranges::find_if(list, [&](const CandidateLine& other) {
      return other.line == line.line && other.cause == line.cause;
    });
    if (same == list.end()) return {};
    const Price price = price_in(sample, same - list.begin());
    return {static_cast<Nanos>(static_cast<double>(price.cost) * line.calls.size() / count),
            price.share};
  }

 private:
  /// Without a plan, streams and events may order bytes that are unseen, so a wait is priced with
  /// those kept.
  Price price_in(const Replay& replay, Id candidate) {
    const Scope& scope = replay.scope;
    const bool bare = scope.policy.has_plan || replay.candidates.list[candidate].is_chain();
    const Baseline baseline = bare ? Baseline::needs : Baseline::device_order;
    const auto [base, added] = bases_.try_emplace({&replay, baseline});
    if (added) base->second = replay.span(baseline);
    const Nanos cost = std::max<Nanos>(replay.span(baseline, {candidate}) - base->second, 0);
    const Nanos possible = scope.policy.has_plan ? planned_span_ : base->second;
    return {cost, to_ms(cost) / to_ms(std::max<Nanos>(possible, 1))};
  }

  const Replay& block(Id index) {
    if (const auto found = blocks_.find(index); found != blocks_.end()) return found->second;
    const Scope& scope = whole_.scope;
    const Id size = scope.policy.pricing.block_calls;
    Phase part = scope.phase;
    part.first_call = std::max(part.first_call, index * size);
    part.end_call = std::min(part.end_call, (index + 1) * size);
    const Scope& sample = samples_.emplace_back(scope.trace, scope.policy, scope.job, part);
    return blocks_.try_emplace(index, sample, findings_).first->second;
  }

  const Replay& whole_;
  const Findings& findings_;
  const Nanos planned_span_ = nominal_ideal(whole_.scope.job).span;
  std::deque<Scope> samples_;
  std::map<Id, Replay> blocks_;
  std::map<std::pair<const Replay*, Baseline>, Nanos> bases_;
};

std::optional<Severity> severity_of(const CandidateLine& line, const Price& price,
                                    const Circumstances& circumstances, const Pricing& pricing) {
  const double share = price.cost >= pricing.least_cost ? price.share : 0;
  if (line.is_chain()) return severity_of_chain(share, pricing);
  if (circumstances.routine) return std::nullopt;

  const bool for_slot = line.cause == model::Cause::wait && line.frees_slot;
  if (share >= (for_slot ? pricing.slot_cost : pricing.wait_cost) && !circumstances.warm_up) {
    return circumstances.may_be_needed ? Severity::warning : Severity::error;
  }
  if (circumstances.hidden_wait && pricing.hidden_wait) return pricing.hidden_wait;
  if (share < pricing.note_cost) return std::nullopt;
  return circumstances.frees_often ? Severity::warning : Severity::note;
}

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
  const Replay replay(scope, findings);
  const std::vector<Circumstances> circumstances = circumstances_of(scope, replay.candidates);
  const std::size_t most = scope.is_long() ? pricing.most_lines_from_blocks : pricing.most_lines;
  const double scale = shown_scale(replay);
  Pricer pricer(replay, findings);

  std::vector<PricedLine> lines;
  for (const Id id : in_order_of_pricing(replay)) {
    const CandidateLine& line = replay.candidates.list[id];
    Finding finding = describe(scope.window, line, findings);
    Price price;
    if (lines.size() < most) {
      price = pricer.price(id);
      finding.cost_ms = scale * to_ms(price.cost);
    }
    lines.push_back({line.line, std::move(finding), id, price.cost,
                     severity_of(line, price, circumstances[id], pricing)});
  }
  if (scope.policy.has_plan) explain_shortfall(replay, lines, findings);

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
  return nominal_ideal(scope.job).overlap(Replay(scope, Findings(scope.trace)).whole_span());
}

std::vector<IdealBar> ideal_schedule(const Scope& scope) {
  std::vector<IdealBar> bars;
  if (!scope.is_long())
    Replay(scope, Findings(scope.trace)).span(Baseline::device_order, {}, &bars);
  return bars;
}

}  // namespace overlab::analysis
