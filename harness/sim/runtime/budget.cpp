#include "sim/runtime/budget.h"

#include <algorithm>

namespace overlab::sim {
namespace {

constexpr std::uint64_t runs_before_a_forecast = 3;
/// Later launches may have less to do, as the steps of an elimination have. So a forecast counts
/// only once this part of the budget has gone, and only if it is this many budgets.
constexpr std::uint64_t trial_divisor = 32;
constexpr double hopeless_multiple = 3;

std::uint64_t threads_of(const Launch& launch) {
  const auto& [grid, block] = std::pair(launch.grid, launch.block);
  return std::uint64_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z;
}

}  // namespace

double Budget::Alike::forecast() const {
  if (runs < runs_before_a_forecast) return 0;
  return static_cast<double>(queued) * static_cast<double>(fewest_instructions);
}

void Budget::change(const Launch& launch, const auto& edit) {
  Alike& alike = launches_[{launch.own.code, threads_of(launch)}];
  forecast_ -= alike.forecast();
  edit(alike);
  forecast_ += alike.forecast();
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
    const bool is_first = alike.runs++ == 0;
    if (is_first || instructions < alike.fewest_instructions) {
      alike.fewest_instructions = instructions;
    }
  });
}

double Budget::multiple_with(double instructions) const {
  const std::uint64_t total = std::max<std::uint64_t>(total_, 1);
  return (static_cast<double>(spent_) + instructions) / static_cast<double>(total);
}

double Budget::hopeless_rest() const {
  const bool hopeless =
      spent_ > total_ / trial_divisor && multiple_with(forecast_) > hopeless_multiple;
  return hopeless ? forecast_ : 0;
}

}  // namespace overlab::sim
