#include "sim/runtime/launch.h"

#include <algorithm>
#include <limits>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/make_work.h"

namespace overlab::sim {
namespace {

/// A launch that CUDA accepts.
struct Checked {
  std::shared_ptr<Work> work;
  Attributes attributes;
  EventState* completion_event = nullptr;
  EventState* programmatic_event = nullptr;
  bool triggers_at_start = false;
};

std::uint64_t volume(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

std::uint64_t blocks_at_once(const Launch& launch) {
  const int each = resident_blocks(static_cast<int>(volume(launch.block)),
                                   launch.shared_bytes + launch.own.static_shared_bytes());
  return static_cast<std::uint64_t>(each) * limits::multiprocessors;
}

bool divides(dim3 part, dim3 whole) {
  return volume(part) > 0 && whole.x % part.x == 0 && whole.y % part.y == 0 &&
         whole.z % part.z == 0;
}

/// Both attributes that give a cluster's size are laid out alike. Zeroes ask for no cluster.
std::optional<dim3> cluster_in(const Attributes& attributes, int id) {
  const cudaLaunchAttributeValue* value = attributes.find(id);
  if (value == nullptr) return std::nullopt;
  const auto [x, y, z] = value->clusterDim;
  return x == 0 && y == 0 && z == 0 ? std::nullopt : std::optional(dim3(x, y, z));
}

/// Both attributes that name an event begin alike.
EventState* event_in(Runtime& runtime, const Attributes& attributes, int id,
                     const StreamState& stream) {
  const cudaLaunchAttributeValue* value = attributes.find(id);
  if (value == nullptr) return nullptr;
  EventState& event = runtime.events.at(value->programmaticEvent.event);
  const unsigned flags = value->programmaticEvent.flags;
  require(flags <= cudaEventRecordExternal);
  require(flags == 0, active_capture(stream) ? cudaErrorNotSupported : cudaErrorIllegalState);
  require((event.flags & ~cudaEventBlockingSync) == cudaEventDisableTiming, cudaErrorNotSupported);
  require(event.device == stream.device, cudaErrorInvalidResourceHandle);
  return &event;
}

/// Runs a check. A launch outside the device's limits spoils its stream's capture.
void check_limits(const StreamState& stream, const std::function<void()>& check) {
  try {
    check();
  } catch (const Refusal&) {
    if (Capture* capture = active_capture(stream)) capture->invalidated = true;
    throw;
  }
}

std::shared_ptr<Work> work_of(Runtime& runtime, const cudaLaunchConfig_t& config, const void* stub,
                              void** arguments) {
  runtime.kernel(stub);
  const auto shared =
      std::min<std::size_t>(config.dynamicSmemBytes, std::numeric_limits<unsigned>::max());
  std::shared_ptr<Work> work;
  check_limits(runtime.stream(config.stream), [&] {
    work = make_launch(runtime, {const_cast<void*>(stub), config.gridDim, config.blockDim,
                                 static_cast<unsigned>(shared), arguments, nullptr});
  });
  return work;
}

void read_attributes(Runtime& runtime, const cudaLaunchConfig_t& config, Checked& launch) {
  const StreamState& stream = runtime.stream(config.stream);
  Attributes& attributes = launch.attributes;
  require(config.attrs != nullptr || config.numAttrs == 0);
  for (const cudaLaunchAttribute& one : std::span(config.attrs, config.numAttrs)) {
    const int id = one.id;
    require(id != attribute::device_updatable || active_capture(stream), cudaErrorNotSupported);
    attributes.set(Attributes::launch, id, one.val, runtime.options.device);
  }
  check_limits(stream, [&] { check_grid(std::get<Launch>(launch.work->effect), attributes); });
  std::get<Launch>(launch.work->effect).cooperative = attributes.cooperative();
  launch.completion_event = event_in(runtime, attributes, attribute::completion_event, stream);
  launch.programmatic_event =
      event_in(runtime, attributes, cudaLaunchAttributeProgrammaticEvent, stream);
  const auto* programmatic = attributes.find(cudaLaunchAttributeProgrammaticEvent);
  launch.triggers_at_start = programmatic && programmatic->programmaticEvent.triggerAtBlockStart;
}

/// In a graph, the attributes that bear on order become the data of edges.
void capture(Request& request, StreamState& stream, const Checked& launch) {
  constexpr cudaGraphEdgeData programmatic{.from_port = cudaGraphKernelNodePortProgrammatic,
                                           .type = cudaGraphDependencyTypeProgrammatic};
  Node& node = request.capture(stream, {cudaGraphNodeTypeKernel, launch.work});
  node.attributes = launch.attributes;
  node.attributes.inherit(stream.attributes);

  const auto* overlap = launch.attributes.find(cudaLaunchAttributeProgrammaticStreamSerialization);
  for (Edge& edge : node.after) {
    const bool from_kernel =
        request.runtime.graphs.at(edge.from).content.type == cudaGraphNodeTypeKernel;
    if (from_kernel && overlap && overlap->programmaticStreamSerializationAllowed) {
      edge.data = programmatic;
    }
  }

  const cudaGraphNode_t handle = stream.tails.front().from;
  if (launch.completion_event != nullptr) {
    const Edge begun{handle, {.from_port = cudaGraphKernelNodePortLaunchCompletion}};
    launch.completion_event->note_record(stream.capture, {begun});
  }
  if (launch.programmatic_event != nullptr) {
    Edge triggered{handle, programmatic};
    if (launch.triggers_at_start)
      triggered.data.from_port = cudaGraphKernelNodePortLaunchCompletion;
    launch.programmatic_event->note_record(stream.capture, {triggered});
  }
}

/// The events go where the recorder puts them.
void record_events(Request& request, const Checked& launch) {
  if (launch.completion_event != nullptr) request.record_before(*launch.completion_event);
  if (launch.programmatic_event == nullptr) return;
  if (launch.triggers_at_start) {
    request.record_before(*launch.programmatic_event);
    request.record_after(*launch.programmatic_event, CallKind::dependency_record);
  } else {
    request.record_after(*launch.programmatic_event);
  }
}

}  // namespace

void launch_kernel(Request& request, const cudaLaunchConfig_t& config, const void* stub,
                   void** arguments) {
  StreamState& stream = request.runtime.stream(config.stream);
  Checked launch{work_of(request.runtime, config, stub, arguments)};
  read_attributes(request.runtime, config, launch);
  require(stream.device == request.thread.device, cudaErrorInvalidResourceHandle);
  if (const auto& ask_fate = request.runtime.options.launch_fate) {
    const LaunchFate fate = ask_fate();
    require(fate != LaunchFate::refused, cudaErrorLaunchOutOfResources);
    launch.work->faults = fate == LaunchFate::faults;
  }
  if (request.runtime.captures.absorbs(stream)) return capture(request, stream, launch);
  request.submit(config.stream, launch.work);
  record_events(request, launch);
}

void check_grid(const Launch& launch, const Attributes& attributes) {
  if (attributes.cooperative()) {
    require(volume(launch.grid) <= blocks_at_once(launch), cudaErrorCooperativeLaunchTooLarge);
  }
  const auto cluster = cluster_in(attributes, cudaLaunchAttributeClusterDimension);
  if (cluster) {
    require(volume(*cluster) <= limits::blocks_per_cluster && divides(*cluster, launch.grid),
            cudaErrorInvalidClusterSize);
  }
  if (const auto preferred = cluster_in(attributes, attribute::preferred_cluster)) {
    require(cluster && divides(*cluster, *preferred) && divides(*preferred, launch.grid),
            cudaErrorInvalidClusterSize);
  }
}

bool is_narrow(const Launch& launch, const model::DeviceModel& device) {
  return volume(launch.grid) <= blocks_at_once(launch) / std::max(device.narrow_slots, 1);
}

int resident_blocks(int threads, std::size_t shared_bytes) {
  if (threads > limits::threads_per_block) return 0;
  const int warps = (threads + limits::warp - 1) / limits::warp;
  return std::min<int>(
      {limits::blocks_per_multiprocessor,
       limits::threads_per_multiprocessor / (warps * limits::warp),
       static_cast<int>(limits::shared_bytes_opt_in / std::max<size_t>(shared_bytes, 1))});
}

}  // namespace overlab::sim
