// The entry points that nvcc's start-up code calls, as crt/host_runtime.h declares them. A binary's
// handle is its address.
#include <deque>

#include "capture/record/recorder.h"
#include "sim/runtime/registry.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

Binary* binary_of(void** handle) { return reinterpret_cast<Binary*>(handle); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  if (process_hooks.has_device_code != nullptr) process_hooks.has_device_code();
  // Never destroyed: static destructors may launch its kernels after it has been unregistered.
  static auto* const binaries = new std::deque<Binary>;
  return reinterpret_cast<void**>(&binaries->emplace_back(wrapper));
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** handle, const char* stub, char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  Registry::instance().add_kernel(stub, {binary_of(handle), name});
}

void __cudaRegisterVar(void** handle, char* stand_in, char*, const char* name, int, size_t, int,
                       int) {
  Registry::instance().add_variable(stand_in, {binary_of(handle), name});
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char*, const char* name, int, size_t,
                              int, int) {
  binary_of(handle)->managed.push_back({name, pointer});
}

/// The host's code is about to use a __managed__ variable for the first time.
char __cudaInitModule(void** handle) {
  const record::Recorder::Hidden hidden;
  const auto place = [&](Request& request) {
    request.runtime.variables.addresses(*binary_of(handle), request.thread.device);
  };
  return serve_always(__func__, place) == cudaSuccess ? 1 : 0;
}
}
