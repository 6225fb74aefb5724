#include "run/cases/rivals.h"

#include <algorithm>

namespace overlab::cases {
namespace {

// The size of its inputs, as a share of a right attempt's. A sweep's sizes mostly double.
constexpr double nearly_all = 0.9;
constexpr double more_than_half = 0.6;
constexpr double least_share = 0.125;
constexpr double most_share = 1.25;
/// In bytes of input. In a tiny case, a warm-up of a fixed size is a large share of the job.
constexpr std::uint64_t tiny_warm_up = 4096;

bool share_inputs(const Attempt& one, const Attempt& other) {
  if (one.inputs.empty()) return false;
  const Piece& first = one.inputs.front();
  return std::ranges::any_of(other.inputs, [&](const Piece& piece) {
    return piece.allocation == first.allocation && piece.bytes.begin < first.bytes.end &&
           first.bytes.begin < piece.bytes.end;
  });
}

}  // namespace

int ambition_of(const Attempt& attempt) {
  if (attempt.streams.size() > 1) return 2;
  return attempt.kernels.size() > 1 ? 1 : 0;
}

bool share_a_launch(const Attempt& one, const Attempt& other) {
  return std::ranges::any_of(one.kernels, [&](Id id) { return other.kernels.contains(id); });
}

bool share_kernels_by(const Trace& trace, const Attempt& one, const Attempt& other,
                      Id Operation::*field) {
  std::set<Id> values;
  for (const Id id : one.kernels) values.insert(trace.operations[id].*field);
  return std::ranges::any_of(other.kernels,
                             [&](Id id) { return values.contains(trace.operations[id].*field); });
}

bool is_the_real_attempt(const Trace& trace, const Attempt& other,
                         const std::vector<Attempt>& right) {
  const Attempt& best = *std::ranges::max_element(right, {}, ambition_of);
  const auto has_its_kernels = [&](const Attempt& pass) { return share_a_launch(pass, other); };
  if (other.kernels.empty() || std::ranges::any_of(right, has_its_kernels)) return false;

  const double share = static_cast<double>(other.size) / std::max<double>(best.size, 1);
  const bool same_kernel = share_kernels_by(trace, other, best, &Operation::name);
  if (share > most_share || ambition_of(other) < ambition_of(best)) return false;
  const bool comes_first = other.operations.back() < best.operations.front();
  if (comes_first && other.size <= tiny_warm_up && share < nearly_all) return false;
  if (ambition_of(other) == ambition_of(best)) {
    // The very code that made it also makes a right pass, so it is another step of a sweep.
    const auto has_its_code = [&](const Attempt& pass) {
      return ambition_of(pass) == ambition_of(other) &&
             share_kernels_by(trace, other, pass, &Operation::site);
    };
    if (std::ranges::any_of(right, has_its_code)) return false;
    return same_kernel && share >= nearly_all && ambition_of(other) > 0 && !other.outputs.empty();
  }
  const bool same_line = share_kernels_by(trace, other, best, &Operation::site);
  return (same_kernel || share_inputs(other, best)) &&
         share >= (same_line ? more_than_half : least_share);
}

}  // namespace overlab::cases
