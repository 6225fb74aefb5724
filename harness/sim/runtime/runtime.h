#pragma once

#include "capture/record/inference.h"
#include "sim/runtime/captures.h"
#include "sim/runtime/device_limits.h"
#include "sim/runtime/engine.h"
#include "sim/runtime/executor.h"
#include "sim/runtime/graph_memory.h"
#include "sim/runtime/pools.h"
#include "sim/runtime/textures.h"
#include "sim/runtime/variables.h"

namespace overlab::sim {

/// While it is set, this thread's calls mean cudaStreamPerThread by the null stream.
inline thread_local bool null_stream_is_per_thread = false;

struct KernelState {
  std::shared_ptr<const Kernel> kernel;  ///< a lab's definition, if there is one
  OwnKernel own;
  int shared_bytes = 0;  ///< the most dynamic shared memory that a launch may ask for
  int threads = limits::threads_per_block;  ///< the most in a block
  int carveout = cudaSharedmemCarveoutDefault;
};

struct DeviceSettings {
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, std::size_t> limits;  ///< those that were set
};

/// All that the simulated CUDA runtime knows. `mutex` guards it.
class Runtime {
 public:
  Runtime(record::Recorder& watcher, Options given);
  ~Runtime();

  /// The C functions have no other way to find it. Null when there is none.
  static Runtime* current();

  /// Null, cudaStreamLegacy and cudaStreamPerThread are those of the thread's device.
  StreamState& stream(cudaStream_t handle);
  StreamState make_stream(StreamKind kind, int priority);

  /// Refuses an address that is no kernel's.
  KernelState& kernel(const void* stub);

  void require_device(int device, cudaError_t error = cudaErrorInvalidDevice) const;
  /// Refuses properties that no pool on a device has.
  void require_device_pool(const cudaMemPoolProps& properties) const;
  /// Gives back the freed memory of pools and graphs, if no work is queued.
  void trim();
  /// Forgets everything that was made on the device.
  void reset(int device);

  record::Recorder& recorder;
  const Options options;
  record::Inference inference;  ///< under the recorder's lock
  std::mutex mutex;

  MemoryMap memory;
  Variables variables{memory, recorder};
  Pools pools{memory, options.resting_pool_blocks};
  Graphs graphs;
  GraphMemory graph_memory{memory};
  Captures captures{graphs};
  Handles<cudaStream_t, StreamState, cudaErrorInvalidResourceHandle> streams;
  Handles<cudaEvent_t, EventState, cudaErrorInvalidResourceHandle> events;
  Handles<cudaArray_t, Array, cudaErrorInvalidResourceHandle> arrays;
  Textures textures;
  Textures surfaces;
  std::unordered_map<const void*, KernelState> kernels;
  std::set<std::string> lent_names;  ///< that the program holds pointers to
  std::map<int, DeviceSettings> settings;
  Id next_id = 0;  ///< for events and executable graphs

  Engine engine{*this};
  Executor executor{recorder, engine, options.device, mutex};

 private:
  std::map<std::pair<int, Id>, StreamState> implicit_streams_;  ///< by device and thread
};

}  // namespace overlab::sim
