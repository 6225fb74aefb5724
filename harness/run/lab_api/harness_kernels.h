#pragma once

#include "lab_api/execute.h"

// The kernels of delayed, witness and control rounds. They only take time.
namespace overlab::lab::detail {

struct Hold {
  static constexpr const char* name = "hold";

  static Work work(Size, Size nanoseconds, bool) {
    return Work(0, static_cast<double>(nanoseconds)).narrow();
  }
  static void element(Secret, Size, Size, bool) {}
};

/// Holds that share a deadline end together, even where one could only start after another.
static __global__ void hold(Size nanoseconds, bool until_deadline) {
  const Size own = device_time() + nanoseconds;
  const Size shared = until_deadline ? atomicCAS(&device_state.deadline, 0, own) : 0;
  spin_until(shared != 0 ? shared : own);
}

struct StandIn {
  static constexpr const char* name = "stand_in";

  LAB_FUNCTION static Work work(Size threads, Size amount, double nominal) {
    Work work(amount, nominal);
    return threads == 1 ? work.narrow() : work;
  }
  LAB_FUNCTION static void element(Secret, Size, Size, double) {}
};

static __global__ void stand_in(Size amount, double nominal) {
  run_kernel<StandIn>(amount, nominal);
}

}  // namespace overlab::lab::detail
