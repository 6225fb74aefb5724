#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "capture/record/work.h"

namespace overlab::record {

/// What a call asks for. Many functions of both APIs share each verb.
enum class Verb : std::uint8_t {
  other,
  submit,
  blocking_copy,
  event_record,
  stream_wait,
  device_record,
  device_wait,
  device_sync,
  device_reset,
  context_end,  ///< may release memory without naming it
  stream_sync,
  event_sync,
  stream_query,
  event_query,
  allocate,
  register_memory,
  release,
  allocate_async,
  release_async,
  array_create,
  array_destroy,
  stream_create,
  stream_destroy,
  stream_set_attribute,
  stream_copy_attributes,
  event_create,
  event_export,
  event_import,
  event_destroy,
  set_device,
  enable_peer,
  symbol_address,
  mapped_address,
  load_kernel,
  unseen_order,  ///< orders work by means that a Trace cannot express
  capture_begin,
  capture_end,
  capture_update,
  capture_info,
  graph_create,
  graph_clone,
  graph_destroy,
  node_add,
  node_set,
  node_enable,
  node_destroy,
  node_attributes,
  child_graph_get,
  nodes_list,
  edges_add,
  edges_remove,
  instantiate,
  executable_update,
  executable_destroy,
  graph_launch,
};

/// What a submission or a graph node does.
enum class Payload : std::uint8_t {
  nothing,
  kernel,
  copy,
  copies,
  fill,
  prefetch,
  host_function,
  child_graph,
  event_record,
  event_wait,
  allocation,
  unknown,
};

/// One end of a copy, or what a memset fills.
struct Side {
  /// What the call says of it. The allocation that holds the address has the last word.
  enum class Place : std::uint8_t { unsaid, host, device, symbol, array };

  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t pitch = 0;
  std::uint64_t slice_rows = 0;  ///< from one slice of a 3D copy to the next; 0 when they touch
  Place place = Place::unsaid;
  Id device = none;  ///< as a peer copy or a prefetch names it
};

/// A context that a call names in place of a stream.
struct Context {
  Handle handle = nullptr;
  bool green = false;
};

/// What a launch's or a stream's attributes say, as far as it bears on order.
struct Attributes {
  std::optional<int> priority;
  Handle completion_event = nullptr;  ///< is recorded once the kernel's blocks have begun
  Handle programmatic_event = nullptr;
  bool triggers_at_start = false;  ///< the programmatic event does, and not when the blocks say
};

/// The arrays of a batch of copies, beside the request's `sources`, `targets` and `sizes`.
struct Batch {
  const void* boxes = nullptr;  ///< of a 3D batch, which has none of the others
  const void* attributes = nullptr;
  const std::size_t* first_copies = nullptr;  ///< where each of the attributes starts to apply
  std::size_t attribute_count = 0;
};

/// A cudaGraphEdgeData, which toolkits before 12.3 lack.
struct EdgeData {
  std::uint8_t from_port = 0;
  std::uint8_t to_port = 0;
  std::uint8_t type = 0;
  std::array<std::uint8_t, 5> reserved{};

  /// A launch-completion edge, unless the later kernel can wait for the earlier from inside.
  bool awaits_only_start() const { return from_port == 2 && type == 0; }
};

/// A call's arguments, whichever function took them. Outputs are read once the call has succeeded.
struct Request {
  Verb verb = Verb::other;
  Payload payload = Payload::nothing;
  std::string_view name;  ///< without suffixes
  bool driver = false;
  bool per_thread = false;  ///< the null stream is the thread's own
  int version = 0;          ///< from a name that ends in _v12030
  int revision = 1;         ///< from a name that ends in _v2

  Handle stream = nullptr;
  Handle other_stream = nullptr;
  Handle event = nullptr;
  Handle other_event = nullptr;
  Handle graph = nullptr;
  Handle child = nullptr;
  bool moves_child = false;  ///< the node takes the child graph itself, and no copy
  Handle executable = nullptr;
  Handle node = nullptr;
  Handle other_node = nullptr;
  const Handle* created = nullptr;
  const Handle* nodes = nullptr;        ///< dependencies, or where edges start
  const Handle* next_nodes = nullptr;   ///< where edges end
  const EdgeData* edge_data = nullptr;  ///< for each of `nodes`
  std::size_t count = 0;                ///< of nodes, edges or copies
  const std::size_t* counted = nullptr;

  unsigned flags = 0;
  int priority = 0;
  int device = 0;
  Context context;
  Attributes attributes;
  std::uint64_t ipc_digest = 0;      ///< of the handle that an event is opened from
  const void* ipc_handle = nullptr;  ///< where an event's handle is written

  Memory memory = Memory::unknown;
  Side source;
  Side target;  ///< also the memory that a call registers, releases or asks about
  std::uint64_t size = 0;
  std::uint64_t rows = 1;
  std::uint64_t slices = 1;
  std::uint64_t element_bytes = 1;  ///< of a new CUDA array, whose `size` is in elements
  const std::size_t* chosen_pitch = nullptr;
  const Handle* sources = nullptr;
  const Handle* targets = nullptr;
  const std::size_t* sizes = nullptr;
  Batch batch;
  SourceOrder source_order = SourceOrder::unbatched;

  Launch launch;
};

/// `params` may be null, and then only the name is decoded.
Request decode(std::string_view name, const void* params);

/// Whether this function has a bearing on order or memory.
bool is_decoded(std::string_view name);

/// Makes the request for a batch that CUDA has accepted describe one of the batch's copies.
void select_copy(Request& request, std::size_t index);

/// One end of a copy: its bytes, and where the call says that they are.
struct End {
  Access access;
  Side::Place said = Side::Place::unsaid;
};

/// A copy of `amount` bytes, with its kind. The allocations decide that, except for managed memory,
/// which is where the call says, or else across the bus from the other end.
Operation copy_between(const End& source, const End& target, std::uint64_t amount);

/// "cudaErrorInvalidValue". The driver API numbers its errors alike.
std::string error_name(int error);

}  // namespace overlab::record
