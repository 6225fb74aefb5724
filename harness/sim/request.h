#pragma once

#include <generated_cuda_runtime_api_meta.h>

#include "record/work.h"
#include "sim/runtime.h"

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

  struct Entry {
    const char* name;
    const void* params = nullptr;
    std::string_view symbol;
    bool needs_context = true;  ///< it fails after a sticky error, and inside a host function
  };

  static cudaError_t serve(const Entry& entry, Body body);

  /// Puts work on a stream, or into the stream's capture. With no work it only checks the stream.
  void submit(cudaStream_t handle, std::shared_ptr<Work> work, CallKind kind = CallKind::submit);
  /// Puts an executable graph's work on a stream.
  void launch_graph(const StreamState& stream, Id executable);
  /// Hands the recorder a graph node's work.
  void attach(std::shared_ptr<Work> work) { work_ = std::move(work); }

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
  void queue(Id row);

  const char* name_;
  cudaError_t result_ = cudaSuccess;
  std::shared_ptr<Work> work_;
  std::optional<Call> to_queue_;  ///< waits for the recorder to number its operations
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

/// Serves a call that works whatever state the device is in.
inline cudaError_t serve_always(const char* name, Request::Body body,
                                const void* params = nullptr) {
  return Request::serve({.name = name, .params = params, .needs_context = false}, body);
}

/// What a call writes its answer to.
template <typename T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace overlab::sim
