#include "app/student/workspace/progress.h"

#include <algorithm>

#include "app/student/workspace/programs.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/layout.h"
#include "judge/score/result_json.h"
#include "run/compile/sources.h"

namespace overlab::workspace {
namespace {

bool is_untouched(const fs::path& solution, const fs::path& lab_dir) {
  return !fs::is_regular_file(solution) ||
         decode_text(read_file(solution)) == decode_text(read_file(lab_dir / "solution.cu"));
}

/// False for a lab with a driver, and where the folder cannot be read.
bool look_at_program(Standing& standing, const Workspace& workspace, const Course& course) {
  try {
    const std::optional<Lab> lab = program_lab(course, standing.lab);
    if (!lab) return false;
    const fs::path folder = workspace.folder(*lab);
    const submitted::Found found = submitted::find(*lab, {.solution = folder});
    std::error_code missing;
    standing.saved = fs::last_write_time(found.main, missing);
    standing.edited = !found.main.empty() && (!found.untouched || found.sources.size() > 1);
    standing.checked = standing.progress.state == state_of(found, papers_of(*lab, folder, found));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

fs::path progress_file(const fs::path& root, const Course& course, const LabName& lab) {
  if (!root.empty()) return root / ".overlab/progress" / (lab.name + ".json");
  return layout::cache_dir() / "progress" / Digest().add(course.dir().string()).str() /
         (lab.name + ".json");
}

void json_fields(auto& io, Progress& progress) {
  io.field("state", progress.state).field("status", progress.status);
  io.field("score", progress.score).field("max_score", progress.max_score);
  io.field("codes", progress.codes).field("hints", progress.hints);
}

Progress load_progress(const fs::path& file) {
  return json::load_if_whole<Progress>(file).value_or(Progress());
}

void save_progress(const fs::path& file, const Progress& progress) {
  try {
    json::save(file, progress);
  } catch (const MachineError&) {
    // The verdict matters, and this note of it does not.
  }
}

std::string state_of(const fs::path& solution, const fs::path& lab_dir) {
  try {
    Digest state;
    state.add(compile::read_sources(solution, lab_dir).digest());
    for (const auto& [id, answer] : answers_beside(solution).value_or(Answers()))
      state.add(id).add(answer);
    return state.str();
  } catch (const std::runtime_error&) {
    return "";
  }
}

std::vector<Standing> standings(const Workspace& workspace, const Course& course) {
  std::vector<Standing> all;
  for (const LabName& lab : workspace.labs(course)) {
    const fs::path solution = workspace.solution(lab);
    const fs::path lab_dir = course.dir() / "labs" / lab.folder;
    Standing standing{.lab = lab,
                      .progress = load_progress(progress_file(workspace.root, course, lab))};
    if (!look_at_program(standing, workspace, course)) {
      std::error_code missing;
      standing.saved = fs::last_write_time(solution, missing);
      standing.edited = !is_untouched(solution, lab_dir);
      standing.checked = !standing.progress.state.empty() &&
                         standing.progress.state == state_of(solution, lab_dir);
    }
    all.push_back(std::move(standing));
  }
  return all;
}

const Standing* at_hand(const std::vector<Standing>& standings) {
  const Standing* chosen = nullptr;
  for (const Standing& standing : standings) {
    if (standing.passed()) continue;
    if (chosen == nullptr ||
        (standing.edited && (!chosen->edited || standing.saved > chosen->saved))) {
      chosen = &standing;
    }
  }
  return chosen;
}

std::optional<std::size_t> take_hint(const Rubric& rubric, Progress& progress) {
  const auto first_new = [&](const auto& fits) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < rubric.hints.size(); ++i) {
      if (fits(rubric.hints[i]) && std::ranges::count(progress.hints, i) == 0)
        return progress.hints.emplace_back(i);
    }
    return std::nullopt;
  };
  for (const Code code : progress.codes) {
    if (auto hint = first_new([&](const Hint& h) { return std::ranges::count(h.when, code) > 0; }))
      return hint;
  }
  return first_new([](const Hint& hint) { return hint.when.empty(); });
}

}  // namespace overlab::workspace
