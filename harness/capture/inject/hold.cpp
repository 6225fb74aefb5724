#include "capture/inject/hold.h"

#include <algorithm>
#include <sstream>

#include "base/environment.h"

namespace overlab::inject {
namespace {

bool is_queued(const Operation& operation) { return operation.kind != OperationKind::host_work; }

}  // namespace

Hold Hold::of_call(const Trace& trace, Id call, Nanos delay) {
  const auto first = trace.operations.begin();
  const auto before = std::count_if(first, first + trace.calls[call].first_operation, is_queued);
  return {static_cast<std::uint64_t>(before), delay};
}

std::optional<Hold> Hold::from_environment() {
  std::istringstream text(environment_value(variable));
  Hold hold;
  return text >> hold.operations_before >> hold.delay ? std::optional(hold) : std::nullopt;
}

std::string Hold::text() const {
  return std::to_string(operations_before) + ' ' + std::to_string(delay);
}

bool Hold::is_due(const Trace& trace) {
  for (; operations_seen < trace.operations.size(); ++operations_seen) {
    if (is_queued(trace.operations[operations_seen])) ++operations_counted;
  }
  return operations_counted == operations_before;
}

}  // namespace overlab::inject
