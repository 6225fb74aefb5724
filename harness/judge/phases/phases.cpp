#include "judge/phases/phases.h"

#include <numeric>

#include "judge/phases/names.h"
#include "judge/phases/roles.h"
#include "judge/phases/start_up.h"
#include "judge/timeline.h"

namespace overlab::analysis {
namespace {

class PhaseList {
 public:
  explicit PhaseList(const Window& whole) : whole_(whole), trace_(whole.trace), timers_(trace_) {
    for (const model::Node& node : whole.graph.nodes) {
      if (node.operation != none && !on_host(trace_.operations[node.operation].kind)) {
        operations_.push_back(node.operation);
      }
    }
  }

  Phases make() && {
    std::deque<Go> goes = cut_into_goes(whole_, timers_);
    if (goes.empty()) goes.emplace_back();
    goes.front().first_call = 0;
    phases_.list.reserve(goes.size() + 1);
    for (; !goes.empty(); goes.pop_front()) {
      const Id end_call = goes.size() > 1 ? goes[1].first_call : whole_.end_call;
      add_with_start_up(std::move(goes.front()), end_call);
    }
    add_metrics();
    assign_roles(phases_, goes_);
    name_phases(trace_, timers_, phases_.list, goes_);
    return std::move(phases_);
  }

 private:
  std::span<const Id> operations_in(Id first_call, Id end_call) const {
    const auto call_of = [&](Id operation) { return trace_.operations[operation].call; };
    return {std::ranges::lower_bound(operations_, first_call, {}, call_of),
            std::ranges::lower_bound(operations_, end_call, {}, call_of)};
  }

  Go summary_of(std::span<const Id> operations) const {
    Go go;
    for (const Id id : operations) go.add(trace_, trace_.operations[id]);
    return go;
  }

  void add_with_start_up(Go go, Id end_call) {
    const std::span<const Id> operations = operations_in(go.first_call, end_call);
    const std::size_t length = go.is_warm_up ? 0 : length_of_start_up(trace_, timers_, operations);
    if (length > 0) {
      Go start_up = summary_of(operations.first(length));
      Go rest = summary_of(operations.subspan(length));
      start_up.is_warm_up = true;
      rest.stops_between_pieces = go.stops_between_pieces;
      go = std::move(rest);
      if (start_up.operations() > 0) add(std::move(start_up), go.first_call, "start-up");
    }
    add(std::move(go), end_call, "");
  }

  void add(Go go, Id end_call, const char* name) {
    phases_.list.push_back({.name = name,
                            .role = go.is_warm_up ? PhaseRole::warm_up : PhaseRole::work,
                            .first_call = go.first_call,
                            .end_call = end_call,
                            .streams = go.streams.size(),
                            .stops_between_pieces = go.stops_between_pieces});
    goes_.push_back(std::move(go));
  }

  void add_metrics() {
    std::vector<ProgramPhase>& phases = phases_.list;
    // Operations whose calls an imported trace lacks can be placed only in a phase that has all.
    const bool has_all = phases.size() == 1 && phases.front().first_call == 0;
    if (has_all) {
      operations_.resize(trace_.operations.size());
      std::iota(operations_.begin(), operations_.end(), 0);
    }
    for (ProgramPhase& phase : phases) {
      phase.metrics =
          measure(trace_, has_all ? operations_ : operations_in(phase.first_call, phase.end_call));
    }
    add_migrations();
  }

  void add_migrations() {
    std::vector<ProgramPhase>& phases = phases_.list;
    std::vector<std::vector<std::pair<Nanos, Nanos>>> times(phases.size());
    const auto start_of = [&](const ProgramPhase& one) {
      return trace_.calls[one.first_call].start;
    };
    for (const Migration& migration : trace_.migrations) {
      const auto phase = std::ranges::upper_bound(phases.begin() + 1, phases.end(), migration.start,
                                                  {}, start_of) -
                         1;
      phase->metrics.migrated_bytes += migration.bytes;
      times[phase - phases.begin()].emplace_back(migration.start, migration.end);
    }
    for (std::size_t at = 0; at < phases.size(); ++at) {
      phases[at].metrics.migration_ms = to_ms(busy_time(std::move(times[at])));
    }
  }

  const Window& whole_;
  const Trace& trace_;
  const Timers timers_;
  std::vector<Id> operations_;  ///< those on the device, in the order of their calls
  Phases phases_;
  std::deque<Go> goes_;
};

}  // namespace

Phases find_phases(const Window& whole) { return PhaseList(whole).make(); }

}  // namespace overlab::analysis
