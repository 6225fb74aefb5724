#include "run/check/time_limit.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

#include "run/check/pipeline.h"

namespace overlab::test {
namespace {

using namespace std::chrono_literals;

check::TimeLimit after_looks(std::initializer_list<double> shares) {
  check::TimeLimit limit(20s);
  for (const double share : shares) limit.add_look(share);
  return limit;
}

TEST(TimeLimit, IsTheWallClockOnAnIdleMachine) {
  EXPECT_EQ(after_looks({}).next_look(), 10s);
  EXPECT_EQ(after_looks({1}).next_look(), 20s);
  EXPECT_FALSE(after_looks({1, 1}).passed(19s));
  EXPECT_TRUE(after_looks({1, 1}).passed(20s));
}

TEST(TimeLimit, StretchesWithTheCrowdUpToAPoint) {
  EXPECT_EQ(after_looks({0.25, 0.25}).next_look(), 80s);
  EXPECT_FALSE(after_looks({0.25, 0.25}).overloaded());
  EXPECT_EQ(after_looks({0.01, 0.01}).next_look(), 160s);
  EXPECT_TRUE(after_looks({0.01, 0.01}).overloaded());
  EXPECT_FALSE(after_looks({0.01, 1}).passed(21s));
}

/// Checks a solution on one core, beside this many busy threads.
Result check_in_a_crowd(const Pipeline& solution, int crowd, std::chrono::milliseconds timeout) {
  check::Options options = on_simulator();
  options.timeout = timeout;
  check_text(solution.text(), options);  // compiles it in peace
  Result result;
  std::jthread([&] {
    cpu_set_t one{};
    CPU_SET(::sched_getcpu(), &one);
    ::sched_setaffinity(0, sizeof one, &one);
    std::vector<std::jthread> others(crowd);
    for (std::jthread& other : others) {
      other = std::jthread([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
        }
      });
    }
    result = check_text(solution.text(), options).result;
  }).join();
  return result;
}

TEST(TimeLimit, AnOverloadedMachineLeavesARightAnswerUnjudged) {
  const Pipeline slow{.top = "#include <ctime>",
                      .end_of_setup = "while (std::clock() < CLOCKS_PER_SEC) {}"};
  const Result result = check_in_a_crowd(slow, 14, 20ms);
  EXPECT_EQ(result.status, Status::unjudged);
  EXPECT_NE(result.reason.find("too busy"), std::string::npos) << result.reason;
}

TEST(TimeLimit, AnEndlessLoopBesideAnotherJobIsStillATimeout) {
  const Pipeline endless{.top = "#include <thread>",
                         .join = "while (true) std::this_thread::yield();"};
  EXPECT_EQ(check_in_a_crowd(endless, 1, 300ms).findings.at(0).code, Code::timeout);
}

TEST(TimeLimit, ASolutionsOwnThreadsAreNoExcuse) {
  const Pipeline endless{
      .top = "#include <thread>\nvolatile bool going = true;\nvoid spin() { while (going) {} }",
      .join = "for (int i = 0; i < 40; ++i) std::thread(spin).detach();\nspin();"};
  EXPECT_EQ(check_in_a_crowd(endless, 0, 500ms).findings.at(0).code, Code::timeout);
}

}  // namespace
}  // namespace overlab::test
