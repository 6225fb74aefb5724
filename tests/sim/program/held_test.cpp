// The fact `device_bytes`, from the calls as they are recorded.
#include "sim/program/played.h"

namespace overlab {
namespace {

TEST(HeldMemory, ArraysAndGraphNodesCountUntilTheyAreFreed) {
  for (const char* scene : {"arrays_held", "nodes_held"}) {
    const Trace trace = play(scene).trace;
    double variables = 0;
    for (const Variable& variable : trace.variables)
      variables += static_cast<double>(variable.size);
    const Analysis analysis = analyze(trace, Thresholds{}, {"device_bytes"});
    EXPECT_EQ(analysis.facts.at("device_bytes").value - variables, 4 << 20) << scene;
  }
}

}  // namespace
}  // namespace overlab
