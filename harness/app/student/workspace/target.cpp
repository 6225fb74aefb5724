#include "app/student/workspace/target.h"

#include <algorithm>

#include "app/student/workspace/programs.h"
#include "app/student/workspace/progress.h"
#include "base/text.h"
#include "run/compile/notebook.h"

namespace overlab::workspace {
namespace {

/// solution.cu, or else the folder's only CUDA source; empty if it has none.
fs::path solution_in(const fs::path& dir) {
  if (is_file(dir / "solution.cu")) return (dir / "solution.cu").lexically_normal();
  std::vector<std::string> names;
  for (const fs::path& entry : entries_of(dir)) {
    const std::string name = entry.filename();
    if (is_file(entry) && !name.starts_with('.') && to_lower(name).ends_with(".cu"))
      names.push_back(name);
  }
  if (names.size() > 1) {
    throw InputError(
        "{} has no solution.cu, and could mean any of {}; name the file, or give a whole "
        "program's lab with --lab",
        dir == "." ? "this folder" : dir.string(), join(names, ", "));
  }
  return names.empty() ? fs::path() : (dir / names.front()).lexically_normal();
}

/// The lab in whose folder `path` lies.
const LabName* lab_around(const fs::path& path, const Workspace& workspace, const Course& course) {
  return course.lab_of_folder(*fs::canonical(path).lexically_relative(workspace.root).begin());
}

fs::path own_solution(const Workspace& workspace, const LabName& lab) {
  const fs::path solution = workspace.solution(lab);
  if (is_file(solution)) return solution;
  throw InputError("there is no {}; `overlab reset {}` puts the starter there", solution, lab.name);
}

/// In a workspace a whole program is its lab's folder.
fs::path own_work(const Workspace& workspace, const Course& course, const LabName& lab) {
  const bool is_folder = program_lab(course, lab) && fs::is_directory(workspace.folder(lab));
  return is_folder ? workspace.folder(lab) : own_solution(workspace, lab);
}

/// Sets `lab` where the place alone says it.
fs::path solution_in_workspace(const fs::path& dir, const Workspace& workspace,
                               const Course& course, const LabName*& lab, bool dir_was_named) {
  const LabName* around = lab_around(dir, workspace, course);
  const bool elsewhere = lab != nullptr && around != nullptr && lab != around && !dir_was_named;
  if (!elsewhere && !fs::equivalent(dir, workspace.root)) {
    const LabName* meant = lab != nullptr      ? lab
                           : around != nullptr ? around
                                               : lab_marked_in(dir, course);
    if (meant != nullptr && program_lab(course, *meant)) {
      lab = meant;
      return around == meant && !dir_was_named ? workspace.folder(*meant) : dir;
    }
    if (fs::path solution = solution_in(dir); !solution.empty()) return solution;
  }
  if (lab == nullptr) lab = around;
  if (lab != nullptr) return own_work(workspace, course, *lab);

  const std::vector<Standing> all = standings(workspace, course);
  if (all.empty()) {
    throw InputError("this workspace has no labs; `overlab init {}` adds them",
                     fs::proximate(workspace.root));
  }
  const Standing* next = at_hand(all);
  lab = &course.name_of((next != nullptr ? *next : all.back()).lab.folder);
  return own_work(workspace, course, *lab);
}

/// Sets `asked` for a whole program.
fs::path solution_in_plain_folder(const fs::path& dir, const Course& course,
                                  const LabName*& asked) {
  const LabName* meant = asked != nullptr ? asked : lab_marked_in(dir, course);
  if (meant != nullptr && program_lab(course, *meant)) {
    asked = meant;
    const fs::path own = (dir / meant->folder).lexically_normal();
    return fs::is_directory(own) ? own : dir;
  }
  if (asked != nullptr && !is_file(dir / "solution.cu")) {
    for (const std::string& folder : {asked->folder, asked->name}) {
      if (is_file(dir / folder / "solution.cu"))
        return (dir / folder / "solution.cu").lexically_normal();
    }
  }
  if (fs::path solution = solution_in(dir); !solution.empty()) return solution;
  throw InputError(
      "there is no solution.cu in {}; name a file, give a whole program's lab with --lab, "
      "or start the course with `overlab init DIR`",
      dir == "." ? "this folder" : dir.string());
}

/// For a notebook, what its cells write, the last first.
std::string code_in(const fs::path& solution) {
  if (!compile::is_notebook(solution.native())) return read_file(solution);
  std::string code;
  for (const auto& file : compile::files_in_notebook(read_file(solution), solution.string()))
    code.insert(0, file.text);
  return code;
}

const LabName& lab_of(const fs::path& solution, const Course& course) {
  const std::string text = code_in(solution);
  if (const LabName* lab = course.infer(solution, text)) return *lab;
  if (const std::string marked = marked_lab(text); !marked.empty()) return course.name_of(marked);
  throw InputError(
      "which lab is {} for? Say so with --lab LAB (`overlab list` has the names), "
      "or keep the starter's `// overlab: LAB` line",
      solution);
}

const LabName* checked_last(const Course& course) {
  const LabName* last = nullptr;
  auto latest = fs::file_time_type::min();
  for (const LabName& lab : course.labs()) {
    std::error_code never;
    const auto time = fs::last_write_time(progress_file({}, course, lab), never);
    if (!never && time > latest) std::tie(last, latest) = std::pair(&lab, time);
  }
  return last;
}

}  // namespace

Target locate(const TargetRequest& request) {
  fs::path path = request.path.empty() ? "." : request.path;
  const std::optional<Workspace> workspace = find_workspace(path);
  const Course course = open_course(request.course, workspace);
  const LabName* asked = request.lab.empty() ? nullptr : &course.name_of(request.lab);

  std::error_code error;
  bool named = !request.path.empty();
  if (!fs::exists(path, error)) {
    // `overlab check 2` in a workspace.
    if (!workspace || asked != nullptr || request.path.find_first_of("./") != std::string::npos)
      throw InputError("there is no file or folder {}", request.path);
    asked = &course.name_of(request.path);
    path = ".";
    named = false;
  }

  // An editor's key that checks the open file is often pressed in one of these.
  const fs::path name = path.filename();
  if (name == "lab.h" || name == "README.md" || name == answers_file) {
    if (const fs::path own = path.parent_path() / "solution.cu"; is_file(own)) path = own;
  }

  fs::path solution = path;
  if (fs::is_directory(path)) {
    solution = workspace ? solution_in_workspace(path, *workspace, course, asked, named)
                         : solution_in_plain_folder(path, course, asked);
  } else if (!is_file(path)) {
    throw InputError("{} is not a plain file; save the solution and name that", path);
  }

  Target target{course, course.lab((asked != nullptr ? *asked : lab_of(solution, course)).name),
                solution};
  target.program_line = request.program_line;
  if (workspace && (is_same_file(solution, workspace->solution(target.lab)) ||
                    is_same_file(solution, workspace->folder(target.lab)))) {
    target.workspace = workspace->root;
  }
  if (target.lab.rubric.program) {
    const submitted::Found found = program_of(target);
    target.papers = papers_of(target.lab, solution, found);
    target.state = state_of(found, target.papers);
    if (workspace && lab_around(solution, *workspace, course) == course.find(target.lab.folder))
      target.workspace = workspace->root;
    return target;
  }
  if (!request.program_line.empty())
    throw InputError("--program is for a lab that takes a whole program, and {} does not",
                     target.lab.name);
  target.papers = solution.parent_path();
  target.state = state_of(solution, target.lab.dir);
  return target;
}

Target locate_lab(const TargetRequest& request) {
  const std::optional<Workspace> workspace = find_workspace(".");
  const Course course = open_course(request.course, workspace);
  if (!request.lab.empty())
    return {course, course.lab(request.lab), {}, workspace ? workspace->root : ""};
  try {
    return locate(request);
  } catch (const InputError&) {
    if (workspace) throw;
    const LabName* last = checked_last(course);
    if (last == nullptr)
      throw InputError("which lab? Give its name or number; `overlab list` has them");
    return {course, course.lab(last->name)};
  }
}

void remember(const Target& target, const Result& result) {
  const fs::path file = progress_file(target.workspace, target.course, target.lab);
  Progress progress{
      target.state, result.status, result.score, result.max_score, {}, load_progress(file).hints};
  for (const Finding& finding : result.findings) {
    if (finding.severity != Severity::note &&
        std::ranges::count(progress.codes, finding.code) == 0) {
      progress.codes.push_back(finding.code);
    }
  }
  save_progress(file, progress);
}

}  // namespace overlab::workspace
