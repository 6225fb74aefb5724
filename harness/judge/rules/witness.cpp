#include <fmt/core.h>

#include "judge/rules/rules.h"

namespace overlab::analysis {

void show_witness(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  if (!trace.program || !trace.program->witness) return;
  const Witness& witness = *trace.program->witness;
  const auto shown = [](const std::string& line) {
    return line.empty() ? "nothing" : '"' + line + '"';
  };
  for (Finding* race : findings.errors(Code::race)) {
    if (race->operations.empty() ||
        trace.operations[race->operations.front()].site != witness.delayed_site) {
      continue;
    }
    if (!race->detail.empty()) race->detail += '\n';
    race->detail += fmt::format("The program prints {}, but {} when {} runs {:g} ms late.",
                                shown(witness.usual), shown(witness.delayed),
                                findings.where(witness.delayed_site), to_ms(witness.delay));
    return;
  }
}

}  // namespace overlab::analysis
