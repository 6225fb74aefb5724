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
      if (access.inferred) {
        Use& use = uses_.try_emplace({operation.name, access.address}, Use{operation.stream})
                       .first->second;
        use.several_streams |= use.stream != operation.stream;
      } else if (is_transfer(operation.kind) && access.memory == Memory::device &&
                 operation.stream != none) {
        copies_[operation.stream].push_back({node.operation, extent(access)});
      }
    }
  }
}

Access Guesses::narrowed(Id id, const Access& access) const {
  if (!access.inferred) return access;
  const Operation& operation = trace_.operations[id];
  const Range whole = extent(access);
  Access result = access;

  // Given several pointers into one allocation, a kernel keeps to the piece that each begins.
  const auto use = uses_.find({operation.name, access.address});
  if (const auto next = std::next(use); next != uses_.end()) {
    const auto& [name, pointer] = next->first;
    if (name == operation.name && pointer < whole.end) {
      result.size = pointer - access.address;
      return result;
    }
  }

  // Given the same pointer on several streams, it has an offset too: the piece that its own
  // stream copies. The nearest upload before it says which; failing that, the next copy.
  if (!use->second.several_streams || operation.stream == none) return result;
  const std::vector<Copied>& copies = copies_[operation.stream];
  const auto at = std::ranges::lower_bound(copies, id, {}, &Copied::operation);
  const auto take = [&](const Copied& copy) {
    if (copy.range.begin < whole.begin || copy.range.end > whole.end) return false;
    result.address = copy.range.begin;
    result.size = copy.range.size();
    return true;
  };
  for (auto copy = at; copy != copies.begin() && at - copy < neighbours;) {
    --copy;
    const bool upload = trace_.operations[copy->operation].kind == OperationKind::upload;
    if (upload && take(*copy)) return result;
  }
  for (auto copy = at; copy != copies.end() && copy - at < neighbours; ++copy) {
    if (take(*copy)) break;
  }
  return result;
}

}  // namespace overlab::analysis
