#include "sim/runtime/request.h"

#include "capture/record/state.h"
#include "sim/runtime/host_order.h"

namespace overlab::sim {

Request::Request(Runtime& served, const char* name)
    : runtime(served), thread(this_thread()), lock(served.mutex, std::defer_lock), name_(name) {}

cudaError_t Request::serve(const Entry& entry, Body body) {
  if (Runtime::current() == nullptr && process_hooks.calls_cuda != nullptr)
    process_hooks.calls_cuda();
  Runtime* const served = Runtime::current();
  if (served == nullptr) return cudaErrorCudartUnloading;
  const CpuScope scope(CpuScope::Owner::harness);
  Request request(*served, entry.name);
  request.thread.naps = 0;

  // The recorder's hooks make calls of their own, so it is never entered under the lock.
  const std::string per_thread_name =
      null_stream_is_per_thread ? entry.name + std::string("_ptsz") : "";
  const std::string_view name =
      null_stream_is_per_thread ? std::string_view(per_thread_name) : entry.name;
  host_order::before_call();
  served->recorder.enter(name, entry.params, entry.symbol);
  request.attempt(entry, body);
  const bool queues = request.result_ == cudaSuccess && request.to_queue_;
  const auto [row, graph] =
      served->recorder.state().exit(request.result_, request.attachment_,
                                    {.node = {request.captured_node_},
                                     .nodes = std::move(request.announced_nodes_),
                                     .goes_on = queues});
  if (queues) {
    request.queue(row, graph.get());
    if (row != none) served->recorder.returned(row);
  }
  if (host_order::after_call(row)) note_waiting_call();

  if (request.result_ != cudaSuccess && request.result_ != cudaErrorNotReady) {
    request.thread.last_error = request.result_;
  }
  return request.result_;
}

void Request::attempt(const Entry& entry, Body body) {
  lock.lock();
  try {
    const bool needs_device = entry.needs == Needs::sound_device;
    const cudaError_t& sticky = runtime.executor.sticky_error;
    require(entry.needs == Needs::nothing || !thread.in_host_function, cudaErrorNotPermitted);
    require(!needs_device || sticky == cudaSuccess, sticky);
    body(*this);
    if (needs_device && sticky != cudaSuccess) result_ = sticky;
    lock.unlock();
  } catch (const Refusal& refusal) {
    lock.unlock();
    result_ = refusal.error;
  } catch (const Unsupported& unsupported) {
    lock.unlock();
    result_ = cudaErrorNotSupported;
    if (runtime.options.unsupported) runtime.options.unsupported(unsupported);
  }
}

Node& Request::capture(StreamState& stream, NodeContent content) {
  attach(content.work);
  const cudaGraphNode_t node = runtime.captures.append(stream, std::move(content));
  captured_node_ = node;
  thread.clock += model::nominal_cost({.captured = true});
  return runtime.graphs.at(node);
}

void Request::announce_nodes(cudaGraph_t graph) {
  const std::vector<cudaGraphNode_t>& nodes = runtime.graphs.at(graph).nodes;
  announced_nodes_.assign(nodes.begin(), nodes.end());
}

void Request::perform(Call call) { runtime.executor.perform(name_, call, {}, lock); }

}  // namespace overlab::sim
