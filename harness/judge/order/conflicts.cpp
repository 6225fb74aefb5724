#include "judge/order/conflicts.h"

#include <algorithm>

#include "judge/order/guesses.h"
#include "judge/order/prefetches.h"
#include "model/footprint.h"
#include "model/range_map.h"

namespace overlab::analysis {
namespace {

using model::NodeKind;

/// Past this many, touches that a new one makes redundant are forgotten.
constexpr std::size_t touches_before_pruning = 64;
constexpr std::size_t most_kept_writers = 4;
/// An access with more runs than this is noted once, over its whole extent.
constexpr std::uint32_t most_listed_runs = 4096;

/// A node's access to a run of bytes.
struct Touch {
  Id node = none;
  bool certain = true;
  bool atomic = false;
  const Access* sparse = nullptr;  ///< set when it touches only this access's part of the run
};

/// What a run of bytes has seen since it was last overwritten.
struct History {
  std::vector<Touch> writers;  ///< atomic updates too
  std::vector<Touch> readers;
  std::size_t prune_at = touches_before_pruning;
};

bool share_bytes(const Touch& one, const Touch& other, ByteRange run) {
  if (one.sparse != nullptr && other.sparse != nullptr) {
    return model::meet(*one.sparse, *other.sparse, run);
  }
  const Access* sparse = one.sparse != nullptr ? one.sparse : other.sparse;
  return sparse == nullptr || model::touches(*sparse, run);
}

class Finder {
 public:
  Finder(const Trace& trace, const model::OrderGraph& graph, const Precedence& precedence)
      : trace_(trace),
        graph_(graph),
        precedence_(precedence),
        guesses_(trace, graph),
        prefetches_(trace, graph, precedence) {}

  std::vector<Need> find() && {
    for (node_ = 0; node_ < graph_.nodes.size(); ++node_) {
      const std::size_t first = needs_.size();
      visit(graph_.nodes[node_]);
      merge_from(first);
    }
    return std::move(needs_);
  }

 private:
  void visit(const model::Node& node) {
    if (node.kind == NodeKind::operation) {
      prefetches_.add(node_, needs_);
      return touch(node.operation);
    }
    const Call& call = trace_.calls[node.call];
    if (call.outcome != Outcome::ok || call.captured || call.size == 0) return;
    const ByteRange range{call.address, call.address + call.size};
    const bool marker = node.kind == NodeKind::marker;
    if (call.kind == CallKind::allocate_async && marker) {
      overwrite(range);
    } else if ((call.kind == CallKind::release_async && marker) ||
               (call.kind == CallKind::release && node.kind == NodeKind::issue)) {
      write(range, {node_});
      bytes_.assign(range, {});
    }
  }

  /// A pageable source has been taken by the time its call returns; a batch says so itself.
  bool is_taken_by_call(const Operation& operation, const Access& source) const {
    if (operation.source_order != SourceOrder::unbatched) {
      return operation.source_order == SourceOrder::during_call;
    }
    return operation.kind == OperationKind::upload && source.memory == Memory::pageable &&
           trace_.calls[operation.call].kind != CallKind::graph_launch;
  }

  /// Reads go first, so that work in place is seen to read what was there.
  void touch(Id id) {
    const Operation& operation = trace_.operations[id];
    for (const Access& access : operation.accesses) {
      if (access.kind == AccessKind::write && !operation.is_guessed()) continue;
      const bool lasting = !is_taken_by_call(operation, access);
      for_each_touch(id, access,
                     [&](ByteRange range, const Touch& touch) { read(range, touch, lasting); });
    }
    for (const Access& access : operation.accesses) {
      if (!access.writes()) continue;
      for_each_touch(id, access, [&](ByteRange range, const Touch& touch) { write(range, touch); });
    }
  }

  template <typename Visit>
  void for_each_touch(Id operation, const Access& access, Visit visit) const {
    if (access.size == 0) return;
    const bool atomic = access.kind == AccessKind::atomic;
    if (trace_.operations[operation].is_guessed()) {
      visit(guesses_.narrowed(operation, access), {.node = node_, .certain = false});
    } else if (model::most_runs(access) > most_listed_runs) {
      visit(access.extent(), {.node = node_, .atomic = atomic, .sparse = &access});
    } else {
      model::for_each_run(access,
                          [&](ByteRange run) { visit(run, {.node = node_, .atomic = atomic}); });
    }
  }

  void read(ByteRange range, const Touch& touch, bool lasting) {
    bytes_.visit(range, [&](ByteRange run, History& history) {
      need(history.writers, touch, run, Reason::flow);
      if (lasting && !touch.atomic) remember(history.readers, history.prune_at, touch);
    });
  }

  void write(ByteRange range, const Touch& touch) {
    const bool overwrites = touch.certain && !touch.atomic && touch.sparse == nullptr;
    bytes_.visit(range, [&](ByteRange run, History& history) {
      need(history.writers, touch, run, Reason::reuse);
      need(history.readers, touch, run, Reason::reuse);
      if (!touch.certain) {
        remember_guessed_write(history, touch);
      } else if (!overwrites) {
        remember(history.writers, history.prune_at, touch);
      }
    });
    if (overwrites) overwrite(range);
  }

  void overwrite(ByteRange range) { bytes_.assign(range, {.writers = {{node_}}}); }

  /// An earlier touch is redundant when whatever races with it would race with the new one too, or
  /// when nothing can race with it any more.
  void remember(std::vector<Touch>& touches, std::size_t& prune_at, const Touch& touch) const {
    if (touches.size() >= prune_at) {
      std::erase_if(touches, [&](const Touch& earlier) {
        const bool weaker =
            (earlier.certain && !touch.certain) || (touch.atomic && !earlier.atomic);
        if (weaker || !precedence_.ordered(earlier.node, node_)) return false;
        return touch.sparse == nullptr || precedence_.known_before(earlier.node, node_) ||
               (earlier.sparse != nullptr && *earlier.sparse == *touch.sparse);
      });
      prune_at = std::max(touches_before_pruning, 2 * touches.size());
    }
    touches.push_back(touch);
  }

  /// A guess must not hide a certain access that is still in flight.
  void remember_guessed_write(History& history, const Touch& touch) const {
    const auto superseded = [&](const Touch& earlier) {
      return !earlier.certain || precedence_.ordered(earlier.node, node_);
    };
    std::vector<Touch>& writers = history.writers;
    std::vector<Touch>& readers = history.readers;
    std::erase_if(writers, superseded);
    std::erase_if(readers, superseded);
    if (writers.size() >= most_kept_writers) writers.pop_back();
    if (readers.size() > most_kept_writers) readers.resize(most_kept_writers);
    writers.push_back(touch);
  }

  enum class Reason { flow, reuse };

  void need(const std::vector<Touch>& earlier, const Touch& touch, ByteRange run, Reason reason) {
    for (const Touch& other : earlier) {
      if (other.node == node_ || (other.atomic && touch.atomic) || !share_bytes(other, touch, run))
        continue;
      needs_.push_back({other.node, node_, reason == Reason::flow, touch.certain && other.certain});
    }
  }

  /// Leaves one need for each earlier node.
  void merge_from(std::size_t first) {
    std::ranges::sort(needs_.begin() + first, needs_.end(), {}, &Need::first);
    std::size_t kept = first;
    for (std::size_t i = first; i < needs_.size(); ++i) {
      if (kept > first && needs_[kept - 1].first == needs_[i].first) {
        needs_[kept - 1].flow |= needs_[i].flow;
        needs_[kept - 1].certain |= needs_[i].certain;
      } else {
        needs_[kept] = needs_[i];
        const Id earlier = needs_[i].first;
        needs_[kept++].met = precedence_.ordered(earlier, node_) ||
                             prefetches_.is_prefetch(earlier) || prefetches_.is_prefetch(node_);
      }
    }
    needs_.resize(kept);
  }

  const Trace& trace_;
  const model::OrderGraph& graph_;
  const Precedence& precedence_;
  Guesses guesses_;
  PrefetchNeeds prefetches_;
  model::RangeMap<History> bytes_;
  std::vector<Need> needs_;
  Id node_ = 0;
};

}  // namespace

std::vector<Need> find_needs(const Trace& trace, const model::OrderGraph& graph,
                             const Precedence& precedence) {
  if (!trace.has_addresses) return {};
  return Finder(trace, graph, precedence).find();
}

}  // namespace overlab::analysis
