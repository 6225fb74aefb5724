#include <gtest/gtest.h>

#include "base/text.h"
#include "run/cases/scenes.h"
#include "run/check/gpus.h"
#include "run/program/environment.h"
#include "sim/program/variables.h"
#include "support/text.h"

namespace overlab::test {
namespace {

class GradedOnAGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!check::gpu_present()) GTEST_SKIP() << "there is no GPU";
  }
  void TearDown() override { ::unsetenv(sim::budget_variable); }

  static Checked check_on_gpu(const std::string& scene) {
    return check_scene(scene, small_lab(), check::Backend::gpu);
  }
};

TEST_F(GradedOnAGpu, TheAnswerIsSeenThereToo) {
  for (const char* scene : {"backwards", "both-rows-in-one-copy", "staged", "threads"}) {
    const Checked checked = check_on_gpu(scene);
    EXPECT_EQ(checked.result.backend, "gpu") << scene;
    EXPECT_EQ(checked.result.criteria.at(0).outcome, Verdict::met) << scene;
    EXPECT_EQ(join(checked.trace.limits, "\n"), "") << scene;
  }
  EXPECT_HAS(join(check_on_gpu("managed").trace.limits, "\n"), "checked on the simulator alone");
  EXPECT_HAS(check_on_gpu("wrong-only-on-a-gpu").result.findings.at(0).detail, "on the GPU");
}

TEST_F(GradedOnAGpu, WhatTheSimulatorCannotRunIsJudgedThereAlone) {
  if (!program::problem_with_measuring().empty()) GTEST_SKIP() << "there is no Sanitizer API";
  ::setenv(sim::budget_variable, "1", 1);
  const Checked right = check_on_gpu("staged-after-a-baseline");
  EXPECT_EQ(right.result.criteria.at(0).outcome, Verdict::met) << right.result.reason;
  EXPECT_HAS(join(right.trace.limits, "\n"), "judged from a GPU's runs alone");
  EXPECT_HAS(check_on_gpu("baseline-afterwards").result.findings.at(0).message, "only 9814");
}

}  // namespace
}  // namespace overlab::test
