#pragma once

#include <cuda.h>

#include "capture/record/state.h"

namespace overlab::record {

/// Stands between CUDA and one of the program's host functions, of which CUPTI keeps no record.
class HostFunction {
 public:
  explicit HostFunction(Recorder::State& state) : state_(state) {}

  /// Whether this driver function, named without suffixes, is given a host function.
  static bool is_taken_by(std::string_view name);
  /// Takes the host function's place among the arguments of such a call, as it begins. From then
  /// on this object must outlive CUDA.
  void interpose(std::string_view name, void* params);

  /// Puts the program's function back in the parameters that a host node's GetParams call gave.
  static void withdraw(const void* params);

  /// The function's next run is this operation. It may have run already.
  void runs_as(Id operation);

 private:
  static void CUDA_CB run_function(void* self);
  static void CUDA_CB run_callback(CUstream stream, CUresult status, void* self);
  void run(const std::function<void()>& body);
  void pair_up();

  Recorder::State& state_;
  CUhostFn function_ = nullptr;
  CUstreamCallback callback_ = nullptr;
  void* data_ = nullptr;
  CUDA_HOST_NODE_PARAMS node_{};
  std::vector<Id> operations_;
  std::vector<HostRun> runs_;
  std::size_t begun_ = 0;
  std::size_t paired_ = 0;
};

}  // namespace overlab::record
