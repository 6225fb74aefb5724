#include "judge/cost/candidates.h"

#include <algorithm>

namespace overlab::analysis {
namespace {

using model::Cause;
using model::NodeKind;

class Collector {
 public:
  Collector(const Scope& scope, const Findings& findings, CandidateLines& candidates)
      : scope_(scope),
        window_(scope.window),
        findings_(findings),
        candidates_(candidates),
        last_work_(window_.size(), none),
        next_in_stream_(window_.size(), none) {
    for (Id node = 0; node < window_.size(); ++node) {
      for (const model::Edge& edge : window_.graph.edges_into(node)) {
        if (edge.cause == Cause::stream) next_in_stream_[edge.from] = node;
      }
    }
  }

  void collect() {
    for (Id node = 0; node < window_.size(); ++node) {
      const model::Node& info = window_.graph.nodes[node];
      if (!scope_.has_call(info.call)) continue;
      const Call& call = window_.call_of(node);
      const bool work = info.kind == NodeKind::operation ||
                        (info.kind == NodeKind::marker && model::forks(window_.trace, call));
      if (work) last_work_[node] = node;
      for (Id edge = info.first_edge; edge < info.first_edge + info.edge_count; ++edge) {
        classify(edge, node, work);
      }
      const Operation* operation = window_.operation_of(node);
      if (operation != nullptr && is_transfer(operation->kind) &&
          operation->host_memory == Memory::pageable && call.kind != CallKind::blocking_copy) {
        candidates_.slowed[node] =
            candidate_for(Cause::pageable_wait, info.call, window_.site_of(node));
      }
    }
    study_waits();
  }

 private:
  void classify(Id id, Id node, bool work) {
    const model::Edge& edge = window_.graph.edges[id];
    if (!scope_.has_call(edge.blame)) return;
    Id source = edge.from;
    Id site = window_.trace.calls[edge.blame].site;
    switch (edge.cause) {
      case Cause::stream:
      case Cause::graph:
        // Markers are looked through: the edge is between two pieces of work.
        source = last_work_[edge.from];
        if (!work) last_work_[node] = source;
        if (!work || source == none || is_needed(source, node)) return;
        site = window_.site_of(node);
        break;
      case Cause::event:
        if (is_well_placed(edge.from, node)) return;
        break;
      case Cause::barrier:
      case Cause::lazy_load:
      case Cause::wait:
      case Cause::implicit_wait:
      case Cause::pageable_wait:
        break;
      default:
        return;
    }
    candidates_.links[id] = {candidate_for(edge.cause, edge.blame, site), source};
  }

  /// The event marks the very work that the next on the waiting stream needs. What else it then
  /// holds back is the doing of a shared stream.
  bool is_well_placed(Id record, Id wait) const {
    const Id producer = last_work_[record];
    return producer != none && next_in_stream_[producer] == record &&
           next_in_stream_[wait] != none && is_needed(producer, next_in_stream_[wait]);
  }

  bool is_needed(Id first, Id second) const {
    const auto key = [](const Need& need) { return std::pair(need.second, need.first); };
    return std::ranges::binary_search(window_.needs, std::pair(second, first), {}, key);
  }

  Id candidate_for(Cause cause, Id call, Id site) {
    Line line = findings_.line_of(site, window_.trace.calls[call].name);
    // Loading happens once, and must not stand for what else is wrong with its launch.
    if (cause == Cause::lazy_load) line.second = none - 1;
    const auto [found, added] = index_.try_emplace({line, cause}, candidates_.list.size());
    if (added) candidates_.list.push_back({cause, line, site});
    std::vector<Id>& calls = candidates_.list[found->second].calls;
    if (calls.empty() || calls.back() < call) calls.push_back(call);
    return found->second;
  }

  void study_waits() {
    std::vector<bool> awaits(window_.end_call - window_.first_call);
    std::vector<bool> frees(awaits.size());
    for (Id node = 0; node < window_.size(); ++node) {
      const Id wait = window_.observed_order.learnt_by(node);
      if (wait != none && window_.operation_of(node) != nullptr &&
          window_.graph.nodes[node].call != wait) {
        awaits[wait - window_.first_call] = true;
      }
    }
    for (const Need& need : window_.needs) {
      const Id wait = window_.observed_order.learnt_by(need.first);
      if (!need.flow && wait != none && wait < window_.graph.nodes[need.second].call &&
          !window_.is_release(need.second)) {
        frees[wait - window_.first_call] = true;
      }
    }
    for (CandidateLine& candidate : candidates_.list) {
      for (const Id call : candidate.calls) {
        candidate.awaits_earlier_work |= awaits[call - window_.first_call];
        candidate.frees_slot |= frees[call - window_.first_call];
      }
    }
  }

  const Scope& scope_;
  const Window& window_;
  const Findings& findings_;
  CandidateLines& candidates_;
  std::vector<Id> last_work_;  ///< by node: the work that is last in its stream at that point
  std::vector<Id> next_in_stream_;
  std::map<std::pair<Line, Cause>, Id> index_;
};

}  // namespace

Code CandidateLine::code() const {
  switch (cause) {
    case Cause::wait:
      return Code::early_sync;
    case Cause::implicit_wait:
    case Cause::lazy_load:
      return Code::implicit_sync;
    case Cause::pageable_wait:
      return Code::pageable_copy;
    case Cause::barrier:
      return Code::default_stream;
    default:
      return Code::false_dependency;
  }
}

CandidateLines::CandidateLines(const Scope& scope, const Findings& findings)
    : links(scope.window.graph.edges.size()), slowed(scope.window.size(), none) {
  Collector(scope, findings, *this).collect();
}

}  // namespace overlab::analysis
