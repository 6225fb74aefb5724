#include "capture/exact/library/modules.h"

#include <algorithm>

#include "base/demangle.h"
#include "capture/callbacks/driver.h"
#include "capture/exact/library/own_calls.h"

namespace overlab::exact {
namespace {

struct Patch {
  int instruction;  ///< by number where older headers have no name for it
  const char* function;
};

constexpr Patch needed_patches[] = {{SANITIZER_INSTRUCTION_BLOCK_ENTER, "overlab_block_enter"},
                                    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "overlab_access"},
                                    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "overlab_async_copy"}};
constexpr Patch bulk_patches[] = {
    {30, "overlab_bulk_load"}, {35, "overlab_bulk_store"}, {37, "overlab_bulk_reduce"}};

bool choose(std::span<const Patch> patches, CUmodule module) {
  return std::ranges::all_of(patches, [&](const Patch& patch) {
    const auto instruction = static_cast<Sanitizer_InstructionId>(patch.instruction);
    return sanitizerPatchInstructions(instruction, module, patch.function) == SANITIZER_SUCCESS;
  });
}

}  // namespace

bool Modules::add_patches(CUcontext context) {
  const auto [known, is_new] = has_patches_.try_emplace(context);
  if (is_new) {
    known->second = sanitizerAddPatchesFromFile(patches_.c_str(), context) == SANITIZER_SUCCESS;
  }
  return known->second;
}

void Modules::load(const Sanitizer_ResourceModuleData& module) {
  const OwnCalls own;
  const std::lock_guard lock(mutex_);
  const std::string_view elf(module.pCubin, module.pCubin != nullptr ? module.cubinSize : 0);
  const bool chosen = add_patches(module.context) && choose(needed_patches, module.module);
  Cubin cubin =
      read_cubin(elf, chosen && CUDA_VERSION >= 13000 && choose(bulk_patches, module.module));
  for (CubinVariable& variable : std::exchange(cubin.variables, {})) {
    unplaced_.emplace_back(module.module, std::move(variable));
  }
  if (chosen && !cubin.all_unseen && sanitizerPatchModule(module.module) == SANITIZER_SUCCESS) {
    patched_[module.module] = std::move(cubin);
  }
}

void Modules::unload(CUmodule module) {
  const std::lock_guard lock(mutex_);
  patched_.erase(module);
  std::erase_if(unplaced_, [&](const auto& variable) { return variable.first == module; });
}

void Modules::forget(CUcontext context) {
  const std::lock_guard lock(mutex_);
  has_patches_.erase(context);
}

bool Modules::can_measure(CUmodule module, std::string_view kernel) {
  const std::lock_guard lock(mutex_);
  const auto found = patched_.find(module);
  return found != patched_.end() && found->second.can_measure(kernel);
}

void Modules::place_variables(Footprints& footprints) {
  std::unique_lock lock(mutex_);
  const auto variables = std::exchange(unplaced_, {});
  lock.unlock();
  const OwnCalls own;
  for (const auto& [module, variable] : variables) {
    CUdeviceptr address = 0;
    std::size_t size = 0;
    const char* symbol = variable.symbol.c_str();
    if (!record::driver::call("cuModuleGetGlobal_v2", &address, &size, module, symbol)) continue;
    footprints.add_variable({demangled(variable.symbol), address, size},
                            variable.managed ? Memory::managed : Memory::device, variable.constant);
  }
}

}  // namespace overlab::exact
