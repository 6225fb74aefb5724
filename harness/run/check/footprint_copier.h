#pragma once

#include "model/allocation_table.h"
#include "model/trace/trace.h"

namespace overlab::check {

inline bool is_own_kernel(const Operation& operation) {
  return operation.kind == OperationKind::kernel && !operation.is_declared();
}

/// Gives a solution's own kernels in a GPU's trace the bytes, the model durations and the fault
/// that they had in a simulated run of the same phases.
class FootprintCopier {
 public:
  FootprintCopier(const Trace& simulated, Trace& real) : simulated_(simulated), real_(real) {}

  /// Takes the calls that both traces have gained. They end with the same phase. False if some
  /// launch on the GPU has no counterpart, and so keeps its guess. A fault adds sites to the GPU's
  /// trace, which can then take no more from its runner.
  bool copy_new();

 private:
  /// The same memory in both runs.
  struct Counterpart {
    std::uint64_t address = 0;  ///< in the simulated run
    std::uint64_t size = 0;
    std::uint64_t real_address = 0;
  };

  /// An operation, with its accesses at the GPU's addresses.
  struct Placed {
    Id id = none;
    std::vector<Access> accesses;
  };

  void pair_buffers();
  std::vector<Placed> translate(const std::vector<Id>& simulated_calls,
                                const std::vector<Id>& real_calls);
  void share_variables(const std::vector<Placed>& simulated, const std::vector<Id>& real);
  void copy_fault();

  const Trace& simulated_;
  Trace& real_;
  model::AllocationTable<Counterpart> memory_;
  Id next_simulated_call_ = 0;
  Id next_real_call_ = 0;
};

}  // namespace overlab::check
