#include "sim/runtime/executor.h"

#include <algorithm>
#include <cstdlib>

#include "capture/record/recorder.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

/// After this many queries in a row each one takes longer, so that a long wait ends in few more.
constexpr std::uint64_t exact_queries = 4096;

/// What a query that finds work running takes on a GPU under CUPTI, roughly.
constexpr Nanos unanswered_query = 2 * microsecond;

bool is_wait(CallKind kind) {
  return kind == CallKind::device_sync || kind == CallKind::stream_sync ||
         kind == CallKind::event_sync;
}

}  // namespace

Executor::Executor(record::Recorder& recorder, Engine& engine, const model::DeviceModel& device,
                   std::mutex& mutex)
    : recorder_(recorder), engine_(engine), device_(device), mutex_(mutex), progress_([this] {
        run_progress();
      }) {}

Executor::~Executor() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_one();
  progress_.join();
}

Id Executor::add_stream(const Stream& stream) {
  trace_.streams.push_back(stream);
  return trace_.streams.size() - 1;
}

model::Added Executor::perform(std::string_view name, Call call, std::vector<Step> steps,
                               Lock& lock) {
  HostThread& thread = this_thread();
  thread.clock += model::nominal_cost(call);
  thread.unanswered = 0;
  if (call.kind == CallKind::event_record) backdated_.erase(call.event);

  call.name = std::ranges::find(trace_.names, name) - trace_.names.begin();
  if (call.name == trace_.names.size()) trace_.names.emplace_back(name);
  call.thread = thread.number;
  call.first_operation = trace_.operations.size();
  call.operation_count = steps.size();
  for (const Step& step : steps) {
    Operation& operation = trace_.operations.emplace_back(step.work->operation);
    operation.stream = call.stream;
    operation.device = trace_.streams[call.stream].device;
    for (const Id earlier : step.after) operation.after.push_back(call.first_operation + earlier);
  }
  trace_.calls.push_back(call);

  if (idle()) work_arrived_.notify_one();
  const model::Added added = order_.add(trace_.calls.size() - 1);
  std::vector<Id> awaited;
  for (Id id = added.first; id < added.end; ++id) {
    const model::Node& node = order_.graph().nodes[id];
    if (node.kind == model::NodeKind::operation) {
      Step& step = pending_[id] = std::move(steps[node.operation - call.first_operation]);
      if (step.recorded != none) to_report_[id] = step.recorded;
      if (step.work->operation.kind == OperationKind::host_function) host_functions_.insert(id);
      if (const Launch* launch = step.work->own_launch()) engine_.budget.enqueue(*launch);
    } else if (node.kind == model::NodeKind::marker) {
      pending_.try_emplace(id);
    } else if (node.kind == model::NodeKind::resume) {
      for (const model::Edge& edge : order_.graph().edges_into(id)) awaited.push_back(edge.from);
    }
    schedule_.add(task_of(id, thread.clock));
    if (!node.on_device()) unfixed_.push_back(id);
  }

  if (awaited.empty()) {
    if (is_wait(call.kind)) engine_.flush_output();
    return added;
  }
  const Nanos since = thread.clock;
  await_turn(awaited, lock);
  thread.awaited = awaited;
  finish(awaited, Patience::endless, lock);
  thread.awaited.clear();
  for (const Id node : awaited) thread.clock = std::max(thread.clock, schedule_.span(node).end);
  note_device_wait(since);
  engine_.flush_output();
  return added;
}

model::Task Executor::task_of(Id node, Nanos now) const {
  const Id id = order_.graph().nodes[node].operation;
  if (id == none) return {.not_before = now};
  const Operation& operation = trace_.operations[id];
  const Step& step = pending_.at(node);
  model::Task task{
      .duration = model::nominal_duration(operation, device_),
      .not_before = now,
      .engine = model::engine_of(operation.kind, operation.amount, operation.narrow, device_),
      .device = operation.device,
      .priority = step.priority.value_or(trace_.streams[operation.stream].priority)};
  // The harness's delays end at a common deadline, however many streams are held.
  if (step.recorded == none && operation.narrow) task.engine = model::Engine::none;
  if (step.work->own_launch() != nullptr) task.duration = model::unknown_duration;
  if (const auto* function = std::get_if<HostFunction>(&step.work->effect)) {
    const auto last = last_durations_.find(function->identity());
    if (last != last_durations_.end()) task.duration = last->second;
  }
  return task;
}

bool Executor::query_stream(Id stream, Lock& lock) {
  return query(order_.stream_tails(stream), lock);
}

bool Executor::query_events(std::initializer_list<Id> events, Lock& lock) {
  std::vector<Id> records;
  for (const Id event : events) {
    if (const Id record = order_.latest_record(event); record != none) records.push_back(record);
  }
  return query(records, lock);
}

Nanos Executor::time_of(Id event) {
  const auto backdated = backdated_.find(event);
  if (backdated == backdated_.end()) return schedule_.span(order_.latest_record(event)).end;
  Nanos time = 0;
  for (const Id node : backdated->second) time = std::max(time, schedule_.span(node).end);
  return time;
}

void Executor::backdate(Id event, const model::Added& launch, const std::vector<Id>& steps) {
  // A launch adds its issue node, the marker at which the graph begins, and then its operations.
  const Id begin = launch.first + 1;
  std::vector<Id>& nodes = backdated_[event] = {begin};
  for (const Id step : steps) nodes.push_back(begin + 1 + step);
}

bool Executor::query(const std::vector<Id>& nodes, Lock& lock) {
  HostThread& thread = this_thread();
  if (thread.unanswered == 0) thread.polling_since = thread.clock;
  thread.clock += model::nominal_cost({.kind = CallKind::stream_query});
  if (thread.unanswered > exact_queries) thread.clock += (thread.clock - thread.polling_since) / 64;
  // A look goes through every pending host function, so with many it is not taken at each query.
  if (thread.unanswered % (1 + host_functions_.size() / 16) == 0)
    run_due(Due::host_functions, lock);

  // Asked twice, because host functions among the work may have lasted longer than was guessed.
  const auto ended = [&] {
    return std::ranges::all_of(nodes, [&](Id id) { return schedule_.ends_by(id, thread.clock); });
  };
  if (ended()) {
    await_turn(nodes, lock);
    if (finish(nodes, Patience::brief, lock) && ended()) {
      note_device_wait(thread.polling_since);
      thread.unanswered = 0;
      return true;
    }
  }
  ++thread.unanswered;
  thread.clock += unanswered_query;
  return false;
}

std::vector<Id> Executor::pending_nodes() const {
  std::vector<Id> nodes;
  for (const auto& [node, step] : pending_) nodes.push_back(node);
  return nodes;
}

std::vector<Id> Executor::pending_host_functions() const {
  return {host_functions_.begin(), host_functions_.end()};
}

void Executor::run_due(Due due, Lock& lock) {
  const Nanos time = now();
  std::vector<Id> nodes = due == Due::everything ? pending_nodes() : pending_host_functions();
  std::erase_if(nodes, [&](Id node) { return !schedule_.ends_by(node, time); });
  if (due == Due::everything) note_slept_past(nodes);
  if (!nodes.empty()) finish(nodes, Patience::brief, lock);
}

void Executor::drain(Lock& lock) {
  // Other threads may submit more while a host function runs.
  do {
    finish(pending_nodes(), Patience::endless, lock);
  } while (!idle());

  align_clocks(latest_end_);
  schedule_.restart();
}

void Executor::close(Lock& lock) {
  run_due(Due::host_functions, lock);
  closing_ = true;
  drain(lock);
  closing_ = false;
}

/// In the order of their predicted starts, so that a race goes the way that the timeline shows.
std::vector<Id> Executor::pending_before(std::vector<Id> nodes) {
  std::vector<std::pair<Nanos, Id>> found;
  std::unordered_set<Id> seen;
  while (!nodes.empty()) {
    const Id node = nodes.back();
    nodes.pop_back();
    if (!pending_.contains(node) || !seen.insert(node).second) continue;
    found.emplace_back(0, node);
    for (const model::Edge& edge : order_.graph().edges_into(node)) nodes.push_back(edge.from);
  }
  for (auto& [start, node] : found) start = schedule_.span(node).start;
  std::ranges::sort(found);
  for (const auto& [start, node] : found) nodes.push_back(node);
  return nodes;
}

bool Executor::finish(const std::vector<Id>& nodes, Patience patience, Lock& lock) {
  const std::vector<Id> due = pending_before(nodes);
  bool finished = true;
  for (std::span rest(due); finished && !rest.empty(); rest = rest.subspan(1)) {
    if (host_functions_.contains(rest.front()) &&
        std::this_thread::get_id() != progress_.get_id()) {
      finished = await_host_function(rest, patience, lock);
    } else {
      carry_out(rest.front(), lock);
    }
  }
  fix_times();
  recorder_.resume_watching();
  return finished;
}

void Executor::fix_times() {
  while (!unfixed_.empty()) {
    for (const Id node : std::exchange(unfixed_, {})) {
      schedule_.fix(node);
      const Schedule::Span span = schedule_.span(node);
      latest_end_ = std::max(latest_end_, span.end);
      const auto row = to_report_.extract(node);
      if (!row) continue;
      recorder_.amend(row.mapped(), [&](Operation& operation) {
        operation.timed = true;
        operation.start = span.start;
        operation.end = span.end;
      });
    }
  }
}

void Executor::correct_duration(Id node, Schedule::Span planned, Nanos duration) {
  // A change costs a new schedule, so a guess that was near stands.
  const Nanos guess = planned.end - planned.start;
  if (std::abs(duration - guess) > guess / 20) schedule_.set_duration(node, duration);
}

void Executor::carry_out(Id node, Lock& lock) {
  if (!host_functions_.contains(node)) return take_effect(node);
  engine_.flush_output();
  run_host_function(node, lock);
}

void Executor::take_effect(Id node) {
  const auto found = pending_.find(node);
  if (found == pending_.end()) return;  // another thread got there first
  const Step& step = found->second;
  if (step.work && step.work->own_launch() != nullptr) {
    const Schedule::Span planned = schedule_.rough_span(node);  // which may run it
    if (pending_.contains(node))
      correct_duration(node, planned, run_own_kernel(node, planned.start));
    return;
  }
  if (step.faults) sticky_error = cudaErrorIllegalAddress;
  if (step.work && sticky_error == cudaSuccess) {
    engine_.move_bytes(*step.work, step.recorded,
                       model::nominal_duration(step.work->operation, device_));
    if (const auto* launch = std::get_if<Launch>(&step.work->effect)) launch->run();
  }
  retire(node);
}

void Executor::retire(Id node) {
  pending_.erase(node);
  if (host_functions_.erase(node) > 0) behind_host_functions_.clear();
  unfixed_.push_back(node);
}

}  // namespace overlab::sim
