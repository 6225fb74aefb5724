#include "capture/callbacks/host_functions.h"

#include <cupti.h>

#include <utility>

namespace overlab::record {
namespace {

const CUDA_HOST_NODE_PARAMS** node_argument(std::string_view name, void* params) {
  if (name == "cuGraphAddHostNode") {
    return &static_cast<cuGraphAddHostNode_params*>(params)->nodeParams;
  }
  if (name == "cuGraphHostNodeSetParams") {
    return &static_cast<cuGraphHostNodeSetParams_params*>(params)->nodeParams;
  }
  return &static_cast<cuGraphExecHostNodeSetParams_params*>(params)->nodeParams;
}

}  // namespace

bool HostFunction::is_taken_by(std::string_view name) {
  return name == "cuLaunchHostFunc" || name == "cuStreamAddCallback" ||
         name == "cuGraphAddHostNode" || name == "cuGraphHostNodeSetParams" ||
         name == "cuGraphExecHostNodeSetParams";
}

// The driver reads its arguments back from the struct that it shows to CUPTI; the runtime does
// not. A null function is left for CUDA to refuse.
void HostFunction::interpose(std::string_view name, void* params) {
  if (name == "cuLaunchHostFunc") {
    auto& arguments = *static_cast<cuLaunchHostFunc_params*>(params);
    if (arguments.fn == nullptr) return;
    function_ = std::exchange(arguments.fn, run_function);
    data_ = std::exchange(arguments.userData, this);
  } else if (name == "cuStreamAddCallback") {
    auto& arguments = *static_cast<cuStreamAddCallback_params*>(params);
    if (arguments.callback == nullptr) return;
    callback_ = std::exchange(arguments.callback, run_callback);
    data_ = std::exchange(arguments.userData, this);
  } else {
    const CUDA_HOST_NODE_PARAMS*& node = *node_argument(name, params);
    if (node == nullptr || node->fn == nullptr) return;
    function_ = node->fn;
    data_ = node->userData;
    node_ = {run_function, this};
    node = &node_;
  }
}

void HostFunction::withdraw(const void* params) {
  // The runtime's arguments and struct are laid out as the driver's are.
  auto& node = *static_cast<const cuGraphHostNodeGetParams_params*>(params)->nodeParams;
  if (node.fn != run_function) return;
  const auto& host = *static_cast<const HostFunction*>(node.userData);
  node = {host.function_, host.data_};
}

void HostFunction::run_function(void* self) {
  auto& host = *static_cast<HostFunction*>(self);
  host.run([&] { host.function_(host.data_); });
}

void HostFunction::run_callback(CUstream stream, CUresult status, void* self) {
  auto& host = *static_cast<HostFunction*>(self);
  host.run([&] { host.callback_(stream, status, host.data_); });
}

void HostFunction::run(const std::function<void()>& body) {
  Id operation = none;
  {
    const std::lock_guard lock(state_.mutex);
    if (begun_ < operations_.size()) operation = operations_[begun_];
    ++begun_;
  }
  HostRun finished = state_.run_host_function(operation, body);
  const std::lock_guard lock(state_.mutex);
  runs_.push_back(std::move(finished));
  pair_up();
}

void HostFunction::runs_as(Id operation) {
  const std::lock_guard lock(state_.mutex);
  if (operations_.size() < begun_) state_.host_function_began(operation);
  operations_.push_back(operation);
  pair_up();
}

void HostFunction::pair_up() {
  for (; paired_ < operations_.size() && paired_ < runs_.size(); ++paired_) {
    state_.apply_host_run(operations_[paired_], std::move(runs_[paired_]));
  }
}

}  // namespace overlab::record
