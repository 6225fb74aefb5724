// The lab is made in a course of its own, a step at a time, and each step is tried there. Only a
// lab that works is copied to the author's course.

#include "app/staff/authoring/from_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/staff/authoring/draft_course.h"
#include "app/staff/authoring/new_lab.h"
#include "app/staff/authoring/observation.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/text.h"
#include "run/check/check.h"

namespace overlab::authoring {
namespace {

using Evidence = Proposal::Evidence;

/// A solution with less is not about overlap.
constexpr double least_overlap = 0.3;

constexpr const char* advice_on_evidence =
    "Make it print a sum of its results or write them to a file, or write a checker of the bytes "
    "that go up and come down and give it with --checker.";

/// Each once.
std::vector<std::string> codes_of(const Result& result, Severity severity) {
  std::set<std::string> codes;
  for (const Finding& finding : result.findings) {
    if (finding.severity == severity) codes.emplace(to_string(finding.code));
  }
  return {codes.begin(), codes.end()};
}

class Converter {
 public:
  Converter(const LabName& name, const ExistingProgram& existing)
      : existing_(existing), course_(name, existing), draft_(course_.draft) {}

  NewLab write_to(const fs::path& course_dir) && {
    choose_answer();
    choose_criteria();
    declare_starter();
    course_.put(course_.lab_dir / "README.md", draft_.readme());
    return {write_new_files(course_dir, course_.files()), std::move(course_.remarks)};
  }

 private:
  /// With the file's name as its author has it.
  std::string place_of(const fs::path& file, int line) const {
    const bool is_main = file.filename() == course_.main.filename();
    return fmt::format("{}:{}", (is_main ? course_.original : file).filename(), line);
  }

  std::string place_of(const Finding& finding) const {
    return fmt::format("{}[{}] at {}: {}", to_string(finding.severity), to_string(finding.code),
                       place_of(finding.file, finding.line), finding.message);
  }

  /// An earlier run of the author's may have left its output among the data.
  void withdraw_outputs(const submitted::Program& program) {
    for (const std::string& name : rewritten_files(course_.unwritten_lab(), program))
      course_.withdraw(name);
  }

  void choose_answer() {
    const Lab lab = course_.unwritten_lab();
    const submitted::Program program = submitted::build(lab, {lab.solution(), lab.reference});
    if (const std::optional<Failure>& failure = program.failure) {
      const Frame place = failure->site.frames.empty() ? Frame() : failure->site.frames[0];
      throw InputError("the program cannot be made a lab: {}{}{}",
                       place.line > 0 ? place_of(place.file, place.line) + ": " : "",
                       failure->message, failure->help.empty() ? "" : "; " + failure->help);
    }
    withdraw_outputs(program);
    AnswerRule& rule = draft_.program.answer;
    if (!existing_.checker.empty()) return choose_random_inputs();

    draft_.proposal = propose_answer(observe(course_.unwritten_lab(), program));
    rule = draft_.proposal.rule;
    const Evidence evidence = draft_.proposal.evidence;
    if (evidence == Evidence::nothing) {
      throw InputError(
          "nothing that the program prints or writes depends on its results, apart from lines with "
          "a time, which are left out. So a wrong answer would look like a right one. {}",
          advice_on_evidence);
    }
    if (evidence == Evidence::chance) {
      throw InputError(
          "what the program prints of its results differs from run to run. Give its "
          "random numbers a fixed seed, or write a checker and give it with --checker.");
    }
    if (evidence == Evidence::complaint) {
      rule.checker = "checker.sh";
      rule.lines = ".";
      course_.put(course_.reference / rule.checker, draft_.checker());
    }
    if (evidence == Evidence::values) return;
    course_.remarks.push_back(fmt::format(
        "The program prints none of its results, only the outcome of its own check (\"{}\"). So a "
        "student whose check is too weak can pass with a wrong answer. {}",
        draft_.proposal.forms.at(0), advice_on_evidence));
  }

  /// The first kind on which the checker still accepts the instructor's program.
  void choose_random_inputs() {
    for (const RandomInputs kind : {RandomInputs::floats, RandomInputs::bytes}) {
      draft_.program.answer.random_inputs = kind;
      const Lab lab = course_.written_lab();
      if (checked(lab, lab.solution()).result.status == Status::passed) return;
    }
    draft_.program.answer.random_inputs = RandomInputs::no;
    course_.remarks.emplace_back(
        "The checker does not accept the program on random inputs, so it gets each program's own. "
        "Those can hide a wrong kernel, as an array of ones does.");
  }

  static check::Checked checked(const Lab& lab, const fs::path& solution) {
    return check::check(lab, {solution}, {.backend = check::Backend::sim});
  }

  void choose_criteria() {
    const Lab lab = course_.written_lab();
    check::Checked first = checked(lab, lab.solution());
    const double overlap = first.result.metrics.model_overlap.value_or(0);
    if (first.result.status == Status::passed && overlap >= least_overlap) {
      draft_.overlap = std::min(Thresholds().model_overlap, std::floor(overlap * 0.9 * 20) / 20);
    } else if (first.result.status == Status::passed) {
      course_.remarks.push_back(fmt::format(
          "The program's overlap is {:.2f}, so the lab gives no points for overlap.", overlap));
    }
    const Result result =
        check::rescore(course_.written_lab(), std::move(first.trace), std::nullopt).result;
    if (result.status == Status::unjudged)
      throw InputError("the program cannot be made a lab as it is: {}", result.reason);
    if (result.status == Status::failed) {
      const auto is_error = [](const Finding& one) { return one.severity == Severity::error; };
      throw InputError(
          "the program would not pass its own lab; `overlab run` shows its output and says more\n  "
          "{}",
          join(those(result.findings, is_error), "\n  ",
               [&](const Finding& one) { return place_of(one); }));
    }
    for (const std::string& code : codes_of(result, Severity::warning))
      course_.put(course_.main, course_.files().at(course_.main) +
                                    fmt::format("\n// expect-anywhere: warning {}\n", code));
    for (const Finding& finding : result.findings) {
      if (finding.severity == Severity::warning)
        course_.remarks.push_back(fmt::format("The program has a {}.", place_of(finding)));
    }
  }

  void declare_starter() {
    const Lab lab = course_.written_lab();
    const Result result = checked(lab, lab.starter()).result;
    if (result.status == Status::unjudged)
      throw InputError("the starter cannot be judged: {}", result.reason);
    if (result.score == result.max_score)
      throw InputError(
          "the starter gets full marks, since its answer is right and it overlaps as well as the "
          "solution does; leave out --starter, and add a criterion for what your task asks");
    course_.put(course_.reference / "starter.expect",
                join(codes_of(result, Severity::error), "\n") + '\n');
  }

  const ExistingProgram& existing_;
  DraftCourse course_;
  Draft& draft_;
};

}  // namespace

NewLab lab_from_program(const fs::path& course_dir, const std::string& name,
                        const ExistingProgram& program) {
  return Converter(name_new_lab(course_dir, name), program).write_to(course_dir);
}

}  // namespace overlab::authoring
