#include "app/staff/hosted/guard.h"

#include <sys/stat.h>

#include <array>

#include "base/sandbox/other_user.h"
#include "base/sandbox/view.h"
#include "run/compile/sources.h"
#include "run/compile/toolkit.h"
#include "run/submitted/submitted.h"

namespace overlab::hosted {
namespace {

using sandbox::Confinement;

/// Where the sites put the course's files, copies of them, and the results.
constexpr std::array site_folders{"/autograder", "/grade"};

std::vector<fs::path> courses_with(const Course& course) {
  std::vector<fs::path> courses = sandbox::own_courses();
  courses.push_back(course.dir());
  return courses;
}

std::vector<fs::path> secrets_of(const Course& course) {
  std::vector<fs::path> secrets = courses_with(course);
  secrets.insert(secrets.end(), site_folders.begin(), site_folders.end());
  return secrets;
}

Confinement required_confinement() {
  if (const std::optional<Confinement> best = sandbox::best_confinement()) return *best;
  throw MachineError(
      "this machine cannot confine students' code, which could then read the answer keys and write "
      "its own grade. The course's staff can allow that with --no-sandbox.\n{}\nNor can an "
      "unprivileged user: {}.",
      sandbox::isolation_problem(), sandbox::problem_with(Confinement::user));
}

}  // namespace

Guard::Guard(const Course& course, const fs::path& upload)
    : isolation_{.hidden = secrets_of(course), .confinement = required_confinement()} {
  isolation_.hidden.insert(isolation_.hidden.end(), {upload, fs::temp_directory_path()});
  if (isolation_.confinement == Confinement::user) close_files(course);
}

void Guard::close_files(const Course& course) {
  closed_.emplace();
  ::umask(S_IWGRP | S_IWOTH);  // the user must be able to read what we put in the cache
  std::error_code ignored;
  fs::create_directories(cache_ / "staging", ignored);
  if (!sandbox::barrier_to(cache_ / "staging").empty()) {
    cache_ = open_cache_.emplace().path();
    fs::permissions(cache_, fs::perms::others_exec, fs::perm_options::add);
  }
  closed_->close(secrets_of(course), {layout::lib_dir(), compile::require_toolkit().root, cache_});
  const fs::path results = fs::canonical("/proc/self/fd/1", ignored);
  if (is_file(results)) closed_->protect(results);
}

check::Options Guard::confine(check::Options options) const {
  options.isolation = isolation_;
  options.cache = cache_;
  return options;
}

void refuse_included_keys(const Course& course, const Lab& lab,
                          const check::Submission& submission) {
  const fs::path root = fs::canonical(submission.root);
  std::vector<std::string> names;
  if (lab.rubric.program) {
    const submitted::Request request{submission.solution, root, submission.program_line};
    for (const auto& [name, text] : submitted::find(lab, request).files) names.push_back(name);
  } else {
    for (const auto& file : compile::read_sources(submission.solution, lab.dir, root).files)
      names.push_back(file.shown);
  }
  for (const fs::path& folder : courses_with(course)) {
    const fs::path keys = fs::weakly_canonical(fs::absolute(folder / "reference"));
    if (!sandbox::holds(root, keys)) continue;
    for (const std::string& name : names) {
      if (sandbox::holds(keys, fs::weakly_canonical(root / name)))
        throw InputError("the solution takes in {}, which is the course's", name);
    }
  }
}

}  // namespace overlab::hosted
