// Whether a race spoils the output is luck, and differs between machines. So when the order is at
// fault a wrong output is only that finding's witness, and the findings are the same everywhere.
#include <fmt/core.h>

#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

std::string_view meaning(WrongValue::Looks looks) {
  switch (looks) {
    case WrongValue::Looks::never_written:
      return "; it was never written";
    case WrongValue::Looks::poisoned:
      return "; it comes from device memory that this run did not write";
    case WrongValue::Looks::stale:
      return "; it is stale, the answer to an earlier run";
    case WrongValue::Looks::unprocessed:
      return "; it is still the input";
    case WrongValue::Looks::other:
      break;
  }
  return "";
}

/// What `run` returned is in no buffer.
bool is_return_value(const WrongValue& wrong) { return wrong.elements == 0; }

std::string describe_value(const Trace& trace, const Phase& phase) {
  const WrongValue& wrong = *phase.wrong;
  if (is_return_value(wrong)) {
    return fmt::format("run returned {}, and should return {}, for {}", wrong.actual,
                       wrong.expected, trace.lab->jobs[phase.job].label);
  }
  return fmt::format("{}[{}], in chunk {}, is {} and should be {}{} ({} of {} wrong; {})",
                     wrong.buffer, wrong.index, wrong.chunk, wrong.actual, wrong.expected,
                     meaning(wrong.looks), wrong.count, wrong.elements,
                     trace.lab->jobs[phase.job].label);
}

const Phase* first_wrong(const Trace& trace, auto chosen) {
  const auto found = std::ranges::find_if(trace.lab->phases, [&](const Phase& phase) {
    return phase.finished && phase.wrong && phase.kind != PhaseKind::control && chosen(phase.kind);
  });
  return found == trace.lab->phases.end() ? nullptr : &*found;
}

std::string witness(const Trace& trace, const Findings& findings) {
  const auto ordinary = [](PhaseKind k) { return k == PhaseKind::plain || k == PhaseKind::timed; };
  if (const Phase* phase = first_wrong(trace, ordinary)) {
    return fmt::format("Wrong on this run: {}.", describe_value(trace, *phase));
  }
  if (const Phase* phase =
          first_wrong(trace, [](PhaseKind k) { return k == PhaseKind::witness; })) {
    return fmt::format("Right on this run, wrong when {} runs {:g} ms late: {}.",
                       findings.where(phase->delayed_site), to_ms(phase->delay),
                       describe_value(trace, *phase));
  }
  if (const Phase* phase =
          first_wrong(trace, [](PhaseKind k) { return k == PhaseKind::delayed; })) {
    return fmt::format("Right on this run, wrong when the device starts late: {}.",
                       describe_value(trace, *phase));
  }
  return "The output was right on this run, by luck of timing.";
}

}  // namespace

void find_wrong_results(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  for (const Code code : {Code::race, Code::unfinished_work}) {
    if (Finding* cause = findings.first_error(code)) {
      cause->detail = witness(trace, findings);
      return;
    }
  }
  const Phase* phase = first_wrong(trace, [](PhaseKind) { return true; });
  if (phase == nullptr || findings.has_error(Code::cuda_error)) return;
  Finding finding = findings.in("run", Code::wrong_result, Severity::error);
  finding.message = describe_value(trace, *phase);
  finding.help =
      is_return_value(*phase->wrong)
          ? "return the first error of any call; a launch gives its error only to "
            "cudaGetLastError, which also clears it"
          : "follow that element through its upload, kernel and download: check each offset, "
            "and that sizes are in bytes";
  findings.add({none, none}, std::move(finding));
}

}  // namespace overlab::analysis
