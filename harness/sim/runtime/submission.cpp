// How a request's work reaches the executor. The call's body names the work, the recorder numbers
// its operations, and only then is it queued.
#include <algorithm>

#include "capture/record/graph.h"
#include "capture/record/state.h"
#include "sim/runtime/request.h"

namespace overlab::sim {
namespace {

/// Checked when the work is queued, because a graph may outlive the memory that it names.
bool faults(const Work& work, const MemoryMap& memory, int device) {
  if (work.faults) return true;
  const bool kernel = work.operation.kind == OperationKind::kernel;
  return std::ranges::any_of(work.operation.accesses, [&](const Access& access) {
    if (access.size == 0) return false;
    if (kernel) return !memory.reachable(access, device);
    return access.memory != Memory::pageable && memory.find(access.address) == nullptr;
  });
}

cudaGraphNodeType node_type_of(const Work& work) {
  if (std::holds_alternative<Copy>(work.effect)) return cudaGraphNodeTypeMemcpy;
  if (std::holds_alternative<Fill>(work.effect)) return cudaGraphNodeTypeMemset;
  if (std::holds_alternative<Launch>(work.effect)) return cudaGraphNodeTypeKernel;
  return cudaGraphNodeTypeHost;
}

/// Outside a graph, a copy or a memset may name a graph's memory only while that is allocated.
void require_allocated(const Runtime& runtime, const Work& work) {
  if (work.operation.kind == OperationKind::kernel) return;
  for (const Access& access : work.operation.accesses) {
    require(!runtime.graph_memory.is_absent(access.address));
  }
}

Call call_on(const StreamState& stream, CallKind kind) {
  return {.kind = kind, .device = static_cast<Id>(stream.device), .stream = stream.id};
}

/// A pageable source is consumed by the time that the call returns, but a batch says when it reads.
void consume_source(Work& work) {
  auto* const copy = std::get_if<Copy>(&work.effect);
  if (copy == nullptr) return;
  const Operation& operation = work.operation;
  const bool pageable = operation.accesses.front().memory == Memory::pageable;
  if (operation.source_order == SourceOrder::during_call ||
      (operation.source_order == SourceOrder::unbatched && pageable)) {
    copy->stage();
  }
}

/// Until a kernel has run, all that is known of its bytes is what it was given.
record::Work guess_at(Runtime& runtime, const Launch& launch) {
  const auto sizes = [&] {
    std::vector<std::size_t> all;
    for (const ptx::Parameter& parameter : launch.own.code->parameters)
      all.push_back(parameter.size);
    return all;
  };
  Arguments arguments(launch.arguments);
  return runtime.inference.describe({launch.stub, launch.own.code->name, arguments.pointers()},
                                    sizes, runtime.recorder);
}

/// Tells the recorder what the call's arguments do not.
void complete_row(Runtime& runtime, Id row, const Work& work) {
  record::Recorder& recorder = runtime.recorder;
  if (const Launch* launch = work.own_launch()) {
    recorder.amend(row, [&](Operation& operation) {
      recorder.state().describe(operation, guess_at(runtime, *launch));
      operation.narrow = work.operation.narrow;
    });
  } else if (const auto* copy = std::get_if<Copy>(&work.effect); copy && copy->has_array) {
    recorder.amend(row, [&](Operation& operation) {
      operation.amount = work.operation.amount;
      operation.accesses = work.operation.accesses;
      operation.accesses.back().kind = AccessKind::write;
    });
  }
}

/// A prefetch lasts as long as the bytes that it has to move.
void follow_pages(Runtime& runtime, const std::vector<Step>& steps) {
  auto& residency = runtime.recorder.state().residency;
  if (!residency || steps.empty() || steps.front().recorded == none) return;
  const Step& step = steps.front();
  if (runtime.executor.idle()) residency->settle(step.recorded);
  if (step.work->is_prefetch()) step.work->operation.amount = residency->prefetch(step.recorded);
}

cudaEvent_t event_of(record::Handle handle) {
  return static_cast<cudaEvent_t>(const_cast<void*>(handle));
}

}  // namespace

void Request::submit(cudaStream_t handle, std::shared_ptr<Work> work, CallKind kind) {
  StreamState& stream = runtime.stream(handle);
  if (!work) return;
  if (runtime.captures.absorbs(stream)) {
    capture(stream, {node_type_of(*work), work});
  } else {
    require_allocated(runtime, *work);
    to_queue_ = call_on(stream, kind);
    work_.push_back(std::move(work));
  }
}

void Request::submit_batch(const StreamState& stream, std::vector<std::shared_ptr<Work>> batch) {
  for (const auto& work : batch) require_allocated(runtime, *work);
  to_queue_ = call_on(stream, CallKind::submit);
  work_ = std::move(batch);
}

void Request::launch_graph(const StreamState& stream, Id executable) {
  to_queue_ = call_on(stream, CallKind::graph_launch);
  to_queue_->event = executable;
}

void Request::record_before(EventState& event) {
  before_.push_back(beside_work(CallKind::event_record, event));
}

void Request::record_after(EventState& event, CallKind kind) {
  after_.push_back(beside_work(kind, event));
}

Call Request::beside_work(CallKind kind, EventState& event) const {
  if (kind == CallKind::event_record) event.note_record(nullptr, {});
  return {.kind = kind, .stream = to_queue_->stream, .event = event.id};
}

std::vector<Step> Request::steps_of(Id row) {
  std::vector<Step> steps;
  for (auto& work : std::exchange(work_, {})) steps.push_back({std::move(work)});
  if (row == none) return steps;

  const record::Recorder::Locked trace = runtime.recorder.lock();
  const Call& call = trace->calls[row];
  if (steps.empty()) steps.resize(call.operation_count);
  for (Id index = 0; index < call.operation_count; ++index) {
    Step& step = steps.at(index);
    step.recorded = call.first_operation + index;
    if (!step.work) {
      step.work = std::static_pointer_cast<Work>(runtime.recorder.take_attachment(step.recorded));
    }
    complete_row(runtime, step.recorded, *step.work);
    const Operation& operation = trace->operations[step.recorded];
    const model::DeviceModel& device = runtime.options.device;
    step.priority =
        std::clamp(trace->priority_of(operation), device.greatest_priority, device.least_priority);
    for (const Id earlier : operation.after) step.after.push_back(earlier - call.first_operation);
  }
  return steps;
}

void Request::queue(Id row, const record::FlatGraph* graph) {
  const std::vector<std::weak_ptr<Work>> queued(work_.begin(), work_.end());
  std::vector<Step> steps = steps_of(row);
  lock.lock();
  for (Step& step : steps) {
    step.faults = faults(*step.work, runtime.memory, static_cast<int>(to_queue_->device));
    step.removals = runtime.memory.removals();
  }
  follow_pages(runtime, steps);
  if (graph != nullptr) {
    queue_graph(std::move(steps), *graph);
  } else {
    for (const Call& call : before_) perform(call);
    runtime.executor.perform(name_, *to_queue_, std::move(steps), lock);
    for (const Call& call : after_) perform(call);
  }
  for (const std::weak_ptr<Work>& one : queued) {
    if (const auto unfinished = one.lock()) consume_source(*unfinished);
  }
  result_ = runtime.executor.sticky_error;
  lock.unlock();
}

/// As in the trace, a graph's event nodes wait at its start and record at its end.
void Request::queue_graph(std::vector<Step> steps, const record::FlatGraph& graph) {
  for (const record::Handle handle : graph.awaited) {
    if (EventState* event = runtime.events.find(event_of(handle))) {
      perform(beside_work(CallKind::stream_wait, *event));
    }
  }
  const model::Added launch = runtime.executor.perform(name_, *to_queue_, std::move(steps), lock);
  for (const record::RecordNode& node : graph.recorded) {
    if (EventState* event = runtime.events.find(event_of(node.event))) {
      perform(beside_work(CallKind::event_record, *event));
      runtime.executor.backdate(event->id, launch, node.after);
    }
  }
}

}  // namespace overlab::sim
