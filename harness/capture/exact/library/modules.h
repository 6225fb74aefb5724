#pragma once

#include <sanitizer.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <unordered_map>

#include "capture/exact/cubin.h"
#include "capture/exact/footprints.h"

namespace overlab::exact {

/// Patches the program's modules as CUDA loads them. Any thread may call it.
class Modules {
 public:
  explicit Modules(std::filesystem::path patches) : patches_(std::move(patches)) {}

  void load(const Sanitizer_ResourceModuleData& module);
  void unload(CUmodule module);
  void forget(CUcontext context);

  /// Whether patches see all that this kernel does to memory.
  bool can_measure(CUmodule module, std::string_view kernel);
  /// Asks the driver where the new modules' variables are, which it cannot say while it loads them.
  void place_variables(Footprints& footprints);

 private:
  bool add_patches(CUcontext context);

  std::filesystem::path patches_;
  std::recursive_mutex mutex_;
  std::unordered_map<CUcontext, bool> has_patches_;
  std::unordered_map<CUmodule, Cubin> patched_;
  std::vector<std::pair<CUmodule, CubinVariable>> unplaced_;
};

}  // namespace overlab::exact
