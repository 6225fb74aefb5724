#include "judge/cost/pricer.h"

#include <algorithm>

#include "judge/lab/overlap.h"

namespace overlab::analysis {
namespace {

/// The same line's place among another replay's candidates, or `none`.
Id counterpart(const Replay& replay, const CandidateLine& line) {
  const std::vector<CandidateLine>& list = replay.candidates.list;
  const auto same = std::ranges::find_if(list, [&](const CandidateLine& other) {
    return other.line == line.line && other.cause == line.cause;
  });
  return same == list.end() ? none : static_cast<Id>(same - list.begin());
}

}  // namespace

Pricer::Pricer(Replay& whole, const Findings& findings)
    : whole_(whole), findings_(findings), planned_span_(nominal_ideal(whole.scope.job).span) {}

Price Pricer::price(Id candidate, Baseline baseline) {
  if (!whole_.scope.is_long()) return price_in(whole_, candidate, baseline);
  const CandidateLine& line = whole_.candidates.list[candidate];
  std::map<Id, std::size_t> per_block;
  for (const Id call : line.calls) ++per_block[call / whole_.scope.policy.pricing.block_calls];
  const auto& [index, count] =
      *std::ranges::max_element(per_block, {}, [](const auto& entry) { return entry.second; });
  Replay& sample = block(index);
  const Id same = counterpart(sample, line);
  if (same == none) return {};
  Price price = price_in(sample, same, baseline);
  price.cost = static_cast<Nanos>(static_cast<double>(price.cost) * line.calls.size() / count);
  return price;
}

Price Pricer::price_in(Replay& replay, Id candidate, Baseline baseline) {
  Nanos without = 0;
  if (replay.kept[candidate]) {
    replay.kept[candidate] = false;
    without = replay.span(baseline);
    replay.kept[candidate] = true;
  } else {
    without = base(replay, baseline).span;
  }
  const Replay::Outcome with = replay.run(baseline, {candidate});
  const Nanos cost = std::max<Nanos>(with.span - without, 0);
  const Nanos possible = replay.scope.policy.has_plan ? planned_span_ : without;
  // The lines of one stream put its work in a row together.
  const bool weighs_chain =
      replay.candidates.list[candidate].is_chain() && replay.scope.policy.pricing.weighs_overlap;
  const Replay::Outcome& left = weighs_chain ? base(replay, Baseline::device_order) : with;
  return {cost, to_ms(cost) / to_ms(std::max<Nanos>(possible, 1)),
          cost > left.in_a_row - left.span};
}

const Replay::Outcome& Pricer::base(const Replay& replay, Baseline baseline) {
  const auto [found, added] = bases_.try_emplace({&replay, baseline});
  if (added) found->second = replay.run(baseline);
  return found->second;
}

Replay& Pricer::block(Id index) {
  if (const auto found = blocks_.find(index); found != blocks_.end()) return found->second;
  const Scope& scope = whole_.scope;
  const Id size = scope.policy.pricing.block_calls;
  Phase part = scope.phase;
  part.first_call = std::max(part.first_call, index * size);
  part.end_call = std::min(part.end_call, (index + 1) * size);
  const Scope& calls = samples_.emplace_back(scope.trace, scope.policy, scope.job, part);
  Replay& sample = blocks_.try_emplace(index, calls, findings_).first->second;
  for (Id id = 0; id < sample.kept.size(); ++id) {
    const Id same = counterpart(whole_, sample.candidates.list[id]);
    sample.kept[id] = same != none && whole_.kept[same];
  }
  return sample;
}

}  // namespace overlab::analysis
