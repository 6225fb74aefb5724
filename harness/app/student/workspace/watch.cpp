#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "app/student/workspace/programs.h"
#include "app/student/workspace/progress.h"
#include "app/student/workspace/target.h"
#include "base/environment.h"

// Watching reads the files a few times a second rather than asking the kernel for events. That
// works however an editor saves (in place, by rename, by deleting first), and on the network and
// Windows drives where students keep their work, which send no events.
namespace overlab::workspace {
namespace {

constexpr auto glance = std::chrono::milliseconds(150);

struct Watched {
  TargetRequest request;
  fs::path solution;
  fs::path lab_dir;
  std::optional<Lab> program_lab;
  std::string seen;

  std::string look_at_program() const {
    try {
      const submitted::Found found = submitted::find(
          *program_lab, {.solution = solution, .program_line = request.program_line});
      std::error_code missing;
      const auto saved = fs::last_write_time(found.main, missing).time_since_epoch().count();
      if (found.main.empty()) return "";
      return state_of(found, papers_of(*program_lab, solution, found)) + std::to_string(saved);
    } catch (const std::runtime_error&) {
      return "";
    }
  }

  /// Empty while the solution is not there. The time makes a save with no change count too.
  std::string look() const {
    if (program_lab) return look_at_program();
    std::error_code missing;
    const auto saved = fs::last_write_time(solution, missing).time_since_epoch().count();
    const std::string state = state_of(solution, lab_dir);
    return missing || state.empty() ? "" : state + std::to_string(saved);
  }
};

/// A request that names no file and no lab is for every lab of the workspace.
std::vector<Watched> files_to_watch(const TargetRequest& request, const Target& first) {
  std::vector<Watched> files;
  const auto add = [&](const fs::path& solution, const LabName& lab) {
    const std::optional<Lab> program = program_lab(first.course, lab);
    files.push_back(
        {{solution.string(), lab.name, request.course, program ? request.program_line : ""},
         solution,
         first.course.dir() / "labs" / lab.folder,
         program});
    files.back().seen = files.back().look();
  };
  if (!first.workspace.empty() && request.lab.empty() &&
      (request.path.empty() || is_same_file(request.path, first.workspace))) {
    const Workspace workspace{.root = first.workspace};
    for (const LabName& lab : workspace.labs(first.course))
      add(program_lab(first.course, lab) ? workspace.folder(lab) : workspace.solution(lab), lab);
  } else {
    add(first.solution, first.lab);
  }
  return files;
}

/// Waits for a change, and then for the editor to finish writing.
const Watched& next_save(std::vector<Watched>& files) {
  while (true) {
    std::this_thread::sleep_for(glance);
    for (Watched& file : files) {
      const std::string now = file.look();
      if (now.empty() || now == file.seen) continue;
      std::this_thread::sleep_for(glance / 3);
      if (file.look() != now) continue;
      file.seen = now;
      return file;
    }
  }
}

void show(const Target& target, const std::function<void(const Target&)>& check) {
  if (::isatty(STDOUT_FILENO) != 0 && environment_value("TERM", "dumb") != "dumb") {
    std::fputs("\033[H\033[2J", stdout);
  }
  std::fflush(stdout);
  fmt::print(stderr, "Checking {}\n", target.solution);
  check(target);
}

}  // namespace

void watch(const TargetRequest& request, const std::function<void(const Target&)>& check) {
  const Target first = locate(request);
  std::vector<Watched> files = files_to_watch(request, first);
  show(first, check);
  while (true) {
    std::fflush(stdout);
    fmt::print(stderr, "\nWatching: save {} to check it. Ctrl-C stops.\n",
               files.size() == 1 ? files.front().solution.string() : "any lab's solution");
    try {
      show(locate(next_save(files).request), check);
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "overlab: {}\n", error.what());
    }
  }
}

}  // namespace overlab::workspace
