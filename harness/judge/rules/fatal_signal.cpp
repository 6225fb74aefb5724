#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "judge/rules/rules.h"

namespace overlab::analysis {

void find_fatal_signal(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (!trace.program || trace.program->signal == 0) return;
  if (trace.fault) return;  // a program that learns of one often aborts
  // The recorder leaves a row where the signal struck, if it can.
  const auto struck = std::find_if(trace.calls.rbegin(), trace.calls.rend(), [&](const Call& call) {
    return trace.name(call.name) == "fatal signal";
  });
  Finding finding =
      findings.at(struck == trace.calls.rend() ? none : struck->site, Code::crash, Severity::error);
  const int signal = trace.program->signal;
  finding.message =
      fmt::format("the program was ended by signal {} ({})", signal, ::strsignal(signal));
  finding.help = "the trace holds what was recorded until then";
  findings.add({none, none}, std::move(finding));
}

}  // namespace overlab::analysis
