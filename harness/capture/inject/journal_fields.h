#pragma once

#include <concepts>
#include <type_traits>

#include "model/trace/trace.h"

// The fields of the rows that are not plain bytes, for the journal's writer and its reader alike.
namespace overlab::inject {

template <typename Row, typename Type>
concept Is = std::same_as<std::remove_const_t<Row>, Type>;

void visit_fields(Is<Frame> auto& frame, auto&& visit) {
  visit(frame.module, frame.offset, frame.file, frame.line, frame.function);
}

void visit_fields(Is<Site> auto& site, auto&& visit) { visit(site.frames); }

void visit_fields(Is<Stream> auto& stream, auto&& visit) {
  visit(stream.kind, stream.device, stream.priority);
}

void visit_fields(Is<Device> auto& device, auto&& visit) {
  visit(device.name, device.uuid, device.copy_engines, device.concurrent_kernels,
        device.multiprocessors);
}

void visit_fields(Is<Variable> auto& variable, auto&& visit) {
  visit(variable.name, variable.address, variable.size);
}

void visit_fields(Is<Access> auto& one, auto&& visit) {
  visit(one.address, one.size, one.pitch, one.rows, one.memory, one.kind, one.element, one.mask);
}

void visit_fields(Is<Operation> auto& one, auto&& visit) {
  visit(one.kind, one.host_memory, one.timed, one.narrow, one.noticed, one.name, one.call, one.site,
        one.stream, one.device, one.amount, one.start, one.end, one.accesses, one.after,
        one.priority, one.source_device, one.target_device, one.source_order, one.provenance,
        one.nominal, one.faults, one.polls);
}

void visit_fields(Is<NamedRange> auto& range, auto&& visit) {
  visit(range.name, range.first_call, range.end_call);
}

void visit_fields(Is<KernelFault> auto& fault, auto&& visit) {
  visit(fault.kind, fault.kernel, fault.thread, fault.what, fault.site, fault.launch_site,
        fault.allocation_site, fault.variable, fault.cause);
}

template <typename Type>
concept Sequence = requires(Type sequence) {
  sequence.resize(0);
};

}  // namespace overlab::inject
