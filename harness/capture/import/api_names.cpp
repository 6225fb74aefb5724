#include "capture/import/api_names.h"

#include <map>

namespace overlab::import {

std::string without_version(std::string_view name) {
  return std::string(name.starts_with("cu") ? name.substr(0, name.find('_')) : name);
}

Meaning meaning_of(std::string_view name) {
  using enum CallKind;
  // Without "cuda", "cu" or "hip", since the APIs mostly agree on the rest.
  static const std::map<std::string_view, Meaning> meanings = {
      {"DeviceSynchronize", {device_sync}},
      {"ThreadSynchronize", {device_sync}},
      {"CtxSynchronize", {device_sync}},
      {"DeviceReset", {device_sync}},
      {"StreamSynchronize", {stream_sync}},
      {"EventSynchronize", {event_sync}},
      {"StreamQuery", {stream_query}},
      {"EventQuery", {event_query}},
      {"EventRecord", {event_record}},
      {"EventRecordWithFlags", {event_record}},
      {"StreamWaitEvent", {stream_wait}},
      {"GraphLaunch", {graph_launch}},
      {"Malloc", {allocate, Memory::device}},
      {"MallocPitch", {allocate, Memory::device}},
      {"MemAlloc", {allocate, Memory::device}},
      {"MallocManaged", {allocate, Memory::managed}},
      {"MemAllocManaged", {allocate, Memory::managed}},
      {"MallocHost", {allocate, Memory::pinned}},
      {"HostMalloc", {allocate, Memory::pinned}},
      {"HostAlloc", {allocate, Memory::pinned}},
      {"HostRegister", {allocate, Memory::pinned}},
      {"MemAllocHost", {allocate, Memory::pinned}},
      {"MemHostAlloc", {allocate, Memory::pinned}},
      {"MemHostRegister", {allocate, Memory::pinned}},
      {"Free", {release, Memory::device}},
      {"MemFree", {release, Memory::device}},
      {"FreeHost", {release, Memory::pinned}},
      {"HostFree", {release, Memory::pinned}},
      {"HostUnregister", {release, Memory::pinned}},
      {"MemFreeHost", {release, Memory::pinned}},
      {"MemHostUnregister", {release, Memory::pinned}},
  };
  if (!name.starts_with("cu") && !name.starts_with("hip")) return {};
  name.remove_prefix(name.starts_with("cuda") ? 4 : name.starts_with("cu") ? 2 : 3);
  if (name.starts_with("Memcpy") && !name.ends_with("Async")) return {blocking_copy};
  const auto found = meanings.find(name);
  return found == meanings.end() ? Meaning{} : found->second;
}

std::string error_name(int code) {
  static const std::map<int, std::string> names = {
      {1, "cudaErrorInvalidValue"},
      {2, "cudaErrorMemoryAllocation"},
      {4, "cudaErrorCudartUnloading"},
      {9, "cudaErrorInvalidConfiguration"},
      {400, "cudaErrorInvalidResourceHandle"},
      {700, "cudaErrorIllegalAddress"},
      {701, "cudaErrorLaunchOutOfResources"},
      {710, "cudaErrorAssert"},
      {716, "cudaErrorMisalignedAddress"},
      {719, "cudaErrorLaunchFailure"},
  };
  const auto found = names.find(code);
  return found == names.end() ? "CUDA error " + std::to_string(code) : found->second;
}

}  // namespace overlab::import
