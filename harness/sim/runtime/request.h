#pragma once

#include <generated_cuda_runtime_api_meta.h>

#include "capture/record/work.h"
#include "sim/runtime/runtime.h"

namespace overlab::record {
struct FlatGraph;
}

namespace overlab::sim {

using record::address_of;

/// One call into the runtime, from its entry to its return. Its body runs under the runtime's
/// lock, and either throws or has the call succeed.
class Request {
 public:
  /// A reference to a lambda. It spares every call an allocation, and every file a template.
  class Body {
   public:
    template <typename Function>
    Body(const Function& function)
        : function_(&function), invoke_([](const void* target, Request& request) {
            (*static_cast<const Function*>(target))(request);
          }) {}

    void operator()(Request& request) const { invoke_(function_, request); }

   private:
    const void* function_;
    void (*invoke_)(const void*, Request&);
  };

  /// What must hold for a call to be served. Each implies those before it.
  enum class Needs : std::uint8_t {
    nothing,
    own_thread,    ///< it is not made from a host function
    sound_device,  ///< there has been no sticky error
  };

  struct Entry {
    const char* name;
    const void* params = nullptr;
    std::string_view symbol;
    Needs needs = Needs::sound_device;
  };

  static cudaError_t serve(const Entry& entry, Body body);

  /// Puts work on a stream, or into the stream's capture. With no work it only checks the stream.
  void submit(cudaStream_t handle, std::shared_ptr<Work> work, CallKind kind = CallKind::submit);
  /// Puts several pieces of work, in no order, on a stream that is not being captured.
  void submit_batch(const StreamState& stream, std::vector<std::shared_ptr<Work>> batch);
  /// Puts an executable graph's work on a stream.
  void launch_graph(const StreamState& stream, Id executable);
  /// Records an event on the stream of this call's work, ahead of that work or behind it.
  void record_before(EventState& event);
  void record_after(EventState& event, CallKind kind = CallKind::event_record);

  /// Adds a node to the stream's capture.
  Node& capture(StreamState& stream, NodeContent content);
  /// Hands the recorder a graph node's work.
  void attach(std::shared_ptr<Work> work) { attachment_ = std::move(work); }
  /// Tells the recorder the handles of a graph's nodes, as the driver would.
  void announce_nodes(cudaGraph_t graph);
  /// Keeps something alive until the call has been recorded.
  void keep(std::shared_ptr<void> object) { kept_ = std::move(object); }

  /// Makes a call that queues no operation, and waits if CUDA would. References to the runtime's
  /// objects do not last across it.
  void perform(Call call);
  /// The call returns this, which is no failure.
  void answer(cudaError_t result) { result_ = result; }

  Runtime& runtime;
  HostThread& thread;
  Lock lock;

 private:
  Request(Runtime& served, const char* name);

  void attempt(const Entry& entry, Body body);
  std::vector<Step> steps_of(Id row);
  void queue(Id row, const record::FlatGraph* graph);
  void queue_graph(std::vector<Step> steps, const record::FlatGraph& graph);
  /// A record or a wait on the stream of this call's work.
  Call beside_work(CallKind kind, EventState& event) const;

  const char* name_;
  cudaError_t result_ = cudaSuccess;

  // For the recorder.
  record::Attachment attachment_;
  record::Handle captured_node_ = nullptr;
  std::vector<record::Handle> announced_nodes_;
  std::shared_ptr<void> kept_;

  // These wait for the recorder to number their operations.
  std::optional<Call> to_queue_;
  std::vector<std::shared_ptr<Work>> work_;
  std::vector<Call> before_;
  std::vector<Call> after_;
};

/// Serves a call, showing the recorder what CUPTI would.
template <typename Params>
cudaError_t serve(const char* name, const Params& params, Request::Body body) {
  return Request::serve({name, &params}, body);
}

/// Serves a call whose arguments the recorder has no use for.
inline cudaError_t serve(const char* name, Request::Body body) {
  return Request::serve({name}, body);
}

/// Serves a call that works after a sticky error too.
inline cudaError_t serve_on_host(const char* name, Request::Body body,
                                 const void* params = nullptr) {
  return Request::serve({.name = name, .params = params, .needs = Request::Needs::own_thread},
                        body);
}

/// Serves a call that works even inside a host function.
inline cudaError_t serve_always(const char* name, Request::Body body) {
  return Request::serve({.name = name, .needs = Request::Needs::nothing}, body);
}

/// What a call writes its answer to.
template <typename T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace overlab::sim
