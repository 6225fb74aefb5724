#include "capture/record/errors.h"

namespace overlab::record {
namespace {

struct Named {
  int error;
  const char* name;
};

// Numbers rather than enumerators, since the toolkit of a traced program may be newer than ours.
constexpr Named errors[] = {
    {1, "InvalidValue"},
    {2, "MemoryAllocation"},
    {3, "InitializationError"},
    {4, "CudartUnloading"},
    {9, "InvalidConfiguration"},
    {12, "InvalidPitchValue"},
    {13, "InvalidSymbol"},
    {17, "InvalidDevicePointer"},
    {18, "InvalidTexture"},
    {20, "InvalidChannelDescriptor"},
    {21, "InvalidMemcpyDirection"},
    {34, "StubLibrary"},
    {35, "InsufficientDriver"},
    {36, "CallRequiresNewerDriver"},
    {46, "DevicesUnavailable"},
    {52, "MissingConfiguration"},
    {98, "InvalidDeviceFunction"},
    {100, "NoDevice"},
    {101, "InvalidDevice"},
    {200, "InvalidKernelImage"},
    {201, "DeviceUninitialized"},
    {209, "NoKernelImageForDevice"},
    {214, "ECCUncorrectable"},
    {215, "UnsupportedLimit"},
    {217, "PeerAccessUnsupported"},
    {218, "InvalidPtx"},
    {222, "UnsupportedPtxVersion"},
    {304, "OperatingSystem"},
    {400, "InvalidResourceHandle"},
    {401, "IllegalState"},
    {402, "LossyQuery"},
    {500, "SymbolNotFound"},
    {600, "NotReady"},
    {700, "IllegalAddress"},
    {701, "LaunchOutOfResources"},
    {702, "LaunchTimeout"},
    {703, "LaunchIncompatibleTexturing"},
    {704, "PeerAccessAlreadyEnabled"},
    {705, "PeerAccessNotEnabled"},
    {708, "SetOnActiveProcess"},
    {709, "ContextIsDestroyed"},
    {710, "Assert"},
    {711, "TooManyPeers"},
    {712, "HostMemoryAlreadyRegistered"},
    {713, "HostMemoryNotRegistered"},
    {714, "HardwareStackError"},
    {715, "IllegalInstruction"},
    {716, "MisalignedAddress"},
    {717, "InvalidAddressSpace"},
    {718, "InvalidPc"},
    {719, "LaunchFailure"},
    {720, "CooperativeLaunchTooLarge"},
    {800, "NotPermitted"},
    {801, "NotSupported"},
    {802, "SystemNotReady"},
    {803, "SystemDriverMismatch"},
    {804, "CompatNotSupportedOnDevice"},
    {900, "StreamCaptureUnsupported"},
    {901, "StreamCaptureInvalidated"},
    {902, "StreamCaptureMerge"},
    {903, "StreamCaptureUnmatched"},
    {904, "StreamCaptureUnjoined"},
    {905, "StreamCaptureIsolation"},
    {906, "StreamCaptureImplicit"},
    {907, "CapturedEvent"},
    {908, "StreamCaptureWrongThread"},
    {909, "Timeout"},
    {910, "GraphExecUpdateFailure"},
    {912, "InvalidClusterSize"},
    {999, "Unknown"},
};

}  // namespace

std::string error_name(int error) {
  if (error == 0) return "cudaSuccess";
  for (const Named& named : errors) {
    if (named.error == error) return std::string("cudaError") + named.name;
  }
  return "CUDA error " + std::to_string(error);
}

}  // namespace overlab::record
