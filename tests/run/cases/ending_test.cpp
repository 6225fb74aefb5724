#include <gtest/gtest.h>

#include <csignal>

#include "run/cases/run.h"
#include "support/text.h"

namespace overlab::ending_test {
namespace {

Trace out_of_memory_after(std::size_t calls) {
  Trace trace;
  trace.origin = Origin::sim;
  trace.calls.resize(calls);
  trace.program.emplace().signal = SIGKILL;
  cases::explain_end(trace, {.ending = sandbox::Ending::memory_limit});
  return trace;
}

TEST(Ending, AProgramThatFillsItsMemoryFails) {
  const Trace trace = out_of_memory_after(100);
  EXPECT_EQ(trace.problem, "");
  EXPECT_TRUE(trace.program->failure.has_value());
}

TEST(Ending, MemoryThatTheSimulatorFillsIsNotHeldAgainstTheProgram) {
  const Trace trace = out_of_memory_after(600'000);
  EXPECT_HAS(trace.problem, "cannot hold 600000 CUDA calls");
  EXPECT_FALSE(trace.program->failure.has_value());
  EXPECT_EQ(trace.program->signal, 0);
}

}  // namespace
}  // namespace overlab::ending_test
