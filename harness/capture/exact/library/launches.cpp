#include "capture/exact/library/launches.h"

#include <bit>

#include "capture/callbacks/driver.h"
#include "capture/exact/library/graph_nodes.h"
#include "capture/exact/library/own_calls.h"

namespace overlab::exact {
namespace {

using record::Handle;

/// CUDA numbers a graph's grids with gaps, and no two may fall on one tag.
constexpr std::size_t tags_per_node = 8;

struct Started {
  CUgraphNode node = nullptr;
  Tag tag = 0;
  bool measurable = false;
};

/// The kernels of the thread's outermost call.
struct Submission {
  Handle stream = nullptr;
  Handle executable = nullptr;
  std::shared_ptr<Collector> collector;
  Tags tags;
  std::vector<Started> kernels;
};

/// Never destroyed, since CUDA is also called after a thread's locals are.
Submission& submission() {
  thread_local auto* const current = new Submission;
  return *current;
}

/// The operation that each tag stands for, or `none` where that is in doubt.
std::vector<Id> operations_of(const Submission& submitted, const Call& call,
                              const record::FlatGraph* graph) {
  std::unordered_map<std::uint64_t, Id> by_node;
  if (graph == nullptr) by_node[0] = call.first_operation;
  for (Id index = 0; graph != nullptr && index < graph->tags.size(); ++index) {
    by_node[graph->tags[index]] = call.first_operation + index;
  }
  std::vector<Id> operations(submitted.tags.count, none);
  std::vector<bool> taken(submitted.tags.count);
  for (const auto& [node, tag, measurable] : submitted.kernels) {
    const Tag index = tag - submitted.tags.first;
    const auto found = by_node.find(record::address_of(node));
    operations[index] =
        measurable && !taken[index] && found != by_node.end() ? found->second : none;
    taken[index] = true;
  }
  return operations;
}

}  // namespace

Launches::Launches(record::Recorder& recorder, Modules& modules, Footprints& footprints,
                   std::filesystem::path collecting_kernel)
    : recorder_(recorder),
      modules_(modules),
      footprints_(footprints),
      collecting_kernel_(std::move(collecting_kernel)) {}

void Launches::add_context(CUcontext context) {
  const std::lock_guard lock(mutex_);
  unprepared_.insert(context);
}

void Launches::remove_context(CUcontext context) {
  const std::lock_guard lock(mutex_);
  unprepared_.erase(context);
  collectors_.erase(context);
}

void Launches::prepare(Handle context) {
  const auto is_unprepared = [&] {
    const std::lock_guard lock(mutex_);
    return unprepared_.contains(context);
  };
  if (!is_unprepared()) return;
  const std::lock_guard alone(preparing_);
  if (!is_unprepared()) return;
  std::shared_ptr<Collector> collector = Collector::make(collecting_kernel_);
  if (collector) footprints_.add_ring(collector->ring());
  const std::lock_guard lock(mutex_);
  collectors_[context] = std::move(collector);
  unprepared_.erase(context);
}

void Launches::add_graph(const record::Request& instantiation) {
  const auto copy = [&] {
    const auto trace = recorder_.lock();
    return recorder_.state().graphs.find(*instantiation.created);
  }();
  const OwnCalls own;
  if (!copy) return;
  tag_kernel_nodes(instantiation.graph, *copy);
  // This has its nodes announced while the original is sure to be there.
  CUstream stream = nullptr;
  if (!record::driver::call("cuStreamCreate", &stream, unsigned{CU_STREAM_NON_BLOCKING})) return;
  record::driver::call("cuGraphUpload", *instantiation.created, stream);
  record::driver::call("cuStreamDestroy_v2", stream);
}

void Launches::forget_graph(CUgraphExec graph) {
  const std::lock_guard lock(mutex_);
  graphs_.erase(graph);
}

Tags Launches::take_tags(Tag count) {
  const std::uint64_t first = (next_tag_ + count - 1) / count * count;
  if (first + count > tag_count) return {};
  next_tag_ = first + count;
  return {static_cast<Tag>(first), count};
}

std::shared_ptr<Collector> Launches::collector_of(CUcontext context) {
  const std::lock_guard lock(mutex_);
  const auto found = collectors_.find(context);
  return found == collectors_.end() ? nullptr : found->second;
}

void Launches::begin_call(const record::ApiCall& call) {
  Submission& current = submission();
  current = {};
  if (!call.function.launches && !call.function.name.ends_with("GraphLaunch")) return;
  const record::Request request = record::decode(call.function.full_name, call.params);
  current.stream = record::Handles::spelt_out(request.stream, request.per_thread);
  current.executable = request.executable;
  if (current.executable != nullptr) {
    begin_graph(current.executable);
  } else {
    const std::lock_guard lock(mutex_);
    current.tags = take_tags(1);
  }
}

void Launches::begin_graph(Handle executable) {
  Submission& current = submission();
  const auto flat = [&] {
    const auto trace = recorder_.lock();
    return recorder_.state().graphs.flat(executable);
  }();
  // The kernels inside a conditional node are not announced, and would mark others' tags.
  if (!flat || flat->has_unknown_nodes) return;
  std::unique_lock lock(mutex_);
  Graph& graph = graphs_[executable];
  const std::size_t needed = std::bit_ceil(tags_per_node * flat->operations.size());
  if (graph.tags.count < needed) graph.tags = take_tags(static_cast<Tag>(needed));
  current.tags = graph.tags;
  // CUDA runs a graph's launches one after another, but would not wait for our kernel between them.
  const CUevent earlier = graph.last_stream != current.stream ? graph.collected : nullptr;
  lock.unlock();
  const OwnCalls own;
  if (earlier != nullptr) record::driver::call("cuStreamWaitEvent", current.stream, earlier, 0U);
}

void Launches::start_node(const Sanitizer_GraphNodeLaunchData& node) {
  std::unique_lock lock(mutex_);
  const CUgraphNode first =
      graphs_[node.graphExec].nodes.emplace(node.launchData.gridId, node.node).first->second;
  lock.unlock();
  start(node.launchData, first);
}

void Launches::start(const Sanitizer_LaunchData& launch, CUgraphNode node) {
  Submission& current = submission();
  const std::string_view name = launch.functionName != nullptr ? launch.functionName : "";
  const void* state = nullptr;
  const auto collector = current.tags.count > 0 ? collector_of(launch.context) : nullptr;
  if (!current.collector) current.collector = collector;
  if (collector && collector == current.collector) {
    const bool measurable = modules_.can_measure(launch.module, name);
    current.kernels.push_back({node, current.tags.of_grid(launch.gridId), measurable});
    if (measurable || node != nullptr) state = collector->state_of(current.tags);
  }
  const OwnCalls own;
  sanitizerSetLaunchCallbackData(launch.hLaunch, launch.function, launch.hStream, state);
}

void Launches::end_call(const record::Recorder::State::Result& made) {
  const Submission current = std::exchange(submission(), {});
  if (!current.collector || made.call == none) return;
  const Call call = recorder_.lock()->calls[made.call];
  if (call.operation_count == 0) return;

  const unsigned collection =
      footprints_.expect(current.tags.first, operations_of(current, call, made.launched.get()));
  if (!current.collector->collect(current.stream, current.tags, collection)) {
    footprints_.cancel(collection);
  }
  if (current.executable != nullptr) note_collected(current.executable, current.stream);
}

void Launches::note_collected(Handle executable, Handle stream) {
  std::unique_lock lock(mutex_);
  CUevent event = graphs_[executable].collected;
  lock.unlock();
  const OwnCalls own;
  if (event == nullptr) {
    record::driver::call("cuEventCreate", &event, unsigned{CU_EVENT_DISABLE_TIMING});
  }
  record::driver::call("cuEventRecord", event, stream);
  lock.lock();
  graphs_[executable].collected = event;
  graphs_[executable].last_stream = stream;
}

void Launches::wait_for_devices() {
  std::unique_lock lock(mutex_);
  const auto collectors = collectors_;
  lock.unlock();
  const OwnCalls own;
  for (const auto& [context, collector] : collectors) {
    if (record::driver::call("cuCtxSetCurrent", context)) record::driver::wait_for_device();
  }
}

}  // namespace overlab::exact
