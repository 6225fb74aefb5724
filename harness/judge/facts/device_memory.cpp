#include "judge/facts/device_memory.h"

#include <fmt/core.h>

#include <deque>
#include <map>
#include <optional>

#include "model/calls.h"

namespace overlab::analysis {
namespace {

class DeviceMemoryMeter {
 public:
  explicit DeviceMemoryMeter(const Trace& trace) : trace_(trace) {
    for (const Variable& variable : trace.variables) {
      take(variable.size, none, fmt::format("The variable {} counts too.", variable.name));
    }
  }

  void follow(Id id) {
    const Call& call = trace_.calls[id];
    if (call.outcome != Outcome::ok) return;
    if (allocates(call)) allocate(id);
    if (frees(call)) release(id);
    if (call.kind == CallKind::device_sync && model::is_named(trace_, call, "DeviceReset")) {
      std::erase_if(blocks_, [&](const auto& entry) {
        const bool is_gone = entry.second.made_by->device == call.device;
        if (is_gone) held_ -= entry.second.counted;
        return is_gone;
      });
    }
    for (Id at = call.first_operation; at < call.first_operation + call.operation_count; ++at) {
      if (trace_.operations[at].kind == OperationKind::kernel) work_in_place(trace_.operations[at]);
    }
  }

  Fact peak() && { return std::move(peak_); }

 private:
  struct Block {
    const Call* made_by = nullptr;
    std::uint64_t counted = 0;
  };
  struct QueuedFree {
    Id call = none;
    std::uint64_t bytes = 0;
  };

  bool allocates(const Call& call) const {
    return call.kind == CallKind::allocate || allocates_in_order(call) ||
           (is_of_an_array_or_a_node(call) && call.size > 0);
  }

  bool frees(const Call& call) const {
    return call.kind == CallKind::release || frees_in_order(call) ||
           (is_of_an_array_or_a_node(call) && call.size == 0);
  }

  /// Nodes that are added by hand are taken to run in the order of their adding.
  bool is_of_an_array_or_a_node(const Call& call) const {
    return call.kind == CallKind::other && call.address != 0 &&
           (model::is_named(trace_, call, "Array") || model::is_named(trace_, call, "GraphAdd"));
  }

  /// A call that adds to a graph has no kind of its own.
  bool allocates_in_order(const Call& call) const {
    return call.kind == CallKind::allocate_async ||
           (call.captured && model::is_named(trace_, call, "Malloc"));
  }

  bool frees_in_order(const Call& call) const {
    return call.kind == CallKind::release_async ||
           (call.captured && model::is_named(trace_, call, "FreeAsync"));
  }

  /// The fact points at the largest single part.
  void take(std::uint64_t bytes, Id site, std::string remark) {
    held_ += bytes;
    peak_.value = std::max(peak_.value, static_cast<double>(held_));
    if (bytes <= largest_) return;
    largest_ = bytes;
    peak_.site = site;
    peak_.detail = std::move(remark);
  }

  void allocate(Id id) {
    const Call& call = trace_.calls[id];
    if (call.size == 0) return;
    const bool is_the_hosts = call.memory == Memory::pinned;
    blocks_[call.address] = {&call, is_the_hosts ? 0 : call.size};
    if (is_the_hosts) return;
    finish_frees_before(id);
    const char* remark = "";
    if (call.memory == Memory::managed) remark = "Managed memory counts too.";
    if (allocates_in_order(call)) {
      remark = "What cudaFreeAsync frees is held until its stream gets that far.";
    }
    take(call.size, call.site, remark);
  }

  void release(Id id) {
    const Call& call = trace_.calls[id];
    const auto block = blocks_.extract(call.address);
    if (!block) return;
    if (frees_in_order(call)) {
      queued_frees_[call.stream].push_back({id, block.mapped().counted});
    } else {
      held_ -= block.mapped().counted;
    }
  }

  void work_in_place(const Operation& kernel) {
    for (const Access& access : kernel.accesses) {
      const auto after = blocks_.upper_bound(access.address);
      if (access.memory != Memory::pinned || after == blocks_.begin()) continue;
      Block& block = std::prev(after)->second;
      const Call& made_by = *block.made_by;
      if (block.counted > 0 || access.address - made_by.address >= made_by.size) continue;
      block.counted = made_by.size;
      take(made_by.size, made_by.site, "A kernel works on this host memory, so it counts too.");
    }
  }

  void finish_frees_before(Id allocation) {
    for (auto& [stream, queue] : queued_frees_) {
      for (; !queue.empty() && precedes(queue.front().call, allocation); queue.pop_front()) {
        held_ -= queue.front().bytes;
      }
    }
    std::erase_if(queued_frees_, [](const auto& entry) { return entry.second.empty(); });
  }

  /// Inside a graph, only the order of a captured stream is followed.
  bool precedes(Id first_call, Id second_call) {
    const Call& first = trace_.calls[first_call];
    const Call& second = trace_.calls[second_call];
    if (first.captured) return !second.captured || first.stream == second.stream;

    if (!window_) window_.emplace(trace_, 0, trace_.calls.size());
    const std::vector<model::Node>& nodes = window_->graph.nodes;
    // A call's last node is its place in its stream, if it has one.
    const auto node_of = [&](Id call) -> Id {
      return std::ranges::upper_bound(nodes, call, {}, &model::Node::call) - nodes.begin() - 1;
    };
    if (window_->observed_order.known_before(node_of(first_call), second_call)) return true;
    return second.kind == CallKind::allocate_async &&
           window_->precedence.ordered(node_of(first_call), node_of(second_call));
  }

  const Trace& trace_;
  std::optional<Window> window_;
  std::map<std::uint64_t, Block> blocks_;              ///< by address
  std::map<Id, std::deque<QueuedFree>> queued_frees_;  ///< by stream
  std::uint64_t held_ = 0;
  std::uint64_t largest_ = 0;
  Fact peak_;
};

}  // namespace

Fact peak_device_memory(const Inquiry& inquiry) {
  DeviceMemoryMeter meter(inquiry.trace);
  for (const Phase& phase : inquiry.run.phases) {
    if (phase.kind == PhaseKind::control) continue;
    for (Id id = phase.first_call; id < phase.end_call; ++id) meter.follow(id);
  }
  return std::move(meter).peak();
}

}  // namespace overlab::analysis
