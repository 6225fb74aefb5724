// A discrete-event simulation. A task's end is known once it is placed, so the tasks that follow
// it learn their ready times then. One that needs no engine is placed at once; the others arrive
// at their engine's queue when they are ready, and the engine wakes when it is free.
#include "model/scheduler.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

namespace overlab::model {
namespace {

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

constexpr Nanos unplaced = std::numeric_limits<Nanos>::min();

struct Entry {
  Nanos duration = 0;
  Nanos ready = 0;
  Nanos queued = 0;  ///< its place in its engine's queue
  Nanos start = unplaced;
  Id unit = none;
  int priority = 0;
  Id unplaced_before = 0;
  Id first_follower = none;
  bool is_copy = false;

  /// A copy behind another on its engine does not lose its place by waiting for that one.
  void follow(const Entry& earlier) {
    const Nanos end = earlier.start + earlier.duration;
    ready = std::max(ready, end);
    queued = std::max(queued, is_copy && earlier.unit == unit ? earlier.queued : end);
  }
};

struct Follower {
  Id task;
  Id next;
};

/// One engine of one device.
struct Unit {
  MinHeap<Nanos> free_at;                       ///< one for each slot
  MinHeap<std::tuple<int, Nanos, Id>> waiting;  ///< priority, queued, task
  std::vector<std::pair<Nanos, Nanos>> busy;    ///< in order; kept when there is one slot
  bool waking = false;
};

/// At equal times arrivals come first, so that an engine chooses among all that are ready.
enum class Event : std::uint8_t { arrival, wake };

}  // namespace

class Scheduler::State {
 public:
  State(const DeviceModel& device, Measure measure)
      : device_(device), measure_(std::move(measure)) {}

  Id add(const Task& task, std::span<const Id> after) {
    const Id id = tasks.size();
    Entry entry{.duration = task.duration,
                .ready = task.not_before,
                .queued = task.not_before,
                .unit = unit_of(task),
                .priority = task.engine == Engine::compute || task.engine == Engine::narrow
                                ? task.priority
                                : 0,
                .is_copy = task.engine == Engine::upload || task.engine == Engine::download};
    for (const Id earlier : after) {
      Entry& other = tasks[earlier];
      if (other.start != unplaced) {
        entry.follow(other);
      } else {
        followers_.push_back({id, other.first_follower});
        other.first_follower = followers_.size() - 1;
        ++entry.unplaced_before;
      }
    }
    tasks.push_back(entry);
    if (entry.unplaced_before == 0) released_.push_back(id);
    settle();
    return id;
  }

  /// Handles the next event, if there is one by `limit`.
  bool step(Nanos limit = std::numeric_limits<Nanos>::max()) {
    if (events_.empty() || std::get<Nanos>(events_.top()) > limit) return false;
    const auto [time, event, id] = events_.top();
    events_.pop();
    if (event == Event::wake) {
      wake(id);
    } else if (time >= now_ || !fill_gap(id)) {
      units_[tasks[id].unit].waiting.emplace(tasks[id].priority, tasks[id].queued, id);
      plan_wake(tasks[id].unit);
    }
    now_ = std::max(now_, time);
    settle();
    return true;
  }

  std::vector<Entry> tasks;
  std::vector<Id> newly_placed;

 private:
  Nanos duration_of(Id id, Nanos start) {
    if (tasks[id].duration == unknown_duration) tasks[id].duration = measure_(id, start);
    return tasks[id].duration;
  }

  Id unit_of(const Task& task) {
    if (task.engine == Engine::none || task.duration == 0) return none;
    const bool shared = task.engine == Engine::host || task.engine == Engine::host_functions;
    const auto [found, added] =
        unit_ids_.try_emplace({shared ? 0 : task.device, task.engine}, units_.size());
    if (added) {
      const int slots = task.engine == Engine::narrow ? std::max(device_.narrow_slots, 1) : 1;
      Unit& unit = units_.emplace_back();
      for (int slot = 0; slot < slots; ++slot) unit.free_at.push(unplaced);
    }
    return found->second;
  }

  void plan_wake(Id id) {
    Unit& unit = units_[id];
    if (unit.waking || unit.waiting.empty()) return;
    unit.waking = true;
    const Nanos ready = tasks[std::get<Id>(unit.waiting.top())].ready;
    events_.emplace(std::max(unit.free_at.top(), ready), Event::wake, id);
  }

  void wake(Id id) {
    Unit& unit = units_[id];
    const Id task = std::get<Id>(unit.waiting.top());
    unit.waiting.pop();
    const Nanos start = std::max(tasks[task].ready, unit.free_at.top());
    const Nanos end = start + duration_of(task, start);
    unit.free_at.pop();
    unit.free_at.push(end);
    if (unit.free_at.size() == 1) unit.busy.emplace_back(start, end);
    unit.waking = false;
    plan_wake(id);
    place(task, start);
  }

  bool fill_gap(Id id) {
    auto& busy = units_[tasks[id].unit].busy;
    Nanos start = tasks[id].ready;
    auto next = std::ranges::upper_bound(busy, start, {}, &std::pair<Nanos, Nanos>::second);
    for (; next != busy.end(); start = (next++)->second) {
      if (start >= next->first || start + duration_of(id, start) > next->first) continue;
      busy.emplace(next, start, start + tasks[id].duration);
      place(id, start);
      return true;
    }
    return false;
  }

  void place(Id id, Nanos start) {
    tasks[id].start = start;
    if (measure_) newly_placed.push_back(id);
    for (Id link = tasks[id].first_follower; link != none; link = followers_[link].next) {
      Entry& follower = tasks[followers_[link].task];
      follower.follow(tasks[id]);
      if (--follower.unplaced_before == 0) released_.push_back(followers_[link].task);
    }
  }

  /// Deals with the tasks whose ready times have become known.
  void settle() {
    while (!released_.empty()) {
      const Id id = released_.back();
      released_.pop_back();
      if (tasks[id].unit == none) {
        place(id, tasks[id].ready);
      } else {
        events_.emplace(tasks[id].ready, Event::arrival, id);
      }
    }
  }

  DeviceModel device_;
  Measure measure_;
  std::vector<Follower> followers_;
  std::vector<Unit> units_;
  std::map<std::pair<Id, Engine>, Id> unit_ids_;
  MinHeap<std::tuple<Nanos, Event, Id>> events_;
  std::vector<Id> released_;
  Nanos now_ = unplaced;
};

Scheduler::Scheduler(const DeviceModel& device, Measure measure)
    : state_(std::make_unique<State>(device, std::move(measure))) {}
Scheduler::Scheduler(Scheduler&&) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&&) noexcept = default;
Scheduler::~Scheduler() = default;

Id Scheduler::add(const Task& task, std::span<const Id> after) { return state_->add(task, after); }

void Scheduler::run_until(Nanos time) {
  while (state_->step(time)) {
  }
}

void Scheduler::run_until_placed(Id task) {
  while (!placed(task) && state_->step()) {
  }
}

void Scheduler::run_all() { run_until(std::numeric_limits<Nanos>::max()); }

bool Scheduler::placed(Id task) const { return state_->tasks[task].start != unplaced; }
Nanos Scheduler::start(Id task) const { return state_->tasks[task].start; }
Nanos Scheduler::end(Id task) const { return start(task) + state_->tasks[task].duration; }
std::vector<Id> Scheduler::take_placed() { return std::exchange(state_->newly_placed, {}); }

}  // namespace overlab::model
