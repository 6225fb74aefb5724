#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/device.h"

namespace overlab::model {

/// In place of the duration of a task that has an engine: it is asked for as the task starts.
inline constexpr Nanos unknown_duration = -1;

struct Task {
  Nanos duration = 0;
  Nanos not_before = 0;
  Engine engine = Engine::none;
  Id device = 0;
  int priority = 0;  ///< among kernels that are ready, the lowest starts first
};

/// Starts each task as soon as those that it follows have ended and its engine is free. Of two
/// that are ready the earlier goes first, and then the one added first. Copies in a row on one
/// stream keep the places at which they were queued, as an H100 was seen to let them.
///
/// Tasks may be added between steps. One that turns out to have been ready in the past, because
/// another thread's clock ran ahead, takes the first gap on its engine that fits it.
class Scheduler {
 public:
  /// Gives an unknown duration. It may ask about tasks that are placed, and do nothing else here.
  using Measure = std::function<Nanos(Id task, Nanos start)>;

  explicit Scheduler(const DeviceModel& device = {}, Measure measure = {});
  Scheduler(Scheduler&&) noexcept;
  Scheduler& operator=(Scheduler&&) noexcept;
  ~Scheduler();

  /// Tasks are numbered from 0 in the order added; `after` names earlier ones.
  Id add(const Task& task, std::span<const Id> after);

  /// Places every task that starts by `time`.
  void run_until(Nanos time);
  /// Goes just far enough to place this task.
  void run_until_placed(Id task);
  void run_all();

  bool placed(Id task) const;
  Nanos start(Id task) const;
  Nanos end(Id task) const;
  /// The tasks placed since this was last asked. They are kept only where there is a Measure.
  std::vector<Id> take_placed();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace overlab::model
