#pragma once

#include <optional>
#include <utility>

#include "capture/record/work.h"
#include "model/trace/trace.h"

// Questions to the CUDA driver that the process has loaded. It is not linked, since the program's
// own runtime decides which driver that is. An answer is empty when the driver cannot give it.
namespace overlab::record::driver {

/// Null if the driver lacks it.
void* find(const char* name);

/// Whether the function exists and succeeds. The arguments must have the types that it declares.
template <typename... Arguments>
bool call(const char* name, Arguments... arguments) {
  void* function = find(name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

std::vector<Device> devices();
std::optional<Id> current_device();
/// `context` is a CUcontext, or a CUgreenCtx.
std::optional<Id> device_of(Handle context, bool green);
/// The greatest priority, which is the lowest number, then the least.
std::optional<std::pair<int, int>> priority_range();
bool loads_lazily();
std::uint64_t variable_size(std::uint64_t address);
void wait_for_device();
/// Queues a host function that sleeps, which takes no room on the device.
void hold_stream(Handle stream, Nanos delay);
std::vector<Handle> graph_nodes(Handle graph);
void** kernel_arguments(Handle node);

/// `function` is a CUfunction or a CUkernel.
std::string_view kernel_symbol(Handle function);
std::vector<std::size_t> parameter_sizes(Handle function);

}  // namespace overlab::record::driver
