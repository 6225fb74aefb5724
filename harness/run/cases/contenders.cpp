#include "run/cases/contenders.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "judge/cases/pass.h"
#include "run/cases/groups.h"
#include "run/cases/rivals.h"

namespace overlab::cases {
namespace {

/// An attempt with less than this share of the instructor's input is not the job. Floats in place
/// of doubles have half.
constexpr double fair_size = 0.4;

/// Whether the later attempt launches one of the earlier one's kernels again, for itself.
bool repeats_a_kernel(const Trace& trace, const Attempt& earlier, const Attempt& later) {
  Attempt own;
  std::ranges::set_difference(later.kernels, earlier.kernels,
                              std::inserter(own.kernels, own.kernels.end()));
  return share_kernels_by(trace, own, earlier, &Operation::name);
}

bool holds_two_passes(const Trace& trace, const Contender& whole,
                      const std::vector<Attempt>& lone) {
  const Attempt* first = nullptr;
  for (const Attempt& one : lone) {
    const Id delivery = one.outputs.front().operation;
    if (!std::ranges::binary_search(whole.attempt.outputs, delivery, {}, &Piece::operation))
      continue;
    if (first == nullptr) first = &one;
    if (repeats_a_kernel(trace, *first, one)) return true;
  }
  return false;
}

}  // namespace

std::vector<Contender> contenders_of(const Trace& trace, const Flows& flows, std::uint64_t job_size,
                                     int pieces) {
  std::vector<Attempt> attempts = all_attempts(trace, flows);
  std::vector<Attempt> lone = lone_attempts(trace, flows);
  std::uint64_t largest = 0;
  for (const Attempt& attempt : attempts) largest = std::max(largest, attempt.size);
  if (job_size == 0) {
    for (const Attempt& one : lone) job_size = std::max(job_size, one.size);
  }
  const double least = std::min<double>(fair_size * job_size, largest);
  const auto is_small = [&](const Attempt& one) { return static_cast<double>(one.size) < least; };
  std::erase_if(attempts, is_small);
  std::erase_if(lone, is_small);

  std::map<std::size_t, Contender> by_signature;
  for (Attempt& attempt : attempts) {
    Contender& one = by_signature[signature_of(trace, flows, attempt)];
    for (const Piece& piece : attempt.outputs) one.deliveries.insert(piece.operation);
    one.attempt = std::move(attempt);
  }
  std::vector<Contender> contenders;
  for (auto& [signature, one] : by_signature) {
    one.overlap = analysis::PlannedPass(trace, pass_of(trace, one.attempt), {}, pieces).overlap;
    one.is_several_passes = holds_two_passes(trace, one, lone);
    contenders.push_back(std::move(one));
  }
  std::ranges::sort(contenders, {}, [](const Contender& one) {
    return std::tuple(-one.overlap, one.is_several_passes, -std::ssize(one.attempt.streams),
                      one.attempt.operations.size(), one.attempt.operations.back());
  });
  return contenders;
}

}  // namespace overlab::cases
