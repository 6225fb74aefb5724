// The lab is made in a course of its own, a step at a time, and each step is tried there. Only a
// lab that works is copied to the author's course.

#include "app/staff/authoring/from_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/staff/authoring/draft.h"
#include "app/staff/authoring/new_lab.h"
#include "app/staff/authoring/observation.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "run/check/check.h"
#include "run/submitted/tree.h"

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
      : existing_(existing),
        draft_{.name = name, .program = {.flags = existing.flags}},
        lab_dir_("labs" / fs::path(name.folder)),
        reference_("reference" / fs::path(name.folder)) {}

  CourseFiles convert() {
    take_solution();
    take_provided();
    take_cases();
    take_starter();
    choose_answer();
    choose_criteria();
    declare_starter();
    put(lab_dir_ / "README.md", draft_.readme());
    return files_;
  }

  const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  void put(const fs::path& file, const std::string& bytes) {
    write_file(course_.path() / file, files_[file] = bytes);
  }

  /// With the file's name as its author has it.
  std::string place_of(const fs::path& file, int line) const {
    const bool is_main = file.filename() == main_.filename();
    return fmt::format("{}:{}", (is_main ? original_ : file).filename(), line);
  }

  std::string place_of(const Finding& finding) const {
    return fmt::format("{}[{}] at {}: {}", to_string(finding.severity), to_string(finding.code),
                       place_of(finding.file, finding.line), finding.message);
  }

  /// Before there is a rubric to read.
  Lab unwritten_lab() const {
    Lab lab{draft_.name, course_.path() / lab_dir_, course_.path() / reference_};
    lab.rubric.program = draft_.program;
    lab.rubric.program->answer = {.lines = ""};  // so that all of the output is kept
    return lab;
  }

  submitted::Found found_in(const fs::path& path) const {
    submitted::Found found = submitted::find(unwritten_lab(), {.solution = fs::absolute(path)});
    if (found.kind == submitted::Found::Kind::unclear)
      throw InputError("{}; give --from the file with main", found.failure->message);
    if (found.failure) throw InputError("{}: {}", path, found.failure->message);
    for (const std::string& other : found.other_programs) found.files.erase(other);
    return found;
  }

  void take_solution() {
    const submitted::Found found = found_in(existing_.solution);
    if (!found.note.empty())
      remarks_.push_back(replace_all(found.note, "graded", "The solution is") + '.');
    original_ = found.main;
    home_ = found.main.parent_path();
    for (const auto& [name, text] : found.sources) {
      code_ += text;
      if (name != found.name) helpers_.push_back(name);
    }
    if (found.files.size() == 1) {
      main_ = reference_ / "solution.cu";
      return put(main_, found.files.begin()->second);
    }
    fs::path top = fs::path(found.name).parent_path();
    for (const auto& [name, text] : found.files) {
      while (!sandbox::holds(top, name)) top = top.parent_path();
    }
    const auto place = [&](const fs::path& name) {
      return reference_ / "solution" / name.lexically_relative(top);
    };
    for (const auto& [name, text] : found.files) put(place(name), text);
    main_ = place(found.name);
  }

  void provide(const fs::path& file, const std::string& name) {
    if (std::ranges::count(draft_.program.provided, name) == 0)
      draft_.program.provided.push_back(name);
    put(lab_dir_ / name, read_file(file));
  }

  /// The name that a file gets in the lab's folder.
  static std::string name_in_lab(const fs::path& path) {
    const fs::path name = path.lexically_normal();
    return name.is_absolute() || *name.begin() == ".." ? name.filename() : name;
  }

  /// An argument may be a file, or hold several, as `a.raw,b.raw` and `--input=a.raw` do.
  std::string with_files_provided(const std::string& word) {
    const fs::path file = is_file(word) ? fs::path(word) : home_ / word;
    if (is_file(file)) {
      provide(file, name_in_lab(word));
      return name_in_lab(word);
    }
    const std::size_t cut = word.find_first_of(",=");
    if (cut == std::string::npos) return word;
    const std::string first = with_files_provided(word.substr(0, cut));
    return first + word[cut] + with_files_provided(word.substr(cut + 1));
  }

  /// A folder keeps its name, so that `#include "lib/x.h"` and the instructor's own copy still fit.
  void take_provided() {
    for (const fs::path& given : existing_.provided) {
      if (!fs::exists(given)) throw InputError("--provide: there is no {}", given);
      const fs::path path = fs::canonical(given);
      const fs::path top =
          sandbox::holds(fs::canonical(home_), path) ? fs::canonical(home_) : path.parent_path();
      const std::vector<fs::path> files =
          is_file(path) ? std::vector{path} : submitted::Tree(path, {}).files_below(path);
      for (const fs::path& file : files) {
        if (file != fs::canonical(original_)) provide(file, file.lexically_relative(top));
      }
    }
    if (existing_.provided.empty() && !helpers_.empty()) {
      remarks_.push_back(
          fmt::format("Students do not get the solution's other sources, such as {}. If they need "
                      "some, as they do a course's library, make the lab again with --provide.",
                      helpers_.front()));
    }
  }

  /// Files that an argument or a literal in the source names are data, which every solution gets.
  void take_cases() {
    std::string input;
    if (!existing_.input.empty()) {
      input = existing_.input.filename();
      put(lab_dir_ / input, read_file(existing_.input));
    }
    for (std::vector<std::string> arguments : existing_.cases) {
      for (std::string& word : arguments) word = with_files_provided(word);
      const std::size_t number = draft_.program.cases.size() + 1;
      draft_.program.cases.push_back({.id = number == 1 ? "main" : fmt::format("case-{}", number),
                                      .arguments = arguments,
                                      .input = input,
                                      .speed = number == 1});
    }
    submitted::Tree tree(home_, {});
    for (const fs::path& file : tree.files_below(home_)) {
      const std::string name = file.lexically_relative(home_);
      const bool is_named =
          contains(code_, '"' + name + '"') || contains(code_, "\"./" + name + '"');
      if (is_named && !project::is_code_name(file) && is_file(file)) provide(file, name);
    }
  }

  void take_starter() {
    const fs::path empty = layout::share_dir() / "source/templates/program-lab/solution.cu";
    if (existing_.starter.empty())
      return put(lab_dir_ / "solution.cu", fill_in(read_file(empty), draft_.name));
    const submitted::Found found = found_in(existing_.starter);
    for (const auto& [name, text] : found.sources) {
      if (name != found.name) put(lab_dir_ / fs::path(name).filename(), text);
    }
    put(lab_dir_ / "solution.cu",
        fmt::format("// overlab: {}\n{}", draft_.name.name, found.sources.at(found.name)));
  }

  /// An earlier run of the author's may have left its output among the data.
  void withdraw_outputs(const submitted::Program& program) {
    for (const std::string& name : rewritten_files(unwritten_lab(), program)) {
      std::erase(draft_.program.provided, name);
      files_.erase(lab_dir_ / name);
      fs::remove(course_.path() / lab_dir_ / name);
    }
  }

  void choose_answer() {
    const Lab lab = unwritten_lab();
    const submitted::Program program = submitted::build(lab, {lab.solution(), lab.reference});
    if (const std::optional<Failure>& failure = program.failure) {
      const Frame place = failure->site.frames.empty() ? Frame() : failure->site.frames[0];
      throw InputError("the program cannot be made a lab: {}{}{}",
                       place.line > 0 ? place_of(place.file, place.line) + ": " : "",
                       failure->message, failure->help.empty() ? "" : "; " + failure->help);
    }
    withdraw_outputs(program);
    AnswerRule& rule = draft_.program.answer;
    if (!existing_.checker.empty()) {
      take_checker();
      return choose_random_inputs();
    }

    draft_.proposal = propose_answer(observe(unwritten_lab(), program));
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
      put(reference_ / rule.checker, draft_.checker());
    }
    if (evidence == Evidence::values) return;
    remarks_.push_back(fmt::format(
        "The program prints none of its results, only the outcome of its own check (\"{}\"). So a "
        "student whose check is too weak can pass with a wrong answer. {}",
        draft_.proposal.forms.at(0), advice_on_evidence));
  }

  void take_checker() {
    const fs::path& checker = existing_.checker;
    draft_.program.answer = {.checker = checker.filename(), .tolerance = usual_tolerance};
    if (!is_file(checker) && is_file(Course::stock_dir() / "labs/checkers" / checker)) return;
    const std::string text = read_file(checker);
    put(reference_ / checker.filename(), text);
    for (const fs::path& folder :
         {Course::stock_dir() / "labs/checkers", fs::absolute(checker).parent_path()}) {
      for (const fs::path& header : entries_of(folder)) {
        if (header.extension() == ".h" && contains(text, '"' + header.filename().string() + '"'))
          put(reference_ / header.filename(), read_file(header));
      }
    }
  }

  /// The first kind on which the checker still accepts the instructor's program.
  void choose_random_inputs() {
    for (const RandomInputs kind : {RandomInputs::floats, RandomInputs::bytes}) {
      draft_.program.answer.random_inputs = kind;
      const Lab lab = written_lab();
      if (checked(lab, lab.solution()).result.status == Status::passed) return;
    }
    draft_.program.answer.random_inputs = RandomInputs::no;
    remarks_.emplace_back(
        "The checker does not accept the program on random inputs, so it gets each program's own. "
        "Those can hide a wrong kernel, as an array of ones does.");
  }

  Lab written_lab() {
    put("rubric" / fs::path(draft_.name.folder + ".yaml"), draft_.rubric());
    return Course(course_.path()).lab(draft_.name.folder);
  }

  static check::Checked checked(const Lab& lab, const fs::path& solution) {
    return check::check(lab, {solution}, {.backend = check::Backend::sim});
  }

  void choose_criteria() {
    const Lab lab = written_lab();
    check::Checked first = checked(lab, lab.solution());
    const double overlap = first.result.metrics.model_overlap.value_or(0);
    if (first.result.status == Status::passed && overlap >= least_overlap) {
      draft_.overlap = std::min(Thresholds().model_overlap, std::floor(overlap * 0.9 * 20) / 20);
    } else if (first.result.status == Status::passed) {
      remarks_.push_back(fmt::format(
          "The program's overlap is {:.2f}, so the lab gives no points for overlap.", overlap));
    }
    const Result result =
        check::rescore(written_lab(), std::move(first.trace), std::nullopt).result;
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
      put(main_, files_.at(main_) + fmt::format("\n// expect-anywhere: warning {}\n", code));
    for (const Finding& finding : result.findings) {
      if (finding.severity == Severity::warning)
        remarks_.push_back(fmt::format("The program has a {}.", place_of(finding)));
    }
  }

  void declare_starter() {
    const Lab lab = written_lab();
    const Result result = checked(lab, lab.starter()).result;
    if (result.status == Status::unjudged)
      throw InputError("the starter cannot be judged: {}", result.reason);
    if (result.score == result.max_score)
      throw InputError(
          "the starter gets full marks, since its answer is right and it overlaps as well as the "
          "solution does; leave out --starter, and add a criterion for what your task asks");
    put(reference_ / "starter.expect", join(codes_of(result, Severity::error), "\n") + '\n');
  }

  const ExistingProgram& existing_;
  Draft draft_;
  fs::path lab_dir_;  ///< in a course, as are the next two
  fs::path reference_;
  fs::path main_;
  fs::path original_;                 ///< the author's main file
  fs::path home_;                     ///< its folder
  std::string code_;                  ///< all of the solution's
  std::vector<std::string> helpers_;  ///< its sources besides the main file
  TempDir course_;
  CourseFiles files_;
  std::vector<std::string> remarks_;
};

}  // namespace

NewLab lab_from_program(const fs::path& course_dir, const std::string& name,
                        const ExistingProgram& program) {
  Converter converter(name_new_lab(course_dir, name), program);
  const CourseFiles files = converter.convert();
  return {write_new_files(course_dir, files), converter.remarks()};
}

}  // namespace overlab::authoring
