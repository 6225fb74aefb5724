#include "sim/runtime/registry.h"

#include <vector_types.h>

#include "capture/record/work.h"

namespace overlab::sim {

Registry& Registry::instance() {
  static auto* const registry = new Registry;  // outlives the static destructors that make calls
  return *registry;
}

void Registry::add_kernel(const void* stub, const char* symbol) {
  const std::lock_guard lock(mutex_);
  kernels_[stub] = symbol;
}

void Registry::add_variable(const void* variable, std::size_t size) {
  const std::lock_guard lock(mutex_);
  variables_.add({record::address_of(variable), size});
}

std::string Registry::symbol_of(const void* stub) const {
  const std::lock_guard lock(mutex_);
  const auto found = kernels_.find(stub);
  return found == kernels_.end() ? std::string() : found->second;
}

std::size_t Registry::size_of(const void* variable) const {
  const std::lock_guard lock(mutex_);
  const Variable* found = variables_.find(record::address_of(variable));
  return found != nullptr && found->address == record::address_of(variable) ? found->size : 0;
}

bool Registry::in_variable(ByteRange bytes) const {
  const std::lock_guard lock(mutex_);
  return variables_.find(bytes) != nullptr;
}

}  // namespace overlab::sim

// The entry points that nvcc's start-up code calls, as crt/host_runtime.h declares them. The
// device code that they hand over is of no use here.
extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void**, const char* stub, char*, const char* symbol, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  overlab::sim::Registry::instance().add_kernel(stub, symbol);
}

void __cudaRegisterVar(void**, char* variable, char*, const char*, int, size_t size, int, int) {
  overlab::sim::Registry::instance().add_variable(variable, size);
}
}
