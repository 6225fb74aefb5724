#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

Failure crash_by_signal(int signal) {
  return {.kind = Failure::Kind::crash,
          .message =
              fmt::format("the program was ended by signal {} ({})", signal, ::strsignal(signal)),
          .help = signal == SIGSEGV ? "look for a pointer that is null, freed or past its array, "
                                      "as from an fopen that failed or a missing argument"
                                    : "the trace holds what was recorded until then"};
}

}  // namespace

void find_fatal_signal(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (!trace.program || trace.program->signal == 0) return;
  if (trace.fault) return;  // a program that learns of one often aborts
  Failure failure = trace.program->failure.value_or(crash_by_signal(trace.program->signal));
  // The recorder leaves a row where the signal struck, if it can.
  const auto struck = std::find_if(trace.calls.rbegin(), trace.calls.rend(), [&](const Call& call) {
    return trace.name(call.name) == "fatal signal";
  });
  if (struck != trace.calls.rend() && struck->site != none)
    failure.site = trace.sites[struck->site];
  if (struck != trace.calls.rend() && struck->memory == Memory::device) {
    failure.message += ", since the host used a pointer to device memory";
    failure.help = "only kernels and CUDA's copies can reach memory from cudaMalloc";
  }
  findings.add({none, none}, Findings::of(failure));
}

}  // namespace overlab::analysis
