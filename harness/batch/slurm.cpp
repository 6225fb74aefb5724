#include "batch/slurm.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/descriptor.h"
#include "base/layout.h"
#include "base/text.h"
#include "batch/progress.h"
#include "sandbox/process.h"

namespace overlab::batch {
namespace {

using Words = std::vector<std::string>;

fs::path folder_of(const Request& request) { return fs::absolute(request.out) / "slurm"; }

std::string read_if_there(const fs::path& path) { return fs::exists(path) ? read_file(path) : ""; }

std::string shell_word(std::string_view word) {
  return '\'' + join(split(word, '\''), "'\\''") + '\'';
}

std::string task_script(const Request& request) {
  const auto place = [](const std::string& path) {
    return path.empty() ? "" : fs::absolute(path).string();
  };
  const auto number = [](double value) { return value > 0 ? fmt::format("{}", value) : ""; };
  std::vector<std::pair<std::string, std::string>> options{
      {"--out", place(request.out)},
      {"--course", place(request.course)},
      {"--roster", place(request.roster)},
      {"--groups", place(request.groups)},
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

sandbox::Outcome ask_slurm(Words words) {
  if (sandbox::find_program(words[0]).empty()) {
    throw MachineError(
        fmt::format("{} is not on PATH; use --slurm on a cluster's login node", words[0]));
  }
  return sandbox::run({.argv = std::move(words), .streams = sandbox::Streams::separate});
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

/// The array's state is all in the folder: task.sh, the job's id in `job`, and each task's files.
class Array {
 public:
  Array(const Request& request, std::size_t total)
      : request_(request),
        dir_(folder_of(request)),
        total_(total),
        job_(trim(read_if_there(dir_ / "job"))) {}

  bool run() {
    constexpr int most_attempts = 3;
    const std::string script = task_script(request_);
    const bool same_command = script == read_if_there(dir_ / "task.sh");
    if (!job_.empty() && !queued().empty()) {
      if (!same_command) {
        throw InputError(
            fmt::format("Slurm job {0} is grading into {1} with other options; repeat that "
                        "command, or run `scancel {0}`",
                        job_, request_.out));
      }
      fmt::print(stderr, "Slurm job {} is still at work.\n", job_);
      if (!follow()) return false;
    } else if (!same_command) {
      fs::remove_all(dir_);
      write_file(dir_ / "task.sh", script);
    }
    for (int attempt = 0; attempt < most_attempts && !unfinished().empty(); ++attempt) {
      submit(unfinished());
      if (!follow()) return false;
    }
    for (const std::string& task : unfinished()) {
      const fs::path log = dir_ / fmt::format("task-{}.log", task);
      const std::string said = read_if_there(log);
      fmt::print(stderr, "Task {} failed {} times. The end of {}:\n{}\n", task, most_attempts,
                 log.string(), said.substr(said.size() - std::min<std::size_t>(said.size(), 600)));
    }
    fs::remove(dir_ / "task.sh");  // so that the next call starts afresh
    fs::remove(dir_ / "job");
    return true;
  }

 private:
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
    Words words{"sbatch",
                "--parsable",
                "--job-name=overlab",
                "--requeue",
                "--open-mode=append",
                "--array=" + join(tasks, ","),
                "--chdir=" + dir_.string(),
                "--output=task-%a.log"};
    const std::string gres = slurm.gres.empty() && request_.backend == "gpu" ? "gpu:1" : slurm.gres;
    for (const auto& [name, value] :
         {std::pair("--partition=", slurm.partition),
          {"--account=", slurm.account},
          {"--gres=", gres == "none" ? "" : gres},
          {"--time=", slurm.time},
          {"--cpus-per-task=", request_.jobs > 0 ? std::to_string(request_.jobs) : ""}}) {
      if (!value.empty()) words.push_back(name + value);
    }
    words.insert(words.end(), slurm.extra.begin(), slurm.extra.end());
    words.push_back(dir_ / "task.sh");
    const sandbox::Outcome outcome = ask_slurm(words);
    if (!outcome.succeeded())
      throw MachineError(fmt::format("sbatch refused the job: {}", trim(outcome.errors)));

    const std::string last_line =
        split(trim(outcome.output), '\n').back();  // after a site's banner
    job_ = last_line.substr(0, last_line.find(';'));
    write_file(dir_ / "job", job_ + '\n');
    fmt::print(
        stderr,
        "Submitted {} as Slurm job {}. You may log out; the same command picks it up again.\n",
        count_of(tasks.size(), "task"), job_);
  }

  /// What the job's tasks are doing; empty when all have ended.
  std::string queued() const {
    const sandbox::Outcome outcome =
        ask_slurm({"squeue", "--noheader", "--array", "--format=%T", "--jobs=" + job_});
    if (!outcome.succeeded()) {
      // A job that Slurm has forgotten is over; a controller that is down says nothing about it.
      return outcome.errors.find("Invalid job id") == std::string::npos ? "Slurm does not answer"
                                                                        : "";
    }
    std::map<std::string, int> counts;
    for (const std::string& state : split(outcome.output, '\n')) {
      if (!trim(state).empty()) ++counts[to_lower(trim(state))];
    }
    Words parts;
    for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", count, state));
    return join(parts, ", ");
  }

  /// False on Ctrl-C.
  bool follow() const {
    {
      const Interruption interruption;
      Progress progress(total_);
      // Asks less often as time goes on: the controller serves the whole cluster.
      for (int pause = 200; !interruption.wait(pause); pause = std::min(pause * 3 / 2, 10'000)) {
        const std::string states = queued();
        if (states.empty()) return true;
        std::size_t done = 0;
        std::size_t worked = 0;
        for (int task = 0; task < request_.slurm.tasks; ++task) {
          const Words counts =
              split(read_if_there(dir_ / fmt::format("task-{}.progress", task)), ' ');
          if (counts.size() != 2) continue;
          done += std::strtoul(counts[0].c_str(), nullptr, 10);
          worked += std::strtoul(counts[1].c_str(), nullptr, 10);
        }
        progress.show(std::min(done, total_), worked, states);
      }
    }
    offer_to_cancel();
    return false;
  }

  void offer_to_cancel() const {
    std::array<char, 64> answer{};
    if (::isatty(STDIN_FILENO) != 0) {
      fmt::print(stderr, "Cancel Slurm job {}? Finished results are kept either way. [y/N] ", job_);
      if (std::fgets(answer.data(), answer.size(), stdin) == nullptr) answer[0] = 'n';
    }
    if ((answer[0] == 'y' || answer[0] == 'Y') && ask_slurm({"scancel", job_}).succeeded()) {
      fmt::print(stderr, "Cancelled. The same command grades the rest.\n");
    } else {
      fmt::print(
          stderr,
          "Job {0} goes on. The same command picks it up again, and `scancel {0}` ends it.\n",
          job_);
    }
  }

  const Request& request_;
  fs::path dir_;
  std::size_t total_;
  std::string job_;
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

TaskReport::TaskReport(const Request& request)
    : stem_(folder_of(request) / fmt::format("task-{}", request.slurm.task)) {}

void TaskReport::progress(std::size_t done, std::size_t worked) const {
  write_file(stem_.string() + ".progress", fmt::format("{} {}", done, worked));
}

void TaskReport::finished() const { write_file(stem_.string() + ".done", ""); }

bool grade_through_slurm(const Request& request, const Plan& plan) {
  return Array(request, share_of(plan, 0, 1).size()).run();
}

}  // namespace overlab::batch
