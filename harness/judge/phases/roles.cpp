#include "judge/phases/roles.h"

#include <map>

namespace overlab::analysis {
namespace {

constexpr double good_overlap = 0.5;
constexpr std::size_t most_priced = 8;

bool overlaps_well(const ProgramPhase& phase) { return phase.metrics.overlap >= good_overlap; }

/// A remainder or a halo makes one job's bytes differ a little between its versions.
bool is_as_large(std::uint64_t bytes, std::uint64_t other) { return bytes >= other - other / 10; }

/// The phases that run one kernel, as far as another can be held against them.
class Rivals {
 public:
  void add(const ProgramPhase& phase, const Go& go) {
    std::uint64_t& most = largest_[overlaps_well(phase) ? none : phase.streams];
    most = std::max(most, go.uploaded + go.downloaded);
  }

  /// Whether one overlaps well, or tries harder, on as many bytes.
  bool outdo(const ProgramPhase& phase, std::uint64_t bytes) const {
    return std::any_of(largest_.upper_bound(phase.streams), largest_.end(),
                       [&](const auto& rival) { return is_as_large(rival.second, bytes); });
  }

 private:
  std::map<std::size_t, std::uint64_t> largest_;  ///< by streams; `none` for those that do well
};

void mark_baselines(std::vector<ProgramPhase>& phases, const std::deque<Go>& goes) {
  std::map<Id, Rivals> by_kernel;
  Rivals all;
  for (std::size_t at = 0; at < phases.size(); ++at) {
    if (phases[at].role != PhaseRole::work) continue;
    all.add(phases[at], goes[at]);
    for (const Id name : goes[at].kernel_names) by_kernel[name].add(phases[at], goes[at]);
  }
  for (std::size_t at = 0; at < phases.size(); ++at) {
    ProgramPhase& phase = phases[at];
    const Go& go = goes[at];
    if (phase.role != PhaseRole::work || overlaps_well(phase)) continue;
    // Turns through one stream's buffers may as well be repeats of the job, with new inputs.
    const std::uint64_t buffers = go.sources.size() + go.results.size();
    const std::uint64_t bytes = phase.streams == 1 && buffers > 0 ? buffers : go.bytes();
    const auto outdo = [&](Id name) { return by_kernel[name].outdo(phase, bytes); };
    // Work in one piece can hide no mistake, so its kernel may have a name of its own.
    const bool is_outdone =
        go.kernels <= 1 ? all.outdo(phase, bytes) : std::ranges::any_of(go.kernel_names, outdo);
    if (is_outdone) phase.role = PhaseRole::baseline;
  }
}

}  // namespace

void assign_roles(Phases& phases, const std::deque<Go>& goes) {
  mark_baselines(phases.list, goes);
  std::vector<std::size_t> work;
  std::uint64_t most_bytes[2] = {};  // by whether they have several streams
  for (std::size_t at = 0; at < goes.size(); ++at) {
    if (phases.list[at].role != PhaseRole::work) continue;
    work.push_back(at);
    std::uint64_t& most = most_bytes[phases.list[at].streams > 1];
    most = std::max(most, goes[at].bytes());
  }
  std::ranges::stable_sort(work, std::greater(), [&](std::size_t at) {
    const ProgramPhase& phase = phases.list[at];
    const bool several = phase.streams > 1;
    const bool well = overlaps_well(phase);
    return std::tuple(several, is_as_large(goes[at].bytes(), most_bytes[several]), well,
                      well ? 0 : phase.streams, well ? 0 : goes[at].kernels,
                      -phase.metrics.span_ms);
  });
  for (const std::size_t at : work) {
    const auto has_same_code = [&](std::size_t other) {
      return goes[other].steps == goes[at].steps;
    };
    if (phases.priced.size() < most_priced && std::ranges::none_of(phases.priced, has_same_code)) {
      phases.priced.push_back(at);
    }
  }
}

}  // namespace overlab::analysis
