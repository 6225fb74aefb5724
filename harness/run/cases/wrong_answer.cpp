#include "run/cases/wrong_answer.h"

#include <fmt/core.h>

#include "base/text.h"
#include "judge/findings.h"

namespace overlab::cases {
namespace {

constexpr std::size_t most_lines_quoted = 5;

std::string first_lines(const std::string& text) {
  std::vector<std::string> lines = split(trim(text), '\n');
  lines.resize(std::min(lines.size(), most_lines_quoted));
  return join(lines, "\n");
}

}  // namespace

WrongAnswer explain_wrong(const Trace& trace, const Flows& flows, const Attempt& attempt,
                          const Opinion& opinion) {
  const analysis::Findings places(trace);
  const auto named = [&](Id id) {
    const Operation& operation = trace.operations[id];
    return fmt::format("{} at {}", analysis::describe(trace, operation),
                       places.where(operation.site));
  };
  const Id last =
      attempt.outputs.empty() ? attempt.operations.back() : attempt.outputs.back().operation;
  WrongAnswer wrong{.message = opinion.message,
                    .help =
                        "check each piece's offset and count in its copies and its launch, and the "
                        "last piece above all",
                    .site = trace.operations[last].site};
  const auto reads_nothing =
      std::ranges::find_if(attempt.operations, [&](Id id) { return flows[id].unwritten > 0; });
  if (attempt.leftover != none) {
    wrong.detail = fmt::format(
        "Some of its bytes are left over from the {}, which belongs to an earlier pass. They do "
        "not count for this one.",
        named(attempt.leftover));
  } else if (reads_nothing != attempt.operations.end()) {
    const bool is_kernel = attempt.kernels.contains(*reads_nothing);
    wrong.detail =
        fmt::format("The {} reads {} of device memory that nothing has written.",
                    named(*reads_nothing), count_of(flows[*reads_nothing].unwritten, "byte"));
    wrong.help = is_kernel ? "upload all that the kernel reads, with sizes in bytes, and give the "
                             "kernel the same offset as the copy"
                           : "launch enough threads for every element, rounding the blocks up, and "
                             "give the kernel the same offset as the copy";
  }
  if (!opinion.help.empty()) wrong.help = opinion.help;
  return wrong;
}

Opinion leaning_on_leftovers() {
  return {Opinion::Kind::wrong, "this pass does not make all of its own answer"};
}

WrongAnswer explain_independent_output(const Trace& trace, const Attempt& attempt) {
  const Id site = trace.operations[attempt.outputs.back().operation].site;
  if (const int status = trace.program->exit_code; status != 0) {
    return {
        .message =
            fmt::format("the program exits with status {}, whatever comes down here", status),
        .help = "if its own check of the results fails, find what it compares and why they differ",
        .site = site};
  }
  return {.message = "the program's answer does not come from the device",
          .detail = "It is just as right when all that comes down from the device is spoiled.",
          .help = "print, write or check the results that the kernels computed",
          .site = site};
}

WrongAnswer explain_nothing_delivered(const Trace& trace) {
  const auto kernel = std::ranges::find(trace.operations, OperationKind::kernel, &Operation::kind);
  if (trace.fault) {
    return {.message = "there is no answer, since this kernel's fault stopped the device",
            .help = "mend the fault first",
            .site = trace.fault->launch_site};
  }
  if (kernel != trace.operations.end()) {
    return {.message = "nothing that this kernel computes comes back to the host",
            .help = "the answer has to come from the device: copy the kernel's results down",
            .site = kernel->site};
  }
  const int status = trace.program->exit_code;
  const std::string printed = first_lines(trace.output);
  return {
      .message = fmt::format("the program {} without running a kernel",
                             status == 0 ? "ended" : fmt::format("exited with status {}", status)),
      .detail = printed.empty() ? "" : "It printed:\n" + printed,
      .help =
          "the answer has to come from the device; check that the program takes the lab's "
          "arguments"};
}

}  // namespace overlab::cases
