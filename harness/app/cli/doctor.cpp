#include "app/student/doctor/doctor.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "app/cli/command.h"
#include "app/cli/course_options.h"
#include "base/json.h"
#include "report/style.h"

namespace overlab::cli::doctor_command {
namespace {

struct Settings {
  std::string course;
  bool json = false;
};

constexpr std::array state_names{"ok", "limited", "broken"};

void print(const doctor::Probe& probe, const report::Style& style) {
  constexpr std::array tones{report::Tone::good, report::Tone::warning, report::Tone::error};
  constexpr int indent = 19;
  const auto state = static_cast<std::size_t>(probe.state);
  fmt::print("{} {:<10} {}\n",
             report::paint(fmt::format("{:<7}", state_names[state]), tones[state], style),
             probe.subject, report::wrap(probe.found, indent, indent, style));
  if (!probe.fix.empty()) {
    fmt::print("{:{}}{}\n", "", indent, report::wrap("fix: " + probe.fix, indent, indent, style));
  }
  std::fflush(stdout);
}

Exit run(const Settings& settings) {
  const report::Style style = report::detect_style(STDOUT_FILENO);
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("format", 1).key("probes").begin_array();
  bool broken = false;
  doctor::examine(Course(settings.course), [&](const doctor::Probe& probe) {
    broken |= probe.state == doctor::State::broken;
    if (!settings.json) return print(probe, style);
    out.begin_object().field("subject", probe.subject);
    out.field("state", state_names[static_cast<std::size_t>(probe.state)]);
    out.field("found", probe.found).field("fix", probe.fix).end_object();
  });
  if (settings.json) {
    fmt::print("{}\n", out.end_array().field("ok", !broken).end_object().str());
  } else {
    fmt::print("\n{}\n",
               broken ? "Mend what is broken, and run this again." : "Ready to check solutions.");
  }
  return broken ? Exit::unjudged : Exit::ok;
}

void bind(Arguments& arguments, Settings& settings) {
  bind_course(arguments, settings.course);
  arguments.flag("--json", settings.json, "Print one JSON document");
}

const Command command("doctor", Audience::students,
                      "Test this machine, and say how to mend what is missing", bind, run);

}  // namespace
}  // namespace overlab::cli::doctor_command
