#pragma once

#include <utility>

#include "lab_api/execute.h"
#include "lab_api/harness_kernels.h"

namespace overlab::lab {

/// The sizes of `chunks` nearly equal pieces of `n` elements.
inline std::vector<int> cut(long long n, int chunks) {
  std::vector<int> sizes;
  for (int chunk = 0; chunk < chunks; ++chunk) {
    sizes.push_back(static_cast<int>(n * (chunk + 1) / chunks - n * chunk / chunks));
  }
  return sizes;
}

/// One step of the ideal pipeline.
class Step {
 public:
  Step(JobInfo& job, std::size_t index) : job_(&job), index_(index) {}

  Step after(Step earlier) const {
    job_->plan[index_].after.push_back(earlier.index_);
    return *this;
  }
  Step on(int device) const {
    job_->plan[index_].device = device;
    return *this;
  }

 private:
  JobInfo* job_;
  std::size_t index_;
};

/// A buffer whose values are compared with the expected ones: bit for bit, unless told otherwise.
template <class T>
class Output {
 public:
  Output(JobInfo& job, std::size_t index) : job_(&job), index_(index) {}

  /// Allows an error of `absolute + relative * |expected|`, as when the order of a sum is free.
  void within(double relative, double absolute = 0) const {
    static_assert(std::is_floating_point_v<T>, "integers must be exact");
    job_->buffers[index_].relative_tolerance = relative;
    job_->buffers[index_].absolute_tolerance = absolute;
  }

 private:
  JobInfo* job_;
  std::size_t index_;
};

/// Describes one job size: its buffers, its expected answer and its ideal pipeline.
template <class Job>
class JobBuilder {
 public:
  explicit JobBuilder(JobInfo& info) : info_(info) {}

  /// A host buffer that gets new random values before every round.
  template <class T>
  void input(const char* name, T* Job::*member, Size count, Owner owner = Owner::solution) {
    add_buffer(name, member, count, false, owner);
  }
  /// A host buffer that must hold the expected values when `run` returns.
  template <class T>
  Output<T> output(const char* name, T* Job::*member, Size count, Owner owner = Owner::solution) {
    add_buffer(name, member, count, true, owner);
    return {info_, info_.buffers.size() - 1};
  }

  /// `answer(job, secret)` fills the job's outputs, with lab::compute. It may overwrite inputs.
  template <class Answer>
  void expect(Answer answer) {
    info_.expect = [answer](const void* job, Secret secret) {
      answer(*static_cast<const Job*>(job), secret);
    };
  }

  /// For a lab whose `run` returns a number or a cudaError_t: it must be one of these.
  void returns(const char* meaning, std::vector<double> values) {
    info_.result_meaning = meaning;
    info_.results = std::move(values);
  }

  /// Speed is judged on this job. Without it, on the last.
  void full() { info_.full = true; }
  /// This job makes a launch fail on purpose. Its outputs are not compared, and it has no plan.
  void may_fail() { info_.may_fail = true; }

  /// The steps of the ideal pipeline. A solution must do at least this much of each.
  Step upload(Size bytes) { return add_step(StepKind::upload, "", Work(bytes, 0)); }
  Step download(Size bytes) { return add_step(StepKind::download, "", Work(bytes, 0)); }
  /// These take the task's own arguments, with nullptr for each pointer.
  template <class Task, class... Arguments>
  Step launch(const Arguments&... arguments) {
    return add_step(StepKind::kernel, Task::name, detail::whole_work<Task>(arguments...));
  }
  template <class Task, class... Arguments>
  Step on_host_thread(const Arguments&... arguments) {
    return add_step(StepKind::host_work, Task::name, Task::work(arguments...));
  }
  template <class Task, class... Arguments>
  Step in_host_function(const Arguments&... arguments) {
    return add_step(StepKind::host_function, Task::name, Task::work(arguments...));
  }

 private:
  template <class T>
  void add_buffer(const char* name, T* Job::*member, Size count, bool output, Owner owner) {
    static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                  "a job's buffers hold float, double, or integers of 32 or 64 bits");
    const Job job{};
    const auto offset = static_cast<std::size_t>(reinterpret_cast<const char*>(&(job.*member)) -
                                                 reinterpret_cast<const char*>(&job));
    const Number integer = std::is_signed_v<T> ? Number::signed_integer : Number::unsigned_integer;
    const Number number = std::is_floating_point_v<T> ? Number::floating : integer;
    info_.buffers.push_back({name, offset, count, sizeof(T), number, output, owner});
  }

  Step add_step(StepKind kind, const char* name, const Work& work) {
    info_.plan.push_back({kind, name, work.amount, work.nominal, work.is_narrow, 0, {}});
    return {info_, info_.plan.size() - 1};
  }

  JobInfo& info_;
};

/// Describes a lab.
template <class Job>
class Builder {
 public:
  explicit Builder(Definition& definition) : definition_(definition) {}

  template <class Task, class... Parameters>
  void kernel(void (*function)(Parameters...)) {
    definition_.kernels.push_back(detail::kernel_info<Task>(function));
  }

  /// Jobs run in the order added: give a tiny one, one that does not divide, and a full one.
  /// `label` names it in findings. The solution gets `value`, which must have `chunks`.
  JobBuilder<Job> job(std::string label, const Job& value) {
    static_assert(std::is_trivially_copyable_v<Job>, "Job must be plain data");
    JobInfo& info = definition_.jobs.emplace_back();
    info.label = std::move(label);
    info.chunks = value.chunks;
    info.value.resize(sizeof(Job) / sizeof(std::max_align_t) + 1);
    std::memcpy(info.value.data(), &value, sizeof value);
    return JobBuilder<Job>(info);
  }

  /// On a machine with fewer GPUs than this, the lab is simulated.
  void devices(int count) { definition_.devices = count; }

 private:
  Definition& definition_;
};

namespace detail {

template <class Job, class Run>
std::optional<double> enter(Entry entry, void* function, void* job) {
  Job& value = *static_cast<Job*>(job);
  if (entry != Entry::run) {
    reinterpret_cast<void (*)(Job&)>(function)(value);
  } else if constexpr (std::is_void_v<std::invoke_result_t<Run, const Job&>>) {
    reinterpret_cast<Run>(function)(value);
  } else {
    return static_cast<double>(reinterpret_cast<Run>(function)(value));
  }
  return std::nullopt;
}

template <class Job, class Run>
Definition define(void (*describe)(Builder<Job>&)) {
  Definition definition;
  definition.device_state = &device_state;
  definition.hold = kernel_info<Hold>(hold);
  definition.stand_in = kernel_info<StandIn>(stand_in);
  definition.services = &services;
  definition.enter = enter<Job, Run>;
  Builder<Job> builder(definition);
  describe(builder);
  bool any_full = false;
  for (const JobInfo& job : definition.jobs) any_full = any_full || job.full;
  if (!any_full && !definition.jobs.empty()) definition.jobs.back().full = true;
  return definition;
}

}  // namespace detail
}  // namespace overlab::lab
