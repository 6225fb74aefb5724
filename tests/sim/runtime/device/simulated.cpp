#include "sim/runtime/device/simulated.h"

namespace overlab::test {
namespace {

Operation describe(void** arguments, dim3 /*grid*/, dim3 /*block*/) {
  const record::Work work = describe_mix(arguments);
  return {.narrow = work.narrow, .nominal = work.nominal, .accesses = work.accesses};
}

void run_mix(void** arguments, dim3 /*grid*/, dim3 /*block*/) {
  const Mix mix = *static_cast<const Mix*>(arguments[0]);
  for (int i = 0; i < mix.n; ++i) mix.out[i] = mix.in[i] * 3 + mix.salt;
}

struct Simulated {
  Simulated() { simulator.add_kernel(mix_stub(), {{sizeof(Mix)}, describe, run_mix}); }

  std::string unsupported;
  record::Recorder recorder{{.clock = sim::now, .describe = [](const record::Launch& launch) {
                               return describe_mix(launch.arguments);
                             }}};
  sim::Simulator simulator{recorder,
                           {.device_count = 2, .unsupported = [this](const sim::Unsupported& met) {
                              unsupported = met.what;
                            }}};
};

Simulated& simulated() {
  static Simulated one;
  return one;
}

}  // namespace

bool open_device() { return !simulator().devices().empty(); }
record::Recorder& recorder() { return simulated().recorder; }
void drain() { simulator().drain(); }
sim::Simulator& simulator() { return simulated().simulator; }
std::string& unsupported() { return simulated().unsupported; }

}  // namespace overlab::test
