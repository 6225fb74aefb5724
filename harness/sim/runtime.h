#pragma once

#include "sim/captures.h"
#include "sim/executor.h"
#include "sim/pools.h"

namespace overlab::sim {

struct KernelState {
  std::shared_ptr<const Kernel> kernel;
  int shared_bytes = 0;  ///< the most dynamic shared memory that a launch may ask for
};

/// The recorder keeps a graph's nodes and edges; here are only their handles.
struct GraphState {
  std::vector<cudaGraphNode_t> nodes;
  bool nodes_named = false;
};

struct ExecutableState {
  Id id = none;
  std::size_t node_count = 0;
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

  /// Captured and cloned nodes get their handles only now.
  std::vector<cudaGraphNode_t>& nodes_of(cudaGraph_t graph);

  void require_device(int device) const;
  /// Forgets everything that was made on the device.
  void reset(int device);

  record::Recorder& recorder;
  const Options options;
  std::mutex mutex;

  MemoryMap memory;
  Pools pools{memory};
  Captures captures;
  Handles<cudaStream_t, StreamState, cudaErrorInvalidResourceHandle> streams;
  Handles<cudaEvent_t, EventState, cudaErrorInvalidResourceHandle> events;
  Handles<cudaGraph_t, GraphState, cudaErrorInvalidValue> graphs;
  Handles<cudaGraphNode_t, cudaGraph_t, cudaErrorInvalidValue> nodes;
  Handles<cudaGraphExec_t, ExecutableState, cudaErrorInvalidValue> executables;
  std::unordered_map<const void*, KernelState> kernels;
  std::map<int, unsigned> device_flags;
  std::map<std::pair<int, cudaLimit>, std::size_t> limits;  ///< those that were set, by device
  Id next_id = 0;                                           ///< for events and executable graphs

  Executor executor{recorder, options.device, mutex};

 private:
  std::map<std::pair<int, Id>, StreamState> implicit_streams_;  ///< by device and thread
};

}  // namespace overlab::sim
