#include "judge/scope.h"

#include "model/footprint.h"
#include "model/range_map.h"

namespace overlab::analysis {
namespace {

/// Walks a round backwards, keeping the set of bytes whose values still matter to the output.
class Tracer {
 public:
  /// With `staged`, every download to other host memory is taken to reach the output.
  Tracer(Scope& round, bool staged) : round_(round), staged_(staged) {
    round.counts.assign(round.window.size(), false);
    round.stages.clear();
    for (const LabBuffer& buffer : round.phase.buffers) {
      if (buffer.output) wanted_.assign(range_of(buffer), true);
    }
    for (Id node = round.window.size(); node-- > 0;) {
      const Operation* operation = round.window.operation_of(node);
      if (operation != nullptr && !operation->noticed) visit(node, *operation);
    }
  }

  /// Whether some of the output was written by nothing in the trace.
  bool output_has_gaps() {
    bool gaps = false;
    for (const LabBuffer& buffer : round_.phase.buffers) {
      if (buffer.output)
        wanted_.visit(range_of(buffer), [&](ByteRange, bool wanted) { gaps |= wanted; });
    }
    return gaps;
  }

 private:
  static ByteRange range_of(const LabBuffer& buffer) {
    return {buffer.address, buffer.address + buffer.size};
  }

  bool is_output(const Access& access) const {
    return std::ranges::any_of(round_.phase.buffers, [&](const LabBuffer& buffer) {
      return buffer.output && access.address - buffer.address < buffer.size;
    });
  }

  void visit(Id node, const Operation& operation) {
    const std::vector<Access>& accesses = operation.accesses;
    const bool copy = !operation.is_declared() && operation.kind != OperationKind::kernel &&
                      accesses.size() == 2 && !accesses[0].writes() && accesses[0].rows == 1 &&
                      accesses[1].rows == 1 && accesses[0].size == accesses[1].size;
    std::uint64_t written = 0;
    std::uint64_t used = 0;
    std::vector<ByteRange> sources;
    for (const Access& access : accesses) {
      if (!access.writes()) continue;
      const bool forced =
          staged_ && operation.kind == OperationKind::download && !is_output(access);
      model::for_each_run(access, [&](ByteRange range) {
        written += range.size();
        wanted_.visit(range, [&](ByteRange run, bool wanted) {
          if (!wanted && !forced) return;
          used += run.size();
          const std::uint64_t shift = accesses[0].address - access.address;
          if (copy) sources.push_back({run.begin + shift, run.end + shift});
        });
        if (!operation.is_guessed()) wanted_.assign(range, false);
      });
    }
    if (used == 0) return;

    for (const ByteRange& source : sources) wanted_.assign(source, true);
    for (const Access& access : accesses) {
      if (copy || (access.writes() && !operation.is_guessed())) continue;
      model::for_each_run(access, [&](ByteRange range) { wanted_.assign(range, true); });
    }
    // The host's own copies pass data on, but are not work that the lab measures.
    if (on_host(operation.kind) && !operation.is_declared()) return;
    round_.counts[node] = true;
    Contribution& stage = round_.stages[stage_of(round_.trace, operation)];
    stage.amount += static_cast<double>(operation.amount) *
                    (static_cast<double>(used) / static_cast<double>(written));
    stage.nodes.push_back(node);
  }

  Scope& round_;
  bool staged_;
  model::RangeMap<bool> wanted_;
};

}  // namespace

void find_output_work(Scope& round) {
  // A plain loop on the host is unseen, so gaps in the output may have come through staging.
  if (Tracer(round, false).output_has_gaps()) {
    [[maybe_unused]] const Tracer through_staging(round, true);
  }
  for (auto& [stage, contribution] : round.stages) std::ranges::reverse(contribution.nodes);
}

}  // namespace overlab::analysis
