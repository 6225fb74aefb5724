#include "sim/runtime/properties.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>

#include "sim/ptx/counters.h"
#include "sim/runtime/device_limits.h"

namespace overlab::sim {
namespace {

constexpr int clock_khz = static_cast<int>(ptx::cycles_per_ns * 1'000'000);
constexpr int memory_clock_khz = 2'619'000;

}  // namespace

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
  all.textureAlignment = limits::texture_alignment;
  all.texturePitchAlignment = limits::texture_pitch_alignment;
  all.surfaceAlignment = limits::texture_alignment;
  all.maxTexture1D = limits::texture_2d[0];
  std::ranges::copy(limits::texture_2d, all.maxTexture2D);
  std::ranges::fill(all.maxTexture3D, limits::texture_3d);
  all.maxTexture1DLayered[0] = all.maxTexture2DLayered[0] = all.maxTexture2DLayered[1] = 32768;
  all.maxTexture1DLayered[1] = all.maxTexture2DLayered[2] = limits::texture_layers;
  all.l2CacheSize = limits::cache_bytes;
  all.persistingL2CacheMaxSize = limits::persisting_cache_bytes;
  all.accessPolicyMaxWindowSize = limits::access_window_bytes;
  all.memoryBusWidth = 5120;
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
#if CUDART_VERSION < 13000
  all.deviceOverlap = all.asyncEngineCount > 0;
  all.clockRate = clock_khz;
  all.memoryClockRate = memory_clock_khz;
#endif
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
      {cudaDevAttrTexturePitchAlignment, all.texturePitchAlignment},
      {cudaDevAttrSurfaceAlignment, all.surfaceAlignment},
      {cudaDevAttrMaxTexture1DWidth, all.maxTexture1D},
      {cudaDevAttrMaxTexture1DLinearWidth, limits::linear_texture},
      {cudaDevAttrMaxTexture2DWidth, all.maxTexture2D[0]},
      {cudaDevAttrMaxTexture2DHeight, all.maxTexture2D[1]},
      {cudaDevAttrMaxTexture3DWidth, all.maxTexture3D[0]},
      {cudaDevAttrMaxTexture3DHeight, all.maxTexture3D[1]},
      {cudaDevAttrMaxTexture3DDepth, all.maxTexture3D[2]},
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
      {cudaDevAttrClockRate, clock_khz},
      {cudaDevAttrMemoryClockRate, memory_clock_khz},
      {cudaDevAttrComputeMode, cudaComputeModeDefault},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
      {cudaDevAttrMultiGpuBoardGroupID, all.multiGpuBoardGroupID},
      {cudaDevAttrKernelExecTimeout, 0}};
  for (const auto& [known, value] : figures) {
    if (known == attribute) return static_cast<int>(value);
  }
  return std::nullopt;
}

}  // namespace overlab::sim
