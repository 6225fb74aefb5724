#include "judge/order/buffers.h"

#include "model/footprint.h"

namespace overlab::analysis {
namespace {

ByteRange common_part(ByteRange one, ByteRange other) {
  const std::uint64_t begin = std::max(one.begin, other.begin);
  return {begin, std::max(begin, std::min(one.end, other.end))};
}

std::optional<Buffer> buffer_at(const Trace& trace, const Operation& operation,
                                std::uint64_t address) {
  for (const Variable& variable : trace.variables) {
    if (address - variable.address >= variable.size) continue;
    return Buffer{{variable.address, variable.address + variable.size}, none, variable.name};
  }
  const Call* const call = allocation_of(trace, operation, {.address = address});
  if (call == nullptr) return std::nullopt;
  return Buffer{{call->address, call->address + call->size}, call->site};
}

/// The transfer that covers most of what a kernel touches there, among those that are in order
/// with it.
std::pair<Id, ByteRange> segment_of(const Window& window, Id kernel, ByteRange touched) {
  std::pair<Id, ByteRange> best{none, {}};
  for (const Need& need : window.needs) {
    if (!need.met || (need.first != kernel && need.second != kernel)) continue;
    const Id other = need.first == kernel ? need.second : need.first;
    const Operation* const copy = window.operation_of(other);
    if (copy == nullptr || !is_transfer(copy->kind)) continue;
    for (const Access& access : copy->accesses) {
      if (common_part(access.extent(), touched).size() > common_part(best.second, touched).size()) {
        best = {window.graph.nodes[other].operation, access.extent()};
      }
    }
  }
  return best;
}

std::optional<Overrun> overrun_of(const Window& window, Id node, const Access& access,
                                  ByteRange clash) {
  if (window.operation_of(node)->kind != OperationKind::kernel) return std::nullopt;
  const ByteRange touched = access.extent();
  const auto [copy, segment] = segment_of(window, node, touched);
  const std::uint64_t inside = common_part(segment, touched).size();
  const bool keeps_to_one_end = touched.begin == segment.begin || touched.end == segment.end;
  if (inside == 0 || common_part(segment, clash).size() > 0) return std::nullopt;
  if (2 * inside < touched.size() && !keeps_to_one_end) return std::nullopt;
  const bool past = clash.begin >= segment.end;
  return Overrun{.kernel = node,
                 .writes = access.writes(),
                 .past_the_end = past,
                 .bytes = past ? touched.end - segment.end : segment.begin - touched.begin,
                 .element = access.element,
                 .copy = copy};
}

}  // namespace

const Call* allocation_of(const Trace& trace, const Operation& operation, const Access& access) {
  for (Id id = operation.call; id-- > 0;) {
    const Call& call = trace.calls[id];
    const bool allocates = call.kind == CallKind::allocate || call.kind == CallKind::allocate_async;
    if (allocates && access.address - call.address < call.size) return &call;
  }
  return nullptr;
}

std::optional<Clash> clash_of(const Window& window, const Need& need) {
  const Operation* const first = window.operation_of(need.first);
  const Operation* const second = window.operation_of(need.second);
  if (!need.certain || first == nullptr || second == nullptr) return std::nullopt;
  for (const Access& one : first->accesses) {
    for (const Access& other : second->accesses) {
      const bool is_the_need =
          need.flow ? one.writes() && other.kind != AccessKind::write : other.writes();
      const bool both_atomic = one.kind == AccessKind::atomic && other.kind == AccessKind::atomic;
      const ByteRange bytes = common_part(one.extent(), other.extent());
      if (!is_the_need || both_atomic || bytes.size() == 0 || !model::meet(one, other, bytes)) {
        continue;
      }
      return Clash{&one, &other, bytes, buffer_at(window.trace, *second, bytes.begin)};
    }
  }
  return std::nullopt;
}

std::optional<Overrun> overrun_behind(const Window& window, const Need& need, const Clash& clash) {
  const std::optional<Overrun> first = overrun_of(window, need.first, *clash.first, clash.bytes);
  return first ? first : overrun_of(window, need.second, *clash.second, clash.bytes);
}

}  // namespace overlab::analysis
