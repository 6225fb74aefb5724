#include "sim/request.h"

#include <algorithm>

#include "record/recorder.h"
#include "sim/registry.h"

namespace overlab::sim {
namespace {

/// Checked when the work is queued, because a graph may outlive the memory that it names.
bool faults(const Work& work, const MemoryMap& memory, int device) {
  if (work.faults) return true;
  const bool kernel = work.operation.kind == OperationKind::kernel;
  return std::ranges::any_of(work.operation.accesses, [&](const Access& access) {
    if (access.size == 0 || Registry::instance().in_variable(access.address, extent_of(access))) {
      return false;
    }
    if (kernel) return !memory.reachable(access, device);
    return access.memory != Memory::pageable && memory.find(access.address) == nullptr;
  });
}

}  // namespace

Request::Request(Runtime& served, const char* name)
    : runtime(served), thread(this_thread()), lock(served.mutex, std::defer_lock), name_(name) {}

cudaError_t Request::serve(const Entry& entry, Body body) {
  Runtime* const served = Runtime::current();
  if (served == nullptr) return cudaErrorCudartUnloading;
  const CpuScope scope(CpuScope::Owner::harness);
  Request request(*served, entry.name);

  // The recorder's hooks make calls of their own, so it is never entered under the lock.
  served->recorder.enter(entry.name, entry.params, entry.symbol);
  request.attempt(entry, body);
  const Id row = served->recorder.exit(request.result_, request.work_);
  if (request.result_ == cudaSuccess && request.to_queue_) {
    request.queue(row);
    if (row != none) served->recorder.returned(row);
  }

  if (request.result_ != cudaSuccess && request.result_ != cudaErrorNotReady) {
    request.thread.last_error = request.result_;
  }
  return request.result_;
}

void Request::attempt(const Entry& entry, Body body) {
  lock.lock();
  try {
    if (entry.needs_context) {
      require(!thread.in_host_function, cudaErrorNotPermitted);
      require(runtime.executor.sticky_error == cudaSuccess, runtime.executor.sticky_error);
    }
    body(*this);
    if (entry.needs_context && runtime.executor.sticky_error != cudaSuccess) {
      result_ = runtime.executor.sticky_error;
    }
    lock.unlock();
  } catch (const Refusal& refusal) {
    lock.unlock();
    result_ = refusal.error;
  } catch (const Unsupported& unsupported) {
    lock.unlock();
    result_ = cudaErrorNotSupported;
    if (runtime.options.unsupported) runtime.options.unsupported(unsupported.what);
  }
}

void Request::submit(cudaStream_t handle, std::shared_ptr<Work> work, CallKind kind) {
  const StreamState& stream = runtime.stream(handle);
  work_ = std::move(work);
  if (!work_) return;
  if (runtime.captures.absorbs(stream)) {
    thread.clock += model::nominal_cost({.captured = true});
  } else {
    to_queue_ = {.kind = kind, .device = static_cast<Id>(stream.device), .stream = stream.id};
  }
}

void Request::launch_graph(const StreamState& stream, Id executable) {
  to_queue_ = {.kind = CallKind::graph_launch,
               .device = static_cast<Id>(stream.device),
               .stream = stream.id,
               .event = executable};
}

void Request::perform(Call call) { runtime.executor.perform(name_, call, {}, lock); }

std::vector<Step> Request::steps_of(Id row) {
  std::vector<Step> steps;
  if (row != none) {
    const record::Recorder::Locked trace = runtime.recorder.lock();
    const Call& call = trace->calls[row];
    for (Id id = call.first_operation; id < call.first_operation + call.operation_count; ++id) {
      Step step{std::static_pointer_cast<Work>(runtime.recorder.take_attachment(id)), id};
      for (const Id earlier : trace->operations[id].after) {
        step.after.push_back(earlier - call.first_operation);
      }
      // A node that copies no bytes has no work, but keeps its place in the graph.
      if (!step.work)
        step.work = std::make_shared<Work>(Work{{.kind = OperationKind::memset}, Fill{.rows = 0}});
      steps.push_back(std::move(step));
    }
  }
  if (steps.empty() && work_) steps.push_back({work_});
  return steps;
}

void Request::queue(Id row) {
  std::vector<Step> steps = steps_of(row);
  lock.lock();
  for (Step& step : steps) {
    step.faults = faults(*step.work, runtime.memory, static_cast<int>(to_queue_->device));
  }
  const std::weak_ptr<Work> queued = std::exchange(work_, nullptr);
  runtime.executor.perform(name_, *to_queue_, std::move(steps), lock);

  // A pageable source is consumed by the time that the call returns.
  if (const auto work = queued.lock()) {
    auto* const copy = std::get_if<Copy>(&work->effect);
    if (copy != nullptr && work->operation.accesses.front().memory == Memory::pageable) {
      copy->stage();
    }
  }
  result_ = runtime.executor.sticky_error;
  lock.unlock();
}

}  // namespace overlab::sim
