#include "run/cases/flaws.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "judge/findings.h"
#include "model/range_map.h"
#include "run/cases/comparison.h"
#include "run/cases/fruitless.h"
#include "run/cases/model_answer.h"
#include "run/cases/rivals.h"
#include "run/cases/wrong_answer.h"

namespace overlab::cases {
namespace {

/// What is left between two sums of the same values.
constexpr double exact_tolerance = 1e-9;

Opinion opinion_of(const Likeness& flaw, std::size_t size, const std::string& other) {
  if (flaw.kind == Likeness::Kind::stops_short) {
    return {Opinion::Kind::wrong,
            fmt::format("only {} bytes of results come down here, and {} in {}", flaw.byte, size,
                        other)};
  }
  return {Opinion::Kind::wrong,
          fmt::format("these results differ from those of {}, first near byte {} of {}", other,
                      flaw.byte, size)};
}

}  // namespace

std::optional<WrongAnswer> FlawFinder::find(const Contender& used) {
  const auto fastest_part = std::ranges::find_if(contenders_, [&](const Contender& one) {
    return !one.is_several_passes && used.deliveries.contains(*one.deliveries.rbegin());
  });
  const bool has_parts = used.is_several_passes && fastest_part != contenders_.end();
  for (const Contender& other : contenders_) {
    if (auto wrong = leaning_on(other, has_parts ? *fastest_part : used)) return wrong;
    const bool was_passed_over = &other < &used;
    if (auto wrong = was_passed_over ? differing_from(used, other) : std::nullopt) return wrong;
  }
  if (auto wrong = fruitless_pipeline()) return wrong;
  return hidden_by_tolerance(used.attempt);
}

std::optional<WrongAnswer> FlawFinder::fruitless_pipeline() const {
  std::vector<Attempt> delivered;
  std::vector<bool> spent(flows_.size());
  for (const Contender& one : contenders_) {
    delivered.push_back(one.attempt);
    for (const Id id : one.attempt.operations) spent[id] = true;
  }
  return find_fruitless_pipeline(trace_, flows_, delivered, spent);
}

/// The other's own work, if it is the real go at the job that the baseline also does.
std::optional<Attempt> FlawFinder::pipeline_after(const Contender& baseline,
                                                  const Contender& other) const {
  if (other.is_several_passes || baseline.is_several_passes ||
      other.deliveries.contains(*baseline.deliveries.begin())) {
    return std::nullopt;
  }
  std::vector<bool> spent(flows_.size());
  for (const Id id : baseline.attempt.operations) spent[id] = true;
  Attempt own = trace_back(trace_, flows_, other.attempt.outputs, spent);
  if (!share_kernels_by(trace_, own, baseline.attempt, &Operation::name) ||
      !is_the_real_attempt(trace_, own, {baseline.attempt})) {
    return std::nullopt;
  }
  return own;
}

/// A pipeline gets no credit for what a baseline left, on the device or on the host.
std::optional<WrongAnswer> FlawFinder::leaning_on(const Contender& baseline,
                                                  const Contender& other) {
  const std::optional<Attempt> pipeline = pipeline_after(baseline, other);
  if (!pipeline) return std::nullopt;
  if (brings_down_results_of(baseline.attempt, *pipeline) &&
      is_elementwise(values(baseline.attempt))) {
    return explain_wrong(trace_, flows_, *pipeline, leaning_on_leftovers());
  }
  const std::uint64_t left = bytes_left_of(baseline.attempt, *pipeline);
  if (left == 0 || !dependence_.is_wrong_without(baseline.deliveries)) return std::nullopt;
  return explain_wrong(
      trace_, flows_, *pipeline,
      {Opinion::Kind::wrong,
       fmt::format("this pass does not bring down {} of the answer, which are left from {}",
                   count_of(left, "byte"), name_of(baseline.attempt))});
}

/// A right baseline does not excuse a wrong pipeline.
std::optional<WrongAnswer> FlawFinder::differing_from(const Contender& used,
                                                      const Contender& unused) const {
  const std::optional<Attempt> pipeline = pipeline_after(used, unused);
  if (!pipeline) return std::nullopt;
  const PassValues wanted = values(used.attempt);
  if (!is_elementwise(wanted)) return std::nullopt;
  const std::string& results = wanted.results.front();
  const Likeness likeness = compare_results(results, values(*pipeline).results);
  if (likeness.kind != Likeness::Kind::differs) return std::nullopt;
  return explain_wrong(trace_, flows_, *pipeline,
                       opinion_of(likeness, results.size(), name_of(used.attempt)));
}

/// A few wrong elements hardly move a printed sum.
std::optional<WrongAnswer> FlawFinder::hidden_by_tolerance(const Attempt& used) const {
  AnswerRule exact = trial_.rule();
  if (!exact.elementwise) return std::nullopt;
  exact.tolerance = exact_tolerance;
  const ModelAnswer& model = model_answer(trial_);
  const std::string difference = compare_lines(model.output, run_.outcome.output, exact);
  if (difference.empty() || model.values.results.empty()) return std::nullopt;

  const PassValues own = values(used);
  const std::string& results = model.values.results.front();
  const Likeness likeness = compare_results(results, own.results);
  if (!has_inputs_of(own, model.values) || !is_a_slip(likeness, own, model.values))
    return std::nullopt;
  // The rest may come down into another array.
  const Id allocation = used.outputs.front().allocation;
  const bool has_room = allocation != none && trace_.calls[allocation].size == results.size();
  if (likeness.kind == Likeness::Kind::stops_short && !has_room) return std::nullopt;
  // Or this is only one step of a sweep.
  const auto does_the_job = [&](const Contender& one) {
    return compare_results(results, values(one.attempt).results).kind == Likeness::Kind::agrees;
  };
  if (std::ranges::any_of(contenders_, does_the_job)) return std::nullopt;
  return explain_wrong(trace_, flows_, used,
                       opinion_of(likeness, results.size(), "the lab's own solution"));
}

bool FlawFinder::brings_down_results_of(const Attempt& baseline, const Attempt& pipeline) const {
  const auto is_the_baselines = [&](const Flow::Source& source) {
    return baseline.kernels.contains(source.operation);
  };
  return std::ranges::any_of(pipeline.outputs, [&](const Piece& piece) {
    return is_transfer(trace_.operations[piece.operation].kind) &&
           std::ranges::any_of(flows_[piece.operation].sources, is_the_baselines);
  });
}

/// If the pipeline fills the baseline's array again: how much of that nothing ever replaces.
std::uint64_t FlawFinder::bytes_left_of(const Attempt& baseline, const Attempt& pipeline) const {
  const Id last = baseline.outputs.back().operation;
  const Piece& first = pipeline.outputs.front();
  const auto holds_first = [&](const Piece& piece) {
    return piece.bytes.begin <= first.bytes.begin && first.bytes.begin < piece.bytes.end;
  };
  if (first.operation < last || std::ranges::none_of(baseline.outputs, holds_first)) return 0;

  model::RangeMap<bool> is_replaced;
  for (Id id = last + 1; id < flows_.size(); ++id) {
    for (const Piece& piece : flows_[id].outputs) is_replaced.assign(piece.bytes, true);
  }
  std::uint64_t left = 0;
  for (const Piece& piece : baseline.outputs) {
    is_replaced.visit(piece.bytes,
                      [&](ByteRange run, bool replaced) { left += replaced ? 0 : run.size(); });
  }
  return left;
}

PassValues FlawFinder::values(const Attempt& attempt) const {
  return values_of(trace_, flows_, ledger_, attempt);
}

std::string FlawFinder::name_of(const Attempt& attempt) const {
  const Id site = trace_.operations[*attempt.kernels.begin()].site;
  return "the pass at " + analysis::Findings(trace_).where(site);
}

}  // namespace overlab::cases
