#include "judge/order/buffers.h"

#include <numeric>

#include "model/calls.h"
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
  const Call* const call = model::lifetime_of(trace, operation.call, address).allocation;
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

/// Another launch of the same kernel, which is in order with a transfer of these bytes, or null.
const Operation* owner_of(const Window& window, Id kernel, ByteRange bytes) {
  const Operation& own = *window.operation_of(kernel);
  for (const Need& need : window.needs) {
    const Operation* launch = window.operation_of(need.first);
    const Operation* copy = window.operation_of(need.second);
    if (!need.met || launch == nullptr || copy == nullptr) continue;
    if (is_transfer(launch->kind)) std::swap(launch, copy);
    const auto has_them = [&](const Access& access) { return model::touches(access, bytes); };
    if (launch != &own && launch->kind == OperationKind::kernel && launch->name == own.name &&
        is_transfer(copy->kind) && std::ranges::any_of(copy->accesses, has_them)) {
      return launch;
    }
  }
  return nullptr;
}

std::optional<Overrun> overrun_of(const Window& window, Id node, const Access* access,
                                  ByteRange clash) {
  const Operation& kernel = *window.operation_of(node);
  if (kernel.kind != OperationKind::kernel) return std::nullopt;
  for (const Access& other : kernel.accesses) {
    if (!access->writes() && other.writes() && model::touches(other, clash)) access = &other;
  }
  const ByteRange touched = access->extent();
  const auto [copy, segment] = segment_of(window, node, touched);
  const std::uint64_t inside = common_part(segment, touched).size();
  const bool keeps_to_one_end = touched.begin == segment.begin || touched.end == segment.end;
  if (inside == 0 || common_part(segment, clash).size() > 0) return std::nullopt;
  if (2 * inside < touched.size() && !keeps_to_one_end) return std::nullopt;
  const Operation* const owner = owner_of(window, node, clash);
  if (owner == nullptr) return std::nullopt;
  const bool past = clash.begin >= segment.end;
  return Overrun{.kernel = node,
                 .writes = access->writes(),
                 .past_the_end = past,
                 .into_another_stream = owner->stream != kernel.stream,
                 .bytes = past ? touched.end - segment.end : segment.begin - touched.begin,
                 .element = access->element,
                 .copy = copy};
}

/// Of accesses with gaps, only the first byte that both touch.
ByteRange shared_bytes(const Access& one, const Access& other, ByteRange extent) {
  if (model::most_runs(one) == 1 && model::most_runs(other) == 1) return extent;
  std::uint64_t clear = extent.begin;  // they do not meet before this
  for (std::uint64_t met = extent.end; clear + 1 < met;) {
    const std::uint64_t middle = std::midpoint(clear, met);
    if (model::meet(one, other, {clear, middle})) {
      met = middle;
    } else {
      clear = middle;
    }
  }
  return {clear, clear + 1};
}

}  // namespace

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
      const ByteRange shared = shared_bytes(one, other, bytes);
      return Clash{&one, &other, shared, buffer_at(window.trace, *second, shared.begin)};
    }
  }
  return std::nullopt;
}

std::optional<Overrun> overrun_behind(const Window& window, const Need& need, const Clash& clash) {
  const std::optional<Overrun> first = overrun_of(window, need.first, clash.first, clash.bytes);
  return first ? first : overrun_of(window, need.second, clash.second, clash.bytes);
}

}  // namespace overlab::analysis
