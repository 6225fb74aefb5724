#pragma once

#include "judge/facts.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// The managed bytes that the scope's kernels faulted on, at the kernel that faulted on most.
Fact kernel_faults(const Scope& scope);
/// The managed bytes that its kernels write for the host, and that no prefetch takes there.
Fact unfetched_results(const Scope& scope);

}  // namespace overlab::analysis
