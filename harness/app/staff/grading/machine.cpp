#include "app/staff/grading/machine.h"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "run/check/gpus.h"
#include "run/compile/toolkit.h"

namespace overlab::grading {
namespace {

/// Contexts are made one at a time, so a few runners keep a GPU busy. More would only use up its
/// memory, and an allocation that failed for that reason would look like the student's mistake.
int runners_for(const check::Gpu& gpu) {
  constexpr std::uint64_t memory_each = std::uint64_t{2} << 30;
  if (gpu.exclusive) return 1;
  return static_cast<int>(std::clamp<std::uint64_t>(gpu.memory / memory_each, 1, 8));
}

/// Whether points were lost for what a GPU to itself might cure: its memory ran out, or the
/// measured overlap was poor.
bool may_be_the_neighbours(const check::Checked& checked) {
  const Trace& trace = checked.trace;
  const auto out_of_memory = [&](const Call& call) {
    return trace.name(call.error) == "cudaErrorMemoryAllocation";
  };
  return trace.measured() && (checked.analysis.confirmation == Confirmation::refuted ||
                              std::ranges::any_of(trace.calls, out_of_memory));
}

std::vector<check::Gpu> required_gpus() {
  try {
    return check::list_gpus();
  } catch (const MachineError& error) {
    throw MachineError(
        "{}\nGrading needs a GPU. Add --backend sim to use the simulator, or --slurm on a cluster.",
        error.what());
  }
}

/// The unprivileged user alone would not do here: it could read whatever of the class's work, and
/// of the rest of the machine, is open to everyone.
sandbox::Isolation required_isolation(const GradeRequest& request, const Course& course,
                                      check::Backend backend) {
  const std::string problem = sandbox::isolation_problem(backend != check::Backend::sim);
  if (!problem.empty()) {
    throw MachineError(
        "{}\nWithout a sandbox, students' code can read and change whatever you can, the grades "
        "included. To grade that way all the same, add --no-sandbox.",
        problem);
  }
  return {.hidden = {course.dir(), request.submissions, request.out, request.roster,
                     fs::temp_directory_path()}};
}

/// Counts one submission for as long as it lives.
class InHand {
 public:
  explicit InHand(std::atomic<int>& count) : count_(count) { ++count_; }
  InHand(const InHand&) = delete;
  ~InHand() { --count_; }

 private:
  std::atomic<int>& count_;
};

}  // namespace

int usable_cores() {
  cpu_set_t allowed;
  int cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  double quota = 0;
  double period = 0;
  if (const fs::path limit = "/sys/fs/cgroup/cpu.max";
      fs::exists(limit) && std::sscanf(read_file(limit).c_str(), "%lf %lf", &quota, &period) == 2) {
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  }
  return std::max(cores, 1);
}

/// The right to one runner, on a given device or else on the one with the most room.
class Machine::Seat {
 public:
  explicit Seat(Machine& machine, Device* given = nullptr) : machine_(machine) {
    std::unique_lock lock(machine.mutex_);
    machine.freed_.wait(lock, [&] {
      device_ = given != nullptr ? given
                                 : &*std::ranges::max_element(machine.devices_, {}, &Device::free);
      return device_->free > 0;
    });
    --device_->free;
  }
  Seat(const Seat&) = delete;
  ~Seat() {
    const std::lock_guard lock(machine_.mutex_);
    ++device_->free;
    machine_.freed_.notify_all();
  }

  const std::string& gpu() const { return device_->uuid; }

 private:
  Machine& machine_;
  Device* device_ = nullptr;
};

Machine::Machine(const GradeRequest& request, const Course& course)
    : Machine(request, check::Options{}) {
  if (!request.no_sandbox)
    options_.isolation = required_isolation(request, course, options_.backend);
}

Machine::Machine(const GradeRequest& request, check::Options options)
    : options_(std::move(options)) {
  options_.backend = check::parse_backend(request.backend);
  if (request.timeout > 0) {
    options_.timeout = std::chrono::milliseconds(std::llround(std::ceil(request.timeout * 1000)));
  }
  compile::require_toolkit();
  // Never more runners than cores, whatever --jobs says: they would only starve each other.
  if (options_.backend == check::Backend::sim) {
    devices_.push_back({"", usable_cores()});
  } else {
    const std::vector<check::Gpu> gpus = required_gpus();
    const int cores_each = std::max(1, usable_cores() / static_cast<int>(gpus.size()));
    for (const check::Gpu& gpu : gpus)
      devices_.push_back({gpu.uuid, std::min(cores_each, runners_for(gpu))});
  }
}

check::Checked Machine::check(const Lab& lab, const check::Submission& submission) {
  const InHand in_hand(in_hand_);
  if (lab.rubric.program && options_.backend != check::Backend::sim)
    return check_program_on_gpu(lab, submission);
  check::Options options = options_;
  options.gpu = devices_[0].uuid;
  check::precompile(lab, submission, options);
  const auto run = [&](bool in_company) {
    const Seat seat(*this);
    options.gpu = seat.gpu();
    // Contexts bound a crowd's pace. Whoever this leaves unjudged is tried again alone.
    options.few_copy_queues = in_company && in_hand_ > 1;
    return check::check(lab, submission, options);
  };
  {
    const std::shared_lock beside_others(company_);
    check::Checked checked = run(true);
    if (!may_be_the_neighbours(checked)) return checked;
  }
  const std::lock_guard alone(company_);
  return run(false);
}

// Most of this is the simulator's work, so only the short runs on the GPU take a seat.
check::Checked Machine::check_program_on_gpu(const Lab& lab, const check::Submission& submission) {
  Device& device = devices_[next_device_++ % devices_.size()];
  check::Options options = options_;
  options.gpu = device.uuid;
  options.with_gpu = [&](const std::function<void()>& run) {
    const std::shared_lock beside_others(company_);
    const Seat seat(*this, &device);
    run();
  };
  check::Checked checked = check::check(lab, submission, options);
  const bool lost_to_the_measure =
      std::ranges::any_of(checked.result.findings, [](const Finding& finding) {
        return finding.code == Code::no_overlap && finding.severity == Severity::error;
      });
  if (!lost_to_the_measure) return checked;
  options.with_gpu = [&](const std::function<void()>& run) {
    const std::lock_guard alone(company_);
    run();
  };
  return check::check(lab, submission, options);
}

int Machine::useful_threads() const {
  return usable_cores() +
         (options_.backend == check::Backend::sim ? 0 : 2 * static_cast<int>(devices_.size()));
}

}  // namespace overlab::grading
