#include <fmt/core.h>

#include "app/cli/course_options.h"
#include "app/cli/trace_report.h"
#include "capture/import/import.h"
#include "judge/course/course.h"
#include "run/check/check.h"

namespace overlab::cli::analyze_command {
namespace {

struct Options {
  std::string file;
  std::string compare;
  std::string course;
  TraceReport report;
};

struct Analysed {
  std::string title;
  Trace trace;
  Analysis analysis;
  std::optional<Result> result;

  report::Subject subject() const { return {title, trace, analysis, result ? &*result : nullptr}; }
};

/// A lab's trace is scored by the course's rubric as it is now.
Analysed analyse_file(const fs::path& path, const std::string& course_dir) {
  Analysed file{.title = path.filename().string(), .trace = import_trace(path)};
  if (const std::string name = file.trace.lab_name(); !name.empty()) {
    const Course course(course_at_hand(course_dir));
    if (course.find(name) != nullptr) {
      const Lab lab = course.lab(name);
      check::Checked checked = check::rescore(lab, std::move(file.trace), std::nullopt);
      return {lab.name, std::move(checked.trace), std::move(checked.analysis),
              std::move(checked.result)};
    }
    file.trace.limits.push_back(fmt::format(
        "It has no score, because this course has no lab '{}'; --course names another.", name));
  }
  file.analysis = analyze(file.trace);
  return file;
}

void refuse_to_overwrite(const Options& options) {
  for (const std::string& output : {options.report.html, options.report.perfetto}) {
    for (const std::string& input : {options.file, options.compare}) {
      if (is_same_file(output, input))
        throw InputError("{} is the trace itself; write to another file", output);
    }
  }
}

Exit run(const Options& options) {
  options.report.check();
  refuse_to_overwrite(options);
  const Analysed first = analyse_file(options.file, options.course);
  if (options.compare.empty()) return options.report.deliver(first.subject());
  const Analysed second = analyse_file(options.compare, options.course);
  const report::Subject before = first.subject();
  return options.report.deliver(second.subject(), &before);
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("FILE FILE", options.file, "The trace, plain or gzipped").required();
  arguments.option("--compare AFTER", options.compare,
                   "A later trace, shown after FILE on the same scale; the exit code is its own");
  options.report.bind(arguments);
  arguments.option("--course DIR", options.course, "The course that scores a lab's trace");
}

const Command command("analyze", Audience::anyone,
                      "Explain a trace from overlab, Nsight Systems or PyTorch", bind, run);

}  // namespace
}  // namespace overlab::cli::analyze_command
