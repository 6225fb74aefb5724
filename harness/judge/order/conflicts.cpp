#include "judge/order/conflicts.h"

#include <algorithm>

#include "judge/order/guesses.h"
#include "judge/order/ranges.h"

namespace overlab::analysis {
namespace {

using model::NodeKind;

/// Past this many, readers that a new reader follows are forgotten.
constexpr std::size_t readers_before_pruning = 64;
constexpr std::size_t most_kept_writers = 4;

struct Touch {
  Id node;
  bool certain;
};

/// What a run of bytes has seen since it was last overwritten.
struct History {
  std::vector<Touch> writers;
  std::vector<Touch> readers;
  std::size_t prune_at = readers_before_pruning;
};

class Finder {
 public:
  Finder(const Trace& trace, const model::OrderGraph& graph, const Precedence& precedence)
      : trace_(trace), graph_(graph), precedence_(precedence), guesses_(trace, graph) {}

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
    if (node.kind == NodeKind::operation) return touch(node.operation);
    const Call& call = trace_.calls[node.call];
    if (call.outcome != Outcome::ok || call.captured || call.size == 0) return;
    const Range range{call.address, call.address + call.size};
    const bool marker = node.kind == NodeKind::marker;
    if (call.kind == CallKind::allocate_async && marker) {
      bytes_.assign(range, {.writers = {{node_, true}}});
    } else if ((call.kind == CallKind::release_async && marker) ||
               (call.kind == CallKind::release && node.kind == NodeKind::issue)) {
      write(range, true);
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
    for (const Access& given : operation.accesses) {
      if (given.write && !given.inferred) continue;
      const bool lasting = !is_taken_by_call(operation, given);
      for_each_range(guesses_.narrowed(id, given),
                     [&](Range range) { read(range, is_exact(given), lasting); });
    }
    for (const Access& given : operation.accesses) {
      if (!given.write) continue;
      for_each_range(guesses_.narrowed(id, given),
                     [&](Range range) { write(range, is_exact(given)); });
    }
  }

  void read(Range range, bool certain, bool lasting) {
    bytes_.visit(range, [&](Range, History& history) {
      for (const Touch& writer : history.writers) need(writer, certain, true);
      if (!lasting) return;
      if (history.readers.size() >= history.prune_at) {
        std::erase_if(history.readers, [&](const Touch& reader) {
          return (certain || !reader.certain) && precedence_.ordered(reader.node, node_);
        });
        history.prune_at = std::max(readers_before_pruning, 2 * history.readers.size());
      }
      history.readers.push_back({node_, certain});
    });
  }

  void write(Range range, bool certain) {
    bytes_.visit(range, [&](Range, History& history) {
      for (const Touch& writer : history.writers) need(writer, certain, false);
      for (const Touch& reader : history.readers) need(reader, certain, false);
      if (certain) return;
      // A guess must not hide a certain access that is still in flight.
      const auto superseded = [&](const Touch& touch) {
        return !touch.certain || precedence_.ordered(touch.node, node_);
      };
      std::erase_if(history.writers, superseded);
      std::erase_if(history.readers, superseded);
      if (history.writers.size() >= most_kept_writers) history.writers.pop_back();
      if (history.readers.size() > most_kept_writers) history.readers.resize(most_kept_writers);
      history.writers.push_back({node_, false});
    });
    if (certain) bytes_.assign(range, {.writers = {{node_, true}}});
  }

  void need(const Touch& earlier, bool certain, bool flow) {
    if (earlier.node != node_)
      needs_.push_back({earlier.node, node_, flow, certain && earlier.certain});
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
        needs_[kept++].met = precedence_.ordered(needs_[i].first, node_);
      }
    }
    needs_.resize(kept);
  }

  const Trace& trace_;
  const model::OrderGraph& graph_;
  const Precedence& precedence_;
  Guesses guesses_;
  RangeMap<History> bytes_;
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
