#include "app/student/workspace/workspace.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/layout.h"
#include "base/lists.h"
#include "run/compile/toolkit.h"
#include "run/project/project.h"

namespace overlab::workspace {
namespace {

constexpr const char* settings_file = ".overlab/workspace.json";

std::optional<Workspace> read_workspace(const fs::path& root) {
  const fs::path file = root / settings_file;
  if (!is_file(file)) return std::nullopt;
  const json::Value settings = json::load(file);
  return Workspace{root, settings["course"].string(), settings["assignment"].string()};
}

void write_settings(const Workspace& workspace) {
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("course", workspace.course.string());
  out.field("assignment", workspace.assignment).end_object();
  write_file(workspace.root / settings_file, out.str() + '\n');
}

/// clangd reads these for every file below the workspace.
std::string compile_flags() {
  const std::optional<compile::Toolkit> toolkit = compile::find_toolkit();
  const fs::path include = toolkit ? toolkit->include_dir : "/usr/local/cuda/include";
  std::string flags =
      "-xcuda\n-std=c++17\n--cuda-host-only\n-nocudainc\n-nocudalib\n"
      "-Wno-unknown-cuda-version\n-include\n.overlab/clangd.h\n";
  // Naming /usr/include again would put it before the C++ library's own headers.
  if (!include.empty() && include != "/usr/include")
    flags += fmt::format("-isystem\n{}\n", include);
  return flags;
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// The course folder that the current folder lies in, if it has labs of its own. A checkout and a
/// handout have none: their labs are built into the program's course.
fs::path own_course_around() {
  std::error_code ignored;
  for (fs::path dir = fs::current_path(ignored); dir.has_relative_path(); dir = dir.parent_path()) {
    for (const fs::directory_entry& rubric : fs::directory_iterator(dir / "rubric", ignored)) {
      const fs::path lab = "labs" / rubric.path().stem();
      if (is_there(dir / lab / "solution.cu") && !is_there(Course::stock_dir() / lab)) return dir;
    }
  }
  return {};
}

}  // namespace

std::vector<LabName> Workspace::labs(const Course& from) const {
  return those(from.labs(),
               [&](const LabName& lab) { return fs::is_directory(root / lab.folder); });
}

fs::path Workspace::folder(const LabName& lab) const {
  return (root / lab.folder).lexically_proximate(fs::current_path());
}

fs::path Workspace::solution(const LabName& lab) const {
  return (root / lab.folder / "solution.cu").lexically_proximate(fs::current_path());
}

std::optional<Workspace> find_workspace(const fs::path& path) {
  std::error_code ignored;
  for (fs::path dir = fs::weakly_canonical(fs::absolute(path), ignored); dir.has_relative_path();
       dir = dir.parent_path()) {
    if (std::optional<Workspace> workspace = read_workspace(dir)) return workspace;
  }
  return std::nullopt;
}

Course open_course(const std::string& option, const std::optional<Workspace>& workspace) {
  if (option.empty() && !workspace) return Course(own_course_around());
  if (!option.empty() || workspace->course.empty()) return Course(option);
  if (!fs::exists(workspace->course)) {
    throw InputError(
        "this workspace's course was in {}, which is gone; say where it is now with "
        "`overlab init {} --course DIR`",
        workspace->course, fs::proximate(workspace->root));
  }
  return Course(workspace->course);
}

std::vector<Lab> labs_of(const Course& course, const std::optional<Assignment>& assignment) {
  std::vector<Lab> labs;
  for (const LabName& lab : course.labs()) {
    if (!assignment || std::ranges::count(assignment->labs, lab.name, &Assignment::Part::lab) > 0)
      labs.push_back(course.lab(lab.name));
  }
  if (labs.empty()) throw InputError("the course in {} has no labs", course.dir());
  return labs;
}

std::vector<fs::path> student_files(const Lab& lab) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(lab.dir)) {
    // An author who tries a lab in its own folder leaves answers and an editor's files there.
    const std::string name = entry.path().filename().string();
    const bool stray = name == answers_file || name.starts_with('.') || name.ends_with('~');
    if (entry.is_regular_file() && !stray)
      files.push_back(entry.path().lexically_relative(lab.dir));
  }
  std::ranges::sort(files);
  return files;
}

Made init(const fs::path& dir, const Course& course, const std::optional<Assignment>& assignment) {
  if (is_there(dir) && !fs::is_directory(dir))
    throw InputError("{} is a file; name a folder for the workspace", dir);
  const std::vector<Lab> labs = labs_of(course, assignment);

  std::error_code error;
  fs::create_directories(dir, error);
  if (error) throw InputError("cannot make {}: {}", dir, error.message());

  Made made{.workspace = {fs::canonical(dir), course.is_stock() ? "" : course.dir()}};
  const fs::path& root = made.workspace.root;
  if (assignment) {
    const bool in_course = assignment->file.parent_path() == course.dir() / "assignments";
    made.workspace.assignment =
        in_course ? assignment->name : fs::absolute(assignment->file).string();
  }
  const auto offer = [&](const fs::path& file, std::string_view text) {
    if (is_there(root / file)) {
      ++made.kept;
    } else {
      write_file(root / file, text);
      ++made.written;
    }
  };

  for (const Lab& lab : labs) {
    const fs::path folder = lab.folder;
    for (const fs::path& file : student_files(lab)) offer(folder / file, read_file(lab.dir / file));
    if (!lab.rubric.questions.empty()) offer(folder / answers_file, blank_answers(lab.rubric));
  }
  const fs::path templates = layout::share_dir() / "source/templates/workspace";
  offer("README.md", read_file(templates / "README.md"));
  offer("compile_flags.txt", compile_flags());
  offer(".overlab/clangd.h", read_file(templates / "clangd.h"));
  offer(".overlab/.gitignore", "/backups/\n/progress/\n");
  write_settings(made.workspace);
  return made;
}

std::vector<fs::path> reset(const Workspace& workspace, const Lab& lab) {
  std::vector<fs::path> backups;
  for (const fs::path& name : student_files(lab)) {
    const fs::path file = workspace.root / lab.folder / name;
    const std::string fresh = read_file(lab.dir / name);
    if (fs::exists(file)) {
      if (!project::is_code_name(name)) continue;
      const std::string old = read_file(file);
      if (old == fresh) continue;
      // The ending keeps a grader that is given the whole workspace from taking it for a solution.
      fs::path backup;
      for (int number = 1; backup.empty() || is_there(backup); ++number) {
        backup =
            workspace.notes() / "backups" / lab.folder / fmt::format("{}.{}.bak", name, number);
      }
      write_file(backup, old);
      backups.push_back(backup);
    }
    write_file(file, fresh);
  }
  const fs::path answers = workspace.root / lab.folder / answers_file;
  if (!lab.rubric.questions.empty() && !is_there(answers))
    write_file(answers, blank_answers(lab.rubric));
  return backups;
}

}  // namespace overlab::workspace
