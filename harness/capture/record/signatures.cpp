#include <type_traits>

#include "capture/record/fields.h"

namespace overlab::record {
// The fields have short names, which the rest of the library should not see.
namespace layouts {
namespace {

using namespace fields;
using Place = Side::Place;

template <auto member>
void into(Cursor& cursor, Request& request) {
  request.*member = cursor.next<std::remove_reference_t<decltype(request.*member)>>();
}

template <auto part, auto member>
void into(Cursor& cursor, Request& request) {
  request.*part.*member = cursor.next<std::remove_reference_t<decltype(request.*part.*member)>>();
}

template <auto member, auto value>
void say(Cursor& /*cursor*/, Request& request) {
  request.*member = value;
}

template <Side Request::*side, Place place>
void placed(Cursor& cursor, Request& request) {
  (request.*side).address = cursor.next<std::uint64_t>();
  (request.*side).place = place;
}

template <std::uint64_t bytes>
void elements(Cursor& cursor, Request& request) {
  request.size = cursor.next<std::size_t>() * bytes;
}

void small(Cursor& cursor, Request& /*request*/) { cursor.next<int>(); }
void large(Cursor& cursor, Request& /*request*/) { cursor.next<std::size_t>(); }

/// An argument that CUDA 12.3 added.
void edge_data(Cursor& cursor, Request& request) {
  if (request.version >= 12030 || request.revision > 1) into<&Request::edge_data>(cursor, request);
}

/// An argument that CUDA 13 took away.
void failed_index(Cursor& cursor, Request& request) {
  if (request.driver ? request.revision == 1 : request.version < 13000) large(cursor, request);
}

/// An argument that CUDA 11.3 added.
void captured_graph(Cursor& cursor, Request& request) {
  if (request.version >= 11030 || request.revision > 1) into<&Request::created>(cursor, request);
}

/// Before CUDA 12, cudaGraphInstantiate took other arguments here.
void later_flags(Cursor& cursor, Request& request) {
  if (request.version >= 12000) into<&Request::flags>(cursor, request);
}

/// Where a prefetch goes. CUDA 12.2 added a form with a cudaMemLocation and flags, and CUDA 13 has
/// only that.
void destination(Cursor& cursor, Request& request) {
  constexpr int location_is_device = 1;
  request.payload = Payload::prefetch;
  bool to_device = true;
  const bool has_location = request.revision > 1 || request.version >= 12020;
  if (has_location) to_device = cursor.next<int>() == location_is_device;
  const int device = cursor.next<int>();
  if (has_location) small(cursor, request);
  if (to_device && device >= 0) request.target.device = static_cast<Id>(device);
}

void chosen_pitch_3d(Cursor& /*cursor*/, Request& request) {
  // A cudaPitchedPtr holds the pointer, then the pitch.
  if (request.created == nullptr) return;
  request.chosen_pitch = reinterpret_cast<const std::size_t*>(request.created + 1);
}

using R = Request;
constexpr Field stream = into<&R::stream>, event = into<&R::event>, graph = into<&R::graph>,
                child = into<&R::child>, executable = into<&R::executable>, node = into<&R::node>,
                created = into<&R::created>, nodes = into<&R::nodes>, count = into<&R::count>,
                flags = into<&R::flags>, size = into<&R::size>, rows = into<&R::rows>;
constexpr Field to = into<&R::target, &Side::address>, from = into<&R::source, &Side::address>,
                to_pitch = into<&R::target, &Side::pitch>,
                from_pitch = into<&R::source, &Side::pitch>,
                to_offset = into<&R::target, &Side::offset>,
                from_offset = into<&R::source, &Side::offset>;
constexpr Field to_device = placed<&R::target, Place::device>,
                from_device = placed<&R::source, Place::device>,
                to_host = placed<&R::target, Place::host>,
                from_host = placed<&R::source, Place::host>,
                to_symbol = placed<&R::target, Place::symbol>,
                from_symbol = placed<&R::source, Place::symbol>,
                to_array = placed<&R::target, Place::array>,
                from_array = placed<&R::source, Place::array>;
constexpr Field function = into<&R::launch, &Launch::function>,
                arguments = into<&R::launch, &Launch::arguments>,
                grid = into<&R::launch, &Launch::grid>, block = into<&R::launch, &Launch::block>;
constexpr Field copy = say<&R::payload, Payload::copy>, fill = say<&R::payload, Payload::fill>,
                kernel = say<&R::payload, Payload::kernel>,
                host = say<&R::payload, Payload::host_function>,
                subgraph = say<&R::payload, Payload::child_graph>,
                records = say<&R::payload, Payload::event_record>,
                waits = say<&R::payload, Payload::event_wait>;
constexpr Field device = say<&R::memory, Memory::device>, pinned = say<&R::memory, Memory::pinned>;

constexpr Field copies = say<&R::payload, Payload::copies>,
                context = into<&R::context, &Context::handle>;

void green_context(Cursor& cursor, Request& request) {
  request.context = {.handle = cursor.next<Handle>(), .green = true};
}

template <Field... parts>
void all(Cursor& cursor, Request& request) {
  (parts(cursor, request), ...);
}

// The three forms of a flat copy, and the three ways to name a node, recur in every combination.
constexpr Field flat = all<copy, to, from, size, direction>,
                flat_to_symbol = all<copy, to_symbol, from, size, to_offset, direction>,
                flat_from_symbol = all<copy, to, from_symbol, size, from_offset, direction>;
constexpr Field new_node = all<created, graph, nodes, count>, running_node = all<executable, node>;

using enum Verb;

// A function ending in Async is decoded as the one without, and a stream after its last field.
// clang-format off
constexpr Signature table[] = {
    // Copies and memsets.
    {"cudaMemcpy", blocking_copy, {flat}},
    {"cudaMemcpyToSymbol", blocking_copy, {flat_to_symbol}},
    {"cudaMemcpyFromSymbol", blocking_copy, {flat_from_symbol}},
    {"cudaMemcpy2D", blocking_copy, {copy, to, to_pitch, from, from_pitch, size, rows, direction}},
    {"cudaMemcpy3D", blocking_copy, {copy_3d}},
    {"cudaMemcpy3DPeer", blocking_copy, {copy_3d_peer}},
    {"cudaMemcpyPeer", blocking_copy,
     {copy, to_device, into<&R::target, &Side::device>, from_device,
      into<&R::source, &Side::device>, size}},
    {"cudaMemcpyToArray", blocking_copy, {copy, to_array, large, large, from, size, direction}},
    {"cudaMemcpyFromArray", blocking_copy, {copy, to, from_array, large, large, size, direction}},
    {"cudaMemcpy2DToArray", blocking_copy,
     {copy, to_array, large, large, from, from_pitch, size, rows, direction}},
    {"cudaMemcpy2DFromArray", blocking_copy,
     {copy, to, to_pitch, from_array, large, large, size, rows, direction}},
    {"cudaMemcpyBatchAsync cuMemcpyBatchAsync", submit,
     {copies, into<&R::targets>, into<&R::sources>, into<&R::sizes>, count,
      into<&R::batch, &Batch::attributes>, into<&R::batch, &Batch::first_copies>,
      into<&R::batch, &Batch::attribute_count>, failed_index, stream}},
    {"cudaMemcpy3DBatchAsync cuMemcpy3DBatchAsync", submit,
     {copies, count, into<&R::batch, &Batch::boxes>, failed_index, large, stream}},
    {"cuMemcpy", blocking_copy, {copy, to, from, size}},
    {"cuMemcpyHtoD", blocking_copy, {copy, to_device, from_host, size}},
    {"cuMemcpyDtoH", blocking_copy, {copy, to_host, from_device, size}},
    {"cuMemcpyDtoD", blocking_copy, {copy, to_device, from_device, size}},
    {"cuMemcpyPeer", blocking_copy, {copy, to_device, large, from_device, large, size}},
    {"cuMemcpy2D cuMemcpy2DUnaligned", blocking_copy, {driver_copy_2d}},
    {"cuMemcpy3D cuMemcpy3DPeer", blocking_copy, {driver_copy_3d}},
    {"cudaMemset cuMemsetD8", submit, {fill, to, small, size}},
    {"cuMemsetD16", submit, {fill, to, small, elements<2>}},
    {"cuMemsetD32", submit, {fill, to, small, elements<4>}},
    {"cudaMemset2D cuMemsetD2D8", submit, {fill, to, to_pitch, small, size, rows}},
    {"cuMemsetD2D16", submit, {fill, to, to_pitch, small, elements<2>, rows}},
    {"cuMemsetD2D32", submit, {fill, to, to_pitch, small, elements<4>, rows}},
    {"cudaMemset3D", submit, {fill, pitched_target, small, extent}},
    {"cudaMemPrefetchAsync cuMemPrefetchAsync", submit, {to, size, destination, stream}},

    // Kernels and host functions.
    {"cudaLaunchKernel cudaLaunchCooperativeKernel", submit,
     {kernel, function, grid, block, arguments, large, stream}},
    {"cudaLaunchKernelExC", submit, {launch_config, function, arguments}},
    {"cuLaunchKernel cuLaunchCooperativeKernel", submit,
     {kernel, function, grid, block, small, stream, arguments}},
    {"cuLaunchKernelEx", submit, {driver_launch_config, function, arguments}},
    {"cudaLaunchHostFunc cudaStreamAddCallback cuLaunchHostFunc cuStreamAddCallback", submit,
     {host, stream}},
    {"cudaFuncSetAttribute cudaFuncSetCacheConfig cudaFuncSetSharedMemConfig", load_kernel,
     {function}},
    {"cudaFuncGetAttributes cudaOccupancyMaxActiveBlocksPerMultiprocessor "
     "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", load_kernel, {large, function}},
    {"cuKernelGetFunction cuOccupancyMaxActiveBlocksPerMultiprocessor "
     "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", load_kernel, {large, function}},
    {"cuKernelGetAttribute", load_kernel, {large, small, function}},
    {"cuKernelSetAttribute", load_kernel, {small, small, function}},
    {"cuKernelSetCacheConfig", load_kernel, {function}},

    // Order.
    {"cudaEventRecord cuEventRecord", event_record, {event, stream}},
    {"cudaEventRecordWithFlags cuEventRecordWithFlags", event_record, {event, stream, flags}},
    {"cudaStreamWaitEvent cuStreamWaitEvent", stream_wait, {stream, event, flags}},
    {"cuCtxRecordEvent", device_record, {context, event}},
    {"cuCtxWaitEvent", device_wait, {context, event}},
    {"cuGreenCtxRecordEvent", device_record, {green_context, event}},
    {"cuGreenCtxWaitEvent", device_wait, {green_context, event}},
    {"cudaExecutionCtxRecordEvent", device_record, {large, event}},
    {"cudaExecutionCtxWaitEvent", device_wait, {large, event}},
    {"cudaDeviceSynchronize cudaThreadSynchronize cuCtxSynchronize", device_sync},
    {"cudaDeviceReset cudaThreadExit", device_reset},
    {"cuCtxDestroy cuDevicePrimaryCtxRelease cuDevicePrimaryCtxReset", context_end},
    {"cudaStreamSynchronize cuStreamSynchronize", stream_sync, {stream}},
    {"cudaEventSynchronize cuEventSynchronize", event_sync, {event}},
    {"cudaStreamQuery cuStreamQuery", stream_query, {stream}},
    {"cudaEventQuery cuEventQuery", event_query, {event}},
    {"cudaEventElapsedTime cuEventElapsedTime", event_query, {large, into<&R::other_event>, event}},
    {"cuStreamWaitValue32 cuStreamWaitValue64 cuStreamBatchMemOp cudaWaitExternalSemaphoresAsync "
     "cuWaitExternalSemaphoresAsync", unseen_order},

    // Memory.
    {"cudaMalloc cuMemAlloc", allocate, {device, created, size}},
    {"cudaMallocPitch cuMemAllocPitch", allocate,
     {device, created, into<&R::chosen_pitch>, size, rows}},
    {"cudaMalloc3D", allocate, {device, created, chosen_pitch_3d, extent}},
    {"cudaMallocManaged cuMemAllocManaged", allocate,
     {say<&R::memory, Memory::managed>, created, size, flags}},
    {"cudaMallocHost cuMemAllocHost", allocate, {pinned, created, size}},
    {"cudaHostAlloc cuMemHostAlloc", allocate, {pinned, created, size, flags}},
    {"cudaHostRegister cuMemHostRegister", register_memory, {pinned, to, size, flags}},
    {"cuMemMap", register_memory, {device, to, size}},
    {"cudaFree cudaFreeHost cudaHostUnregister cuMemFree cuMemFreeHost cuMemHostUnregister",
     release, {to}},
    {"cudaMallocAsync cuMemAllocAsync", allocate_async, {device, created, size, stream}},
    {"cudaMallocFromPoolAsync cuMemAllocFromPoolAsync", allocate_async,
     {device, created, size, large, stream}},
    {"cudaFreeAsync cuMemFreeAsync", release_async, {to, stream}},
    {"cudaMallocArray", array_create, {created, channel_format, size, rows}},
    {"cudaMalloc3DArray", array_create, {created, channel_format, extent}},
    {"cudaFreeArray", array_destroy, {to}},
    {"cudaGetSymbolAddress", symbol_address, {created, to}},
    {"cudaHostGetDevicePointer cuMemHostGetDevicePointer", mapped_address, {created, to}},

    // Streams, events and devices.
    {"cudaStreamCreate", stream_create, {created}},
    {"cudaStreamCreateWithFlags cuStreamCreate", stream_create, {created, flags}},
    {"cudaStreamCreateWithPriority cuStreamCreateWithPriority", stream_create,
     {created, flags, into<&R::priority>}},
    {"cuGreenCtxStreamCreate", stream_create, {created, large, flags, into<&R::priority>}},
    {"cudaStreamDestroy cuStreamDestroy", stream_destroy, {stream}},
    {"cudaStreamSetAttribute cuStreamSetAttribute", stream_set_attribute,
     {stream, attribute}},
    {"cudaStreamCopyAttributes cuStreamCopyAttributes", stream_copy_attributes,
     {stream, into<&R::other_stream>}},
    {"cudaEventCreate", event_create, {created}},
    {"cudaEventCreateWithFlags cuEventCreate", event_create, {created, flags}},
    {"cudaIpcGetEventHandle cuIpcGetEventHandle", event_export, {into<&R::ipc_handle>, event}},
    {"cudaIpcOpenEventHandle cuIpcOpenEventHandle", event_import, {created, ipc_handle}},
    {"cudaEventCreateFromEGLSync cuEventCreateFromEGLSync", event_import, {created}},
    {"cudaEventDestroy cuEventDestroy", event_destroy, {event}},
    {"cudaSetDevice", set_device, {into<&R::device>}},
    {"cudaDeviceEnablePeerAccess", enable_peer, {into<&R::device>}},

    // Captures and graphs.
    {"cudaStreamBeginCapture cuStreamBeginCapture", capture_begin, {stream}},
    {"cudaStreamBeginCaptureToGraph cuStreamBeginCaptureToGraph", capture_begin,
     {stream, graph, nodes, large, count}},
    {"cudaStreamEndCapture cuStreamEndCapture", capture_end, {stream, created}},
    {"cudaStreamUpdateCaptureDependencies cuStreamUpdateCaptureDependencies", capture_update,
     {stream, nodes, edge_data, count, flags}},
    {"cudaStreamGetCaptureInfo cuStreamGetCaptureInfo", capture_info,
     {stream, large, large, captured_graph}},
    {"cudaGraphCreate cuGraphCreate", graph_create, {created}},
    {"cudaGraphClone cuGraphClone", graph_clone, {created, graph}},
    {"cudaGraphDestroy cuGraphDestroy", graph_destroy, {graph}},
    {"cudaGraphAddDependencies cuGraphAddDependencies", edges_add,
     {graph, nodes, into<&R::next_nodes>, edge_data, count}},
    {"cudaGraphRemoveDependencies cuGraphRemoveDependencies", edges_remove,
     {graph, nodes, into<&R::next_nodes>, edge_data, count}},
    {"cudaGraphGetNodes cuGraphGetNodes", nodes_list, {graph, nodes, into<&R::counted>}},
    {"cudaGraphChildGraphNodeGetGraph cuGraphChildGraphNodeGetGraph", child_graph_get,
     {node, created}},
    {"cudaGraphDestroyNode cuGraphDestroyNode", node_destroy, {node}},
    {"cudaGraphNodeSetEnabled cuGraphNodeSetEnabled", node_enable, {running_node, flags}},
    {"cudaGraphInstantiate cuGraphInstantiate", instantiate, {created, graph, later_flags}},
    {"cudaGraphInstantiateWithFlags cuGraphInstantiateWithFlags", instantiate,
     {created, graph, flags}},
    {"cudaGraphInstantiateWithParams cuGraphInstantiateWithParams", instantiate,
     {created, graph, instantiate_options}},
    {"cudaGraphExecUpdate cuGraphExecUpdate", executable_update, {executable, graph}},
    {"cudaGraphExecDestroy cuGraphExecDestroy", executable_destroy, {executable}},
    {"cudaGraphLaunch cuGraphLaunch", graph_launch, {executable, stream}},

    // Graph nodes.
    {"cudaGraphAddNode", node_add, {created, graph, nodes, edge_data, count, any_node}},
    {"cuGraphAddNode", node_add, {created, graph, nodes, edge_data, count, driver_any_node}},
    {"cudaGraphAddKernelNode", node_add, {new_node, kernel_node}},
    {"cuGraphAddKernelNode", node_add, {new_node, driver_kernel_node}},
    {"cudaGraphAddMemcpyNode", node_add, {new_node, copy_3d}},
    {"cuGraphAddMemcpyNode", node_add, {new_node, driver_copy_3d}},
    {"cudaGraphAddMemcpyNode1D", node_add, {new_node, flat}},
    {"cudaGraphAddMemcpyNodeToSymbol", node_add, {new_node, flat_to_symbol}},
    {"cudaGraphAddMemcpyNodeFromSymbol", node_add, {new_node, flat_from_symbol}},
    {"cudaGraphAddMemsetNode cuGraphAddMemsetNode", node_add, {new_node, fill_node}},
    {"cudaGraphAddHostNode cuGraphAddHostNode", node_add, {new_node, host}},
    {"cudaGraphAddChildGraphNode cuGraphAddChildGraphNode", node_add, {new_node, subgraph, child}},
    {"cudaGraphAddEventRecordNode cuGraphAddEventRecordNode", node_add, {new_node, records, event}},
    {"cudaGraphAddEventWaitNode cuGraphAddEventWaitNode", node_add, {new_node, waits, event}},
    {"cudaGraphAddMemAllocNode cuGraphAddMemAllocNode", node_add, {new_node, allocation_node}},
    {"cudaGraphAddMemFreeNode cuGraphAddMemFreeNode", node_add, {new_node, to}},
    {"cudaGraphAddEmptyNode cuGraphAddEmptyNode", node_add, {new_node}},
    {"cudaGraphNodeSetParams", node_set, {node, any_node}},
    {"cudaGraphKernelNodeSetParams", node_set, {node, kernel_node}},
    {"cuGraphKernelNodeSetParams", node_set, {node, driver_kernel_node}},
    {"cudaGraphKernelNodeSetAttribute cuGraphKernelNodeSetAttribute", node_attributes,
     {node, attribute}},
    {"cudaGraphKernelNodeCopyAttributes cuGraphKernelNodeCopyAttributes", node_attributes,
     {node, into<&R::other_node>}},
    {"cudaGraphMemcpyNodeSetParams", node_set, {node, copy_3d}},
    {"cuGraphMemcpyNodeSetParams", node_set, {node, driver_copy_3d}},
    {"cudaGraphMemcpyNodeSetParams1D", node_set, {node, flat}},
    {"cudaGraphMemcpyNodeSetParamsToSymbol", node_set, {node, flat_to_symbol}},
    {"cudaGraphMemcpyNodeSetParamsFromSymbol", node_set, {node, flat_from_symbol}},
    {"cudaGraphMemsetNodeSetParams cuGraphMemsetNodeSetParams", node_set, {node, fill_node}},
    {"cudaGraphHostNodeSetParams cuGraphHostNodeSetParams", node_set, {node, host}},
    {"cudaGraphEventRecordNodeSetEvent cuGraphEventRecordNodeSetEvent", node_set,
     {node, records, event}},
    {"cudaGraphEventWaitNodeSetEvent cuGraphEventWaitNodeSetEvent", node_set,
     {node, waits, event}},
    {"cudaGraphExecNodeSetParams", node_set, {running_node, any_node}},
    {"cudaGraphExecKernelNodeSetParams", node_set, {running_node, kernel_node}},
    {"cuGraphExecKernelNodeSetParams", node_set, {running_node, driver_kernel_node}},
    {"cudaGraphExecMemcpyNodeSetParams", node_set, {running_node, copy_3d}},
    {"cuGraphExecMemcpyNodeSetParams", node_set, {running_node, driver_copy_3d}},
    {"cudaGraphExecMemcpyNodeSetParams1D", node_set, {running_node, flat}},
    {"cudaGraphExecMemcpyNodeSetParamsToSymbol", node_set, {running_node, flat_to_symbol}},
    {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", node_set, {running_node, flat_from_symbol}},
    {"cudaGraphExecMemsetNodeSetParams cuGraphExecMemsetNodeSetParams", node_set,
     {running_node, fill_node}},
    {"cudaGraphExecHostNodeSetParams cuGraphExecHostNodeSetParams", node_set, {running_node, host}},
    {"cudaGraphExecChildGraphNodeSetParams", node_set, {running_node, subgraph, child}},
    {"cudaGraphExecEventRecordNodeSetEvent cuGraphExecEventRecordNodeSetEvent", node_set,
     {running_node, records, event}},
    {"cudaGraphExecEventWaitNodeSetEvent cuGraphExecEventWaitNodeSetEvent", node_set,
     {running_node, waits, event}},
};
// clang-format on

}  // namespace
}  // namespace layouts

std::span<const Signature> signatures() { return layouts::table; }

}  // namespace overlab::record
