#include "app/staff/grading/slurm.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "app/staff/grading/progress.h"
#include "app/staff/grading/slurm_job.h"
#include "base/descriptor.h"
#include "base/layout.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

using Words = std::vector<std::string>;

fs::path folder_of(const GradeRequest& request) { return fs::absolute(request.out) / "slurm"; }

std::string task_script(const GradeRequest& request) {
  const auto place = [](const std::string& path) {
    return path.empty() ? "" : fs::absolute(path).string();
  };
  const auto number = [](double value) { return value > 0 ? fmt::format("{}", value) : ""; };
  std::vector<std::pair<std::string, std::string>> options{
      {"--out", place(request.out)},
      {"--course", place(request.course)},
      {"--roster", place(request.roster)},
      {"--groups", place(request.groups)},
      {"--encoding", request.encoding},
      {"--column", request.column},
      {"--assignment",
       fs::is_regular_file(request.assignment) ? place(request.assignment) : request.assignment},
      {"--backend", request.backend},
      {"--only", request.only},
      {"--jobs", number(request.jobs)},
      {"--timeout", number(request.timeout)},
      {"--tasks", number(request.slurm.tasks)}};
  for (const std::string& lab : request.labs) options.emplace_back("--lab", lab);

  std::string script =
      fmt::format("#!/bin/sh\n# One task of `overlab grade --slurm`.\nexec {} grade {}",
                  shell_word((layout::root() / "bin" / "overlab").string()),
                  shell_word(place(request.submissions)));
  for (const auto& [name, value] : options) {
    if (!value.empty()) script += fmt::format(" \\\n  {}={}", name, shell_word(value));
  }
  if (request.no_sandbox) script += " \\\n  --no-sandbox";
  return script + " \\\n  --task=\"$SLURM_ARRAY_TASK_ID\"\n";
}

/// `--sbatch="-M west"` is two words to sbatch, and `--sbatch="--comment=a b"` is one.
Words words_of(const std::string& option) {
  const std::size_t end = option.find_first_of(" =");
  if (!option.starts_with('-') || end == option.npos || option[end] == '=') return {option};
  return {option.substr(0, end), std::string(trim(option.substr(end)))};
}

/// While one exists, Ctrl-C is an answer to `wait` and not the end of the program.
class Interruption {
 public:
  Interruption() {
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGINT);
    ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    pending_ = Descriptor(::signalfd(-1, &signals_, SFD_CLOEXEC));
  }
  Interruption(const Interruption&) = delete;
  ~Interruption() { ::pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr); }

  bool wait(int milliseconds) const {
    pollfd ready{pending_.get(), POLLIN, 0};
    signalfd_siginfo signal;
    return ::poll(&ready, 1, milliseconds) == 1 &&
           ::read(pending_.get(), &signal, sizeof signal) > 0;
  }

 private:
  sigset_t signals_;
  Descriptor pending_;
};

/// The array's state is all in the folder: task.sh, the job's name in `job`, and each task's files.
class Array {
 public:
  Array(const GradeRequest& request, std::size_t total)
      : request_(request),
        dir_(folder_of(request)),
        total_(total),
        job_(SlurmJob::parse(read_if_there(dir_ / "job")).value_or(SlurmJob{})) {}

  bool run() {
    constexpr int most_attempts = 3;
    const std::string script = task_script(request_);
    if (script != read_if_there(dir_ / "task.sh")) {
      refuse_if_another_is_at_work();
      fs::remove_all(dir_);
      write_file(dir_ / "task.sh", script);
    } else if (!job_.id.empty() && state().kind != JobState::Kind::ended) {
      fmt::print(stderr, "Slurm job {} has not ended yet.\n", job_.id);
      if (!follow()) return false;
    }
    for (int attempt = 0; attempt < most_attempts && !unfinished().empty(); ++attempt) {
      submit(unfinished());
      if (!follow()) return false;
    }
    for (const std::string& task : unfinished()) {
      const fs::path log = dir_ / fmt::format("task-{}.log", task);
      const std::string said = read_if_there(log);
      fmt::print(stderr, "Task {} failed {} times. The end of {}:\n{}\n", task, most_attempts, log,
                 said.substr(said.size() - std::min<std::size_t>(said.size(), 600)));
    }
    fs::remove(dir_ / "task.sh");  // so that the next call starts afresh
    fs::remove(dir_ / "job");
    return true;
  }

 private:
  void refuse_if_another_is_at_work() const {
    if (job_.id.empty()) return;
    const JobState other = state_of(job_);
    if (other.kind == JobState::Kind::unknown) {
      throw MachineError(
          "Slurm job {} may still be grading into {}, and squeue does not say: {}\nTry again, or "
          "if that job is gone, delete {}",
          job_.id, request_.out, other.detail, dir_ / "job");
    }
    if (other.kind == JobState::Kind::at_work) {
      throw InputError(
          "Slurm job {} is grading into {} with other options; repeat that command, or run `{}`",
          job_.id, request_.out, job_.scancel_line());
    }
  }

  Words unfinished() const {
    Words tasks;
    for (int task = 0; task < request_.slurm.tasks; ++task) {
      if (!fs::exists(dir_ / fmt::format("task-{}.done", task)))
        tasks.push_back(std::to_string(task));
    }
    return tasks;
  }

  void submit(const Words& tasks) {
    const SlurmRequest& slurm = request_.slurm;
    Words words{"--job-name=overlab",       "--requeue",
                "--open-mode=append",       "--array=" + join(tasks, ","),
                "--chdir=" + dir_.string(), "--output=task-%a.log"};
    const std::string gres = slurm.gres.empty() && request_.backend == "gpu" ? "gpu:1" : slurm.gres;
    for (const auto& [name, value] :
         {std::pair("--partition=", slurm.partition),
          {"--account=", slurm.account},
          {"--gres=", gres == "none" ? "" : gres},
          {"--time=", slurm.time},
          {"--cpus-per-task=", request_.jobs > 0 ? std::to_string(request_.jobs) : ""}}) {
      if (!value.empty()) words.push_back(name + value);
    }
    for (const std::string& option : slurm.extra)
      std::ranges::move(words_of(option), std::back_inserter(words));
    words.push_back(dir_ / "task.sh");
    job_ = submit_job(words);
    write_file(dir_ / "job", job_.str() + '\n');
    fmt::print(
        stderr,
        "Submitted {} as Slurm job {}{}. You may log out; the same command picks it up again.\n",
        count_of(tasks.size(), "task"), job_.id, job_.cluster.empty() ? "" : " on " + job_.cluster);
  }

  /// The tasks' own word that they have all finished does not need Slurm's.
  JobState state() const {
    const JobState said = state_of(job_);
    const bool finished = said.kind == JobState::Kind::unknown && unfinished().empty();
    return finished ? JobState{JobState::Kind::ended} : said;
  }

  void tell_of_silence(const std::string& detail) const {
    fmt::print(stderr,
               "\nsqueue does not say how job {} is: {}\nWaiting, so that nothing is submitted "
               "twice. If the job is gone, press Ctrl-C and delete {}.\n",
               job_.id, detail, dir_ / "job");
  }

  /// False on Ctrl-C.
  bool follow() const {
    {
      const Interruption interruption;
      Progress progress(total_);
      bool told_of_silence = false;
      // Asks less often as time goes on: the controller serves the whole cluster.
      for (int pause = 200; !interruption.wait(pause); pause = std::min(pause * 3 / 2, 10'000)) {
        const JobState now = state();
        if (now.kind == JobState::Kind::ended) return true;
        const bool is_unknown = now.kind == JobState::Kind::unknown;
        if (is_unknown && !std::exchange(told_of_silence, true)) tell_of_silence(now.detail);
        show_progress(progress, is_unknown ? "Slurm does not answer" : now.detail);
      }
    }
    offer_to_cancel();
    return false;
  }

  void show_progress(Progress& progress, const std::string& remark) const {
    std::size_t done = 0;
    std::size_t worked = 0;
    for (int task = 0; task < request_.slurm.tasks; ++task) {
      const Words counts = split(read_if_there(dir_ / fmt::format("task-{}.progress", task)), ' ');
      if (counts.size() != 2) continue;
      done += std::strtoul(counts[0].c_str(), nullptr, 10);
      worked += std::strtoul(counts[1].c_str(), nullptr, 10);
    }
    progress.show(std::min(done, total_), worked, remark);
  }

  void offer_to_cancel() const {
    std::array<char, 64> answer{};
    if (::isatty(STDIN_FILENO) != 0) {
      fmt::print(stderr, "Cancel Slurm job {}? Finished results are kept either way. [y/N] ",
                 job_.id);
      if (std::fgets(answer.data(), answer.size(), stdin) == nullptr) answer[0] = 'n';
    }
    if ((answer[0] == 'y' || answer[0] == 'Y') && cancel(job_)) {
      fmt::print(stderr, "Cancelled. The same command grades the rest.\n");
    } else {
      fmt::print(stderr, "Job {} goes on. The same command picks it up again, and `{}` ends it.\n",
                 job_.id, job_.scancel_line());
    }
  }

  const GradeRequest& request_;
  fs::path dir_;
  std::size_t total_;
  SlurmJob job_;
};

}  // namespace

std::vector<const Person*> share_of(const Plan& plan, int task, int tasks) {
  std::vector<const Person*> share;
  int turn = 0;
  for (const Person& person : plan.people) {
    if (person.submission == nullptr || (plan.only != nullptr && plan.only != &person)) continue;
    if (turn++ % tasks == task) share.push_back(&person);
  }
  return share;
}

void report_progress(const GradeRequest& request, std::size_t done, std::size_t worked) {
  write_file(folder_of(request) / fmt::format("task-{}.progress", request.slurm.task),
             fmt::format("{} {}", done, worked));
}

void report_finished(const GradeRequest& request) {
  write_file(folder_of(request) / fmt::format("task-{}.done", request.slurm.task), "");
}

bool grade_through_slurm(const GradeRequest& request, const Plan& plan) {
  return Array(request, share_of(plan, 0, 1).size()).run();
}

}  // namespace overlab::grading
