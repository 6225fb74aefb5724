#include "judge/facts.h"

#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/command.h"
#include "report/style.h"

namespace overlab::cli::facts_command {
namespace {

Exit run() {
  const report::Style style = report::detect_style(STDOUT_FILENO);
  for (const FactInfo& fact : fact_list()) {
    const std::string name =
        fmt::format("{}{}{}", fact.name, fact.argument.empty() ? "" : ":", fact.argument);
    fmt::print("{}{}\n    {}\n", report::paint(name, report::Tone::bold, style),
               suits_a_program(fact.name) ? "" : " (only with a driver)",
               report::wrap(fact.meaning, 4, 4, style));
  }
  return Exit::ok;
}

const Command command("facts", Audience::staff, "List the facts that a rubric can set bounds on",
                      [](Arguments&) { return run; });

}  // namespace
}  // namespace overlab::cli::facts_command
