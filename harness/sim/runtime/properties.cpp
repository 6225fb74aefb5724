#include "sim/runtime/properties.h"

#include <cstring>

#include "sim/runtime/device_limits.h"

namespace overlab::sim {

cudaDeviceProp properties_of(const model::DeviceModel& model, int device) {
  cudaDeviceProp all{};
  std::strcpy(all.name, "overlab simulator");
  all.totalGlobalMem = limits::memory_bytes;
  all.maxThreadsPerBlock = limits::threads_per_block;
  all.maxThreadsDim[0] = limits::block[0];
  all.maxThreadsDim[1] = limits::block[1];
  all.maxThreadsDim[2] = limits::block[2];
  all.maxGridSize[0] = limits::grid[0];
  all.maxGridSize[1] = limits::grid[1];
  all.maxGridSize[2] = limits::grid[2];
  all.warpSize = limits::warp;
  all.multiProcessorCount = limits::multiprocessors;
  all.maxThreadsPerMultiProcessor = limits::threads_per_multiprocessor;
  all.maxBlocksPerMultiProcessor = limits::blocks_per_multiprocessor;
  all.regsPerBlock = limits::registers;
  all.regsPerMultiprocessor = limits::registers;
  all.sharedMemPerBlock = limits::shared_bytes;
  all.sharedMemPerBlockOptin = limits::shared_bytes_opt_in;
  all.sharedMemPerMultiprocessor = limits::shared_bytes_opt_in;
  all.totalConstMem = 64 << 10;
  all.memPitch = limits::grid[0];
  all.textureAlignment = 512;
  all.l2CacheSize = limits::cache_bytes;
  all.persistingL2CacheMaxSize = limits::persisting_cache_bytes;
  all.accessPolicyMaxWindowSize = limits::access_window_bytes;
  all.memoryBusWidth = 4096;
  all.major = 9;
  all.pciBusID = device + 1;
  all.asyncEngineCount = model.copy_engines;
  all.concurrentKernels = model.narrow_slots > 0;
  all.canMapHostMemory = 1;
  all.unifiedAddressing = 1;
  all.managedMemory = 1;
  all.concurrentManagedAccess = 1;
  all.streamPrioritiesSupported = 1;
  all.hostRegisterSupported = 1;
  all.canUseHostPointerForRegisteredMem = 1;
  all.memoryPoolsSupported = 1;
  all.hostRegisterReadOnlySupported = 1;
  all.cooperativeLaunch = 1;
  all.clusterLaunch = 1;
  all.computePreemptionSupported = 1;
  all.globalL1CacheSupported = 1;
  all.localL1CacheSupported = 1;
  return all;
}

std::optional<int> attribute_of(const cudaDeviceProp& all, cudaDeviceAttr attribute) {
  const std::pair<cudaDeviceAttr, long long> figures[] = {
      {cudaDevAttrMaxThreadsPerBlock, all.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, all.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, all.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, all.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, all.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, all.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, all.maxGridSize[2]},
      {cudaDevAttrWarpSize, all.warpSize},
      {cudaDevAttrMultiProcessorCount, all.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, all.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxRegistersPerBlock, all.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, all.regsPerMultiprocessor},
      {cudaDevAttrMaxSharedMemoryPerBlock, all.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, all.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, all.sharedMemPerMultiprocessor},
      {cudaDevAttrTotalConstantMemory, all.totalConstMem},
      {cudaDevAttrMaxPitch, all.memPitch},
      {cudaDevAttrTextureAlignment, all.textureAlignment},
      {cudaDevAttrL2CacheSize, all.l2CacheSize},
      {cudaDevAttrGlobalMemoryBusWidth, all.memoryBusWidth},
      {cudaDevAttrComputeCapabilityMajor, all.major},
      {cudaDevAttrComputeCapabilityMinor, all.minor},
      {cudaDevAttrPciBusId, all.pciBusID},
      {cudaDevAttrPciDeviceId, all.pciDeviceID},
      {cudaDevAttrPciDomainId, all.pciDomainID},
      {cudaDevAttrAsyncEngineCount, all.asyncEngineCount},
      {cudaDevAttrConcurrentKernels, all.concurrentKernels},
      {cudaDevAttrCanMapHostMemory, all.canMapHostMemory},
      {cudaDevAttrUnifiedAddressing, all.unifiedAddressing},
      {cudaDevAttrManagedMemory, all.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, all.concurrentManagedAccess},
      {cudaDevAttrStreamPrioritiesSupported, all.streamPrioritiesSupported},
      {cudaDevAttrHostRegisterSupported, all.hostRegisterSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, all.canUseHostPointerForRegisteredMem},
      {cudaDevAttrMemoryPoolsSupported, all.memoryPoolsSupported},
      {cudaDevAttrMaxPersistingL2CacheSize, all.persistingL2CacheMaxSize},
      {cudaDevAttrMaxAccessPolicyWindowSize, all.accessPolicyMaxWindowSize},
      {cudaDevAttrHostRegisterReadOnlySupported, all.hostRegisterReadOnlySupported},
      {cudaDevAttrClusterLaunch, all.clusterLaunch},
      {cudaDevAttrComputePreemptionSupported, all.computePreemptionSupported},
      {cudaDevAttrGlobalL1CacheSupported, all.globalL1CacheSupported},
      {cudaDevAttrLocalL1CacheSupported, all.localL1CacheSupported},
      {cudaDevAttrReservedSharedMemoryPerBlock, all.reservedSharedMemPerBlock},
      {cudaDevAttrIsMultiGpuBoard, all.isMultiGpuBoard},
      {cudaDevAttrHostNativeAtomicSupported, all.hostNativeAtomicSupported},
      {cudaDevAttrDirectManagedMemAccessFromHost, all.directManagedMemAccessFromHost},
      {cudaDevAttrPageableMemoryAccessUsesHostPageTables,
       all.pageableMemoryAccessUsesHostPageTables},
      {cudaDevAttrMemoryPoolSupportedHandleTypes, all.memoryPoolSupportedHandleTypes},
      {cudaDevAttrIpcEventSupport, all.ipcEventSupported},
      {cudaDevAttrMemSyncDomainCount, limits::sync_domains},
      {cudaDevAttrIntegrated, all.integrated},
      {cudaDevAttrPageableMemoryAccess, all.pageableMemoryAccess},
      {cudaDevAttrCooperativeLaunch, all.cooperativeLaunch},
      {cudaDevAttrEccEnabled, all.ECCEnabled},
      {cudaDevAttrTccDriver, all.tccDriver},
      {cudaDevAttrGpuOverlap, all.asyncEngineCount > 0},
      {cudaDevAttrClockRate, 1'500'000},
      {cudaDevAttrMemoryClockRate, 1'000'000},
      {cudaDevAttrComputeMode, cudaComputeModeDefault},
      {cudaDevAttrKernelExecTimeout, 0}};
  for (const auto& [known, value] : figures) {
    if (known == attribute) return static_cast<int>(value);
  }
  return std::nullopt;
}

}  // namespace overlab::sim
