#include "report/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "report/style.h"

namespace overlab::report {
namespace {

constexpr std::size_t fewest_values = 3;
constexpr std::size_t most_series = 6;

/// Where two would do as the horizontal axis, the earlier is taken.
enum Quantity : std::uint8_t { uploaded_bytes, stream_count, segment_bytes };
constexpr Quantity quantities[] = {uploaded_bytes, stream_count, segment_bytes};
constexpr const char* quantity_names[] = {"bytes uploaded", "streams", "segment size"};

using Setting = std::array<std::uint64_t, 3>;   ///< by Quantity
using Trials = std::map<Setting, std::size_t>;  ///< the fastest phase at each setting

struct PhaseWork {
  std::size_t phase = 0;
  Setting setting{};
  std::set<Id> kernels;
};

/// The largest group of phases that run the same kernels.
std::vector<PhaseWork> phases_of_one_job(const Subject& subject) {
  const std::vector<ProgramPhase>& phases = subject.analysis.phases;
  std::vector<PhaseWork> all(phases.size());
  for (const Id id : subject.analysis.timeline.operations) {
    const Operation& operation = subject.trace.operations[id];
    if (operation.call == none) continue;
    PhaseWork& work = all[&phase_of(phases, operation.call) - phases.data()];
    if (operation.kind == OperationKind::kernel) work.kernels.insert(operation.name);
    if (operation.kind != OperationKind::upload) continue;
    work.setting[uploaded_bytes] += operation.amount;
    work.setting[segment_bytes] = std::max(work.setting[segment_bytes], operation.amount);
  }
  std::map<std::set<Id>, std::vector<PhaseWork>> jobs;
  for (std::size_t at = 0; at < phases.size(); ++at) {
    if (phases[at].role == PhaseRole::warm_up || !(phases[at].metrics.span_ms > 0)) continue;
    all[at].phase = at;
    all[at].setting[stream_count] = phases[at].streams;
    jobs[all[at].kernels].push_back(all[at]);
  }
  if (jobs.empty()) return {};
  return std::ranges::max_element(jobs, {}, [](const auto& job) { return job.second.size(); })
      ->second;
}

/// A halo or padding makes one size's bytes differ a little from one cut to another.
void merge_near_sizes(std::vector<PhaseWork>& job) {
  std::ranges::stable_sort(job, {},
                           [](const PhaseWork& work) { return work.setting[uploaded_bytes]; });
  std::uint64_t size = 0;
  for (PhaseWork& work : job) {
    std::uint64_t& own = work.setting[uploaded_bytes];
    if (own - size > size / 50) size = own;
    own = size;
  }
}

std::size_t count_values(const Trials& trials, Quantity quantity) {
  std::set<std::uint64_t> values;
  for (const auto& [setting, phase] : trials) values.insert(setting[quantity]);
  return values.size();
}

/// Trials, grouped by their values of the quantities that are held still.
struct Grouping {
  Grouping(const Trials& trials, Quantity its_axis, std::vector<Quantity> its_held)
      : axis(its_axis), held(std::move(its_held)) {
    for (const auto& [setting, phase] : trials) {
      Setting key{};
      for (const Quantity quantity : held) key[quantity] = setting[quantity];
      is_function &= groups[key].try_emplace(setting[axis], phase).second;
    }
  }

  Quantity axis;
  std::vector<Quantity> held;
  std::map<Setting, std::map<std::uint64_t, std::size_t>> groups;
  bool is_function = true;  ///< no group has two trials at one value
};

/// The axis that needs the fewest lines. A line never mixes sizes, unless they are the axis.
std::optional<Grouping> best_grouping(const Trials& trials) {
  const std::vector<Quantity> choices[] = {
      {}, {stream_count}, {segment_bytes}, {stream_count, segment_bytes}};
  const bool sizes_vary = count_values(trials, uploaded_bytes) > 1;
  std::optional<Grouping> best;
  for (const Quantity axis : quantities) {
    for (std::vector<Quantity> held : choices) {
      if (sizes_vary && axis != uploaded_bytes) held.insert(held.begin(), uploaded_bytes);
      Grouping grouping(trials, axis, std::move(held));
      const bool has_a_line = std::ranges::any_of(
          grouping.groups, [](const auto& group) { return group.second.size() >= fewest_values; });
      if (!grouping.is_function || !has_a_line) continue;
      if (!best || grouping.groups.size() < best->groups.size()) best = std::move(grouping);
    }
  }
  return best;
}

std::string series_name(const Setting& key, const std::vector<Quantity>& held) {
  return join(held, ", ", [&](Quantity quantity) {
    if (quantity == stream_count) return count_of(key[quantity], "stream");
    return format_bytes(key[quantity]) + (quantity == segment_bytes ? " segments" : " uploaded");
  });
}

/// Times of different sizes do not compete.
std::string fastest_setting(const Sweep& sweep, const Grouping& grouping) {
  if (grouping.axis == uploaded_bytes || std::ranges::count(grouping.held, uploaded_bytes) > 0) {
    return "";
  }
  const Sweep::Point* best = nullptr;
  std::string name;
  for (const Sweep::Series& series : sweep.series) {
    for (const Sweep::Point& point : series.points) {
      if (best != nullptr && best->span_ms <= point.span_ms) continue;
      best = &point;
      name = series.name.empty() ? "" : ", " + series.name;
    }
  }
  Setting key{};
  key[grouping.axis] = best->value;
  return fmt::format("Fastest: {}{}, in {}.", series_name(key, {grouping.axis}), name,
                     format_ms(best->span_ms));
}

}  // namespace

std::string Sweep::label(std::uint64_t value) const {
  return in_bytes ? format_bytes(value) : std::to_string(value);
}

std::optional<Sweep> find_sweep(const Subject& subject) {
  const std::vector<ProgramPhase>& phases = subject.analysis.phases;
  if (phases.size() < fewest_values) return std::nullopt;
  const auto span_of = [&](std::size_t phase) { return phases[phase].metrics.span_ms; };
  std::vector<PhaseWork> job = phases_of_one_job(subject);
  merge_near_sizes(job);
  Trials trials;
  for (const PhaseWork& work : job) {
    std::size_t& fastest = trials.try_emplace(work.setting, work.phase).first->second;
    if (span_of(work.phase) < span_of(fastest)) fastest = work.phase;
  }
  const std::optional<Grouping> grouping = best_grouping(trials);
  if (!grouping) return std::nullopt;

  Sweep sweep{.varied = quantity_names[grouping->axis], .in_bytes = grouping->axis != stream_count};
  sweep.title = fmt::format("{} time against {}",
                            subject.trace.measured() ? "Measured" : "Predicted", sweep.varied);
  for (const auto& [key, points] : grouping->groups) {
    Sweep::Series& series = sweep.series.emplace_back();
    series.name = series_name(key, grouping->held);
    for (const auto& [value, phase] : points)
      series.points.push_back({value, span_of(phase), phase});
  }
  std::vector<std::string> sentences{fastest_setting(sweep, *grouping)};
  if (trials.size() < job.size()) sentences.emplace_back("A repeat counts with its best time.");
  if (sweep.series.size() > most_series) {
    sentences.push_back(
        fmt::format("The {} longest of {} series are shown.", most_series, sweep.series.size()));
    std::ranges::stable_sort(sweep.series, std::greater(),
                             [](const Sweep::Series& series) { return series.points.size(); });
    sweep.series.resize(most_series);
  }
  std::erase(sentences, "");
  sweep.caption = join(sentences, " ");
  return sweep;
}

}  // namespace overlab::report
