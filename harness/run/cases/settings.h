#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/sandbox/isolation.h"

namespace overlab::cases {

/// Where and how a lab's whole programs are run.
struct Settings {
  std::optional<sandbox::Isolation> isolation;  ///< only `hidden` need be set
  fs::path cache;
  std::chrono::milliseconds timeout{0};  ///< of a case that has none of its own
  std::uint64_t seed = 0;                ///< of the random inputs
  int gpu = 0;                           ///< its architecture; 0 to use the simulator alone
  std::string gpu_uuid;                  ///< empty where there is only one
  /// Called around each run on the GPU, if it is set.
  std::function<void(const std::function<void()>&)> with_gpu;
};

}  // namespace overlab::cases
