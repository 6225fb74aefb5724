#include "capture/record/request.h"

namespace overlab::record {
namespace {

bool on_device(const End& end, const End& other) {
  if (end.access.memory != Memory::managed) return end.access.memory == Memory::device;
  if (end.said == Side::Place::unsaid) return other.access.memory != Memory::device;
  return end.said != Side::Place::host;
}

}  // namespace

Operation copy_between(const End& source, const End& target, std::uint64_t amount) {
  const bool from_device = on_device(source, target);
  const bool to_device = on_device(target, source);
  const Memory from = source.access.memory;
  const Memory to = target.access.memory;

  Operation operation{.amount = amount, .accesses = {source.access, target.access}};
  if (from_device && to_device) {
    operation.kind = OperationKind::device_copy;
  } else if (from_device || to_device) {
    operation.kind = to_device ? OperationKind::upload : OperationKind::download;
    operation.host_memory = to_device ? from : to;
  } else {
    operation.kind = OperationKind::host_copy;
    operation.host_memory = from == Memory::pageable ? from : to;
  }
  return operation;
}

}  // namespace overlab::record
