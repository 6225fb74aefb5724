#include "sim/properties.h"

#include <cstring>

#include "sim/device_limits.h"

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
  all.l2CacheSize = 4 << 20;
  all.memoryBusWidth = 4096;
  all.major = 8;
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
