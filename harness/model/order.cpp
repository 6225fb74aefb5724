// CUDA's ordering rules, each stated once.
//
// Every call adds an issue node to its thread. What it queues becomes nodes on a stream, and if
// it waits, a resume node follows what it waited for. An edge is guaranteed when CUDA's
// documentation promises it, and otherwise only observed.
#include "model/order.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/tables.h"
#include "model/calls.h"
#include "model/host_waits.h"

namespace overlab::model {
namespace {

/// Up to here the driver stages a pageable upload without waiting for the stream.
constexpr std::uint64_t staged_upload_bytes = 2 << 20;

struct StreamState {
  Id tail = none;
  Id barrier_seen = none;  ///< the null stream's node that it last waited for
  Id fence_seen = none;
  /// When the tail is a record or a wait behind a barrier: all that it follows but that barrier.
  std::vector<Id> own_work;
  /// The ends of kernels that the stream's next kernel can wait for from inside.
  std::vector<Id> dependencies;
  bool ahead_of_barrier = false;
  bool ahead_of_join = false;
};

/// One process's use of one device.
struct Context {
  Id barrier = none;                 ///< the null stream's last node
  std::vector<Id> ahead_of_barrier;  ///< blocking streams that have had work since
  Id join = none;                    ///< stands for all that came before the last device-wide wait
  std::vector<Id> ahead_of_join;
  Id fence = none;  ///< what all later work follows: a blocking peer copy, or a wait for an event
};

struct ThreadState {
  Id last = none;
  std::vector<Id> unanswered;  ///< sites whose query found work running, since the last submission
};

bool is_blocking(StreamKind kind) {
  return kind == StreamKind::blocking || kind == StreamKind::per_thread;
}

bool touches_managed(const Operation& operation) {
  return std::ranges::find(operation.accesses, Memory::managed, &Access::memory) !=
         operation.accesses.end();
}

}  // namespace

class OrderBuilder::Rules {
 public:
  explicit Rules(const Trace& trace) : trace_(trace) {}

  Added add(Id id) {
    id_ = id;
    const Call& call = trace_.calls[id];
    streams_.resize(trace_.streams.size());
    ThreadState& thread = threads_[call.thread];

    follow(thread.last, Cause::program);
    follow(return_of(followed_call(trace_, id)), Cause::program);
    issue_ = thread.last = make(NodeKind::issue);
    if (call.outcome == Outcome::not_ready && !is_polling(thread, call)) {
      thread.unanswered.push_back(call.site);
    }
    if (call.outcome == Outcome::ok && !call.captured) apply(call, thread);
    if (call.then_awaited != none) await_signal(call);
    if (!awaited_.empty()) {
      follow(issue_, Cause::program);
      graph.edges.insert(graph.edges.end(), awaited_.begin(), awaited_.end());
      awaited_.clear();
      thread.last = make(NodeKind::resume);
    }
    return {issue_, static_cast<Id>(graph.nodes.size())};
  }

  std::vector<Id> tails(Id stream) const {
    std::vector<Id> nodes;
    if (stream == none) return nodes;
    if (stream < streams_.size() && streams_[stream].tail != none) {
      nodes.push_back(streams_[stream].tail);
    }
    // The null stream is idle only when the blocking streams are.
    const Stream& info = trace_.streams[stream];
    const auto context = contexts_.find({info.process, info.device});
    if (info.kind == StreamKind::legacy && context != contexts_.end()) {
      for (const Id other : context->second.ahead_of_barrier) nodes.push_back(streams_[other].tail);
    }
    return nodes;
  }

  Id record_of(Id event) const {
    const auto found = records_.find(event);
    return found == records_.end() ? none : found->second;
  }

  OrderGraph graph;

 private:
  void apply(const Call& call, ThreadState& thread) {
    const Cause asking = is_polling(thread, call) ? Cause::wait : Cause::query;
    switch (call.kind) {
      case CallKind::submit:
      case CallKind::blocking_copy:
      case CallKind::graph_launch:
        queue_operations(call);
        thread.unanswered.clear();
        break;
      case CallKind::host_work:
        for (Id i = 0; i < call.operation_count; ++i) {
          follow(issue_, Cause::submit);
          await(make(NodeKind::operation, call.first_operation + i), Cause::host_work);
        }
        break;
      case CallKind::event_record:
        note_record(call.event, mark(call.stream, none));
        break;
      case CallKind::dependency_record:
        dependencies_[call.event] = mark(call.stream, none);
        break;
      case CallKind::device_record:
        follow_device(call.process, call.device, none, Cause::join);
        note_record(call.event, enqueue(none));
        break;
      case CallKind::stream_wait:
        wait_in_stream(call);
        break;
      case CallKind::device_wait:
        wait_on_device(call);
        break;
      case CallKind::device_sync:
        await(join_device(call), Cause::wait);
        break;
      case CallKind::stream_sync:
      case CallKind::stream_query:
        await_stream(call.stream, call.kind == CallKind::stream_sync ? Cause::wait : asking);
        break;
      case CallKind::event_sync:
      case CallKind::event_query:
        await(record_of(call.event), call.kind == CallKind::event_sync ? Cause::wait : asking);
        break;
      case CallKind::release:
        // Freeing null does nothing, and freeing pool memory is documented not to wait.
        if ((call.size > 0 || !trace_.has_addresses) && pool_memory_.erase(call.address) == 0) {
          await(join_device(call), Cause::implicit_wait, false);
        }
        break;
      case CallKind::allocate:
        pool_memory_.erase(call.address);
        break;
      case CallKind::allocate_async:
        if (trace_.has_addresses) pool_memory_.insert(call.address);
        enqueue(call.stream);
        break;
      case CallKind::release_async:
        pool_memory_.erase(call.address);
        enqueue(call.stream);
        break;
      default:
        break;
    }
  }

  /// No promise of CUDA's is behind a wait by the program's own means. But where the host was seen
  /// to read the flag until it changed, it does know.
  void await_signal(const Call& call) {
    const bool seen =
        call.operation_count > 0 && is_host_access(trace_.operations[call.first_operation]);
    await(node_of(call.then_awaited), Cause::wait, seen);
  }

  void note_record(Id event, Id node) {
    if (event == none) return;
    records_[event] = node;
    dependencies_.erase(event);
  }

  /// The wait binds to the record that is the latest now. If there is none it does nothing, and is
  /// no barrier even on the null stream.
  void wait_in_stream(const Call& call) {
    const Id record = record_of(call.event);
    if (record == none && call.event != none) return;
    mark(call.stream, record);
    const auto dependency = dependencies_.find(call.event);
    if (dependency != dependencies_.end() && call.stream != none) {
      streams_[call.stream].dependencies.push_back(dependency->second);
    }
  }

  void wait_on_device(const Call& call) {
    const Id record = record_of(call.event);
    if (record == none) return;
    Context& context = contexts_[{call.process, call.device}];
    follow(record, Cause::event);
    follow_fence(context.fence);
    context.fence = enqueue(none);
  }

  void queue_operations(const Call& call) {
    if (forks(trace_, call)) return fork(call);
    for (Id i = 0; i < call.operation_count; ++i) submit(call, call.first_operation + i);
  }

  void submit(const Call& call, Id id) {
    const Operation& operation = trace_.operations[id];
    const Id stream = operation.stream != none ? operation.stream : call.stream;

    // A blocking upload of pageable memory drains its stream first, but may return as soon as the
    // bytes are staged.
    if (call.kind == CallKind::blocking_copy && operation.kind == OperationKind::upload &&
        operation.host_memory == Memory::pageable) {
      await(enqueue(stream), Cause::implicit_wait);
    }
    if (call.lazy_load) follow(join_device(call), Cause::lazy_load, false);
    // A lab's kernels never wait from inside.
    if (operation.kind == OperationKind::kernel && !operation.is_declared() && stream != none) {
      for (const Id end : std::exchange(streams_[stream].dependencies, {}))
        follow(end, Cause::event);
    }
    const std::set<Id> fenced = fenced_devices(call, operation);
    for (const Id device : fenced) follow_device(call.process, device, stream, Cause::barrier);
    const Id node = enqueue(stream, id);
    for (const Id device : fenced) contexts_[{call.process, device}].fence = node;
    hold_the_host(call, operation, node);
  }

  /// cudaMemcpyPeer is serialised with all earlier and later work, on any kind of stream, of the
  /// current device, its source's and its target's. A trace that lacks those two fences them all.
  std::set<Id> fenced_devices(const Call& call, const Operation& copy) const {
    if (call.kind != CallKind::blocking_copy || !is_named(trace_, call, "Peer")) return {};
    if (copy.source_device != none && copy.target_device != none) {
      // Within one device it was measured to be a plain copy.
      if (copy.source_device == copy.target_device) return {};
      return {call.device, copy.source_device, copy.target_device};
    }
    std::set<Id> devices;
    for (const Stream& stream : trace_.streams) devices.insert(stream.device);
    return devices;
  }

  /// The cases in which a call returns only when the operation that it queued has ended.
  void hold_the_host(const Call& call, const Operation& operation, Id node) {
    const bool blocking = call.kind == CallKind::blocking_copy;
    const bool pageable = operation.host_memory == Memory::pageable;
    const bool upload = operation.kind == OperationKind::upload;
    if (operation.source_order == SourceOrder::during_call) {
      if (!(upload && pageable)) await(node, Cause::implicit_wait, false);
    } else if (operation.source_order != SourceOrder::unbatched) {
      const bool in_order = operation.source_order == SourceOrder::stream;
      if (in_order && upload && pageable) await(node, Cause::pageable_wait, false);
    } else if (operation.kind == OperationKind::host_copy) {
      await(node, Cause::implicit_wait);
    } else if (operation.kind == OperationKind::memset) {
      const bool async = is_named(trace_, call, "Async");
      if (!async && operation.host_memory == Memory::pinned) await(node, Cause::implicit_wait);
      if (!async && touches_managed(operation)) await(node, Cause::implicit_wait, false);
    } else if (operation.kind == OperationKind::device_copy) {
      if (blocking && touches_managed(operation)) await(node, Cause::implicit_wait, false);
    } else if (is_transfer(operation.kind) && blocking) {
      await(node, Cause::implicit_wait, !(upload && pageable));
    } else if (is_transfer(operation.kind) && pageable) {
      if (!upload || operation.amount > staged_upload_bytes) {
        await(node, Cause::pageable_wait, false);
      }
    }
  }

  /// A graph or a batch is one step of its stream. A graph also follows its own previous launch.
  void fork(const Call& call) {
    Id stream = call.stream;
    if (stream == none && call.operation_count > 0) {
      stream = trace_.operations[call.first_operation].stream;
    }
    if (const auto last = launches_.find(call.event); last != launches_.end()) {
      follow(last->second, Cause::stream);
    }
    const Id begin = enqueue(stream);
    std::vector<bool> followed(call.operation_count);
    for (Id i = 0; i < call.operation_count; ++i) {
      const Operation& operation = trace_.operations[call.first_operation + i];
      if (operation.after.empty()) follow(begin, Cause::join);
      for (const Id earlier : operation.after) {
        follow(begin + 1 + (earlier - call.first_operation), Cause::graph);
        followed[earlier - call.first_operation] = true;
      }
      const Id node = make(NodeKind::operation, call.first_operation + i);
      if (call.kind != CallKind::graph_launch) hold_the_host(call, operation, node);
    }
    follow(begin, Cause::join);
    for (Id i = 0; i < call.operation_count; ++i) {
      if (!followed[i]) follow(begin + 1 + i, Cause::join);
    }
    const Id end = make(NodeKind::marker);
    if (stream != none) advance(stream, end);
    if (call.event != none) launches_[call.event] = end;
  }

  /// Adds an operation, or a marker, to the end of a stream.
  Id enqueue(Id stream, Id operation = none) {
    follow(issue_, Cause::submit);
    if (stream != none) follow_stream(stream);
    const Id node = make(operation == none ? NodeKind::marker : NodeKind::operation, operation);
    if (stream != none) advance(stream, node);
    return node;
  }

  /// Adds a record, or a wait for `record`, to the end of a stream.
  Id mark(Id stream, Id record) {
    follow(record, Cause::event);
    if (stream == none) return enqueue(stream);
    StreamState& state = streams_[stream];
    std::vector<Id> own_work = std::move(state.own_work);
    const Id tail = state.tail;
    const Id barrier_seen = state.barrier_seen;
    const Id node = enqueue(stream);
    if (own_work.empty() && state.barrier_seen != barrier_seen) own_work.push_back(tail);
    if (!own_work.empty() && record != none) own_work.push_back(record);
    state.own_work = std::move(own_work);
    return node;
  }

  /// An event recorded on a blocking stream covers the null stream's earlier work. A wait for the
  /// stream itself was measured not to, until the stream has had an operation of its own.
  void await_stream(Id stream, Cause cause) {
    if (stream == none) return;
    const std::vector<Id>& own_work = streams_[stream].own_work;
    for (const Id node : own_work) await(node, cause);
    for (const Id tail : tails(stream)) await(tail, cause, own_work.empty());
  }

  void follow_stream(Id stream) {
    const Stream& info = trace_.streams[stream];
    StreamState& state = streams_[stream];
    Context& context = contexts_[{info.process, info.device}];
    follow(state.tail, Cause::stream);
    if (std::exchange(state.fence_seen, context.fence) != context.fence &&
        state.tail != context.fence) {
      follow_fence(context.fence);
    }
    if (info.kind == StreamKind::legacy) {
      for (const Id other : std::exchange(context.ahead_of_barrier, {})) {
        follow(streams_[other].tail, Cause::barrier);
        streams_[other].ahead_of_barrier = false;
      }
    } else if (is_blocking(info.kind) && state.barrier_seen != context.barrier) {
      follow_barrier(context.barrier);
      state.barrier_seen = context.barrier;
    }
  }

  /// Follows all work on a device, but for that of one stream.
  void follow_device(Id process, Id device, Id except, Cause cause) {
    follow(contexts_[{process, device}].fence, cause);
    for (Id stream = 0; stream < streams_.size(); ++stream) {
      const Stream& info = trace_.streams[stream];
      if (stream != except && info.process == process && info.device == device) {
        follow(streams_[stream].tail, cause);
      }
    }
  }

  /// A peer copy is to blame for what it holds back. A wait is already, through its event's edge.
  void follow_fence(Id fence) {
    if (fence == none) return;
    if (graph.nodes[fence].kind == NodeKind::operation) return follow_barrier(fence);
    follow(fence, Cause::join);
  }

  void advance(Id stream, Id node) {
    const Stream& info = trace_.streams[stream];
    StreamState& state = streams_[stream];
    Context& context = contexts_[{info.process, info.device}];
    state.tail = node;
    state.own_work.clear();
    if (info.kind == StreamKind::legacy) context.barrier = node;
    if (is_blocking(info.kind) && !std::exchange(state.ahead_of_barrier, true)) {
      context.ahead_of_barrier.push_back(stream);
    }
    if (!std::exchange(state.ahead_of_join, true)) context.ahead_of_join.push_back(stream);
  }

  /// A marker that follows all work on the call's device. Each builds on the last, so that many
  /// waits over many streams do not multiply.
  Id join_device(const Call& call) {
    Context& context = contexts_[{call.process, call.device}];
    if (context.ahead_of_join.empty()) return context.join;
    follow(context.join, Cause::join);
    for (const Id stream : std::exchange(context.ahead_of_join, {})) {
      follow(streams_[stream].tail, Cause::join);
      streams_[stream].ahead_of_join = false;
    }
    return context.join = make(NodeKind::marker);
  }

  /// The node at which an earlier call has returned.
  Id return_of(Id call) const {
    if (call == none) return none;
    const auto first = std::ranges::lower_bound(graph.nodes, call, {}, &Node::call);
    const auto end = std::ranges::upper_bound(graph.nodes, call, {}, &Node::call);
    if (first == end) return none;
    return (end[-1].kind == NodeKind::resume ? end - 1 : first) - graph.nodes.begin();
  }

  Id node_of(Id operation) const {
    for (Id node = graph.nodes.size(); node-- > 0;) {
      if (graph.nodes[node].operation == operation) return node;
    }
    return none;
  }

  static bool is_polling(const ThreadState& thread, const Call& call) {
    return std::ranges::find(thread.unanswered, call.site) != thread.unanswered.end();
  }

  /// An edge into the next node that is made.
  void follow(Id from, Cause cause, bool guaranteed = true) {
    if (from == none) return;
    make_room(graph.edges);
    graph.edges.push_back({from, id_, cause, guaranteed});
  }

  /// Both sides of a barrier belong to the call that made it.
  void follow_barrier(Id node) {
    graph.edges.push_back({node, graph.nodes[node].call, Cause::barrier});
  }

  /// An edge into this call's return.
  void await(Id from, Cause cause, bool guaranteed = true) {
    if (from != none) awaited_.push_back({from, id_, cause, guaranteed});
  }

  Id make(NodeKind kind, Id operation = none) {
    const Id first =
        graph.nodes.empty() ? 0 : graph.nodes.back().first_edge + graph.nodes.back().edge_count;
    make_room(graph.nodes);
    graph.nodes.push_back(
        {kind, id_, operation, first, static_cast<Id>(graph.edges.size()) - first});
    return graph.nodes.size() - 1;
  }

  const Trace& trace_;
  std::vector<StreamState> streams_;
  std::map<std::pair<Id, Id>, Context> contexts_;
  std::unordered_map<Id, ThreadState> threads_;
  std::unordered_map<Id, Id> records_;       ///< event -> marker
  std::unordered_map<Id, Id> launches_;      ///< executable graph -> the end of its last launch
  std::unordered_map<Id, Id> dependencies_;  ///< event -> the end of the kernel that recorded it
  std::unordered_set<std::uint64_t> pool_memory_;

  Id id_ = none;
  Id issue_ = none;
  std::vector<Edge> awaited_;
};

OrderBuilder::OrderBuilder(const Trace& trace) : rules_(std::make_unique<Rules>(trace)) {}
OrderBuilder::OrderBuilder(OrderBuilder&&) noexcept = default;
OrderBuilder& OrderBuilder::operator=(OrderBuilder&&) noexcept = default;
OrderBuilder::~OrderBuilder() = default;

Added OrderBuilder::add(Id call) { return rules_->add(call); }
std::vector<Id> OrderBuilder::stream_tails(Id stream) const { return rules_->tails(stream); }
Id OrderBuilder::latest_record(Id event) const { return rules_->record_of(event); }
const OrderGraph& OrderBuilder::graph() const { return rules_->graph; }
OrderGraph OrderBuilder::take() && { return std::move(rules_->graph); }

bool forks(const Trace& trace, const Call& call) {
  return call.kind == CallKind::graph_launch ||
         (call.operation_count > 1 && is_named(trace, call, "Batch"));
}

OrderGraph build_order(const Trace& trace, Id first_call, Id end_call) {
  OrderBuilder builder(trace);
  for (Id call = first_call; call < end_call; ++call) builder.add(call);
  return std::move(builder).take();
}

}  // namespace overlab::model
