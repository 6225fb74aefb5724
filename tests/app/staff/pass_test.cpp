#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>

#include "app/staff/grading/marker.h"

namespace overlab::grading {
namespace {

/// A class in which each person stays unjudged for a given number of tries.
struct Class {
  explicit Class(std::vector<int> spoilt_tries)
      : spoilt(std::move(spoilt_tries)),
        people(spoilt.size()),
        tries(spoilt.size()),
        had_company(spoilt.size()) {}

  ClassMarks mark(int threads) {
    std::vector<const Person*> everyone;
    for (const Person& person : people) everyone.push_back(&person);
    return mark_all([&](const Person& person) { return mark_one(&person - people.data()); },
                    everyone, threads, [](std::size_t, std::size_t) {});
  }

  Marks mark_one(std::size_t index) {
    ++running;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    had_company[index] = running-- > 1 ? 1 : 0;
    const bool judged = ++tries[index] > spoilt[index];
    return {.rows = {{.standing = judged ? Standing::passed : Standing::unjudged,
                      .ran = true,
                      .worth_retrying = !judged}}};
  }

  std::vector<int> spoilt;
  std::vector<Person> people;
  std::vector<int> tries;
  std::vector<int> had_company;  ///< in the last try
  std::atomic<int> running = 0;
};

bool all_judged(const ClassMarks& marks) {
  return std::ranges::all_of(marks, [](const Marks& own) { return own.rows.at(0).judged(); });
}

TEST(Pass, WhatAHungKernelSpoiltGoesAgainTogether) {
  Class spoilt(std::vector(24, 1));
  EXPECT_TRUE(all_judged(spoilt.mark(4)));
  EXPECT_EQ(spoilt.tries, std::vector(24, 2));
  EXPECT_GT(std::reduce(spoilt.had_company.begin(), spoilt.had_company.end()), 0);
}

TEST(Pass, WhoeverIsStillUnjudgedGetsTheMachineAlone) {
  Class spoilt({0, 1, 2, 0, 2, 1});
  EXPECT_TRUE(all_judged(spoilt.mark(4)));
  EXPECT_EQ(spoilt.tries, (std::vector{1, 2, 3, 1, 3, 2}));
  EXPECT_EQ(spoilt.had_company[2] + spoilt.had_company[4], 0);
}

TEST(Pass, AMachineThatStaysBusyIsGivenUpOnAfterTen) {
  Class spoilt(std::vector(12, 100));
  EXPECT_FALSE(all_judged(spoilt.mark(4)));
  EXPECT_EQ(spoilt.tries, (std::vector{2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1}));
}

TEST(Pass, AFewWhoStayUnjudgedDoNotHoldUpTheRest) {
  Class spoilt({100, 100, 100, 1, 1});
  const ClassMarks marks = spoilt.mark(4);
  EXPECT_TRUE(all_judged({marks[3], marks[4]}));
}

TEST(Pass, OneThreadHadTheMachineAloneAlready) {
  Class spoilt({1, 1});
  EXPECT_FALSE(all_judged(spoilt.mark(1)));
  EXPECT_EQ(spoilt.tries, (std::vector{1, 1}));
}

}  // namespace
}  // namespace overlab::grading
