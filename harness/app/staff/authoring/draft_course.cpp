#include "app/staff/authoring/draft_course.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "run/submitted/tree.h"

namespace overlab::authoring {
namespace {

/// The name that a file gets in the lab's folder.
std::string name_in_lab(const fs::path& path) {
  const fs::path name = path.lexically_normal();
  return name.is_absolute() || *name.begin() == ".." ? name.filename() : name;
}

}  // namespace

DraftCourse::DraftCourse(const LabName& name, const ExistingProgram& existing)
    : draft{.name = name, .program = {.flags = existing.flags}},
      lab_dir("labs" / fs::path(name.folder)),
      reference("reference" / fs::path(name.folder)),
      existing_(existing) {
  take_solution();
  take_provided();
  take_cases();
  take_starter();
  if (!existing.checker.empty()) take_checker();
}

void DraftCourse::put(const fs::path& file, const std::string& bytes) {
  write_file(folder_.path() / file, files_[file] = bytes);
}

void DraftCourse::withdraw(const std::string& name) {
  std::erase(draft.program.provided, name);
  files_.erase(lab_dir / name);
  fs::remove(folder_.path() / lab_dir / name);
}

Lab DraftCourse::unwritten_lab() const {
  Lab lab{draft.name, folder_.path() / lab_dir, folder_.path() / reference};
  lab.rubric.program = draft.program;
  lab.rubric.program->answer = {.lines = ""};  // so that all of the output is kept
  return lab;
}

Lab DraftCourse::written_lab() {
  put("rubric" / fs::path(draft.name.folder + ".yaml"), draft.rubric());
  return Course(folder_.path()).lab(draft.name.folder);
}

submitted::Found DraftCourse::found_in(const fs::path& path) const {
  submitted::Found found = submitted::find(unwritten_lab(), {.solution = fs::absolute(path)});
  if (found.kind == submitted::Found::Kind::unclear)
    throw InputError("{}; give --from the file with main", found.failure->message);
  if (found.failure) throw InputError("{}: {}", path, found.failure->message);
  for (const std::string& other : found.other_programs) found.files.erase(other);
  return found;
}

void DraftCourse::take_solution() {
  const submitted::Found found = found_in(existing_.solution);
  if (!found.note.empty())
    remarks.push_back(replace_all(found.note, "graded", "The solution is") + '.');
  original = found.main;
  home_ = found.main.parent_path();
  for (const auto& [name, text] : found.sources) {
    code_ += text;
    if (name != found.name) helpers_.push_back(name);
  }
  if (found.files.size() == 1) {
    main = reference / "solution.cu";
    return put(main, found.files.begin()->second);
  }
  fs::path top = fs::path(found.name).parent_path();
  for (const auto& [name, text] : found.files) {
    while (!sandbox::holds(top, name)) top = top.parent_path();
  }
  const auto place = [&](const fs::path& name) {
    return reference / "solution" / name.lexically_relative(top);
  };
  for (const auto& [name, text] : found.files) put(place(name), text);
  main = place(found.name);
}

void DraftCourse::provide(const fs::path& file, const std::string& name) {
  if (std::ranges::count(draft.program.provided, name) == 0) draft.program.provided.push_back(name);
  put(lab_dir / name, read_file(file));
}

/// An argument may be a file, or hold several, as `a.raw,b.raw` and `--input=a.raw` do.
std::string DraftCourse::with_files_provided(const std::string& word) {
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
void DraftCourse::take_provided() {
  for (const fs::path& given : existing_.provided) {
    if (!fs::exists(given)) throw InputError("--provide: there is no {}", given);
    const fs::path path = fs::canonical(given);
    const fs::path top =
        sandbox::holds(fs::canonical(home_), path) ? fs::canonical(home_) : path.parent_path();
    const std::vector<fs::path> files =
        is_file(path) ? std::vector{path} : submitted::Tree(path, {}).files_below(path);
    for (const fs::path& file : files) {
      if (file != fs::canonical(original)) provide(file, file.lexically_relative(top));
    }
  }
  if (existing_.provided.empty() && !helpers_.empty()) {
    remarks.push_back(
        fmt::format("Students do not get the solution's other sources, such as {}. If they need "
                    "some, as they do a course's library, make the lab again with --provide.",
                    helpers_.front()));
  }
}

/// Files that an argument or a literal in the source names are data, which every solution gets.
void DraftCourse::take_cases() {
  std::string input;
  if (!existing_.input.empty()) {
    input = existing_.input.filename();
    put(lab_dir / input, read_file(existing_.input));
  }
  for (std::vector<std::string> arguments : existing_.cases) {
    for (std::string& word : arguments) word = with_files_provided(word);
    const std::size_t number = draft.program.cases.size() + 1;
    draft.program.cases.push_back({.id = number == 1 ? "main" : fmt::format("case-{}", number),
                                   .arguments = arguments,
                                   .input = input,
                                   .speed = number == 1});
  }
  submitted::Tree tree(home_, {});
  for (const fs::path& file : tree.files_below(home_)) {
    const std::string name = file.lexically_relative(home_);
    const bool is_named = contains(code_, '"' + name + '"') || contains(code_, "\"./" + name + '"');
    if (is_named && !project::is_code_name(file) && is_file(file)) provide(file, name);
  }
}

void DraftCourse::take_starter() {
  const fs::path empty = layout::share_dir() / "source/templates/program-lab/solution.cu";
  if (existing_.starter.empty())
    return put(lab_dir / "solution.cu", fill_in(read_file(empty), draft.name));
  const submitted::Found found = found_in(existing_.starter);
  for (const auto& [name, text] : found.sources) {
    if (name != found.name) put(lab_dir / fs::path(name).filename(), text);
  }
  put(lab_dir / "solution.cu",
      fmt::format("// overlab: {}\n{}", draft.name.name, found.sources.at(found.name)));
}

void DraftCourse::take_checker() {
  const fs::path& checker = existing_.checker;
  draft.program.answer = {.checker = checker.filename(), .tolerance = usual_tolerance};
  if (!is_file(checker) && is_file(Course::stock_dir() / "labs/checkers" / checker)) return;
  const std::string text = read_file(checker);
  put(reference / checker.filename(), text);
  for (const fs::path& folder :
       {Course::stock_dir() / "labs/checkers", fs::absolute(checker).parent_path()}) {
    for (const fs::path& header : entries_of(folder)) {
      if (header.extension() == ".h" && contains(text, '"' + header.filename().string() + '"'))
        put(reference / header.filename(), read_file(header));
    }
  }
}

}  // namespace overlab::authoring
