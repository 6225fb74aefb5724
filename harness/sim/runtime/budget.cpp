#include "sim/runtime/budget.h"

#include <algorithm>

#include "sim/runtime/device_limits.h"

namespace overlab::sim {
namespace {

/// Later launches may have less to do, as the steps of an elimination have. So a forecast counts
/// only once this part of the budget has gone, and from runs that differ only if it is this many
/// budgets.
constexpr std::uint64_t trial_divisor = 32;
constexpr double hopeless_multiple = 3;
/// A few blocks tell little of what the rest will take, and keep few cores busy.
constexpr std::uint64_t small_grid_divisor = 6;

std::uint64_t volume_of(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

std::pair<const ptx::Kernel*, std::uint64_t> likeness_of(const Launch& launch) {
  return {launch.own.code, volume_of(launch.grid) * volume_of(launch.block)};
}

std::uint64_t rest_of(std::uint64_t whole, std::uint64_t spent) {
  return whole - std::min(whole, spent);
}

}  // namespace

double Budget::Alike::forecast() const {
  if (runs < runs_before_a_forecast) return 0;
  return static_cast<double>(queued) * static_cast<double>(fewest_instructions);
}

double Budget::Alike::sure_forecast() const {
  return fewest_instructions == most_instructions ? forecast() : 0;
}

std::uint64_t Budget::left_for(const Launch& launch) const {
  std::uint64_t left = rest_of(total_, spent_);
  if (volume_of(launch.grid) < limits::multiprocessors) {
    left = std::min(left, total_ / small_grid_divisor);
  }
  const auto alike = launches_.find(likeness_of(launch));
  if (alike != launches_.end() && alike->second.is_a_loop()) {
    left = std::min(left, rest_of(for_loops_, spent_in_loops_));
  }
  return left;
}

void Budget::change(const Launch& launch, const auto& edit) {
  Alike& alike = launches_[likeness_of(launch)];
  forecast_ -= alike.forecast();
  sure_forecast_ -= alike.sure_forecast();
  edit(alike);
  forecast_ += alike.forecast();
  sure_forecast_ += alike.sure_forecast();
}

void Budget::enqueue(const Launch& launch) {
  change(launch, [](Alike& alike) { ++alike.queued; });
}

void Budget::dequeue(const Launch& launch) {
  change(launch, [](Alike& alike) { --alike.queued; });
}

void Budget::charge(const Launch& launch, std::uint64_t instructions) {
  spent_ += instructions;
  change(launch, [&](Alike& alike) {
    if (alike.is_a_loop()) spent_in_loops_ += instructions;
    if (alike.queued == 0) ++alike.batches;
    const bool is_first = alike.runs++ == 0;
    if (is_first || instructions < alike.fewest_instructions) {
      alike.fewest_instructions = instructions;
    }
    alike.most_instructions = std::max(alike.most_instructions, instructions);
  });
}

double Budget::multiple_with(double instructions) const {
  const std::uint64_t total = std::max<std::uint64_t>(total_, 1);
  return (static_cast<double>(spent_) + instructions) / static_cast<double>(total);
}

double Budget::hopeless_rest() const {
  if (spent_ <= total_ / trial_divisor) return 0;
  if (multiple_with(forecast_) > hopeless_multiple) return forecast_;
  return multiple_with(sure_forecast_) > 1 ? sure_forecast_ : 0;
}

}  // namespace overlab::sim
