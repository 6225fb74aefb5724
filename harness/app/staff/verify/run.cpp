#include "app/staff/verify/run.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <iterator>
#include <mutex>

#include "model/format/file.h"
#include "run/check/gpus.h"

namespace overlab::verify {
namespace {

int default_jobs(const check::Options& options) {
  if (options.backend != check::Backend::sim && check::gpu_present() &&
      check::remembered_gpus(options.cache).front().exclusive) {
    return 1;
  }
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Verified verify_case(const Case& test, const Options& options) {
  // Files are named from the course's folder, so that a saved trace is the same anywhere.
  const check::Submission submission{test.solution, test.lab->dir.parent_path().parent_path()};
  check::precompile(*test.lab, submission, options.check);  // so that no GPU context stands idle
  check::Checked checked = check::check(*test.lab, submission, options.check);
  if (!options.save_dir.empty()) {
    const std::string stem = options.save_dir / test.lab->folder / test.name;
    save_trace(checked.trace, stem + ".trace.json.gz");
    write_file(stem + ".verdict", verdict_text(checked.result));
  }
  std::vector<std::string> problems = problems_with(test, checked.result);
  std::ranges::move(stale_figures(test, checked), std::back_inserter(problems));
  return {&test, std::move(checked.result), std::move(problems)};
}

}  // namespace

void run_cases(std::span<const Case> cases, const Options& options,
               const std::function<void(const Verified&)>& report) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;  // for the two below
  std::vector<std::optional<Verified>> finished(cases.size());
  std::size_t reported = 0;

  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < cases.size(); index = next++) {
        Verified verified = verify_case(cases[index], options);
        const std::lock_guard lock(mutex);
        finished[index] = std::move(verified);
        while (reported < cases.size() && finished[reported]) report(*finished[reported++]);
      }
    } catch (...) {
      next = cases.size();  // the others stop too
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  const int jobs = options.jobs > 0 ? options.jobs : default_jobs(options.check);
  for (int job = 0; job < jobs; ++job) workers.push_back(std::async(std::launch::async, work));
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace overlab::verify
