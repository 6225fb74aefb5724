#include <algorithm>

#include "app/staff/authoring/authoring.h"
#include "app/staff/authoring/colab.h"
#include "app/student/workspace/workspace.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/view.h"
#include "run/compile/sources.h"

// A handout is made by naming what goes in, never by leaving things out of a copy, so that a new
// kind of staff file cannot leak into it.
namespace overlab::authoring {
namespace {

void require_empty(const fs::path& dir) {
  if (!fs::exists(dir)) return;
  const auto is_git = [](const fs::directory_entry& entry) {
    return entry.path().filename() == ".git";
  };
  if (!fs::is_directory(dir) || !std::ranges::all_of(fs::directory_iterator(dir), is_git)) {
    throw InputError(
        "{} is not empty, and what it holds would reach the students; name a new folder", dir);
  }
}

/// The copy is the user's to edit, even where the installed original is read-only.
void copy_one(const fs::path& from, const fs::path& to) {
  write_file(to, read_file(from));
  constexpr auto executable =
      fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  fs::permissions(to, fs::status(from).permissions() & executable, fs::perm_options::add);
}

void copy_source(const fs::path& source, const fs::path& dir) {
  if (!is_file(source / "CMakeLists.txt"))
    throw InputError("this overlab came in a handout, which has no source to pass on");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source)) {
    const fs::path name = entry.path().lexically_relative(source);
    // The model lab has a reference, and it is close to the first labs' answers.
    if (entry.is_regular_file() && !name.native().starts_with("templates/lab/"))
      copy_one(entry, dir / name);
  }
}

/// Students get only some of the manual. A link to another page becomes its words.
std::string without_dead_links(const fs::path& page) {
  std::string text = read_file(page);
  for (std::size_t at = text.find("]("); at != text.npos; at = text.find("](", at + 1)) {
    const std::string target = text.substr(at + 2, text.find_first_of("#)", at) - at - 2);
    if (!target.ends_with(".md") || is_file(page.parent_path() / target)) continue;
    text.erase(at, text.find(')', at) + 1 - at);
    text.erase(text.rfind('[', at), 1);
  }
  return text;
}

void copy_program(const Package* package, const fs::path& dir) {
  const fs::path source = layout::share_dir() / "source";
  if (package == nullptr) {
    copy_source(source, dir);
  } else {
    copy_one(source / "templates/handout/run", dir / "run");
    package->write_for_students(dir / "overlab.tar.gz");
  }
  for (const fs::path& page : entries_of(source / "docs")) {
    write_file(dir / "docs" / page.filename(), without_dead_links(page));
  }
  copy_one(source / "templates/handout/README.md", dir / "README.md");
  write_file(dir / ".gitignore", "/build/\n/.env/\n");
}

void copy_driver(const Lab& lab, const fs::path& dir) {
  const fs::path drivers = fs::canonical(lab.driver.parent_path());
  for (const compile::SourceFile& file :
       compile::read_sources(lab.driver, lab.dir, drivers).files) {
    copy_one(file.path, dir / "labs/drivers" / file.shown);
  }
}

bool has_secret_checker(const Lab& lab) { return sandbox::holds(lab.reference, lab.checker); }

/// Puts it in `folder` under the name that the rubric gives it, with the headers beside it.
void copy_checker(const Lab& lab, const fs::path& folder) {
  const fs::path copy = folder / lab.rubric.program->answer.checker;
  copy_one(lab.checker, copy);
  for (const fs::path& file : entries_of(lab.checker.parent_path())) {
    if (file.extension() == ".h") copy_one(file, copy.parent_path() / file.filename());
  }
}

void copy_tree(const fs::path& from, const fs::path& to) {
  if (is_file(from)) copy_one(from, to);
  if (!fs::is_directory(from)) return;
  for (const fs::path& entry : entries_of(from)) copy_tree(entry, to / entry.filename());
}

void copy_lab(const Course& course, const Lab& lab, const fs::path& dir) {
  for (const fs::path& file : workspace::student_files(lab))
    copy_one(lab.dir / file, dir / "labs" / lab.folder / file);
  const fs::path rubric = fs::path("rubric") / (lab.folder + ".yaml");
  copy_one(course.dir() / rubric, dir / rubric);
  if (!lab.driver.empty()) copy_driver(lab, dir);
  if (!lab.checker.empty() && !has_secret_checker(lab)) copy_checker(lab, dir / "labs/checkers");
}

}  // namespace

std::size_t write_handout(const fs::path& dir, const Course& course,
                          const std::optional<Assignment>& assignment,
                          const HandoutOptions& options) {
  require_empty(dir);
  const std::vector<Lab> labs = workspace::labs_of(course, assignment);
  std::vector<Assignment> assignments;
  if (assignment) {
    assignments = {*assignment};
  } else {
    for (const std::string& name : assignment_names(course))
      assignments.push_back(load_assignment(course, name));
  }

  copy_program(options.package, dir);
  write_file(dir / "labs.ipynb", colab_notebook(labs, options.url));
  for (const Lab& lab : labs) copy_lab(course, lab, dir);
  for (const Assignment& each : assignments)
    copy_one(each.file, dir / "assignments" / (each.name + ".yaml"));
  return labs.size();
}

void add_answers(const fs::path& handout, const Lab& lab) {
  const fs::path folder = handout / "reference" / lab.folder;
  if (lab.key) copy_one(lab.reference / answers_file, folder / answers_file);
  if (!lab.rubric.program) return;
  if (lab.rubric.program->answer.by_output())
    copy_tree(lab.solution(), folder / lab.solution().filename());
  if (!has_secret_checker(lab)) return;
  // A checker may read the files beside it.
  for (const fs::path& file : entries_of(lab.reference)) {
    if (is_file(file) && file != lab.solution()) copy_one(file, folder / file.filename());
  }
  copy_checker(lab, folder);
}

}  // namespace overlab::authoring
