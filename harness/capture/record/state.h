#pragma once

#include <set>
#include <unordered_map>

#include "capture/record/captures.h"
#include "capture/record/graphs.h"
#include "capture/record/handles.h"
#include "capture/record/host_watch.h"
#include "capture/record/memory_map.h"
#include "capture/record/recorder.h"
#include "capture/record/residency.h"
#include "capture/record/rows.h"
#include "capture/record/sites.h"
#include "capture/record/sources.h"
#include "capture/record/watches.h"

// How a call is recorded. `enter` decodes its arguments, looks up its handles and holds its place
// in the trace. `exit` applies it to the tables if it succeeded, and writes its row. The lock is
// not held in between, nor while a hook runs: either may block on the device, or call CUDA.
namespace overlab::record {

/// One run of a stream's host function.
struct HostRun {
  Work work;
  Nanos start = 0;
  Nanos end = 0;
};

/// What the driver let slip while a call ran.
struct Seen {
  NewNode node;
  /// All the nodes of a graph that the call cloned, or took out of a child graph node.
  std::vector<Handle> nodes;
  /// Its handle for the call's kernel. The runtime may name one kernel in two ways.
  Handle kernel = nullptr;
  /// A kernel node's own copy of the arguments that were set. The call may have been given the
  /// node's earlier copy, and have freed that.
  void** arguments = nullptr;
  /// The caller goes on with the call after `exit`, and says when it has `returned`.
  bool goes_on = false;
};

/// A call between its entry and its exit.
struct Pending {
  Request request;
  Call call;
  Id row = none;
  bool hidden = false;
  bool paused_watches = false;
  bool stale_event = false;                  ///< it counts as failed until CUDA accepts it
  std::optional<MemoryMap::Entry> released;  ///< looked up before another thread can reuse it
  Id graph_number = none;
  /// Those of a new node, read before the call: it may write the node's handle over one.
  std::vector<Handle> dependencies;

  // Known at exit.
  std::optional<Work> described;
  std::uint64_t variable_size = 0;
  bool loads_lazily = false;
  std::optional<Id> context_device;
  Attachment attachment;
  Seen seen;
  std::vector<Operation> operations;
  std::shared_ptr<const FlatGraph> launched;
};

struct Thread {
  std::uint64_t serial = 0;
  pthread_t handle{};
  Id number = none;  ///< given with its first row
  Id device = 0;
  std::vector<Pending> pending;   ///< more than one when a hook calls CUDA
  bool waits_after_exit = false;  ///< in a simulated call, until `returned`
  Polling polling;
  Sites sites;
  HostRun* host_run = nullptr;
};

struct Recorder::State {
  /// What a call left in the trace.
  struct Result {
    Id call = none;
    std::shared_ptr<const FlatGraph> launched;
  };

  explicit State(Options given);

  // These take the lock themselves.
  void enter(std::string_view name, const void* params, std::string_view symbol);
  Result exit(int result, Attachment attachment, const Seen& seen);
  /// Adds a row that says where a fatal signal struck, and the address of a bad access.
  void crashed(std::span<const std::uintptr_t> stack, std::uint64_t address);
  /// `operation` is `none` if the function runs before its call has returned.
  HostRun run_host_function(Id operation, const std::function<void()>& body);
  void apply_host_run(Id operation, HostRun run);

  // It must not be held for this, since the hooks call CUDA.
  void ask_hooks(Pending& pending) const;

  // These need it held.
  Thread& thread();
  Call new_call(std::string_view name, Id site);
  void look_at_watches();
  void host_function_began(Id operation);
  void warn_watches(Pending& pending);
  void look_up(Pending& pending);
  void apply(Pending& pending);
  void apply_to_streams(Pending& pending);
  void apply_to_events(Pending& pending);
  void apply_to_memory(Pending& pending);
  void apply_to_graphs(Pending& pending);
  void add_node(Pending& pending);
  void change_node(const Pending& pending);
  /// What the call's kernel gets, from its launch or from its stream.
  int priority_for(const Pending& pending) const;
  /// Whether the call's kernel was not loaded before.
  bool load_kernel(const Pending& pending);
  void submit(Pending& pending);
  void launch_graph(Pending& pending);
  Operation operation_of(const Pending& pending);
  NodeContent content_of(const Pending& pending);
  /// Adds a node at the call's stream's place in a capture; false when there is none.
  bool capture(Pending& pending, NodeContent content);
  void describe(Operation& operation, Work work);
  void queue(Pending& pending, Operation operation);
  Id write(Pending& pending);
  /// A launch that records or awaits events gets a row for each, before or after its own.
  void write_events_before(Pending& launch);
  void write_events_after(Pending& launch);
  void write_event(Pending& launch, std::string_view name, CallKind kind, Handle event, Nanos time);
  void capture_launch(Pending& pending, NodeContent content);

  Options options;
  mutable std::recursive_mutex mutex;
  Trace trace;
  Rows rows{trace, options};
  Handles handles{trace.streams};
  MemoryMap memory;
  Graphs graphs;
  Captures captures;
  Watches watches{memory};
  std::optional<Sources> sources;  ///< kept for a whole program, whose phases have to be found
  std::optional<HostWatch> host_watch;
  std::optional<Residency> residency;  ///< kept for a whole program on the simulator
  std::unordered_map<std::uint64_t, Thread> threads;
  Id numbered_threads = 0;
  std::unordered_map<Id, Attachment> attachments;
  std::set<std::pair<Id, const void*>> loaded_kernels;
};

}  // namespace overlab::record
