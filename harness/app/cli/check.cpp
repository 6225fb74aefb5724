#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <future>

#include "app/cli/check_settings.h"
#include "app/cli/command.h"
#include "app/cli/course_options.h"
#include "app/staff/hosted/guard.h"
#include "app/staff/hosted/hosted.h"
#include "app/student/workspace/programs.h"
#include "app/student/workspace/target.h"
#include "base/encoding.h"
#include "base/text.h"
#include "judge/course/written_work.h"
#include "model/format/file.h"
#include "report/html.h"
#include "report/json.h"
#include "report/terminal.h"
#include "run/check/check.h"

namespace overlab::cli::check_command {
namespace {

struct Settings {
  workspace::TargetRequest request;
  CheckSettings check;
  std::string format = "text";
  bool json = false;
  bool watch = false;
  std::string html;
  std::string trace;
  bool no_sandbox = false;

  bool is_for_a_site() const { return format == "gradescope" || format == "prairielearn"; }
};

report::Subject subject_of(const Lab& lab, const check::Checked& checked) {
  return {lab.name, checked.trace, checked.analysis, &checked.result};
}

check::Submission starter_of(const Lab& lab) { return {lab.starter(), lab.dir}; }

/// The page sets the solution against the lab's starter, which is compiled beside it. It runs
/// afterwards, since a GPU may take only one process at a time.
std::future<bool> compile_starter(const workspace::Target& target, const check::Options& options) {
  const Lab& lab = target.lab;
  if (!fs::exists(lab.starter())) return {};
  if (lab.rubric.program ? workspace::program_of(target).untouched
                         : read_file(lab.starter()) == read_file(target.solution)) {
    return {};
  }
  return std::async(std::launch::async,
                    [&] { return check::precompile(lab, starter_of(lab), options); });
}

std::string render_page(const workspace::Target& target, const report::Subject& subject,
                        const std::optional<check::Checked>& starter) {
  report::HtmlOptions options;
  for (const ManualItem& item : target.lab.rubric.manual) {
    const fs::path file = target.papers / item.file;
    if (fs::is_regular_file(file)) options.writeup += decode_text(read_file(file));
  }
  if (!starter || starter->analysis.timeline.operations.empty()) {
    return report::render_html(subject, options);
  }
  report::Subject before = subject_of(target.lab, *starter);
  before.title = "starter";
  options.before = &before;
  return report::render_html(subject, options);
}

std::string render(const std::string& format, const workspace::Target& target,
                   const report::Subject& subject) {
  if (format == "json") return report::render_json(subject);
  if (format == "text") {
    const report::Style style = report::detect_style(STDOUT_FILENO);
    std::string next;
    for (const std::string& note : workspace::reading_notes(target)) {
      next += report::wrap(note + ".", 0, 0, style) + "\n";
    }
    next += workspace::next_step(target, *subject.result);
    return report::render_terminal(subject, style) + (next.empty() ? "" : "\n" + next);
  }
  return hosted::results_for(format, {hosted::part_of(subject)});
}

Exit check_once(const Settings& settings, const workspace::Target& target,
                const check::Submission& submission, check::Options options) {
  options.wait_for_runner = false;
  std::future<bool> starter_compiles;
  if (!settings.html.empty()) starter_compiles = compile_starter(target, options);
  const check::Checked checked = check::check(target.lab, submission, options);
  if (!settings.is_for_a_site()) workspace::remember(target, checked.result);

  // The verdict first: a file that cannot be written must not hide it.
  const report::Subject subject = subject_of(target.lab, checked);
  fmt::print("{}", render(settings.format, target, subject));
  std::fflush(stdout);
  if (!settings.trace.empty()) save_trace(checked.trace, settings.trace);
  if (!settings.html.empty()) {
    std::optional<check::Checked> starter;
    if (starter_compiles.valid() && starter_compiles.get()) {
      starter = check::check(target.lab, starter_of(target.lab), options);
    }
    write_file(settings.html, render_page(target, subject, starter));
    if (settings.format == "text") fmt::print("\nWrote {}; open it in a browser.\n", settings.html);
  }
  return exit_of(checked.result);
}

Exit check_own_work(const Settings& settings, const workspace::Target& target) {
  return check_once(settings, target,
                    {.solution = target.solution,
                     .answers = target.answers(),
                     .program_line = target.program_line},
                    settings.check.options());
}

/// The folder that holds all of the student's files.
fs::path upload_of(const workspace::TargetRequest& request, const workspace::Target& target) {
  if (!target.workspace.empty()) return target.workspace;
  if (fs::is_directory(request.path)) return request.path;
  if (fs::is_directory(target.solution)) return target.solution;
  return fs::absolute(target.solution).parent_path();
}

/// A site's result is a grade, so the files are a stranger's: they choose no course, are confined,
/// and do not escape the questions by leaving out the answers.
Exit check_for_site(const Settings& settings, const workspace::Target& target) {
  if (settings.request.course.empty() && !target.course.is_stock()) {
    throw InputError(
        "an upload could bring a course of its own, so for a grade name the course: --course {}",
        shell_word(target.course.dir()));
  }
  const check::Submission submission{target.solution, upload_of(settings.request, target),
                                     target.answers().value_or(Answers{}), target.program_line};
  if (settings.no_sandbox)
    return check_once(settings, target, submission, settings.check.options());

  hosted::refuse_included_keys(target.course, target.lab, submission);
  std::optional<hosted::Guard> guard;
  try {
    guard.emplace(target.course, submission.root);
  } catch (const MachineError& error) {
    fmt::print("{}", hosted::results_for(settings.format, {hosted::unjudged_part(error.what())}));
    throw;
  }
  return check_once(settings, target, submission, guard->confine(settings.check.options()));
}

Exit run(Settings settings) {
  if (settings.json) settings.format = "json";
  settings.check.options();  // so that --watch does not begin with a bad option
  check_output("--html", Output::html, settings.html);
  check_output("--save-trace", Output::trace, settings.trace);
  if (!settings.watch) {
    const workspace::Target target = workspace::locate(settings.request);
    return settings.is_for_a_site() ? check_for_site(settings, target)
                                    : check_own_work(settings, target);
  }
  if (settings.format != "text") {
    throw InputError("--json and --format print one document, so they cannot go with --watch");
  }
  workspace::watch(settings.request,
                   [&](const workspace::Target& target) { check_own_work(settings, target); });
}

void bind(Arguments& arguments, Settings& settings) {
  workspace::TargetRequest& request = settings.request;
  arguments.option("path PATH", request.path, "A file or a folder; by default, the lab at hand");
  arguments.option("--lab LAB", request.lab, "The lab's name or number");
  bind_course(arguments, request.course);
  arguments.option("--program LINE", request.program_line,
                   "A whole program's files and arguments, as in \"a.cu -- {N} 4\"");
  arguments.flag("--watch", settings.watch, "Check again after every save");
  arguments.flag("--json", settings.json, "Print one JSON document and nothing else");
  arguments
      .option("--format", settings.format,
              "What to print; the last two are those sites' results.json")
      .one_of({"text", "json", "gradescope", "prairielearn"});
  arguments.option("--html FILE", settings.html, "Write the report as one page");
  arguments.option("--save-trace FILE", settings.trace, "Keep the trace, for `overlab analyze`");
  arguments.flag("--no-sandbox", settings.no_sandbox,
                 "With a site's format: run the solution unconfined");
  settings.check.bind(arguments);
}

const Command command("check", Audience::students, "Compile, run and score a solution", bind, run);

}  // namespace
}  // namespace overlab::cli::check_command
