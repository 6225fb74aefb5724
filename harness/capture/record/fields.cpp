#include "capture/record/fields.h"

#include <cuda.h>
#include <driver_types.h>

namespace overlab::record {

std::uint64_t digest_of_ipc_handle(const void* handle) {
  const std::string_view bytes(static_cast<const char*>(handle), sizeof(cudaIpcEventHandle_t));
  return std::hash<std::string_view>()(bytes) % (std::uint64_t{1} << 51) + 1;
}

namespace fields {
namespace {

using Place = Side::Place;

void set_direction(cudaMemcpyKind kind, Request& request) {
  if (kind == cudaMemcpyDefault) return;
  const auto say = [](Side& side, bool on_device) {
    if (side.place == Place::unsaid) side.place = on_device ? Place::device : Place::host;
  };
  say(request.source, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  say(request.target, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
}

void set_extent(const cudaExtent& extent, Request& request) {
  request.size = extent.width;
  request.rows = extent.height;
  request.slices = extent.depth;
}

Side side_of(const cudaPitchedPtr& base, const cudaPos& at, Handle array) {
  if (array != nullptr) return {.place = Place::array};
  return {.address = address_of(base.ptr),
          .offset = (at.z * base.ysize + at.y) * base.pitch + at.x,
          .pitch = base.pitch,
          .slice_rows = base.ysize};
}

void set_box(const auto& copy, Request& request) {
  request.payload = Payload::copy;
  request.source = side_of(copy.srcPtr, copy.srcPos, copy.srcArray);
  request.target = side_of(copy.dstPtr, copy.dstPos, copy.dstArray);
  set_extent(copy.extent, request);
}

void set_copy(const cudaMemcpy3DParms& copy, Request& request) {
  set_box(copy, request);
  set_direction(copy.kind, request);
}

Side driver_side(CUmemorytype type, const void* host, CUdeviceptr device, std::uint64_t offset,
                 std::uint64_t pitch) {
  if (type == CU_MEMORYTYPE_ARRAY) return {.place = Place::array};
  Side side{.address = device, .offset = offset, .pitch = pitch};
  if (type == CU_MEMORYTYPE_DEVICE) side.place = Place::device;
  if (type == CU_MEMORYTYPE_HOST) {
    side.address = address_of(host);
    side.place = Place::host;
  }
  return side;
}

void set_driver_rows(const auto& copy, Request& request) {
  request.payload = Payload::copy;
  request.source = driver_side(copy.srcMemoryType, copy.srcHost, copy.srcDevice,
                               copy.srcY * copy.srcPitch + copy.srcXInBytes, copy.srcPitch);
  request.target = driver_side(copy.dstMemoryType, copy.dstHost, copy.dstDevice,
                               copy.dstY * copy.dstPitch + copy.dstXInBytes, copy.dstPitch);
  request.size = copy.WidthInBytes;
  request.rows = copy.Height;
}

void set_shape(const auto& from, Request& request) {
  request.payload = Payload::kernel;
  request.launch.grid = {from.gridDim.x, from.gridDim.y, from.gridDim.z};
  request.launch.block = {from.blockDim.x, from.blockDim.y, from.blockDim.z};
}

void set_driver_shape(const auto& from, Request& request) {
  request.payload = Payload::kernel;
  request.launch.grid = {from.gridDimX, from.gridDimY, from.gridDimZ};
  request.launch.block = {from.blockDimX, from.blockDimY, from.blockDimZ};
}

void set_kernel(const auto& node, Request& request) {
  set_shape(node, request);
  request.launch.function = node.func;
  request.launch.arguments = node.kernelParams;
}

void set_fill(const auto& node, Request& request) {
  request.payload = Payload::fill;
  request.target = {.address = address_of(node.dst), .pitch = node.pitch};
  request.size = node.width * node.elementSize;
  request.rows = node.height;
}

void set_allocation(const auto& node, Request& request) {
  request.payload = Payload::allocation;
  request.size = node.bytesize;
  request.targets = &node.dptr;
}

}  // namespace

void direction(Cursor& cursor, Request& request) {
  set_direction(static_cast<cudaMemcpyKind>(cursor.next<unsigned>() & 7U), request);
}

void pitched_target(Cursor& cursor, Request& request) {
  request.target = side_of(cursor.next<cudaPitchedPtr>(), {}, nullptr);
}

void extent(Cursor& cursor, Request& request) { set_extent(cursor.next<cudaExtent>(), request); }

void channel_format(Cursor& cursor, Request& request) {
  if (const auto* bits = cursor.next<const cudaChannelFormatDesc*>()) {
    request.element_bytes = (bits->x + bits->y + bits->z + bits->w) / 8;
  }
}

void copy_3d(Cursor& cursor, Request& request) {
  if (const auto* copy = cursor.next<const cudaMemcpy3DParms*>()) set_copy(*copy, request);
}

void copy_3d_peer(Cursor& cursor, Request& request) {
  if (const auto* copy = cursor.next<const cudaMemcpy3DPeerParms*>()) {
    set_box(*copy, request);
    request.source.device = static_cast<Id>(copy->srcDevice);
    request.target.device = static_cast<Id>(copy->dstDevice);
  }
  set_direction(cudaMemcpyDeviceToDevice, request);
}

void launch_config(Cursor& cursor, Request& request) {
  if (const auto* config = cursor.next<const cudaLaunchConfig_t*>()) {
    set_shape(*config, request);
    request.stream = config->stream;
    request.attributes = read_attributes(config->attrs, config->numAttrs);
  }
}

void attribute(Cursor& cursor, Request& request) {
  const int id = cursor.next<int>();
  read_attribute(id, cursor.next<const void*>(), request.attributes);
}

void ipc_handle(Cursor& cursor, Request& request) {
  const auto handle = cursor.next<cudaIpcEventHandle_t>();
  request.ipc_digest = digest_of_ipc_handle(&handle);
}

void instantiate_options(Cursor& cursor, Request& request) {
  if (const auto* options = cursor.next<const cudaGraphInstantiateParams*>()) {
    request.flags = static_cast<unsigned>(options->flags);
  }
}

void kernel_node(Cursor& cursor, Request& request) {
  if (const auto* node = cursor.next<const cudaKernelNodeParams*>()) set_kernel(*node, request);
}

// The driver API's structs for a memset and an allocation are laid out as the runtime's are.
void fill_node(Cursor& cursor, Request& request) {
  if (const auto* node = cursor.next<const cudaMemsetParams*>()) set_fill(*node, request);
}

void allocation_node(Cursor& cursor, Request& request) {
  if (const auto* node = cursor.next<const cudaMemAllocNodeParams*>()) {
    set_allocation(*node, request);
  }
}

void any_node([[maybe_unused]] Cursor& cursor, Request& request) {
  request.payload = Payload::unknown;
#if CUDA_VERSION >= 12020
  const auto* node = cursor.next<const cudaGraphNodeParams*>();
  if (node == nullptr) return;
  if (node->type == cudaGraphNodeTypeKernel) set_kernel(node->kernel, request);
  if (node->type == cudaGraphNodeTypeMemcpy) set_copy(node->memcpy.copyParams, request);
  if (node->type == cudaGraphNodeTypeMemset) set_fill(node->memset, request);
  if (node->type == cudaGraphNodeTypeMemAlloc) set_allocation(node->alloc, request);
  if (node->type == cudaGraphNodeTypeHost) request.payload = Payload::host_function;
  if (node->type == cudaGraphNodeTypeEmpty || node->type == cudaGraphNodeTypeMemFree) {
    request.payload = Payload::nothing;
  }
  if (node->type == cudaGraphNodeTypeMemFree) request.target.address = address_of(node->free.dptr);
  if (node->type == cudaGraphNodeTypeGraph) {
    request.payload = Payload::child_graph;
    request.child = node->graph.graph;
#if CUDA_VERSION >= 12090
    request.moves_child = node->graph.ownership == cudaGraphChildGraphOwnershipMove;
#endif
  }
  if (node->type == cudaGraphNodeTypeEventRecord) {
    request.payload = Payload::event_record;
    request.event = node->eventRecord.event;
  }
  if (node->type == cudaGraphNodeTypeWaitEvent) {
    request.payload = Payload::event_wait;
    request.event = node->eventWait.event;
  }
#endif
}

void driver_copy_2d(Cursor& cursor, Request& request) {
  if (const auto* copy = cursor.next<const CUDA_MEMCPY2D*>()) set_driver_rows(*copy, request);
}

void driver_copy_3d(Cursor& cursor, Request& request) {
  const auto* copy = cursor.next<const CUDA_MEMCPY3D*>();
  if (copy == nullptr) return;
  set_driver_rows(*copy, request);
  request.source.offset += copy->srcZ * copy->srcHeight * copy->srcPitch;
  request.target.offset += copy->dstZ * copy->dstHeight * copy->dstPitch;
  request.source.slice_rows = copy->srcHeight;
  request.target.slice_rows = copy->dstHeight;
  request.slices = copy->Depth;
}

void driver_launch_config(Cursor& cursor, Request& request) {
  if (const auto* config = cursor.next<const CUlaunchConfig*>()) {
    set_driver_shape(*config, request);
    request.stream = config->hStream;
    request.attributes = read_attributes(config->attrs, config->numAttrs);
  }
}

void driver_kernel_node(Cursor& cursor, Request& request) {
  if (const auto* node = cursor.next<const CUDA_KERNEL_NODE_PARAMS_v1*>()) {
    set_driver_shape(*node, request);
    request.launch.function = node->func;
    request.launch.arguments = node->kernelParams;
  }
}

// Only event nodes are read. Their part of the struct is laid out as the runtime's is.
void driver_any_node(Cursor& cursor, Request& request) {
  Request node;
  any_node(cursor, node);
  const bool is_event =
      node.payload == Payload::event_record || node.payload == Payload::event_wait;
  request.payload = is_event ? node.payload : Payload::unknown;
  request.event = node.event;
}

}  // namespace fields
}  // namespace overlab::record
