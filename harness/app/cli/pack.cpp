#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/check_settings.h"
#include "app/cli/course_options.h"
#include "app/staff/intake/archive.h"
#include "app/student/workspace/pack.h"
#include "app/student/workspace/progress.h"
#include "base/text.h"
#include "judge/course/written_work.h"
#include "report/style.h"
#include "run/check/check.h"

namespace overlab::cli::pack_command {
namespace {

struct Options {
  std::string path, assignment, output, course;
  std::vector<std::string> labs;
  CheckSettings check;
};

struct Choice {
  std::string assignment;
  std::vector<workspace::Target> targets;
};

/// What was asked for; else the workspace's assignment; else every lab that has been worked on.
Choice choose(const Options& options) {
  if (!options.assignment.empty() && !options.labs.empty())
    throw InputError("give --assignment or --lab, not both");
  const fs::path path = options.path.empty() ? "." : options.path;
  const std::optional<workspace::Workspace> here = workspace::find_workspace(path);
  const Course course = workspace::open_course(options.course, here);
  const bool whole =
      here && options.labs.empty() && (options.path.empty() || is_same_file(path, here->root));

  Choice choice;
  std::vector<std::string> labs = options.labs;
  if (const auto assignment = assignment_named(
          course, options.assignment.empty() && whole ? here->assignment : options.assignment)) {
    choice.assignment = assignment->name;
    for (const Assignment::Part& part : assignment->labs) labs.push_back(part.lab);
  } else if (whole) {
    for (const workspace::Standing& lab : workspace::standings(*here, course)) {
      if (lab.edited ||
          workspace::has_written_work(course.lab(lab.lab.folder), here->solution(lab.lab))) {
        labs.push_back(lab.lab.name);
      }
    }
    if (labs.empty())
      throw InputError("every solution here is still its starter, so there is nothing to hand in");
  } else if (labs.empty()) {
    labs = {""};
  }

  for (const std::string& lab : labs) {
    workspace::Target target = workspace::locate({options.path, lab, options.course});
    for (const workspace::Target& other : choice.targets) {
      if (other.solution != target.solution) continue;
      throw InputError(
          "{} would be packed twice; run this in the workspace, with no PATH and each lab once",
          target.solution);
    }
    choice.targets.push_back(std::move(target));
  }
  return choice;
}

std::string verdict_of(const Result& result) {
  if (result.status == Status::unjudged) return "could not be checked here: " + result.reason;
  const std::string score = fmt::format("{:g}/{:g}", result.score, result.max_score);
  if (result.status == Status::passed) return score + " passed";
  const bool error =
      !result.findings.empty() && result.findings.front().severity == Severity::error;
  return error ? fmt::format("{} {}", score, to_string(result.findings.front().code)) : score;
}

Exit run(const Options& options) {
  const Choice choice = choose(options);
  fs::path output = options.output;
  if (output.empty()) {
    const std::string lab = choice.targets.size() == 1 ? choice.targets.front().lab.name : "labs";
    output = (choice.assignment.empty() ? lab : choice.assignment) + "-handin.zip";
  }
  if (!to_lower(output.string()).ends_with(".zip"))
    throw InputError("the name after -o must end in .zip");

  const report::Style style = report::detect_style(STDOUT_FILENO);
  workspace::Pack pack(choice.assignment);
  std::size_t short_of_full_marks = 0;
  for (const workspace::Target& target : choice.targets) {
    const std::vector<std::string> reminders = pack.add(target);
    const check::Submission submission{.solution = target.solution, .answers = target.answers()};
    const Result result = check::check(target.lab, submission, options.check.options()).result;
    workspace::remember(target, result);
    short_of_full_marks += result.status == Status::failed;
    fmt::print("{:<23} {}\n", target.lab.name, report::wrap(verdict_of(result), 24, 24, style));
    for (const std::string& reminder : reminders) {
      fmt::print("  {} {}\n", report::paint("note:", report::Tone::warning, style),
                 report::wrap(reminder, 8, 8, style));
    }
    std::fflush(stdout);
  }

  if (output.has_parent_path()) fs::create_directories(output.parent_path());
  intake::ZipWriter zip(output);
  for (const auto& [name, bytes] : pack.files()) zip.add(name, bytes);
  zip.finish();
  fmt::print("\nHand in {}. Pack again after any change.\n", shell_word(output));
  if (short_of_full_marks > 0) {
    fmt::print("{} short of full marks; `overlab check` says why.\n",
               count_of(short_of_full_marks, "lab") + (short_of_full_marks == 1 ? " is" : " are"));
  }
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("path PATH", options.path, "A workspace, a lab's folder or a solution");
  arguments.option("--assignment NAME", options.assignment, "Pack this assignment's labs");
  arguments.option("--lab LAB", options.labs, "Pack these labs");
  arguments.option("-o,--output FILE", options.output, "The zip to write");
  options.check.bind(arguments);
  bind_course(arguments, options.course);
}

const Command command("pack", Audience::students, "Check your work, and write the file to hand in",
                      bind, run);

}  // namespace
}  // namespace overlab::cli::pack_command
