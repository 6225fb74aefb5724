#include "model/scheduler.h"

#include <gtest/gtest.h>

#include <vector>

namespace overlab::model {
namespace {

/// Three chunks of 2 + 5 + 2.
Nanos pipeline_span(const DeviceModel& device) {
  Scheduler scheduler(device);
  Id last = none;
  for (int chunk = 0; chunk < 3; ++chunk) {
    std::vector<Id> after;
    for (const auto& [kind, duration] : {std::pair(OperationKind::upload, 2),
                                         {OperationKind::kernel, 5},
                                         {OperationKind::download, 2}}) {
      last = scheduler.add(
          {.duration = duration, .engine = engine_of(kind, 1 << 20, false, device)}, after);
      after = {last};
    }
  }
  scheduler.run_all();
  return scheduler.end(last);
}

TEST(Scheduler, OverlapsAsFarAsTheEnginesAllow) {
  EXPECT_EQ(pipeline_span({}), 19);
  EXPECT_EQ(pipeline_span({.copy_engines = 1}), 19);
  EXPECT_EQ(pipeline_span({.copy_engines = 0}), 27);
}

TEST(Scheduler, TheTaskThatIsReadyFirstGoesFirst) {
  Scheduler scheduler;
  const Id late = scheduler.add({.duration = 10, .not_before = 5, .engine = Engine::compute}, {});
  const Id early = scheduler.add({.duration = 10, .engine = Engine::compute}, {});
  scheduler.run_all();
  EXPECT_EQ(scheduler.start(early), 0);
  EXPECT_EQ(scheduler.start(late), 10);
}

TEST(Scheduler, TwoCopiesOfOneStreamGoBeforeThoseThatWereQueuedLater) {
  Scheduler scheduler;
  const Id first = scheduler.add({.duration = 10, .engine = Engine::upload}, {});
  const Id second =
      scheduler.add({.duration = 10, .not_before = 1, .engine = Engine::upload}, {&first, 1});
  const Id other = scheduler.add({.duration = 10, .not_before = 2, .engine = Engine::upload}, {});
  scheduler.run_all();
  EXPECT_EQ(scheduler.start(second), 10);
  EXPECT_EQ(scheduler.start(other), 20);
}

TEST(Scheduler, PriorityOrdersKernelsButNotCopies) {
  for (const Engine engine : {Engine::compute, Engine::upload}) {
    Scheduler scheduler;
    scheduler.add({.duration = 10, .engine = engine}, {});
    scheduler.add({.duration = 10, .not_before = 1, .engine = engine}, {});
    const Id urgent =
        scheduler.add({.duration = 1, .not_before = 2, .engine = engine, .priority = -1}, {});
    scheduler.run_all();
    EXPECT_EQ(scheduler.start(urgent), engine == Engine::compute ? 10 : 20);
  }
}

TEST(Scheduler, NarrowKernelsShareTheirSlots) {
  Scheduler scheduler({.narrow_slots = 2});
  for (int i = 0; i < 3; ++i) scheduler.add({.duration = 10, .engine = Engine::narrow}, {});
  scheduler.run_all();
  EXPECT_EQ(scheduler.start(1), 0);
  EXPECT_EQ(scheduler.start(2), 10);
}

TEST(Scheduler, ATaskFromThePastTakesAGap) {
  Scheduler scheduler;
  scheduler.add({.duration = 10, .engine = Engine::upload}, {});
  scheduler.add({.duration = 10, .not_before = 50, .engine = Engine::upload}, {});
  scheduler.run_all();
  const Id fits = scheduler.add({.duration = 30, .engine = Engine::upload}, {});
  const Id too_long = scheduler.add({.duration = 30, .engine = Engine::upload}, {});
  scheduler.run_until_placed(too_long);
  EXPECT_EQ(scheduler.start(fits), 10);
  EXPECT_EQ(scheduler.start(too_long), 60);
}

}  // namespace
}  // namespace overlab::model
