#include "sim/runtime/schedule.h"

namespace overlab::sim {

Schedule::Schedule(const model::OrderGraph& graph, const model::DeviceModel& device,
                   model::Scheduler::Measure measure)
    : graph_(graph), device_(device), measure_(std::move(measure)) {
  new_scheduler();
}

void Schedule::add(const model::Task& task) {
  entries_.push_back({task});
  submit(entries_.size() - 1);
}

void Schedule::set_duration(Id node, Nanos duration) {
  stale_ = stale_ || entries_[node].task.duration != duration;
  entries_[node].task.duration = duration;
}

void Schedule::fix(Id node) {
  entries_[node].task.not_before = span(node).start;
  entries_[node].fixed = true;
}

Schedule::Span Schedule::span(Id node) {
  if (!entries_[node].fixed) refresh();
  return rough_span(node);
}

Schedule::Span Schedule::rough_span(Id node) {
  const auto& [task, fixed] = entries_[node];
  if (fixed) return {task.not_before, task.not_before + task.duration};
  scheduler_.run_until_placed(node - first_);
  return {scheduler_.start(node - first_), scheduler_.end(node - first_)};
}

bool Schedule::ends_by(Id node, Nanos time) {
  if (!entries_[node].fixed) {
    refresh();
    scheduler_.run_until(time);
    if (!scheduler_.placed(node - first_)) return false;
  }
  return rough_span(node).end <= time;
}

std::vector<Id> Schedule::take_ended(Nanos time) {
  for (const Id task : scheduler_.take_placed())
    started_.emplace(scheduler_.end(task), first_ + task);
  std::vector<Id> ended;
  for (; !started_.empty() && started_.top().first <= time; started_.pop()) {
    ended.push_back(started_.top().second);
  }
  return ended;
}

void Schedule::new_scheduler() {
  started_ = {};
  scheduler_ = model::Scheduler(device_, [this](Id task, Nanos start) {
    return entries_[first_ + task].task.duration = measure_(first_ + task, start);
  });
}

void Schedule::restart() {
  new_scheduler();
  first_ = entries_.size();
  stale_ = false;
}

void Schedule::submit(Id node) {
  // The host's part in the order is in `not_before`: each thread's clock already holds it.
  after_.clear();
  if (graph_.nodes[node].on_device()) {
    for (const model::Edge& edge : graph_.edges_into(node)) {
      if (edge.from >= first_) after_.push_back(edge.from - first_);
    }
  }
  scheduler_.add(entries_[node].task, after_);
}

void Schedule::refresh() {
  if (!stale_) return;
  stale_ = false;
  new_scheduler();
  for (Id node = first_; node < entries_.size(); ++node) submit(node);
}

}  // namespace overlab::sim
