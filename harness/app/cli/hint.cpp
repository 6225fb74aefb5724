#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/course_options.h"
#include "app/student/workspace/progress.h"
#include "app/student/workspace/target.h"
#include "base/text.h"
#include "report/style.h"

namespace overlab::cli::hint_command {
namespace {

Exit run(const workspace::TargetRequest& request) {
  const workspace::Target target = workspace::locate_lab(request);
  const Lab& lab = target.lab;
  const fs::path file = workspace::progress_file(target.workspace, target.course, lab);
  workspace::Progress progress = workspace::load_progress(file);
  std::erase_if(progress.hints, [&](std::size_t hint) { return hint >= lab.rubric.hints.size(); });

  const report::Style style = report::detect_style(STDOUT_FILENO);
  const auto show = [&](std::size_t place) {
    const std::string heading = fmt::format("{}, hint {}", lab.name, place + 1);
    fmt::print("{}\n  {}\n\n", report::paint(heading, report::Tone::bold, style),
               report::wrap(lab.rubric.hints[progress.hints[place]].text, 2, 2, style));
  };

  if (workspace::take_hint(lab.rubric, progress)) {
    workspace::save_progress(file, progress);
    show(progress.hints.size() - 1);
    const bool more = workspace::take_hint(lab.rubric, progress).has_value();
    fmt::print("{}\n", more ? "Try that, and ask again if you need more."
                            : "That was the last hint. Ask again to see them all.");
    return Exit::ok;
  }
  for (std::size_t place = 0; place < progress.hints.size(); ++place) show(place);
  const std::string code(progress.codes.empty() ? "CODE" : to_string(progress.codes.front()));
  fmt::print("There are no more hints. `overlab explain {}` says more.\n", code);
  return Exit::ok;
}

void bind(Arguments& arguments, workspace::TargetRequest& request) {
  arguments.option("lab,--lab LAB", request.lab, "Its name or number; by default, the lab at hand");
  bind_course(arguments, request.course);
}

const Command command("hint", Audience::students, "Give the next hint for a lab", bind, run);

}  // namespace
}  // namespace overlab::cli::hint_command
