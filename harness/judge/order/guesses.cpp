#include "judge/order/guesses.h"

namespace overlab::analysis {
namespace {

/// How many copies before and after a kernel, on its stream, are taken to be its own.
constexpr std::ptrdiff_t neighbours = 4;

}  // namespace

Guesses::Guesses(const Trace& trace, const model::OrderGraph& graph)
    : trace_(trace), copies_(trace.streams.size()) {
  for (const model::Node& node : graph.nodes) {
    if (node.operation == none) continue;
    const Operation& operation = trace.operations[node.operation];
    for (const Access& access : operation.accesses) {
      if (operation.is_guessed()) {
        Use& use = uses_.try_emplace({operation.name, access.address}, Use{operation.stream})
                       .first->second;
        use.several_streams |= use.stream != operation.stream;
      } else if (is_transfer(operation.kind) && access.memory == Memory::device &&
                 operation.stream != none) {
        copies_[operation.stream].push_back({node.operation, access.extent()});
      }
    }
  }
}

ByteRange Guesses::narrowed(Id id, const Access& access) const {
  const Operation& operation = trace_.operations[id];
  const ByteRange whole = access.extent();

  // Given several pointers into one allocation, a kernel keeps to the piece that each begins.
  const auto use = uses_.find({operation.name, access.address});
  if (const auto next = std::next(use); next != uses_.end()) {
    const auto& [name, pointer] = next->first;
    if (name == operation.name && pointer < whole.end) return {whole.begin, pointer};
  }

  // Given the same pointer on several streams, it has an offset too: the piece that its own
  // stream copies. The nearest upload before it says which; failing that, the next copy.
  if (!use->second.several_streams || operation.stream == none) return whole;
  const std::vector<Copied>& copies = copies_[operation.stream];
  const auto at = std::ranges::lower_bound(copies, id, {}, &Copied::operation);
  const auto lies_inside = [&](const Copied& copy) {
    return whole.begin <= copy.range.begin && copy.range.end <= whole.end;
  };
  for (auto copy = at; copy != copies.begin() && at - copy < neighbours;) {
    --copy;
    const bool upload = trace_.operations[copy->operation].kind == OperationKind::upload;
    if (upload && lies_inside(*copy)) return copy->range;
  }
  for (auto copy = at; copy != copies.end() && copy - at < neighbours; ++copy) {
    if (lies_inside(*copy)) return copy->range;
  }
  return whole;
}

}  // namespace overlab::analysis
